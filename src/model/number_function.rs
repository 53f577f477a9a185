//! The curves that a formula can take a number through.

use serde::{Deserialize, Serialize};

use super::{Error, Result, ValueType, limits::MAX_SCALE};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum NumberFunction {
    /// Blank for 0 or less.
    Ln,
    /// Blank past [`Self::LARGEST_EXPONENT`].
    Exp,
    /// `1 / (1 + exp(-x))`, which turns points into a chance.
    Logistic,
}

impl NumberFunction {
    pub const ALL: [Self; 3] = [Self::Ln, Self::Exp, Self::Logistic];
    /// Its power still fits a cell.
    pub const LARGEST_EXPONENT: i32 = 27;

    /// As crowd text spells it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Ln => "ln",
            Self::Exp => "exp",
            Self::Logistic => "logistic",
        }
    }

    pub fn result(self, argument: ValueType) -> Result<ValueType> {
        if argument.is_number() {
            return Ok(ValueType::Number { scale: MAX_SCALE });
        }
        Err(Error::invalid(format!("{}(…) needs a number, and this is {}", self.name(), argument.name())))
    }

    #[inline(always)]
    pub fn of(self, number: f64) -> Option<f64> {
        match self {
            Self::Ln => (number > 0.0).then(|| number.ln()),
            Self::Exp => (number <= Self::LARGEST_EXPONENT.into()).then(|| number.exp()),
            Self::Logistic => Some(1.0 / (1.0 + (-number).exp())),
        }
    }
}
