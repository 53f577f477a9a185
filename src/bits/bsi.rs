//! The bit-sliced index: one bitmap for each binary digit of value minus minimum.

use std::ops::RangeInclusive;
use std::sync::OnceLock;

use rayon::prelude::*;

use super::lanes::mark_lanes;
use super::{
    BUCKET_SIZE, BUCKET_WORDS, Bucket, Lane, Lanes, Place, Top, UserSet, Words, kernel, with_lanes, words,
};
use crate::model::Join;

/// Of a bucket. So few are quicker to visit than any pass over all.
const FEW_VALUES: u64 = BUCKET_SIZE as u64 / 8;

/// Words compared together: as many as the vector registers hold.
const TILE: usize = 32;
type Tile = [u64; TILE];

/// The padding keeps one tile of many slices from falling into the same cache sets.
#[derive(Clone, Copy, bytemuck::Zeroable)]
#[repr(C, align(64))]
struct Slice {
    words: Words,
    /// A bit for each tile that is all zeros, as most are in the digits that only whales reach.
    empty_tiles: u64,
    padding: [u64; 7],
}

impl Slice {
    #[inline(always)]
    fn tile(&self, tile: usize) -> &Tile {
        if self.empty_tiles >> tile & 1 == 1 { &[0; TILE] } else { &self.words.as_chunks().0[tile] }
    }

    /// The processor follows a few streams by itself, and not one for each digit.
    #[inline(always)]
    fn prefetch(&self, tile: usize) {
        let words = self.tile(tile % (BUCKET_WORDS / TILE)).as_slice();
        (0..TILE).step_by(8).for_each(|line| prefetch_index::prefetch_index(words, line));
    }
}

/// One bucket of the index.
pub struct Slices {
    /// The minimum of all buckets, so that a digit means the same in each.
    base: i128,
    /// The lowest and highest value.
    span: Option<(i128, i128)>,
    has_value: Box<Words>,
    /// How many digits this bucket uses.
    depth: usize,
    /// The lowest first. They are cut on first use: a measure that few have may never need them.
    digits: OnceLock<Vec<Slice>>,
    lanes: Lanes,
    /// Where few have a value: those users, and their lanes side by side.
    few: Option<(Vec<Place>, Vec<i32>)>,
}

/// A measure's values for all users, both ways: lanes win for many bins or groups, slices for the rest.
pub struct Bsi {
    pub(super) base: i128,
    pub buckets: Vec<Slices>,
}

impl Bsi {
    pub fn new(buckets: Vec<Lanes>) -> Self {
        Self::of(buckets.into_par_iter().map(Slices::new).collect())
    }

    pub fn of(mut buckets: Vec<Slices>) -> Self {
        let base = buckets.iter().filter_map(|slices| slices.span).map(|(low, _)| low).min().unwrap_or(0);
        for slices in &mut buckets {
            let highest = slices.span.map_or(base, |(_, high)| high);
            (slices.base, slices.depth) = (base, (i128::BITS - (highest - base).leading_zeros()) as usize);
        }
        Self { base, buckets }
    }

    /// How many digits the highest value has.
    pub fn depth(&self) -> usize {
        self.buckets.iter().map(|slices| slices.depth).max().unwrap_or(0)
    }

    pub fn with_value(&self, among: &UserSet) -> UserSet {
        let mut users = among.clone();
        for (words, slices) in users.buckets_mut().iter_mut().zip(&self.buckets) {
            words::combine(words, Join::All, slices.has_value());
        }
        users
    }

    pub fn bytes(&self) -> usize {
        let few = |slices: &Slices| {
            slices.few.as_ref().map_or(0, |(users, lanes)| size_of_val(&**users) + size_of_val(&**lanes))
        };
        self.buckets
            .iter()
            .map(|slices| slices.lanes.bytes() + few(slices) + (slices.depth + 1) * size_of::<Slice>())
            .sum()
    }
}

