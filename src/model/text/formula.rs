//! The grammar that formulas on rows and on users share.
//!
//! ```text
//! formula = product {("+" | "-") product}      product = operand {("*" | "/") operand}
//! operand = constant | "-" operand | "(" formula ")" | function "(" formula ["," formula] ")" | term
//!         | "CASE" "WHEN" logic "THEN" result {"WHEN" logic "THEN" result} ["ELSE" result] "END"
//! ```

use std::mem::take;

use super::names::no_such;
use super::parser::Parser;
use super::spellings::{OPERATORS, RATIOS, row_functions, user_functions};
use super::tokens::{Kind, Token};
use crate::model::limits::MAX_DEPTH;
use crate::model::{
    Comparison, DateFunction, Expression, Logic, NumberFunction, Operator, Result, Test, ValueType,
    stray_blank,
};

/// What differs between the two: a table's rows, or a catalog's users.
pub trait Language: Copy {
    type Term: Clone;
    type Leaf: Clone;

    fn term(self, parser: &mut Parser) -> Result<Typed<Self>>;
    fn logic(self, parser: &mut Parser) -> Result<Logic<Self::Leaf>>;
    fn eat_uid(self, parser: &mut Parser) -> bool;
    /// The one way to store a formula that has several.
    fn plainest(formula: Tree<Self>) -> Tree<Self>;
    /// A test on a formula, or else on the uid.
    fn test(formula: Option<Tree<Self>>, test: Test) -> Logic<Self::Leaf>;
    fn versus(left: Tree<Self>, comparison: Comparison, right: Tree<Self>) -> Logic<Self::Leaf>;
}

pub type Tree<L> = Expression<<L as Language>::Term, <L as Language>::Leaf>;

pub struct Typed<L: Language> {
    pub formula: Tree<L>,
    pub value_type: ValueType,
}

impl<L: Language> Typed<L> {
    /// Where a date is wanted, text in single quotes is one.
    fn dated(self) -> Self {
        match &self.formula {
            Expression::Text(text) if let Ok(day) = text.parse() => {
                Self { formula: Expression::Day(day), value_type: ValueType::Date }
            }
            _ => self,
        }
    }
}

