//! Rows on their way into a table, or taken back out of it.

use super::Cells;
use crate::model::{ColumnId, UserId};

/// A batch of rows, in source order. All its parts have the same length.
#[derive(Clone, Debug, Default)]
pub struct Rows {
    /// [`UserId::NONE`] where a row has no uid.
    pub users: Vec<UserId>,
    /// The time of the date column, in milliseconds since midnight.
    pub times: Option<Cells>,
    /// Stored columns, in the decimals that the draft's manifest gives them. One left out is blank.
    pub columns: Vec<(ColumnId, Cells)>,
}

impl Rows {
    pub fn len(&self) -> usize {
        self.users.len()
    }

    pub fn is_empty(&self) -> bool {
        self.users.is_empty()
    }

    pub fn column(&self, id: ColumnId) -> Option<&Cells> {
        self.columns.iter().find(|(column, _)| *column == id).map(|(_, cells)| cells)
    }

    /// The given rows, in that order.
    pub fn gather(&self, rows: &[u32]) -> Self {
        Self {
            users: rows.iter().map(|row| self.users[*row as usize]).collect(),
            times: self.times.as_ref().map(|times| times.gather(rows)),
            columns: self.columns.iter().map(|(id, cells)| (*id, cells.gather(rows))).collect(),
        }
    }

    pub fn filtered(&self, keep: impl Fn(usize) -> bool) -> Self {
        self.gather(&(0..self.len() as u32).filter(|row| keep(*row as usize)).collect::<Vec<_>>())
    }
}
