//! How a measure's numbers read: as they are, as percentages, or as the names of weekdays or months.

use super::figures::{number, value};
use crate::model::{Catalog, DateFunction, Decimal, Expression, Measure, Value};

const WEEKDAYS: [&str; 7] = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"];
const MONTHS: [&str; 12] = [
    "January",
    "February",
    "March",
    "April",
    "May",
    "June",
    "July",
    "August",
    "September",
    "October",
    "November",
    "December",
];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Notation {
    #[default]
    Plain,
    Percentage,
    /// The names of the numbers from 1 on.
    Names(&'static [&'static str]),
}

impl Notation {
    pub fn of_measure(measure: &Measure, catalog: Catalog) -> Self {
        match catalog.library.expand(measure) {
            _ if catalog.is_percentage(measure) => Self::Percentage,
            Ok(Measure::Formula(formula)) => Self::of_formula(&formula),
            _ => Self::Plain,
        }
    }

    pub fn of_formula<Term, Leaf>(formula: &Expression<Term, Leaf>) -> Self {
        match formula {
            Expression::OfDate(DateFunction::Weekday, _) => Self::Names(&WEEKDAYS),
            Expression::OfDate(DateFunction::Month, _) => Self::Names(&MONTHS),
            _ => Self::Plain,
        }
    }

    /// A measure's value, where it reads as more than a plain number: "33.3%", "Monday".
    pub fn figure(self, figure: &Value) -> Option<String> {
        let figure = figure.as_number().filter(|_| self != Self::Plain)?;
        Some(self.value(&Value::Number(figure.rounded(figure.scale().min(3))?)))
    }

    /// A bound, exactly.
    pub fn value(self, shown: &Value) -> String {
        let special = |figure: Decimal| match self {
            Self::Plain => None,
            Self::Percentage => figure.to_percent().map(|percent| number(percent.trimmed(0)) + "%"),
            Self::Names(names) => names
                .iter()
                .zip(1_i64..)
                .find(|(_, own)| figure == (*own).into())
                .map(|(name, _)| (*name).to_owned()),
        };
        shown.as_number().and_then(special).unwrap_or_else(|| value(shown))
    }
}
