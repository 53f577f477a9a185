//! Matches lists, which hold texts, to the project's users.

use foldhash::HashSet;
use rayon::prelude::*;
use roaring::RoaringBitmap;

use super::Scope;
use crate::bits::{Slot, UserSet};
use crate::model::{
    ColumnId, Dictionary, Filter, Forgotten, Join, List, Result, Test, UserId, Value, ValueType, composed,
    fold_case, normalize_key,
};
use crate::table::Weigh;

/// Values that are spelled out at a time.
const BATCH: usize = 1 << 16;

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
        let by_uid = self.cached((&list.uids, snapshot.uids_revision()), || {
            let texts = snapshot.texts(&list.uids)?;
            let wanted = HashSet::from_iter(texts.iter().map(composed));
            let users = if wanted.is_empty() {
                UserSet::empty(0)
            } else {
                self.uids_where(&|uid| wanted.contains(&composed(uid)))?
            };
            Ok(Matched(users.iter().map(|user| user.0).collect()))
        })?;
        let members = UserSet::of(buckets, by_uid.0.iter().map(UserId));
        let Some((column, values)) = &list.values else { return Ok(members) };
        let by_value = self.cached(self.planner().list(list)?, || {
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
                    || (!hashes.is_empty()
                        && forgotten.hashes_of(&fold_case(&text)).any(|hash| hashes.contains(&*hash)))
            };
            let mut listed = Vec::new();
            for slots in Vec::from_iter(Slot::filled(axis.len())).chunks(BATCH) {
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
pub fn typed(text: &str, value_type: ValueType) -> Option<Value> {
    match value_type {
        ValueType::Number { .. } => text.parse().ok().map(Value::Number),
        ValueType::Date => text.parse().ok().map(Value::Day),
        ValueType::Text { keep_case: true } => Some(Value::text(composed(&normalize_key(text)))),
        ValueType::Text { .. } | ValueType::Tags => Some(Value::text(fold_case(text))),
    }
}
