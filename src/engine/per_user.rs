//! A measure's values. The first question adds up rows as it goes; later ones get the slices.

use std::borrow::Cow;
use std::hash::Hash;
use std::sync::Arc;

use super::Scope;
use super::accept::Accept;
use super::aggregate::Aggregator;
use super::chains::Chains;
use super::columns::{allowed, too_large};
use super::formula::{Feed, Program, TooLarge, Wanted};
use crate::bits::{BUCKET_WORDS, Bsi, Bucket, Lane, Lanes, Slices, UserSet, Words, with_lanes, words};
use crate::model::{DateFunction, Day, Result, ValueType, draw, power_of_ten};
use crate::plan::{Check, OfUser, Step, Values};
use crate::table::{Pool, Weigh};

/// A formula's values stay below this many digits, so that those of all users can be added up.
const MOST_DIGITS: u8 = 28;

/// A formula with more inputs keeps none of them, as they would push all else out of the cache.
const MOST_INPUTS_KEPT: usize = 8;

impl Weigh for Bsi {
    fn bytes(&self) -> usize {
        self.bytes()
    }
}

fn mark_lanes(lanes: &Lanes, accept: &Accept, words: &mut Words) {
    match accept.few_ranges() {
        Some(ranges) => ranges.iter().for_each(|range| lanes.mark(range, words)),
        None => with_lanes!(lanes, |lanes| {
            words::mark(words, &lanes[..], |lane| lane.has_value() && accept.contains(lane.value()));
        }),
    }
}

/// The scope that first used a measure or a test.
struct FirstUse(u64);

impl Weigh for FirstUse {
    const POOL: Pool = Pool::Quick;

    fn bytes(&self) -> usize {
        0
    }
}

pub enum PerUser {
    /// With the day that the days since its dates are counted from.
    Live(Box<Aggregator>, Option<Day>),
    /// Worked out ahead, as whatever can fail must be.
    Whole(Vec<Lanes>),
    Sliced(Arc<Bsi>),
}

/// An input of a formula, for all buckets.
enum Loaded {
    Values(PerUser),
    Users(Arc<UserSet>),
}

/// The aggregate behind values that can be added up as each bucket is wanted, and the day of their `days_since`.
pub(super) fn streamed(values: &Values) -> Option<(&OfUser, Option<Day>)> {
    match &values.step {
        Step::Input(input @ OfUser::Aggregate(..)) => Some((input, None)),
        Step::OfDate(DateFunction::DaysSince, as_of, dates) => {
            streamed(dates).map(|(input, _)| (input, *as_of))
        }
        _ => None,
    }
}

/// An analyst tries one range of dates after the other, and one formula too.
fn pool(values: &Values) -> Pool {
    match (streamed(values), &values.step) {
        (Some((OfUser::Aggregate(rows, _), _)), _)
            if rows.days.as_ref().is_none_or(|days| days.first.is_none()) =>
        {
            Pool::Lasting
        }
        (None, Step::Input(OfUser::Longest(..) | OfUser::NotFollowed(_))) => Pool::Ranged,
        (None, Step::Input(_)) => Pool::Lasting,
        _ => Pool::Ranged,
    }
}

impl Scope {
    /// For a single pass. Slicing pays only for a measure that comes up again.
    pub(crate) fn per_user(&self, values: &Values) -> Result<PerUser> {
        if self.age(values)? == 0 && !self.is_first_of_many && streamed(values).is_some() {
            self.unsliced(values)
        } else {
            self.sliced(values).map(PerUser::Sliced)
        }
    }

    /// How many scopes ago something first came up. What comes up only once is not worth keeping.
    pub(crate) fn age(&self, what: impl Hash) -> Result<u64> {
        Ok(self.cached(what, || Ok(FirstUse(self.serial)))?.0.abs_diff(self.serial))
    }

    /// For work that the slices would not speed up: it uses them only where they exist.
    pub(crate) fn unsliced(&self, values: &Values) -> Result<PerUser> {
        if let Some(sliced) = self.snapshot.cache().get_in(pool(values), self.key(values)) {
            return Ok(PerUser::Sliced(sliced));
        }
        let (input, counted_from) = match (streamed(values), &values.step) {
            (Some(streamed), _) => streamed,
            (None, Step::Input(input)) => (input, None),
            (None, _) => return self.work_out(values).map(PerUser::Whole),
        };
        Ok(match input {
            OfUser::Aggregate(rows, summary) => {
                PerUser::Live(Aggregator::new(self, rows, summary)?.into(), counted_from)
            }
            OfUser::Longest(chain, window) => {
                let chains = Chains::within(self, chain, *window)?;
                PerUser::Whole(self.map_buckets(|bucket| chains.longest(bucket, *window))?)
            }
            OfUser::NotFollowed(chain) => {
                let chains = Chains::new(self, chain)?;
                PerUser::Whole(self.map_buckets(|bucket| chains.not_followed(bucket))?)
            }
            OfUser::Draw { seed, .. } => PerUser::Whole(self.draws(seed)?),
            OfUser::Score { values, buyers, cuts, best } => {
                PerUser::Whole(self.scores(values, buyers, *cuts, *best)?)
            }
        })
    }

