//! Resolves a rule, measure or filter against the catalog and the as-of date, once.
//!
//! A plan holds no names, nothing switched off and no relative dates. Each of its nodes is named by a hash of
//! all that it reads, which is its cache key. The engine runs plans, and `sql` prints them.

mod formula;
mod node;
mod nodes;
mod passing;
mod planner;
mod rows;
mod sequences;
mod users;
mod values;

pub use node::Node;
pub use nodes::*;
pub use passing::{Passed, Passing, TextTest};
pub use planner::{LaterRows, Memo, Planner};
pub use values::Measured;
