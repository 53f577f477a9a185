//! Reads and prints what stands between the brackets of `steps(…)` and `not_followed(…)`.
//!
//! ```text
//! sequence = step {"," step} ["," "SAME" (column | table "." column {"=" table "." column})]
//! step     = ["LATER"] table ["WHERE" logic]
//! ```

use super::formula::Language;
use super::parser::Parser;
use super::resolve::{column_in, table_of_users};
use super::tokens::Kind;
use crate::model::{
    ColumnId, Filter, Manifest, Measure, Result, Rule, Sequence, SequenceStep, TimeLimit, TimeUnit, limits,
};

/// `7 days`.
pub fn parse_time_limit(text: &str) -> Result<TimeLimit> {
    Parser::whole(text, Parser::time_limit)
}

/// `LATER orders WHERE sku = 'B'`.
pub fn parse_step(text: &str, manifest: &Manifest) -> Result<SequenceStep> {
    Parser::whole(text, |parser| parser.step(manifest))
}

/// What follows `SAME`.
pub fn parse_same(text: &str, sequence: &Sequence, manifest: &Manifest) -> Result<Vec<ColumnId>> {
    sequence
        .columns_named(text, manifest)
        .or_else(|_| Parser::whole(text, |parser| parser.same(sequence, manifest)))
}

impl Parser<'_> {
    pub fn steps_done(&mut self, manifest: &Manifest) -> Result<Measure> {
        let limit = self.time_limit()?;
        self.expect(",")?;
        Ok(self.sequence(manifest)?.within(limit))
    }

    pub fn not_followed(&mut self, manifest: &Manifest) -> Result<Rule> {
        let (first, sequence) = (self.peek(), self.sequence(manifest)?);
        if sequence.steps.len() != 2 {
            return Err(
                first.error("not_followed takes two steps: what was done, and what has not been since")
            );
        }
        Ok(sequence.not_followed())
    }

    fn time_limit(&mut self) -> Result<TimeLimit> {
        let length = self.whole_number("a length of time, such as 7 DAYS")?;
        let mut units = TimeUnit::ALL.into_iter();
        let unit = units.find(|unit| self.eat(unit.name()) || self.eat(&format!("{}s", unit.name())));
        Ok(TimeLimit { length, unit: unit.ok_or_else(|| self.expected("MINUTES, HOURS or DAYS"))? })
    }

    fn sequence(&mut self, manifest: &Manifest) -> Result<Sequence> {
        let (first, mut sequence) = (self.peek(), Sequence::new([self.step(manifest)?]));
        while sequence.same.is_empty() && self.eat(",") {
            if self.eat_before_name("SAME") {
                sequence.same = self.same(&sequence, manifest)?;
            } else {
                self.check("the number of steps", sequence.steps.len() + 1, limits::MAX_STEPS)?;
                sequence.steps.push(self.step(manifest)?);
            }
        }
        sequence.check(manifest).map_err(|error| first.error(error))?;
        Ok(sequence)
    }

    /// With no name after it, the word is free to name a table.
    fn eat_before_name(&mut self, word: &str) -> bool {
        matches!(self.ahead(1).kind, Kind::Word | Kind::Name) && !self.ahead(1).is("WHERE") && self.eat(word)
    }

    fn step(&mut self, manifest: &Manifest) -> Result<SequenceStep> {
        let later = self.eat_before_name("LATER");
        let name = self.name("a table, such as orders")?;
        let table = table_of_users(name, manifest)?;
        table.check_has_steps().map_err(|error| name.error(error))?;
        let filter =
            if self.eat("WHERE") { self.nested(|parser| table.logic(parser))? } else { Filter::TRUE };
        Ok(SequenceStep { table: table.id, filter, later })
    }

    fn same(&mut self, sequence: &Sequence, manifest: &Manifest) -> Result<Vec<ColumnId>> {
        let (mut tables, mut columns) = (sequence.tables(manifest)?, Vec::new());
        loop {
            let path = self.path("a column")?;
            let Some(owner) = path.table else {
                let named =
                    Sequence::new(tables.iter().map(|table| SequenceStep::new(table.id, Filter::TRUE)))
                        .columns_named(path.name.source, manifest);
                columns.extend(named.map_err(|error| path.name.error(error))?);
                return Ok(columns);
            };
            let table = table_of_users(owner, manifest)?;
            let at = tables.iter().position(|left| left.id == table.id);
            tables.remove(
                at.ok_or_else(|| owner.error("SAME takes one column of each table among the steps"))?,
            );
            columns.push(column_in(path, table)?.id);
            if !self.eat("=") {
                return Ok(columns);
            }
        }
    }
}
