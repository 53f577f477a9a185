//! Follows chains of rows, step by step. A bucket's rows lie in time order, so each step is one merge of its
//! rows with the chains so far. Of a user's chains, the one that ended last began last too, and so is the one to go on with.

use std::borrow::Cow;
use std::ops::{Range, RangeInclusive};
use std::sync::Arc;

use foldhash::HashMap;

use super::Scope;
use super::rows::RowPicker;
use crate::bits::{BUCKET_SIZE, Bucket, Lane, Lanes, Picks, Place, Words, words};
use crate::model::{Join, MILLIS_PER_DAY, Result};
use crate::plan::{Chain, ChainStep};
use crate::table::{BLANK, ByBucket, Cells, Weigh};

/// Links are noted this many at a time, some ahead of their turn, since where to stop could not be foreseen.
const BLOCK: usize = 128;
/// How far ahead of the notes their times are fetched.
const AHEAD: usize = 4 * BLOCK;
/// Links are kept only where there are this many rows to each.
const ROWS_PER_KEPT: usize = 6;
/// So many rows share a bitmap of their users, which costs two bits a row.
const STRETCH: usize = BUCKET_SIZE / 2;

pub struct Chains {
    steps: Vec<StepRows>,
    ticks_per_day: i64,
    crosses_zones: bool,
    kept: Option<Arc<Kept>>,
}

/// What another range of dates picks among. `None` where the links are too many to keep.
struct Kept(Option<Vec<KeptBucket>>);

struct KeptBucket {
    /// Who has a row of the first step, in each whole [`STRETCH`] of rows.
    beginners: Vec<Words>,
    /// The links after the first step, were that on any date.
    reached: Vec<Reached>,
}

impl Weigh for Kept {
    fn bytes(&self) -> usize {
        let bytes = |kept: &KeptBucket| {
            let links: usize = kept.reached.iter().map(|links| links.users.len()).sum();
            links * (size_of::<Place>() + 3 * size_of::<i64>()) + size_of_val(&*kept.beginners)
        };
        self.0.iter().flatten().map(bytes).sum()
    }
}

/// Some links of a step.
pub struct Run<'a> {
    pub links: Cow<'a, Reached>,
    pub within: Range<usize>,
}

/// The rows of a later step that a chain reaches, in time order.
#[derive(Clone, Default)]
pub struct Reached {
    pub users: Vec<Place>,
    pub times: Vec<i64>,
    /// When the latest chain to each row began.
    began: Vec<i64>,
    /// The time since that chain's row before.
    pub waits: Vec<i64>,
}

struct StepRows {
    rows: RowPicker,
    times: Arc<ByBucket>,
    same: Option<Arc<ByBucket>>,
    later: bool,
}

/// Rows in time order, of which those that are marked belong to one step. A step may have most of a table's
/// rows, so they stay where they are, and only the times that matter are read.
struct Links<'a> {
    marks: Vec<u64>,
    users: Cow<'a, [Place]>,
    times: Column<'a>,
    /// Where a chain keeps to one value.
    values: Option<Column<'a>>,
    /// Empty in the first step, where a chain begins at the row's own time.
    began: &'a [i64],
}

enum Column<'a> {
    /// From a row on.
    Stored(&'a Cells, usize),
    Made(Cow<'a, [i64]>),
}

impl Column<'_> {
    #[inline(always)]
    fn get(&self, at: usize) -> i64 {
        match self {
            Self::Stored(cells, first) => cells.get(first + at),
            Self::Made(values) => values[at],
        }
    }
}

/// The latest link of each user, or of each user and value, as its place plus one.
trait Latest: Default {
    /// Returns the one that it replaces.
    fn note(&mut self, user: Place, links: &Links, at: usize) -> u32;
    /// Of the user and value that `links` have `at`.
    fn find(&self, user: Place, links: &Links, at: usize) -> u32;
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
    fn note(&mut self, user: Place, _: &Links, at: usize) -> u32 {
        std::mem::replace(&mut self.0[user], at as u32 + 1)
    }

    #[inline(always)]
    fn find(&self, user: Place, _: &Links, _: usize) -> u32 {
        self.0[user]
    }
}

