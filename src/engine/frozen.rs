//! Finds the users of past exports among the project's users of today.

use foldhash::HashSet;

use super::Scope;
use crate::bits::{BUCKET_SIZE, UserSet};
use crate::model::{Frozen, Join, Result, UserId};

impl Scope {
    /// Their uids, whether the project has them or not.
    pub fn frozen_uids(&self, frozen: &Frozen) -> Result<Vec<String>> {
        let uids = frozen.uids.as_ref().unwrap_or(&self.snapshot.manifest.uids);
        let places = Vec::from_iter(self.snapshot.bitmap(frozen.picked)?.range(..uids.len));
        Ok(self.snapshot.texts_at(uids, &places)?.into_iter().filter(|uid| !uid.is_empty()).collect())
    }

    /// In everyone or not. Those who have been forgotten since are left out.
    pub fn frozen_members(&self, frozen: &Frozen) -> Result<UserSet> {
        let (snapshot, now) = (&self.snapshot, &self.snapshot.manifest.uids);
        let picked = snapshot.bitmap(frozen.picked)?;
        let Some(uids) = &frozen.uids else {
            return Ok(UserSet::of(snapshot.buckets(), picked.range(..now.len).map(UserId)));
        };
        let (mut in_place, mut moved) = (Vec::new(), HashSet::default());
        for (bucket, chunk) in uids.chunks.iter().enumerate() {
            let first = (bucket * BUCKET_SIZE) as u32;
            let places = picked.range(first..=first + (BUCKET_SIZE - 1) as u32);
            if now.chunks.get(bucket) == Some(chunk) {
                in_place.extend(places.filter(|place| *place < now.len).map(UserId));
                continue;
            }
            // The chunk has grown, or an import was undone and its ids given out again.
            let then = snapshot.chunk(uids, bucket)?;
            let today = (bucket < now.chunks.len()).then(|| snapshot.chunk(now, bucket)).transpose()?;
            for place in places {
                let uid = then.get((place - first) as usize);
                match &today {
                    _ if uid.is_empty() => {}
                    Some(today) if today.get((place - first) as usize) == uid => in_place.push(UserId(place)),
                    _ => drop(moved.insert(uid.to_owned())),
                }
            }
        }
        let members = UserSet::of(snapshot.buckets(), in_place);
        if moved.is_empty() {
            return Ok(members);
        }
        Ok(members.joined(Join::Any, &self.uids_where(&|uid| moved.contains(uid))?))
    }
}
