//! Formulas: one language, over a row's cells or over a user's measures.

use serde::{Deserialize, Serialize};

use super::limits::{self, MAX_SCALE};
use super::{DateFunction, Day, Decimal, Error, Logic, NumberFunction, Result, ValueType};

/// Decimals that a quotient or product keeps until the whole result is rounded.
pub const STEP_SCALE: u8 = 14;

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Expression<Term, Leaf> {
    Number(Decimal),
    Text(String),
    Day(Day),
    /// `NULL`, as a result of `CASE`.
    Blank,
    /// A leading minus is a product with -1.
    Apply(Box<Self>, Operator, Box<Self>),
    /// The result beside the first condition that holds, and else the last.
    Case(Vec<(Logic<Leaf>, Self)>, Box<Self>),
    OfDate(DateFunction, Box<Self>),
    /// Its result is rounded to 6 decimals at once.
    OfNumber(NumberFunction, Box<Self>),
    #[serde(untagged)]
    Term(Term),
}

pub type Labelled<'a, Leaf> = (&'a Logic<Leaf>, &'a str);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    /// A part over its whole: a quotient that reads as a percentage.
    Share,
    /// The left less the right, over the size of the right. It reads as a percentage too.
    Change,
}

impl Operator {
    /// The type of a step's result, with all the decimals that the step keeps.
    pub fn result(self, left: ValueType, right: ValueType) -> Result<ValueType> {
        use ValueType::{Date, Number};
        let is_sum = matches!(self, Self::Add | Self::Subtract);
        match (left, self, right) {
            (Number { scale: a }, _, Number { scale: b }) if is_sum => Ok(Number { scale: a.max(b) }),
            (Number { scale: a }, Self::Multiply, Number { scale: b }) => {
                Ok(Number { scale: (a + b).min(STEP_SCALE) })
            }
            (Number { .. }, _, Number { .. }) => Ok(Number { scale: STEP_SCALE }),
            (Date, Self::Subtract, Date) => Ok(ValueType::COUNT),
            (Date, Self::Add | Self::Subtract, ValueType::COUNT) | (ValueType::COUNT, Self::Add, Date) => {
                Ok(Date)
            }
            _ if left.is_text() || right.is_text() => {
                Err(Error::invalid("arithmetic takes numbers and dates, and this is text"))
            }
            _ => Err(Error::invalid(
                "a date can only have whole days added to it, or whole days or another date taken from it",
            )),
        }
    }
}

impl ValueType {
    /// What a formula's last step gives, once it is rounded.
    pub fn rounded(self) -> Self {
        if let Self::Number { scale } = self { Self::Number { scale: scale.min(MAX_SCALE) } } else { self }
    }

    /// The type that holds all the results of a `CASE`.
    pub fn common(results: impl IntoIterator<Item = Self>) -> Result<Self> {
        let mut results = results.into_iter();
        let first = results.next().ok_or_else(|| Error::invalid("a CASE needs a result that is not NULL"))?;
        results.try_fold(first, |kept, next| match (kept, next) {
            (Self::Number { scale: a }, Self::Number { scale: b }) => Ok(Self::Number { scale: a.max(b) }),
            (Self::Date, Self::Date) => Ok(kept),
            (Self::Text { keep_case: a }, Self::Text { keep_case: b }) => {
                Ok(Self::Text { keep_case: a || b })
            }
            _ if kept.is_text() && next.is_text() => Ok(Self::Tags),
            _ => Err(Error::invalid(format!(
                "the results of a CASE must be of one kind, and these are {} and {}",
                kept.name(),
                next.name()
            ))),
        })
    }

    pub fn check_comparable(self, other: Self) -> Result<()> {
        match (self, other) {
            (Self::Tags, _) | (_, Self::Tags) => {
                Err(Error::invalid("tags can only be compared with a value in single quotes"))
            }
            _ if self.name() == other.name() => Ok(()),
            _ => Err(Error::invalid(format!("{} cannot be compared with {}", self.name(), other.name()))),
        }
    }
}

impl<Term, Leaf> Expression<Term, Leaf> {
    pub fn apply(self, operator: Operator, right: Self) -> Self {
        Self::Apply(Box::new(self), operator, Box::new(right))
    }

