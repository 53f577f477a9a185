//! Takes users out of a draft's rows, dictionaries, lists and campaigns.

use std::collections::BTreeSet;

use foldhash::{HashMap, HashSet};
use roaring::RoaringBitmap;

use super::Scrubber;
use crate::analysis::Scope;
use crate::bits::UserSet;
use crate::model::{
    ColumnId, CrowdId, Decimal, Definition, Dictionary, Manifest, Origin, Progress, Result, Table, TableKind,
    could_name_a_user, fold_case, is_distinctive, limits, normalize_key, same_name,
};
use crate::table::{BLANK, Draft, Rows};

/// A column of this name holds uids in one table, and anything else in the next.
const VAGUE_NAMES: [&str; 8] = ["id", "key", "code", "no", "nr", "number", "name", "编号"];

pub struct Eraser {
    pub draft: Draft,
    users: UserSet,
    pub scrubber: Scrubber,
    /// The values of each column that only the removed rows held, with their case folded.
    lost: HashMap<ColumnId, HashSet<String>>,
    /// Cells of other users that have been emptied.
    pub cells: u64,
}

impl Eraser {
    pub fn new(draft: Draft, users: UserSet, scrubber: Scrubber) -> Self {
        Self { draft, users, scrubber, lost: HashMap::default(), cells: 0 }
    }

    /// Gives the number of rows removed.
    pub fn table(&mut self, table: &Table, progress: &Progress) -> Result<u64> {
        let (mut kept, mut removed) = (Vec::new(), Vec::new());
        let naming = self.columns_naming_users(table)?;
        for rows in self.draft.take_rows(table.id, None)? {
            progress.check()?;
            let names_one = |row| {
                naming.iter().any(|(id, cells)| {
                    rows.column(*id).is_some_and(|column| cells.contains(&column.get(row)))
                })
            };
            let goes = |row: usize| self.users.contains(rows.users[row]) || names_one(row);
            removed.push(rows.filtered(goes));
            kept.push(rows.filtered(|row| !goes(row)));
        }
        for column in table.columns.iter().filter(|column| column.origin == Origin::Stored) {
            if column.value_type.is_text() {
                self.spellings(table, column.id, &mut kept, &removed)?;
            } else if column.value_type.is_number() {
                let mut lost = HashSet::from_iter(cells(&removed, column.id));
                cells(&kept, column.id).for_each(|cell| _ = lost.remove(&cell));
                let spelled =
                    |cell: i64| Decimal::new(cell.into(), column.value_type.scale()).trimmed(0).to_string();
                self.lost.insert(column.id, lost.into_iter().map(spelled).collect());
            }
        }
        self.draft.add_rows(table.id, kept, progress)?;
        Ok(removed.iter().map(|rows| rows.len() as u64).sum())
    }

    /// In a lookup table, the columns that hold uids, each with the cells that are forgotten ones.
    fn columns_naming_users(&self, table: &Table) -> Result<Vec<(ColumnId, HashSet<i64>)>> {
        let manifest = &self.draft.base.manifest;
        let mut naming = Vec::new();
        for column in table.columns.iter().filter(|_| table.kind == TableKind::Lookup) {
            let gives_uid = |other: &Table| {
                let source = other.recipe.uid_from.map(|from| original(manifest, from.column));
                let is_vague = VAGUE_NAMES.iter().any(|vague| same_name(vague, &column.name));
                (same_name(&other.roles.uid, &column.name) && !is_vague) || source == Some(column.id)
            };
            if !manifest.tables.iter().any(gives_uid) {
                continue;
            }
            let (uids, scale) = (&self.scrubber.uids, column.value_type.scale());
            let cells = if column.value_type.is_text() {
                let texts = self.draft.base.texts(&column.spellings)?;
                (0..)
                    .zip(texts.iter())
                    .filter(|(_, text)| uids.contains(&*normalize_key(text)))
                    .map(|(cell, _)| cell)
                    .collect()
            } else {
                uids.iter()
                    .filter_map(|uid| uid.parse::<Decimal>().ok()?.rounded(scale)?.units().try_into().ok())
                    .collect()
            };
            naming.push((column.id, cells));
        }
        Ok(naming)
    }

    /// Keeps only the spellings that the remaining rows hold, and blanks the cells, such as
    /// "referred by", that name a forgotten user.
    fn spellings(&mut self, table: &Table, id: ColumnId, rows: &mut [Rows], removed: &[Rows]) -> Result<()> {
        let old = self.draft.base.texts(&table.column(id)?.spellings)?;
        let mut is_held = vec![false; old.len()];
        cells(rows, id).for_each(|cell| is_held[cell as usize] = true);

        let names_one = |text: &str| {
            could_name_a_user(text, self.scrubber.impersonal.contains(&id))
                && self.scrubber.uids.contains(&*normalize_key(text))
        };
        let (mut kept, mut places) = (Vec::new(), Vec::new());
        for (text, is_held) in old.iter().zip(is_held) {
            if is_held && !names_one(text) {
                places.push(kept.len() as i64);
                kept.push(text);
            } else {
                places.push(BLANK);
            }
        }
        self.cells += cells(rows, id).filter(|cell| places[*cell as usize] == BLANK).count() as u64;
        let mut lost =
            HashSet::from_iter(cells(removed, id).map(|cell| fold_case(old.get(cell as usize)).into_owned()));
        kept.iter().for_each(|text| _ = lost.remove(&*fold_case(text)));
        for (_, cells) in
            rows.iter_mut().flat_map(|rows| &mut rows.columns).filter(|(column, _)| *column == id)
        {
            *cells = cells.map(|cell| places[cell as usize]);
        }
        let spellings = self.draft.add_texts(&Dictionary::default(), kept.len(), |place| kept[place])?;
        let columns = &mut self.draft.manifest.table_mut(table.id)?.columns;
        columns
            .iter_mut()
            .filter(|column| column.id == id)
            .for_each(|column| column.spellings = spellings.clone());
        // A value that many share, such as a city, says nothing of one person, and rules on it stay.
        let is_personal = old.len() as u64 * 2 > table.rows() && table.kind == TableKind::Users;
        self.scrubber.personal.extend(lost.iter().filter(|_| is_personal).map(|text| (id, text.clone())));
        self.scrubber.addresses.extend(lost.iter().filter(|text| text.contains('@')).cloned());
        self.lost.insert(id, lost);
        Ok(())
    }

