//! Measures, which give one value per user, and the filters that choose their rows.

use super::{Aggregate, ColumnId, Filter, Formula, Function, Measure, Operator, TableId, UserFormula};

impl Measure {
    pub fn aggregate(table: TableId, aggregate: Aggregate) -> Self {
        Self::Aggregate { table, aggregate, filter: Filter::TRUE }
    }

    pub fn of(table: TableId, function: Function, column: ColumnId) -> Self {
        Self::aggregate(table, Aggregate::Of(function, column))
    }

    pub fn of_rows(table: TableId, function: Function, formula: Formula) -> Self {
        match formula.as_column() {
            Some(column) => Self::of(table, function, column),
            None => Self::OfRows { table, function, formula: Box::new(formula), filter: Filter::TRUE },
        }
    }

    /// A step of arithmetic, such as a share of a whole or the change from a value before.
    pub fn apply(self, operator: Operator, right: Self) -> Self {
        UserFormula::from(self).apply(operator, right.into()).into()
    }

    /// Over only those of its rows that also pass `more`. What is no aggregate stays as it is.
    pub fn filtered(self, more: Filter) -> Self {
        match self {
            Self::Aggregate { table, aggregate, filter } => {
                Self::Aggregate { table, aggregate, filter: filter.and(more) }
            }
            Self::DaysSince(inner) => Self::DaysSince(Box::new(inner.filtered(more))),
            Self::OfRows { table, function, formula, filter } => {
                Self::OfRows { table, function, formula, filter: filter.and(more) }
            }
            Self::Attribute(_)
            | Self::Named(_)
            | Self::Formula(_)
            | Self::Score(_)
            | Self::Segment(_)
            | Self::Steps(..) => self,
        }
    }
}
