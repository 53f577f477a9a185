//! A funnel: how many do each step of a sequence, how long it takes them, and who may still go on.

use std::hint::select_unpredictable;
use std::ops::RangeInclusive;
use std::sync::Arc;

use rayon::prelude::*;

use super::partition::Partition;
use super::{Group, Question, Scope, median, percent};
use crate::bits::{BUCKET_SIZE, BUCKET_WORDS, Picks, Place, UserSet, Words, words};
use crate::engine::chains::{Chains, Run};
use crate::model::{
    Comparison, Decimal, Filter, Formula, Join, Logic, Manifest, Measure, Result, RowTest, RowValue, Rule,
    Sequence, Test, TimeLimit, TimeUnit, Value,
};
use crate::table::{Cells, Pool, Weigh};

/// One wait in this many goes into the sample that places the median.
const SAMPLE_STEP: usize = 128;
/// Beside a new one. A funnel has one for all its chains, and one for those that are still open.
const RECENT_ARRIVALS: usize = 3;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Funnel {
    pub crowd: Rule,
    pub sequence: Sequence,
    pub limit: TimeLimit,
}

#[derive(Clone, Debug, PartialEq)]
pub struct FunnelAnswer {
    pub steps: Vec<FunnelStep>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct FunnelStep {
    pub users: u64,
    /// In percent, as is the next.
    pub of_first: Option<Decimal>,
    pub of_previous: Option<Decimal>,
    /// Of those who went no further: those who got here on a chain whose time is not up, and the rest.
    pub open: u64,
    pub dropped: u64,
    /// The median milliseconds since the step before, on each user's first chain to get here.
    pub wait: Option<i64>,
}

/// Who gets to each step, whatever the crowd.
struct Arrivals {
    users: Vec<UserSet>,
    /// For each bucket and step.
    waits: Vec<Vec<Waits>>,
    tick: i64,
}

#[derive(Clone, Default)]
struct Waits {
    users: Vec<Place>,
    ticks: Cells,
}

impl Weigh for Arrivals {
    const POOL: Pool = Pool::Ranged;

    fn bytes(&self) -> usize {
        let waits = self
            .waits
            .iter()
            .flatten()
            .map(|waits| size_of_val(&*waits.users) + waits.ticks.as_bytes().len());
        self.users.iter().map(UserSet::bytes).chain(waits).sum()
    }
}

impl Arrivals {
    fn of(scope: &Scope, sequence: &Sequence, limit: TimeLimit) -> Result<Arc<Self>> {
        let ((chain, window), steps) =
            (scope.planner().limited_chain(sequence, limit)?, sequence.steps.len());
        scope.cached((&chain, window), || {
            scope.snapshot.cache().keep_latest::<Self>(RECENT_ARRIVALS);
            let chains = Chains::within(scope, &chain, window)?;
            let of_bucket = |bucket| {
                let (beginners, reached) = chains.follow(bucket, window);
                let later = reached.iter().map(|runs| Waits::first_of_each_user(runs));
                let (mut users, mut waits): (Vec<_>, Vec<_>) =
                    std::iter::once((beginners, Waits::default())).chain(later).unzip();
                users.resize(steps, [0; BUCKET_WORDS]);
                waits.resize(steps, Waits::default());
                (users, waits)
            };
            let (users, waits): (Vec<Vec<Words>>, _) = scope.map_buckets(of_bucket)?.into_iter().unzip();
            let of_step = |step| UserSet::of_buckets(users.iter().map(|bucket| bucket[step]).collect());
            Ok(Self { users: (0..steps).map(of_step).collect(), waits, tick: chain.clock.tick() })
        })
    }

