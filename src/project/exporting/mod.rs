//! Putting a crowd to work: exports, and their record.

pub(super) mod files;
mod users;

pub use users::{Destination, Export, Exported};