impl Latest for ByUserAndValue {
    fn note(&mut self, user: Place, links: &Links, at: usize) -> u32 {
        links.value(at).and_then(|value| self.0.insert((user, value), at as u32 + 1)).unwrap_or(0)
    }

    fn find(&self, user: Place, links: &Links, at: usize) -> u32 {
        links.value(at).and_then(|value| self.0.get(&(user, value)).copied()).unwrap_or(0)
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
            kept: None,
        })
    }

    /// For chains of at most `window` ticks. Once the same steps come up again, their links are kept.
    pub fn within(scope: &Scope, chain: &Chain, window: i64) -> Result<Self> {
        let (mut chains, first, later) = (Self::new(scope, chain)?, &chain.steps[0], &chain.steps[1..]);
        let key = (first.rows.stored, &first.rows.rest, &first.times, &first.same, later, window);
        if later.is_empty() || chain.crosses_zones || scope.age(key)? == 0 {
            return Ok(chains);
        }
        chains.kept = Some(scope.cached(key, || {
            let mut undated = Self::new(scope, chain)?;
            undated.steps[0].rows.take_any_date();
            let of_bucket = |bucket| undated.merge(bucket, undated.rows(0, bucket, None), window);
            let links: usize = of_bucket(Bucket(0)).iter().map(|links| links.users.len()).sum();
            let are_few = links * ROWS_PER_KEPT <= undated.steps[0].rows.users(Bucket(0)).len();
            let keep = |bucket| {
                let stretches = 0..undated.steps[0].rows.users(bucket).len() / STRETCH;
                let beginners = |at: usize| undated.beginners(bucket, at * STRETCH..(at + 1) * STRETCH);
                // A clone has no spare room.
                KeptBucket {
                    beginners: stretches.map(beginners).collect(),
                    reached: of_bucket(bucket).clone(),
                }
            };
            are_few.then(|| scope.map_buckets(keep)).transpose().map(Kept)
        })?);
        Ok(chains)
    }

    /// Who begins a chain, and for each later step, the rows that one of at most `window` ticks reaches, in time order.
    pub fn follow(&self, bucket: Bucket, window: i64) -> (Words, Vec<Vec<Run<'_>>>) {
        let (first, rows) = (&self.steps[0], self.steps[0].rows.dated(bucket));
        let Some(kept) = self.kept.as_ref().and_then(|kept| kept.0.as_ref()).filter(|_| !rows.is_empty())
        else {
            let reached = self.merge(bucket, self.rows(0, bucket, None), window);
            return (
                self.beginners(bucket, rows),
                reached.into_iter().map(|links| vec![links.into()]).collect(),
            );
        };
        let [start, end] = [rows.start, rows.end - 1].map(|row| first.times.bucket(bucket).get(row));
        // Past the range, a row's latest chain may have begun too late, so those are followed afresh.
        let mut tails =
            self.merge(bucket, self.rows(0, bucket, Some(end - window..=end)), window).into_iter();
        let between = |kept| {
            let tail = tails.next().unwrap_or_default();
            let after = Run {
                within: tail.times.partition_point(|time| *time <= end)..tail.times.len(),
                links: Cow::Owned(tail),
            };
            Vec::from_iter(Reached::between(kept, start..=end, window).into_iter().chain([after]))
        };
        let stretches = rows.start.div_ceil(STRETCH)..rows.end / STRETCH;
        let ends = match stretches.is_empty() {
            true => [rows, 0..0],
            false => [rows.start..stretches.start * STRETCH, stretches.end * STRETCH..rows.end],
        };
        let [mut beginners, last] = ends.map(|rows| self.beginners(bucket, rows));
        for more in kept[bucket].beginners.get(stretches).unwrap_or_default().iter().chain([&last]) {
            words::combine(&mut beginners, Join::Any, more);
        }
        (beginners, kept[bucket].reached.iter().map(between).collect())
    }

    /// The users of those of some rows that pass the first step, whatever their dates.
    fn beginners(&self, bucket: Bucket, rows: Range<usize>) -> Words {
        let first = &self.steps[0].rows;
        words::of_places(&Picks::marked(first.passing(bucket, &rows)).of(&first.users(bucket)[rows]))
    }

    /// The links of each step after the first, for as long as there are any.
    fn merge(&self, bucket: Bucket, first: Links, window: i64) -> Vec<Reached> {
        let (mut first, mut reached, mut values) = (Some(first), Vec::<Reached>::new(), None);
        for (number, step) in self.steps.iter().enumerate().skip(1) {
            let links = first.take().unwrap_or_else(|| reached[number - 2].as_links(values.take()));
            let Some((start, end)) = links.span() else { break };
            let next = self.rows(number, bucket, Some(start..=end + window));
            let further;
            (further, values) = match step.same {
                None => links.extended::<ByUser>(&next, step.later, window),
                Some(_) => links.extended::<ByUserAndValue>(&next, step.later, window),
            };
            reached.push(further);
        }
        reached
    }

    pub fn longest(&self, bucket: Bucket, window: i64) -> Lanes {
        let (mut lanes, (beginners, reached)) = (Lanes::blank::<i32>(), self.follow(bucket, window));
        words::for_each(&beginners, |user| lanes[user] = i32::of(1));
        for (runs, steps) in reached.iter().zip(2..) {
            for Run { links, within } in runs {
                links.users[within.clone()].iter().for_each(|user| lanes[*user] = i32::of(steps));
            }
        }
        Lanes::Narrow(lanes)
    }

    pub fn not_followed(&self, bucket: Bucket) -> Lanes {
        let done = self.rows(0, bucket, None);
        let since = self.rows(1, bucket, done.span().map(|(first, _)| first..=i64::MAX));
        match &self.steps[1] {
            StepRows { same: None, later, .. } => done.not_followed::<ByUser>(&since, *later),
            StepRows { later, .. } => done.not_followed::<ByUserAndValue>(&since, *later),
        }
    }

    /// A step's rows, or at least those of them whose times lie in `wanted`.
    fn rows(&self, step: usize, bucket: Bucket, wanted: Option<RangeInclusive<i64>>) -> Links<'_> {
        let (step, margin) = (&self.steps[step], if self.crosses_zones { 2 } else { 0 });
        let day = |time: &i64| i128::from(time.div_euclid(self.ticks_per_day));
        let days = wanted.map(|times| day(times.start()) - margin..=day(times.end()) + margin);
        let (rows, marks) = step.rows.marked(bucket, days);
        let links = Links {
            marks,
            times: Column::Stored(step.times.bucket(bucket), rows.start),
            values: step.same.as_ref().map(|same| Column::Stored(same.bucket(bucket), rows.start)),
            users: step.rows.users(bucket)[rows].into(),
            began: &[],
        };
        // Where clocks change, written times and instants can differ in their order.
        let is_sorted = || (0..links.users.len()).is_sorted_by_key(|at| links.times.get(at));
        if self.crosses_zones && !is_sorted() { links.sorted() } else { links }
    }
}

