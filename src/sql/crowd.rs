//! Rules and measures as steps of a query.

use super::predicate::{Subject, one_of, passes_zero, tree};
use super::{Dialect, When, Writer};
use crate::model::limits::MAX_SCALE;
use crate::model::{
    Aggregate, Condition, CrowdId, Decimal, Definition, End, Error, Filter, Function, Join, List, Logic,
    Measure, Result, RowTest, Rule, Size, Table, TableKind, Test, ValueType, draw_at,
};

/// A step with a `uid` and a `v` for each user who has a value.
struct Values {
    step: String,
    subject: Subject,
    zero_of_nothing: bool,
}

/// The sets that a rule stacks. The first is everyone.
struct Stack(Vec<String>);

impl Stack {
    /// A test for the users of a step.
    fn holds(&mut self, step: String) -> Logic<String> {
        self.0.push(step);
        Logic::Leaf(format!("(MAX(CASE WHEN part = {} THEN 1 ELSE 0 END) = 1)", self.0.len() - 1))
    }
}

impl Writer<'_> {
    /// A step with each member's uid, once.
    pub(super) fn members(&mut self, rule: &Rule, when: When) -> Result<String> {
        let when = When { depth: rule.nested_in(when.depth)?, ..when };
        let mut stack = Stack(vec![self.everyone(when)?]);
        let test = tree(&rule.try_map(&mut |condition| self.condition(condition, when, &mut stack))?);
        let parts =
            stack.0.iter().enumerate().map(|(part, step)| format!("SELECT uid, {part} AS part FROM {step}"));
        let parts = Vec::from_iter(parts).join("\n    UNION ALL ");
        let select = format!(
            "SELECT uid FROM (\n    {parts}\n  ) AS parts GROUP BY uid\n  HAVING MIN(part) = 0 AND {test}"
        );
        Ok(self.step("members", select))
    }

    /// A uid may come more than once.
    pub(super) fn everyone(&mut self, when: When) -> Result<String> {
        let tables =
            self.scope.snapshot.manifest.tables.iter().filter(|table| table.kind != TableKind::Lookup);
        let parts =
            tables.map(|table| Ok(format!("SELECT DISTINCT uid {}", self.rows(table, &Filter::TRUE, when)?)));
        let parts: Vec<String> = parts.collect::<Result<_>>()?;
        if parts.is_empty() {
            return Err(Error::invalid("the project has no table with uids"));
        }
        Ok(self.step("everyone", parts.join("\n  UNION ALL ")))
    }

    /// `FROM … WHERE …` for the rows that have a uid, count, and pass the filter.
    fn rows(&mut self, table: &Table, filter: &Filter, when: When) -> Result<String> {
        let every_row = when.all_rows.then(|| Table { counted: Filter::TRUE, ..table.clone() });
        let table = every_row.as_ref().unwrap_or(table);
        let (mut source, filter) = (self.source(table, 0)?, table.counted.clone().and(filter.clone()));
        if let Some(amount) = table.roles.amount.filter(|_| filter.leaves().contains(&&RowTest::Return)) {
            let mut total = self.column(table, amount)?;
            if let Some(order) = table.roles.order {
                let (order, counts) = (
                    self.column(table, order)?,
                    self.row_tests(table, &table.rows_that_make_orders(), when)?,
                );
                total = format!(
                    "CASE WHEN {order} IS NULL THEN {total} \
                     ELSE SUM(CASE WHEN {counts} THEN {total} END) OVER (PARTITION BY uid, {order}) END"
                );
            }
            source = format!("(SELECT *, {total} AS order_total FROM {source}) AS lines");
        }
        Ok(format!("FROM {source}\n  WHERE {}", self.row_tests(table, &filter, when)?))
    }

    /// That a row has a uid, is not past the date, and passes the filter.
    fn row_tests(&mut self, table: &Table, filter: &Filter, when: When) -> Result<String> {
        let dialect = self.dialect;
        let mut tests = vec![Logic::Leaf("uid IS NOT NULL".to_owned())];
        if let Some((date, as_of)) = table.roles.date.zip(when.as_of).filter(|_| when.cuts_off) {
            let date = self.column(table, date)?;
            tests.push(Logic::Leaf(format!("({date} IS NULL OR {date} <= {})", dialect.day_literal(as_of))));
        }
        let mut leaf = |leaf: &RowTest| {
            let (cell, subject, test) = match leaf {
                RowTest::Return if table.roles.amount.is_none() => return Ok(Logic::FALSE),
                RowTest::Return => return Ok(Logic::Leaf("(COALESCE(order_total, 0) < 0)".to_owned())),
                RowTest::Uid(test) => ("uid".to_owned(), Subject::Uid, test),
                RowTest::DaysSince(column, test) => (self.column(table, *column)?, Subject::DaysSince, test),
                RowTest::Cell(column, test) => {
                    (self.column(table, *column)?, Subject::Value(table.column(*column)?.value_type), test)
                }
            };
            dialect.test(&cell, subject, test, when.as_of).map(Logic::Leaf)
        };
        tests.extend(filter.try_map(&mut leaf)?.into_conjuncts());
        Ok(Vec::from_iter(tests.iter().map(tree)).join("\n    AND "))
    }

    fn condition(&mut self, condition: &Condition, when: When, stack: &mut Stack) -> Result<Logic<String>> {
        let (dialect, snapshot) = (self.dialect, &self.scope.snapshot);
        match condition {
            Condition::Measure(measure, test) => self.passing(measure, test, when, stack),
            Condition::Uid(test) => dialect.test("uid", Subject::Uid, test, when.as_of).map(Logic::Leaf),
            Condition::Saved { id, as_of } => {
                let rule = match &snapshot.library.crowd(*id)?.definition {
                    Definition::List(list) => return self.list(list, when, stack),
                    Definition::Rule(rule) => rule,
                };
                let cuts_off = when.cuts_off || as_of.is_some();
                Ok(stack.holds(self.saved(
                    *id,
                    rule,
                    When { as_of: as_of.or(when.as_of), cuts_off, ..when },
                )?))
            }
            Condition::Rank { end, size, measure, among } => {
                let values = self.values(measure, when)?;
                // The most days since a date is the earliest date.
                let is_descending = (*end == End::Top) != matches!(values.subject, Subject::DaysSince);
                let rows = format!(
                    "FROM {} WHERE uid IN (SELECT uid FROM {})",
                    values.step,
                    self.members(among, when)?
                );
                Ok(stack.holds(self.first(&rows, if is_descending { "v DESC" } else { "v" }, *size)))
            }
            Condition::Sample { seed, size, among } => {
                let rows = format!("FROM {}", self.members(among, when)?);
                Ok(stack.holds(self.first(&rows, &dialect.draw(seed), Size::Users(*size))))
            }
            Condition::Split { seed, from, to } => {
                let below = |percent: Decimal| match u32::try_from(draw_at(percent)) {
                    Ok(end) => Logic::Leaf(format!("({} < '{end:08x}')", dialect.draw(seed))),
                    Err(_) => Logic::TRUE,
                };
                Ok(below(*from).negated().and(below(*to)))
            }
            Condition::Contacted { days } => {
                let contacted = self.scope.contacted(*days)?;
                Ok(self.one_of_uids(
                    self.scope.uids(&Vec::from_iter(contacted.iter()))?.iter().map(String::as_str),
                ))
            }
        }
    }

    /// Written once for each date, however many crowds use it.
    fn saved(&mut self, id: CrowdId, rule: &Rule, when: When) -> Result<String> {
        let key = (id, when.as_of, when.cuts_off, when.all_rows);
        if let Some(step) = self.saved.get(&key) {
            return Ok(step.clone());
        }
        let step = self.members(rule, when)?;
        self.saved.insert(key, step.clone());
        Ok(step)
    }

    fn one_of_uids<'t>(&self, uids: impl Iterator<Item = &'t str>) -> Logic<String> {
        Logic::Leaf(format!("({})", one_of("uid", uids.map(|uid| self.dialect.literal(uid)))))
    }

    fn list(&mut self, list: &List, when: When, stack: &mut Stack) -> Result<Logic<String>> {
        let snapshot = &self.scope.snapshot;
        let uids = snapshot.texts(&list.uids)?;
        let by_uid = self.one_of_uids(uids.iter());
        let Some((column, entries)) = &list.values else { return Ok(by_uid) };
        let (table, _) = snapshot.manifest.column(*column)?;
        let holders =
            self.holders(table, &Filter::cell(*column, self.scope.listed(*column, entries)?), when)?;
        Ok(Logic::Group(Join::Any, vec![by_uid, stack.holds(holders)]))
    }

    /// A step with the users who have a row that passes, whether it counts or not.
    fn holders(&mut self, table: &Table, filter: &Filter, when: When) -> Result<String> {
        let holds = self.row_tests(table, filter, When { cuts_off: false, ..when })?;
        let select = format!("SELECT DISTINCT uid FROM {}\n  WHERE {holds}", self.source(table, 0)?);
        Ok(self.step("listed", select))
    }

    /// A warehouse does not know which uid came first, so ties go to the lowest.
    fn first(&mut self, rows: &str, order: &str, size: Size) -> String {
        const BILLION: u64 = 1_000_000_000;
        let order = format!("ORDER BY {order}, {}", self.dialect.bytewise("uid"));
        let select = match size {
            Size::Users(count) => format!("SELECT uid {rows}\n  {order} LIMIT {}", count.min(1 << 60)),
            Size::Percent(_) => format!(
                "SELECT uid FROM (\n    SELECT uid, row_number() OVER ({order}) AS nth, COUNT(*) OVER () AS total\n    \
                 {rows}\n  ) AS ranked WHERE (nth - 1) * {BILLION} < total * {}",
                size.of(BILLION)
            ),
        };
        self.step("first", select)
    }

    fn passing(
        &mut self,
        measure: &Measure,
        test: &Test,
        when: When,
        stack: &mut Stack,
    ) -> Result<Logic<String>> {
        let values = self.values(measure, when)?;
        let nothing_passes = *test == Test::Blank
            || (values.zero_of_nothing && !matches!(test, Test::InBin { .. }) && passes_zero(test)?);
        // Users without a value have no row, so where they pass, the set is of those who fail.
        let test = self.dialect.test("v", values.subject, test, when.as_of)?;
        let not = if nothing_passes { "NOT " } else { "" };
        let holds =
            stack.holds(self.step("users", format!("SELECT uid FROM {} WHERE {not}{test}", values.step)));
        Ok(if nothing_passes { holds.negated() } else { holds })
    }

    fn values(&mut self, measure: &Measure, when: When) -> Result<Values> {
        let catalog = self.scope.snapshot.catalog();
        let subject = Subject::Value(catalog.measure_type(measure)?);
        let (table, aggregate, filter) = match catalog.library.expand(measure)? {
            Measure::DaysSince(date) => {
                return Ok(Values { subject: Subject::DaysSince, ..self.values(&date, when)? });
            }
            Measure::Attribute(column) => {
                (catalog.manifest.column(column)?.0, Aggregate::Of(Function::Latest, column), Filter::TRUE)
            }
            Measure::Aggregate { table, aggregate, filter } => {
                (catalog.manifest.table(table)?, aggregate, filter)
            }
            Measure::Named(_) => unreachable!("names have been expanded"),
        };
        let more = match aggregate {
            Aggregate::Rows => Filter::TRUE,
            Aggregate::Orders => Logic::Leaf(RowTest::Return).negated(),
            Aggregate::Of(_, column) => Filter::cell(column, Test::Blank).negated(),
        };
        let mut rows = self.rows(table, &filter.and(more), when)?;
        let mut value = self.aggregate(table, aggregate, &mut rows)?;
        if self.dialect == Dialect::Clickhouse && aggregate.is_zero_of_nothing() {
            // Its whole numbers cannot be looked for among decimals.
            value = self.dialect.rounded(&value, MAX_SCALE);
        }
        let step = self.step("values", format!("SELECT uid, {value} AS v {rows}\n  GROUP BY uid"));
        Ok(Values { step, subject, zero_of_nothing: aggregate.is_zero_of_nothing() })
    }

    fn aggregate(&mut self, table: &Table, aggregate: Aggregate, rows: &mut String) -> Result<String> {
        let dialect = self.dialect;
        let (function, column) = match (aggregate, table.roles.order) {
            (Aggregate::Of(function, column), _) => (function, table.column(column)?),
            (Aggregate::Orders, Some(order)) => {
                let order = self.column(table, order)?;
                return Ok(format!("COUNT(DISTINCT {order}) + COUNT(*) - COUNT({order})"));
            }
            _ => return Ok("COUNT(*)".to_owned()),
        };
        let cell = self.column(table, column.id)?;
        let comparable = match column.value_type {
            ValueType::Text { keep_case: true } => dialect.bytewise(&cell),
            ValueType::Text { .. } | ValueType::Tags => dialect.bytewise(&dialect.folded(&cell)),
            _ => cell.clone(),
        };
        Ok(match function {
            Function::Sum => format!("SUM({cell})"),
            Function::Count => "COUNT(*)".to_owned(),
            Function::Distinct if column.value_type == ValueType::Tags => {
                let each = dialect.each_tag(&dialect.folded(&cell));
                *rows = format!("FROM (SELECT uid, {each} AS tag {rows}) AS tags WHERE tag <> ''");
                "COUNT(DISTINCT tag)".to_owned()
            }
            Function::Distinct => format!("COUNT(DISTINCT {comparable})"),
            Function::Mean => {
                dialect.quotient((&format!("SUM({cell})"), MAX_SCALE), ("COUNT(*)", 0), MAX_SCALE)
            }
            Function::Min => format!("MIN({comparable})"),
            Function::Max => format!("MAX({comparable})"),
            _ if table.kind == TableKind::Users => format!("MAX({cell})"),
            Function::First | Function::Latest => {
                self.row_order(table)?;
                dialect.at_end(&cell, table.roles.date.is_some(), function == Function::Latest)
            }
        })
    }
}
