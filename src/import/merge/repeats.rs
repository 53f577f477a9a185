//! Several rows of one file for the same uid or key.

use foldhash::{HashMap, HashSet};

use super::{Merge, row_hash};
use crate::import::load::incoming::{Batch, Incoming, cell_of};
use crate::import::terms::{Question, Step, quoted};
use crate::model::recipe::Duplicates;
use crate::model::{ColumnId, Dictionary, TableKind};
use crate::table::{BLANK, Cells, Rows};
use crate::words;

pub const NOWHERE: u32 = u32::MAX;

/// A row's user, or its key's place among the spellings. Past the end of both for none.
pub fn key_of(rows: &Rows, key: Option<ColumnId>, row: usize) -> usize {
    key.map_or(rows.users[row].0 as usize, |key| cell_of(rows.column(key), row) as usize)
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

/// Each column, file and key whose rows hold several values.
fn differing_cells(incoming: &Incoming, key: Option<ColumnId>) -> HashSet<(ColumnId, usize, usize)> {
    let (mut counts, mut firsts, mut differing) =
        (HashMap::default(), HashMap::default(), HashSet::default());
    let keys = |rows| {
        (0..Rows::len(rows))
            .map(move |row| (row, key_of(rows, key, row)))
            .filter(|(_, at)| *at < NOWHERE as usize)
    };
    for Batch { file, rows } in &incoming.batches {
        keys(rows).for_each(|(_, at)| *counts.entry((*file, at)).or_insert(0_u32) += 1);
    }
    for Batch { file, rows } in &incoming.batches {
        for (row, at) in keys(rows).filter(|(_, at)| counts[&(*file, *at)] > 1) {
            for (id, cells) in &rows.columns {
                let cell = (*id, *file, at);
                differing.extend(
                    (*firsts.entry(cell).or_insert(cells.get(row)) != cells.get(row)).then_some(cell),
                );
            }
        }
    }
    differing
}

fn blank_cells(incoming: &mut Incoming, key: Option<ColumnId>, blanks: &HashSet<(ColumnId, usize, usize)>) {
    for Batch { file, rows } in &mut incoming.batches {
        let keys = Vec::from_iter((0..rows.len()).map(|row| key_of(rows, key, row)));
        for (id, cells) in &mut rows.columns {
            let kept =
                |(cell, at): (i64, &usize)| if blanks.contains(&(*id, *file, *at)) { BLANK } else { cell };
            *cells = Cells::from_values(&Vec::from_iter(cells.to_values().into_iter().zip(&keys).map(kept)));
        }
    }
}

impl Merge<'_> {
    pub(super) fn key_text(&self, keys: &Dictionary, key: usize) -> Step<String> {
        Ok(quoted(&self.draft.snapshot().texts_at(keys, &[key as u32])?.concat()))
    }

    /// Leaves one row for each key in each file, and says whether several files have a key.
    pub(super) fn drop_repeats(
        &mut self,
        incoming: &mut Incoming,
        key: Option<ColumnId>,
        keys: &Dictionary,
    ) -> Step<bool> {
        let choice = self.choices.answers.duplicates.or(self.table()?.recipe.answers.duplicates);
        // The key of a lookup may be only a part of what tells its rows apart.
        let is_wanted = choice == Some(Duplicates::Common) || choice.is_none() && key.is_some();

        let differing = if is_wanted { differing_cells(incoming, key) } else { HashSet::default() };

        if choice == Some(Duplicates::Common) {
            blank_cells(incoming, key, &differing);
        }

        let columns =
            self.table()?.columns.iter().filter(|column| differing.iter().any(|(id, ..)| *id == column.id));

        let differing = words::listed(&Vec::from_iter(columns.map(|column| column.name.clone())), "and");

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
        if choice == Some(Duplicates::Common) && !differing.is_empty() {
            self.draft.manifest.table_mut(self.id)?.recipe.answers.duplicates = choice;
            self.summary.notes.push(format!("Left {differing} blank where the rows of one key differ."));
        } else if copies > 0 {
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
                        "{file}: the key {text} is repeated in {name}, and a lookup table holds one row for each key \
                         ({rows} in all would go). A key's rows differ in {differing}, so one row's values may be wrong for the rest."
                    )
                }
                None => format!(
                    "{file} has more than one row for the uid {text} ({rows} too many in all), and a users table holds one for each."
                ),
            };
            let mut question = Question::new(cause);
            if key.is_some() {
                question =
                    question.answer("Keep only what a key's rows agree on", "--duplicates common", |c| {
                        c.answers.duplicates = Some(Duplicates::Common)
                    });
            }

            question = question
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
