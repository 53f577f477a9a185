//! Reads rules, measures and filters, turning their names into ids.

use super::names::no_such;
use super::parser::{Parser, Path, negate_if};
use super::predicate::Predicate;
use super::resolve::{attribute, column_in, column_names, holder, names_uid, table_of_users};
use super::tokens::{Kind, Token};
use crate::model::{
    Aggregate, Catalog, Condition, Decimal, End, Filter, Function, Logic, Manifest, Measure, Result, RowTest,
    Rule, Size, Table, TableKind, ValueType, same_name,
};

/// `COUNT(DISTINCT …)` is read as a form of `COUNT`.
pub const FUNCTIONS: [(&str, Function); 7] = [
    ("SUM", Function::Sum),
    ("COUNT", Function::Count),
    ("AVG", Function::Mean),
    ("MIN", Function::Min),
    ("MAX", Function::Max),
    ("FIRST", Function::First),
    ("LATEST", Function::Latest),
];
const RULE_FUNCTIONS: &str = "SUM COUNT AVG MIN MAX FIRST LATEST ORDERS days_since in_period in_bin crowd \
    list top bottom sample split contacted measure off all any odd";
const ROW_FUNCTIONS: &str = "days_since in_period in_bin is_return off all any odd";
const UID: ValueType = ValueType::Text { keep_case: true };

pub fn parse_rule(text: &str, catalog: Catalog) -> Result<Rule> {
    Parser::whole(text, |parser| parser.rule(catalog))
}

/// A text that is only a name needs no quotes, whatever it holds.
pub fn parse_measure(text: &str, catalog: Catalog) -> Result<Measure> {
    Parser::whole(text, |parser| Ok(parser.measure(catalog)?.0)).or_else(|error| {
        let name = Token { kind: Kind::Word, source: text.trim(), start: 0 };
        attribute(Path { table: None, name }, catalog).map_err(|_| error)
    })
}

pub fn parse_filter(text: &str, table: &Table) -> Result<Filter> {
    Parser::whole(text, |parser| parser.filter(table))
}

