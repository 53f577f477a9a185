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
#[derive(Clone, Copy)]
#[repr(C, align(64))]
struct Slice {
    words: Words,
    padding: [u64; 8],
}

/// One bucket of the index.
pub struct Slices {
    /// The minimum of all buckets, so that a digit means the same in each.
    base: i128,
    has_value: Box<Words>,
    /// The lowest digit first, up to the highest that this bucket uses.
    digits: Vec<Slice>,
}

pub struct Bsi {
    pub buckets: Vec<Slices>,
}

impl Bsi {
    pub fn new(buckets: &[Lanes]) -> Self {
        let spans: Vec<_> = buckets.par_iter().map(Lanes::span).collect();
        let base = spans.iter().flatten().map(|(low, _)| *low).min().unwrap_or(0);
        let slice = |(lanes, span): (&Lanes, Option<(i128, i128)>)| {
            Slices::new(lanes, base, span.map_or(base, |(_, high)| high))
        };
        Self { buckets: buckets.par_iter().zip(spans).map(slice).collect() }
    }

    /// Whether all values lie within 16 of the lowest.
    pub fn has_few_values(&self) -> bool {
        self.buckets.iter().all(|slices| slices.digits.len() <= 4)
    }

    pub fn with_value(&self, among: &UserSet) -> UserSet {
        let mut users = among.clone();
        for (words, slices) in users.buckets_mut().iter_mut().zip(&self.buckets) {
            words::combine(words, Join::All, slices.has_value());
        }
        users
    }

    /// The values at `ranks`, counted from 0 at the lowest. All of `among` must have a value.
    pub fn select(&self, among: &UserSet, ranks: &[u64]) -> Vec<i128> {
        let depth = self.buckets.iter().map(|slices| slices.digits.len()).max().unwrap_or(0);
        let candidates = Candidates::Dense(among.clone(), among.len());
        let mut found = vec![self.buckets.first().map_or(0, |slices| slices.base); ranks.len()];
        let wanted = ranks.iter().copied().zip(&mut found).collect();
        self.descend(candidates, depth, wanted);
        found
    }

    /// Settles the wanted values digit by digit. Ranks share the work until their digits differ.
    fn descend(&self, candidates: Candidates, depth: usize, wanted: Vec<(u64, &mut i128)>) {
        let Some(digit) = depth.checked_sub(1).filter(|_| !wanted.is_empty()) else { return };
        let zeros = candidates.len() - candidates.ones(self, digit);
        let (low, mut high): (Vec<_>, Vec<_>) = wanted.into_iter().partition(|(rank, _)| *rank < zeros);
        for (rank, value) in &mut high {
            *rank -= zeros;
            **value += 1 << digit;
        }
        let ones = candidates.len() - zeros;
        if high.is_empty() {
            return self.descend(candidates.narrowed(self, digit, false, zeros), digit, low);
        }
        if !low.is_empty() {
            self.descend(candidates.clone().narrowed(self, digit, false, zeros), digit, low);
        }
        self.descend(candidates.narrowed(self, digit, true, ones), digit, high);
    }

    pub fn bytes(&self) -> usize {
        self.buckets.iter().map(|slices| (slices.digits.len() + 1) * size_of::<Slice>()).sum()
    }
}

/// The users who may still hold a wanted value.
#[derive(Clone)]
enum Candidates {
    Dense(UserSet, u64),
    Few(Vec<u32>),
}

impl Candidates {
    fn len(&self) -> u64 {
        match self {
            Self::Dense(_, len) => *len,
            Self::Few(users) => users.len() as u64,
        }
    }

    fn is_one(bsi: &Bsi, digit: usize, user: u32) -> bool {
        let slice = bsi.buckets[user as usize / BUCKET_SIZE].digits.get(digit);
        slice.is_some_and(|slice| words::contains(&slice.words, user as usize % BUCKET_SIZE))
    }

    fn ones(&self, bsi: &Bsi, digit: usize) -> u64 {
        match self {
            Self::Few(users) => users.iter().filter(|user| Self::is_one(bsi, digit, **user)).count() as u64,
            Self::Dense(users, _) => {
                let ones = |(words, slices): (&Words, &Slices)| {
                    slices.digits.get(digit).map_or(0, |slice| words::count_both(words, &slice.words))
                };
                users.buckets().par_iter().zip(&bsi.buckets).with_min_len(16).map(ones).sum()
            }
        }
    }

