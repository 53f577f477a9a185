//! Reads filters and formulas on one table's rows.

use super::formula::{Language, Typed};
use super::parser::Parser;
use super::resolve::column_in;
use super::spellings::row_functions;
use super::tokens::Kind;
use crate::model::{
    Comparison, Error, Filter, Formula, Logic, Result, RowTest, RowValue, Table, Test, ValueType,
};

pub fn parse_filter(text: &str, table: &Table) -> Result<Filter> {
    Parser::whole(text, |parser| table.logic(parser))
}

/// A filter gives "yes" or "no".
pub fn parse_formula(text: &str, table: &Table) -> Result<Formula> {
    formula_from(text, 0, table)
}

/// `gmv = Quantity * UnitPrice`. The new name needs no quotes for its spaces.
pub fn parse_computed(text: &str, table: &Table) -> Result<(String, Formula)> {
    let (name, start) = Parser::whole(text, |parser| {
        let first = parser.name("a name, as in gmv = Quantity * UnitPrice")?;
        let mut name = first.content();
        while first.kind == Kind::Word && matches!(parser.peek().kind, Kind::Word | Kind::Number) {
            name.extend([" ", parser.advance().source]);
        }
        if !parser.eat("=") {
            return Err(parser.expected("\"=\", as in gmv = Quantity * UnitPrice"));
        }
        let start = parser.position();
        while parser.advance().kind != Kind::End {}
        Ok((name.trim().to_owned(), start))
    })?;
    if name.is_empty() {
        return Err(Error::invalid("a computed column needs a name"));
    }
    Ok((name, formula_from(text, start, table)?))
}

/// Passes over the first `start` tokens.
fn formula_from(text: &str, start: usize, table: &Table) -> Result<Formula> {
    let read = |part: &dyn Fn(&mut Parser) -> Result<Formula>| {
        Parser::whole(text, |parser| {
            for _ in 0..start {
                parser.advance();
            }
            part(parser)
        })
    };
    read(&|parser| Ok(parser.formula(table)?.formula)).or_else(|error| {
        read(&|parser| table.logic(parser).map(Formula::yes_or_no))
            .map_err(|other| super::further(error, other))
    })
}

impl Language for &Table {
    type Term = RowValue;
    type Leaf = RowTest;

    fn term(self, parser: &mut Parser) -> Result<Typed<Self>> {
        let (first, what) = (parser.peek(), format!("a column of {}", self.name));
        let term = if parser.eat_call("nth_order") {
            RowValue::NthOrder
        } else if parser.eat_call("days_since_first_order") {
            self.needed_date().map_err(|error| first.error(error))?;
            RowValue::DaysSinceFirstOrder
        } else if parser.eat_call("hour") {
            let path = parser.path(&what)?;
            let date = column_in(path, self)?.id;
            self.check_has_times(date).map_err(|error| path.name.error(error))?;
            RowValue::Hour(date)
        } else {
            parser.refuse_call(row_functions)?;
            let column = column_in(parser.path(&what)?, self)?;
            return Ok(Typed { formula: Formula::column(column.id), value_type: column.value_type });
        };
        parser.expect(")")?;
        Ok(Typed { formula: Formula::Term(term), value_type: ValueType::COUNT })
    }

    fn logic(self, parser: &mut Parser) -> Result<Filter> {
        parser.logic(&|parser| match parser.eat_call("is_return") {
            true => parser.expect(")").map(|()| Logic::Leaf(RowTest::Return)),
            false => parser.predicate(self),
        })
    }

    fn eat_uid(self, parser: &mut Parser) -> bool {
        parser.eat_uid(std::iter::once(self), std::iter::once(self))
    }

    fn plainest(formula: Formula) -> Formula {
        formula
    }

    fn test(formula: Option<Formula>, test: Test) -> Filter {
        match formula {
            Some(formula) => Filter::test(formula, test),
            None => Logic::Leaf(RowTest::Uid(test)),
        }
    }

    fn versus(left: Formula, comparison: Comparison, right: Formula) -> Filter {
        Logic::Leaf(RowTest::Versus(left, comparison, right))
    }
}
