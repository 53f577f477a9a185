//! The bit-sliced index: one bitmap for each binary digit of value minus minimum.

use std::ops::RangeInclusive;

use rayon::prelude::*;

use super::{
    BUCKET_SIZE, BUCKET_WORDS, Lane, Lanes, Top, UserSet, Words, kernel, user_at, with_lanes, words,
};
use crate::model::Join;

/// Words compared together: as many as the vector registers hold.
const TILE: usize = 32;
type Tile = [u64; TILE];

/// The padding keeps one tile of many slices from falling into the same cache sets.
#[derive(Clone, Copy, bytemuck::Zeroable)]
#[repr(C, align(64))]
struct Slice {
    words: Words,
    padding: [u64; 8],
}

impl Slice {
    /// The processor follows a few streams by itself, and not one for each digit.
    #[inline(always)]
    fn prefetch(&self, tile: usize) {
        (0..TILE)
            .step_by(8)
            .for_each(|line| prefetch_index::prefetch_index(self.words.as_slice(), tile * TILE + line));
    }
}

/// One bucket of the index.
pub struct Slices {
    /// The minimum of all buckets, so that a digit means the same in each.
    base: i128,
    has_value: Box<Words>,
    /// The lowest digit first, up to the highest that this bucket uses.
    digits: Vec<Slice>,
    lanes: Lanes,
}

/// A measure's values for all users, both ways: lanes win for many bins or groups, slices for the rest.
pub struct Bsi {
    pub(super) base: i128,
    pub buckets: Vec<Slices>,
}

impl Bsi {
    pub fn new(buckets: Vec<Lanes>) -> Self {
        let spans: Vec<_> = buckets.par_iter().map(Lanes::span).collect();
        let base = spans.iter().flatten().map(|(low, _)| *low).min().unwrap_or(0);
        let slice = |(lanes, span): (Lanes, Option<(i128, i128)>)| {
            Slices::new(lanes, base, span.map_or(base, |(_, high)| high))
        };
        Self { base, buckets: buckets.into_par_iter().zip(spans).map(slice).collect() }
    }

    /// How many digits the highest value has.
    pub fn depth(&self) -> usize {
        self.buckets.iter().map(|slices| slices.digits.len()).max().unwrap_or(0)
    }

    pub fn with_value(&self, among: &UserSet) -> UserSet {
        let mut users = among.clone();
        for (words, slices) in users.buckets_mut().iter_mut().zip(&self.buckets) {
            words::combine(words, Join::All, slices.has_value());
        }
        users
    }

    pub fn bytes(&self) -> usize {
        self.buckets
            .iter()
            .map(|slices| slices.lanes.bytes() + (slices.digits.len() + 1) * size_of::<Slice>())
            .sum()
    }
}

impl Slices {
    fn new(lanes: Lanes, base: i128, highest: i128) -> Self {
        let depth = (i128::BITS - (highest - base).leading_zeros()) as usize;
        let mut digits: Vec<Slice> = bytemuck::zeroed_vec(depth);
        for (part, digits) in digits.chunks_mut(32).enumerate() {
            with_lanes!(&lanes, |lanes| transpose(lanes, base, part as u32 * 32, digits));
        }
        Self { base, has_value: Box::new(lanes.has_value()), digits, lanes }
    }

    pub fn has_value(&self) -> &Words {
        &self.has_value
    }

    pub fn lanes(&self) -> &Lanes {
        &self.lanes
    }

    pub(super) fn digit(&self, digit: usize) -> Option<&Words> {
        self.digits.get(digit).map(|slice| &slice.words)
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
        mark_between(self, self.cut(range.start().saturating_sub(1)), self.cut(*range.end()), words);
    }

    /// Offers those of `among` who may belong in the list, telling them by the high digits alone.
    pub fn offer(&self, bucket: usize, among: &Words, top: &mut Top) {
        let floor = top.floor().saturating_sub(self.base).max(0);
        let ignored = floor.checked_ilog2().unwrap_or(0).saturating_sub(2);
        let mut candidates = [0; BUCKET_WORDS];
        self.mark(&((floor >> ignored << ignored).saturating_add(self.base)..=i128::MAX), &mut candidates);
        words::combine(&mut candidates, Join::All, among);
        with_lanes!(&self.lanes, |lanes| {
            words::for_each(&candidates, |place| top.offer(user_at(bucket, place), lanes[place].value()));
        });
    }

