//! Plain words for figures, dates, measures and crowds, as the window shows them.

mod figures;
mod formulas;
mod labels;
pub mod scores;
mod sentence;

pub use figures::{count, counted, day, days, number, value};
pub use formulas::date_function_label;
pub use labels::{filter_label, formula_label, measure_label, measure_name, range_label, test_label};
pub use sentence::{rule_label, sentence};

/// "a, b or c".
pub fn listed(parts: &[String], conjunction: &str) -> String {
    match parts {
        [] => String::new(),
        [only] => only.clone(),
        [most @ .., last] => format!("{} {conjunction} {last}", most.join(", ")),
    }
}