    /// A sample tells between which waits the median lies, so that the others need only be counted.
    fn median_wait(&self, step: usize, members: &UserSet) -> Option<i64> {
        let buckets = || self.waits.par_iter().map(|bucket| &bucket[step]).zip(members.buckets());
        let mut sample: Vec<i64> =
            buckets().flat_map_iter(|(waits, members)| waits.sample(members)).collect();
        sample.sort_unstable();
        let (middle, margin) = (sample.len() / 2, 2 * sample.len().isqrt() + 1);
        let likely = middle
            .checked_sub(margin)
            .zip(sample.get(middle + margin))
            .map(|(low, high)| sample[low]..=*high);
        let median_within = |range: RangeInclusive<i64>| {
            let parts: Vec<_> = buckets().map(|(waits, members)| waits.around(members, &range)).collect();
            let [below, all] =
                [0, 1].map(|which| parts.iter().map(|(counts, _)| counts[which]).sum::<usize>());
            let mut ticks = Vec::from_iter(parts.into_iter().flat_map(|(_, ticks)| ticks));
            let mut at = |rank: usize| {
                let rank = rank.checked_sub(below).filter(|rank| *rank < ticks.len())?;
                Some(*ticks.select_nth_unstable(rank).1)
            };
            median(&mut [at(all.checked_sub(1)? / 2)?, at(all / 2)?])
        };
        let ticks = likely.and_then(median_within).or_else(|| median_within(i64::MIN..=i64::MAX))?;
        Some(ticks.checked_mul(self.tick.into())?.floor_units(0) as i64)
    }
}

impl Waits {
    /// Of chains that end at the same time, the one with the shortest wait counts.
    fn first_of_each_user(runs: &[Run]) -> (Words, Self) {
        let room = runs.iter().map(|run| run.within.len()).sum::<usize>().min(BUCKET_SIZE) + 1;
        let (mut users, mut ticks) = (vec![Place::default(); room], vec![0; room]);
        // How many users had come once each had; and how many before the present time.
        let mut numbers: Box<[u32; BUCKET_SIZE]> = bytemuck::zeroed_box();
        let (mut count, mut earlier, mut now) = (0, 0, i64::MIN);
        for Run { links, within } in runs {
            let (times, waits) = (&links.times[within.clone()], &links.waits[within.clone()]);
            for ((&user, &time), &wait) in links.users[within.clone()].iter().zip(times).zip(waits) {
                earlier = select_unpredictable(std::mem::replace(&mut now, time) == time, earlier, count);
                let number = numbers[user];
                if number > earlier {
                    ticks[number as usize - 1] = wait.min(ticks[number as usize - 1]);
                }
                (users[count as usize], ticks[count as usize]) = (user, wait);
                count += u32::from(number == 0);
                numbers[user] = select_unpredictable(number == 0, count, number);
            }
        }
        let (users, ticks) = (users[..count as usize].to_vec(), Cells::from_values(&ticks[..count as usize]));
        (words::of_places(&users), Self { users, ticks })
    }

    fn sample<'a>(&'a self, members: &'a Words) -> impl Iterator<Item = i64> + 'a {
        let all = (0..self.users.len()).step_by(SAMPLE_STEP);
        all.filter(|at| words::contains(members, self.users[*at])).map(|at| self.ticks.get(at))
    }

    /// How many members' waits are below a range, and how many there are in all; and those within it.
    fn around(&self, members: &Words, range: &RangeInclusive<i64>) -> ([usize; 2], Vec<i64>) {
        let (len, low) = (self.users.len(), i128::from(*range.start()));
        let mut own = vec![0; len.div_ceil(64)];
        words::mark_members(&mut own, &self.users, members);
        let [below, within] = [i128::MIN..=low - 1, low..=(*range.end()).into()].map(|range| {
            let mut marks = vec![0; own.len()];
            self.ticks.mark(0..len, &range, &mut marks);
            words::combine(&mut marks, Join::All, &own);
            Picks::marked(marks)
        });
        ([below.len(), words::count(&own) as usize], self.ticks.picked(0..len, &within).to_values())
    }
}

impl Question for Funnel {
    type Answer = FunnelAnswer;

