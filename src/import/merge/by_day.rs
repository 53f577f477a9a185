//! Rows without an order id, on days that come again. They have nothing to be known by but their cells, so a day is
//! merged only where one side holds all the other's rows, and none is ever removed.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashMap;
use rayon::prelude::*;

use super::known::Novelty;
use super::layer::Layer;
use super::{Bag, Merge, cell, hash_of_cells};
use crate::import::load::incoming::{Batch, Incoming, cell_of, occurrences};
use crate::import::terms::Step;
use crate::model::{Column, ColumnId, Day, Table};
use crate::table::{BLANK, Cells, Draft, Rows};

/// For each file and day, the hashes of its first and last row. A blank stands for no date.
type Days = BTreeMap<(usize, i64), [u64; 2]>;

/// The rows that are in so far on one day, and where the last of them came from.
struct Held {
    rows: Bag,
    count: u64,
    layer: Layer,
}

/// A row's day, unless it has an order id.
type DayOf<'a> = &'a dyn Fn(&Rows, usize) -> Option<i64>;

/// The days of the rows that have nothing in the column `unless`.
pub fn days(
    incoming: &Incoming,
    date: Option<ColumnId>,
    unless: Option<ColumnId>,
    lasting: &[ColumnId],
) -> Days {
    let of_batch = |batch: &Batch| {
        let (rows, undated) = (&batch.rows, Cells::blank(batch.rows.len()));
        let orders = unless.and_then(|id| rows.column(id));
        let found = occurrences(date.and_then(|id| rows.column(id)).unwrap_or(&undated), |row| {
            cell_of(orders, row) == BLANK
        });
        let ends = found.into_iter().map(|(day, seen)| {
            (
                (batch.file, day),
                [seen.first, seen.last]
                    .map(|row| hash_of_cells(rows, row as usize, |id| lasting.contains(&id))),
            )
        });
        ends.collect::<Vec<_>>()
    };
    let mut days = Days::new();
    for (key, ends) in incoming.batches.par_iter().flat_map_iter(of_batch).collect::<Vec<_>>() {
        days.entry(key).or_insert(ends)[1] = ends[1];
    }
    days
}

/// Files may share days, as one per shop would. Two that overlap, wherever they are cut, have one's
/// first or last row of a day somewhere in the other.
fn overlap(incoming: &Incoming, days: &Days, date: Option<ColumnId>, lasting: &[ColumnId]) -> bool {
    let mut files_on: HashMap<i64, usize> = HashMap::default();
    days.keys().for_each(|(_, day)| *files_on.entry(*day).or_default() += 1);
    files_on.retain(|_, files| *files > 1);
    let shared = days.iter().filter(|((_, day), _)| files_on.contains_key(day));
    let ends: HashMap<u64, usize> =
        shared.flat_map(|((file, _), ends)| ends.map(|hash| (hash, *file))).collect();
    incoming.batches.par_iter().filter(|_| !ends.is_empty()).any(|Batch { file, rows }| {
        let days = date.and_then(|id| rows.column(id));
        let hashes = (0..rows.len()).filter(|row| files_on.contains_key(&cell_of(days, *row)));
        let mut hashes = hashes.map(|row| hash_of_cells(rows, row, |id| lasting.contains(&id)));
        hashes.any(|hash| ends.get(&hash).is_some_and(|other| other != file))
    })
}

/// The columns that a row would have unchanged in two of the files. Beside an amount, a text may be a status.
fn lasting_columns(table: &Table, incoming: &Incoming) -> Vec<ColumnId> {
    let is_in_all = |column: &&Column| incoming.all().iter().all(|rows| rows.column(column.id).is_some());
    let lasts = |column: &&Column| table.roles.amount.is_none() || !column.value_type.is_text();
    table.columns.iter().filter(is_in_all).filter(lasts).map(|column| column.id).collect()
}

fn said(day: i64) -> String {
    if day == BLANK { "without a date".to_owned() } else { format!("dated {}", Day(day as i32)) }
}

