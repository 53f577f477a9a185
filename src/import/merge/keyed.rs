//! Users and lookup tables: one row for each uid or key. An absent column keeps its values.

use foldhash::HashSet;

use super::absent::Coverage;
use super::layer::Layer;
use super::recency::Recency;
use super::{Merge, keyless, row_hash};
use crate::import::load::incoming::{Batch, Incoming, cell_of};
use crate::import::terms::{Question, Step, quoted, refuse};
use crate::model::recipe::{Duplicates, Mode};
use crate::model::{ColumnId, Dictionary, Origin, TableKind, UserId};
use crate::table::{BLANK, Cells, Rows};
use crate::words;

const NOWHERE: u32 = u32::MAX;

/// A row's user, or its key's place among the spellings. Past the end of both for none.
fn key_of(rows: &Rows, key: Option<ColumnId>, row: usize) -> usize {
    key.map_or(rows.users[row].0 as usize, |key| cell_of(rows.column(key), row) as usize)
}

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

    fn key_text(&self, keys: &Dictionary, key: usize) -> Step<String> {
        Ok(quoted(&self.draft.snapshot().texts_at(keys, &[key as u32])?.concat()))
    }

    /// Leaves one row for each key in each file, and says whether several files have a key.
    fn drop_repeats(
        &mut self,
        incoming: &mut Incoming,
        key: Option<ColumnId>,
        keys: &Dictionary,
    ) -> Step<bool> {
        let choice = self.choices.answers.duplicates.or(self.table()?.recipe.answers.duplicates);
        let mut file_of = vec![NOWHERE; keys.len as usize];
        let (mut repeats, mut comes_again) = (Vec::new(), false);
        let in_turn = |count: usize| {
            (0..count).map(move |at| if choice == Some(Duplicates::Last) { count - 1 - at } else { at })
        };
        for index in in_turn(incoming.batches.len()) {
            let batch = &mut incoming.batches[index];
            let mut is_kept = vec![true; batch.rows.len()];
            for row in in_turn(batch.rows.len()) {
                let at = key_of(&batch.rows, key, row);
                let Some(file) = file_of.get_mut(at) else { continue };
                if *file == batch.file as u32 {
                    is_kept[row] = false;
                    repeats.push((batch.file, at, row_hash(&batch.rows, row)));
                } else {
                    comes_again |= std::mem::replace(file, batch.file as u32) != NOWHERE;
                }
            }
            if is_kept.contains(&false) {
                batch.rows = batch.rows.filtered(|row| is_kept[row]);
            }
        }
        if comes_again {
            self.summary.notes.push(
                "Where several files have a row for the same one, the newest file's values stand.".to_owned(),
            );
        }
        let copies = drop_copies(&mut repeats, incoming, key);
        if copies > 0 {
            let rows = words::counted(copies, "row");
            self.summary.notes.push(format!("Left out {rows} that only repeated another."));
        }
        let Some(&(file, at, _)) = repeats.first() else { return Ok(comes_again) };
        let (file, text, rows) = (
            &self.files[file].source.name,
            self.key_text(keys, at)?,
            words::counted(repeats.len() as u64, "row"),
        );
        let what = if key.is_some() { "key" } else { "uid" };
        let Some(choice) = choice else {
            let cause = match key {
                Some(key) => {
                    let name = &self.table()?.column(key)?.name;
                    format!(
                        "{file}: the key {text} is repeated in {name} ({rows} in all), and a lookup table holds one row for each key."
                    )
                }
                None => format!(
                    "{file} has more than one row for the uid {text} ({rows} too many in all), and a users table holds one for each."
                ),
            };
            let mut question = Question::new(cause)
                .answer(format!("Keep each {what}'s last row"), "--duplicates last", |c| {
                    c.answers.duplicates = Some(Duplicates::Last)
                })
                .answer(format!("Keep each {what}'s first row"), "--duplicates first", |c| {
                    c.answers.duplicates = Some(Duplicates::First)
                });
            if self.known.is_none() && key.is_none() {
                question = question.answer("Keep all, as an activity table", "--kind activity", |c| {
                    c.kind = Some(TableKind::Activity)
                });
            }
            return Err(question.into());
        };
        self.draft.manifest.table_mut(self.id)?.recipe.answers.duplicates = Some(choice);
        let which = if choice == Duplicates::First { "first" } else { "last" };
        self.summary.notes.push(format!(
            "Left out {rows} of {what}s that have several, such as {text}; the {which} of each is kept."
        ));
        Ok(comes_again)
    }
}

/// Takes the repeats that are just like the row kept out of those to ask about. Each is a file, a key and a hash.
fn drop_copies(repeats: &mut Vec<(usize, usize, u64)>, incoming: &Incoming, key: Option<ColumnId>) -> u64 {
    let keys = HashSet::from_iter(repeats.iter().map(|(_, key, _)| *key));
    let mut kept = HashSet::default();
    for Batch { file, rows } in incoming.batches.iter().filter(|_| !keys.is_empty()) {
        let repeated = (0..rows.len()).filter(|row| keys.contains(&key_of(rows, key, *row)));
        kept.extend(repeated.map(|row| (*file, key_of(rows, key, row), row_hash(rows, row))));
    }
    let all = repeats.len();
    repeats.retain(|repeat| !kept.contains(repeat));
    (all - repeats.len()) as u64
}
