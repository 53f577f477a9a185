//! Measures, which give one value per user, and the filters that choose their rows.

use serde::{Deserialize, Serialize};

use super::{
    ColumnId, Comparison, DateFunction, Expression, Formula, Logic, MeasureId, Operator, Score, Sequence,
    TableId, Test, TimeLimit, UserFormula, ValueType, limits,
};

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
    /// An aggregate of a formula that is more than a column; see [`Measure::of_rows`].
    OfRows {
        table: TableId,
        function: Function,
        formula: Box<Formula>,
        filter: Filter,
    },
    /// The as-of date minus a date measure.
    DaysSince(Box<Measure>),
    Named(MeasureId),
    /// Never a lone term; see [`Measure::from`].
    Formula(Box<UserFormula>),
    Score(Score),
    /// The name of RFM's segment for a recency score and another.
    Segment(Box<[Measure; 2]>),
    /// The length of the user's longest chain: one row for each step in turn, from any start.
    Steps(TimeLimit, Box<Sequence>),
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
    /// The value with the highest sum of the table's amount, or else the most rows. Ties go to the lowest.
    Favourite,
}

impl Function {
    /// The type that it gives for cells of a type; `None` where it cannot take them.
    pub fn result(self, cells: ValueType) -> Option<ValueType> {
        match self {
            Self::Count | Self::Distinct => Some(ValueType::COUNT),
            Self::Sum => cells.is_number().then_some(cells),
            Self::Mean => cells.is_number().then_some(ValueType::Number { scale: limits::MAX_SCALE }),
            Self::Favourite if cells == ValueType::Tags => Some(ValueType::TEXT),
            Self::Min | Self::Max | Self::First | Self::Latest | Self::Favourite => Some(cells),
        }
    }

    /// Whether a user without a value compares as 0.
    pub fn is_zero_of_nothing(self) -> bool {
        matches!(self, Self::Sum | Self::Count | Self::Distinct)
    }
}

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

impl Aggregate {
    /// Whether a user without a value compares as 0.
    pub fn is_zero_of_nothing(self) -> bool {
        match self {
            Self::Rows | Self::Orders => true,
            Self::Of(function, _) => function.is_zero_of_nothing(),
        }
    }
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
