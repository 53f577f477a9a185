//! Sets any question about a crowd against the same about a baseline.

use std::hash::Hash;

use super::{
    Activity, CohortValue, Concentration, CrossTable, Funnel, Ladder, Orders, Question, Report, Retention,
    Rfm, Scope, Trend,
};
use crate::model::{Result, Rule};
use crate::table::Weigh;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Against<Q> {
    pub question: Q,
    /// `None` where there is nobody to compare with.
    pub baseline: Option<Rule>,
}

pub struct Both<Q: Question> {
    pub question: Q,
    pub ours: Q::Answer,
    pub theirs: Option<Q::Answer>,
}

pub trait OfCrowd: Question + Clone {
    /// The same of other users, less what is never shown of a baseline.
    fn of_baseline(&self, baseline: Rule) -> Self;
}

impl<Q> Question for Against<Q>
where
    Q: OfCrowd<Answer: Clone + Weigh + Send + Sync + 'static> + Hash,
{
    type Answer = Both<Q>;

    fn answer(&self, scope: &Scope) -> Result<Both<Q>> {
        let ours = scope.ask(&self.question)?;
        let theirs = self.baseline.clone().map(|baseline| scope.recall(&self.question.of_baseline(baseline)));
        Ok(Both { question: self.question.clone(), ours, theirs: theirs.transpose()? })
    }
}

impl<Q: Question> Both<Q> {
    /// With no baseline, the crowd is its own.
    pub fn usual(&self) -> &Q::Answer {
        self.theirs.as_ref().unwrap_or(&self.ours)
    }
}

macro_rules! of_crowd {
    ($($question:ty => { $($field:ident: $value:expr),* },)*) => {$(
        impl OfCrowd for $question {
            fn of_baseline(&self, crowd: Rule) -> Self {
                Self { crowd, $($field: $value,)* ..self.clone() }
            }
        }
    )*};
}

of_crowd! {
    Activity => {},
    Concentration => {},
    CrossTable => { measure: None, most: CrossTable::MOST_GROUPS },
    CohortValue => {},
    Funnel => {},
    Ladder => {},
    Orders => {},
    Report => { top: None },
    Retention => {},
    Rfm => {},
    Trend => {},
}

/// A question whose answer comes with it, for whoever draws an answer that may be to an earlier one.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Echo<Q>(pub Q);

impl<Q: Question + Clone> Question for Echo<Q> {
    type Answer = (Q, Q::Answer);

    fn answer(&self, scope: &Scope) -> Result<Self::Answer> {
        Ok((self.0.clone(), scope.ask(&self.0)?))
    }
}
