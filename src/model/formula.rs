//! The arithmetic of computed columns.

use serde::{Deserialize, Serialize};

use super::{ColumnId, Decimal, Error, Result, limits::MAX_SCALE};

/// Decimals that a quotient or product keeps until the whole result is rounded.
pub const STEP_SCALE: u8 = 14;

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Formula {
    Column(ColumnId),
    Number(Decimal),
    /// A leading minus is a product with -1.
    Apply(Box<Formula>, Operator, Box<Formula>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
}

impl Formula {
    pub fn columns(&self) -> Vec<ColumnId> {
        match self {
            Self::Column(column) => vec![*column],
            Self::Number(_) => Vec::new(),
            Self::Apply(left, _, right) => [left.columns(), right.columns()].concat(),
        }
    }

    /// The decimals that the result needs, given each column's.
    pub fn scale(&self, scale_of: &impl Fn(ColumnId) -> u8) -> u8 {
        let scale = match self {
            Self::Column(column) => scale_of(*column),
            Self::Number(number) => number.scale(),
            Self::Apply(_, Operator::Divide, _) => MAX_SCALE,
            Self::Apply(left, Operator::Multiply, right) => left.scale(scale_of) + right.scale(scale_of),
            Self::Apply(left, _, right) => left.scale(scale_of).max(right.scale(scale_of)),
        };
        scale.min(MAX_SCALE)
    }

    /// As in a spreadsheet, adding or subtracting a blank changes nothing, so an empty discount
    /// loses no sale. A product or quotient with a blank is blank, as is a division by zero.
    pub fn evaluate(&self, cell: &impl Fn(ColumnId) -> Option<Decimal>) -> Result<Option<Decimal>> {
        let (left, operator, right) = match self {
            Self::Column(column) => return Ok(cell(*column)),
            Self::Number(number) => return Ok(Some(*number)),
            Self::Apply(left, operator, right) => (left.evaluate(cell)?, operator, right.evaluate(cell)?),
        };
        let result = match (left, operator, right) {
            (None, _, None) => return Ok(None),
            (a, Operator::Add, b) => a.unwrap_or_default().checked_add(b.unwrap_or_default()),
            (a, Operator::Subtract, b) => a.unwrap_or_default().checked_add(-b.unwrap_or_default()),
            (Some(a), Operator::Multiply, Some(b)) => {
                a.checked_mul(b).and_then(|product| product.rounded(product.scale().min(STEP_SCALE)))
            }
            (Some(a), Operator::Divide, Some(b)) if b.units() != 0 => {
                a.checked_div(b, STEP_SCALE).map(|quotient| quotient.trimmed(0))
            }
            _ => return Ok(None),
        };
        result.map(Some).ok_or_else(|| Error::invalid("a result has too many digits"))
    }
}
