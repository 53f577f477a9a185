//! Rules: what makes a user a member of a crowd.

use serde::{Deserialize, Serialize};

use super::{
    Aggregate, ColumnId, Comparison, CrowdId, DateFunction, Day, Decimal, End, Expression, Filter, Formula,
    Function, Logic, MeasureId, Sequence, Size, TableId, Test, TimeLimit, Value,
};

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

/// A value for each user. [`Measure::from`] makes a measure of it.
pub type UserFormula = Expression<Measure, Condition>;

impl From<UserFormula> for Measure {
    fn from(formula: UserFormula) -> Self {
        match formula {
            Expression::Term(measure) => measure,
            Expression::OfDate(DateFunction::DaysSince, date) => Self::DaysSince(Box::new((*date).into())),
            other => Self::Formula(Box::new(other)),
        }
    }
}

impl From<Measure> for UserFormula {
    fn from(measure: Measure) -> Self {
        if let Measure::Formula(formula) = measure { *formula } else { Self::Term(measure) }
    }
}

/// From 1 to 5, for each user with a dated order. The most recent, most frequent and highest score 5.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Score {
    pub table: TableId,
    pub of: Scored,
    /// Four rising cut points, each closing a score on the right. `None` takes the fifths of all buyers.
    pub cuts: Option<[Decimal; 4]>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Scored {
    Recency,
    Frequency,
    Money,
}
