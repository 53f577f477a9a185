//! The users of recorded exports.

use super::Scope;
use crate::bits::UserSet;
use crate::model::{Day, Join, Result};

impl Scope {
    /// The users, in everyone or not, who were exported for contact on or after a date.
    pub fn contacted_since(&self, day: Day) -> Result<UserSet> {
        let mut lists = self.snapshot.library.campaigns.contacted_since(day).into_iter();
        lists.try_fold(UserSet::empty(self.snapshot.buckets()), |all, list| {
            Ok(all.joined(Join::Any, &self.list_members(list)?))
        })
    }
}
