//! Reads a test on one value, giving each constant the type of what it is compared with.

use super::formula::{Language, Tree, Typed};
use super::names::{quote_text, shortened};
use super::parser::{Parser, negate_if};
use super::tokens::Kind;
use crate::model::{Comparison, Error, Logic, Period, Result, Test, Value, ValueType};

const UID: ValueType = ValueType::Text { keep_case: true };

/// What is tested: a formula, or else the uid.
struct Tested<L: Language> {
    formula: Option<Tree<L>>,
    value_type: ValueType,
}

/// What it is compared with.
enum Bound<L: Language> {
    Constant(Value),
    Formula(Tree<L>),
}

impl<L: Language> Bound<L> {
    fn against(self, tested: Option<Tree<L>>, comparison: Comparison) -> Logic<L::Leaf> {
        match (tested, self) {
            (tested, Self::Constant(value)) => L::test(tested, Test::Compare(comparison, value)),
            (Some(left), Self::Formula(right)) => L::versus(left, comparison, right),
            (None, Self::Formula(_)) => unreachable!("a uid is only ever given constants"),
        }
    }
}

impl Parser<'_> {
    pub fn predicate<L: Language>(&mut self, language: L) -> Result<Logic<L::Leaf>> {
        let in_period = self.eat_call("in_period");
        let in_bin = !in_period && self.eat_call("in_bin");
        if !in_period && !in_bin {
            return self.mirrored(language).unwrap_or_else(|| self.comparison(language));
        }
        let (first, Tested { formula, value_type }) = (self.peek(), self.tested(language)?);
        let test = match in_period {
            true if value_type != ValueType::Date => return Err(first.error("in_period needs a date")),
            true => self.period()?,
            false if value_type.is_text() => return Err(first.error("in_bin needs a number or a date")),
            false => self.bin(value_type)?,
        };
        Ok(L::test(formula, test))
    }

    fn tested<L: Language>(&mut self, language: L) -> Result<Tested<L>> {
        if language.eat_uid(self) {
            return Ok(Tested { formula: None, value_type: UID });
        }
        let Typed { formula, value_type } = self.formula(language)?;
        Ok(Tested { formula: Some(formula), value_type })
    }

    /// `18 <= age`, as `age >= 18`. `None` where no constant comes first, or nothing else follows.
    fn mirrored<L: Language>(&mut self, language: L) -> Option<Result<Logic<L::Leaf>>> {
        let (start, length) = (self.position(), self.lone_constant()?);
        let after_constant = |parser: &mut Self| parser.sign().filter(|_| parser.lone_constant().is_none());
        let (comparison, negated) = self.reread(start + length, after_constant)?;
        for _ in 0..=length {
            self.advance();
        }
        Some(self.tested(language).and_then(|tested| {
            let value = self.reread(start, |parser| parser.constant(tested.value_type))?;
            Ok(negate_if(negated, L::test(tested.formula, Test::Compare(comparison.mirrored(), value))))
        }))
    }

    /// A comparison, and whether it was written in the negative.
    fn sign(&mut self) -> Option<(Comparison, bool)> {
        let unequal = self.eat("<>") || self.eat("!=");
        if unequal || self.eat("==") {
            return Some((Comparison::Equal, unequal));
        }
        Comparison::ALL
            .into_iter()
            .find(|comparison| self.eat(comparison.sign()))
            .map(|comparison| (comparison, false))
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

    fn comparison<L: Language>(&mut self, language: L) -> Result<Logic<L::Leaf>> {
        let (rules_before, tested) = (self.count_rules(0)?, self.tested(language)?);
        let (rules_within, value_type) = (self.count_rules(0)? - rules_before, tested.value_type);
        if let Some((comparison, negated)) = self.sign() {
            let bound = self.bound(language, &tested)?;
            return Ok(negate_if(negated, bound.against(tested.formula, comparison)));
        }
        if self.eat("IS") {
            let negated = self.eat("NOT");
            self.expect("NULL")?;
            return Ok(negate_if(negated, L::test(tested.formula, Test::Blank)));
        }
        let negated = self.eat("NOT");
        let operator = self.peek();
        let test = if self.eat("BETWEEN") {
            let from = self.bound(language, &tested)?;
            self.expect("AND")?;
            match (from, self.bound(language, &tested)?) {
                (Bound::Constant(from), Bound::Constant(to)) => Test::Between(from, to),
                (from, to) => {
                    self.count_rules(rules_within + 1)?;
                    let from = from.against(tested.formula.clone(), Comparison::AtLeast);
                    return Ok(negate_if(negated, from.and(to.against(tested.formula, Comparison::AtMost))));
                }
            }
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
        Ok(negate_if(negated, L::test(tested.formula, test)))
    }

    fn bound<L: Language>(&mut self, language: L, tested: &Tested<L>) -> Result<Bound<L>> {
        let (start, first) = (self.position(), self.peek());
        let is_word = ["NULL", "TRUE", "FALSE"].iter().any(|word| first.is(word));
        if tested.formula.is_none() || is_word || self.lone_constant().is_some() {
            return self.constant(tested.value_type).map(Bound::Constant);
        }
        let is_one_name = !self.ahead(1).is("(") && !self.ahead(1).is(".");
        let formula = self.formula(language).and_then(|Typed { formula, value_type }| {
            tested.value_type.check_comparable(value_type).map_err(|error| first.error(error))?;
            Ok(Bound::Formula(formula))
        });
        // `gender = Male` and `joined > 2026-01-01` are values that lack their quotes.
        let lacks_quotes = match first.kind {
            Kind::Word | Kind::Name => tested.value_type.is_text() && is_one_name && !first.is("CASE"),
            Kind::Number => tested.value_type == ValueType::Date,
            Kind::Text | Kind::Sign | Kind::End => false,
        };
        formula.map_err(|error: Error| {
            let as_constant =
                lacks_quotes.then(|| self.reread(start, |parser| parser.constant(tested.value_type)));
            as_constant.and_then(Result::err).unwrap_or(error)
        })
    }

    /// How many tokens the next constant has, where it is no start of a longer formula.
    fn lone_constant(&self) -> Option<usize> {
        let first = self.peek();
        let lead = usize::from(first.is("-") || first.is("+") || first.is("DATE"));
        let length = match self.ahead(lead).kind {
            Kind::Text if lead == 0 || first.is("DATE") => lead + 1,
            Kind::Number if !first.is("DATE") => lead + 1 + usize::from(self.ahead(lead + 1).is("%")),
            _ => return None,
        };
        Some(length).filter(|_| !["+", "-", "*", "/"].iter().any(|sign| self.ahead(length).is(sign)))
    }

    fn constant(&mut self, value_type: ValueType) -> Result<Value> {
        let next = self.peek();
        if next.is("NULL") {
            return Err(next.error("nothing equals a blank; write IS NULL or IS NOT NULL"));
        }
        match (value_type, next.kind) {
            (ValueType::Date, _) => self.day().map(Value::Day),
            (ValueType::Number { .. }, Kind::Text) => {
                let number = super::parser::decimal(self.advance().content().trim());
                number.map(Value::Number).map_err(|error| next.error(error))
            }
            (ValueType::Number { .. }, _) => self.fraction("a number").map(Value::Number),
            (_, Kind::Text) => Ok(Value::Text(self.advance().content())),
            _ if next.is("TRUE") || next.is("FALSE") => Ok(Value::Text(self.advance().content())),
            (_, Kind::Word | Kind::Name) => {
                let quoted = quote_text(&shortened(&next.content()));
                Err(next.error(format!("a text value goes in single quotes: {quoted}")))
            }
            _ => Ok(Value::Text(self.numeral("a value in single quotes")?.0)),
        }
    }
}
