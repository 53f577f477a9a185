//! Matches lists, which hold texts, to the project's users.

use foldhash::HashSet;
use rayon::prelude::*;
use roaring::RoaringBitmap;

use super::{Question, Scope};
use crate::bits::UserSet;
use crate::model::{ColumnId, Join, List, Measure, Result, Rule, Test, UserId, Value, ValueType, fold_case};
use crate::table::{Key, Texts, Weigh};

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
            let holders = self.source_set(&holds_any(self, *column, &snapshot.texts(values)?)?)?;
            Ok(Matched(holders.iter().map(|user| user.0).collect()))
        })?;
        Ok(members.joined(Join::Any, &UserSet::of(buckets, by_value.0.iter().map(UserId))))
    }

    fn source_set(&self, condition: &crate::model::Condition) -> Result<UserSet> {
        let source = self.source(condition)?;
        self.build_set(|bucket, words| source.write(bucket, words))
    }
}

/// What a list's text means in a column of this type; `None` where it cannot be such a value.
fn typed(text: &str, value_type: ValueType) -> Option<Value> {
    match value_type {
        ValueType::Number { .. } => text.parse().ok().map(Value::Number),
        ValueType::Date => text.parse().ok().map(Value::Day),
        ValueType::Text { keep_case: true } => Some(Value::text(text)),
        ValueType::Text { .. } | ValueType::Tags => Some(Value::text(fold_case(text))),
    }
}

fn attribute(scope: &Scope, column: ColumnId) -> Result<(Measure, ValueType)> {
    let (table, column) = scope.snapshot.manifest.column(column)?;
    Ok((table.attribute(column.id), column.value_type))
}

fn holds_any(scope: &Scope, column: ColumnId, texts: &Texts) -> Result<crate::model::Condition> {
    let (measure, value_type) = attribute(scope, column)?;
    Ok(crate::model::Condition::Measure(
        measure,
        Test::In(texts.iter().filter_map(|text| typed(text, value_type)).collect()),
    ))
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
        let unmatched: Vec<&str> = match &self.list.values {
            None => {
                let uids = snapshot.texts(&snapshot.manifest.uids)?;
                let found = HashSet::from_iter(members.iter().map(|user| uids.get(user.0 as usize)));
                entries.par_iter().filter(|entry| !found.contains(entry)).collect()
            }
            Some((column, _)) => {
                let (measure, value_type) = attribute(scope, *column)?;
                let groups = scope.user_groups(&scope.resolve(&measure)?, None)?;
                let counts = groups.count(scope, &members)?;
                let held = groups
                    .axis
                    .groups(scope, &Vec::from_iter((1..counts.len()).filter(|slot| counts[*slot] > 0)))?;
                let found = HashSet::from_iter(
                    held.iter().filter_map(|group| typed(&group.value.as_ref()?.to_string(), value_type)),
                );
                entries
                    .par_iter()
                    .filter(|entry| typed(entry, value_type).is_none_or(|value| !found.contains(&value)))
                    .collect()
            }
        };
        let examples = unmatched.iter().take(self.examples).map(|entry| (*entry).to_owned()).collect();
        Ok(ListMatchAnswer {
            entries: entries.len() as u64,
            users: members.len(),
            unmatched: unmatched.len() as u64,
            examples,
        })
    }
}
