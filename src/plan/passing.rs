//! What a test means for the values of a type.

use std::ops::{Bound, RangeInclusive};

use crate::model::limits::MAX_SCALE;
use crate::model::ranges::{counted_back, not_a_date};
use crate::model::{Comparison, Day, Error, Result, Test, Value, ValueType, composed, normalize_key};

#[derive(Clone, Hash)]
pub struct Passing {
    pub blank: bool,
    pub values: Passed,
}

#[derive(Clone, Hash)]
pub enum Passed {
    /// Of days, or of millionths, since a warehouse may hold finer numbers than the project has seen.
    /// Some may be empty.
    Ranges(Vec<RangeInclusive<i128>>),
    Text(TextTest),
}

/// Its constants are trimmed, composed, and folded where case is ignored. Tags pass if any of them does.
#[derive(Clone, Hash)]
pub enum TextTest {
    OneOf(Vec<String>),
    Within(Bound<String>, Bound<String>),
    Like(String),
}

impl Passing {
    pub fn new(test: &Test, value_type: ValueType, as_of: Option<Day>) -> Result<Self> {
        let values = match value_type {
            ValueType::Number { .. } => {
                Passed::Ranges(test.ranges(ValueType::Number { scale: MAX_SCALE }, as_of)?)
            }
            ValueType::Date => Passed::Ranges(test.ranges(value_type, as_of)?),
            ValueType::Text { .. } | ValueType::Tags => {
                Passed::Text(TextTest::new(test, |text| value_type.form_of(text).into_owned())?)
            }
        };
        Ok(Self { blank: *test == Test::Blank, values })
    }

    pub fn blank(value_type: ValueType) -> Self {
        let none = if value_type.is_text() {
            Passed::Text(TextTest::OneOf(Vec::new()))
        } else {
            Passed::Ranges(Vec::new())
        };
        Self { blank: true, values: none }
    }

    /// The dates whose days since pass.
    pub fn of_days_since(test: &Test, as_of: Day) -> Result<Self> {
        let days = test.ranges(ValueType::COUNT, Some(as_of))?;
        let dates = days.iter().map(|days| counted_back(days, as_of)).collect();
        Ok(Self { blank: *test == Test::Blank, values: Passed::Ranges(dates) })
    }

    /// Its constants take the form that uids are stored in.
    pub fn of_uids(test: &Test) -> Result<Self> {
        let form = |constant: &str| match test {
            // Stored addresses are in lower case.
            Test::Like(pattern) if pattern.contains('@') => constant.to_lowercase(),
            Test::Like(_) => constant.to_owned(),
            _ => normalize_key(constant).into_owned(),
        };
        let test_of_forms = TextTest::new(test, |constant| composed(&form(constant)).into_owned())?;
        Ok(Self { blank: *test == Test::Blank, values: Passed::Text(test_of_forms) })
    }

    /// The same test, for values whose blanks read as 0.
    pub fn with_blank_as_zero(self) -> Self {
        let blank =
            matches!(&self.values, Passed::Ranges(ranges) if ranges.iter().any(|range| range.contains(&0)));
        Self { blank, ..self }
    }
}

impl TextTest {
    fn new(test: &Test, form: impl Fn(&str) -> String) -> Result<Self> {
        use Bound::{Excluded, Included, Unbounded};
        let constant = |value: &Value| form(value.to_string().trim());
        // A bound may have been saved for a number or date, in a column that has since become text.
        let bound = |value: &Value| match value {
            Value::Text(_) => Ok(constant(value)),
            _ => {
                Err(Error::invalid(format!("text cannot be above or below {value}; check the column's type")))
            }
        };
        Ok(match test {
            Test::Compare(Comparison::Equal, value) => Self::OneOf(vec![constant(value)]),
            Test::Compare(Comparison::Less, value) => Self::Within(Unbounded, Excluded(bound(value)?)),
            Test::Compare(Comparison::AtMost, value) => Self::Within(Unbounded, Included(bound(value)?)),
            Test::Compare(Comparison::Greater, value) => Self::Within(Excluded(bound(value)?), Unbounded),
            Test::Compare(Comparison::AtLeast, value) => Self::Within(Included(bound(value)?), Unbounded),
            Test::Between(low, high) => Self::Within(Included(bound(low)?), Included(bound(high)?)),
            Test::InBin { above, up_to } => Self::Within(
                above.as_ref().map(bound).transpose()?.map_or(Unbounded, Excluded),
                up_to.as_ref().map(bound).transpose()?.map_or(Unbounded, Included),
            ),
            Test::In(values) => Self::OneOf(values.iter().map(constant).collect()),
            Test::Like(pattern) => Self::Like(form(pattern)),
            Test::Blank => Self::OneOf(Vec::new()),
            Test::InPeriod(..) => return Err(not_a_date()),
        })
    }
}
