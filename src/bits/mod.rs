//! Buckets, user sets, the bit-sliced index and their kernels. Knows nothing of tables.

mod bitmap;
mod bsi;
mod ids;
mod lanes;
mod order;
mod pairs;
mod picks;
mod sample;
mod select;
mod top;
mod user_set;
pub mod words;

pub use bitmap::Bitmap;
pub use bsi::{Bsi, Slices};
pub use ids::{BUCKET_SIZE, BUCKET_WORDS, Bucket, Place, Slot, Words};
pub(crate) use lanes::with_lanes;
pub use lanes::{Lane, Lanes};
pub use order::Grouped;
pub use pairs::{for_each_pair, users_by_slot};
pub use picks::{Picks, gathered};
pub use top::Top;
pub use user_set::UserSet;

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
