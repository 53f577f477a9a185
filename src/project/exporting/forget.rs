//! Removes users from the project's bytes: rows, dictionaries, lists, campaigns, rules and history.

use foldhash::{HashMap, HashSet};
use roaring::RoaringBitmap;

use super::scrub::Scrubber;
use super::users::store_bitmap;
use crate::bits::UserSet;
use crate::model::text::words::counted;
use crate::model::{
    ColumnId, Day, Decimal, Definition, Dictionary, Error, Join, Manifest, Origin, Progress, Result, Rule,
    Table, TableKind, UserId, could_name_a_user, fold_case, is_distinctive, limits, normalize_key, same_name,
};
use crate::project::{History, Project};
use crate::query::Scope;
use crate::table::{BLANK, Draft, Rows};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Forget {
    /// Also those that the project has not seen yet, which then never enter it.
    Uids(Vec<String>),
    Crowd(Box<Rule>, Option<Day>),
}

#[derive(Clone, Debug, Default)]
pub struct Forgetting {
    /// Those that the project knew.
    pub users: u64,
    pub unknown: u64,
    pub rows: u64,
    /// Cells of other users' rows that named them, and are now blank.
    pub cells: u64,
    /// For rules that are still in memory.
    pub scrubber: Scrubber,
}

impl Forgetting {
    pub fn summary(&self) -> String {
        let mut summary =
            format!("Forgot {} and {}.", counted(self.users, "user"), counted(self.rows, "row"));
        if self.cells > 0 {
            summary += &format!(" Emptied {} of other users that named them.", counted(self.cells, "cell"));
        }
        if self.unknown > 0 {
            summary += &format!(
                " Imports will also keep out {} that the project did not hold.",
                counted(self.unknown, "uid")
            );
        }
        summary
    }
}

impl Forget {
    /// The uids, and those of them that the project knows.
    pub fn find(&self, scope: &Scope) -> Result<(HashSet<String>, UserSet)> {
        let uids: HashSet<String> = match self {
            Self::Uids(uids) => {
                uids.iter().map(|uid| normalize_key(uid).into_owned()).filter(|uid| !uid.is_empty()).collect()
            }
            Self::Crowd(rule, as_of) => {
                let members = as_of.map_or_else(|| scope.clone(), |day| scope.at(day)).members(rule)?;
                scope.uids(&Vec::from_iter(members.iter()))?.into_iter().collect()
            }
        };
        let known = scope.snapshot.texts(&scope.snapshot.manifest.uids)?;
        let users = (0..).zip(known.iter()).filter(|(_, uid)| uids.contains(*uid)).map(|(id, _)| UserId(id));
        let users = UserSet::of(scope.snapshot.buckets(), users);
        Ok((uids, users))
    }
}

impl Project {
    /// There is no undo. Only a salted hash of each uid stays, which keeps it out of later imports.
    pub fn forget(&self, who: &Forget, progress: &Progress) -> Result<Forgetting> {
        self.with_newest(|snapshot| {
            let scope = Scope::new(snapshot.clone(), None, progress.clone());
            let (uids, users) = who.find(&scope)?;
            if uids.is_empty() {
                return Err(Error::invalid("there is nobody to forget"));
            }
            let (known, unknown) = (users.len(), uids.len() as u64 - users.len());
            let mut draft = Draft::new(snapshot.clone());
            let forgotten = &mut draft.library.campaigns.forgotten;
            uids.iter().for_each(|uid| forgotten.insert(uid));
            for uid in barred_uids(&scope, &uids, &users)? {
                forgotten.barred_uids.insert(forgotten.hash(&uid));
            }
            let impersonal = snapshot.manifest.tables.iter().flat_map(Table::impersonal_columns).collect();
            let scrubber = Scrubber { uids, impersonal, ..Scrubber::default() };
            let mut eraser = Eraser { draft, users, scrubber, lost: HashMap::default(), cells: 0 };
            let mut rows = 0;
            for table in &snapshot.manifest.tables {
                rows += eraser.table(table, progress)?;
            }
            eraser.keep_shared_addresses()?;
            eraser.uids()?;
            eraser.lists()?;
            let Eraser { mut draft, scrubber, cells, .. } = eraser;
            let forgotten = std::mem::take(&mut draft.library.campaigns.forgotten);
            scrubber.scrub(&mut draft.library)?;
            draft.library.campaigns.forgotten = forgotten;
            for (crowd, before) in draft.library.crowds.iter_mut().zip(&snapshot.library.crowds) {
                // Two that were named after their users must still differ.
                if crowd.name != before.name {
                    crowd.name += &format!(" {}", crowd.id.0);
                }
            }
            for table in &mut draft.manifest.tables {
                scrubber.scrub(&mut table.counted)?;
                scrubber.scrub(&mut table.recipe.imports)?;
                table.recipe.answers.real_uids.retain(|uid| !scrubber.uids.contains(uid));
            }

            self.publish(draft, History::Clear, progress)?;
            if let Some(mut workspace) = self.workspace::<serde_json::Value>()? {
                scrubber.scrub(&mut workspace)?;
                self.save_workspace(&workspace)?;
            }
            Ok(Forgetting { users: known, unknown, rows, cells, scrubber })
        })
    }
}

