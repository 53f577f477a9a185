//! What a test means for stored values.

use std::ops::RangeInclusive;

use super::{ColumnId, Comparison, Day, Error, Filter, Result, RowTest, Test, Value, ValueType};

/// Beyond any value, and safe to add to.
const FAR: i128 = i128::MAX / 2;

impl Value {
    /// Its place among a type's whole units: the highest that it reaches, and the lowest that reaches it.
    pub fn floor_and_ceiling(&self, value_type: ValueType) -> Result<(i128, i128)> {
        match (self, value_type) {
            (Self::Number(number), ValueType::Number { scale }) => {
                Ok((number.floor_units(scale), number.ceil_units(scale)))
            }
            (Self::Day(day), ValueType::Date) => Ok((day.0.into(), day.0.into())),
            _ => Err(Error::invalid(format!("\"{self}\" cannot be compared with a {}", value_type.name()))),
        }
    }
}

impl Test {
    /// The units of a number or date that pass. Some of the ranges may be empty.
    pub fn ranges(&self, value_type: ValueType, as_of: Option<Day>) -> Result<Vec<RangeInclusive<i128>>> {
        let floor = |value: &Value| value.floor_and_ceiling(value_type).map(|(floor, _)| floor);
        let ceiling = |value: &Value| value.floor_and_ceiling(value_type).map(|(_, ceiling)| ceiling);
        let range = match self {
            Self::Compare(Comparison::Equal, value) => ceiling(value)?..=floor(value)?,
            Self::Compare(Comparison::Less, value) => -FAR..=ceiling(value)? - 1,
            Self::Compare(Comparison::AtMost, value) => -FAR..=floor(value)?,
            Self::Compare(Comparison::Greater, value) => floor(value)? + 1..=FAR,
            Self::Compare(Comparison::AtLeast, value) => ceiling(value)?..=FAR,
            Self::Between(low, high) => ceiling(low)?..=floor(high)?,
            Self::In(values) => {
                return values.iter().map(|value| Ok(ceiling(value)?..=floor(value)?)).collect();
            }
            Self::InBin { above, up_to } => {
                above.as_ref().map_or(Ok(-FAR), floor)? + 1..=up_to.as_ref().map_or(Ok(FAR), floor)?
            }
            Self::InPeriod(period, offset) if value_type == ValueType::Date => {
                let days = period.relative(needed_as_of(as_of)?, *offset);
                days.start().0.into()..=days.end().0.into()
            }
            Self::InPeriod(..) => return Err(not_a_date()),
            Self::Like(_) => {
                return Err(Error::invalid(format!("a {} has no text to search", value_type.name())));
            }
            Self::Blank => return Ok(Vec::new()),
        };
        Ok(vec![range])
    }
}

impl Filter {
    /// The days that it keeps, where it is one range of the `date` column.
    pub fn days(&self, date: ColumnId, as_of: Option<Day>) -> Option<RangeInclusive<i128>> {
        let only = |ranges: Result<Vec<_>>| <[_; 1]>::try_from(ranges.ok()?).ok().map(|[only]| only);
        match self {
            Self::Leaf(RowTest::Cell(column, test)) if *column == date => {
                only(test.ranges(ValueType::Date, as_of))
            }
            Self::Leaf(RowTest::DaysSince(column, test)) if *column == date => {
                Some(counted_back(&only(test.ranges(ValueType::COUNT, as_of))?, as_of?))
            }
            _ => None,
        }
    }
}

/// From the days since a date, to that date.
pub fn counted_back(days: &RangeInclusive<i128>, as_of: Day) -> RangeInclusive<i128> {
    i128::from(as_of.0) - days.end()..=i128::from(as_of.0) - days.start()
}

pub fn needed_as_of(as_of: Option<Day>) -> Result<Day> {
    let message = "this counts from the as-of date, and the project has no dated rows; choose an as-of date";
    as_of.ok_or_else(|| Error::invalid(message))
}

pub fn not_a_date() -> Error {
    Error::invalid("only a date can lie in a period")
}
