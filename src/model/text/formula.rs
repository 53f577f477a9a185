//! Reads and prints the arithmetic of computed columns.

use super::parser::Parser;
use super::print::column_name;
use super::resolve::column_in;
use super::tokens::Kind;
use crate::model::limits::MAX_DEPTH;
use crate::model::{Error, Formula, Operator, Result, Table};

/// From the loosest binding to the tightest.
const LEVELS: [[(&str, Operator); 2]; 2] =
    [[("+", Operator::Add), ("-", Operator::Subtract)], [("*", Operator::Multiply), ("/", Operator::Divide)]];

/// A formula and the depth of its tree.
type Deep = (Formula, usize);

pub fn parse_formula(text: &str, table: &Table) -> Result<Formula> {
    Parser::whole(text, |parser| Ok(parser.arithmetic(0, table)?.0))
}

/// `gmv = Quantity * UnitPrice`. The new name needs no quotes for its spaces.
pub fn parse_computed(text: &str, table: &Table) -> Result<(String, Formula)> {
    let (name, formula) = Parser::whole(text, |parser| {
        let first = parser.name("a name, as in gmv = Quantity * UnitPrice")?;
        let mut name = first.content();
        while first.kind == Kind::Word && matches!(parser.peek().kind, Kind::Word | Kind::Number) {
            name.extend([" ", parser.advance().source]);
        }
        if !parser.eat("=") {
            return Err(parser.expected("\"=\", as in gmv = Quantity * UnitPrice"));
        }
        Ok((name.trim().to_owned(), parser.arithmetic(0, table)?.0))
    })?;
    if name.is_empty() {
        return Err(Error::invalid("a computed column needs a name"));
    }
    Ok((name, formula))
}

impl Parser<'_> {
    fn arithmetic(&mut self, level: usize, table: &Table) -> Result<Deep> {
        let Some(operators) = LEVELS.get(level) else { return self.operand(table) };
        let mut left = self.arithmetic(level + 1, table)?;
        while let Some(&(_, operator)) = operators.iter().find(|(sign, _)| self.eat(sign)) {
            let right = self.arithmetic(level + 1, table)?;
            left = self.apply(left, operator, right)?;
        }
        Ok(left)
    }

    fn apply(&self, left: Deep, operator: Operator, right: Deep) -> Result<Deep> {
        let depth = left.1.max(right.1) + 1;
        self.check("the number of steps in a formula", depth, MAX_DEPTH)?;
        Ok((Formula::Apply(Box::new(left.0), operator, Box::new(right.0)), depth))
    }

    fn operand(&mut self, table: &Table) -> Result<Deep> {
        let is_signed = self.peek().is("-") || self.peek().is("+");
        if self.ahead(is_signed.into()).kind == Kind::Number {
            return Ok((Formula::Number(self.number("a number")?), 0));
        }
        if self.eat("-") {
            let operand = self.nested(|parser| parser.operand(table))?;
            return self.apply((Formula::Number((-1).into()), 0), Operator::Multiply, operand);
        }
        if self.eat("(") {
            let inner = self.nested(|parser| parser.arithmetic(0, table))?;
            return self.expect(")").map(|()| inner);
        }
        let path = self.path("a column or a number")?;
        let column = column_in(path, table)?;
        if !column.value_type.is_number() {
            let (name, kind) = (&column.name, column.value_type.name());
            return Err(path.name.error(format!("{name} is a {kind} column, and a formula takes numbers")));
        }
        Ok((Formula::Column(column.id), 0))
    }
}

pub fn print_formula(formula: &Formula, table: &Table) -> String {
    print_within(formula, 0, table)
}

/// In brackets if it binds more loosely than `least_level`.
fn print_within(formula: &Formula, least_level: usize, table: &Table) -> String {
    let (left, operator, right) = match formula {
        Formula::Column(column) => return column_name(*column, table),
        Formula::Number(number) => return number.to_string(),
        Formula::Apply(left, operator, right) => (left, operator, right),
    };
    let (level, sign) = match operator {
        Operator::Add => (0, '+'),
        Operator::Subtract => (0, '-'),
        Operator::Multiply => (1, '*'),
        Operator::Divide => (1, '/'),
    };
    let text =
        format!("{} {sign} {}", print_within(left, level, table), print_within(right, level + 1, table));
    if level < least_level { format!("({text})") } else { text }
}