/// Those of the uids who are never to be contacted, whether the project holds their rows or not.
fn barred_uids(scope: &Scope, uids: &HashSet<String>, users: &UserSet) -> Result<Vec<String>> {
    let never = match scope.never_contact() {
        Ok(never) => never.joined(Join::All, users),
        // Forgetting must not wait for that crowd to be mended, so all of them are taken to be in it.
        Err(Error::Invalid(_)) => return Ok(uids.iter().cloned().collect()),
        Err(error) => return Err(error),
    };
    let (mut barred, library) = (scope.uids(&Vec::from_iter(never.iter()))?, &scope.snapshot.library);
    for crowd in library.crowds.iter().filter(|crowd| library.decides_never_contact(crowd.id)) {
        let Definition::List(list) = &crowd.definition else { continue };
        barred.extend(
            scope.snapshot.texts(&list.uids)?.iter().filter(|uid| uids.contains(*uid)).map(str::to_owned),
        );
    }
    Ok(barred)
}

/// A column of this name holds uids in one table, and anything else in the next.
const VAGUE_NAMES: [&str; 8] = ["id", "key", "code", "no", "nr", "number", "name", "编号"];

struct Eraser {
    draft: Draft,
    users: UserSet,
    scrubber: Scrubber,
    /// The values of each column that only the removed rows held, with their case folded.
    lost: HashMap<ColumnId, HashSet<String>>,
    cells: u64,
}

impl Eraser {
    /// Gives the number of rows removed.
    fn table(&mut self, table: &Table, progress: &Progress) -> Result<u64> {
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
    fn keep_shared_addresses(&mut self) -> Result<()> {
        let snapshot = self.draft.snapshot();
        for column in snapshot.manifest.tables.iter().flat_map(|table| &table.columns) {
            for text in snapshot.texts(&column.spellings)?.iter().filter(|text| text.contains('@')) {
                self.scrubber.addresses.remove(&*fold_case(text));
            }
        }
        Ok(())
    }

    /// A forgotten uid leaves an empty text in its place, so that the others keep their ids.
    fn uids(&mut self) -> Result<()> {
        let mut library = self.draft.library.clone();
        let mut rewritten: HashMap<Dictionary, (Dictionary, RoaringBitmap)> = HashMap::default();
        for group in library.campaigns.exports.iter_mut().flat_map(|campaign| &mut campaign.groups) {
            let members = &mut group.members;
            if !rewritten.contains_key(&members.uids) {
                rewritten.insert(members.uids.clone(), self.emptied(&members.uids)?);
            }
            let (uids, emptied) = &rewritten[&members.uids];
            let picked = Scope::new(self.draft.base.clone(), None, Progress::default()).picked(members)?;
            (members.uids, members.picked) = (uids.clone(), store_bitmap(&self.draft, picked - emptied));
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

    fn lists(&mut self) -> Result<()> {
        let mut crowds = std::mem::take(&mut self.draft.library.crowds);
        for crowd in &mut crowds {
            let Definition::List(list) = &mut crowd.definition else { continue };
            list.uids = self.without(&list.uids, None)?.0;
            let Some((column, values)) = &mut list.values else { continue };
            let removed;
            (*values, removed) = self.without(values, self.lost.get(column))?;
            if self.draft.base.library.decides_never_contact(crowd.id) && !removed.is_empty() {
                let forgotten = &mut self.draft.library.campaigns.forgotten;
                let hashes = Vec::from_iter(removed.iter().map(|entry| forgotten.hash(entry)));
                forgotten.barred_addresses.entry(*column).or_default().extend(hashes);
            }
        }
        self.draft.library.crowds = crowds;
        Ok(())
    }

    /// A list's entries, less forgotten uids and addresses, and less the `lost` values of its column; and those.
    fn without(
        &self,
        entries: &Dictionary,
        lost: Option<&HashSet<String>>,
    ) -> Result<(Dictionary, Vec<String>)> {
        let old = self.draft.base.texts(entries)?;
        let goes = |entry: &&str| match lost {
            Some(lost) => {
                lost.contains(&*fold_case(entry))
                    || (is_distinctive(entry) && self.scrubber.uids.contains(*entry))
            }
            None => self.scrubber.uids.contains(*entry) || self.scrubber.addresses.contains(*entry),
        };
        let (removed, kept): (Vec<_>, Vec<_>) = old.iter().partition(goes);
        let kept = self.draft.add_texts(&Dictionary::default(), kept.len(), |place| kept[place])?;
        Ok((kept, removed.into_iter().map(str::to_owned).collect()))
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
