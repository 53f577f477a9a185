//! Rows of an activity table: appended where they are new, and else by order or by date.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashMap;
use rayon::prelude::*;

use super::{Bag, Merge, row_hash};
use crate::import::incoming::{Batch, Incoming, cell_of, occurrences};
use crate::import::question::{Step, refuse};
use crate::model::recipe::Mode;
use crate::model::{ColumnId, Day};
use crate::table::{BLANK, Cells, Rows};

/// For each file and day, the hashes of its first and last row. A blank stands for no date.
type Days = BTreeMap<(usize, i64), [u64; 2]>;

fn cell(rows: &Rows, column: Option<ColumnId>, row: usize) -> i64 {
    cell_of(column.and_then(|id| rows.column(id)), row)
}

/// The days of the rows that have nothing in the column `unless`.
fn days(incoming: &Incoming, date: Option<ColumnId>, unless: Option<ColumnId>) -> Days {
    let of_batch = |batch: &Batch| {
        let (rows, undated) = (&batch.rows, Cells::blank(batch.rows.len()));
        let orders = unless.and_then(|id| rows.column(id));
        let found = occurrences(date.and_then(|id| rows.column(id)).unwrap_or(&undated), |row| {
            cell_of(orders, row) == BLANK
        });
        let ends = found.into_iter().map(|(day, seen)| {
            ((batch.file, day), [seen.first, seen.last].map(|row| row_hash(rows, row as usize)))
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
fn overlap(incoming: &Incoming, days: &Days, date: Option<ColumnId>) -> Option<((usize, usize), i64)> {
    let mut files_on: HashMap<i64, usize> = HashMap::default();
    days.keys().for_each(|(_, day)| *files_on.entry(*day).or_default() += 1);
    files_on.retain(|_, files| *files > 1);
    let shared = days.iter().filter(|((_, day), _)| files_on.contains_key(day));
    let ends: HashMap<u64, usize> =
        shared.flat_map(|((file, _), ends)| ends.map(|hash| (hash, *file))).collect();
    incoming.batches.par_iter().filter(|_| !ends.is_empty()).find_map_first(|Batch { file, rows }| {
        let days = date.and_then(|id| rows.column(id));
        (0..rows.len()).filter(|row| files_on.contains_key(&cell_of(days, *row))).find_map(|row| {
            let other = ends.get(&row_hash(rows, row)).filter(|other| *other != file)?;
            Some(((*other, *file), cell_of(days, row)))
        })
    })
}

fn said(day: i64) -> String {
    if day == BLANK { "without a date".to_owned() } else { format!("dated {}", Day(day as i32)) }
}

impl Merge<'_> {
    pub(super) fn activity(&mut self, mut incoming: Incoming) -> Step<()> {
        let table = self.table()?;
        let (date, order) = (table.roles.date, table.roles.order);
        match self.choices.mode {
            Some(Mode::Append) => return self.replace(Vec::new(), |_, _| false, into_rows(incoming)),
            Some(Mode::ReplaceDates) if date.is_none() => {
                return refuse(format!("{} has no dates to replace", table.name));
            }
            Some(Mode::Update) if order.is_none() => {
                return refuse(format!(
                    "{} has no order id to update by; use the mode append, replace or replace-dates",
                    table.name
                ));
            }
            Some(Mode::ReplaceDates) => return self.replace_dates(incoming, &[]),
            Some(Mode::Update) => {}
            None | Some(Mode::Replace) => {
                if let Some(stale) = self.stale_days(&incoming)? {
                    return self.replace_dates(incoming, &stale);
                }
                if table.rows() > 0 || self.files.len() > 1 {
                    self.check_dates_are_new(&incoming, &days(&incoming, date, order))?;
                }
            }
        }
        let Some(order) = order else { return self.replace(Vec::new(), |_, _| false, into_rows(incoming)) };

        let known_orders =
            self.known.and_then(|known| known.column(order).ok()).map_or(0, |column| column.spellings.len);
        let is_known = |rows: &&Rows| {
            rows.column(order).and_then(Cells::span).is_some_and(|(first, _)| first < known_orders.into())
        };
        let is_update = self.choices.mode == Some(Mode::Update);
        let mut without_id = Bag::default();
        for rows in incoming.all().into_iter().filter(|_| is_update) {
            (0..rows.len())
                .filter(|row| cell(rows, Some(order), *row) == BLANK)
                .for_each(|row| without_id.add(rows, row));
        }
        let is_touched = incoming.all().iter().any(is_known) || !without_id.0.is_empty();
        let old = if is_touched { self.draft.take_rows(self.id, None)? } else { Vec::new() };
        let again = self.orders_again(order, &old, &mut incoming)?;
        let goes = |rows: &Rows, row: usize| match cell(rows, Some(order), row) {
            BLANK => without_id.take(rows, row),
            order => again.contains(&order),
        };
        self.replace(old, goes, into_rows(incoming))
    }

    fn check_dates_are_new(&self, incoming: &Incoming, days: &Days) -> Step<()> {
        let table = self.table()?;
        let name = |file: usize| &self.files[file].source.name;
        if let Some((files, day)) = overlap(incoming, days, table.roles.date) {
            let [first, second] = [files.0.min(files.1), files.0.max(files.1)].map(name);
            return self.ask_mode(format!("{first} and {second} have the same rows {}.", said(day)));
        }
        if table.rows() == 0 {
            return Ok(());
        }
        let mut taken = BTreeSet::from([BLANK]);
        if let (Some(date), Some((first, last))) = (table.roles.date, table.days())
            && days.keys().any(|(_, day)| (first.0.into()..=last.0.into()).contains(day))
        {
            let stored = self.draft.snapshot().written_column(date, 0)?;
            taken.extend(
                stored.cells.all().flat_map(|cells| occurrences(cells, |_| true)).map(|(day, _)| day),
            );
        }
        match days.keys().find(|(_, day)| taken.contains(day)) {
            Some(&(file, BLANK)) => self.ask_mode(format!(
                "{} has rows without a date or order id, which {} may have already.",
                name(file),
                table.name
            )),
            Some(&(file, day)) => self.ask_mode(format!(
                "{} has rows {}, and so has {} already.",
                name(file),
                said(day),
                table.name
            )),
            None => Ok(()),
        }
    }

    /// In a refresh, the days that changed files had, if no other file has had a part in them.
    fn stale_days(&self, incoming: &Incoming) -> Step<Option<Vec<(Day, Day)>>> {
        let table = self.table()?;
        if !self.choices.refresh || table.roles.order.is_some() || table.roles.date.is_none() {
            return Ok(None);
        }
        let mut stale = Vec::new();
        let mut claims: Vec<(&str, (Day, Day))> =
            table.recipe.files().filter_map(|file| Some((file.name.as_str(), file.days?))).collect();
        let recorded = claims.len();
        for (index, file) in self.files.iter().enumerate() {
            let Some(span) = incoming.span(table.roles.date, Some(index)) else { continue };
            let own = claims[..recorded].iter().filter(|(name, _)| *name == file.source.name);
            stale.extend(own.map(|(_, span)| *span));
            claims.push((&file.source.name, span));
        }
        let is_shared = |&(name, span): &(&str, (Day, Day))| {
            let is_here = self.files.iter().any(|file| file.source.name == name);
            is_here
                && claims.iter().any(|(other, days)| *other != name && days.0 <= span.1 && span.0 <= days.1)
        };
        Ok(Some(stale).filter(|stale| !stale.is_empty() && !claims.iter().any(is_shared)))
    }

    /// Each day is the last file's that has it. Rows without a date give way only to their equals.
    fn replace_dates(&mut self, mut incoming: Incoming, also: &[(Day, Day)]) -> Step<()> {
        let date = self.table()?.roles.date;
        let owners: HashMap<i64, usize> =
            days(&incoming, date, None).into_keys().map(|(file, day)| (day, file)).collect();
        incoming.retain(|batch, row| {
            let day = cell(&batch.rows, date, row);
            day == BLANK || owners[&day] == batch.file
        });
        let mut undated = Bag::default();
        for rows in incoming.all() {
            (0..rows.len())
                .filter(|row| cell(rows, date, *row) == BLANK)
                .for_each(|row| undated.add(rows, row));
        }
        let firsts = owners
            .keys()
            .map(|day| (*day != BLANK).then_some(Day(*day as i32)))
            .chain(also.iter().map(|span| Some(span.0)));
        let old =
            firsts.min().map(|since| self.draft.take_rows(self.id, since)).transpose()?.unwrap_or_default();
        let goes = |rows: &Rows, row: usize| match cell(rows, date, row) {
            BLANK => undated.take(rows, row),
            day => {
                owners.contains_key(&day)
                    || also.iter().any(|(first, last)| (*first..=*last).contains(&Day(day as i32)))
            }
        };
        self.replace(old, goes, into_rows(incoming))
    }
}

pub(super) fn into_rows(incoming: Incoming) -> Vec<Rows> {
    incoming.batches.into_iter().map(|batch| batch.rows).collect()
}
