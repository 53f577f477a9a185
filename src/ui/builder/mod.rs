//! The middle pane: the crowd as cards, as a sentence and as text.

mod behaviour;
mod card;
mod conditions;
mod fit;
mod lines;
mod new_rule;
mod offer;
mod pane;
mod same_row;
mod sequence;
mod slider;
mod structure;
mod switcher;
mod threshold;
mod tools;
mod versus;
mod worked_out;

pub use card::add_card;
pub use lines::rule_lines_ui;
pub use new_rule::offers_for;
pub use offer::Choice;
pub use pane::Builder;
pub use switcher::draft_name;
