//! Rows of an activity table: by order where they have an id, and else by day.

use foldhash::HashMap;

use super::layer::Layer;
use super::recency::Recency;
use super::{Bag, Merge, by_day, cell, into_rows};
use crate::import::load::incoming::Incoming;
use crate::import::terms::{Step, refuse};
use crate::model::recipe::Mode;
use crate::model::{ColumnId, Day};
use crate::table::{BLANK, Cells, Rows};

/// The rows that are blank in a column.
fn without(column: Option<ColumnId>, incoming: &Incoming) -> Bag {
    let mut bag = Bag::default();
    for rows in incoming.all() {
        (0..rows.len()).filter(|row| cell(rows, column, *row) == BLANK).for_each(|row| bag.add(rows, row));
    }
    bag
}

impl Merge<'_> {
    pub(super) fn activity(&mut self, mut incoming: Incoming) -> Step<()> {
        let table = self.table()?;
        let (date, order) = (table.roles.date, table.roles.order);
        match self.choices.mode {
            Some(Mode::ReplaceDates) if date.is_none() => {
                return refuse(format!("{} has no dates to replace", table.name));
            }
            Some(Mode::Update) if order.is_none() => {
                return refuse(format!(
                    "{} has no order id to update by; use the mode append, replace or replace-dates",
                    table.name
                ));
            }
            Some(Mode::Append) => return self.append(incoming),
            Some(Mode::ReplaceDates) => return self.replace_dates(incoming),
            _ if table.rows() == 0 && self.files.len() == 1 => return self.append(incoming),
            Some(Mode::Update) => {}
            None | Some(Mode::Replace | Mode::Sample) => self.drop_restated_days(&mut incoming)?,
        }
        let Some(order) = order else { return self.append(incoming) };
        let known_orders =
            self.known.and_then(|known| known.column(order).ok()).map_or(0, |column| column.spellings.len);
        let is_known = |rows: &&Rows| {
            rows.column(order).and_then(Cells::span).is_some_and(|(first, _)| first < known_orders.into())
        };
        let is_update = self.choices.mode == Some(Mode::Update);
        let mut without_id = if is_update { without(Some(order), &incoming) } else { Bag::default() };
        let recency = Recency::new(self, &incoming)?;
        let is_touched = incoming.all().iter().any(is_known) || !without_id.0.is_empty();
        let old = match is_touched {
            true => self.draft.take_rows_like(self.id, &incoming.all(), order, self.progress)?,
            false => Vec::new(),
        };
        let standing = self.standing_versions(order, &old, &incoming, &recency)?;
        if standing.has_rivals {
            incoming
                .retain(|batch, row| standing.holds(cell(&batch.rows, Some(order), row), Some(batch.file)));
        }
        let goes = |rows: &Rows, row: usize| match cell(rows, Some(order), row) {
            BLANK => without_id.take(rows, row),
            order => !standing.holds(order, None),
        };
        self.replace(old, goes, into_rows(incoming), 0)
    }

    /// Each day is the newest file's that has it. Rows without a date give way only to their equals.
    fn replace_dates(&mut self, mut incoming: Incoming) -> Step<()> {
        let (date, recency) = (self.table()?.roles.date, Recency::new(self, &incoming)?);
        let mut owners: HashMap<i64, usize> = HashMap::default();
        for (file, day) in by_day::days(&incoming, date, None, &[]).into_keys() {
            let owner = owners.entry(day).or_insert(file);
            if *owner != file && recency.likely_newer(file, Layer::File(*owner)) {
                *owner = file;
            }
        }
        incoming.retain(|batch, row| {
            let day = cell(&batch.rows, date, row);
            day == BLANK || owners[&day] == batch.file
        });
        let mut undated = without(date, &incoming);
        let since = owners.keys().map(|day| (*day != BLANK).then_some(Day(*day as i32))).min();
        let old = since.map(|since| self.draft.take_rows(self.id, since)).transpose()?.unwrap_or_default();
        let goes = |rows: &Rows, row: usize| match cell(rows, date, row) {
            BLANK => undated.take(rows, row),
            day => owners.contains_key(&day),
        };
        self.replace(old, goes, into_rows(incoming), 0)
    }
}