impl Slices {
    /// Best called while the lanes are in the processor's cache. [`Bsi::of`] settles its digits.
    pub fn new(lanes: Lanes) -> Self {
        let (span, has_value) = (lanes.span(), Box::new(lanes.has_value()));
        let few = match &lanes {
            Lanes::Narrow(lanes) if words::count(&*has_value) <= FEW_VALUES => {
                let users = words::places(&has_value, &mut Vec::new()).to_vec();
                let values = users.iter().map(|user| lanes[*user]).collect();
                Some((users, values))
            }
            _ => None,
        };
        Self { base: 0, span, has_value, depth: 0, digits: OnceLock::new(), lanes, few }
    }

    #[inline(always)]
    fn digits(&self) -> &[Slice] {
        self.digits.get_or_init(|| {
            let mut digits: Vec<Slice> = bytemuck::zeroed_vec(self.depth);
            for (part, digits) in digits.chunks_mut(8).enumerate() {
                with_lanes!(&self.lanes, |lanes| transpose(lanes, self.base, part as u32 * 8, digits));
            }
            for slice in &mut digits {
                let tiles = slice.words.chunks(TILE).enumerate();
                slice.empty_tiles =
                    tiles.map(|(tile, words)| u64::from(words::is_empty(words)) << tile).sum();
            }
            digits
        })
    }

    pub fn has_value(&self) -> &Words {
        &self.has_value
    }

    pub fn lanes(&self) -> &Lanes {
        &self.lanes
    }

    pub(super) fn digit(&self, digit: usize) -> Option<&Words> {
        self.digits().get(digit).map(|slice| &slice.words)
    }

    /// How many of `among` have a value, and the sum of those. In the same pass, adds to each of
    /// `above` those whose value is above its edge.
    pub fn survey(&self, among: &Words, edges: &[i128], above: &mut [u64]) -> (u64, i128) {
        let count = words::count_both(among, self.has_value());
        let cuts = Vec::from_iter(edges.iter().map(|edge| self.cut(*edge)));
        (count, survey(self, among, &cuts, above) + self.base * i128::from(count))
    }

    pub fn sum(&self, among: &Words) -> (u64, i128) {
        self.survey(among, &[], &mut [])
    }

    /// Adds the users who have a value in the range.
    pub fn mark(&self, range: &RangeInclusive<i128>, words: &mut Words) {
        if let Some((users, lanes)) = &self.few {
            let mut marks = [0; BUCKET_WORDS];
            mark_lanes(lanes, range, &mut marks);
            return words::for_each(&marks[..users.len().div_ceil(64)], |at| words::insert(words, users[at]));
        }
        // Slicing pays only where many have a value.
        if self.digits.get().is_none() && words::count(self.has_value()) <= 2 * FEW_VALUES {
            return self.lanes.mark(range, words);
        }
        mark_between(self, self.cut(range.start().saturating_sub(1)), self.cut(*range.end()), words);
    }

    /// Offers those of `among` who may belong in the list, telling them by the high digits alone.
    pub fn offer(&self, bucket: Bucket, among: &Words, top: &mut Top) {
        let floor = top.floor().saturating_sub(self.base).max(0);
        let ignored = floor.checked_ilog2().unwrap_or(0).saturating_sub(5);
        let cut = self.cut((floor >> ignored << ignored).saturating_add(self.base).saturating_sub(1));
        if matches!(cut, Cut::AboveAll) {
            return;
        }
        with_lanes!(&self.lanes, |lanes| {
            for place in places_above(self, among, cut) {
                top.offer(bucket.user(Place::at(place)), lanes[place].value());
            }
        });
    }

    fn cut(&self, value: i128) -> Cut {
        match value.saturating_sub(self.base) {
            ..0 => Cut::BelowAll,
            offset if offset >> self.depth != 0 => Cut::AboveAll,
            offset => Cut::At(offset),
        }
    }

