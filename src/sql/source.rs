//! A table as the first step of a query: its uid and the columns in use, cleaned, computed and looked up.

use std::collections::BTreeMap;

use super::Writer;
use super::predicate::one_of;
use crate::model::limits::{self, MAX_DEPTH, MAX_SCALE};
use crate::model::{
    ColumnId, Error, Formula, Operator, Origin, Result, STEP_SCALE, Table, TableId, TableKind, ValueType,
    fold_case,
};

const PLACE: &str = "place";
/// Computed columns are written out in full wherever another uses them.
const MAX_FORMULA_BYTES: usize = 1 << 20;

#[derive(Default)]
pub struct Source {
    /// Each output's name and expression.
    outputs: BTreeMap<String, String>,
    /// Each joined lookup table, and the expression that finds its key.
    joins: Vec<(TableId, String)>,
}

impl Writer<'_> {
    /// The name of a table's step.
    pub(super) fn source(&mut self, table: &Table, depth: usize) -> Result<String> {
        if let std::collections::btree_map::Entry::Vacant(entry) = self.sources.entry(table.id) {
            entry.insert(Source::default());
            let uid = self.uid(table, depth)?;
            self.output(table, "uid", uid);
        }
        Ok(self.source_name(table.id))
    }

    fn source_name(&self, table: TableId) -> String {
        format!("{}table_{}", self.prefix, table.0)
    }

    fn output(&mut self, table: &Table, name: &str, expression: String) -> String {
        self.sources.entry(table.id).or_default().outputs.insert(name.to_owned(), expression);
        name.to_owned()
    }

    /// In a lookup table, the key.
    fn uid(&mut self, table: &Table, depth: usize) -> Result<String> {
        let dialect = self.dialect;
        let cell = match (table.roles.key.filter(|_| table.kind == TableKind::Lookup), table.recipe.uid_from)
        {
            (Some(key), _) => self.raw(table, key, depth)?,
            (_, Some(from)) => self.looked_up(table, from.key, from.column, depth)?,
            _ => format!("source.{}", dialect.identifier(&table.roles.uid)),
        };
        let text = dialect.text(&cell);
        if table.recipe.answers.no_uid.is_empty() {
            return Ok(dialect.key(&text));
        }
        let placeholders = table.recipe.answers.no_uid.iter().map(|uid| dialect.literal(&fold_case(uid)));
        let uid = dialect.key(&text);
        Ok(format!("CASE WHEN {} THEN NULL ELSE {uid} END", one_of(&dialect.lower(&uid), placeholders)))
    }

    /// The name under which a table's step gives a column.
    pub(super) fn column(&mut self, table: &Table, id: ColumnId) -> Result<String> {
        let expression = self.cleaned(table, id, 0)?;
        let name = fold_case(&table.column(id)?.name);
        let hint =
            String::from_iter(name.chars().filter(|c| c.is_ascii_alphanumeric() || *c == '_').take(20));
        Ok(self.output(table, &format!("c{}_{hint}", id.0), expression))
    }

    /// Gives a table's step `place` and, if it is dated, `moment`: the order of its rows.
    pub(super) fn row_order(&mut self, table: &Table) -> Result<()> {
        self.output(table, PLACE, format!("source.{}{PLACE}", self.prefix));
        if let Some(date) = table.roles.date {
            let moment = self.raw(table, date, 0)?;
            self.output(table, "moment", moment);
        }
        Ok(())
    }

    fn cleaned(&mut self, table: &Table, id: ColumnId, depth: usize) -> Result<String> {
        let (dialect, column) = (self.dialect, table.column(id)?);
        let cell = self.raw(table, id, depth)?;
        Ok(match column.value_type {
            _ if matches!(column.origin, Origin::Computed(_)) => cell,
            ValueType::Number { .. } => dialect.number(&cell),
            ValueType::Date => dialect.day(&cell),
            ValueType::Tags => dialect.tag_list(&dialect.text(&cell)),
            _ if table.roles.order == Some(id) => dialect.key(&dialect.text(&cell)),
            _ => dialect.text(&cell),
        })
    }

    /// A cell in whatever type the warehouse gives it.
    fn raw(&mut self, table: &Table, id: ColumnId, depth: usize) -> Result<String> {
        limits::check("a chain of computed or looked-up columns", depth, MAX_DEPTH)?;
        let column = table.column(id)?;
        match (&column.origin, table.recipe.date_from.filter(|_| table.roles.date == Some(id))) {
            (Origin::Stored, Some(from)) => self.looked_up(table, from.key, from.column, depth),
            (Origin::Stored, None) => Ok(format!("source.{}", self.dialect.identifier(&column.name))),
            (Origin::LookedUp { key, column }, _) => self.looked_up(table, *key, *column, depth),
            (Origin::Computed(formula), _) => {
                let (result, _) = self.formula(table, formula, depth + 1)?;
                Ok(self.dialect.rounded(&result, MAX_SCALE))
            }
        }
    }

    fn looked_up(&mut self, table: &Table, key: ColumnId, column: ColumnId, depth: usize) -> Result<String> {
        let (lookup, _) = self.scope.snapshot.manifest.column(column)?;
        self.source(lookup, depth + 1)?;
        let cell = self.raw(lookup, column, depth + 1)?;
        // ClickHouse fills an unmatched row with zeros, unless a column can be NULL.
        let cell =
            if self.dialect == super::Dialect::Clickhouse { format!("toNullable({cell})") } else { cell };
        let name = self.output(lookup, &format!("found_{}", column.0), cell);
        let key = self.raw(table, key, depth + 1)?;
        let join = (lookup.id, self.dialect.key(&self.dialect.text(&key)));
        let joins = &mut self.sources.entry(table.id).or_default().joins;
        let index = joins.iter().position(|known| *known == join).unwrap_or_else(|| {
            joins.push(join);
            joins.len() - 1
        });
        Ok(format!("lookup_{index}.{name}"))
    }

    /// The expression and its decimals.
    fn formula(&mut self, table: &Table, formula: &Formula, depth: usize) -> Result<(String, u8)> {
        let dialect = self.dialect;
        let (left, operator, right) = match formula {
            Formula::Column(column) => return Ok((self.cleaned(table, *column, depth)?, MAX_SCALE)),
            Formula::Number(number) => {
                let scale = number.scale().min(STEP_SCALE);
                return Ok((dialect.rounded(&dialect.number_literal(*number), scale), scale));
            }
            Formula::Apply(left, operator, right) => (left, operator, right),
        };
        let ((a, a_scale), (b, b_scale)) =
            (self.formula(table, left, depth)?, self.formula(table, right, depth)?);
        limits::check("the length of a formula in SQL", a.len() + b.len(), MAX_FORMULA_BYTES)?;
        Ok(match operator {
            Operator::Divide => (dialect.quotient((&a, a_scale), (&b, b_scale), STEP_SCALE), STEP_SCALE),
            Operator::Multiply if a_scale + b_scale <= STEP_SCALE => {
                (format!("({a} * {b})"), a_scale + b_scale)
            }
            Operator::Multiply => (dialect.rounded(&format!("{a} * {b}"), STEP_SCALE), STEP_SCALE),
            Operator::Add | Operator::Subtract => {
                // DuckDB would bring unlike terms to the one with fewer decimals.
                let scale = a_scale.max(b_scale);
                let b = if *operator == Operator::Add { b } else { format!("-{b}") };
                (dialect.sum_of_cells(&dialect.rounded(&a, scale), &dialect.rounded(&b, scale)), scale)
            }
        })
    }

    /// Each table's step, after those of the lookups that it joins.
    pub(super) fn source_steps(&self) -> Result<Vec<(String, String)>> {
        let (mut done, mut steps) = (Vec::new(), Vec::new());
        while done.len() < self.sources.len() {
            let is_ready = |id, source: &Source| {
                !done.contains(id) && source.joins.iter().all(|join| done.contains(&join.0))
            };
            let ready = self.sources.iter().find(|(id, source)| is_ready(*id, source));
            let (id, source) =
                ready.ok_or_else(|| Error::invalid("the lookup tables lead round in a circle"))?;
            let outputs =
                Vec::from_iter(source.outputs.iter().map(|(name, cell)| format!("{cell} AS {name}")));
            let mut table = self.dialect.identifier(&self.scope.snapshot.manifest.table(*id)?.name);
            if source.outputs.contains_key(PLACE) {
                // Before any join can reorder the rows.
                table = format!("(SELECT *, row_number() OVER () AS {}{PLACE} FROM {table})", self.prefix);
            }
            let mut select = format!("SELECT {}\n  FROM {table} AS source", outputs.join(",\n    "));
            for (index, (lookup, key)) in source.joins.iter().enumerate() {
                let lookup = self.source_name(*lookup);
                select += &format!("\n  LEFT JOIN {lookup} AS lookup_{index} ON {key} = lookup_{index}.uid");
            }
            done.push(*id);
            steps.push((self.source_name(*id), select));
        }
        Ok(steps)
    }
}
