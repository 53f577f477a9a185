//! What all questions are made of: selected rows, values per user, crowds and groups.

pub mod accept;
pub mod aggregate;
pub mod axis;
pub mod crowd;
pub mod edges;
pub mod groups;
mod holders;
mod like;
pub mod per_user;
pub mod periods;
pub mod ranks;
pub mod rows;
mod scope;
mod selection;
mod tags;
pub mod tally;
mod text_order;
pub mod top_sums;

pub use axis::Group;
pub use scope::Scope;
