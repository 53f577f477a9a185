//! Learns a score: a sum of points for what is known of a user, taken through a curve. The score is a formula
//! over measures, so from then on it is one measure among others.

mod candidates;
mod cues;
mod examples;
mod forecast;
mod likeness;
mod reasons;
mod regression;
mod trial;

pub use candidates::LearntScore;
pub use reasons::{OwnReason, UserReasons};

use super::{Question, Scope};
use crate::model::{Goal, Result};

/// Fails, and says why, where the data cannot give a score worth having.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Learn(pub Goal);

impl Question for Learn {
    type Answer = LearntScore;

    fn answer(&self, scope: &Scope) -> Result<LearntScore> {
        match &self.0 {
            Goal::Next(forecast) => forecast::learn(scope, forecast),
            Goal::Like { seed, without } => likeness::learn(scope, seed, without),
        }
    }
}
