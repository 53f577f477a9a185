//! The kept form of a set of users: compressed, unless plain words are worth their room.

use roaring::RoaringBitmap;

use super::{BUCKET_SIZE, BUCKET_WORDS, Words, words};
use crate::model::Join;

/// One bucket's holders of one value.
pub enum Bitmap {
    Sparse(RoaringBitmap),
    Dense(Box<Words>),
}

impl Bitmap {
    /// From places in rising order.
    pub fn new(places: &[u32]) -> Self {
        // Past one member a word, a pass over the words beats a visit to each member.
        if places.len() < BUCKET_WORDS {
            return Self::Sparse(places.iter().collect());
        }
        let mut dense = Box::new([0; BUCKET_WORDS]);
        places.iter().for_each(|place| words::insert(&mut *dense, *place as usize));
        Self::Dense(dense)
    }

    pub fn add_to(&self, words: &mut Words) {
        match self {
            Self::Sparse(places) => places.iter().for_each(|place| words::insert(words, place as usize)),
            Self::Dense(dense) => words::combine(words, Join::Any, &**dense),
        }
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
