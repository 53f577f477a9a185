//! Crowds and tables to files, to the clipboard and to SQL.

mod addresses;
pub mod bitmap;
mod cells;
mod phone;
mod request;
mod selection;
mod sheet;
pub mod sql;
mod staged;
mod users;

pub use addresses::{AddressField, Addresses};
pub use cells::unescaped;
pub use phone::Country;
pub use request::{Format, Request};
pub use selection::{Recipients, Selection, contactable};
pub use sheet::{SHEET_ROWS, clipboard_text, write_grid};
pub use staged::Staged;
pub use users::{Part, preview, users_text, write_users};
