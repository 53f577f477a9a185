//! The middle pane: the crowd as cards, as a sentence and as text.

mod behaviour;
mod card;
mod conditions;
mod fit;
mod new_rule;
mod pane;
mod same_row;
mod sequence;
mod slider;
mod structure;
mod switcher;
mod text;
mod threshold;
mod tools;

pub use card::add_card;
pub use new_rule::{Choice, offers};
pub use pane::Builder;
pub use switcher::draft_name;
