//! The period that suits a table's history.

use crate::model::{Period, Table};

/// A table of fewer days than this is taken by week.
const SHORT_HISTORY: i32 = 100;

pub fn fitting_period(table: &Table) -> Period {
    let is_short = table.days().is_some_and(|(first, last)| last.0 - first.0 < SHORT_HISTORY);
    if is_short { Period::Week } else { Period::Month }
}
