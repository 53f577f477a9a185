//! Putting a crowd to work: exports, and their record.

pub(super) mod files;
mod record;
mod users;

pub use users::{Destination, Export, Exported};
