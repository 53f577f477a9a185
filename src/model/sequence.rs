//! Sequences: one thing done after another, in one table or across several.

use serde::{Deserialize, Serialize};

use super::{
    ColumnId, Comparison, Condition, Error, Filter, Logic, Manifest, Measure, Result, RowTest, Rule, Table,
    TableId, TableKind, Test, Value, ValueType, limits, same_name, text,
};

pub const MILLIS_PER_DAY: i64 = 86_400_000;

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Sequence {
    pub steps: Vec<SequenceStep>,
    /// A column of each of the steps' tables, which a chain keeps to one value of. Or none at all.
    pub same: Vec<ColumnId>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct SequenceStep {
    pub table: TableId,
    pub filter: Filter,
    /// Strictly later than the step before, and not at the same time.
    pub later: bool,
}

/// How long after its first row a chain's last may come.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct TimeLimit {
    pub length: u32,
    pub unit: TimeUnit,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TimeUnit {
    Minute,
    Hour,
    /// 24 hours.
    Day,
}

impl TimeUnit {
    pub const ALL: [Self; 3] = [Self::Minute, Self::Hour, Self::Day];

    pub fn name(self) -> &'static str {
        match self {
            Self::Minute => "minute",
            Self::Hour => "hour",
            Self::Day => "day",
        }
    }

    pub fn millis(self) -> i64 {
        match self {
            Self::Minute => 60_000,
            Self::Hour => 3_600_000,
            Self::Day => MILLIS_PER_DAY,
        }
    }
}

impl TimeLimit {
    pub fn days(length: u32) -> Self {
        Self { length, unit: TimeUnit::Day }
    }

    pub fn millis(self) -> i64 {
        i64::from(self.length) * self.unit.millis()
    }
}

impl SequenceStep {
    pub fn new(table: TableId, filter: Filter) -> Self {
        Self { table, filter, later: false }
    }

    pub fn later(self) -> Self {
        Self { later: true, ..self }
    }
}

impl Sequence {
    pub fn new(steps: impl IntoIterator<Item = SequenceStep>) -> Self {
        Self { steps: Vec::from_iter(steps), same: Vec::new() }
    }

    /// The number of steps that each user has done.
    pub fn within(&self, limit: TimeLimit) -> Measure {
        Measure::Steps(limit, Box::new(self.clone()))
    }

    /// Passes those who did so many of its steps, or more.
    pub fn done(&self, steps: usize, limit: TimeLimit) -> Rule {
        Rule::test(self.within(limit), Test::Compare(Comparison::AtLeast, Value::number(steps as u64)))
    }

    /// Passes those with a row of the first step that no row of the second follows.
    pub fn not_followed(self) -> Rule {
        Logic::Leaf(Condition::NotFollowed(Box::new(self)))
    }

    /// The same, for chains whose first row also passes `filter`.
    pub fn beginning(mut self, filter: Filter) -> Self {
        if let Some(first) = self.steps.first_mut() {
            first.filter = filter.and(std::mem::take(&mut first.filter));
        }
        self
    }

    /// Makes a step `LATER` where one row, or one order, could fill both it and the step before.
    pub fn keep_apart(&mut self, step: usize, manifest: &Manifest) {
        let (before, Some(own)) =
            (step.checked_sub(1).and_then(|at| self.steps.get(at)), self.steps.get(step))
        else {
            return;
        };
        let could_share = |(before, table): (&SequenceStep, &Table)| {
            table.roles.order.is_some() || !name_other_values(&before.filter, &own.filter, table)
        };
        let before = before.filter(|before| before.table == own.table);
        self.steps[step].later = before.zip(manifest.table(own.table).ok()).is_some_and(could_share);
    }

