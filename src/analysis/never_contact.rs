//! The users whom no export may hold.

use super::Scope;
use crate::bits::UserSet;
use crate::model::{Error, Join, Result, Rule};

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
            Ok(members(&on_all_data)?.joined(Join::Any, &lapsed))
        };
        all().map_err(never_contact_failed)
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
