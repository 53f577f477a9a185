//! The analyses of a crowd. Every mark in an answer comes with the rule that keeps its users.

mod compare;
mod concentration;
mod cross;
mod lift;
mod members;
mod orders;
mod profile;
mod retention;
mod rfm;
mod trend;
mod user;

pub use compare::*;
pub use concentration::*;
pub use cross::*;
pub use lift::*;
pub use members::*;
pub use orders::*;
pub use profile::*;
pub use retention::*;
pub use rfm::*;
pub use trend::*;
pub use user::*;

use crate::model::Decimal;

/// `part` as a percentage of `whole`, to two decimals; `None` of nothing.
pub fn percent(part: impl Into<Decimal>, whole: impl Into<Decimal>) -> Option<Decimal> {
    part.into().checked_mul(100.into())?.checked_div(whole.into(), 2)
}
