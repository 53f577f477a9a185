//! Takes users out of a draft's rows, dictionaries, lists, campaigns and settings.

use std::collections::BTreeSet;

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;
use roaring::RoaringBitmap;

use super::Scrubber;
use crate::bits::UserSet;
use crate::contact::Departed;
use crate::import::forgotten::{sift, spelled};
use crate::model::{
    Column, ColumnId, Dictionary, Forgotten, List, Origin, Progress, Result, Table, TableKind, ValueType,
    fold_case, is_distinctive,
};
use crate::project::lists::{stored_matches, with_matches};
use crate::table::{Draft, Rows};

pub struct Eraser {
    pub draft: Draft,
    users: UserSet,
    pub scrubber: Scrubber,
    /// The values of each column that only the removed rows held, with their case folded.
    lost: HashMap<ColumnId, HashSet<String>>,
    pub rows: u64,
    /// Cells of other users that have been emptied.
    pub cells: u64,
}

impl Eraser {
    pub fn new(draft: Draft, users: UserSet, scrubber: Scrubber) -> Self {
        Self { draft, users, scrubber, lost: HashMap::default(), rows: 0, cells: 0 }
    }

    pub fn table(&mut self, table: &Table, progress: &Progress) -> Result<()> {
        progress.check()?;
        let runs = self.draft.manifest.table(table.id)?.runs.clone();
        let mut kept = self.draft.take_rows(table.id, None)?;
        let mut batches = Vec::from_iter(&mut kept);
        let mut sifted = sift(&mut self.draft, table.id, &mut batches, |user| self.users.contains(user))?;
        (self.rows, self.cells) = (self.rows + sifted.row_count(), self.cells + sifted.cells);
        let removed = Vec::from_iter(&mut sifted.rows);
        let has_texts =
            |column: &&Column| column.origin == Origin::Stored && column.value_type != ValueType::Date;
        for column in table.columns.iter().filter(has_texts) {
            self.note_lost(table, column, &batches, &removed)?;
        }
        let changed = kept.into_iter().zip(&sifted.rows);
        let changed = changed.map(|(kept, gone)| (sifted.cells > 0 || !gone.is_empty()).then_some(kept));
        self.draft.put_back(table.id, runs, changed.collect(), progress)?;
        self.draft.drop_unused_texts(table.id)?;
        let (theirs, departed): (Vec<_>, Vec<_>) =
            Departed::of(&self.draft.base, table)?.into_iter().partition(|own| self.users.contains(own.user));
        self.scrubber
            .addresses
            .extend(theirs.into_iter().flat_map(|own| own.addresses).filter(|own| own.contains('@')));
        Departed::store(&mut self.draft, table.id, &departed)
    }

    fn note_lost(
        &mut self,
        table: &Table,
        column: &Column,
        kept: &[&mut Rows],
        removed: &[&mut Rows],
    ) -> Result<()> {
        let theirs = spelled(&self.draft.base, column, removed, |text| Some(fold_case(text).into_owned()))?;
        let mut lost = HashSet::from_iter(theirs.into_iter().map(|(_, text)| text));
        if !lost.is_empty() {
            let held = spelled(&self.draft.base, column, kept, |text| lost.get(&*fold_case(text)).cloned())?;
            held.iter().for_each(|(_, text)| _ = lost.remove(text));
        }
        // A value that many share, such as a city, says nothing of one person, and rules on it stay.
        let is_personal =
            u64::from(column.spellings.len) * 2 > table.rows() && table.kind == TableKind::Users;
        self.scrubber
            .personal
            .extend(lost.iter().filter(|_| is_personal).map(|text| (column.id, text.clone())));
        self.scrubber.addresses.extend(lost.iter().filter(|text| text.contains('@')).cloned());
        self.lost.insert(column.id, lost);
        Ok(())
    }

    /// An address that another column still holds is someone else's too, and rules on it must go on working.
    pub fn keep_shared_addresses(&mut self) -> Result<()> {
        let snapshot = self.draft.snapshot();
        for column in snapshot.manifest.tables.iter().flat_map(|table| &table.columns) {
            let (texts, addresses) = (snapshot.texts(&column.spellings)?, &mut self.scrubber.addresses);
            let shared = texts.par_iter().filter(|text| text.contains('@')).map(fold_case);
            let shared: Vec<_> = shared.filter(|text| addresses.contains(&**text)).collect();
            shared.iter().for_each(|text| _ = addresses.remove(&**text));
        }
        Ok(())
    }

