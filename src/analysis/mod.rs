//! A question and a snapshot give an answer. Questions and answers are plain data.

mod activity;
mod against;
mod bands;
mod breakdown;
mod compare;
mod concentration;
mod cross;
mod facet;
mod fields;
mod fit;
mod learn;
mod lift;
mod lists;
mod members;
mod orders;
mod profile;
mod recall;
mod report;
mod retention;
mod rfm;
mod split;
mod starters;
mod steps;
mod total;
mod totals;
mod trend;
mod user;
mod user_values;

pub use crate::engine::{Group, Scope};
pub use activity::*;
pub use against::*;
pub use bands::*;
pub use breakdown::*;
pub use compare::*;
pub use concentration::*;
pub use cross::*;
pub use facet::*;
pub use fields::*;
pub use fit::*;
pub use learn::{Learn, LearntScore, OwnReason, UserReasons};
pub use lift::*;
pub use lists::*;
pub use members::*;
pub use orders::*;
pub use profile::*;
pub use report::*;
pub use retention::*;
pub use rfm::*;
pub use split::*;
pub use starters::*;
pub use steps::*;
pub use total::*;
pub use totals::*;
pub use trend::*;
pub use user::*;
pub use user_values::*;

use crate::model::{Decimal, Result, Rule};

pub trait Question {
    type Answer;

    fn answer(&self, scope: &Scope) -> Result<Self::Answer>;
}

impl Scope {
    pub fn ask<Q: Question>(&self, question: &Q) -> Result<Q::Answer> {
        question.answer(self)
    }
}

/// How many users a crowd has.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Count(pub Rule);

impl Question for Count {
    type Answer = u64;

    fn answer(&self, scope: &Scope) -> Result<u64> {
        Ok(scope.members(&self.0)?.len())
    }
}

/// `part` as a percentage of `whole`, to two decimals; `None` of nothing.
pub fn percent(part: impl Into<Decimal>, whole: impl Into<Decimal>) -> Option<Decimal> {
    part.into().checked_mul(100.into())?.checked_div(whole.into(), 2)
}
