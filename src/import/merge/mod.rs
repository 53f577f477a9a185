//! Puts the rows read into their table, which then holds the newest version of each, once.
//!
//! A row is known by its uid or key, by its order id, or else by its day and cells. `recency` says which of two
//! versions is newer. The files are weighed against each other first, and only the winner against the table.

mod absent;
mod activity;
mod by_day;
mod by_order;
pub mod companions;
mod keyed;
mod keyless;
pub mod known;
mod layer;
mod recency;
mod repeats;

pub use absent::settle_absent;

use std::hash::BuildHasher;

use foldhash::HashMap;
use foldhash::quality::FixedState;

use super::load::incoming::{Incoming, cell_of};
use super::read::File;
use super::terms::{Choices, Question, Step, Summary};
use crate::model::recipe::Mode;
use crate::model::{ColumnId, Progress, Table, TableId, TableKind};
use crate::table::{Draft, Rows};
use known::Novelty;
use layer::Layer;

pub struct Merge<'a> {
    pub draft: &'a mut Draft,
    pub id: TableId,
    /// The table as it was before the import.
    pub known: Option<&'a Table>,
    pub files: &'a [File],
    pub novelty: &'a [Novelty],
    pub choices: &'a Choices,
    pub summary: &'a mut Summary,
    pub progress: &'a Progress,
}

/// Equal for rows with the same user, time and cells.
fn row_hash(rows: &Rows, row: usize) -> u64 {
    hash_of_cells(rows, row, |_| true)
}

fn hash_of_cells(rows: &Rows, row: usize, counts: impl Fn(ColumnId) -> bool) -> u64 {
    let hash = |slot: u32, cell: i64| FixedState::default().hash_one((slot, cell));
    let cells = rows.columns.iter().filter(|(id, _)| counts(*id)).map(|(id, cells)| (id.0, cells));
    let cells = cells.chain(rows.times.iter().map(|times| (0, times)));
    let hashes = cells.filter_map(|(id, cells)| Some(hash(id, cells.value(row)?)));
    hashes.fold(hash(u32::MAX, rows.users[row].0.into()), u64::wrapping_add)
}

/// Blank where the table has no such column.
fn cell(rows: &Rows, column: Option<ColumnId>, row: usize) -> i64 {
    cell_of(column.and_then(|id| rows.column(id)), row)
}

fn into_rows(incoming: Incoming) -> Vec<Rows> {
    incoming.batches.into_iter().map(|batch| batch.rows).collect()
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

    fn name(&self, layer: Layer) -> &str {
        match layer {
            Layer::Table { .. } => self.draft.manifest.table(self.id).map_or("", |table| &table.name),
            Layer::File(file) => &self.files[file].source.name,
        }
    }

    fn table(&self) -> Step<&Table> {
        Ok(self.draft.manifest.table(self.id)?)
    }

    /// Asks how the rows should join the table, offering the modes that can apply.
    fn mode_question(&self, cause: String) -> Step<Question> {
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
        Ok(modes.into_iter().filter(|(applies, ..)| *applies).fold(question, offer))
    }

    fn append(&mut self, incoming: Incoming) -> Step<()> {
        self.replace(Vec::new(), |_, _| false, into_rows(incoming), 0)
    }

    /// Puts back the old rows less those that `goes` picks, then adds the new, and counts what changed.
    /// Nothing takes the place of `removed` of those that go.
    fn replace(
        &mut self,
        old: Vec<Rows>,
        mut goes: impl FnMut(&Rows, usize) -> bool,
        new: Vec<Rows>,
        removed: u64,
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
        let mut unchanged = 0;
        for rows in new.iter().filter(|_| gone_count > 0) {
            unchanged += (0..rows.len()).filter(|row| gone.take(rows, *row)).count() as u64;
        }
        let replaced = gone_count - removed;
        summary.changed = count.min(replaced).saturating_sub(unchanged);
        summary.added = count.saturating_sub(replaced);
        summary.removed += removed + replaced.saturating_sub(count);
        // Those that the table holds already have been counted, and dropped.
        summary.skipped = summary.rows - count - summary.unchanged;
        summary.unchanged += unchanged;
        all.extend(new);
        Ok(self.draft.add_rows(self.id, all, self.progress)?)
    }
}