impl Reached {
    fn as_links(&self, values: Option<Vec<i64>>) -> Links<'_> {
        Links {
            marks: words::ones(self.users.len()),
            users: self.users.as_slice().into(),
            times: Column::Made(self.times.as_slice().into()),
            values: values.map(|values| Column::Made(values.into())),
            began: &self.began,
        }
    }

    /// Those that are at some times, on a chain that began within them.
    fn between(&self, times: RangeInclusive<i64>, window: i64) -> [Run<'_>; 2] {
        let from = self.times.partition_point(|time| time < times.start());
        let to = self.times.partition_point(|time| time <= times.end());
        // Only those within a window of the start can have begun too early.
        let safe = self.times.partition_point(|time| *time < times.start() + window).clamp(from, to);
        let early = Picks::passing(&self.began[from..safe], |began| began >= *times.start());
        let [times, began, waits] =
            [&self.times, &self.began, &self.waits].map(|all| early.of(&all[from..safe]));
        let early = Self { users: early.of(&self.users[from..safe]), times, began, waits };
        [early.into(), Run { links: Cow::Borrowed(self), within: safe..to }]
    }
}

impl From<Reached> for Run<'_> {
    fn from(links: Reached) -> Self {
        Self { within: 0..links.users.len(), links: Cow::Owned(links) }
    }
}

