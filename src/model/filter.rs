//! Filters and formulas on rows. Each can hold the other.

use serde::{Deserialize, Serialize};

use super::{ColumnId, Comparison, DateFunction, Expression, Logic, Result, Test, ValueType};

pub type Filter = Logic<RowTest>;

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RowTest {
    Cell(ColumnId, Test),
    /// The as-of date minus a date column.
    DaysSince(ColumnId, Test),
    /// Any other formula; see [`Filter::test`].
    Formula(Formula, Test),
    /// One formula against another. It fails where either is blank.
    Versus(Formula, Comparison, Formula),
    Uid(Test),
    /// The row belongs to an order whose amount is negative.
    Return,
}

impl Filter {
    pub fn cell(column: ColumnId, test: Test) -> Self {
        Self::Leaf(RowTest::Cell(column, test))
    }

    pub fn test(formula: Formula, test: Test) -> Self {
        Self::Leaf(RowTest::of(formula, test))
    }
}

impl RowTest {
    /// A test on any formula, in its plainest form.
    pub fn of(formula: Formula, test: Test) -> Self {
        let counted_since = match &formula {
            Expression::OfDate(DateFunction::DaysSince, date) => date.as_column(),
            _ => None,
        };
        match (formula.as_column(), counted_since) {
            (Some(column), _) => Self::Cell(column, test),
            (_, Some(date)) => Self::DaysSince(date, test),
            (None, None) => Self::Formula(formula, test),
        }
    }
}

/// A value for each row.
pub type Formula = Expression<RowValue, RowTest>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RowValue {
    Column(ColumnId),
    /// Of the table's own date, which alone keeps its time of day.
    Hour(ColumnId),
    /// The place of the row's order among its user's orders that count. A return has none.
    NthOrder,
    DaysSinceFirstOrder,
}

impl Formula {
    pub fn column(column: ColumnId) -> Self {
        Self::Term(RowValue::Column(column))
    }

    pub fn as_column(&self) -> Option<ColumnId> {
        if let Self::Term(RowValue::Column(column)) = self { Some(*column) } else { None }
    }

    /// The type of its values, given those of the columns.
    pub fn type_given(&self, type_of: &dyn Fn(ColumnId) -> Result<ValueType>) -> Result<ValueType> {
        self.value_type(&mut |term| match term {
            RowValue::Column(column) => type_of(*column),
            RowValue::Hour(_) | RowValue::NthOrder | RowValue::DaysSinceFirstOrder => Ok(ValueType::COUNT),
        })
    }
}
