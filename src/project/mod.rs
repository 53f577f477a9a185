//! The one API that both front ends call: open, import, ask, save and export.

mod asking;
mod boards;
mod campaign_uids;
pub mod databases;
mod defining;
pub mod definitions;
pub mod exporting;
pub mod forgetting;
pub mod importing;
mod learning;
mod list_files;
mod list_trial;
mod lists;
mod open;
mod synced;

pub use crate::store::{FORMAT_VERSION, History};
pub use crate::table::{Draft, Key, Snapshot};
pub use boards::BoardRun;
pub use defining::{Derived, Preview, PreviewAnswer};
pub use list_trial::{best_column, list_columns, try_list};
pub use lists::{ListSource, add_list, entries_with, save_list};
pub use open::{EXTENSION, Project};
pub use synced::sync_warning;