impl Parser<'_> {
    pub fn formula<L: Language>(&mut self, language: L) -> Result<Typed<L>> {
        let typed = self.arithmetic(0, language)?;
        typed.formula.check_size().map_err(|error| self.peek().error(error))?;
        Ok(typed)
    }

    fn arithmetic<L: Language>(&mut self, level: usize, language: L) -> Result<Typed<L>> {
        let Some(operators) = OPERATORS.get(level) else { return self.operand(language) };
        let beside = take(&mut self.steps);
        let mut left = self.arithmetic(level + 1, language)?;
        while let Some(&(_, operator)) = operators.iter().find(|(sign, _)| self.peek().is(sign)) {
            let sign = self.advance();
            let right = self.arithmetic(level + 1, language)?;
            left = self.apply(left, (operator, sign), right)?;
        }
        self.steps = self.steps.max(beside);
        Ok(left)
    }

    fn apply<L: Language>(
        &mut self,
        left: Typed<L>,
        (operator, sign): (Operator, Token),
        right: Typed<L>,
    ) -> Result<Typed<L>> {
        self.steps += 1;
        self.check("the number of steps in a formula", self.steps, MAX_DEPTH)?;
        let (left, right) = (left.dated(), right.dated());
        let value_type =
            operator.result(left.value_type, right.value_type).map_err(|error| sign.error(error))?;
        Ok(Typed { formula: left.formula.apply(operator, right.formula), value_type })
    }

    fn operand<L: Language>(&mut self, language: L) -> Result<Typed<L>> {
        let first = self.peek();
        let number = |number| Typed::<L> {
            formula: Expression::Number(number),
            value_type: ValueType::Number { scale: number.scale() },
        };
        if self.ahead((first.is("-") || first.is("+")).into()).kind == Kind::Number {
            return self.fraction("a number").map(number);
        }
        if first.is("DATE") && self.ahead(1).kind == Kind::Text {
            return Ok(Typed { formula: Expression::Day(self.day()?), value_type: ValueType::Date });
        }
        if first.kind == Kind::Text {
            return Ok(Typed {
                formula: Expression::Text(self.advance().content()),
                value_type: ValueType::TEXT,
            });
        }
        if self.eat("-") {
            let operand = self.nested(|parser| parser.operand(language))?;
            return self.apply(number((-1).into()), (Operator::Multiply, first), operand);
        }
        if first.is("CASE") && self.ahead(1).is("WHEN") {
            return self.nested(|parser| parser.case(language));
        }
        let inner = |parser: &mut Self, end: &str| {
            let inner = parser.nested(|parser| parser.formula(language))?;
            parser.expect(end).map(|()| inner)
        };
        if self.eat("(") {
            return inner(self, ")");
        }
        if let Some(&(_, operator)) = RATIOS.iter().find(|(name, _)| self.eat_call(name)) {
            let (left, right) = (inner(self, ",")?, inner(self, ")")?);
            return self.apply(left, (operator, first), right);
        }
        if let Some(function) = DateFunction::ALL.into_iter().find(|function| self.eat_call(function.name()))
        {
            let date = inner(self, ")")?.dated();
            let value_type = function.result(date.value_type).map_err(|error| first.error(error))?;
            return Ok(Typed {
                formula: L::plainest(Expression::OfDate(function, Box::new(date.formula))),
                value_type,
            });
        }
        if let Some(function) =
            NumberFunction::ALL.into_iter().find(|function| self.eat_call(function.name()))
        {
            let number = inner(self, ")")?;
            let value_type = function.result(number.value_type).map_err(|error| first.error(error))?;
            return Ok(Typed {
                formula: Expression::OfNumber(function, Box::new(number.formula)),
                value_type,
            });
        }
        language.term(self).map_err(|error| if first.is("NULL") { first.error(stray_blank()) } else { error })
    }

    fn case<L: Language>(&mut self, language: L) -> Result<Typed<L>> {
        let first = self.advance();
        let result = |parser: &mut Self| (!parser.eat("NULL")).then(|| parser.formula(language)).transpose();
        let (mut conditions, mut results) = (Vec::new(), Vec::new());
        while self.eat("WHEN") {
            conditions.push(language.logic(self)?);
            self.expect("THEN")?;
            results.push(result(self)?);
        }
        let has_rest = self.eat("ELSE");
        results.push(if has_rest { result(self)? } else { None });
        if !self.eat("END") {
            return Err(self.expected(if has_rest { "\"END\"" } else { "\"WHEN\", \"ELSE\" or \"END\"" }));
        }
        if results.iter().flatten().any(|result| result.value_type == ValueType::Date) {
            results = results.into_iter().map(|result| result.map(Typed::dated)).collect();
        }
        let value_type = ValueType::common(results.iter().flatten().map(|result| result.value_type));
        let value_type = value_type.map_err(|error| first.error(error))?;
        let mut results =
            results.into_iter().map(|result| result.map_or(Expression::Blank, |typed| typed.formula));
        let rest = Box::new(results.next_back().unwrap_or(Expression::Blank));
        Ok(Typed {
            formula: Expression::Case(conditions.into_iter().zip(results).collect(), rest),
            value_type,
        })
    }

    /// Refuses a call, now that none of the `known` functions has matched.
    pub fn refuse_call(&self, known: fn() -> Vec<&'static str>) -> Result<()> {
        let name = self.peek();
        if name.kind != Kind::Word || !self.ahead(1).is("(") {
            return Ok(());
        }
        if [user_functions(), row_functions()].concat().iter().any(|function| name.is(function)) {
            return Err(name.error(format!("{}(…) cannot be used here", name.source)));
        }
        Err(name.error(no_such("function", name.source, known())))
    }
}