    fn cut(&self, value: i128) -> Cut {
        match value.saturating_sub(self.base) {
            ..0 => Cut::BelowAll,
            offset if offset >> self.digits.len() != 0 => Cut::AboveAll,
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
        let mut rest = offset >> cut.skipped();
        for slice in &self.digits[cut.skipped()..] {
            let pairs = above.iter_mut().zip(&slice.words.as_chunks::<TILE>().0[tile]);
            if rest & 1 == 1 {
                pairs.for_each(|(above, digit)| *above &= digit);
            } else {
                pairs.for_each(|(above, digit)| *above |= digit);
            }
            rest >>= 1;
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
            slices.digits.iter().skip(low.skipped().min(high.skipped())).for_each(|slice| slice.prefetch(tile + 1));
            let (over_low, over_high) = (slices.above(tile, low), slices.above(tile, high));
            for at in 0..TILE {
                words[at] |= over_low[at] & !over_high[at];
            }
        }
    }

    /// Returns the sum above the base. A tile is summed as it arrives from memory, and compared while it is near.
    fn survey(slices: &Slices, among: &Words, cuts: &[Cut], counts: &mut [u64]) -> i128 {
        let count_both = |a: &Tile, b: &Tile| a.iter().zip(b).map(|(a, b)| u64::from((a & b).count_ones())).sum::<u64>();
        let mut ones = [0_u64; 128];
        for (tile, among) in among.as_chunks::<TILE>().0.iter().enumerate() {
            for (ones, slice) in ones.iter_mut().zip(&slices.digits) {
                slice.prefetch(tile + 1);
                *ones += count_both(among, &slice.words.as_chunks().0[tile]);
            }
            for (cut, count) in cuts.iter().zip(&mut *counts) {
                *count += count_both(among, &slices.above(tile, *cut));
            }
        }
        ones[..slices.digits.len()].iter().enumerate().map(|(digit, ones)| i128::from(*ones) << digit).sum()
    }

    /// Writes 32 digits, from `shift` up, by transposing eight squares of 32 × 32 bits at a time.
    fn transpose<L: Lane>(lanes: &[L; BUCKET_SIZE], base: i128, shift: u32, digits: &mut [Slice]) {
        for (block, lanes) in lanes.as_chunks::<256>().0.iter().enumerate() {
            let mut offsets = [0_u32; 256];
            for (offset, lane) in offsets.iter_mut().zip(lanes) {
                let low_bits = if shift == 0 {
                    (lane.value() as u32).wrapping_sub(base as u32)
                } else {
                    ((lane.value() - base) >> shift) as u32
                };
                *offset = if lane.has_value() { low_bits } else { 0 };
            }
            let mut rows = [[0_u32; 8]; 32];
            for (row, squares) in rows.iter_mut().enumerate() {
                *squares = std::array::from_fn(|square| offsets[square * 32 + row]);
            }
            swap_blocks::<16>(&mut rows, 0x0000_ffff);
            swap_blocks::<8>(&mut rows, 0x00ff_00ff);
            swap_blocks::<4>(&mut rows, 0x0f0f_0f0f);
            swap_blocks::<2>(&mut rows, 0x3333_3333);
            swap_blocks::<1>(&mut rows, 0x5555_5555);
            for (slice, row) in digits.iter_mut().zip(&rows) {
                slice.words.as_chunks_mut::<4>().0[block] =
                    std::array::from_fn(|word| u64::from(row[word * 2]) | u64::from(row[word * 2 + 1]) << 32);
            }
        }
    }
}

/// One step of a transposition: swaps the off-diagonal blocks of `SIZE` × `SIZE` bits.
#[inline(always)]
fn swap_blocks<const SIZE: usize>(rows: &mut [[u32; 8]; 32], mask: u32) {
    for pair in rows.chunks_exact_mut(SIZE * 2) {
        let (upper, lower) = pair.split_at_mut(SIZE);
        for (upper, lower) in upper.as_flattened_mut().iter_mut().zip(lower.as_flattened_mut()) {
            let differing = (*upper >> SIZE ^ *lower) & mask;
            *upper ^= differing << SIZE;
            *lower ^= differing;
        }
    }
}
