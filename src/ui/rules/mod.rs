//! The chips that edit a measure, a row filter or a test, wherever one stands.
//!
//! Each leaves its subject exactly as it is until the analyst changes it, so drawing makes no undo step.

mod filter;
mod measure;
mod operator;
mod range;
mod row_card;
mod sequence;
mod test;
pub mod tree;
mod values;

pub use filter::{filter_chips_ui, filter_ui, join_ui};
pub use measure::{
    dates_ui, deed_rows_ui, function_ui, measure_name_ui, measure_ui, ready_measures, rows_ui,
    table_ends_early,
};
pub use range::range_ui;
pub use row_card::{RowCard, ticks_in};
pub use sequence::{Dates, dated_tables, not_followed_ui, sequence_ui};
pub use test::{Subject, UID, first_rule, first_test, test_ui};
pub use values::{Made, first_value_ui, folded, listed_values, test_of_values};
