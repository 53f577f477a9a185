//! Users and lookup tables: one row for each uid or key. An absent column keeps its values.

use super::activity::into_rows;
use super::{Bag, Merge};
use crate::import::incoming::{Incoming, cell_of};
use crate::import::question::{Question, Step, quoted, refuse};
use crate::model::recipe::{Duplicates, Mode};
use crate::model::{ColumnId, Dictionary, TableKind, UserId};
use crate::table::{BLANK, Cells, Rows};
use crate::words;

const NOWHERE: u32 = u32::MAX;

/// A row's user, or its key's place among the spellings. Past the end of both for none.
fn key_of(rows: &Rows, key: Option<ColumnId>, row: usize) -> usize {
    key.map_or(rows.users[row].0 as usize, |key| cell_of(rows.column(key), row) as usize)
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
            return self.replace(Vec::new(), |_, _| false, into_rows(incoming));
        }

        // One row for each key that comes, on which the old row and then each file write their columns.
        let (mut place_of, mut users) = (vec![NOWHERE; keys.len as usize], Vec::<UserId>::new());
        let (mut keyless, mut new) = (Bag::default(), Vec::new());
        for rows in incoming.all() {
            for row in 0..rows.len() {
                match place_of.get_mut(key_of(rows, key, row)) {
                    Some(place) if *place == NOWHERE => {
                        *place = users.len() as u32;
                        users.push(rows.users[row]);
                    }
                    Some(_) => {}
                    None => keyless.add(rows, row),
                }
            }
            new.push(rows.filtered(|row| key_of(rows, key, row) >= place_of.len()));
        }
        let place = |rows: &Rows, row| {
            place_of.get(key_of(rows, key, row)).copied().filter(|place| *place != NOWHERE)
        };
        let old = self.draft.take_rows(self.id, None)?;
        let moves =
            |rows: &Rows| Vec::from_iter((0..rows.len()).filter_map(|row| Some((row, place(rows, row)?))));
        let layers: Vec<(&Rows, Vec<(usize, u32)>)> =
            old.iter().chain(incoming.all()).map(|rows| (rows, moves(rows))).collect();
        if let Some((rows, moves)) = layers[..old.len()]
            .iter()
            .find(|(_, moves)| !moves.is_empty())
            .filter(|_| self.choices.mode == Some(Mode::Append))
        {
            let text = format!(
                "{} has a row for {} already, and holds one row for each.",
                self.table()?.name,
                self.key_text(&keys, key_of(rows, key, moves[0].0))?
            );
            return Err(Question::new(text)
                .answer("Update the rows that come again", "--mode update", |c| c.mode = Some(Mode::Update))
                .into());
        }
        let column = |id: ColumnId| {
            let mut values = vec![BLANK; users.len()];
            for (cells, moves) in layers.iter().filter_map(|(rows, moves)| Some((rows.column(id)?, moves))) {
                moves.iter().for_each(|(row, place)| values[*place as usize] = cells.get(*row));
            }
            (id, Cells::from_values(&values))
        };
        let stored =
            self.table()?.columns.iter().filter(|column| column.origin == crate::model::Origin::Stored);
        let columns = stored.map(|stored| column(stored.id)).collect();
        new.insert(0, Rows { users, times: None, columns });
        let goes = |rows: &Rows, row: usize| {
            place(rows, row).is_some()
                || (key_of(rows, key, row) >= place_of.len() && keyless.take(rows, row))
        };
        self.replace(old, goes, new)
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
        let choice = self
            .choices
            .answers
            .duplicates
            .or(self.table()?.recipe.answers.duplicates)
            .filter(|_| key.is_none());
        let mut file_of = vec![NOWHERE; keys.len as usize];
        let (mut repeats, mut example, mut comes_again) = (0, None, false);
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
                    (is_kept[row], repeats, example) =
                        (false, repeats + 1, example.or(Some((batch.file, at))));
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
                "Where several files have a row for the same one, the last file's values stand.".to_owned(),
            );
        }
        let Some((file, at)) = example else { return Ok(comes_again) };
        let (file, text, rows) =
            (&self.files[file].source.name, self.key_text(keys, at)?, words::counted(repeats, "row"));
        let Some(choice) = choice else {
            if let Some(key) = key {
                let name = &self.table()?.column(key)?.name;
                return refuse(format!(
                    "{file}: the key {text} is repeated in {name} ({rows} in all), and a lookup table holds one row for each key"
                ));
            }
            let mut question = Question::new(format!("{file} has more than one row for the uid {text} ({rows} too many in all), and a users table holds one for each."))
                .answer("Keep each uid's last row", "--duplicates last", |c| c.answers.duplicates = Some(Duplicates::Last))
                .answer("Keep each uid's first row", "--duplicates first", |c| c.answers.duplicates = Some(Duplicates::First));
            if self.known.is_none() {
                question = question.answer("Keep all, as an activity table", "--kind activity", |c| {
                    c.kind = Some(TableKind::Activity)
                });
            }
            return Err(question.into());
        };
        self.draft.manifest.table_mut(self.id)?.recipe.answers.duplicates = Some(choice);
        let which = if choice == Duplicates::First { "first" } else { "last" };
        self.summary.notes.push(format!(
            "Left out {rows} of uids that have several, such as {text}; the {which} of each is kept."
        ));
        Ok(comes_again)
    }
}
