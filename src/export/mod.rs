//! Crowds and tables to files and to the clipboard.

mod addresses;
pub mod bitmap;
mod cells;
mod format;
mod request;
mod selection;
mod sheet;
mod staged;
mod users;

pub use addresses::{AddressField, Addresses};
pub use cells::unescaped;
pub use format::Format;
pub use request::Request;
pub use selection::{Recipients, Selection};
pub use sheet::{SHEET_ROWS, clipboard_text, write_cell, write_grid};
pub use staged::{Staged, file_name};
pub use users::{Part, preview, users_text, write_users};
