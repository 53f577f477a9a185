//! The reference's arithmetic and calendar, which share nothing with the engine's.

use std::cell::Cell;

use crowdlens::model::*;
use jiff::ToSpan;

use crate::reference::holds;

pub struct Calculator {
    as_of: Day,
    /// Set once a number has had too many digits for it.
    pub has_given_up: Cell<bool>,
}

/// Half away from zero.
fn divided(above: i128, below: i128) -> i128 {
    (above.abs() / below.abs() + i128::from(above.abs() % below.abs() * 2 >= below.abs()))
        * above.signum()
        * below.signum()
}

fn ten_to(power: u8) -> i128 {
    10_i128.pow(power.into())
}

fn rounded(number: Decimal, scale: u8) -> Decimal {
    let dropped = number.scale().saturating_sub(scale);
    Decimal::new(divided(number.units(), ten_to(dropped)), number.scale() - dropped)
}

/// `None` for too many digits. No divisor is zero.
fn step(a: Decimal, operator: Operator, b: Decimal) -> Option<Decimal> {
    let (a, b) = (a.trimmed(0), b.trimmed(0));
    let scale = a.scale().max(b.scale());
    let (x, y) = (
        a.units().checked_mul(ten_to(scale - a.scale()))?,
        b.units().checked_mul(ten_to(scale - b.scale()))?,
    );
    Some(match operator {
        Operator::Add => Decimal::new(x.checked_add(y)?, scale),
        Operator::Subtract => Decimal::new(x.checked_sub(y)?, scale),
        Operator::Multiply => {
            rounded(Decimal::new(a.units().checked_mul(b.units())?, a.scale() + b.scale()), 14)
        }
        Operator::Divide | Operator::Share => Decimal::new(divided(x.checked_mul(ten_to(14))?, y), 14),
        Operator::Change => Decimal::new(divided(x.checked_sub(y)?.checked_mul(ten_to(14))?, y.abs()), 14),
    })
}

/// Given for formulas on rows, where adding passes over a blank number, but not over a blank date.
type IsDate<'a, Term, Leaf> = Option<&'a dyn Fn(&Expression<Term, Leaf>) -> bool>;

impl Calculator {
    pub fn new(as_of: Day) -> Self {
        Self { as_of, has_given_up: Cell::new(false) }
    }

    pub fn result<Term, Leaf>(
        &self,
        formula: &Expression<Term, Leaf>,
        term: &dyn Fn(&Term) -> Option<Value>,
        leaf: &dyn Fn(&Leaf) -> bool,
        is_date: IsDate<Term, Leaf>,
    ) -> Option<Value> {
        let result = self.unrounded(formula, term, leaf, is_date)?;
        Some(result.as_number().map_or(result, |number| Value::Number(rounded(number, 6))))
    }

    fn unrounded<Term, Leaf>(
        &self,
        formula: &Expression<Term, Leaf>,
        term: &dyn Fn(&Term) -> Option<Value>,
        leaf: &dyn Fn(&Leaf) -> bool,
        is_date: IsDate<Term, Leaf>,
    ) -> Option<Value> {
        let part = |part| self.unrounded(part, term, leaf, is_date);
        match formula {
            Expression::Number(number) => Some(Value::Number(*number)),
            Expression::Text(text) => Some(Value::text(text)),
            Expression::Day(day) => Some(Value::Day(*day)),
            Expression::Blank => None,
            Expression::Term(own) => term(own),
            Expression::Case(branches, rest) => {
                let first = branches
                    .iter()
                    .find(|(condition, _)| holds(condition, &mut |own| leaf(own)) == Some(true));
                part(first.map_or(rest, |(_, result)| result))
            }
            Expression::OfDate(function, date) => {
                Some(Value::number(self.of_date(*function, part(date)?.as_day()?)))
            }
            Expression::OfNumber(function, number) => {
                let x = part(number)?.as_number()?.to_f64();
                let result = match function {
                    NumberFunction::Ln => Some(x.ln()).filter(|_| x > 0.0),
                    NumberFunction::Exp => Some(x.exp()).filter(|_| x <= 27.0),
                    NumberFunction::Logistic => Some(1.0 / (1.0 + (-x).exp())),
                };
                Some(Value::Number(Decimal::new((result? * 1e6).round() as i128, 6)))
            }
            Expression::Apply(left, operator, right) => {
                let (a, b) = (part(left), part(right));
                let is_sum =
                    matches!(operator, Operator::Add | Operator::Subtract) && (a.is_some() || b.is_some());
                let zero =
                    |side| is_date.filter(|is_date| is_sum && !is_date(side)).map(|_| Value::number(0));
                self.apply(a.or_else(|| zero(left))?, *operator, b.or_else(|| zero(right))?)
            }
        }
    }

    fn apply(&self, a: Value, operator: Operator, b: Value) -> Option<Value> {
        match (a, operator, b) {
            (Value::Day(a), _, Value::Day(b)) => Some(Value::number(a.0 - b.0)),
            (Value::Day(day), Operator::Add, Value::Number(days)) => {
                Some(Value::Day(Day(day.0 + days.units() as i32)))
            }
            (Value::Day(day), _, Value::Number(days)) => Some(Value::Day(Day(day.0 - days.units() as i32))),
            (_, Operator::Divide | Operator::Share | Operator::Change, zero) if zero == Value::number(0) => {
                None
            }
            (a, _, b) => {
                let result = step(a.as_number().unwrap(), operator, b.as_number().unwrap());
                self.has_given_up.set(self.has_given_up.get() || result.is_none());
                result.map(Value::Number)
            }
        }
    }

    fn of_date(&self, function: DateFunction, day: Day) -> i32 {
        let (date, today) = (day.date(), self.as_of.date());
        // Adding years takes 29 February to the 28th.
        let anniversaries = || (-100..100).map(|years: i32| (years, date + years.years()));
        match function {
            DateFunction::Year => date.year().into(),
            DateFunction::Month => date.month().into(),
            DateFunction::Day => date.day().into(),
            DateFunction::Weekday => (day.0 + 3).rem_euclid(7) + 1,
            DateFunction::DaysSince => self.as_of.0 - day.0,
            DateFunction::YearsSince => anniversaries().rfind(|(_, then)| *then <= today).unwrap().0,
            DateFunction::DaysToAnniversary => {
                (anniversaries().find(|(_, then)| *then >= today).unwrap().1 - today).get_days()
            }
        }
    }
}
