//! Follows chains of rows, step by step. A bucket's rows lie in time order, so each step is one merge of its
//! rows with the chains so far. Of a user's chains, the one that ended last began last too, and so is the one to go on with.

use std::ops::RangeInclusive;
use std::sync::Arc;

use foldhash::HashMap;

use super::Scope;
use super::rows::RowPicker;
use super::selection::Selection;
use crate::bits::{BUCKET_SIZE, Bucket, Lane, Lanes, Place};
use crate::model::{MILLIS_PER_DAY, Result};
use crate::plan::{Chain, ChainStep};
use crate::table::{BLANK, ByBucket};

pub struct Chains {
    steps: Vec<StepRows>,
    ticks_per_day: i64,
    crosses_zones: bool,
}

struct StepRows {
    rows: RowPicker,
    times: Arc<ByBucket>,
    same: Option<Arc<ByBucket>>,
    later: bool,
}

/// Rows of one step, in time order.
#[derive(Default)]
pub struct Links {
    pub users: Vec<Place>,
    pub times: Vec<i64>,
    /// Empty unless a chain keeps to one value.
    values: Vec<i64>,
    /// When the latest chain to each row began. Empty in the first step, where that is the row's own time.
    began: Vec<i64>,
    /// The time since that chain's row before. Empty in the first step.
    pub waits: Vec<i64>,
}

/// The latest link of each user, or of each user and value, as its place plus one.
trait Latest: Default {
    fn note(&mut self, links: &Links, at: usize);
    /// Of the user and value that `links` have `at`.
    fn find(&self, links: &Links, at: usize) -> u32;
}

struct ByUser(Box<[u32; BUCKET_SIZE]>);

#[derive(Default)]
struct ByUserAndValue(HashMap<(Place, i64), u32>);

impl Default for ByUser {
    fn default() -> Self {
        Self(bytemuck::zeroed_box())
    }
}

impl Latest for ByUser {
    #[inline(always)]
    fn note(&mut self, links: &Links, at: usize) {
        self.0[links.users[at]] = at as u32 + 1;
    }

    #[inline(always)]
    fn find(&self, links: &Links, at: usize) -> u32 {
        self.0[links.users[at]]
    }
}

impl Latest for ByUserAndValue {
    fn note(&mut self, links: &Links, at: usize) {
        if links.values[at] != BLANK {
            self.0.insert((links.users[at], links.values[at]), at as u32 + 1);
        }
    }

    fn find(&self, links: &Links, at: usize) -> u32 {
        self.0.get(&(links.users[at], links.values[at])).copied().unwrap_or(0)
    }
}

impl Chains {
    pub fn new(scope: &Scope, chain: &Chain) -> Result<Self> {
        let step = |step: &ChainStep| {
            Ok(StepRows {
                rows: scope.row_picker(&step.rows)?,
                times: scope.cells(&step.times)?,
                same: step.same.as_ref().map(|same| scope.cells(same)).transpose()?,
                later: step.later,
            })
        };
        Ok(Self {
            steps: chain.steps.iter().map(step).collect::<Result<_>>()?,
            ticks_per_day: MILLIS_PER_DAY / chain.clock.tick(),
            crosses_zones: chain.crosses_zones,
        })
    }

    /// Visits each step that a chain of at most `window` ticks reaches, with the rows at which one does.
    pub fn follow(&self, bucket: Bucket, window: i64, mut visit: impl FnMut(usize, &Links)) {
        let mut links = self.rows(0, bucket, None);
        for number in 0..self.steps.len() {
            let Some((first, last)) = links.times.first().zip(links.times.last()) else { return };
            visit(number, &links);
            let Some(step) = self.steps.get(number + 1) else { return };
            let next = self.rows(number + 1, bucket, Some(*first..=last + window));
            links = match step.same {
                None => links.extended::<ByUser>(next, step.later, window),
                Some(_) => links.extended::<ByUserAndValue>(next, step.later, window),
            };
        }
    }

