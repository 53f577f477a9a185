//! The queries of a linked project. Each gives rows of text, whose first cell says which part of the answer they are.

use super::predicate::tree;
use super::rows::RowReader;
use super::values::UserReader;
use super::{Dialect, Writer};
use crate::engine::Scope;
use crate::model::limits::MAX_SCALE;
use crate::model::{
    ColumnId, Condition, Day, Decimal, Filter, Logic, Measure, Result, Rule, Table, ValueType,
};
use crate::plan::{Set, Values};

/// What a report needs of the server.
#[derive(Default)]
pub struct Tally<'a> {
    pub measure: Option<&'a Measure>,
    /// The values near these fractions of the way up are sent with their ranks.
    pub fractions: Vec<f64>,
    /// In millionths, or in days.
    pub edges: Vec<i128>,
    pub top: usize,
    pub by: &'a [Measure],
    pub most_groups: usize,
    /// The rows to count that have no uid, and their amount.
    pub unowned: Option<(&'a Table, Filter, Option<ColumnId>)>,
}

/// The parts of a tally, with their cells.
pub mod part {
    /// Users, those with a value, and its sum.
    pub const TOTAL: u64 = 0;
    /// A rank from 1, and the value.
    pub const RANK: u64 = 1;
    /// The bin from 0, and its users.
    pub const BIN: u64 = 2;
    /// A uid and its value.
    pub const TOP: u64 = 3;
    /// One of the highest values, and how many have it.
    pub const TIES: u64 = 4;
    /// Rows and their sum.
    pub const UNOWNED: u64 = 5;
    /// A value, its users and their sum. Each further breakdown has the next number.
    pub const BY: u64 = 6;

    /// Of an extract: a uid and its values.
    pub const MEMBER: u64 = 0;
    /// A uid.
    pub const BARRED: u64 = 1;
    /// A uid and a cell. Each further column of addresses has the next number.
    pub const ADDRESS: u64 = 2;
}

/// Rows of one width, stacked.
struct Parts {
    dialect: Dialect,
    width: usize,
    selects: Vec<String>,
}

impl Parts {
    fn add(&mut self, part: u64, cells: &[&str], from: &str) {
        let cell = |at: usize| {
            let text = cells.get(at).map_or(self.dialect.blank(ValueType::TEXT), |cell| {
                self.dialect.nullable(&self.dialect.as_text(cell))
            });
            format!(", {text} AS cell_{at}")
        };
        let cells = String::from_iter((0..self.width).map(cell));
        self.selects
            .push(format!("SELECT {} AS answer{cells} {from}", self.dialect.whole(&part.to_string())));
    }

    fn finish(self, writer: Writer) -> Result<String> {
        writer.finish(&format!("SELECT * FROM (\n{}\n) AS answers", self.selects.join("\nUNION ALL ")))
    }
}

/// A crowd's uids, barred or not.
pub fn members(scope: &Scope, crowd: &Rule, dialect: Dialect) -> Result<String> {
    let mut writer = Writer::of_linked(scope, dialect);
    let members = writer.members(&scope.planner().users(crowd)?)?;
    writer.finish(&format!("SELECT uid FROM {members}"))
}

/// The uids of a top or bottom group.
pub(crate) fn ranked(scope: &Scope, set: &Set, dialect: Dialect) -> Result<String> {
    let (mut writer, mut found) = (Writer::of_linked(scope, dialect), String::new());
    writer.membership(set, &mut |step| std::mem::replace(&mut found, step))?;
    writer.finish(&format!("SELECT uid FROM {found}"))
}

/// Each way in which users pass and fail these conditions, as a digit for each after an `x`, and how many do so.
pub fn patterns(scope: &Scope, conditions: &[&Condition], dialect: Dialect) -> Result<String> {
    let (mut writer, mut planner) = (Writer::of_linked(scope, dialect), scope.planner());
    let checks = conditions.iter().map(|condition| planner.condition(condition).map(Logic::Leaf));
    let checks = checks.collect::<Result<Vec<_>>>()?;
    let (tests, users) = writer.each_user(&planner.everyone()?, &checks)?;
    let digits = tests.iter().map(|test| format!(" || CASE WHEN {} THEN '1' ELSE '0' END", tree(test)));
    let each = format!("SELECT 'x'{} AS pattern {users}", String::from_iter(digits));
    writer.finish(&format!("SELECT pattern, COUNT(*) AS users FROM ({each}) AS patterns GROUP BY pattern"))
}

