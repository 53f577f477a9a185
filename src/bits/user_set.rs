//! The working form of a set of users: plain words, bucket after bucket.

use rayon::prelude::*;

use super::{BUCKET_SIZE, BUCKET_WORDS, Bucket, Place, Words, words};
use crate::model::{Join, Result, UserId};

/// Sets that meet in one operation have the same number of buckets.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct UserSet(Vec<Words>);

impl UserSet {
    pub fn empty(buckets: usize) -> Self {
        Self(bytemuck::zeroed_vec(buckets))
    }

    /// The ids below `users`.
    pub fn first(users: usize) -> Self {
        let mut set = Self(vec![[u64::MAX; BUCKET_WORDS]; users.div_ceil(BUCKET_SIZE)]);
        words::truncate(set.0.as_flattened_mut(), users);
        set
    }

    /// Fills the buckets, which start empty, side by side.
    pub fn build(buckets: usize, fill: impl Fn(Bucket, &mut Words) -> Result<()> + Sync) -> Result<Self> {
        let mut set = Self::empty(buckets);
        set.0.par_iter_mut().enumerate().try_for_each(|(bucket, words)| fill(Bucket(bucket), words))?;
        Ok(set)
    }

    pub fn of(buckets: usize, users: impl IntoIterator<Item = UserId>) -> Self {
        let mut set = Self::empty(buckets);
        users.into_iter().for_each(|user| words::insert(set.0.as_flattened_mut(), user.0 as usize));
        set
    }

    pub fn of_buckets(buckets: Vec<Words>) -> Self {
        Self(buckets)
    }

    pub fn buckets(&self) -> &[Words] {
        &self.0
    }

    /// `None` for one that holds no users.
    pub fn bucket(&self, bucket: Bucket) -> Option<&Words> {
        self.0.get(bucket.index())
    }

    pub fn buckets_mut(&mut self) -> &mut [Words] {
        &mut self.0
    }

    pub fn len(&self) -> u64 {
        words::count(self.0.as_flattened())
    }

    pub fn is_empty(&self) -> bool {
        words::is_empty(self.0.as_flattened())
    }

    pub fn contains(&self, user: UserId) -> bool {
        self.bucket(Bucket::of(user)).is_some_and(|words| words::contains(words, Place::of(user)))
    }

    /// In the order that the uids entered the project.
    pub fn iter(&self) -> impl Iterator<Item = UserId> {
        words::positions(self.0.as_flattened()).map(|position| UserId(position as u32))
    }

    pub fn common(&self, other: &Self) -> u64 {
        words::count_both(self.0.as_flattened(), other.0.as_flattened())
    }

    pub fn joined(mut self, join: Join, other: &Self) -> Self {
        words::combine(self.0.as_flattened_mut(), join, other.0.as_flattened());
        self
    }

    pub fn without(mut self, other: &Self) -> Self {
        words::remove(self.0.as_flattened_mut(), other.0.as_flattened());
        self
    }

    /// Only the `count` lowest ids.
    pub fn earliest(mut self, count: u64) -> Self {
        let end = self.nth(count).map_or(usize::MAX, |user| user.0 as usize);
        words::truncate(self.0.as_flattened_mut(), end);
        self
    }

    /// The members at some places in id order.
    pub fn slice(&self, places: std::ops::Range<u64>) -> Vec<UserId> {
        let Some(first) = self.nth(places.start) else { return Vec::new() };
        let skipped = first.0 / 64;
        let rest = words::positions(&self.0.as_flattened()[skipped as usize..])
            .map(|at| UserId(skipped * 64 + at as u32));
        rest.skip_while(|user| *user < first).take(places.count()).collect()
    }

    fn nth(&self, mut place: u64) -> Option<UserId> {
        for (bucket, words) in self.0.iter().enumerate() {
            match place.checked_sub(words::count(words)) {
                Some(rest) => place = rest,
                None => {
                    return words::positions(words)
                        .nth(place as usize)
                        .map(|at| Bucket(bucket).user(Place::at(at)));
                }
            }
        }
        None
    }

    pub fn bytes(&self) -> usize {
        size_of_val(self.0.as_slice())
    }
}