    /// The users of a tile whose value is above the cut.
    #[inline(always)]
    fn above(&self, tile: usize, cut: Cut) -> Tile {
        let mut above = [0; TILE];
        let offset = match cut {
            Cut::BelowAll => return self.has_value.as_chunks().0[tile],
            Cut::AboveAll => return above,
            Cut::At(offset) => offset,
        };
        // From the lowest digit up, each digit overrules those before it where it differs.
        // Run by run, as a choice at each digit would be compiled to doing both.
        let (mut rest, mut digits) = (offset >> cut.skipped(), &self.digits()[cut.skipped()..]);
        while !digits.is_empty() {
            let (zeros, later) = digits.split_at(digits.len().min(rest.trailing_zeros() as usize));
            rest >>= zeros.len();
            let (ones, later) = later.split_at(rest.trailing_ones() as usize);
            (rest, digits) = (rest >> ones.len(), later);
            for slice in zeros {
                let digit = slice.tile(tile);
                for at in 0..TILE {
                    above[at] |= digit[at];
                }
            }
            for slice in ones {
                let digit = slice.tile(tile);
                for at in 0..TILE {
                    above[at] &= digit[at];
                }
            }
        }
        above
    }
}

/// A constant, placed against the values that a bucket's digits can spell.
#[derive(Clone, Copy)]
enum Cut {
    BelowAll,
    At(i128),
    AboveAll,
}

impl Cut {
    /// How many low digits cannot change the outcome.
    #[inline(always)]
    fn skipped(self) -> usize {
        if let Self::At(offset) = self { offset.trailing_ones() as usize } else { usize::MAX }
    }
}

kernel! {
    fn mark_between(slices: &Slices, low: Cut, high: Cut, words: &mut Words) {
        for (tile, words) in words.as_chunks_mut::<TILE>().0.iter_mut().enumerate() {
            slices.digits().iter().skip(low.skipped().min(high.skipped())).for_each(|slice| slice.prefetch(tile + 1));
            let (over_low, over_high) = (slices.above(tile, low), slices.above(tile, high));
            for at in 0..TILE {
                words[at] |= over_low[at] & !over_high[at];
            }
        }
    }

    fn places_above(slices: &Slices, among: &Words, cut: Cut) -> Vec<usize> {
        let mut places = Vec::new();
        for (tile, among) in among.as_chunks::<TILE>().0.iter().enumerate() {
            let (mut both, mut any) = (slices.above(tile, cut), 0);
            for at in 0..TILE {
                both[at] &= among[at];
                any |= both[at];
            }
            if any != 0 {
                words::for_each(&both, |place| places.push(tile * TILE * 64 + place));
            }
        }
        places
    }

    /// Returns the sum above the base. A tile is summed as it arrives from memory, and compared while it is near.
    fn survey(slices: &Slices, among: &Words, cuts: &[Cut], counts: &mut [u64]) -> i128 {
        let count_both = |a: &Tile, b: &Tile| a.iter().zip(b).map(|(a, b)| u64::from((a & b).count_ones())).sum::<u64>();
        let mut ones = [0_u64; 128];
        for (tile, among) in among.as_chunks::<TILE>().0.iter().enumerate() {
            for (ones, slice) in ones.iter_mut().zip(slices.digits()) {
                slice.prefetch(tile + 1);
                *ones += count_both(among, slice.tile(tile));
            }
            for (cut, count) in cuts.iter().zip(&mut *counts) {
                *count += count_both(among, &slices.above(tile, *cut));
            }
        }
        ones[..slices.depth].iter().enumerate().map(|(digit, ones)| i128::from(*ones) << digit).sum()
    }

    /// Writes eight digits, from `shift` up: a byte of each value, and then a bit of each byte.
    fn transpose<L: Lane>(lanes: &[L; BUCKET_SIZE], base: i128, shift: u32, digits: &mut [Slice]) {
        let mut bytes = [0_i8; TILE * 64];
        for (tile, lanes) in lanes.as_chunks::<{ TILE * 64 }>().0.iter().enumerate() {
            for (byte, lane) in bytes.iter_mut().zip(lanes) {
                let offset = if shift < 32 {
                    ((lane.value() as u32).wrapping_sub(base as u32) >> shift) as i8
                } else {
                    ((lane.value() - base) >> shift) as i8
                };
                *byte = if lane.has_value() { offset } else { 0 };
            }
            for (digit, slice) in digits.iter_mut().enumerate() {
                let bit = 1_i8 << digit;
                words::mark(&mut slice.words.as_chunks_mut::<TILE>().0[tile], &bytes, move |byte: i8| byte & bit != 0);
            }
        }
    }
}
