//! Putting a crowd to work: exports, and their record.

pub(super) mod files;
mod record;
mod users;

pub use crate::contact::{Cleared, Consent, Gate, Phones, barred, choose_never_contact};
pub use crate::export::{Format, Request, Selection, clipboard_text, header, preview};
pub use crate::sql::{Dialect, query};
pub use users::{Destination, Export, Exported, Force};
