//! A learnt score: what it is for, what it goes by, and how it did when it was tried.

use serde::{Deserialize, Serialize};

use super::{ColumnId, Day, Decimal, Filter, Measure, Rule, TableId, UserFormula};

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Goal {
    Next(Forecast),
    /// Likeness to a crowd, by all attributes but some.
    Like {
        seed: Rule,
        without: Vec<ColumnId>,
    },
}

/// What earlier buyers will do in the days to come.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Forecast {
    pub outcome: Outcome,
    pub days: u32,
    pub table: TableId,
    /// The rows that the outcome is about.
    pub filter: Filter,
    /// Attributes have no history and may hold the future, so only these take part.
    pub with: Vec<ColumnId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    /// The chance of an order.
    Order,
    /// The chance of none, among those who have ordered on [`Outcome::REGULAR_DAYS`] days or more.
    Lapse,
    /// Net spend, or 0 where returns outweigh it.
    Spend,
}

impl Outcome {
    pub const REGULAR_DAYS: u32 = 3;
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Learnt {
    pub goal: Goal,
    /// The last date of the rows that it was learnt from.
    pub up_to: Option<Day>,
    /// The strongest first.
    pub reasons: Vec<Reason>,
    /// The columns about people that it goes by.
    pub attributes: Vec<ColumnId>,
    /// What defines a look-alike's seed, or merely restates it.
    pub left_out: Vec<Cue>,
    pub proof: Proof,
}

/// Something about a user that a score can go by, as people would name it.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Cue {
    Recency(Measure),
    Tenure(Measure),
    Orders(Measure),
    Spend(Measure),
    Other(Measure),
    Fact(Rule),
}

/// One of the parts that a score's formula adds up.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Reason {
    pub cue: Cue,
    pub points: Measure,
    /// The mean of the points.
    pub usual: Decimal,
    /// How far the points spread. It is negative where more of the cue lowers the score.
    pub effect: Decimal,
}

/// How the score did on days, or on users, that it had not learnt from.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Proof {
    /// How many users that was about.
    pub users: u64,
    /// How many of them were drawn to stand for all, if not all were looked at.
    pub sample: Option<u64>,
    pub ranking: Ranking,
    /// The best ranking by a single cue.
    pub simple: Option<(Cue, Ranking)>,
    /// The highest scores first.
    pub tenths: Vec<Tenth>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Ranking {
    /// 0.5 by chance and 1 at best. For a yes or no, it is the area under the ROC curve.
    pub area: Decimal,
    /// The share of the outcome that the top 0%, 1% and so on to 100% held.
    pub gains: Vec<Decimal>,
}

/// Means over a tenth of the users.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Tenth {
    /// A likeness predicts nothing.
    pub predicted: Option<Decimal>,
    pub actual: Decimal,
}

impl Goal {
    pub fn outcome(&self) -> Option<Outcome> {
        if let Self::Next(forecast) = self { Some(forecast.outcome) } else { None }
    }

    pub fn is_amount(&self) -> bool {
        self.outcome() == Some(Outcome::Spend)
    }
}

impl Cue {
    pub fn measure(&self) -> Measure {
        match self {
            Self::Recency(own)
            | Self::Tenure(own)
            | Self::Orders(own)
            | Self::Spend(own)
            | Self::Other(own) => own.clone(),
            Self::Fact(rule) => UserFormula::yes_or_no(rule.clone()).into(),
        }
    }
}

impl Proof {
    /// The simple ranking that would serve as well as the score, if there is one.
    pub fn as_good(&self) -> Option<&Cue> {
        const MARGIN: f64 = 0.005;
        let (cue, simple) = self.simple.as_ref()?;
        (simple.area.to_f64() + MARGIN >= self.ranking.area.to_f64()).then_some(cue)
    }
}

impl Ranking {
    pub fn held_by_top(&self, percent: usize) -> Decimal {
        self.gains.get(percent).copied().unwrap_or_default()
    }
}
