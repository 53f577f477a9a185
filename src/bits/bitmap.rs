//! The kept form of a set of users: compressed, unless plain words are worth their room.

use std::borrow::Cow;

use roaring::RoaringBitmap;

use super::{BUCKET_SIZE, BUCKET_WORDS, Words, words};
use crate::model::Join;

/// One bucket's holders of one value.
pub enum Bitmap {
    Sparse(RoaringBitmap),
    Dense(Box<Words>),
}

impl Bitmap {
    /// Past one member a word, a pass over the words beats a visit to each member.
    pub fn new(words: &Words) -> Self {
        if words::count(words) < BUCKET_WORDS as u64 {
            return Self::Sparse(words::positions(words).map(|place| place as u32).collect());
        }
        Self::Dense(Box::new(*words))
    }

    pub fn add_to(&self, words: &mut Words) {
        match self {
            Self::Sparse(places) => places.iter().for_each(|place| words::insert(words, place as usize)),
            Self::Dense(dense) => words::combine(words, Join::Any, &**dense),
        }
    }

    pub fn words(&self) -> Cow<'_, Words> {
        if let Self::Dense(dense) = self {
            return Cow::Borrowed(dense);
        }
        let mut words = [0; BUCKET_WORDS];
        self.add_to(&mut words);
        Cow::Owned(words)
    }

    pub fn count_among(&self, words: &Words) -> u64 {
        match self {
            Self::Sparse(places) => {
                places.iter().map(|place| u64::from(words::contains(words, place as usize))).sum()
            }
            Self::Dense(dense) => words::count_both(words, &**dense),
        }
    }

    pub fn bytes(&self) -> usize {
        match self {
            Self::Sparse(places) => 96 + places.serialized_size(),
            Self::Dense(_) => BUCKET_SIZE / 8,
        }
    }
}
