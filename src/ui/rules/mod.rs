//! The chips that edit a measure, a row filter or a test, wherever one stands.
//!
//! Each leaves its subject exactly as it is until the analyst changes it, so drawing makes no undo step.

mod compound;
mod filter;
mod measure;
mod operator;
mod range;
mod row_card;
mod sequence;
mod test;
pub mod tree;
mod values;

pub use compound::{change_from_before, date_part, part_ui, rows_ui, typed_ui};
pub use filter::{Conditions, filter_chips_ui, filter_ui, join_ui};
pub use measure::{
    dates_ui, deed_rows_ui, function_ui, measure_name_ui, measure_ui, ready_measures, table_ends_early,
};
pub use range::range_ui;
pub use row_card::{RowCard, ticks_in};
pub use sequence::{Dates, dated_tables, not_followed_ui, sequence_ui};
pub use test::{Subject, UID, comparison_ui, first_rule, first_rule_on, first_test, test_ui, value_ui};
pub use values::{Made, first_value_ui, folded, listed_values, test_of_values};
