//! What a cell or a line looks like, before its column has a type.

use crate::import::cell;
use crate::model::recipe::{DateOrder, DecimalMark};

/// Whether a cell is a number or a date in some spelling.
pub fn is_figure(text: &str) -> bool {
    [DecimalMark::Point, DecimalMark::Comma].iter().any(|mark| cell::number(text, *mark).is_some())
        || is_date(text)
}

pub fn is_date(text: &str) -> bool {
    [DateOrder::DayFirst, DateOrder::MonthFirst]
        .iter()
        .any(|order| cell::written_date(text, *order).is_some())
}

/// A line such as `-----+-----`, or one of nothing.
pub fn is_rule(text: &str) -> bool {
    text.starts_with("```") || text.bytes().all(|byte| b"-=+|: ".contains(&byte))
}
