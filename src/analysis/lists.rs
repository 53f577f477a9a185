//! How many of a list's entries match a user.

use foldhash::HashSet;
use rayon::prelude::*;

use super::{Question, Scope};
use crate::bits::{Bucket, Slot};
use crate::engine::lists::typed;
use crate::model::{Forgotten, Join, List, Result, Rule, composed};
use crate::table::BLANK;

/// Values that are spelled out at a time.
const BATCH: usize = 4096;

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
                let found =
                    HashSet::from_iter(members.iter().map(|user| composed(uids.get(user.0 as usize))));
                entries.par_iter().filter(|entry| !found.contains(&composed(entry))).collect()
            }
            Some((column, _)) => {
                let (axis, data) = (scope.column_axis(*column)?, scope.column(*column)?);
                let (value_type, mut is_held) = (data.value_type, vec![false; axis.len()]);
                let cells =
                    Bucket::all(snapshot.buckets()).flat_map(|bucket| data.cells.bucket(bucket).to_values());
                let codes = cells.filter(|cell| *cell != BLANK).map(|cell| axis.code(Some(cell.into())));
                codes.flat_map(|code| axis.slots(code)).for_each(|slot| is_held[slot] = true);
                let wanted = HashSet::from_iter(entries.iter().filter_map(|entry| typed(entry, value_type)));
                let wanted_among = |slots: &[Slot]| {
                    let values = axis.groups(scope, slots)?.into_iter().filter_map(|group| group.value);
                    let values = values.filter_map(|value| typed(&value.to_string(), value_type));
                    Ok(Vec::from_iter(values.filter(|value| wanted.contains(value))))
                };
                let held = Vec::from_iter(Slot::filled(axis.len()).filter(|slot| is_held[*slot]));
                let found: Vec<_> = held.par_chunks(BATCH).map(wanted_among).collect::<Result<_>>()?;
                let found = HashSet::from_iter(found.into_iter().flatten());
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
