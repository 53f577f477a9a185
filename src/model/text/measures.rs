//! Reads the measures that formulas on users are made of: attributes, names, aggregates and scores.

use super::formula::Language;
use super::names::no_such;
use super::parser::Parser;
use super::resolve::{attribute, column_names, holder, names_uid, table_of_users};
use super::spellings::{FUNCTIONS, SCORES, user_functions};
use super::tokens::{Kind, Token};
use crate::model::{
    Aggregate, Catalog, Function, Manifest, Measure, Result, Score, Scored, Table, TableKind,
};

impl Parser<'_> {
    pub fn measure(&mut self, catalog: Catalog) -> Result<Measure> {
        let (first, manifest) = (self.peek(), catalog.manifest);
        if self.eat_call("measure") {
            let name = self.take(Kind::Text, "a name in single quotes")?;
            self.expect(")")?;
            let known = catalog.library.measures.iter().map(|named| named.name.as_str());
            let named = catalog.library.measure_named(&name.content());
            Ok(Measure::Named(
                named.ok_or_else(|| name.error(no_such("measure", &name.content(), known)))?.id,
            ))
        } else if self.eat_call("ORDERS") {
            let table = self.all_rows(manifest)?;
            self.filtered(table, Measure::aggregate(table.id, Aggregate::Orders))
        } else if let Some(&(_, function)) = FUNCTIONS.iter().find(|(name, _)| self.eat_call(name)) {
            self.aggregate(function, manifest)
        } else if let Some(&(_, of)) = SCORES.iter().find(|(name, _)| self.eat_call(name)) {
            self.score(of, first, manifest)
        } else if self.eat_call("rfm_segment") {
            let segment = self.nested(|parser| parser.segment(catalog))?;
            self.expect(")").map(|()| segment)
        } else if self.eat_call("steps") {
            let steps = self.steps_done(manifest)?;
            self.expect(")").map(|()| steps)
        } else if self.eat_call("hour") {
            Err(first.error(
                "an hour belongs to a row; write LATEST(hour(orders.date)), or use it in FILTER (WHERE …)",
            ))
        } else {
            self.refuse_call(user_functions)?;
            attribute(self.path("a column, or a measure such as SUM(orders.gmv)")?, catalog)
        }
    }

    fn score(&mut self, of: Scored, name: Token, manifest: &Manifest) -> Result<Measure> {
        let table = self.all_rows(manifest)?;
        let has_cuts = self.peek().is(",");
        let mut cut = || self.expect(",").and_then(|()| self.number("four cut points"));
        let cuts = if has_cuts { Some([cut()?, cut()?, cut()?, cut()?]) } else { None };
        self.expect(")")?;
        let score = Score { table: table.id, of, cuts };
        score
            .check_cuts()
            .and(Score::buyers(table))
            .and(of.measure(table))
            .map_err(|error| name.error(error))?;
        Ok(Measure::Score(score))
    }

    fn segment(&mut self, catalog: Catalog) -> Result<Measure> {
        if self.is_at_all_rows() {
            return Ok(Measure::segment(self.all_rows(catalog.manifest)?.id));
        }
        let recency = self.formula(catalog)?.formula;
        self.expect(",")?;
        Ok(Measure::Segment(Box::new([recency.into(), self.formula(catalog)?.formula.into()])))
    }

    fn aggregate(&mut self, mut function: Function, manifest: &Manifest) -> Result<Measure> {
        if function == Function::Count && self.eat("DISTINCT") {
            function = Function::Distinct;
        }
        let names_table = self.is_at_all_rows();
        let table = if names_table { self.all_rows(manifest)? } else { self.table_of_argument(manifest)? };
        let ends = |parser: &Self| parser.peek().is(")");
        if function == Function::Count && ((names_table && ends(self)) || self.eat_counted_uid(table)) {
            return self.filtered(table, Measure::aggregate(table.id, Aggregate::Rows));
        }
        if names_table && !self.eat(",") {
            return Err(self.peek().error("only COUNT takes whole rows; name a column, such as orders.gmv"));
        }
        let formula = self.formula(table)?.formula;
        self.filtered(table, Measure::of_rows(table.id, function, formula))
    }

    /// Every row has its uid, so to count those is to count the rows.
    fn eat_counted_uid(&mut self, table: &Table) -> bool {
        let length = if self.ahead(1).is(".") { 3 } else { 1 };
        let name = self.ahead(length - 1).content();
        let found =
            self.ahead(length).is(")") && table.column_named(&name).is_none() && names_uid(&name, table);
        for _ in 0..length * usize::from(found) {
            self.advance();
        }
        found
    }

    /// The first table that an aggregate's argument names, or else the one that has its first column.
    fn table_of_argument<'m>(&self, manifest: &'m Manifest) -> Result<&'m Table> {
        let tables = || manifest.tables.iter().filter(|table| table.kind != TableKind::Lookup);
        let is_name = |at: &usize| {
            matches!(self.ahead(*at).kind, Kind::Word | Kind::Name) && !self.ahead(at + 1).is("(")
        };
        let names = Vec::from_iter((0..self.closing(0)).filter(is_name));
        if let Some(at) = names.iter().find(|at| self.ahead(*at + 1).is(".")) {
            return table_of_users(self.ahead(*at), manifest);
        }
        for at in &names {
            if let Some(table) = holder(self.ahead(*at), tables())? {
                return Ok(table);
            }
        }
        let first = self.peek();
        match (names.first(), manifest.tables_of(TableKind::Activity).collect::<Vec<_>>().as_slice()) {
            (Some(0), _) if !first.is("CASE") => {
                Err(first.error(no_such("column", &first.content(), column_names(tables()))))
            }
            (_, [only]) if !first.is(")") => Ok(only),
            _ => Err(self.expected("a column, such as orders.gmv")),
        }
    }

    fn is_at_all_rows(&self) -> bool {
        self.peek().is("*") || (self.ahead(1).is(".") && self.ahead(2).is("*"))
    }

    /// `table.*`, or `*` alone where there is one activity table.
    fn all_rows<'m>(&mut self, manifest: &'m Manifest) -> Result<&'m Table> {
        if let [only] = manifest.tables_of(TableKind::Activity).collect::<Vec<_>>()[..]
            && self.eat("*")
        {
            return Ok(only);
        }
        let table = table_of_users(self.name("a table's rows, such as orders.*")?, manifest)?;
        self.expect(".")?;
        self.expect("*")?;
        Ok(table)
    }

    /// Closes an aggregate, and reads its filter if it has one.
    fn filtered(&mut self, table: &Table, mut measure: Measure) -> Result<Measure> {
        self.expect(")")?;
        if let Measure::Aggregate { filter, .. } | Measure::OfRows { filter, .. } = &mut measure
            && self.eat("FILTER")
        {
            self.expect("(")?;
            self.expect("WHERE")?;
            *filter = table.logic(self)?;
            self.expect(")")?;
        }
        Ok(measure)
    }
}
