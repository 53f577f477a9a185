//! Users and lookup tables: one row for each uid or key. An absent column keeps its values.

use super::absent::Coverage;
use super::layer::Layer;
use super::recency::Recency;
use super::repeats::{NOWHERE, key_of};
use super::{Merge, keyless};
use crate::import::load::incoming::Incoming;
use crate::import::terms::{Question, Step, refuse};
use crate::model::recipe::Mode;
use crate::model::{ColumnId, Dictionary, Origin, TableKind, UserId};
use crate::table::{BLANK, Cells, Rows};

/// Where each key that comes has its one row.
struct Joining<'a> {
    key: Option<ColumnId>,
    keys: &'a Dictionary,
    place_of: &'a [u32],
    len: usize,
    recency: &'a Recency<'a>,
}

impl Joining<'_> {
    /// Each row that has a part in a joined one, with its key and that one's place.
    fn moves(&self, rows: &Rows) -> impl Iterator<Item = (usize, usize, usize)> {
        (0..rows.len()).filter_map(move |row| {
            let key = key_of(rows, self.key, row);
            Some((row, key, *self.place_of.get(key).filter(|place| **place != NOWHERE)? as usize))
        })
    }
}

impl Merge<'_> {
    pub(super) fn keyed(&mut self, mut incoming: Incoming) -> Step<()> {
        let table = self.table()?;
        if self.choices.mode == Some(Mode::ReplaceDates) {
            return refuse(format!(
                "{} is a {} table, and has no dates to replace",
                table.name,
                table.kind.name()
            ));
        }
        let key = table.roles.key.filter(|_| table.kind == TableKind::Lookup);
        let keys = key
            .map_or(Ok(&self.draft.manifest.uids), |key| table.column(key).map(|column| &column.spellings))?
            .clone();
        let comes_again = self.drop_repeats(&mut incoming, key, &keys)?;
        if !comes_again && self.table()?.rows() == 0 {
            return self.append(incoming);
        }
        if incoming.batches.is_empty() {
            return Ok(());
        }
        let recency = Recency::new(self, &incoming)?;
        let old = self.draft.take_rows(self.id, None)?;
        let coverage = Coverage::new(&old, &incoming, &recency, self.files.len());
        let mut guests = keyless::match_up(self.table()?, key, &old, &incoming, &coverage, &recency);
        let removes = self.settle_coverage(&coverage, guests.absent(), &incoming, &recency)?;
        if removes {
            guests.remove_absent();
        }
        let is_gone = |key: usize| removes && coverage.absent.contains(key as u32);
        let mut new = guests.new_rows(&incoming);
        self.drop_the_long_gone(&mut incoming, &old, &coverage, &recency)?;

        // One row for each key that comes.
        let (mut place_of, mut users) = (vec![NOWHERE; keys.len as usize], Vec::<UserId>::new());
        for rows in incoming.all() {
            for row in (0..rows.len()).filter(|row| !is_gone(key_of(rows, key, *row))) {
                if let Some(place @ &mut NOWHERE) = place_of.get_mut(key_of(rows, key, row)) {
                    *place = users.len() as u32;
                    users.push(rows.users[row]);
                }
            }
        }
        let joining = Joining { key, keys: &keys, place_of: &place_of, recency: &recency, len: users.len() };
        if self.choices.mode == Some(Mode::Append) {
            self.check_keys_are_new(&joining, &old)?;
        }
        let stored = self.table()?.columns.iter().filter(|column| column.origin == Origin::Stored);
        let columns =
            stored.map(|column| Ok((column.id, self.newest_cells(column.id, &joining, &old, &incoming)?)));
        new.insert(0, Rows { users, times: None, columns: columns.collect::<Step<_>>()? });
        let of_old =
            |rows: &Rows| (0..rows.len()).filter(|row| is_gone(key_of(rows, key, *row))).count() as u64;
        let removed = old.iter().map(of_old).sum::<u64>() + guests.removed;
        let mut guest_goes = guests.old_fates();
        let goes = |rows: &Rows, row: usize| match place_of.get(key_of(rows, key, row)) {
            Some(place) => *place != NOWHERE || is_gone(key_of(rows, key, row)),
            None => guest_goes.next() == Some(true),
        };
        self.replace(old, goes, new, removed)
    }

    /// A column of the joined rows: each cell from the newest layer that has the column.
    fn newest_cells(
        &self,
        id: ColumnId,
        joining: &Joining,
        old: &[Rows],
        incoming: &Incoming,
    ) -> Step<Cells> {
        let (mut values, mut holders) = (vec![BLANK; joining.len], vec![NOWHERE; joining.len]);
        let named = |key: usize| move || self.key_text(joining.keys, key);
        for batch in &incoming.batches {
            let Some(cells) = batch.rows.column(id) else { continue };
            for (row, key, place) in joining.moves(&batch.rows) {
                let held = Layer::File(holders[place] as usize);
                let is_newer = match holders[place] {
                    NOWHERE => true,
                    _ if values[place] == cells.get(row) => joining.recency.likely_newer(batch.file, held),
                    _ => joining.recency.is_newer(batch.file, held, named(key))?,
                };
                if is_newer {
                    (values[place], holders[place]) = (cells.get(row), batch.file as u32);
                }
            }
        }
        for (rows, cells) in old.iter().filter_map(|rows| Some((rows, rows.column(id)?))) {
            for (row, key, place) in joining.moves(rows) {
                let is_overruled =
                    |file: u32| joining.recency.is_newer(file as usize, Layer::WHOLE_TABLE, named(key));
                if values[place] != cells.get(row)
                    && (holders[place] == NOWHERE || !is_overruled(holders[place])?)
                {
                    values[place] = cells.get(row);
                }
            }
        }
        Ok(Cells::from_values(&values))
    }

    fn check_keys_are_new(&self, joining: &Joining, old: &[Rows]) -> Step<()> {
        let Some((_, key, _)) = old.iter().find_map(|rows| joining.moves(rows).next()) else { return Ok(()) };
        let (table, key) = (&self.table()?.name, self.key_text(joining.keys, key)?);
        let question =
            Question::new(format!("{table} has a row for {key} already, and holds one row for each."));
        Err(question
            .answer("Update the rows that come again", "--mode update", |c| c.mode = Some(Mode::Update))
            .into())
    }
}
