//! The one API that both front ends call: open, import, ask, save and export.

mod crowds;
pub mod exporting;
pub mod importing;
mod open;

pub use crate::store::History;
pub use open::{EXTENSION, Project};
