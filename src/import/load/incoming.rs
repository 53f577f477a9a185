//! The rows of an import, between the files and the table.

use std::collections::BTreeMap;

use rayon::prelude::*;

use super::Interner;
use super::misfits::Misfits;
use crate::model::{BlobId, ColumnId, Day, Result, TableId, UserId};
use crate::table::{BLANK, Cells, Code, Draft, Rows, with_codes};

pub struct Batch {
    /// Which of the import's files.
    pub file: usize,
    pub rows: Rows,
}

/// Until it is settled, users and texts are numbers in its own interners.
#[derive(Default)]
pub struct Incoming {
    pub batches: Vec<Batch>,
    pub uids: Interner,
    pub texts: Vec<(ColumnId, Interner)>,
    /// Of each file's contents.
    pub hashes: Vec<BlobId>,
    /// The file, line and text of totals and notes.
    pub left_out: Vec<(usize, u64, String)>,
    pub misfits: Vec<Misfits>,
    /// Some uids or texts may be on no row any more.
    pub has_unused: bool,
}

/// A value's rows among some cells.
#[derive(Clone, Copy, Default)]
pub struct Occurrence {
    pub rows: u64,
    pub first: u32,
    pub last: u32,
}

/// The values of days or of texts, which lie close together. A blank is one of them.
pub fn occurrences(cells: &Cells, counts: impl Fn(usize) -> bool) -> Vec<(i64, Occurrence)> {
    let mut by_code = vec![Occurrence::default(); cells.top() as usize + 1];
    with_codes!(cells.codes(), |codes| {
        for (row, code) in codes.iter().enumerate().filter(|(row, _)| counts(*row)) {
            let seen = &mut by_code[code.index()];
            *seen = Occurrence {
                rows: seen.rows + 1,
                first: if seen.rows == 0 { row as u32 } else { seen.first },
                last: row as u32,
            };
        }
    });
    let found = by_code.into_iter().zip(0_u64..).filter(|(seen, _)| seen.rows > 0);
    found.map(|(seen, code)| (code.cell(cells.base()), seen)).collect()
}

/// A cell of a column that the rows may lack.
#[inline]
pub fn cell_of(cells: Option<&Cells>, row: usize) -> i64 {
    cells.map_or(BLANK, |cells| cells.get(row))
}

impl Batch {
    pub fn column_mut(&mut self, id: ColumnId) -> Option<&mut Cells> {
        self.rows.columns.iter_mut().find(|(column, _)| *column == id).map(|(_, cells)| cells)
    }

    pub fn set_column(&mut self, id: ColumnId, cells: Cells) {
        self.rows.columns.retain(|(column, _)| *column != id);
        self.rows.columns.push((id, cells));
    }
}

impl Incoming {
    pub fn rows(&self) -> u64 {
        self.batches.iter().map(|batch| batch.rows.len() as u64).sum()
    }

    pub fn all(&self) -> Vec<&Rows> {
        self.batches.iter().map(|batch| &batch.rows).collect()
    }

    pub fn texts_of(&self, id: ColumnId) -> Option<&Interner> {
        self.texts.iter().find(|(column, _)| *column == id).map(|(_, texts)| texts)
    }

    /// Drops rows, and returns how many.
    pub fn retain(&mut self, keep: impl Fn(&Batch, usize) -> bool + Sync) -> u64 {
        let before = self.rows();
        self.batches.par_iter_mut().for_each(|batch| {
            if !(0..batch.rows.len()).all(|row| keep(batch, row)) {
                batch.rows = batch.rows.filtered(|row| keep(batch, row));
            }
        });
        self.batches.retain(|batch| !batch.rows.is_empty());
        self.has_unused |= self.rows() < before;
        before - self.rows()
    }

    /// The rows on each day.
    pub fn days(&self, date: ColumnId) -> BTreeMap<Day, u64> {
        let columns = self.batches.par_iter().filter_map(|batch| batch.rows.column(date));
        let mut days = BTreeMap::new();
        for (day, seen) in columns.flat_map_iter(|cells| occurrences(cells, |_| true)).collect::<Vec<_>>() {
            if day != BLANK {
                *days.entry(Day(day as i32)).or_default() += seen.rows;
            }
        }
        days
    }

    /// The first and last day of one file's rows, or of all.
    pub fn span(&self, date: Option<ColumnId>, file: Option<usize>) -> Option<(Day, Day)> {
        let batches = self.batches.iter().filter(|batch| file.is_none_or(|file| file == batch.file));
        let spans = batches.filter_map(|batch| batch.rows.column(date?)?.span());
        spans
            .reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
            .map(|(first, last)| (Day(first as i32), Day(last as i32)))
    }

    /// Turns each text's number into its place among its column's spellings.
    pub fn settle_texts(&mut self, draft: &mut Draft, table: TableId) -> Result<()> {
        for (id, texts) in std::mem::take(&mut self.texts) {
            let wanted = self.has_unused.then(|| {
                let mut wanted = vec![false; texts.len()];
                let cells =
                    self.batches.iter().filter_map(|batch| batch.rows.column(id)).flat_map(Cells::to_values);
                cells.filter(|cell| *cell != BLANK).for_each(|cell| wanted[cell as usize] = true);
                wanted
            });
            let mut spellings = draft.manifest.table(table)?.column(id)?.spellings.clone();
            if let Some(places) = texts.settle(draft, &mut spellings, wanted.as_deref())? {
                let columns = self.batches.par_iter_mut().filter_map(|batch| batch.column_mut(id));
                columns.for_each(|cells| *cells = cells.map(|number| places[number as usize].into()));
            }
            let columns = &mut draft.manifest.table_mut(table)?.columns;
            columns
                .iter_mut()
                .filter(|column| column.id == id)
                .for_each(|column| column.spellings = spellings.clone());
        }
        Ok(())
    }

    /// Turns each uid's number into its user, and returns how many users the rows have.
    pub fn settle_uids(&mut self, draft: &mut Draft) -> Result<u64> {
        let uids = std::mem::take(&mut self.uids);
        let wanted = self.has_unused.then(|| {
            let mut wanted = vec![false; uids.len()];
            let users =
                self.batches.iter().flat_map(|batch| &batch.rows.users).filter(|user| **user != UserId::NONE);
            users.for_each(|user| wanted[user.0 as usize] = true);
            wanted
        });
        let (mut dictionary, count) = (draft.manifest.uids.clone(), uids.len());
        if let Some(places) = uids.settle(draft, &mut dictionary, wanted.as_deref())? {
            self.batches.par_iter_mut().for_each(|batch| {
                for user in &mut batch.rows.users {
                    *user = places.get(user.0 as usize).map_or(UserId::NONE, |place| UserId(*place));
                }
            });
        }
        draft.manifest.uids = dictionary;
        Ok(wanted.map_or(count, |wanted| wanted.iter().filter(|wanted| **wanted).count()) as u64)
    }
}