impl Links<'_> {
    fn value(&self, at: usize) -> Option<i64> {
        Some(self.values.as_ref()?.get(at)).filter(|value| *value != BLANK)
    }

    /// The first and the last time.
    fn span(&self) -> Option<(i64, i64)> {
        let (first, word) =
            (words::positions(&self.marks).next()?, self.marks.iter().rposition(|word| *word != 0)?);
        Some((self.times.get(first), self.times.get(word * 64 + self.marks[word].ilog2() as usize)))
    }

    /// Notes the block that begins at `first`, and returns the time at which the next one begins.
    #[inline(never)]
    fn note_block(&self, first: usize, latest: &mut impl Latest, replaced: &mut [u32; BLOCK]) -> i64 {
        let mut users = [Place::default(); BLOCK];
        let users = self.users[first..].first_chunk().unwrap_or_else(|| {
            users[..self.users.len() - first].copy_from_slice(&self.users[first..]);
            &users
        });
        if let Column::Stored(cells, row) = self.times {
            cells.prefetch(row + first + AHEAD..row + first + AHEAD + BLOCK);
        }
        let marks = &self.marks[first / 64..self.marks.len().min((first + BLOCK) / 64)];
        words::for_each(marks, |at| replaced[at % BLOCK] = latest.note(users[at % BLOCK], self, first + at));
        if first + BLOCK < self.users.len() { self.times.get(first + BLOCK) } else { i64::MAX }
    }

    /// Those of the next step's rows that one of their chains reaches in time, with their values.
    #[inline(never)]
    fn extended<L: Latest>(&self, next: &Links, later: bool, window: i64) -> (Reached, Option<Vec<i64>>) {
        let (len, next_users) = (words::count(&next.marks) as usize, &*next.users);
        let (mut users, mut values) =
            (vec![Place::default(); len], next.values.as_ref().map(|_| vec![0; len]));
        let [mut times, mut began, mut waits] = [(); 3].map(|()| vec![0; len]);
        let (mut latest, mut replaced) = (L::default(), [0; BLOCK]);
        let (mut noted, mut upcoming, mut kept) = (0, self.times.get(0), 0);
        words::for_each(&next.marks, |at| {
            let (user, time) = (next_users[at], next.times.get(at));
            let until = time - i64::from(later);
            while upcoming <= until {
                upcoming = self.note_block(noted, &mut latest, &mut replaced);
                noted += BLOCK;
            }
            let mut found = latest.find(user, next, at);
            let (link, before) = loop {
                let link = found.saturating_sub(1) as usize;
                let before = self.times.get(link);
                if (found == 0) | (before <= until) {
                    break (link, before);
                }
                found = replaced[link % BLOCK];
            };
            // Each row is written, kept or not, since a branch here could not be foreseen.
            let start = self.began.get(link).copied().unwrap_or(before);
            (users[kept], times[kept], began[kept], waits[kept]) = (user, time, start, time - before);
            if let Some(values) = &mut values {
                values[kept] = next.value(at).unwrap_or(BLANK);
            }
            kept += usize::from((found != 0) & (time - start <= window));
        });
        users.truncate(kept);
        [&mut times, &mut began, &mut waits]
            .into_iter()
            .chain(&mut values)
            .for_each(|column| column.truncate(kept));
        (Reached { users, times, began, waits }, values)
    }

    fn not_followed<L: Latest>(&self, since: &Self, later: bool) -> Lanes {
        let (mut latest, mut lanes) = (L::default(), Lanes::blank::<i32>());
        words::for_each(&since.marks, |at| _ = latest.note(since.users[at], since, at));
        words::for_each(&self.marks, |at| {
            let user = self.users[at];
            let last = latest.find(user, self, at).checked_sub(1).map(|link| since.times.get(link as usize));
            if last.is_none_or(|last| last < self.times.get(at) + i64::from(later)) {
                lanes[user] = i32::of(1);
            }
        });
        Lanes::Narrow(lanes)
    }

    fn sorted(&self) -> Links<'static> {
        let mut order = Vec::from_iter(words::positions(&self.marks));
        order.sort_by_key(|at| self.times.get(*at));
        let in_order = |column: &Column| Column::Made(order.iter().map(|at| column.get(*at)).collect());
        Links {
            marks: words::ones(order.len()),
            users: order.iter().map(|at| self.users[*at]).collect(),
            times: in_order(&self.times),
            values: self.values.as_ref().map(in_order),
            began: &[],
        }
    }
}
