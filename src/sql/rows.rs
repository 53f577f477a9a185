//! The nodes of a plan that are on rows: cells, and choices of rows.

use std::hash::Hash;

use super::formula::Reader;
use super::layers::Cell;
use super::predicate::tree;
use super::{Dialect, Writer};
use crate::model::limits::{self, MAX_SCALE};
use crate::model::{Join, Logic, Result, TableId};
use crate::plan::{Cells, OfRow, Rows, Step};
use crate::table::Key;

/// Reads one table's columns, and so learns which of its layers has them all.
pub struct RowReader {
    table: TableId,
    level: usize,
}

impl RowReader {
    pub fn of(table: TableId) -> Self {
        Self { table, level: 1 }
    }

    pub fn read(&mut self, cell: Cell) -> String {
        self.level = self.level.max(cell.level);
        cell.text
    }

    pub fn column(&mut self, writer: &mut Writer, cells: &Cells) -> Result<String> {
        writer.cell(cells).map(|cell| self.read(cell))
    }

    /// Makes `place` readable, and `moment` too if there is one.
    pub fn order_rows(&mut self, writer: &mut Writer) -> Result<bool> {
        self.read(writer.layers.place(self.table));
        Ok(writer.moment(self.table)?.map(|moment| self.read(moment)).is_some())
    }

    /// That a row has a uid and is one of `rows`, part by part.
    fn tests(&mut self, writer: &mut Writer, rows: &Rows) -> Result<Vec<Logic<String>>> {
        let mut tests = vec![Logic::Leaf(format!("{} IS NOT NULL", self.read(writer.uid(self.table)?)))];
        if let Some(days) = &rows.days {
            let date = self.column(writer, &days.date)?;
            let within = writer.dialect.within_days(&date, &[days.first.unwrap_or(i128::MIN)..=days.last]);
            let undated = if days.first.is_none() { "IS NULL OR" } else { "IS NOT NULL AND" };
            tests.push(Logic::Leaf(format!("({date} {undated} {within})")));
        }
        tests.extend(writer.logic(self, &rows.rest)?.into_conjuncts());
        Ok(tests)
    }

    fn holds(&mut self, writer: &mut Writer, rows: &Rows) -> Result<String> {
        Ok(tree(&Logic::join(Join::All, self.tests(writer, rows)?)))
    }

    /// `FROM … WHERE …` for those of `rows` that have a uid and pass `more`, with all that has been read.
    pub fn finish(mut self, writer: &mut Writer, rows: &Rows, more: Option<String>) -> Result<String> {
        let tests = Vec::from_iter(self.tests(writer, rows)?.iter().map(tree).chain(more));
        Ok(format!(
            "FROM {}\n  WHERE {}",
            writer.layers.step(self.table, self.level),
            tests.join("\n    AND ")
        ))
    }

    /// The same for those that have none.
    pub fn finish_without_uid(mut self, writer: &mut Writer, rows: &Rows) -> Result<String> {
        let mut tests = self.tests(writer, rows)?;
        tests[0] = tests[0].clone().negated();
        Ok(format!(
            "FROM {} WHERE {}",
            writer.layers.step(self.table, self.level),
            tree(&Logic::join(Join::All, tests))
        ))
    }

    /// Makes a column of an expression on what has been read.
    pub fn output(&mut self, writer: &mut Writer, what: &str, text: String) -> Cell {
        let name = writer.layers.new_name(what);
        let column = writer.layers.output(self.table, &name, Cell { text, level: self.level });
        self.level = column.level;
        column
    }
}

impl Reader for RowReader {
    type Input = OfRow;

    fn input(&mut self, writer: &mut Writer, cells: &Cells, _: &OfRow) -> Result<String> {
        self.column(writer, cells)
    }

    fn read_uid(&mut self, writer: &mut Writer) -> Result<()> {
        writer.uid(self.table).map(|uid| drop(self.read(uid)))
    }

    fn is_among(&mut self, dialect: Dialect, step: String) -> String {
        format!("({})", dialect.is_in("uid", &format!("SELECT uid FROM {step}")))
    }
}

