//! Crowds and tables to files, to the clipboard and to SQL.

mod addresses;
pub mod bitmap;
mod cells;
mod lift;
mod phone;
mod request;
mod selection;
mod sheet;
pub mod sql;
mod staged;
mod users;

pub use addresses::{Addresses, Field};
pub use cells::unescaped;
pub use lift::{Estimate, Lift, LiftAnswer, Outcome};
pub use phone::Country;
pub use request::{Format, Request};
pub use selection::{Group, Selection, contactable};
pub use sheet::{SHEET_ROWS, clipboard_text, write_grid};
pub use staged::Staged;
pub use users::{Part, preview, users_text, write_users};
