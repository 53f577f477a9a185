//! Crowds and tables to files and to the clipboard.

mod addresses;
pub mod bitmap;
mod cells;
mod draws;
mod segments;
mod selection;
mod sheet;
mod staged;
mod users;

pub use crate::model::export::{Format, Request};
pub use cells::unescaped;
pub use segments::Segment;
pub use selection::Selection;
pub use sheet::{SHEET_ROWS, clipboard_text, write_cell, write_grid};
pub use staged::Staged;
pub use users::{Part, header, preview, users_text, write_users};
