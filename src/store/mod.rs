//! The project file, and the only user of SQLite. `docs/format.md` describes it.

mod commit;
mod file;
mod record;

pub use commit::History;
pub use file::{FORMAT_VERSION, Store};
