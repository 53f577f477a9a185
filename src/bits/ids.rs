//! Buckets, places and slots. Each indexes a slice as a `usize` does, and none can be taken for another.

use std::ops::{Index, IndexMut};

use rayon::prelude::*;

use crate::model::UserId;

/// Consecutive user ids that are worked on together.
pub const BUCKET_SIZE: usize = 1 << u16::BITS;
pub const BUCKET_WORDS: usize = BUCKET_SIZE / 64;

/// One bit for each user of a bucket.
pub type Words = [u64; BUCKET_WORDS];

/// Which [`BUCKET_SIZE`] user ids.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Bucket(pub usize);

/// A user within their bucket.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, bytemuck::Pod, bytemuck::Zeroable,
)]
#[repr(transparent)]
pub struct Place(pub u16);

/// One group of an axis.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, bytemuck::Pod, bytemuck::Zeroable,
)]
#[repr(transparent)]
pub struct Slot(pub u32);

impl Bucket {
    /// Holds the rows that have no uid. Every row of a lookup table is there.
    pub const NO_UID: Self = Self(usize::MAX);

    pub fn of(user: UserId) -> Self {
        if user == UserId::NONE { Self::NO_UID } else { Self(user.0 as usize / BUCKET_SIZE) }
    }

    pub fn all(buckets: usize) -> impl DoubleEndedIterator<Item = Self> + ExactSizeIterator + Clone {
        (0..buckets).map(Self)
    }

    pub fn par_all(buckets: usize) -> impl IndexedParallelIterator<Item = Self> {
        (0..buckets).into_par_iter().map(Self)
    }

    /// Not for [`Self::NO_UID`].
    #[inline(always)]
    pub fn user(self, place: Place) -> UserId {
        UserId((self.0 * BUCKET_SIZE + place.index()) as u32)
    }

    /// Where its rows lie among a table's, which begin with those that have no uid.
    pub fn position(self) -> usize {
        self.0.wrapping_add(1)
    }

    pub fn at_position(position: usize) -> Self {
        Self(position.wrapping_sub(1))
    }
}

impl Place {
    pub fn of(user: UserId) -> Self {
        Self(user.0 as u16)
    }

    pub fn all() -> impl DoubleEndedIterator<Item = Self> + ExactSizeIterator + Clone {
        (0..BUCKET_SIZE).map(Self::at)
    }

    /// Of a bit of [`Words`].
    #[inline(always)]
    pub fn at(position: usize) -> Self {
        Self(position as u16)
    }
}

impl Slot {
    pub const BLANK: Self = Self(0);

    pub fn all(slots: usize) -> impl DoubleEndedIterator<Item = Self> + ExactSizeIterator + Clone {
        (0..slots as u32).map(Self)
    }

    /// All but the blanks'.
    pub fn filled(slots: usize) -> impl DoubleEndedIterator<Item = Self> + ExactSizeIterator + Clone {
        Self::all(slots).skip(1)
    }

    /// Which of the axis's values, bins or tags it holds, from 0.
    pub fn held(self) -> Option<usize> {
        self.index().checked_sub(1)
    }
}

macro_rules! indexes {
    ($($id:ty),*) => {$(
        impl $id {
            #[inline(always)]
            pub fn index(self) -> usize {
                self.0 as usize
            }
        }

        indexes!($id => [T], Vec<T>);
    )*};
    ($id:ty => $($items:ty),*) => {$(
        impl<T> Index<$id> for $items {
            type Output = T;

            #[inline(always)]
            fn index(&self, id: $id) -> &T {
                &self[id.index()]
            }
        }

        impl<T> IndexMut<$id> for $items {
            #[inline(always)]
            fn index_mut(&mut self, id: $id) -> &mut T {
                &mut self[id.index()]
            }
        }
    )*};
}

indexes!(Bucket, Place, Slot);

impl From<Place> for usize {
    #[inline(always)]
    fn from(place: Place) -> Self {
        place.index()
    }
}