impl Writer<'_> {
    pub(super) fn own_cell(
        &mut self,
        what: impl Hash,
        make: impl FnOnce(&mut Self) -> Result<Cell>,
    ) -> Result<Cell> {
        let key = Key::of(what);
        if let Some(cell) = self.cells.get(&key) {
            return Ok(cell.clone());
        }
        let cell = limits::with_stack(|| make(self))?;
        self.cells.insert(key, cell.clone());
        Ok(cell)
    }

    /// The column that has these cells. A number has all the decimals that a column can have.
    pub(super) fn cell(&mut self, cells: &Cells) -> Result<Cell> {
        let Step::Input(input) = &cells.step else {
            unreachable!("a whole formula on rows is planned as an input")
        };
        self.own_cell(cells, |writer| writer.new_cell(input))
    }

    fn new_cell(&mut self, input: &OfRow) -> Result<Cell> {
        let (dialect, manifest) = (self.dialect, &self.scope.snapshot.manifest);
        match input {
            OfRow::Column(_, column, _) => self.stored(*column),
            // Whatever compares such text folds its case.
            OfRow::Merged(written) => self.cell(written),
            OfRow::LookedUp { tables: [table, lookup], key, own_key, found } => {
                let found = self.cell(found)?;
                self.looked_up((*table, key), (*lookup, own_key), found)
            }
            OfRow::Computed { rows, formula, .. } => {
                let mut reader = RowReader::of(rows.table);
                let result = self.formula(&mut reader, formula)?;
                Ok(reader.output(self, "computed", result))
            }
            OfRow::Hour(rows) => {
                let mut reader = RowReader::of(rows.table);
                manifest.table(rows.table)?.needed_date()?;
                self.moment(rows.table)?.map(|moment| reader.read(moment));
                Ok(reader.output(self, "hour", dialect.rounded(&dialect.hour("moment"), MAX_SCALE)))
            }
            OfRow::Time { rows, date, clock, offsets } => self.time(rows.table, date, *clock, offsets),
            OfRow::Spelled { table, cells, keeps_case } => {
                let mut reader = RowReader::of(*table);
                let spelled = reader.read(self.spelled(cells)?);
                Ok(reader.output(
                    self,
                    "spelled",
                    if *keeps_case { spelled } else { dialect.folded(&spelled) },
                ))
            }
            OfRow::Return { rows, order, amount, date } => self.is_return(rows, order, amount, date.as_ref()),
            OfRow::NthOrder { purchases, order } => self.nth_order(purchases, order.as_ref()),
            OfRow::FirstOrderDay { purchases, date } => {
                let mut reader = RowReader::of(purchases.stored.table);
                let (date, counts) = (reader.column(self, date)?, reader.holds(self, purchases)?);
                let first = format!("MIN(CASE WHEN {counts} THEN {date} END) OVER (PARTITION BY uid)");
                Ok(reader.output(self, "first_order", first))
            }
        }
    }

    /// Keys match by their spelling, so that `42` in a number column finds `42` in a text one.
    fn spelled(&mut self, key: &Cells) -> Result<Cell> {
        let dialect = self.dialect;
        Ok(self.spelled_as_text(key)?.map(|text| dialect.key(text)))
    }

    pub(super) fn spelled_as_text(&mut self, cells: &Cells) -> Result<Cell> {
        let dialect = self.dialect;
        let text = self.cell(cells)?.map(|cell| dialect.text(cell));
        Ok(if cells.value_type.is_number() {
            text.map(|text| dialect.without_last_zeros(text))
        } else {
            text
        })
    }

    pub(super) fn looked_up(
        &mut self,
        key: (TableId, &Cells),
        own_key: (TableId, &Cells),
        found: Cell,
    ) -> Result<Cell> {
        let dialect = self.dialect;
        let (key, own_key) = ((key.0, self.spelled(key.1)?), (own_key.0, self.spelled(own_key.1)?));
        Ok(self.layers.look_up(key, own_key, found.map(|found| dialect.nullable(found))))
    }

    fn is_return(
        &mut self,
        rows: &Rows,
        order: &Cells,
        amount: &Cells,
        date: Option<&Cells>,
    ) -> Result<Cell> {
        let mut reader = RowReader::of(rows.stored.table);
        let (order, amount) = (reader.column(self, order)?, reader.column(self, amount)?);
        let (counts, of_order) = (reader.holds(self, rows)?, format!("OVER (PARTITION BY uid, {order})"));
        let mut is_later_refund = "1 = 0".to_owned();
        if let Some(date) = date {
            let date = reader.column(self, date)?;
            let first_day = reader.output(
                self,
                "order_day",
                format!("MIN(CASE WHEN {counts} THEN {date} END) {of_order}"),
            );
            is_later_refund = format!("{amount} < 0 AND {date} > {}", first_day.text);
        }
        let total =
            format!("SUM(CASE WHEN {is_later_refund} THEN NULL WHEN {counts} THEN {amount} END) {of_order}");
        let total = format!("CASE WHEN {order} IS NULL OR {is_later_refund} THEN {amount} ELSE {total} END");
        Ok(reader.output(self, "is_return", format!("CASE WHEN {total} < 0 THEN 1 END")))
    }

    fn nth_order(&mut self, purchases: &Rows, order: Option<&Cells>) -> Result<Cell> {
        let mut reader = RowReader::of(purchases.stored.table);
        let moment = if reader.order_rows(self)? { "moment NULLS FIRST, " } else { "" };
        let counts = reader.holds(self, purchases)?;
        let row = format!(
            "CASE WHEN {counts} THEN row_number() OVER (PARTITION BY uid ORDER BY {moment}place) END"
        );
        let mut first = reader.output(self, "purchase", row).text;
        if let Some(order) = order {
            let order = reader.column(self, order)?;
            let of_order = format!("MIN({first}) OVER (PARTITION BY uid, {order})");
            let row =
                format!("CASE WHEN {order} IS NULL OR {first} IS NULL THEN {first} ELSE {of_order} END");
            first = reader.output(self, "first_row", row).text;
        }
        let rank = format!("dense_rank() OVER (PARTITION BY uid ORDER BY {first} NULLS LAST)");
        let nth = self.dialect.rounded(&format!("CASE WHEN {first} IS NOT NULL THEN {rank} END"), MAX_SCALE);
        Ok(reader.output(self, "nth_order", nth))
    }
}
