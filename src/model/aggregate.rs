//! The ways in which a user's rows give one value.

use serde::{Deserialize, Serialize};

use super::{ColumnId, ValueType, limits};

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

impl Aggregate {
    /// Whether a user without a value compares as 0.
    pub fn is_zero_of_nothing(self) -> bool {
        match self {
            Self::Rows | Self::Orders => true,
            Self::Of(function, _) => function.is_zero_of_nothing(),
        }
    }
}
