//! The left pane: fields with live counts to tick, then saved crowds, lists and measures.

mod field;
mod pane;
mod saved;
mod section;
mod sections;
mod ticks;

pub use field::tick;
pub use pane::Fields;
pub use sections::sections;