    /// A forgotten uid leaves an empty text in its place, so that the others keep their ids.
    pub fn uids(&mut self) -> Result<()> {
        let (mut library, base) = (self.draft.library.clone(), self.draft.base.clone());
        let mut rewritten = HashMap::from_iter([(None, self.emptied(&base.manifest.uids)?)]);
        for members in library.campaigns.members_mut() {
            if let Some(own) = members.uids.as_ref().filter(|_| !rewritten.contains_key(&members.uids)) {
                rewritten.insert(Some(own.clone()), self.emptied(own)?);
            }
            let (uids, emptied) = &rewritten[&members.uids];
            members.uids = members.uids.as_ref().map(|_| uids.clone());
            members.picked = self.draft.add_bitmap(base.bitmap(members.picked)? - emptied);
        }
        let (uids, emptied) = &rewritten[&None];
        let mut manifest = self.draft.manifest.clone();
        for waiting in manifest.tables.iter_mut().map(|table| &mut table.recipe.waiting) {
            let Some(absentees) = waiting else { continue };
            let users = base.bitmap(absentees.users)? - emptied;
            (absentees.count, absentees.users) = (users.len(), self.draft.add_bitmap(users));
            waiting.take_if(|absentees| absentees.count == 0);
        }
        manifest.uids = uids.clone();
        (self.draft.manifest, self.draft.library) = (manifest, library);
        Ok(())
    }

    fn emptied(&self, dictionary: &Dictionary) -> Result<(Dictionary, RoaringBitmap)> {
        let old = self.draft.base.texts(dictionary)?;
        let places = old.par_iter().positions(|uid| self.scrubber.has_uid(uid));
        let places = RoaringBitmap::from_iter(places.map(|place| place as u32).collect::<Vec<_>>());
        let text_at = |place: usize| if places.contains(place as u32) { "" } else { old.get(place) };
        Ok((self.draft.add_texts(&Dictionary::default(), old.len(), text_at)?, places))
    }

    pub fn lists(&mut self) -> Result<()> {
        let (mut library, base) = (self.draft.library.clone(), self.draft.base.clone());
        let barring = Vec::from_iter(base.library.barring_lists().into_iter().map(|(id, _)| id));
        for (id, list) in library.lists_mut() {
            *list = match &list.values {
                Some((column, values)) => self.value_list(list, *column, values, barring.contains(&id))?,
                None => {
                    let uids = base.texts(&list.uids)?;
                    let is_theirs = |entry: &&str| {
                        self.scrubber.has_uid(entry) || self.scrubber.addresses.contains(&*fold_case(entry))
                    };
                    let kept = Vec::from_iter(uids.iter().filter(|entry| !is_theirs(entry)));
                    List { uids: self.draft.add_list(&kept)?, ..list.clone() }
                }
            };
        }
        self.draft.library = library;
        Ok(())
    }

    /// On a list that `bars`, hashes take the place of each entry that goes.
    fn value_list(&self, list: &List, column: ColumnId, values: &Dictionary, bars: bool) -> Result<List> {
        let (base, forgotten) = (&self.draft.base, &self.draft.library.campaigns.forgotten);
        let (mut matches, mut theirs) = (stored_matches(base, list)?, HashSet::default());
        theirs.extend(matches.extract_if(.., |uid, _| self.scrubber.has_uid(uid)).map(|(_, entry)| entry));
        matches.values().for_each(|entry| _ = theirs.remove(entry));
        let goes = |entry: &&str| {
            let folded = fold_case(entry);
            Forgotten::hash_in(entry).is_none()
                && (self.lost.get(&column).is_some_and(|lost| lost.contains(&*folded))
                    || self.scrubber.addresses.contains(&*folded)
                    || (entry.contains('@') && theirs.contains(&*folded))
                    || (is_distinctive(entry) && self.scrubber.has_uid(entry)))
        };
        let old = base.texts(values)?;
        let (gone, mut kept): (Vec<_>, Vec<_>) = old.iter().partition(goes);
        let stand_ins =
            BTreeSet::from_iter(gone.iter().filter(|_| bars).flat_map(|entry| forgotten.stand_ins(entry)));
        kept.extend(stand_ins.iter().map(String::as_str));
        for entry in matches.values_mut().filter(|entry| goes(&entry.as_str())) {
            *entry = String::from_iter(forgotten.stand_ins(entry).take(1));
        }
        with_matches(
            &self.draft,
            &List { values: Some((column, self.draft.add_list(&kept)?)), ..list.clone() },
            matches,
        )
    }

    /// Rules, names, notes and the names of files.
    pub fn settings(&mut self) -> Result<()> {
        let (Draft { base, manifest, library, .. }, scrubber) = (&mut self.draft, &self.scrubber);
        let forgotten = std::mem::take(&mut library.campaigns.forgotten);
        scrubber.scrub(library)?;
        library.campaigns.forgotten = forgotten;
        for (crowd, before) in library.crowds.iter_mut().zip(&base.library.crowds) {
            // Two that were named after their users must still differ.
            if crowd.name != before.name {
                crowd.name += &format!(" {}", crowd.id.0);
            }
        }
        for table in &mut manifest.tables {
            scrubber.scrub(&mut table.counted)?;
            scrubber.scrub(&mut table.sales)?;
            table.columns.iter_mut().try_for_each(|column| scrubber.scrub(&mut column.origin))?;
            scrubber.scrub(&mut table.recipe.imports)?;
            scrubber.scrub(&mut table.recipe.copies)?;
            scrubber.scrub(&mut table.recipe.waiting)?;
            table.recipe.answers.real_uids.retain(|uid| !scrubber.has_uid(uid));
        }
        Ok(())
    }
}
