//! A measure's values. The first question adds up rows as it goes; later ones get the slices.

use std::borrow::Cow;
use std::sync::Arc;

use super::Scope;
use super::accept::Accept;
use super::aggregate::Aggregator;
use crate::bits::{Bsi, Lane, Lanes, Words, with_lanes, words};
use crate::model::{
    Aggregate, Decimal, Dictionary, Error, Filter, Function, Measure, Result, RowTest, Value, ValueType,
};
use crate::table::{Key, Pool, Weigh};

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

/// A measure, resolved and checked, with nothing computed yet.
pub struct Resolved {
    pub value_type: ValueType,
    pub spellings: Dictionary,
    pub zero_of_nothing: bool,
    pub key: Key,
    pool: Pool,
    table: crate::model::TableId,
    aggregate: Aggregate,
    filter: Filter,
    /// The day that `days_since` counts back from.
    counted_from: Option<i128>,
}

pub enum PerUser {
    Live(Box<Aggregator>, Option<i128>),
    Sliced(Arc<Bsi>),
}

impl Scope {
    pub(crate) fn resolve(&self, measure: &Measure) -> Result<Resolved> {
        let (snapshot, value_type) = (&self.snapshot, self.snapshot.catalog().measure_type(measure)?);
        let (plain, counted_from) = match snapshot.library.expand(measure)? {
            Measure::DaysSince(date) => (*date, Some(self.needed_as_of()?.0.into())),
            plain => (plain, None),
        };
        let (table, aggregate, filter) = match plain {
            Measure::Attribute(column) => (
                snapshot.manifest.column(column)?.0.id,
                Aggregate::Of(Function::Latest, column),
                Filter::TRUE,
            ),
            Measure::Aggregate { table, aggregate, filter } => (table, aggregate, filter),
            Measure::DaysSince(_) | Measure::Named(_) => {
                return Err(Error::invalid("days can only be counted since a date"));
            }
        };
        let spellings = match aggregate {
            Aggregate::Of(_, column) if value_type.is_text() => snapshot.spellings(column)?.clone(),
            _ => Dictionary::default(),
        };
        let source = snapshot.manifest.table(table)?;
        // An attribute is the same on any date, and so survives a move of the as-of date.
        let timeless = source.roles.date.is_none() && filter.is_true() && source.counted.is_true();
        let key = Key::of((
            snapshot.revision(source),
            self.as_of.filter(|_| !timeless),
            aggregate,
            &filter,
            counted_from,
        ));
        let zero_of_nothing = aggregate.is_zero_of_nothing();
        let is_of_dates = |test: &&RowTest| matches!(test, RowTest::Cell(column, _) | RowTest::DaysSince(column, _) if Some(*column) == source.roles.date);
        let pool = if filter.leaves().iter().any(is_of_dates) { Pool::Ranged } else { Pool::Lasting };
        Ok(Resolved {
            value_type,
            spellings,
            zero_of_nothing,
            key,
            pool,
            table,
            aggregate,
            filter,
            counted_from,
        })
    }

    /// For a single pass. Slicing pays only for a measure that comes up again.
    pub(crate) fn per_user(&self, measure: &Resolved) -> Result<PerUser> {
        if self.age(measure.key)? == 0 {
            self.unsliced(measure)
        } else {
            self.sliced(measure).map(PerUser::Sliced)
        }
    }

    /// How many scopes ago a key first came up. What comes up only once is not worth keeping.
    pub(super) fn age(&self, key: Key) -> Result<u64> {
        Ok(self.cached(key, || Ok(FirstUse(self.serial)))?.0.abs_diff(self.serial))
    }

    /// For work that the slices would not speed up: it uses them only where they exist.
    pub(crate) fn unsliced(&self, measure: &Resolved) -> Result<PerUser> {
        if let Some(sliced) = self.snapshot.cache().get_in(measure.pool, measure.key) {
            return Ok(PerUser::Sliced(sliced));
        }
        let table = self.snapshot.manifest.table(measure.table)?;
        Ok(PerUser::Live(
            Aggregator::new(self, table, measure.aggregate, &measure.filter)?.into(),
            measure.counted_from,
        ))
    }

    pub(crate) fn sliced(&self, measure: &Resolved) -> Result<Arc<Bsi>> {
        self.progress.check()?;
        self.snapshot.cache().get_or_make_in(measure.pool, measure.key, || {
            let values = self.unsliced(measure)?;
            Ok(Bsi::new(self.map_buckets(|bucket| values.lanes(bucket).into_owned())?))
        })
    }
}

impl Resolved {
    pub fn values(&self, scope: &Scope, units: &[Option<i128>]) -> Result<Vec<Option<Value>>> {
        scope.snapshot.values(self.value_type, &self.spellings, units)
    }

    /// A number or a date.
    pub fn value(&self, units: i128) -> Value {
        match self.value_type {
            ValueType::Date => Value::Day(crate::model::Day(units as i32)),
            _ => Value::Number(self.number(units)),
        }
    }

    pub fn number(&self, units: i128) -> Decimal {
        Decimal::new(units, self.value_type.scale())
    }

    pub fn numeric(self) -> Result<Self> {
        if !self.value_type.is_number() {
            return Err(Error::invalid(format!(
                "this needs a measure that is a number, and this one is {}",
                self.value_type.name()
            )));
        }
        Ok(self)
    }

    /// Refuses text, for work that orders or adds values.
    pub fn ordered(self) -> Result<Self> {
        if self.value_type.is_text() {
            return Err(Error::invalid(
                "this needs a measure that is a number or a date, and this one is text",
            ));
        }
        Ok(self)
    }
}

impl PerUser {
    pub fn lanes(&self, bucket: usize) -> Cow<'_, Lanes> {
        match self {
            Self::Sliced(sliced) => Cow::Borrowed(sliced.buckets[bucket].lanes()),
            Self::Live(aggregator, None) => Cow::Owned(aggregator.bucket(bucket)),
            Self::Live(aggregator, Some(as_of)) => {
                Cow::Owned(aggregator.bucket(bucket).subtracted_from(*as_of as i32))
            }
        }
    }

    /// The users of a bucket who pass; `words` starts empty.
    pub fn mark(&self, bucket: usize, accept: &Accept, words: &mut Words) {
        let mut without_value =
            |has_value: &Words| words.iter_mut().zip(has_value).for_each(|(word, has)| *word = !has);
        match self {
            Self::Sliced(sliced) => {
                if accept.blank {
                    without_value(sliced.buckets[bucket].has_value());
                }
                match accept.few_ranges().filter(|_| sliced.buckets[bucket].is_worth_slicing()) {
                    Some(ranges) => ranges.iter().for_each(|range| sliced.buckets[bucket].mark(range, words)),
                    None => mark_lanes(sliced.buckets[bucket].lanes(), accept, words),
                }
            }
            Self::Live(..) => {
                let lanes = self.lanes(bucket);
                if accept.blank {
                    without_value(&lanes.has_value());
                }
                mark_lanes(&lanes, accept, words);
            }
        }
    }
}
