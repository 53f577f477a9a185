//! Sequences: one thing done after another, in one table or across several.

use serde::{Deserialize, Serialize};

use super::{ColumnId, Filter, MILLIS_PER_DAY, TableId};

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

    /// The same, for chains whose first row also passes `filter`.
    pub fn beginning(mut self, filter: Filter) -> Self {
        if let Some(first) = self.steps.first_mut() {
            first.filter = filter.and(std::mem::take(&mut first.filter));
        }
        self
    }
}