pub fn tally(scope: &Scope, crowd: &Rule, tally: &Tally, dialect: Dialect) -> Result<String> {
    let (mut writer, mut parts) =
        (Writer::of_linked(scope, dialect), Parts { dialect, width: 3, selects: Vec::new() });
    let (all, values) = writer.measured(crowd, tally.measure.into_iter().chain(tally.by))?;
    let (measure, by) = values.split_at(usize::from(tally.measure.is_some()));
    let value_type = measure.first().map(|measure| measure.value_type);
    let v = if value_type.is_some_and(ValueType::is_number) { "m_0" } else { "0" };
    let (sum, valued) = (format!("SUM({v})"), format!("FROM {all} WHERE m_0 IS NOT NULL"));
    let with_value = if measure.is_empty() { "0" } else { "COUNT(m_0)" };
    parts.add(part::TOTAL, &["COUNT(*)", with_value, &sum], &format!("FROM {all}"));
    if !tally.fractions.is_empty() {
        let is_near = tally
            .fractions
            .iter()
            .map(|fraction| format!("abs((nth - 1) - (total - 1) * {fraction:.15}) < 2"));
        let ranked = format!(
            "SELECT m_0, row_number() OVER (ORDER BY m_0) AS nth, COUNT(*) OVER () AS total {valued}"
        );
        let from = format!("FROM ({ranked}) AS ranked WHERE {}", Vec::from_iter(is_near).join(" OR "));
        parts.add(part::RANK, &["nth", "m_0"], &from);
    }
    if !tally.edges.is_empty() {
        let edge = |units: i128| match value_type {
            Some(ValueType::Date) => dialect.day_literal(Day(units as i32)),
            _ => dialect.number_literal(Decimal::new(units, MAX_SCALE)),
        };
        let bins = tally
            .edges
            .iter()
            .enumerate()
            .map(|(bin, units)| format!("WHEN m_0 <= {} THEN {bin} ", edge(*units)));
        let bin = format!("CASE {}ELSE {} END", String::from_iter(bins), tally.edges.len());
        parts.add(
            part::BIN,
            &["bin", "COUNT(*)"],
            &format!("FROM (SELECT {bin} AS bin {valued}) AS bins GROUP BY bin"),
        );
    }
    if let top @ 1.. = tally.top {
        let first =
            format!("SELECT uid, m_0 {valued} ORDER BY m_0 DESC, {} LIMIT {top}", dialect.bytewise("uid"));
        parts.add(part::TOP, &["uid", "m_0"], &format!("FROM ({first}) AS highest"));
        let tied =
            format!("SELECT m_0, COUNT(*) AS tied {valued} GROUP BY m_0 ORDER BY m_0 DESC LIMIT {top}");
        parts.add(part::TIES, &["m_0", "tied"], &format!("FROM ({tied}) AS ties"));
    }
    if let Some((table, filter, amount)) = &tally.unowned {
        let (mut reader, mut planner) = (RowReader::of(table.id), scope.planner());
        let amount = amount.map(|amount| reader.column(&mut writer, &planner.column(amount)?)).transpose()?;
        let from = reader.finish_without_uid(&mut writer, &planner.rows(table, filter)?)?;
        parts.add(part::UNOWNED, &["COUNT(*)", &format!("SUM({})", amount.as_deref().unwrap_or("0"))], &from);
    }
    for (at, by) in by.iter().enumerate() {
        let cell = format!("m_{}", measure.len() + at);
        let mut rows = format!("SELECT {cell} AS label, {v} AS amount FROM {all}");
        if by.value_type == ValueType::Tags {
            // Whoever has no tag gets an empty one, and whoever has one twice counts once.
            let tags = format!("SELECT uid, {v} AS amount, {} AS tag FROM {all}", dialect.each_tag(&cell));
            let own = format!(
                "MIN({}) AS label, MIN(amount) AS own FROM ({tags}) AS tags",
                dialect.bytewise("tag")
            );
            rows = format!(
                "SELECT label, own AS amount FROM (SELECT {own} WHERE tag <> '' GROUP BY uid, {}) AS held\n  \
                 UNION ALL SELECT NULL, {v} FROM {all} WHERE NOT ({cell} IS NOT NULL AND {})",
                dialect.folded("tag"),
                dialect.any_tag(&cell, "TRUE")
            );
        }
        let spelled = if by.value_type.is_text() { dialect.bytewise("label") } else { "label".to_owned() };
        let groups = format!(
            "SELECT MIN({spelled}) AS spelled, COUNT(*) AS users, SUM(amount) AS total FROM ({rows}) AS labelled\n  \
             GROUP BY {} ORDER BY users DESC, spelled LIMIT {}",
            dialect.comparable("label", by.value_type),
            tally.most_groups
        );
        parts.add(
            part::BY + at as u64,
            &["spelled", "users", "total"],
            &format!("FROM ({groups}) AS grouped"),
        );
    }
    parts.finish(writer)
}