    pub fn longest(&self, bucket: Bucket, window: i64) -> Lanes {
        let mut lanes = Lanes::blank::<i32>();
        self.follow(bucket, window, |step, links| {
            links.users.iter().for_each(|user| lanes[*user] = i32::of(step as i128 + 1));
        });
        Lanes::Narrow(lanes)
    }

    pub fn not_followed(&self, bucket: Bucket) -> Lanes {
        let done = self.rows(0, bucket, None);
        let since = self.rows(1, bucket, done.times.first().map(|first| *first..=i64::MAX));
        match &self.steps[1] {
            StepRows { same: None, later, .. } => done.not_followed::<ByUser>(&since, *later),
            StepRows { later, .. } => done.not_followed::<ByUserAndValue>(&since, *later),
        }
    }

    /// A step's rows, or at least those of them whose times lie in `wanted`.
    fn rows(&self, step: usize, bucket: Bucket, wanted: Option<RangeInclusive<i64>>) -> Links {
        let (step, margin) = (&self.steps[step], if self.crosses_zones { 2 } else { 0 });
        let day = |time: &i64| i128::from(time.div_euclid(self.ticks_per_day));
        let selection: Selection = match wanted {
            None => step.rows.select(bucket),
            Some(times) => {
                step.rows.select_on(bucket, day(times.start()) - margin..=day(times.end()) + margin)
            }
        };
        let links = Links {
            users: selection.users().into_owned(),
            times: selection.values(step.times.bucket(bucket)),
            values: step.same.as_ref().map_or(Vec::new(), |same| selection.values(same.bucket(bucket))),
            ..Links::default()
        };
        // Where clocks change, written times and instants can differ in their order.
        if self.crosses_zones && !links.times.is_sorted() { links.sorted() } else { links }
    }
}

impl Links {
    /// Those of the next step's rows that one of these chains reaches in time.
    #[inline(never)]
    fn extended<L: Latest>(&self, mut next: Self, later: bool, window: i64) -> Self {
        let began = if self.began.is_empty() { &self.times } else { &self.began };
        let (mut latest, mut noted, mut kept) = (L::default(), 0, 0);
        (next.began, next.waits) = (vec![0; next.times.len()], vec![0; next.times.len()]);
        for at in 0..next.times.len() {
            let time = next.times[at];
            while self.times.get(noted).is_some_and(|before| *before <= time - i64::from(later)) {
                latest.note(self, noted);
                noted += 1;
            }
            // Each row is written, kept or not, since a branch here could not be foreseen.
            let found = latest.find(&next, at);
            let link = found.saturating_sub(1) as usize;
            (next.users[kept], next.times[kept]) = (next.users[at], time);
            (next.began[kept], next.waits[kept]) = (began[link], time - self.times[link]);
            if let Some(value) = next.values.get(at).copied() {
                next.values[kept] = value;
            }
            kept += usize::from((found != 0) & (time - began[link] <= window));
        }
        next.users.truncate(kept);
        for column in [&mut next.times, &mut next.values, &mut next.began, &mut next.waits] {
            column.truncate(kept);
        }
        next
    }

    fn not_followed<L: Latest>(&self, since: &Self, later: bool) -> Lanes {
        let (mut latest, mut lanes) = (L::default(), Lanes::blank::<i32>());
        (0..since.times.len()).for_each(|at| latest.note(since, at));
        for (at, (user, time)) in self.users.iter().zip(&self.times).enumerate() {
            let last = latest.find(self, at).checked_sub(1).map(|link| since.times[link as usize]);
            if last.is_none_or(|last| last < time + i64::from(later)) {
                lanes[*user] = i32::of(1);
            }
        }
        Lanes::Narrow(lanes)
    }

    fn sorted(self) -> Self {
        let mut order = Vec::from_iter(0..self.times.len());
        order.sort_by_key(|at| self.times[*at]);
        let in_order = |column: &[i64]| order.iter().filter_map(|at| column.get(*at).copied()).collect();
        let users = order.iter().map(|at| self.users[*at]).collect();
        Self { users, times: in_order(&self.times), values: in_order(&self.values), ..Self::default() }
    }
}
