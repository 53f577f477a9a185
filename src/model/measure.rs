//! Measures, which give one value per user, and the filters that choose their rows.

use serde::{Deserialize, Serialize};

use super::{ColumnId, Logic, MeasureId, TableId, Test};

pub type Filter = Logic<RowTest>;

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RowTest {
    Cell(ColumnId, Test),
    /// The as-of date minus a date column.
    DaysSince(ColumnId, Test),
    Uid(Test),
    /// The row belongs to an order whose amount is negative.
    Return,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Measure {
    /// A column of a users table.
    Attribute(ColumnId),
    Aggregate {
        table: TableId,
        aggregate: Aggregate,
        filter: Filter,
    },
    /// The as-of date minus a date measure.
    DaysSince(Box<Measure>),
    Named(MeasureId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Aggregate {
    /// `COUNT(t.*)`.
    Rows,
    /// Orders that are no returns; a row without an order id is an order of its own.
    Orders,
    Of(Function, ColumnId),
}

/// Each passes over blank cells.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Function {
    Sum,
    Count,
    Distinct,
    Mean,
    Min,
    Max,
    First,
    Latest,
}

impl Measure {
    pub fn aggregate(table: TableId, aggregate: Aggregate) -> Self {
        Self::Aggregate { table, aggregate, filter: Filter::TRUE }
    }

    pub fn of(table: TableId, function: Function, column: ColumnId) -> Self {
        Self::aggregate(table, Aggregate::Of(function, column))
    }

    /// Over only those of its rows that also pass `more`. Attributes and names stay as they are.
    pub fn filtered(self, more: Filter) -> Self {
        match self {
            Self::Aggregate { table, aggregate, filter } => {
                Self::Aggregate { table, aggregate, filter: filter.and(more) }
            }
            Self::DaysSince(inner) => Self::DaysSince(Box::new(inner.filtered(more))),
            other => other,
        }
    }
}

impl Aggregate {
    /// Whether a user without a value compares as 0.
    pub fn is_zero_of_nothing(self) -> bool {
        use Function::{Count, Distinct, Sum};
        matches!(self, Self::Rows | Self::Orders | Self::Of(Sum | Count | Distinct, _))
    }
}

impl Filter {
    pub fn cell(column: ColumnId, test: Test) -> Self {
        Self::Leaf(RowTest::Cell(column, test))
    }
}