/// A crowd's users with their values, and all that the gate needs: who is barred, and the cells in `addresses` of
/// the crowd, of the barred, and of whoever has a cell like theirs. One query gives it all as of one moment.
pub fn extract(
    scope: &Scope,
    crowd: &Rule,
    measures: &[Measure],
    addresses: &[ColumnId],
    dialect: Dialect,
) -> Result<String> {
    let mut writer = Writer::of_linked(scope, dialect);
    let mut parts = Parts { dialect, width: 1 + measures.len().max(1), selects: Vec::new() };
    let (all, _) = writer.measured(crowd, measures)?;
    let cells =
        Vec::from_iter(["uid".to_owned()].into_iter().chain((0..measures.len()).map(|at| format!("m_{at}"))));
    parts.add(part::MEMBER, &Vec::from_iter(cells.iter().map(String::as_str)), &format!("FROM {all}"));

    // The server still has the addresses of those who were barred and then forgotten.
    writer.lacks_forgotten = false;
    writer.printed.clear();
    let barred = writer.barred().map_err(crate::contact::undecidable)?;
    barred.iter().for_each(|barred| parts.add(part::BARRED, &["uid"], &format!("FROM {barred}")));
    for (at, column) in addresses.iter().enumerate() {
        let held = writer.written(*column)?;
        let of = |users: &str| {
            format!("FROM {held} WHERE {}", dialect.is_in("uid", &format!("SELECT uid FROM {users}")))
        };
        parts.add(part::ADDRESS + at as u64, &["uid", "written"], &of(&all));
        if let Some(barred) = &barred {
            let lower = dialect.lower("written");
            let is_alike = dialect.is_in(&lower, &format!("SELECT {lower} {}", of(barred)));
            parts.add(
                part::ADDRESS + at as u64,
                &["uid", "written"],
                &format!("FROM {held} WHERE {is_alike}"),
            );
        }
    }
    parts.finish(writer)
}

/// Each uid of a crowd with each of its cells in a column.
pub fn cells(scope: &Scope, crowd: &Rule, column: ColumnId, dialect: Dialect) -> Result<String> {
    let mut writer = Writer::of_linked(scope, dialect);
    let mut parts = Parts { dialect, width: 2, selects: Vec::new() };
    let (members, held) = (writer.members(&scope.planner().users(crowd)?)?, writer.written(column)?);
    let is_member = dialect.is_in("uid", &format!("SELECT uid FROM {members}"));
    parts.add(part::ADDRESS, &["uid", "written"], &format!("FROM {held} WHERE {is_member}"));
    parts.finish(writer)
}

impl<'a> Writer<'a> {
    fn of_linked(scope: &'a Scope, dialect: Dialect) -> Self {
        Self { lacks_forgotten: true, ..Self::new(scope, dialect) }
    }

    /// A step with each uid and its cells in a column, as `written`, whether their rows count or not.
    fn written(&mut self, column: ColumnId) -> Result<String> {
        let (table, mut planner) = (self.scope.snapshot.manifest.column(column)?.0, self.scope.planner());
        let mut reader = RowReader::of(table.id);
        let cells = planner.written_column(column)?;
        let written = self.spelled_as_text(&cells).map(|cell| reader.read(cell))?;
        let rows = planner.any_rows(table, &Filter::TRUE)?;
        let from = reader.finish(self, &rows, Some(format!("{written} IS NOT NULL")))?;
        Ok(self.step("written", format!("SELECT DISTINCT uid, {written} AS written {from}")))
    }

    /// A step with each member's uid and their values, as `m_0` and so on.
    fn measured<'m>(
        &mut self,
        crowd: &Rule,
        measures: impl IntoIterator<Item = &'m Measure>,
    ) -> Result<(String, Vec<Values>)> {
        let (mut planner, mut reader) = (self.scope.planner(), UserReader::default());
        let members = self.members(&planner.users(crowd)?)?;
        let (mut cells, mut plans) = (String::new(), Vec::new());
        for (at, measure) in measures.into_iter().enumerate() {
            let values = planner.measure(measure)?.shown;
            let cell = self.formula(&mut reader, &values)?;
            // A bare literal has no type in PostgreSQL, and cannot be grouped by.
            let cell = if values.value_type.is_text() { self.dialect.as_text(&cell) } else { cell };
            cells += &format!(", {} AS m_{at}", self.dialect.nullable(&cell));
            plans.push(values);
        }
        let select = format!("SELECT uid{cells} {}", reader.finish(self.dialect, &members));
        Ok((self.step("measured", select), plans))
    }
}
