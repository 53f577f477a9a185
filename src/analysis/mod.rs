//! A question and a snapshot give an answer. Questions and answers are plain data.

mod activity;
mod against;
mod bands;
mod breakdown;
mod cohorts;
mod compare;
mod composed;
mod concentration;
mod cross;
mod estimate;
mod facet;
mod fields;
mod fit;
mod funnel;
mod ladder;
mod learn;
mod lift;
mod lists;
mod members;
mod new_values;
mod orders;
mod partition;
mod products;
mod profile;
mod recall;
mod report;
mod retention;
mod rfm;
mod rfm_scores;
mod shown;
mod split;
mod starters;
mod steps;
mod total;
mod totals;
mod trend;
mod user;
mod user_values;
mod usual_funnel;

pub use crate::engine::{Group, Scope};
pub use activity::*;
pub use against::*;
pub use bands::*;
pub use breakdown::*;
pub use cohorts::*;
pub use compare::*;
pub use composed::*;
pub use concentration::*;
pub use cross::*;
pub use estimate::ScaleUp;
pub use facet::*;
pub use fields::*;
pub use fit::*;
pub use funnel::*;
pub use ladder::*;
pub use learn::{Learn, LearntScore, OwnReason, UserReasons};
pub use lift::*;
pub use lists::*;
pub use members::*;
pub use new_values::*;
pub use orders::*;
pub use products::*;
pub use profile::*;
pub use report::*;
pub use retention::*;
pub use rfm::*;
pub use rfm_scores::*;
pub use shown::*;
pub use split::*;
pub use starters::*;
pub use steps::*;
pub use total::*;
pub use totals::*;
pub use trend::*;
pub use user::*;
pub use user_values::*;
pub use usual_funnel::*;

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
        if scope.is_on_server {
            return scope.on_server(self);
        }
        Ok(scope.members(&self.0)?.len())
    }
}

/// `part` as a percentage of `whole`, to two decimals; `None` of nothing.
pub fn percent(part: impl Into<Decimal>, whole: impl Into<Decimal>) -> Option<Decimal> {
    part.into().checked_mul(100.into())?.checked_div(whole.into(), 2)
}

/// The middle one, or the mean of the middle two. It leaves them in another order.
fn median(values: &mut [i64]) -> Option<Decimal> {
    let len = Some(values.len()).filter(|len| *len > 0)?;
    let (below, high, _) = values.select_nth_unstable(len / 2);
    let low = if len % 2 == 0 { *below.iter().max()? } else { *high };
    Some(Decimal::new((i128::from(low) + i128::from(*high)) * 5, 1).trimmed(0))
}

/// How much a figure has grown, in percent.
pub fn change(now: Decimal, before: Decimal) -> Option<Decimal> {
    percent(now.checked_add(-before)?, before.max(-before))
}
