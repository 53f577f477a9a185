//! Walks two columns side by side, for loops that add each row to somewhere else.

use super::{BUCKET_WORDS, Place, Slot, Words, kernel, words};

/// The adding keeps the processor too busy to look ahead in the rows by itself.
#[inline(always)]
pub fn for_each_pair<A: Copy, B: Copy>(left: &[A], right: &[B], mut visit: impl FnMut(A, B)) {
    let ((whole_left, last_left), (whole_right, last_right)) =
        (left.as_chunks::<16>(), right.as_chunks::<16>());
    for (at, (left, right)) in whole_left.iter().zip(whole_right).enumerate() {
        prefetch_index::prefetch_index(whole_left, at + 32);
        prefetch_index::prefetch_index(whole_right, at + 32);
        (0..16).for_each(|row| visit(left[row], right[row]));
    }
    last_left.iter().zip(last_right).for_each(|(left, right)| visit(*left, *right));
}

kernel! {
    /// For each of `len` slots, the users who stand beside it.
    pub fn users_by_slot(slots: &[Slot], users: &[Place], len: usize) -> Vec<Words> {
        let mut holders = vec![[0; BUCKET_WORDS]; len];
        for_each_pair(slots, users, |slot, user| words::insert(&mut holders[slot], user));
        holders
    }
}