    /// An address that another column still holds is someone else's too, and rules on it must go on working.
    pub fn keep_shared_addresses(&mut self) -> Result<()> {
        let snapshot = self.draft.snapshot();
        for column in snapshot.manifest.tables.iter().flat_map(|table| &table.columns) {
            for text in snapshot.texts(&column.spellings)?.iter().filter(|text| text.contains('@')) {
                self.scrubber.addresses.remove(&*fold_case(text));
            }
        }
        Ok(())
    }

    /// A forgotten uid leaves an empty text in its place, so that the others keep their ids.
    pub fn uids(&mut self) -> Result<()> {
        let mut library = self.draft.library.clone();
        let mut rewritten: HashMap<Dictionary, (Dictionary, RoaringBitmap)> = HashMap::default();
        for group in library.campaigns.exports.iter_mut().flat_map(|campaign| &mut campaign.groups) {
            let members = &mut group.members;
            if !rewritten.contains_key(&members.uids) {
                rewritten.insert(members.uids.clone(), self.emptied(&members.uids)?);
            }
            let (uids, emptied) = &rewritten[&members.uids];
            let picked = Scope::new(self.draft.base.clone(), None, Progress::default()).picked(members)?;
            (members.uids, members.picked) = (uids.clone(), self.draft.add_bitmap(picked - emptied));
        }
        self.draft.library = library;
        self.draft.manifest.uids = self.emptied(&self.draft.manifest.uids)?.0;
        Ok(())
    }

    fn emptied(&self, dictionary: &Dictionary) -> Result<(Dictionary, RoaringBitmap)> {
        let old = self.draft.base.texts(dictionary)?;
        let places = (0..).zip(old.iter()).filter(|(_, uid)| self.scrubber.uids.contains(*uid));
        let places = RoaringBitmap::from_iter(places.map(|(place, _)| place));
        let text_at = |place: usize| if places.contains(place as u32) { "" } else { old.get(place) };
        Ok((self.draft.add_texts(&Dictionary::default(), old.len(), text_at)?, places))
    }

    /// On the `barring` lists, a hash takes the place of each entry that goes.
    pub fn lists(&mut self, barring: &[CrowdId]) -> Result<()> {
        let mut crowds = std::mem::take(&mut self.draft.library.crowds);
        for crowd in &mut crowds {
            let Definition::List(list) = &mut crowd.definition else { continue };
            let bars = barring.contains(&crowd.id);
            list.uids = self.without(&list.uids, None, bars)?;
            if let Some((column, values)) = &mut list.values {
                *values = self.without(values, self.lost.get(column), bars)?;
            }
        }
        self.draft.library.crowds = crowds;
        Ok(())
    }

    /// A list's entries, less forgotten uids and addresses, and less the `lost` values of its column.
    fn without(
        &self,
        entries: &Dictionary,
        lost: Option<&HashSet<String>>,
        bars: bool,
    ) -> Result<Dictionary> {
        let (old, forgotten) = (self.draft.base.texts(entries)?, &self.draft.library.campaigns.forgotten);
        let goes = |entry: &&str| match lost {
            Some(lost) => {
                lost.contains(&*fold_case(entry))
                    || (is_distinctive(entry) && self.scrubber.uids.contains(*entry))
            }
            None => self.scrubber.uids.contains(*entry) || self.scrubber.addresses.contains(*entry),
        };
        let (gone, mut kept): (Vec<_>, Vec<_>) = old.iter().partition(goes);
        let stand_in =
            |entry| forgotten.stand_in(&if lost.is_some() { fold_case(entry) } else { entry.into() });
        let stand_ins = BTreeSet::from_iter(gone.into_iter().filter(|_| bars).map(stand_in));
        kept.extend(stand_ins.iter().map(String::as_str));
        self.draft.add_texts(&Dictionary::default(), kept.len(), |place| kept[place])
    }
}

/// The cells of a column that are not blank.
fn cells(batches: &[Rows], column: ColumnId) -> impl Iterator<Item = i64> {
    let batches = batches.iter().filter_map(move |rows| rows.column(column));
    batches.flat_map(|cells| cells.to_values()).filter(|cell| *cell != BLANK)
}

/// The stored column at the end of a chain of lookups.
fn original(manifest: &Manifest, column: ColumnId) -> ColumnId {
    let source = |column: &ColumnId| match manifest.column(*column).ok()?.1.origin {
        Origin::LookedUp { column, .. } => Some(column),
        _ => None,
    };
    std::iter::successors(Some(column), source).take(limits::MAX_DEPTH).last().unwrap_or(column)
}
