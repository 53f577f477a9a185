//! What an export is asked to hold, and the exports that are kept to be run again.

mod format;
mod request;
mod saved;

pub use format::Format;
pub use request::*;
pub use saved::*;
