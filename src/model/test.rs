//! Tests on one value, and the sizes of top and bottom groups.

use serde::{Deserialize, Serialize};

use super::{Decimal, Period, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum End {
    Top,
    Bottom,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Size {
    Users(u64),
    /// Of those who have a value, rounded up to a whole user.
    Percent(Decimal),
}

/// A test on one value. A blank passes `Blank` and fails the rest.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Test {
    Compare(Comparison, Value),
    /// Both ends included.
    Between(Value, Value),
    In(Vec<Value>),
    /// `%` is any text and `_` any letter; a backslash makes the next character plain.
    Like(String),
    Blank,
    /// See [`Period::relative`].
    InPeriod(Period, i32),
    /// A histogram's bar. Unlike a comparison, it never takes the sum or count of nothing for 0.
    InBin {
        above: Option<Value>,
        up_to: Option<Value>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Comparison {
    Equal,
    Less,
    AtMost,
    Greater,
    AtLeast,
}

impl Comparison {
    pub const ALL: [Self; 5] = [Self::Equal, Self::Less, Self::AtMost, Self::Greater, Self::AtLeast];

    /// As crowd text and SQL spell it.
    pub fn sign(self) -> &'static str {
        match self {
            Self::Equal => "=",
            Self::Less => "<",
            Self::AtMost => "<=",
            Self::Greater => ">",
            Self::AtLeast => ">=",
        }
    }

    /// The same with its sides swapped.
    pub fn mirrored(self) -> Self {
        match self {
            Self::Equal => Self::Equal,
            Self::Less => Self::Greater,
            Self::AtMost => Self::AtLeast,
            Self::Greater => Self::Less,
            Self::AtLeast => Self::AtMost,
        }
    }
}

impl Test {
    /// Equal to a value, or blank for none.
    pub fn is(value: Option<Value>) -> Self {
        value.map_or(Self::Blank, |value| Self::Compare(Comparison::Equal, value))
    }
}

impl Size {
    /// How many that is among `users`.
    pub fn of(self, users: u64) -> u64 {
        let wanted = match self {
            Self::Users(count) => i128::from(count),
            Self::Percent(percent) => {
                let billionths = percent.ceil_units(7).clamp(0, 1_000_000_000).unsigned_abs();
                (billionths * u128::from(users)).div_ceil(1_000_000_000) as i128
            }
        };
        wanted.min(users.into()) as u64
    }
}
