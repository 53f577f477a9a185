//! Rules: what makes a user a member of a crowd.

use serde::{Deserialize, Serialize};

use super::{CrowdId, Day, Decimal, Logic, Measure, Period, Sequence, Value};

pub type Rule = Logic<Condition>;

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Condition {
    Measure(Measure, Test),
    /// One measure against another. It fails where either is blank.
    Versus(Measure, Comparison, Measure),
    /// A test on the uid itself. Equality goes by [`super::normalize_key`], so it keeps case.
    Uid(Test),
    /// A saved crowd or a list, as of the question's date unless it has its own.
    Saved {
        id: CrowdId,
        as_of: Option<Day>,
    },
    /// The highest or lowest of `among` who have a value. Ties go to the earlier uid.
    Rank {
        end: End,
        size: Size,
        measure: Measure,
        among: Box<Rule>,
    },
    /// Those of `among` who have the lowest [`draw`].
    Sample {
        seed: String,
        size: u64,
        among: Box<Rule>,
    },
    /// Users whose [`draw`] is from `from` up to, not including, `to` percent of its range.
    Split {
        seed: String,
        from: Decimal,
        to: Decimal,
    },
    /// Some row of the first of two steps has no row of the second at its time or after.
    NotFollowed(Box<Sequence>),
    /// In a campaign exported on one of the last `days` dates, by the clock.
    Contacted {
        days: u32,
    },
    /// See [`super::Campaigns::groups_of`].
    Exported {
        campaign: String,
        held_out: bool,
        group: Option<String>,
    },
}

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

impl Rule {
    pub fn test(measure: Measure, test: Test) -> Self {
        Self::Leaf(Condition::Measure(measure, test))
    }

    /// "Did": a count is over zero.
    pub fn has_rows(count: Measure) -> Self {
        Self::test(count, Test::Compare(Comparison::Greater, Value::number(0)))
    }

    pub fn saved(id: CrowdId) -> Self {
        Self::Leaf(Condition::Saved { id, as_of: None })
    }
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

/// A user's random number under a seed: the first four bytes of the SHA-256 of `seed:uid`.
/// Warehouses can work it out too, and it stays put as the crowd grows.
pub fn draw(seed: &str, uid: &str) -> u32 {
    use sha2::Digest;
    let digest = sha2::Sha256::new().chain_update(seed).chain_update(":").chain_update(uid).finalize();
    u32::from_be_bytes([digest[0], digest[1], digest[2], digest[3]])
}

/// The lowest [`draw`] at or past `percent` of the range.
pub fn draw_at(percent: Decimal) -> u64 {
    Size::Percent(percent).of(1 << 32)
}
