//! Users sorted into groups by a measure: narrow codes, and bitmaps where the groups are few.

use std::sync::Arc;

use super::Scope;
use super::axis::Axis;
use crate::bits::{
    BUCKET_SIZE, BUCKET_WORDS, Bitmap, Bucket, Lane, Lanes, Picks, Place, UserSet, Words, kernel, with_lanes,
    words,
};
use crate::model::Result;
use crate::plan::{OfUser, Step, Summary, Values};
use crate::table::{Code, Codes, Weigh, with_codes};

/// With more codes than this, the bitmaps would outweigh what they save.
pub const MAX_BITMAPS: usize = 128;

pub struct UserGroups {
    pub axis: Axis,
    /// For each bucket, every user's [`Axis::code`].
    pub codes: Vec<Codes>,
    /// For each bucket, the holders of each code; none where the codes are many.
    bitmaps: Vec<Vec<Bitmap>>,
}

impl Weigh for UserGroups {
    fn bytes(&self) -> usize {
        let codes = self.codes.iter().map(Codes::bytes);
        self.axis.bytes()
            + codes.sum::<usize>()
            + self.bitmaps.iter().flatten().map(Bitmap::bytes).sum::<usize>()
    }
}

impl Scope {
    /// A group for each value, or with `edges` for each bin.
    pub(crate) fn user_groups(&self, measure: &Values, edges: Option<&[i128]>) -> Result<Arc<UserGroups>> {
        self.cached((measure, edges), || {
            let values = self.unsliced(measure)?;
            let axis = match edges {
                Some(edges) => Axis::of_bins(measure.value_type, edges.to_vec()),
                None if measure.value_type.is_text() => {
                    let cells = match &measure.step {
                        Step::Input(OfUser::Aggregate(_, Summary::Of(_, cells))) => Some(cells),
                        _ => None,
                    };
                    Axis::of_text(self, measure.value_type, &self.spellings(measure)?, cells)?
                }
                None => {
                    let spans = self.map_buckets(|bucket| values.lanes(bucket).span())?;
                    let span = spans.into_iter().flatten().reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)));
                    let distinct =
                        |lanes: &Lanes| Place::all().filter_map(|place| lanes.get(place)).collect();
                    Axis::of_values(measure.value_type, span, || {
                        self.map_buckets(|bucket| distinct(&values.lanes(bucket)))
                    })?
                }
            };
            let buckets = self.map_buckets(|bucket| {
                let codes = encode(&values.lanes(bucket), &axis);
                let bitmaps = with_codes!(&codes, |codes| bitmaps(codes, axis.codes()));
                (codes, bitmaps)
            })?;
            let (codes, bitmaps) = buckets.into_iter().unzip();
            Ok(UserGroups { axis, codes, bitmaps })
        })
    }
}

fn encode(lanes: &Lanes, axis: &Axis) -> Codes {
    fn fill<C: Code, L: Lane>(codes: &mut Vec<C>, lanes: &[L], axis: &Axis) {
        codes.extend(
            lanes.iter().map(|lane| C::truncate(axis.code(lane.has_value().then(|| lane.value())) as u64)),
        );
    }
    let mut codes = Codes::with_capacity(axis.codes() as u64 - 1, BUCKET_SIZE);
    with_codes!(&mut codes, |codes| with_lanes!(lanes, |lanes| fill(codes, &lanes[..], axis)));
    codes
}

fn bitmaps<C: Code>(codes: &[C], count: usize) -> Vec<Bitmap> {
    if count > MAX_BITMAPS {
        return Vec::new();
    }
    let mut holders = vec![[0; BUCKET_WORDS]; count];
    codes.iter().enumerate().for_each(|(place, code)| words::insert(&mut holders[code.index()], place));
    holders.iter().map(Bitmap::new).collect()
}

impl UserGroups {
    /// Adds a bucket's holders of the wanted codes.
    pub fn mark(&self, bucket: Bucket, is_wanted: impl Fn(usize) -> bool, words: &mut Words) {
        if self.bitmaps[bucket].is_empty() {
            return with_codes!(&self.codes[bucket], |codes| words::mark(words, codes, |code| is_wanted(
                code.index()
            )));
        }
        let chosen = self.bitmaps[bucket].iter().enumerate().filter(|(code, _)| is_wanted(*code));
        chosen.for_each(|(_, holders)| holders.add_to(words));
    }

    #[inline]
    pub fn code(&self, bucket: Bucket, place: Place) -> usize {
        with_codes!(&self.codes[bucket], |codes| codes[place].index())
    }

    pub fn has_bitmaps(&self) -> bool {
        self.axis.codes() <= MAX_BITMAPS
    }

