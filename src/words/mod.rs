//! Plain words for figures, dates, measures and crowds, as the window shows them.

mod captions;
mod deeds;
mod figures;
mod formulas;
mod labels;
mod notation;
pub mod scores;
mod sentence;
mod sequences;

pub use captions::{capitalized, crowd_caption, measure_caption, rows_caption, rows_that_count, total_name};
pub use deeds::{Deed, in_table, products_label};
pub use figures::{
    BLANK, CENTS, NOTHING, compact, count, counted, day, days, exact, figure, number, percent, rounded,
    shown, users, value, value_or_blank,
};
pub use formulas::date_function_label;
pub use labels::{
    column_label, filter_label, formula_label, ignoring, measure_heading, measure_label, measure_name,
    noted_test_phrase, range_label, test_label,
};
pub use notation::Notation;
pub use sentence::{rule_label, sentence};
pub use sequences::{duration_label, sequence_label, step_label, step_names, time_limit_label};

/// "a, b or c".
pub fn listed(parts: &[String], conjunction: &str) -> String {
    match parts {
        [] => String::new(),
        [only] => only.clone(),
        [most @ .., last] => format!("{} {conjunction} {last}", most.join(", ")),
    }
}
