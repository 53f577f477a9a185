//! Putting a crowd to work: exports, and their record.

mod files;
mod users;

pub use users::{Destination, Export, Exported};
