//! Reads a test on one value, giving each constant the type of what it is compared with.

use super::names::{quote_text, shortened};
use super::parser::{Parser, decimal};
use super::tokens::Kind;
use crate::model::{Comparison, Day, Period, Result, Test, Value, ValueType};

pub const COMPARISONS: [(&str, Comparison); 5] = [
    ("=", Comparison::Equal),
    ("<", Comparison::Less),
    ("<=", Comparison::AtMost),
    (">", Comparison::Greater),
    (">=", Comparison::AtLeast),
];

pub struct Predicate<Subject> {
    pub subject: Subject,
    pub test: Test,
    pub negated: bool,
}

impl Parser<'_> {
    pub fn predicate<Subject>(
        &mut self,
        subject: impl FnOnce(&mut Self) -> Result<(Subject, ValueType)>,
    ) -> Result<Predicate<Subject>> {
        let in_period = self.eat_call("in_period");
        let in_bin = !in_period && self.eat_call("in_bin");
        let first = self.peek();
        let (subject, value_type) = subject(self)?;
        let (test, negated) = match (in_period, in_bin) {
            (true, _) if value_type != ValueType::Date => return Err(first.error("in_period needs a date")),
            (_, true) if value_type.is_text() => return Err(first.error("in_bin needs a number or a date")),
            (true, _) => (self.period()?, false),
            (_, true) => (self.bin(value_type)?, false),
            _ => self.comparison(value_type)?,
        };
        Ok(Predicate { subject, test, negated })
    }

    fn period(&mut self) -> Result<Test> {
        const UNITS: &str = "'day', 'week', 'month', 'quarter' or 'year'";
        self.expect(",")?;
        let unit = self.take(Kind::Text, UNITS)?;
        let period =
            Period::ALL.into_iter().find(|period| unit.content().eq_ignore_ascii_case(period.name()));
        let period = period.ok_or_else(|| unit.error(format!("a period is {UNITS}")))?;
        let offset = if self.eat(",") { self.whole_number("a number of periods")? } else { 0 };
        self.expect(")")?;
        Ok(Test::InPeriod(period, offset))
    }

    fn bin(&mut self, value_type: ValueType) -> Result<Test> {
        let mut edge = || {
            self.expect(",")?;
            if self.eat("NULL") { Ok(None) } else { self.constant(value_type).map(Some) }
        };
        let test = Test::InBin { above: edge()?, up_to: edge()? };
        self.expect(")")?;
        Ok(test)
    }

    /// The test, and whether it was written in the negative.
    fn comparison(&mut self, value_type: ValueType) -> Result<(Test, bool)> {
        let unequal = self.eat("<>") || self.eat("!=");
        if unequal || self.eat("==") {
            return Ok((Test::Compare(Comparison::Equal, self.constant(value_type)?), unequal));
        }
        if let Some(&(_, comparison)) = COMPARISONS.iter().find(|(sign, _)| self.eat(sign)) {
            return Ok((Test::Compare(comparison, self.constant(value_type)?), false));
        }
        if self.eat("IS") {
            let negated = self.eat("NOT");
            self.expect("NULL")?;
            return Ok((Test::Blank, negated));
        }
        let negated = self.eat("NOT");
        let operator = self.peek();
        let test = if self.eat("BETWEEN") {
            let from = self.constant(value_type)?;
            self.expect("AND")?;
            Test::Between(from, self.constant(value_type)?)
        } else if self.eat("IN") {
            self.expect("(")?;
            Test::In(self.list(|parser| parser.constant(value_type))?)
        } else if self.eat("LIKE") || self.eat("ILIKE") {
            if !value_type.is_text() {
                return Err(operator.error(format!("LIKE is for text, and this is a {}", value_type.name())));
            }
            Test::Like(self.take(Kind::Text, "a pattern in single quotes")?.content())
        } else {
            return Err(self.expected("a comparison (=, <>, <, <=, >, >=, BETWEEN, IN, LIKE or IS NULL)"));
        };
        Ok((test, negated))
    }

    fn constant(&mut self, value_type: ValueType) -> Result<Value> {
        let next = self.peek();
        if next.is("NULL") {
            return Err(next.error("nothing equals a blank; write IS NULL or IS NOT NULL"));
        }
        match (value_type, next.kind) {
            (ValueType::Date, _) => self.day().map(Value::Day),
            (ValueType::Number { .. }, Kind::Text) => {
                let number = decimal(self.advance().content().trim());
                number.map(Value::Number).map_err(|error| next.error(error))
            }
            (ValueType::Number { .. }, _) => self.number("a number").map(Value::Number),
            (_, Kind::Text) => Ok(Value::Text(self.advance().content())),
            _ if next.is("TRUE") || next.is("FALSE") => Ok(Value::Text(self.advance().content())),
            (_, Kind::Word | Kind::Name) => {
                let quoted = quote_text(&shortened(&next.content()));
                Err(next.error(format!("a text value goes in single quotes: {quoted}")))
            }
            _ => Ok(Value::Text(self.numeral("a value in single quotes")?.0)),
        }
    }

    pub fn day(&mut self) -> Result<Day> {
        const DATE: &str = "a date in single quotes, like '2026-12-31'";
        self.eat("DATE");
        let token = self.take(Kind::Text, DATE)?;
        let day = token.content().parse().ok();
        day.ok_or_else(|| token.error(format!("expected {DATE}, but found {}", shortened(token.source))))
    }
}
