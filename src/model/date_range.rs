//! The date ranges that the window offers, and their spelling as a filter.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use super::{ColumnId, Comparison, Day, Filter, Join, Logic, Period, RowTest, Test, Value};

/// The year 9999 lies this many days after 1970.
const CALENDAR_DAYS: i32 = 2_932_896;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum DateRange {
    /// Undated rows too.
    #[default]
    AllTime,
    /// That many dates, ending on the as-of date.
    LastDays(u32),
    /// See [`Period::relative`].
    Period(Period, i32),
    Between(Day, Day),
}

impl DateRange {
    /// `None` for all time.
    pub fn days(self, as_of: Day) -> Option<RangeInclusive<Day>> {
        match self {
            Self::AllTime => None,
            Self::LastDays(days) => Some(Day(as_of.0.saturating_sub_unsigned(days)).plus(1)..=as_of),
            Self::Period(period, offset) => Some(period.relative(as_of, offset)),
            Self::Between(from, to) => Some(from..=to),
        }
    }

    pub fn filter(self, date: ColumnId) -> Filter {
        match self {
            Self::AllTime => Filter::TRUE,
            Self::LastDays(days) => {
                let test = Test::Compare(Comparison::Less, Value::number(days));
                Logic::Leaf(RowTest::DaysSince(date, test))
            }
            Self::Period(period, offset) => Filter::cell(date, Test::InPeriod(period, offset)),
            Self::Between(from, to) => Filter::cell(date, Test::Between(Value::Day(from), Value::Day(to))),
        }
    }

    /// Takes a filter apart into its range on `date` and the rest.
    pub fn split(filter: &Filter, date: ColumnId) -> (Self, Filter) {
        let mut parts = filter.clone().into_conjuncts();
        let found = parts.iter().enumerate().find_map(|(at, part)| Some((at, Self::read(part, date)?)));
        let Some((at, range)) = found else { return (Self::AllTime, filter.clone()) };
        parts.remove(at);
        (range, Filter::join(Join::All, parts))
    }

    /// The same, however the range is spelled, so long as it has a first day.
    pub fn split_as_of(filter: &Filter, date: ColumnId, as_of: Option<Day>) -> (Self, Filter) {
        let (ranges, rest): (Vec<_>, Vec<_>) =
            filter.clone().into_conjuncts().into_iter().partition(|part| part.days(date, as_of).is_some());
        let days = || ranges.iter().filter_map(|part| part.days(date, as_of));
        let day = |day: i128| {
            Some(Day(day.try_into().ok()?)).filter(|day| (-CALENDAR_DAYS..CALENDAR_DAYS).contains(&day.0))
        };
        let first = days().map(|days| *days.start()).max().and_then(day);
        let last = days().map(|days| *days.end()).chain(as_of.map(|day| day.0.into())).min().and_then(day);
        match (&ranges[..], first.zip(last).filter(|(first, last)| first <= last)) {
            ([only], _) if Self::read(only, date).is_some() => Self::split(filter, date),
            (_, Some((first, last))) => (Self::Between(first, last), Filter::join(Join::All, rest)),
            (_, None) => (Self::AllTime, filter.clone()),
        }
    }

    fn read(part: &Filter, date: ColumnId) -> Option<Self> {
        let Logic::Leaf(leaf) = part else { return None };
        let range = match leaf {
            RowTest::DaysSince(_, Test::Compare(_, Value::Number(days))) => {
                Self::LastDays(days.floor_units(0).try_into().ok()?)
            }
            RowTest::Cell(_, Test::InPeriod(period, offset)) => Self::Period(*period, *offset),
            RowTest::Cell(_, Test::Between(from, to)) => Self::Between(from.as_day()?, to.as_day()?),
            _ => return None,
        };
        (range.filter(date) == *part).then_some(range)
    }
}
