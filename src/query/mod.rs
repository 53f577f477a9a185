//! A question and a snapshot give an answer. Questions and answers are plain data.

mod activity;
mod analysis;
mod engine;
mod facet;
mod fields;
mod fit;
mod frozen;
mod lists;
mod never_contact;
mod report;
mod starters;
mod steps;
mod totals;
mod user_values;

pub use activity::*;
pub use analysis::*;
pub use engine::{Group, Scope};
pub use facet::*;
pub use fields::*;
pub use fit::*;
pub use lists::*;
pub use never_contact::*;
pub use report::*;
pub use starters::*;
pub use steps::*;
pub use totals::*;
pub use user_values::*;

use crate::model::{Result, Rule};

pub trait Question {
    type Answer;

    fn answer(&self, scope: &Scope) -> Result<Self::Answer>;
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