impl Parser<'_> {
    fn rule(&mut self, catalog: Catalog) -> Result<Rule> {
        self.logic(&|parser| parser.condition(catalog))
    }

    fn condition(&mut self, catalog: Catalog) -> Result<Rule> {
        let rule = if self.eat_call("crowd") || self.eat_call("list") {
            self.saved(catalog)?
        } else if self.eat_call("top") {
            self.rank(End::Top, catalog)?
        } else if self.eat_call("bottom") {
            self.rank(End::Bottom, catalog)?
        } else if self.eat_call("sample") {
            self.sample(catalog)?
        } else if self.eat_call("split") {
            self.split()?
        } else if self.eat_call("contacted") {
            Logic::Leaf(Condition::Contacted { days: self.whole_number("a number of days")? })
        } else {
            return self.user_test(catalog);
        };
        self.expect(")")?;
        Ok(rule)
    }

    fn user_test(&mut self, catalog: Catalog) -> Result<Rule> {
        let Predicate { subject, test, negated } = self.predicate(|parser| {
            let users = catalog.manifest.tables_of(TableKind::Users);
            if parser.eat_uid(catalog.manifest.tables.iter(), users) {
                return Ok((None, UID));
            }
            parser.measure(catalog).map(|(measure, value_type)| (Some(measure), value_type))
        })?;
        let condition = match subject {
            Some(measure) => Condition::Measure(measure, test),
            None => Condition::Uid(test),
        };
        Ok(negate_if(negated, Logic::Leaf(condition)))
    }

    /// Takes `uid`, or what one of `tables` calls it, unless that names a column of one of `rivals`.
    fn eat_uid<'t>(
        &mut self,
        mut tables: impl Iterator<Item = &'t Table>,
        mut rivals: impl Iterator<Item = &'t Table>,
    ) -> bool {
        let length = if self.ahead(1).is(".") { 3 } else { 1 };
        let (first, last) = (self.peek(), self.ahead(length - 1));
        if !matches!(last.kind, Kind::Word | Kind::Name) || self.ahead(length).is("(") {
            return false;
        }
        let name = last.content();
        let is_meant = |table: &Table| length == 1 || same_name(&table.name, &first.content());
        let found = (length == 1 && last.is("uid"))
            || (tables.any(|table| is_meant(table) && names_uid(&name, table))
                && !rivals.any(|table| is_meant(table) && table.column_named(&name).is_some()));
        for _ in 0..length * usize::from(found) {
            self.advance();
        }
        found
    }

    fn saved(&mut self, catalog: Catalog) -> Result<Rule> {
        let name = self.take(Kind::Text, "a name in single quotes")?;
        let crowd = catalog.library.find_crowd(&name.content()).map_err(|error| name.error(error))?;
        let as_of = if self.eat(",") { Some(self.day()?) } else { None };
        Ok(Logic::Leaf(Condition::Saved { id: crowd.id, as_of }))
    }

    fn rank(&mut self, end: End, catalog: Catalog) -> Result<Rule> {
        let size = self.size()?;
        self.expect(",")?;
        let first = self.peek();
        let (measure, value_type) = self.measure(catalog)?;
        if value_type.is_text() {
            return Err(first.error("users are ranked by a number or a date, and this is text"));
        }
        Ok(Logic::Leaf(Condition::Rank { end, size, measure, among: Box::new(self.among(catalog)?) }))
    }

    fn sample(&mut self, catalog: Catalog) -> Result<Rule> {
        let size = self.size()?;
        self.expect(",")?;
        let (seed, among) = (self.seed()?, self.among(catalog)?);
        Ok(match size {
            Size::Users(size) => Logic::Leaf(Condition::Sample { seed, size, among: Box::new(among) }),
            Size::Percent(to) => among.and(Logic::Leaf(Condition::Split { seed, from: Decimal::ZERO, to })),
        })
    }

    fn split(&mut self) -> Result<Rule> {
        let seed = self.seed()?;
        let mut bound = || self.expect(",").and_then(|()| self.percent());
        Ok(Logic::Leaf(Condition::Split { seed, from: bound()?, to: bound()? }))
    }

    fn seed(&mut self) -> Result<String> {
        Ok(self.take(Kind::Text, "a seed, which is any name in single quotes")?.content())
    }

    fn among(&mut self, catalog: Catalog) -> Result<Rule> {
        if self.eat(",") { self.nested(|parser| parser.rule(catalog)) } else { Ok(Rule::TRUE) }
    }

    fn size(&mut self) -> Result<Size> {
        if self.ahead(1).is("%") {
            return self.percent().map(Size::Percent);
        }
        self.whole_number("a number of users").map(Size::Users)
    }

    fn percent(&mut self) -> Result<Decimal> {
        let token = self.peek();
        let percent = self.number("a percentage")?;
        self.expect("%")?;
        if !(Decimal::ZERO..=100.into()).contains(&percent) {
            return Err(token.error("a percentage is from 0% to 100%"));
        }
        Ok(percent)
    }

    fn measure(&mut self, catalog: Catalog) -> Result<(Measure, ValueType)> {
        let first = self.peek();
        let measure = if self.eat_call("days_since") {
            let (date, _) = self.nested(|parser| parser.measure(catalog))?;
            self.expect(")")?;
            Measure::DaysSince(Box::new(date))
        } else if self.eat_call("measure") {
            let name = self.take(Kind::Text, "a name in single quotes")?;
            self.expect(")")?;
            let known = catalog.library.measures.iter().map(|named| named.name.as_str());
            let named = catalog.library.measure_named(&name.content());
            Measure::Named(named.ok_or_else(|| name.error(no_such("measure", &name.content(), known)))?.id)
        } else if self.eat_call("ORDERS") {
            let table = self.all_rows(catalog.manifest)?;
            self.filtered(table, Aggregate::Orders)?
        } else if let Some(&(_, function)) = FUNCTIONS.iter().find(|(name, _)| self.eat_call(name)) {
            self.aggregate(function, catalog.manifest)?
        } else {
            self.refuse_call(RULE_FUNCTIONS)?;
            attribute(self.path("a column, or a measure such as SUM(orders.gmv)")?, catalog)?
        };
        let value_type = catalog.measure_type(&measure).map_err(|error| first.error(error))?;
        Ok((measure, value_type))
    }

    fn refuse_call(&self, functions: &str) -> Result<()> {
        let name = self.peek();
        if name.kind != Kind::Word || !self.ahead(1).is("(") {
            return Ok(());
        }
        if RULE_FUNCTIONS.split(' ').chain(ROW_FUNCTIONS.split(' ')).any(|function| name.is(function)) {
            return Err(name.error(format!("{}(…) cannot be used here", name.source)));
        }
        Err(name.error(no_such("function", name.source, functions.split(' '))))
    }

    fn aggregate(&mut self, mut function: Function, manifest: &Manifest) -> Result<Measure> {
        if function == Function::Count && (self.peek().is("*") || self.ahead(2).is("*")) {
            let table = self.all_rows(manifest)?;
            return self.filtered(table, Aggregate::Rows);
        }
        if function == Function::Count && self.eat("DISTINCT") {
            function = Function::Distinct;
        }
        let path = self.path("a column, such as orders.gmv")?;
        let name = path.name.content();
        let table = match path.table {
            Some(table) => table_of_users(table, manifest)?,
            None => {
                let tables = || manifest.tables.iter().filter(|table| table.kind != TableKind::Lookup);
                let unknown = || path.name.error(no_such("column", &name, column_names(tables())));
                holder(path.name, tables())?.ok_or_else(unknown)?
            }
        };
        if function == Function::Count && table.column_named(&name).is_none() && names_uid(&name, table) {
            return self.filtered(table, Aggregate::Rows);
        }
        self.filtered(table, Aggregate::Of(function, column_in(path, table)?.id))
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
    fn filtered(&mut self, table: &Table, aggregate: Aggregate) -> Result<Measure> {
        self.expect(")")?;
        let mut filter = Filter::TRUE;
        if self.eat("FILTER") {
            self.expect("(")?;
            self.expect("WHERE")?;
            filter = self.filter(table)?;
            self.expect(")")?;
        }
        Ok(Measure::Aggregate { table: table.id, aggregate, filter })
    }

    fn filter(&mut self, table: &Table) -> Result<Filter> {
        self.logic(&|parser| parser.row_test(table))
    }

    fn row_test(&mut self, table: &Table) -> Result<Filter> {
        if self.eat_call("is_return") {
            return self.expect(")").map(|()| Logic::Leaf(RowTest::Return));
        }
        let Predicate { subject, test, negated } = self.predicate(|parser| {
            if parser.eat_uid(std::iter::once(table), std::iter::once(table)) {
                return Ok((None, UID));
            }
            let days_since = parser.eat_call("days_since");
            parser.refuse_call(ROW_FUNCTIONS)?;
            let path = parser.path(&format!("a column of {}", table.name))?;
            let column = column_in(path, table)?;
            if !days_since {
                return Ok((Some((column.id, false)), column.value_type));
            }
            if column.value_type != ValueType::Date {
                return Err(path.name.error("days can only be counted since a date"));
            }
            parser.expect(")").map(|()| (Some((column.id, true)), ValueType::COUNT))
        })?;
        let leaf = match subject {
            None => RowTest::Uid(test),
            Some((column, false)) => RowTest::Cell(column, test),
            Some((column, true)) => RowTest::DaysSince(column, test),
        };
        Ok(negate_if(negated, Logic::Leaf(leaf)))
    }
}