    /// Those, `len` in number, whose digit is `one`.
    fn narrowed(self, bsi: &Bsi, digit: usize, one: bool, len: u64) -> Self {
        match self {
            _ if len == self.len() => self,
            Self::Few(mut users) => {
                users.retain(|user| Self::is_one(bsi, digit, *user) == one);
                Self::Few(users)
            }
            Self::Dense(mut users, _) => {
                let buckets = users.buckets_mut().par_iter_mut().zip(&bsi.buckets).with_min_len(16);
                buckets.for_each(|(words, slices)| match slices.digits.get(digit) {
                    Some(slice) if one => words::combine(words, Join::All, &slice.words),
                    Some(slice) => words::remove(words, &slice.words),
                    None if one => words.fill(0),
                    None => {}
                });
                if len > 32 * bsi.buckets.len() as u64 {
                    return Self::Dense(users, len);
                }
                Self::Few(users.iter().map(|user| user.0).collect())
            }
        }
    }
}

impl Slices {
    fn new(lanes: &Lanes, base: i128, highest: i128) -> Self {
        let depth = (i128::BITS - (highest - base).leading_zeros()) as usize;
        let has_value = Box::new(lanes.has_value());
        let mut digits = vec![Slice { words: [0; BUCKET_WORDS], padding: [0; 8] }; depth];
        for (part, digits) in digits.chunks_mut(32).enumerate() {
            with_lanes!(lanes, |lanes| transpose(lanes, base, part as u32 * 32, digits));
        }
        Self { base, has_value, digits }
    }

    pub fn has_value(&self) -> &Words {
        &self.has_value
    }

    /// How many of `among` have a value, and the sum of those.
    pub fn sum(&self, among: &Words) -> (u64, i128) {
        let count = words::count_both(among, self.has_value());
        let digits = self.digits.iter().enumerate();
        let above_base: i128 =
            digits.map(|(digit, slice)| i128::from(words::count_both(among, &slice.words)) << digit).sum();
        (count, above_base + self.base * i128::from(count))
    }

    /// Adds the users who have a value in the range.
    pub fn mark(&self, range: &RangeInclusive<i128>, words: &mut Words) {
        mark_between(self, self.cut(range.start().saturating_sub(1)), self.cut(*range.end()), words);
    }

    /// Adds to each count those of `among` whose value is above its edge.
    pub fn count_above(&self, among: &Words, edges: &[i128], counts: &mut [u64]) {
        let cuts: Vec<Cut> = edges.iter().map(|edge| self.cut(*edge)).collect();
        count_above(self, among, &cuts, counts);
    }

    /// Offers those of `among` who may belong in the list, telling them by the high digits alone.
    pub fn offer(&self, bucket: usize, among: &Words, lanes: &Lanes, top: &mut Top) {
        let floor = top.floor().saturating_sub(self.base).max(0);
        let ignored = floor.checked_ilog2().unwrap_or(0).saturating_sub(2);
        let mut candidates = [0; BUCKET_WORDS];
        self.mark(&((floor >> ignored << ignored).saturating_add(self.base)..=i128::MAX), &mut candidates);
        words::combine(&mut candidates, Join::All, among);
        with_lanes!(lanes, |lanes| {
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
        let skipped = offset.trailing_ones();
        let mut rest = offset >> skipped;
        for slice in &self.digits[skipped as usize..] {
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

kernel! {
    fn mark_between(slices: &Slices, low: Cut, high: Cut, words: &mut Words) {
        for (tile, words) in words.as_chunks_mut::<TILE>().0.iter_mut().enumerate() {
            let (over_low, over_high) = (slices.above(tile, low), slices.above(tile, high));
            for at in 0..TILE {
                words[at] |= over_low[at] & !over_high[at];
            }
        }
    }

    fn count_above(slices: &Slices, among: &Words, cuts: &[Cut], counts: &mut [u64]) {
        for (tile, among) in among.as_chunks::<TILE>().0.iter().enumerate() {
            for (cut, count) in cuts.iter().zip(&mut *counts) {
                let above = slices.above(tile, *cut);
                *count += above.iter().zip(among).map(|(a, b)| u64::from((a & b).count_ones())).sum::<u64>();
            }
        }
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