    pub(crate) fn sliced(&self, values: &Values) -> Result<Arc<Bsi>> {
        self.progress.check()?;
        self.snapshot.cache().get_or_make_in(pool(values), self.key(values), || {
            match self.unsliced(values)? {
                PerUser::Whole(buckets) => Ok(Bsi::new(buckets)),
                values => {
                    self.map_buckets(|bucket| Slices::new(values.lanes(bucket).into_owned())).map(Bsi::of)
                }
            }
        })
    }

    /// Each user's random number under a seed.
    fn draws(&self, seed: &str) -> Result<Vec<Lanes>> {
        let uids = self.snapshot.texts(&self.snapshot.manifest.uids)?;
        self.map_buckets(|bucket| {
            let draws = Vec::from_iter(uids.chunks[bucket].iter().map(|uid| draw(seed, uid)));
            Lanes::from_fn(|place| draws.get(place.index()).map(|draw| (*draw).into()))
        })
    }

    fn work_out(&self, formula: &Values) -> Result<Vec<Lanes>> {
        let (program, wanted) = Program::of(self, formula)?;
        let allowed = allowed(formula.value_type, power_of_ten(MOST_DIGITS) - 1);
        self.feeding(wanted, formula.value_type, |feeds| program.lanes(feeds, &allowed))
    }

    /// The users who pass a check on formulas, whose values are not kept.
    pub(super) fn work_out_check(&self, check: &Check<OfUser>) -> Result<UserSet> {
        let (program, wanted) = Program::of_check(self, check)?;
        let mark = |feeds: &[Feed]| {
            let mut words = [0; BUCKET_WORDS];
            program.mark(feeds, &mut words).map(|()| words)
        };
        self.feeding(wanted, ValueType::COUNT, mark).map(UserSet::of_buckets)
    }

    /// Runs a program on each bucket of its inputs, while their lanes are in the processor's cache.
    fn feeding<T: Send>(
        &self,
        wanted: Vec<Wanted<OfUser>>,
        value_type: ValueType,
        run: impl Fn(&[Feed]) -> Result<T, TooLarge> + Sync,
    ) -> Result<Vec<T>> {
        let are_many = wanted.len() > MOST_INPUTS_KEPT;
        let load = |wanted: Wanted<OfUser>| match wanted {
            Wanted::Values(values) if are_many || values.value_type.is_text() => {
                self.unsliced(&values).map(Loaded::Values)
            }
            Wanted::Values(values) => self.per_user(&values).map(Loaded::Values),
            Wanted::Users(users, _) => Ok(Loaded::Users(users)),
        };
        let inputs = wanted.into_iter().map(load).collect::<Result<Vec<_>>>()?;
        let results = self.map_buckets(|bucket| {
            let lanes = Vec::from_iter(inputs.iter().map(|input| match input {
                Loaded::Values(values) => Ok(values.lanes(bucket)),
                Loaded::Users(users) => Err(&users.buckets()[bucket]),
            }));
            let feeds = lanes
                .iter()
                .map(|lanes| lanes.as_deref().map_or_else(|users| Feed::Users(users), Feed::Lanes));
            run(&Vec::from_iter(feeds))
        })?;
        let results: Result<Vec<T>, TooLarge> = results.into_iter().collect();
        results.map_err(|TooLarge| too_large("a formula", value_type, MOST_DIGITS))
    }
}

impl PerUser {
    pub fn lanes(&self, bucket: Bucket) -> Cow<'_, Lanes> {
        match self {
            Self::Sliced(sliced) => Cow::Borrowed(sliced.buckets[bucket].lanes()),
            Self::Whole(buckets) => Cow::Borrowed(&buckets[bucket]),
            Self::Live(aggregator, None) => Cow::Owned(aggregator.bucket(bucket)),
            Self::Live(aggregator, Some(as_of)) => {
                Cow::Owned(aggregator.bucket(bucket).subtracted_from(as_of.0))
            }
        }
    }

    /// `lanes` are those of the bucket.
    pub fn has_value(&self, bucket: Bucket, lanes: &Lanes) -> Words {
        if let Self::Sliced(sliced) = self { *sliced.buckets[bucket].has_value() } else { lanes.has_value() }
    }

    /// The users of a bucket who pass; `words` starts empty.
    pub fn mark(&self, bucket: Bucket, accept: &Accept, words: &mut Words) {
        let mut without_value =
            |has_value: &Words| words.iter_mut().zip(has_value).for_each(|(word, has)| *word = !has);
        match self {
            Self::Sliced(sliced) => {
                if accept.blank {
                    without_value(sliced.buckets[bucket].has_value());
                }
                match accept.few_ranges() {
                    Some(ranges) => ranges.iter().for_each(|range| sliced.buckets[bucket].mark(range, words)),
                    None => mark_lanes(sliced.buckets[bucket].lanes(), accept, words),
                }
            }
            Self::Live(..) | Self::Whole(_) => {
                let lanes = self.lanes(bucket);
                if accept.blank {
                    without_value(&lanes.has_value());
                }
                mark_lanes(&lanes, accept, words);
            }
        }
    }
}
