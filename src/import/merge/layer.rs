//! The rows of one file, or those already held, and how recent they are.

use crate::table::BLANK;

/// Where a version of a row comes from.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Layer {
    /// The row's day tells which of the table's earlier files it may have come in.
    Table {
        day: i64,
    },
    File(usize),
}

impl Layer {
    pub const WHOLE_TABLE: Self = Self::Table { day: BLANK };
}
