//! Follows chains of rows, step by step. A bucket's rows lie in time order, so each step is one merge of its
//! rows with the chains so far. Of a user's chains, the one that ended last began last too, and so is the one to go on with.

use std::borrow::Cow;
use std::ops::RangeInclusive;
use std::sync::Arc;

use foldhash::HashMap;

use super::Scope;
use super::rows::RowPicker;
use crate::bits::{BUCKET_SIZE, BUCKET_WORDS, Bucket, Lane, Lanes, Place, Words, words};
use crate::model::{MILLIS_PER_DAY, Result};
use crate::plan::{Chain, ChainStep};
use crate::table::{BLANK, ByBucket, Cells, Weigh};

/// Links are noted this many at a time, some ahead of their turn, since where to stop could not be foreseen.
const BLOCK: usize = 128;
/// How far ahead of the notes their times are fetched.
const AHEAD: usize = 4 * BLOCK;
/// Links are kept only where there are this many rows to each.
const ROWS_PER_KEPT: usize = 6;

pub struct Chains {
    steps: Vec<StepRows>,
    ticks_per_day: i64,
    crosses_zones: bool,
    kept: Option<Arc<Kept>>,
}

/// For each bucket, the links after the first step, were that on any date. Another range of dates picks among
/// them. `None` where they are too many to keep.
struct Kept(Option<Vec<Vec<Reached>>>);

impl Weigh for Kept {
    fn bytes(&self) -> usize {
        self.0.iter().flatten().flatten().map(|links| links.users.len()).sum::<usize>()
            * (size_of::<Place>() + 3 * size_of::<i64>())
    }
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
    /// Once all of `links` are noted.
    fn owners(&self, links: &Links) -> Words;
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

    fn owners(&self, _: &Links) -> Words {
        let mut owners = [0; BUCKET_WORDS];
        words::mark(&mut owners, &self.0[..], |link: u32| link != 0);
        owners
    }
}

impl Latest for ByUserAndValue {
    fn note(&mut self, user: Place, links: &Links, at: usize) -> u32 {
        links.value(at).and_then(|value| self.0.insert((user, value), at as u32 + 1)).unwrap_or(0)
    }

    fn find(&self, user: Place, links: &Links, at: usize) -> u32 {
        links.value(at).and_then(|value| self.0.get(&(user, value)).copied()).unwrap_or(0)
    }

    fn owners(&self, links: &Links) -> Words {
        links.owners()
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
            let of_bucket = |bucket| undated.merge(bucket, undated.rows(0, bucket, None), window, |_| {});
            let links: usize = of_bucket(Bucket(0)).iter().map(|links| links.users.len()).sum();
            let are_few = links * ROWS_PER_KEPT <= undated.steps[0].rows.users(Bucket(0)).len();
            // A clone has no spare room.
            are_few
                .then(|| scope.map_buckets(|bucket| of_bucket(bucket).iter().map(Reached::clone).collect()))
                .transpose()
                .map(Kept)
        })?);
        Ok(chains)
    }

    /// The users at each step that a chain of at most `window` ticks reaches; and after the first, the rows.
    pub fn follow(&self, bucket: Bucket, window: i64) -> (Vec<Words>, Vec<Reached>) {
        let (first, mut users) = (self.rows(0, bucket, None), Vec::new());
        let kept = self.kept.as_ref().and_then(|kept| kept.0.as_ref());
        let Some((kept, (start, end))) = kept.zip(first.span()) else {
            let reached = self.merge(bucket, first, window, |owners| users.push(owners));
            return (users, reached);
        };
        // Past the range, a row's latest chain may have begun too late, so those are followed afresh.
        let last_days = self.rows(0, bucket, Some(end - window..=end));
        let tails = self.merge(bucket, last_days, window, |_| {});
        let between = |(step, kept): (usize, &Reached)| {
            let mut links = Reached::default();
            links.add(kept, start..=end, start, window);
            tails.get(step).into_iter().for_each(|tail| links.add(tail, end + 1..=i64::MAX, start, window));
            links
        };
        let reached = Vec::from_iter(kept[bucket].iter().enumerate().map(between));
        users.push(first.owners());
        users.extend(reached.iter().map(|links| links.as_links(None).owners()));
        (users, reached)
    }

    /// Tells the users of each step in turn, for as long as it has any.
    fn merge(&self, bucket: Bucket, first: Links, window: i64, mut tell: impl FnMut(Words)) -> Vec<Reached> {
        let (mut first, mut reached, mut values) = (Some(first), Vec::<Reached>::new(), None);
        for number in 1..=self.steps.len() {
            let links = first.take().unwrap_or_else(|| reached[number - 2].as_links(values.take()));
            let Some((start, end)) = links.span() else { break };
            let Some(step) = self.steps.get(number) else {
                tell(links.owners());
                break;
            };
            let next = self.rows(number, bucket, Some(start..=end + window));
            let (owners, further);
            (owners, further, values) = match step.same {
                None => links.extended::<ByUser>(&next, step.later, window),
                Some(_) => links.extended::<ByUserAndValue>(&next, step.later, window),
            };
            tell(owners);
            reached.push(further);
        }
        reached
    }

    pub fn longest(&self, bucket: Bucket, window: i64) -> Lanes {
        let mut lanes = Lanes::blank::<i32>();
        for (users, steps) in self.follow(bucket, window).0.iter().zip(1..) {
            words::for_each(users, |user| lanes[user] = i32::of(steps));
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

    /// Adds those of `more` that are at some times, on a chain that began no earlier than `start`. When their chains began is left out.
    fn add(&mut self, more: &Self, times: RangeInclusive<i64>, start: i64, window: i64) {
        let from = more.times.partition_point(|time| time < times.start());
        let to = more.times.partition_point(|time| time <= times.end());
        // Only those within a window of it can have begun too early.
        let safe = more.times.partition_point(|time| *time < start + window).clamp(from, to);
        let early = (from..safe).filter(|at| more.began[*at] >= start).map(|at| at..at + 1);
        for run in early.chain(std::iter::once(safe..to)) {
            self.users.extend_from_slice(&more.users[run.clone()]);
            self.times.extend_from_slice(&more.times[run.clone()]);
            self.waits.extend_from_slice(&more.waits[run]);
        }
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

    fn owners(&self) -> Words {
        // A byte is set without being read first, unlike a bit.
        let (mut is_owner, users): (Box<[u8; BUCKET_SIZE]>, _) = (bytemuck::zeroed_box(), &*self.users);
        let (whole, _) = users.as_chunks::<64>();
        for (users, word) in whole.iter().zip(&self.marks) {
            words::for_each(&[*word], |at| is_owner[users[at % 64]] = 1);
        }
        words::for_each(&self.marks[whole.len()..], |at| is_owner[users[whole.len() * 64 + at]] = 1);
        let mut owners = [0; BUCKET_WORDS];
        words::mark(&mut owners, &is_owner[..], |byte: u8| byte != 0);
        owners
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

    /// The users of these links, and those of the next step's rows that one of their chains reaches in time, with their values.
    #[inline(never)]
    fn extended<L: Latest>(
        &self,
        next: &Links,
        later: bool,
        window: i64,
    ) -> (Words, Reached, Option<Vec<i64>>) {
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
        for first in (noted..self.users.len()).step_by(BLOCK) {
            self.note_block(first, &mut latest, &mut replaced);
        }
        users.truncate(kept);
        [&mut times, &mut began, &mut waits]
            .into_iter()
            .chain(&mut values)
            .for_each(|column| column.truncate(kept));
        (latest.owners(self), Reached { users, times, began, waits }, values)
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
