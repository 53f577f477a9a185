//! The one API that both front ends call: open, import, ask, save and export.

mod asking;
mod campaign_uids;
pub mod exporting;
pub mod forgetting;
pub mod importing;
mod list_files;
mod lists;
mod open;
mod synced;

pub use crate::store::History;
pub use lists::{ListSource, add_list, save_list};
pub use open::{EXTENSION, Project};
pub use synced::sync_warning;
