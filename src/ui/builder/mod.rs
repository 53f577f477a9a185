//! The middle pane: the crowd as cards, as a sentence and as text.

mod behaviour;
mod card;
mod conditions;
mod fit;
mod new_rule;
mod pane;
mod slider;
mod structure;
mod text;
mod threshold;
mod tools;

pub use card::add_card;
pub use pane::Builder;
