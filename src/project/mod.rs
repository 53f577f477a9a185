//! The one API that both front ends call: open, import, ask, save and export.

mod asking;
mod crowds;
pub mod exporting;
pub mod forgetting;
pub mod importing;
mod list_files;
mod open;

pub use crate::store::History;
pub use crowds::{ListSource, add_list};
pub use open::{EXTENSION, Project};