    /// For each condition in order of priority, its name; and a name for the rest, or else a blank.
    pub fn labels(named: impl IntoIterator<Item = (Logic<Leaf>, String)>, rest: Option<String>) -> Self {
        let branches = named.into_iter().map(|(condition, name)| (condition, Self::Text(name)));
        Self::Case(branches.collect(), Box::new(rest.map_or(Self::Blank, Self::Text)))
    }

    /// What [`Self::labels`] was given.
    pub fn as_labels(&self) -> Option<(Vec<Labelled<'_, Leaf>>, Option<&str>)> {
        let Self::Case(branches, rest) = self else { return None };
        let named = branches.iter().map(|(condition, name)| Some((condition, name.as_text()?)));
        let rest = if matches!(**rest, Self::Blank) { None } else { Some(rest.as_text()?) };
        Some((named.collect::<Option<_>>()?, rest))
    }

    pub fn as_text(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }

    /// A condition as a value.
    pub fn yes_or_no(condition: Logic<Leaf>) -> Self {
        Self::labels([(condition, "yes".to_owned())], Some("no".to_owned()))
    }

    /// The condition that [`Self::yes_or_no`] was given.
    pub fn as_yes_or_no(&self) -> Option<&Logic<Leaf>> {
        let (named, rest) = self.as_labels()?;
        if let ([(condition, "yes")], Some("no")) = (&named[..], rest) { Some(*condition) } else { None }
    }

    pub fn as_term(&self) -> Option<&Term> {
        if let Self::Term(term) = self { Some(term) } else { None }
    }

    /// Those that its result is worked out from, and not those of its conditions.
    pub fn terms(&self) -> Vec<&Term> {
        match self {
            Self::Number(_) | Self::Text(_) | Self::Day(_) | Self::Blank => Vec::new(),
            Self::Apply(left, _, right) => [left.terms(), right.terms()].concat(),
            Self::Case(..) => self.results().into_iter().flat_map(Self::terms).collect(),
            Self::OfDate(_, inner) | Self::OfNumber(_, inner) => inner.terms(),
            Self::Term(term) => vec![term],
        }
    }

    /// Itself, or else each result that its `CASE` can give, in order.
    pub fn results(&self) -> Vec<&Self> {
        let Self::Case(branches, rest) = self else { return vec![self] };
        branches.iter().map(|(_, result)| result).chain([&**rest]).flat_map(Self::results).collect()
    }

    pub fn check_size(&self) -> Result<()> {
        limits::check("the number of results in a CASE", self.results().len(), limits::MAX_RESULTS)?;
        limits::check("the number of measures or columns in a formula", self.terms().len(), limits::MAX_TERMS)
    }

    /// The type of its values, given those of its terms, or why it has none.
    pub fn value_type(&self, type_of: &mut dyn FnMut(&Term) -> Result<ValueType>) -> Result<ValueType> {
        self.step_type(type_of).map(ValueType::rounded)
    }

    fn step_type(&self, type_of: &mut dyn FnMut(&Term) -> Result<ValueType>) -> Result<ValueType> {
        match self {
            Self::Number(number) => Ok(ValueType::Number { scale: number.scale() }),
            Self::Text(_) => Ok(ValueType::TEXT),
            Self::Day(_) => Ok(ValueType::Date),
            Self::Blank => Err(stray_blank()),
            Self::Apply(left, operator, right) => {
                operator.result(left.step_type(type_of)?, right.step_type(type_of)?)
            }
            Self::Case(branches, rest) => {
                let results = branches.iter().map(|(_, result)| result).chain([&**rest]);
                let results = results.filter(|result| !matches!(result, Self::Blank));
                ValueType::common(
                    results.map(|result| result.step_type(type_of)).collect::<Result<Vec<_>>>()?,
                )
            }
            Self::OfDate(function, date) => function.result(date.step_type(type_of)?),
            Self::OfNumber(function, number) => function.result(number.step_type(type_of)?),
            Self::Term(term) => type_of(term),
        }
    }
}

pub fn stray_blank() -> Error {
    Error::invalid("NULL can only be a result of CASE")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::{ColumnId, Formula};

    #[test]
    fn a_formula_of_the_first_format_still_reads() {
        let stored = r#"{"apply":[{"column":7},"multiply",{"number":"1.50"}]}"#;
        let formula =
            Formula::column(ColumnId(7)).apply(Operator::Multiply, Formula::Number(Decimal::new(150, 2)));
        assert_eq!(serde_json::from_str::<Formula>(stored).unwrap(), formula);
        assert_eq!(serde_json::to_string(&formula).unwrap(), stored);
    }
}