impl Merge<'_> {
    /// Drops the rows that the table or another file has, and asks where a day's rows cannot be matched.
    pub(super) fn drop_restated_days(&mut self, incoming: &mut Incoming) -> Step<()> {
        let (date, order) = (self.table()?.roles.date, self.table()?.roles.order);
        let lasting = lasting_columns(self.table()?, incoming);
        let days = days(incoming, date, order, &lasting);
        let day_of =
            |rows: &Rows, row: usize| (cell(rows, order, row) == BLANK).then(|| cell(rows, date, row));
        let mut held = self.held_by_table(&BTreeSet::from_iter(days.keys().map(|(_, day)| *day)), &day_of)?;
        let are_apart = self.files.len() == 1 || !overlap(incoming, &days, date, &lasting);
        if are_apart && held.is_empty() {
            return Ok(());
        }
        let span_of = |file: usize| incoming.span(date, Some(file));
        let mut spans = Vec::from_iter(self.table()?.recipe.files().map(|file| file.days));
        let mut by_start = Vec::from_iter((0..self.files.len()).map(|file| (span_of(file), file)));
        by_start.sort_unstable();
        // Files that have no rows in common are parts of one whole, as one for each shop would be.
        for parts in by_start.chunks(if are_apart { by_start.len() } else { 1 }) {
            let is_part = |batch: &&mut Batch| parts.iter().any(|(_, file)| *file == batch.file);
            let mut batches = Vec::from_iter(incoming.batches.iter_mut().filter(is_part));
            self.merge_days(&mut batches, &mut held, &spans, &day_of)?;
            spans.extend(parts.iter().map(|(span, _)| *span));
        }
        incoming.batches.retain(|batch| !batch.rows.is_empty());
        Ok(())
    }

    fn held_by_table(&self, days: &BTreeSet<i64>, day_of: DayOf) -> Step<HashMap<i64, Held>> {
        let (table, mut held) = (self.table()?, HashMap::<i64, Held>::default());
        let last = table.days().map_or(BLANK, |(_, last)| last.0.into());
        let Some(&first) = days.first().filter(|first| **first <= last) else { return Ok(held) };
        let since = (first != BLANK).then_some(Day(first as i32));
        for rows in Draft::new(self.draft.snapshot()).take_rows(self.id, since)? {
            for row in 0..rows.len() {
                if let Some(day) = day_of(&rows, row).filter(|day| days.contains(day)) {
                    held.entry(day).or_insert_with(|| Held::new(Layer::Table { day })).add(&rows, row);
                }
            }
        }
        Ok(held)
    }

    /// `earlier` has the first and last day of each file that is in.
    fn merge_days(
        &mut self,
        batches: &mut [&mut Batch],
        held: &mut HashMap<i64, Held>,
        earlier: &[Option<(Day, Day)>],
        day_of: DayOf,
    ) -> Step<()> {
        let mut shared: BTreeMap<i64, Shared> = BTreeMap::new();
        let mut is_kept = Vec::new();
        for Batch { file, rows } in batches.iter().map(|batch| &**batch) {
            let mut is_new = |row: usize| {
                let Some((day, held)) = day_of(rows, row).and_then(|day| Some((day, held.get_mut(&day)?)))
                else {
                    return true;
                };
                let shared = shared.entry(day).or_insert(Shared { file: *file, rows: 0, common: 0 });
                let is_held = held.rows.take(rows, row);
                (shared.rows, shared.common) = (shared.rows + 1, shared.common + u64::from(is_held));
                !is_held
            };
            is_kept.push(Vec::from_iter((0..rows.len()).map(&mut is_new)));
        }
        for (&day, Shared { file, rows, common }) in &shared {
            let Held { count, layer, .. } = held[&day];
            let only_day = (day != BLANK).then_some((Day(day as i32), Day(day as i32)));
            // Equal rows at the seam of two files may be a second purchase, and no overlap.
            let is_no_chance = shared.len() > 1
                || self.novelty[*file] == Novelty::Again
                || (*common == count && earlier.contains(&only_day));
            if *common < count.min(*rows) || !is_no_chance {
                let (own, other, day) = (self.name(Layer::File(*file)), self.name(layer), said(day));
                let cause = match layer {
                    Layer::File(_) if *common > 0 => format!("{other} and {own} have the same rows {day}."),
                    _ => format!("{own} has rows {day}, and so has {other} already."),
                };
                return Err(self.mode_question(cause)?.into());
            }
            if matches!(layer, Layer::Table { .. }) {
                self.summary.unchanged += common;
            }
        }
        for (batch, is_kept) in batches.iter_mut().zip(is_kept) {
            for (row, is_kept) in is_kept.iter().enumerate() {
                let Some(day) = day_of(&batch.rows, row) else { continue };
                let held = held.entry(day).or_insert_with(|| Held::new(Layer::File(batch.file)));
                // One that was crossed off goes back, for the next file.
                held.rows.add(&batch.rows, row);
                held.count += u64::from(*is_kept);
            }
            batch.rows = batch.rows.filtered(|row| is_kept[row]);
        }
        Ok(())
    }
}

/// A file's rows on a day that is in already, and how many of them are.
struct Shared {
    file: usize,
    rows: u64,
    common: u64,
}

impl Held {
    fn new(layer: Layer) -> Self {
        Self { rows: Bag::default(), count: 0, layer }
    }

    fn add(&mut self, rows: &Rows, row: usize) {
        self.rows.add(rows, row);
        self.count += 1;
    }
}
