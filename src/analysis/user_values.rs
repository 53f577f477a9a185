//! The values of measures for chosen users.

use rayon::prelude::*;

use super::{Question, Scope};
use crate::bits::{Bucket, Place};
use crate::model::{Measure, Result, UserId, Value};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct UserValues {
    /// In any order.
    pub users: Vec<UserId>,
    pub measures: Vec<Measure>,
}

impl UserValues {
    /// How many users to ask about at a time, so that their cells fit in memory together.
    pub const BATCH: usize = 1 << 18;
}

impl Question for UserValues {
    /// A column for each measure, with a value for each user. Even a sum of no rows is `None`.
    type Answer = Vec<Vec<Option<Value>>>;

    fn answer(&self, scope: &Scope) -> Result<Self::Answer> {
        let mut order = Vec::from_iter(0..self.users.len());
        order.sort_by_key(|index| self.users[*index]);
        let bucket_of = |index: &usize| Bucket::of(self.users[*index]);
        let column = |measure: &Measure| {
            let measure = scope.resolve(measure)?;
            // Text is grouped for the fields anyway, and its codes are smaller than its slices.
            let groups =
                measure.value_type.is_text().then(|| scope.user_groups(&measure.plan, None)).transpose()?;
            let values = groups.is_none().then(|| scope.per_user(&measure.plan)).transpose()?;
            let in_bucket = |indexes: &[usize]| {
                let bucket =
                    Some(bucket_of(&indexes[0])).filter(|bucket| bucket.index() < scope.snapshot.buckets());
                let lanes = values.as_ref().zip(bucket).map(|(values, bucket)| values.lanes(bucket));
                let units = |place| match (&lanes, groups.as_ref().zip(bucket)) {
                    (Some(lanes), _) => lanes.get(place),
                    (_, Some((groups, bucket))) => {
                        groups.code(bucket, place).checked_sub(1).map(|place| place as i128)
                    }
                    _ => None,
                };
                Vec::from_iter(indexes.iter().map(|index| (*index, units(Place::of(self.users[*index])))))
            };
            let found: Vec<_> =
                order.par_chunk_by(|a, b| bucket_of(a) == bucket_of(b)).map(in_bucket).collect();
            let mut units = vec![None; self.users.len()];
            found.into_iter().flatten().for_each(|(index, value)| units[index] = value);
            measure.values(scope, &units)
        };
        self.measures.iter().map(column).collect()
    }
}

impl Scope {
    pub fn uids(&self, users: &[UserId]) -> Result<Vec<String>> {
        self.snapshot.texts_at(&self.snapshot.manifest.uids, &Vec::from_iter(users.iter().map(|user| user.0)))
    }
}
