//! Formulas in words: "50% of sum of gmv", "Young if age is under 30; else Old".

use super::Notation;
use super::figures::{day, number};
use crate::model::{DateFunction, Decimal, Expression, Logic, Operator, Value};

/// Branches of a `CASE` that are spelled out before "and so on".
const BRANCHES_SHOWN: usize = 3;

pub(super) struct FormulaWording<'a, Term, Leaf> {
    pub term: &'a dyn Fn(&Term) -> String,
    pub condition: &'a dyn Fn(&Logic<Leaf>) -> String,
}

impl<Term, Leaf> FormulaWording<'_, Term, Leaf> {
    pub fn phrase(&self, formula: &Expression<Term, Leaf>) -> String {
        match formula {
            Expression::Number(figure) => number(*figure),
            Expression::Text(text) => text.clone(),
            Expression::Day(date) => day(*date),
            Expression::Blank => "blank".to_owned(),
            Expression::Apply(factor, Operator::Multiply, whole)
                if let Expression::Number(factor) = **factor
                    && (Decimal::ZERO..1.into()).contains(&factor) =>
            {
                format!("{} of {}", Notation::Percentage.value(&Value::Number(factor)), self.side(whole))
            }
            Expression::Apply(left, operator, right) => {
                let (left, right) = (self.side(left), self.side(right));
                match operator {
                    Operator::Add => format!("{left} + {right}"),
                    Operator::Subtract => format!("{left} − {right}"),
                    Operator::Multiply => format!("{left} × {right}"),
                    Operator::Divide => format!("{left} ÷ {right}"),
                    Operator::Share => format!("{left} as a share of {right}"),
                    Operator::Change => format!("change from {right} to {left}"),
                }
            }
            Expression::Case(..) if let Some(condition) = formula.as_yes_or_no() => {
                format!("whether {}", (self.condition)(condition))
            }
            Expression::Case(branches, rest) => {
                let branch = |(condition, result): &(_, _)| {
                    format!("{} if {}", self.side(result), (self.condition)(condition))
                };
                let mut parts = Vec::from_iter(branches.iter().take(BRANCHES_SHOWN).map(branch));
                parts.extend((branches.len() > BRANCHES_SHOWN).then(|| "…".to_owned()));
                format!("{}; else {}", parts.join("; "), self.side(rest))
            }
            Expression::OfDate(function, date) => {
                format!("{} {}", date_function_label(*function), self.side(date))
            }
            Expression::OfNumber(function, number) => format!("{}({})", function.name(), self.phrase(number)),
            Expression::Term(term) => (self.term)(term),
        }
    }

    fn side(&self, formula: &Expression<Term, Leaf>) -> String {
        let is_compound = matches!(formula, Expression::Apply(..) | Expression::Case(..));
        if is_compound { format!("({})", self.phrase(formula)) } else { self.phrase(formula) }
    }
}

/// Leads into a date's name.
pub fn date_function_label(function: DateFunction) -> &'static str {
    match function {
        DateFunction::Year => "year of",
        DateFunction::Month => "month of",
        DateFunction::Day => "day of the month of",
        DateFunction::Weekday => "weekday of",
        DateFunction::DaysSince => "days since",
        DateFunction::YearsSince => "years since",
        DateFunction::DaysToAnniversary => "days to the anniversary of",
    }
}
