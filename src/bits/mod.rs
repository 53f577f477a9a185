//! Buckets, user sets, the bit-sliced index and their kernels. Knows nothing of tables.

mod bitmap;
mod bsi;
mod lanes;
mod order;
mod sample;
mod select;
mod top;
mod user_set;
pub mod words;

pub use bitmap::Bitmap;
pub use bsi::{Bsi, Slices};
pub(crate) use lanes::with_lanes;
pub use lanes::{Lane, Lanes};
pub use order::Grouped;
pub use top::Top;
pub use user_set::UserSet;

use crate::model::UserId;

/// Consecutive user ids that are worked on together. A place in a bucket is a `u16`.
pub const BUCKET_SIZE: usize = 1 << 16;
pub const BUCKET_WORDS: usize = BUCKET_SIZE / 64;

/// One bit for each user of a bucket.
pub type Words = [u64; BUCKET_WORDS];

pub fn user_at(bucket: usize, place: usize) -> UserId {
    UserId((bucket * BUCKET_SIZE + place) as u32)
}

pub fn bucket_and_place(user: UserId) -> (usize, usize) {
    (user.0 as usize / BUCKET_SIZE, user.0 as usize % BUCKET_SIZE)
}

/// Compiles a function once for each level of vector instructions, and picks one at run time.
macro_rules! kernel {
    ($($function:item)*) => {$(
        #[multiversion::multiversion(targets(
            "x86_64+avx2+bmi1+bmi2+popcnt+lzcnt",
            "x86_64+sse4.2+popcnt"
        ))]
        $function
    )*};
}
pub(crate) use kernel;
