//! Saves crowds and lists. Other edits of the library go straight through [`Project::edit`].

use super::Project;
use crate::analysis::Scope;
use crate::bits::UserSet;
use crate::model::{
    ColumnId, CrowdId, Day, Definition, Dictionary, Error, List, Progress, Result, Rule, TableKind,
    fold_case, normalize_key,
};
use crate::table::Draft;

pub enum ListSource<'a> {
    /// The members of a crowd, as of a date or the latest.
    Frozen(&'a Rule, Option<Day>),
    Users(&'a UserSet),
    /// Pasted or loaded entries: uids, or the values of a users column. A first entry that is
    /// the column's heading is passed over.
    Texts(&'a [String], Option<ColumnId>),
}

/// Stores a list's texts in a draft. The caller then gives it a place in the library.
pub fn add_list(draft: &Draft, source: &ListSource) -> Result<List> {
    let scope = |as_of| Scope::new(draft.snapshot(), as_of, Progress::default());
    let (texts, column) = match source {
        ListSource::Frozen(rule, as_of) => {
            return add_list(draft, &ListSource::Users(&*scope(*as_of).members(rule)?));
        }
        ListSource::Users(users) => {
            let (uids, users) = (draft.snapshot().texts(&draft.manifest.uids)?, Vec::from_iter(users.iter()));
            let uids = draft
                .add_texts(&Dictionary::default(), users.len(), |index| uids.get(users[index].0 as usize))?;
            return Ok(List { uids, values: None });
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
    let mut seen = foldhash::HashSet::default();
    let keys = texts
        .iter()
        .map(|text| normalize_key(text))
        .filter(|key| !key.is_empty() && !draft.library.campaigns.forgotten.contains(key));
    let mut entries = Vec::from_iter(keys.filter(|key| seen.insert(key.clone())));
    let store = |entries: &[std::borrow::Cow<str>]| {
        let stored = draft.add_texts(&Dictionary::default(), entries.len(), |index| &entries[index])?;
        Ok::<_, Error>(match column {
            None => List { uids: stored, values: None },
            Some(column) => List { uids: Dictionary::default(), values: Some((column, stored)) },
        })
    };
    if entries.first().is_some_and(|first| reads_as_heading(draft, first))
        && scope(None).list_members(&store(&entries[..1])?)?.is_empty()
    {
        entries.remove(0);
    }
    let list = store(&entries)?;
    if column.is_none() {
        return Ok(list);
    }
    // Those who match now stay in the list even if their address changes.
    let matched = add_list(draft, &ListSource::Users(&scope(None).list_members(&list)?))?;
    Ok(List { uids: matched.uids, ..list })
}

fn reads_as_heading(draft: &Draft, entry: &str) -> bool {
    let plain = |name: &str| fold_case(name).replace([' ', '_', '-'], "");
    let tables = draft.manifest.tables.iter();
    let mut names =
        tables.flat_map(|table| table.columns.iter().map(|column| &column.name).chain([&table.roles.uid]));
    crate::import::names_a_user(entry) || names.any(|name| plain(name) == plain(entry))
}

impl Project {
    /// Saves a crowd that follows the data, in place of any of that name.
    pub fn save_crowd(&self, name: &str, rule: &Rule) -> Result<CrowdId> {
        self.edit(|draft| Ok(draft.library.save_crowd(name, Definition::Rule(rule.clone()))))
    }

    /// Saves a fixed list, in place of any crowd of that name.
    pub fn save_list(&self, name: &str, source: &ListSource) -> Result<CrowdId> {
        self.edit(|draft| {
            let list = add_list(draft, source)?;
            Ok(draft.library.save_crowd(name, Definition::List(list)))
        })
    }
}
