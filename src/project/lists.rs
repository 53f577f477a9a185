//! Saves lists. One that is matched on a column remembers whom each entry has matched, so that they stay on it
//! when their address changes.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::Project;
use crate::analysis::{ListMatch, Scope};
use crate::bits::UserSet;
use crate::contact::{cells_of, cells_passing};
use crate::model::{
    ColumnId, CrowdId, Day, Definition, Dictionary, Error, Forgotten, List, Manifest, Progress, Result, Rule,
    TableKind, UserId, fold_case, normal_email, normalize_key, split_tags,
};
use crate::table::{Draft, Snapshot};

pub enum ListSource<'a> {
    /// The members of a crowd, as of a date or the latest.
    Frozen(&'a Rule, Option<Day>),
    Users(&'a UserSet),
    /// As a server has sent them.
    Uids(&'a [String]),
    /// Pasted or loaded entries: uids, or the values of a users column. A first entry that is
    /// the column's heading is passed over.
    Texts(&'a [String], Option<ColumnId>),
}

/// Each uid that a list has matched, with the entry that did, in folded case.
type Matches = BTreeMap<String, String>;

fn scope_of(snapshot: Arc<Snapshot>, as_of: Option<Day>) -> Scope {
    Scope::new(snapshot, as_of, Progress::default())
}

/// Stores a list's texts in a draft. The caller then gives it a place in the library.
pub fn add_list(draft: &Draft, source: &ListSource) -> Result<List> {
    let (texts, column) = match source {
        ListSource::Uids(uids) => return Ok(List { uids: draft.add_list(uids)?, ..List::default() }),
        ListSource::Frozen(..) | ListSource::Users(_) if draft.manifest.sample().is_some() => {
            return Err(Error::NeedsServer("a list cannot be made of the sample's users alone".to_owned()));
        }
        ListSource::Frozen(rule, as_of) => {
            return add_list(draft, &ListSource::Users(&*scope_of(draft.snapshot(), *as_of).members(rule)?));
        }
        ListSource::Users(users) => {
            let (uids, users) = (draft.snapshot().texts(&draft.manifest.uids)?, Vec::from_iter(users.iter()));
            let uids = draft
                .add_texts(&Dictionary::default(), users.len(), |index| uids.get(users[index].0 as usize))?;
            return Ok(List { uids, ..List::default() });
        }
        ListSource::Texts(texts, column) => (*texts, *column),
    };
    if let Some(column) = column {
        let (table, column) = draft.manifest.column(column)?;
        if table.kind == TableKind::Lookup {
            return Err(Error::invalid(format!(
                "{} belongs to a lookup table, which has no users",
                column.name
            )));
        }
    }
    let (forgotten, mut seen) = (&draft.library.campaigns.forgotten, HashSet::default());
    let keys = texts.iter().map(|text| normalize_key(text)).filter(|key| !key.is_empty());
    let storable = keys.flat_map(|key| match forgotten.knows(&key) {
        true => forgotten.stand_ins(&key).filter(|_| column.is_some()).map(Cow::Owned).collect(),
        false => vec![key],
    });
    let mut entries = Vec::from_iter(storable.filter(|key| seen.insert(key.clone())));
    let store = |entries: &[Cow<str>]| {
        let stored = draft.add_list(entries)?;
        Ok::<_, Error>(match column {
            None => List { uids: stored, ..List::default() },
            Some(column) => List { values: Some((column, stored)), ..List::default() },
        })
    };
    if entries.first().is_some_and(|first| reads_as_heading(&draft.manifest, first))
        && scope_of(draft.snapshot(), None).list_members(&store(&entries[..1])?)?.is_empty()
    {
        entries.remove(0);
    }
    let list = store(&entries)?;
    with_matches(draft, &list, matches(draft.snapshot(), &list)?)
}

/// Saves a list in place of any crowd of that name. Those whom an entry of the old list had matched stay,
/// where the new one has that entry too.
pub fn save_list(draft: &mut Draft, name: &str, source: &ListSource, file: Option<&Path>) -> Result<CrowdId> {
    let (mut list, snapshot) = (add_list(draft, source)?, draft.base.clone());
    let old = draft.library.crowd_named(name).map(|saved| &saved.definition);
    if let (Some(Definition::List(old @ List { values: Some(_), .. })), Some((_, entries))) =
        (old, &list.values)
    {
        let entries = draft.snapshot().texts(entries)?;
        let entries = HashSet::from_iter(entries.iter().map(fold_case));
        let is_kept = |entry: &str| entries.contains(&fold_case(entry));
        let has_column =
            old.values.as_ref().is_some_and(|(column, _)| snapshot.manifest.column(*column).is_ok());
        let mut kept =
            if has_column { matches(snapshot.clone(), old)? } else { stored_matches(&snapshot, old)? };
        // A match whose entry is not known was by one of those that match nobody now.
        let is_unknown_kept = has_column && kept.values().any(String::is_empty) && {
            let unmatched =
                scope_of(snapshot, None).ask(&ListMatch { list: old.clone(), examples: usize::MAX })?;
            unmatched.examples.iter().any(|entry| is_kept(entry))
        };
        kept.retain(|_, entry| if entry.is_empty() { is_unknown_kept } else { is_kept(entry) });
        kept.extend(stored_matches(&draft.snapshot(), &list)?);
        list = with_matches(draft, &list, kept)?;
    }
    list.file =
        file.and_then(|file| Some(std::path::absolute(file).ok()?.to_string_lossy().into_owned().into()));
    Ok(draft.library.save_crowd(name, Definition::List(list)))
}

/// The entries of the list of this name, if there is one, and then `more`.
pub fn entries_with(
    snapshot: &Snapshot,
    name: &str,
    more: &[String],
    column: Option<ColumnId>,
) -> Result<Vec<String>> {
    let Some(saved) = snapshot.library.crowd_named(name) else { return Ok(more.to_vec()) };
    let entries = match &saved.definition {
        Definition::List(List { values: Some((own, entries)), .. }) if column == Some(*own) => entries,
        Definition::List(List { values: None, uids, .. }) if column.is_none() => uids,
        _ => return Err(Error::invalid(format!("\"{name}\" is no list that is matched on the same column"))),
    };
    let more = more
        .iter()
        .skip(more.first().is_some_and(|first| reads_as_heading(&snapshot.manifest, first)).into());
    Ok(snapshot.texts(entries)?.iter().map(str::to_owned).chain(more.cloned()).collect())
}

/// Notes whom each list matched before a draft overwrote rows. One whose column has gone matches nobody new.
pub(super) fn remember_matches(draft: &mut Draft) -> Result<()> {
    let mut library = draft.library.clone();
    for (_, list) in library.lists_mut() {
        if list.values.as_ref().is_some_and(|(column, _)| draft.base.manifest.column(*column).is_ok()) {
            *list = with_matches(draft, list, matches(draft.base.clone(), list)?)?;
        }
    }
    draft.library = library;
    Ok(())
}

pub(super) fn stored_matches(snapshot: &Snapshot, list: &List) -> Result<Matches> {
    let (uids, entries) = (snapshot.texts(&list.uids)?, snapshot.texts(&list.matched_by)?);
    Ok(uids.iter().enumerate().map(|(place, uid)| (uid.to_owned(), entries.get(place).to_owned())).collect())
}

/// Those that it has stored, and those of now.
fn matches(snapshot: Arc<Snapshot>, list: &List) -> Result<Matches> {
    let Some((column, entries)) = &list.values else { return Ok(Matches::new()) };
    let (mut matches, scope) = (stored_matches(&snapshot, list)?, scope_of(snapshot, None));
    let holders = scope.list_members(&List { values: list.values.clone(), ..List::default() })?;
    let (users, cells): (Vec<UserId>, Vec<String>) =
        cells_of(&scope.snapshot, *column, &holders)?.into_iter().unzip();
    let entries = scope.snapshot.texts(entries)?;
    let entries = HashSet::from_iter(entries.iter().map(fold_case));
    add_holders(&mut matches, &entries, scope.uids(&users)?.into_iter().zip(cells));
    if scope.snapshot.library.barring_lists().iter().any(|(_, barring)| barring.values == list.values) {
        for (uid, entry) in matches_in_normal_form(&scope, *column, &entries)? {
            matches.entry(uid).or_insert(entry);
        }
    }
    Ok(matches)
}

/// Notes each uid with the entry that its cell holds.
fn add_holders(
    matches: &mut Matches,
    entries: &HashSet<Cow<str>>,
    cells: impl IntoIterator<Item = (String, String)>,
) {
    for (uid, cell) in cells {
        let mut values = [&*cell].into_iter().chain(split_tags(&cell)).map(fold_case);
        let (entry, known) = (values.find(|value| entries.contains(value)), matches.entry(uid).or_default());
        if known.is_empty() {
            *known = entry.unwrap_or_default().into_owned();
        }
    }
}

/// The gate bars an address however it is spelled, so a list that bars has matched those users too.
fn matches_in_normal_form(scope: &Scope, column: ColumnId, entries: &HashSet<Cow<str>>) -> Result<Matches> {
    let forgotten = &scope.snapshot.library.campaigns.forgotten;
    let by_form: HashMap<String, &str> =
        entries.iter().filter_map(|entry| Some((normal_email(entry)?, &**entry))).collect();
    let has_stand_ins = entries.iter().any(|entry| Forgotten::hash_in(entry).is_some());
    let entry_for = |cell: &str| {
        let form = normal_email(cell)?;
        let stand_in = || forgotten.stand_ins(&form).find(|entry| entries.contains(&**entry));
        by_form.get(&form).map(|entry| entry.to_string()).or_else(|| has_stand_ins.then(stand_in)?)
    };
    let (users, cells): (Vec<UserId>, Vec<String>) =
        cells_passing(&scope.snapshot, column, &|cell| entry_for(cell).is_some())?.into_iter().unzip();
    Ok(scope.uids(&users)?.into_iter().zip(cells.iter().filter_map(|cell| entry_for(cell))).collect())
}

pub(super) fn with_matches(draft: &Draft, list: &List, matches: Matches) -> Result<List> {
    if list.values.is_none() {
        return Ok(list.clone());
    }
    let (uids, entries): (Vec<_>, Vec<_>) = matches.into_iter().unzip();
    Ok(List { uids: draft.add_list(&uids)?, matched_by: draft.add_list(&entries)?, ..list.clone() })
}

fn reads_as_heading(manifest: &Manifest, entry: &str) -> bool {
    let plain = |name: &str| fold_case(name).replace([' ', '_', '-'], "");
    let tables = manifest.tables.iter();
    let mut names =
        tables.flat_map(|table| table.columns.iter().map(|column| &column.name).chain([&table.roles.uid]));
    crate::import::names_a_user(entry) || names.any(|name| plain(name) == plain(entry))
}

impl Project {
    /// A linked project has only a sample, so the server says whom the lists that bar have matched. It is asked when
    /// the data changes, and when a list begins to bar or gets other entries; forgetting needs no server.
    pub(super) fn remember_matches_on_server(&self, draft: &mut Draft, progress: &Progress) -> Result<()> {
        let (before, mut library) = (draft.base.clone(), draft.library.clone());
        if draft.manifest.sample().is_none()
            || before.library.campaigns.forgotten != library.campaigns.forgotten
        {
            return Ok(());
        }
        let scope = self.scope(draft.snapshot(), None, progress.clone());
        let has_same_rows = before.manifest.tables.iter().map(|table| &table.runs).eq(draft
            .manifest
            .tables
            .iter()
            .map(|table| &table.runs));
        let known = if has_same_rows { before.library.barring_lists() } else { Vec::new() };
        let mut wanted = scope.snapshot.library.barring_lists();
        wanted.retain(|(_, list)| known.iter().all(|(_, known)| known.values != list.values));
        for (id, list) in library.lists_mut().filter(|(id, _)| wanted.iter().any(|(own, _)| own == id)) {
            let values = list.values.as_ref().filter(|(column, _)| draft.manifest.column(*column).is_ok());
            let Some((column, entries)) = values else { continue };
            let (mut matches, entries) =
                (stored_matches(&scope.snapshot, list)?, scope.snapshot.texts(entries)?);
            let cells = self.link.cells(&scope, &Rule::saved(id), *column)?;
            add_holders(&mut matches, &HashSet::from_iter(entries.iter().map(fold_case)), cells);
            *list = with_matches(draft, list, matches)?;
        }
        draft.library = library;
        Ok(())
    }

    /// See [`save_list`].
    pub fn save_list(&self, name: &str, source: &ListSource, file: Option<&Path>) -> Result<CrowdId> {
        let sent = match source {
            ListSource::Frozen(crowd, as_of) => self.uids_on_server(crowd, *as_of, &Progress::default())?,
            _ => None,
        };
        let sent = sent.as_deref().map(ListSource::Uids);
        self.edit(|draft| save_list(draft, name, sent.as_ref().unwrap_or(source), file))
    }
}
