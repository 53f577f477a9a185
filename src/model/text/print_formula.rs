//! Prints the part of a formula that rows and users share.

use super::names::quote_text;
use super::spellings::{OPERATORS, RATIOS, spelling};
use crate::model::{Expression, Logic};

pub struct Printer<'a, Term, Leaf> {
    pub term: &'a dyn Fn(&Term) -> String,
    pub condition: &'a dyn Fn(&Logic<Leaf>) -> String,
}

impl<Term, Leaf> Printer<'_, Term, Leaf> {
    pub fn print(&self, formula: &Expression<Term, Leaf>) -> String {
        self.within(formula, 0)
    }

    /// In brackets if it binds more loosely than `least_level`.
    fn within(&self, formula: &Expression<Term, Leaf>, least_level: usize) -> String {
        match formula {
            Expression::Number(number) => number.to_string(),
            Expression::Text(text) => quote_text(text),
            Expression::Day(day) => format!("DATE '{day}'"),
            Expression::Blank => "NULL".to_owned(),
            Expression::Apply(left, operator, right) => {
                let Some(level) = OPERATORS.iter().position(|signs| !spelling(signs, *operator).is_empty())
                else {
                    return format!(
                        "{}({}, {})",
                        spelling(&RATIOS, *operator),
                        self.print(left),
                        self.print(right)
                    );
                };
                let sign = spelling(&OPERATORS[level], *operator);
                let text = format!("{} {sign} {}", self.within(left, level), self.within(right, level + 1));
                if level < least_level { format!("({text})") } else { text }
            }
            Expression::Case(branches, rest) => {
                let mut text = "CASE".to_owned();
                for (condition, result) in branches {
                    text += &format!(" WHEN {} THEN {}", (self.condition)(condition), self.print(result));
                }
                if !matches!(**rest, Expression::Blank) {
                    text += &format!(" ELSE {}", self.print(rest));
                }
                text + " END"
            }
            Expression::OfDate(function, date) => format!("{}({})", function.name(), self.print(date)),
            Expression::OfNumber(function, number) => format!("{}({})", function.name(), self.print(number)),
            Expression::Term(term) => (self.term)(term),
        }
    }
}