    /// Each once, in the order of the steps.
    pub fn tables<'a>(&self, manifest: &'a Manifest) -> Result<Vec<&'a Table>> {
        let mut tables: Vec<&Table> = Vec::new();
        for step in &self.steps {
            if tables.iter().all(|known| known.id != step.table) {
                tables.push(manifest.table(step.table)?);
            }
        }
        Ok(tables)
    }

    /// The column of this name in each table.
    pub fn columns_named(&self, name: &str, manifest: &Manifest) -> Result<Vec<ColumnId>> {
        let column = |table: &Table| {
            let lacking =
                |error| Error::invalid(format!("SAME needs this column in every step, and {error}"));
            text::find_column(name, table).map_err(lacking)
        };
        self.tables(manifest)?.into_iter().map(column).collect()
    }

    /// Its column of `same`, if a chain is kept to one value.
    pub fn same_in(&self, table: &Table) -> Result<Option<ColumnId>> {
        match table.columns.iter().find(|column| self.same.contains(&column.id)) {
            None if self.same.is_empty() => Ok(None),
            None => Err(Error::invalid(format!(
                "SAME needs a column in every step, and has none of {}",
                table.name
            ))),
            Some(column) if column.value_type == ValueType::Tags => Err(Error::invalid(format!(
                "SAME needs one value on each row, and {} holds tags",
                column.name
            ))),
            Some(column) => Ok(Some(column.id)),
        }
    }

    /// Refuses what can make no chain.
    pub fn check(&self, manifest: &Manifest) -> Result<()> {
        limits::check("the number of steps", self.steps.len(), limits::MAX_STEPS)?;
        match self.steps.first() {
            None => return Err(Error::invalid("a sequence needs a step")),
            Some(first) if first.later => {
                return Err(Error::invalid("the first step has none to be LATER than"));
            }
            Some(_) => {}
        }
        for table in self.tables(manifest)? {
            table.check_has_steps()?;
            self.same_in(table)?;
        }
        Ok(())
    }
}

/// Whether each filter lists values of one column, and the two have none in common.
fn name_other_values(one: &Filter, other: &Filter, table: &Table) -> bool {
    let listed = |filter: &Filter| {
        let values = |part: Filter| match part {
            Logic::Leaf(RowTest::Cell(column, Test::In(values))) => Some((column, values)),
            Logic::Leaf(RowTest::Cell(column, Test::Compare(Comparison::Equal, value))) => {
                Some((column, vec![value]))
            }
            _ => None,
        };
        Vec::from_iter(filter.clone().into_conjuncts().into_iter().filter_map(values))
    };
    let (theirs, is_same) =
        (listed(other), |a: &Value, b: &Value| a == b || same_name(&a.to_string(), &b.to_string()));
    listed(one).into_iter().any(|(column, own)| {
        let is_apart = |(id, values): &(ColumnId, Vec<Value>)| {
            *id == column && !own.iter().any(|a| values.iter().any(|b| is_same(a, b)))
        };
        table.column(column).is_ok_and(|column| column.value_type != ValueType::Tags)
            && theirs.iter().any(is_apart)
    })
}

impl Table {
    /// "Bought", or where nothing is sold, any row.
    pub fn any_step(&self) -> SequenceStep {
        SequenceStep::new(self.id, self.purchases())
    }

    pub fn check_has_steps(&self) -> Result<()> {
        if self.kind == TableKind::Activity && self.roles.date.is_some() {
            return Ok(());
        }
        let lack =
            if self.kind == TableKind::Activity { "has no date column" } else { "is no activity table" };
        Err(Error::invalid(format!("a step needs rows with dates, and {} {lack}", self.name)))
    }

    /// Whether any of its rows has a time of day other than midnight.
    pub fn has_times(&self) -> bool {
        self.runs
            .iter()
            .flat_map(|run| &run.segments)
            .any(|segment| segment.times.is_some() && !segment.is_all_midnight)
    }
}

impl Condition {
    /// Its sequence, where it asks for all of the steps.
    pub fn as_all_steps(&self) -> Option<(TimeLimit, &Sequence)> {
        let Self::Measure(Measure::Steps(limit, sequence), Test::Compare(comparison, bound)) = self else {
            return None;
        };
        let is_all = *bound == Value::number(sequence.steps.len() as u64);
        (is_all && matches!(comparison, Comparison::Equal | Comparison::AtLeast))
            .then_some((*limit, sequence))
    }
}
