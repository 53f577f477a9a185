//! The project file, and the only user of SQLite. `docs/format.md` describes it.

mod commit;
mod failure;
mod file;
mod migrate;
mod places;
mod record;

pub use commit::{History, Rewrite};
pub use file::{Store, Version};
pub use migrate::FORMAT_VERSION;
