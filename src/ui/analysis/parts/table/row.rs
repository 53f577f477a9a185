//! One row of a table.

use super::cell::Cell;
use crate::ui::analysis::parts::mark::Mark;

pub struct Row<'a> {
    pub cells: Vec<Cell>,
    pub mark: Option<Mark<'a>>,
}
