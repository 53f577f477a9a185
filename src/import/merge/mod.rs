//! Puts the rows read into their table, so that nothing counts twice.

mod activity;
mod by_order;
mod keyed;

use std::hash::BuildHasher;

use foldhash::HashMap;
use foldhash::quality::FixedState;

use super::incoming::Incoming;
use super::question::{Question, Step};
use super::read::File;
use super::{Choices, Summary};
use crate::model::recipe::Mode;
use crate::model::{Progress, Table, TableId, TableKind};
use crate::table::{Draft, Rows};

pub struct Merge<'a> {
    pub draft: &'a mut Draft,
    pub id: TableId,
    /// The table as it was before the import.
    pub known: Option<&'a Table>,
    pub files: &'a [File],
    pub choices: &'a Choices,
    pub summary: &'a mut Summary,
    pub progress: &'a Progress,
}

/// Equal for rows with the same user, time and cells.
fn row_hash(rows: &Rows, row: usize) -> u64 {
    let hash = |slot: u32, cell: i64| FixedState::default().hash_one((slot, cell));
    let cells =
        rows.columns.iter().map(|(id, cells)| (id.0, cells)).chain(rows.times.iter().map(|times| (0, times)));
    let hashes = cells.filter_map(|(id, cells)| Some(hash(id, cells.value(row)?)));
    hashes.fold(hash(u32::MAX, rows.users[row].0.into()), u64::wrapping_add)
}

/// Rows by their hashes, to be crossed off one by one.
#[derive(Default)]
struct Bag(HashMap<u64, u32>);

impl Bag {
    fn add(&mut self, rows: &Rows, row: usize) {
        *self.0.entry(row_hash(rows, row)).or_default() += 1;
    }

    fn take(&mut self, rows: &Rows, row: usize) -> bool {
        let count = (!self.0.is_empty()).then(|| self.0.get_mut(&row_hash(rows, row))).flatten();
        count.filter(|count| **count > 0).map(|count| *count -= 1).is_some()
    }
}

impl Merge<'_> {
    pub fn run(mut self, incoming: Incoming) -> Step<()> {
        match self.table()?.kind {
            TableKind::Activity => self.activity(incoming)?,
            TableKind::Users | TableKind::Lookup => self.keyed(incoming)?,
        }
        self.summary.table_rows = self.table()?.rows();
        Ok(())
    }

    fn table(&self) -> Step<&Table> {
        Ok(self.draft.manifest.table(self.id)?)
    }

    /// Asks how the rows should join the table, offering the modes that can apply.
    fn ask_mode<T>(&self, cause: String) -> Step<T> {
        let table = self.table()?;
        let modes = [
            (table.roles.order.is_some(), Mode::Update, "update", "Replace the orders that come again"),
            (
                table.roles.date.is_some(),
                Mode::ReplaceDates,
                "replace-dates",
                "Replace the dates that come again",
            ),
            (true, Mode::Append, "append", "Add all the rows; they are new"),
            (table.rows() > 0, Mode::Replace, "replace", "Replace the whole table"),
        ];
        let offer = |question: Question, (_, mode, flag, label): (bool, Mode, &str, &str)| {
            question.answer(label, format!("--mode {flag}"), move |choices| choices.mode = Some(mode))
        };
        let question =
            Question::new(format!("{cause} So that nothing counts twice, choose how to take the rows in."));
        Err(modes.into_iter().filter(|(applies, ..)| *applies).fold(question, offer).into())
    }

    /// Puts back the old rows less those that `goes` picks, then adds the new, and counts what changed.
    fn replace(
        &mut self,
        old: Vec<Rows>,
        mut goes: impl FnMut(&Rows, usize) -> bool,
        new: Vec<Rows>,
    ) -> Step<()> {
        let (mut gone, mut gone_count, mut all) = (Bag::default(), 0, Vec::new());
        for rows in old {
            let (going, kept): (Vec<u32>, Vec<u32>) =
                (0..rows.len() as u32).partition(|row| goes(&rows, *row as usize));
            going.iter().for_each(|row| gone.add(&rows, *row as usize));
            gone_count += going.len() as u64;
            all.push(if going.is_empty() { rows } else { rows.gather(&kept) });
        }
        let count: u64 = new.iter().map(|rows| rows.len() as u64).sum();
        let summary = &mut *self.summary;
        for rows in new.iter().filter(|_| gone_count > 0) {
            summary.unchanged += (0..rows.len()).filter(|row| gone.take(rows, *row)).count() as u64;
        }
        summary.changed = count.min(gone_count) - summary.unchanged;
        summary.added = count.saturating_sub(gone_count);
        summary.removed += gone_count.saturating_sub(count);
        summary.skipped = summary.rows - count;
        all.extend(new);
        Ok(self.draft.add_rows(self.id, all, self.progress)?)
    }
}
