//! The date ranges that the window offers, and their spelling as a filter.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use super::{CALENDAR, ColumnId, Comparison, Day, Filter, Join, Logic, Period, RowTest, Test, Value};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum DateRange {
    /// Undated rows too.
    #[default]
    AllTime,
    /// That many dates, ending on the as-of date.
    LastDays(u32),
    /// The dates from this many days before the as-of date back to that many, as "the 90 days before that" is 90 to 179.
    DaysAgo(u32, u32),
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
            Self::DaysAgo(nearest, farthest) => Some(
                Day(as_of.0.saturating_sub_unsigned(farthest))
                    ..=Day(as_of.0.saturating_sub_unsigned(nearest)),
            ),
            Self::Period(period, offset) => Some(period.relative(as_of, offset)),
            Self::Between(from, to) => Some(from..=to),
        }
    }

    /// As many days again, or the whole period, just before it. It moves with the as-of date if this does.
    pub fn before(self, as_of: Day) -> Option<Self> {
        Some(match self {
            Self::AllTime => return None,
            Self::LastDays(days) => Self::DaysAgo(0, days.checked_sub(1)?).before(as_of)?,
            Self::DaysAgo(nearest, farthest) => {
                let next = farthest.checked_add(1)?;
                Self::DaysAgo(next, next.checked_add(farthest.checked_sub(nearest)?)?)
            }
            // On a period's last day, it is also the last complete one.
            Self::Period(period, 0) if period.relative(as_of, 0) == period.relative(as_of, -1) => {
                Self::Period(period, -2)
            }
            Self::Period(period, offset) => Self::Period(period, offset.checked_sub(1)?),
            Self::Between(first, last) => Self::Between(first.plus(first.0 - last.0 - 1), first.plus(-1)),
        })
    }

    pub fn filter(self, date: ColumnId) -> Filter {
        match self {
            Self::AllTime => Filter::TRUE,
            Self::LastDays(days) => {
                let test = Test::Compare(Comparison::Less, Value::number(days));
                Logic::Leaf(RowTest::DaysSince(date, test))
            }
            Self::DaysAgo(nearest, farthest) => Logic::Leaf(RowTest::DaysSince(
                date,
                Test::Between(Value::number(nearest), Value::number(farthest)),
            )),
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
        let day = |day: i128| Some(Day(day.try_into().ok()?)).filter(|day| CALENDAR.contains(day));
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
            RowTest::DaysSince(_, Test::Between(Value::Number(nearest), Value::Number(farthest)))
                if nearest <= farthest =>
            {
                Self::DaysAgo(
                    nearest.floor_units(0).try_into().ok()?,
                    farthest.floor_units(0).try_into().ok()?,
                )
            }
            RowTest::Cell(_, Test::InPeriod(period, offset)) => Self::Period(*period, *offset),
            RowTest::Cell(_, Test::Between(from, to)) => Self::Between(from.as_day()?, to.as_day()?),
            _ => return None,
        };
        (range.filter(date) == *part).then_some(range)
    }
}
