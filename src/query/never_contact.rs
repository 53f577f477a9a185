//! The users whom no export may hold.

use rayon::prelude::*;

use super::Scope;
use crate::bits::UserSet;
use crate::model::{Error, Filter, Join, Result, Rule, Table, Test, Value, normalize_key};

impl Scope {
    /// Worked out on all the data, wherever the as-of date stands.
    pub fn never_contact(&self) -> Result<UserSet> {
        let snapshot = &self.snapshot;
        let Some(id) = snapshot.library.campaigns.never_contact else {
            return Ok(UserSet::empty(snapshot.buckets()));
        };
        let on_all_data =
            snapshot.manifest.latest_day().map_or_else(|| self.clone(), |latest| self.at(latest));
        let members = |scope: &Self| scope.members(&Rule::saved(id)).map(|users| UserSet::clone(&users));
        let all = || {
            // Those whose rows counted then and count no more are judged as they were then.
            let lapsed = members(self)?.without(&*on_all_data.everyone()?);
            let mut users = members(&on_all_data)?.joined(Join::Any, &lapsed);
            for (table, rows) in self.barred_addresses()? {
                users = users.joined(Join::Any, &self.owners(&self.any_rows(table, &rows)?)?);
            }
            Ok(users)
        };
        all().map_err(never_contact_failed)
    }

    /// The rows that hold an address which was on the never-contact list when its owner was forgotten.
    pub fn barred_addresses(&self) -> Result<Vec<(&Table, Filter)>> {
        let (snapshot, mut barred) = (&self.snapshot, Vec::new());
        let forgotten = &snapshot.library.campaigns.forgotten;
        for (column, hashes) in &forgotten.barred_addresses {
            let Ok((table, _)) = snapshot.manifest.column(*column) else { continue };
            let spellings = snapshot.texts(snapshot.spellings(*column)?)?;
            let is_barred = |text: &&str| hashes.contains(&forgotten.hash(&normalize_key(text)));
            let held: Vec<Value> = spellings.par_iter().filter(is_barred).map(Value::text).collect();
            barred.extend((!held.is_empty()).then(|| (table, Filter::cell(*column, Test::In(held)))));
        }
        Ok(barred)
    }
}

pub fn never_contact_failed(error: Error) -> Error {
    match error {
        Error::Invalid(_) | Error::Limit { .. } => Error::invalid(format!(
            "nothing is exported while the never-contact crowd cannot be worked out: {error}"
        )),
        other => other,
    }
}