    /// How many members each slot has.
    pub fn count(&self, scope: &Scope, members: &UserSet) -> Result<Vec<u64>> {
        let visit = |counts: &mut Vec<u64>, bucket: Bucket| {
            let (words, bitmaps) = (&members.buckets()[bucket], &self.bitmaps[bucket]);
            // Counting with one bitmap costs about as much as visiting this many members.
            if !bitmaps.is_empty() && words::count(words) > 450 * bitmaps.len() as u64 {
                return counts
                    .iter_mut()
                    .zip(bitmaps)
                    .for_each(|(count, holders)| *count += holders.count_among(words));
            }
            with_codes!(&self.codes[bucket], |codes| count_by(&Picks::marked(&words[..]).of(codes), counts));
        };
        let by_code =
            scope.fold_buckets(|| vec![0; self.axis.codes()], visit, |all, more| add_each(all, &more))?;
        Ok(self.by_slot(by_code))
    }

    /// From figures for each code to figures for each slot.
    pub fn by_slot<T: Copy + Default + std::ops::AddAssign>(&self, by_code: Vec<T>) -> Vec<T> {
        let mut by_slot = vec![T::default(); self.axis.len()];
        for (code, figure) in by_code.into_iter().enumerate() {
            self.axis.slots(code).for_each(|slot| by_slot[slot] += figure);
        }
        by_slot
    }
}

pub fn add_each<T: Copy + std::ops::AddAssign>(totals: &mut [T], more: &[T]) {
    totals.iter_mut().zip(more).for_each(|(total, more)| *total += *more);
}

/// Users, how many of them have a value, and the sum of those.
#[derive(Clone, Copy, Debug, Default)]
pub struct Sum {
    pub users: u64,
    pub valued: u64,
    pub units: i128,
}

impl std::ops::AddAssign for Sum {
    fn add_assign(&mut self, other: Self) {
        *self = Self {
            users: self.users + other.users,
            valued: self.valued + other.valued,
            units: self.units + other.units,
        };
    }
}

/// Adds each user at `places` to the sum of their code.
pub fn sum_by<L: Lane, C: Code>(places: &[Place], lanes: &[L; BUCKET_SIZE], codes: &[C], sums: &mut [Sum]) {
    let codes = &codes[..BUCKET_SIZE];
    if size_of::<L>() == 4 && sums.len() <= places.len() {
        return places.chunks(u16::MAX.into()).for_each(|places| sum_packed(places, lanes, codes, sums));
    }
    for &place in places {
        sums[codes[place].index()] +=
            Sum { users: 1, valued: lanes[place].has_value().into(), units: lanes[place].value() };
    }
}

/// For narrow lanes. One add carries a user in its low 16 bits and their value above; each code has a
/// total for those with a value and one for those without.
#[inline(never)]
fn sum_packed<L: Lane, C: Code>(places: &[Place], lanes: &[L; BUCKET_SIZE], codes: &[C], sums: &mut [Sum]) {
    let (codes, mut packed) = (&codes[..BUCKET_SIZE], vec![0_i64; sums.len() * 2]);
    let mut add = |place: &Place| {
        let lane = lanes[*place].bits();
        packed[codes[*place].index() * 2 + (lane & 1) as usize] += (lane << 16) + 1;
    };
    let (whole, tail) = places.as_chunks::<4>();
    whole.iter().for_each(|places| places.iter().for_each(&mut add));
    tail.iter().for_each(add);
    for (sum, [without, with]) in sums.iter_mut().zip(packed.as_chunks().0) {
        let valued = with & 0xffff;
        *sum += Sum {
            users: (without + valued) as u64,
            valued: valued as u64,
            units: (((with >> 16) - valued) / 2).into(),
        };
    }
}

/// Adds one to the count of each code.
#[inline(never)]
pub fn count_by<C: Code>(codes: &[C], counts: &mut [u64]) {
    if counts.len() * 64 > codes.len() {
        return codes.iter().for_each(|code| counts[code.index()] += 1);
    }
    // Neighbours often have the same code, and would wait for each other at one counter.
    let (mut spread, (whole, tail)) = (vec![[0_u64; 4]; counts.len()], codes.as_chunks::<4>());
    whole.iter().for_each(|codes| (0..4).for_each(|at| spread[codes[at].index()][at] += 1));
    tail.iter().for_each(|code| counts[code.index()] += 1);
    counts.iter_mut().zip(spread).for_each(|(count, spread)| *count += spread.iter().sum::<u64>());
}

kernel! {
    /// How many of the lanes have a value above `edge`.
    pub fn count_above<L: Lane>(lanes: &[L], edge: i128) -> u64 {
        let floor = L::at_least(edge.saturating_add(1));
        let count = lanes.iter().map(move |lane| u32::from((*lane >= floor) & lane.has_value())).sum::<u32>();
        if edge >= *L::VALUES.end() { 0 } else { count.into() }
    }

    /// How many of the lanes have a value, and their sum.
    pub fn sum_lanes<L: Lane>(lanes: &[L]) -> Sum {
        let valued = lanes.iter().map(|lane| u32::from(lane.has_value())).sum::<u32>().into();
        let units = match size_of::<L>() {
            4 => lanes.iter().map(|lane| lane.value() as i64).sum::<i64>().into(),
            _ => lanes.iter().map(|lane| lane.value()).sum(),
        };
        Sum { users: 0, valued, units }
    }
}
