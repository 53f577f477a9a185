//! The chips that edit a measure, a row filter or a test, wherever one stands.
//!
//! Each leaves its subject exactly as it is until the analyst changes it, so drawing makes no undo step.

mod compound;
mod derived;
mod filter;
mod listed;
mod measure;
mod operator;
mod range;
mod row_card;
mod sequence;
mod test;
mod tested;
pub mod tree;
mod values;

pub use compound::{function_ui, measure_name_ui, measure_ui};
pub use compound::{part_ui, rows_ui, typed_ui};
pub use derived::{change_from_before, date_part};
pub use filter::{Conditions, filter_chips_ui, filter_ui, join_ui};
pub use listed::{folded, listed_values, test_of_values};
pub use measure::{dates_ui, deed_rows_ui, ready_measures, table_ends_early};
pub use row_card::{RowCard, ticks_in};
pub use sequence::{Dates, not_followed_ui, sequence_ui};
pub use test::{UID, comparison_ui, first_rule, first_rule_on, first_test, test_ui, value_ui};
pub use tested::Tested;
pub use values::{Made, first_value_ui, found_values};