    fn answer(&self, scope: &Scope) -> Result<FunnelAnswer> {
        let (members, reach) =
            (scope.members(&self.crowd)?, Arrivals::of(scope, &self.sequence, self.limit)?);
        let open = Arrivals::of(scope, &self.still_open(&scope.snapshot.manifest)?, self.limit)?;
        let counts = Vec::from_iter(reach.users.iter().map(|users| users.common(&members)));
        let step = |(at, users): (usize, &u64)| {
            let (stopped, open) = reach.users.get(at + 1).map_or((0, 0), |further| {
                (users - counts[at + 1], open.users[at].clone().without(further).common(&members))
            });
            FunnelStep {
                users: *users,
                of_first: percent(*users, counts[0]),
                of_previous: at.checked_sub(1).and_then(|before| percent(*users, counts[before])),
                open,
                dropped: stopped - open,
                wait: reach.median_wait(at, &members),
            }
        };
        Ok(FunnelAnswer { steps: counts.iter().enumerate().map(step).collect() })
    }
}

/// Each rule takes a step's place, from 0.
impl Funnel {
    pub fn reached_rule(&self, step: usize) -> Rule {
        self.sequence.done(step + 1, self.limit)
    }

    pub fn open_rule(&self, step: usize, manifest: &Manifest) -> Result<Rule> {
        Ok(self.stopped_rule(step).and(self.still_open(manifest)?.done(step + 1, self.limit)))
    }

    pub fn dropped_rule(&self, step: usize, manifest: &Manifest) -> Result<Rule> {
        Ok(self.stopped_rule(step).and(self.still_open(manifest)?.done(step + 1, self.limit).negated()))
    }

    fn stopped_rule(&self, step: usize) -> Rule {
        Rule::test(self.sequence.within(self.limit), Test::is(Some(Value::number(step as u64 + 1))))
    }

    /// The chains whose limit, rounded up to hours, reaches past the end of the as-of date.
    fn still_open(&self, manifest: &Manifest) -> Result<Sequence> {
        self.sequence.check(manifest)?;
        let date = manifest.table(self.sequence.steps[0].table)?.needed_date()?;
        let hours = self.limit.millis().unsigned_abs().div_ceil(TimeUnit::Hour.millis().unsigned_abs());
        let ago = |comparison| {
            Logic::Leaf(RowTest::DaysSince(date, Test::Compare(comparison, Value::number(hours / 24))))
        };
        let late = Test::Compare(Comparison::AtLeast, Value::number(24 - hours % 24));
        let late = Filter::test(Formula::Term(RowValue::Hour(date)), late);
        Ok(self.sequence.clone().beginning(match (hours / 24, hours % 24) {
            (_, 0) => ago(Comparison::Less),
            (0, _) => ago(Comparison::AtMost).and(late),
            _ => ago(Comparison::AtMost).and(Filter::join(Join::Any, [ago(Comparison::Less), late])),
        }))
    }
}

/// A funnel for each of the largest groups among those who began it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct FunnelSplit {
    pub funnel: Funnel,
    pub by: Measure,
    pub most: usize,
}

#[derive(Clone, Debug, PartialEq)]
pub struct FunnelSplitAnswer {
    pub groups: Vec<FunnelGroup>,
    pub left_out: usize,
}

#[derive(Clone, Debug, PartialEq)]
pub struct FunnelGroup {
    pub group: Group,
    pub rule: Rule,
    /// At each step.
    pub users: Vec<u64>,
}

impl Question for FunnelSplit {
    type Answer = FunnelSplitAnswer;

    fn answer(&self, scope: &Scope) -> Result<FunnelSplitAnswer> {
        let Funnel { crowd, sequence, limit } = &self.funnel;
        let (members, reach) = (scope.members(crowd)?, Arrivals::of(scope, sequence, *limit)?);
        let steps = Vec::from_iter(reach.users.iter().map(|users| users.clone().joined(Join::All, &members)));
        let split = Partition::new(scope, &self.by, &steps[0], self.most)?;
        let counts = steps.iter().map(|users| split.users.count(scope, users)).collect::<Result<Vec<_>>>()?;
        let groups = split.parts.into_iter().map(|part| FunnelGroup {
            users: counts.iter().map(|counts| counts[part.slot]).collect(),
            group: part.group,
            rule: part.rule,
        });
        Ok(FunnelSplitAnswer { groups: groups.collect(), left_out: split.left_out })
    }
}
