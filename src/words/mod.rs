//! Plain words for figures, dates, measures and crowds, as the window shows them.

mod answers;
mod captions;
mod deeds;
mod figures;
mod filters;
mod formulas;
mod labels;
mod logic;
mod notation;
pub mod scores;
mod sentence;
mod sequences;
pub mod spelling;
mod tests;

pub use answers::{shares_grid, told_apart};
pub use captions::{
    EXACT_MARK, capitalized, crowd_caption, estimate_mark, measure_caption, rows_caption, rows_that_count,
    rule_rows_note, sample_mark, total_name,
};
pub use deeds::{in_table, products_label};
pub use figures::{
    BLANK, CENTS, NOTHING, compact, count, counted, day, days, exact, figure, number, percent, rounded,
    shown, users, value, value_or_blank,
};
pub use filters::{filter_label, formula_label};
pub use formulas::date_function_label;
pub use labels::{column_label, ignoring, measure_heading, measure_label, measure_name};
pub use logic::listed;
pub use notation::Notation;
pub use sentence::{rule_label, sentence};
pub use sequences::{duration_label, sequence_label, step_label, step_names, time_limit_label};
pub use tests::{noted_test_phrase, range_label, test_label};
