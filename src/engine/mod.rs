//! Runs plans on a snapshot: selected rows, values per user, crowds and groups.

pub mod accept;
pub mod aggregate;
pub mod amounts;
pub mod axis;
pub mod chains;
pub mod chosen;
mod columns;
pub mod crowd;
pub mod edges;
mod favourite;
mod formula;
mod frozen;
mod group;
pub mod groups;
pub mod holders;
mod like;
pub mod lines;
pub mod lists;
mod order_runs;
mod orders;
pub mod per_user;
pub mod periods;
pub mod ranks;
mod resolving;
pub mod rows;
mod scope;
mod scores;
pub mod selection;
mod spellings;
mod tags;
pub mod tally;
mod text_order;
pub mod top_sums;

pub use group::Group;
pub use resolving::Resolved;
pub use scope::{Remote, Scope};
