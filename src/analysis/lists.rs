//! Matches lists, which hold texts, to the project's users.

use foldhash::HashSet;
use rayon::prelude::*;
use roaring::RoaringBitmap;

use super::{Question, Scope, UserValues};
use crate::bits::UserSet;
use crate::model::{
    ColumnId, Dictionary, Filter, Forgotten, Join, List, Result, Rule, Test, UserId, Value, ValueType,
    fold_case, normalize_key,
};
use crate::table::{BLANK, Key, Weigh};

/// Matching takes a pass over all uids, so the result is kept apart from quickly remade sets.
struct Matched(RoaringBitmap);

impl Weigh for Matched {
    fn bytes(&self) -> usize {
        self.0.serialized_size()
    }
}

impl Scope {
    /// The users that a list names, in everyone or not.
    pub fn list_members(&self, list: &List) -> Result<UserSet> {
        let (snapshot, buckets) = (&self.snapshot, self.snapshot.buckets());
        let by_uid = self.cached(Key::of((&list.uids, &snapshot.manifest.uids)), || {
            let texts = snapshot.texts(&list.uids)?;
            let wanted = HashSet::from_iter(texts.iter());
            let users = if wanted.is_empty() {
                UserSet::empty(0)
            } else {
                self.uids_where(&|uid| wanted.contains(uid))?
            };
            Ok(Matched(users.iter().map(|user| user.0).collect()))
        })?;
        let members = UserSet::of(buckets, by_uid.0.iter().map(UserId));
        let Some((column, values)) = &list.values else { return Ok(members) };
        let by_value = self.cached(self.data_key((column, values)), || {
            let (table, _) = snapshot.manifest.column(*column)?;
            let test = self.listed(*column, values)?;
            // Any row will do, counted or not: an address that was theirs once is still theirs.
            let holders = self.owners(&self.any_rows(table, &Filter::cell(*column, test))?)?;
            Ok(Matched(holders.iter().map(|user| user.0).collect()))
        })?;
        Ok(members.joined(Join::Any, &UserSet::of(buckets, by_value.0.iter().map(UserId))))
    }

    /// Passes the cells of a column that are among a list's entries.
    pub fn listed(&self, column: ColumnId, entries: &Dictionary) -> Result<Test> {
        let (entries, value_type) =
            (self.snapshot.texts(entries)?, self.snapshot.manifest.column(column)?.1.value_type);
        let hashes = HashSet::from_iter(entries.iter().filter_map(Forgotten::hash_in));
        let plain = entries.iter().filter(|entry| Forgotten::hash_in(entry).is_none());
        let mut values = HashSet::from_iter(plain.filter_map(|entry| typed(entry, value_type)));
        // Some entries are known only by their hashes, and addresses only in lower case.
        if !hashes.is_empty() || value_type == (ValueType::Text { keep_case: true }) {
            let (axis, forgotten) = (self.column_axis(column)?, &self.snapshot.library.campaigns.forgotten);
            let is_listed = |held: &Value| {
                let text =
                    held.as_number().map_or_else(|| held.to_string(), |number| number.trimmed(0).to_string());
                typed(&text, value_type).is_some_and(|value| values.contains(&value))
                    || (!hashes.is_empty() && hashes.contains(&*forgotten.hash(&fold_case(&text))))
            };
            let mut listed = Vec::new();
            for slots in Vec::from_iter(1..axis.len()).chunks(UserValues::BATCH) {
                listed.par_extend(
                    axis.groups(self, slots)?
                        .into_par_iter()
                        .filter_map(|group| group.value)
                        .filter(is_listed),
                );
            }
            values.extend(listed);
        }
        let mut values = Vec::from_iter(values);
        values.par_sort_unstable();
        Ok(Test::In(values))
    }
}

/// What a list's text means in a column of this type; `None` where it cannot be such a value.
fn typed(text: &str, value_type: ValueType) -> Option<Value> {
    match value_type {
        ValueType::Number { .. } => text.parse().ok().map(Value::Number),
        ValueType::Date => text.parse().ok().map(Value::Day),
        ValueType::Text { keep_case: true } => Some(Value::text(normalize_key(text))),
        ValueType::Text { .. } | ValueType::Tags => Some(Value::text(fold_case(text))),
    }
}

/// How a list matches the project now.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ListMatch {
    pub list: List,
    /// How many of the unmatched entries to name.
    pub examples: usize,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct ListMatchAnswer {
    pub entries: u64,
    /// Within everyone.
    pub users: u64,
    /// Entries that match nobody yet.
    pub unmatched: u64,
    pub examples: Vec<String>,
}

impl Question for ListMatch {
    type Answer = ListMatchAnswer;

    fn answer(&self, scope: &Scope) -> Result<ListMatchAnswer> {
        let snapshot = &scope.snapshot;
        let members = scope.list_members(&self.list)?.joined(Join::All, &*scope.members(&Rule::TRUE)?);
        let entries =
            snapshot.texts(self.list.values.as_ref().map_or(&self.list.uids, |(_, values)| values))?;
        let mut unmatched: Vec<&str> = match &self.list.values {
            None => {
                let uids = snapshot.texts(&snapshot.manifest.uids)?;
                let found = HashSet::from_iter(members.iter().map(|user| uids.get(user.0 as usize)));
                entries.par_iter().filter(|entry| !found.contains(entry)).collect()
            }
            Some((column, _)) => {
                let (axis, data) = (scope.column_axis(*column)?, snapshot.column(*column)?);
                let (value_type, mut is_held) = (data.value_type, vec![false; axis.len()]);
                let cells = (0..snapshot.buckets()).flat_map(|bucket| data.cells.bucket(bucket).to_values());
                let codes = cells.filter(|cell| *cell != BLANK).map(|cell| axis.code(Some(cell.into())));
                codes.flat_map(|code| axis.slots(code)).for_each(|slot| is_held[slot] = true);
                let held =
                    axis.groups(scope, &Vec::from_iter((1..axis.len()).filter(|slot| is_held[*slot])))?;
                let found = HashSet::from_iter(
                    held.iter().filter_map(|group| typed(&group.value.as_ref()?.to_string(), value_type)),
                );
                entries
                    .par_iter()
                    .filter(|entry| typed(entry, value_type).is_none_or(|value| !found.contains(&value)))
                    .collect()
            }
        };
        unmatched.retain(|entry| Forgotten::hash_in(entry).is_none());
        let examples = unmatched.iter().take(self.examples).map(|entry| (*entry).to_owned()).collect();
        Ok(ListMatchAnswer {
            entries: entries.len() as u64,
            users: members.len(),
            unmatched: unmatched.len() as u64,
            examples,
        })
    }
}
