//! A fair handful of a crowd's values, the same each time.

use rayon::prelude::*;

use super::{Bsi, Lane, Lanes, Slices, UserSet, Words, with_lanes};

impl Lanes {
    /// The values of about one in `step` of `among`, who all have one: a step apart, give or take.
    fn sample(&self, among: &Words, step: u64) -> Vec<i128> {
        let (mut places, mut ahead) = (Vec::new(), step / 2);
        for (index, &word) in among.iter().enumerate() {
            let (mut rest, mut left) = (word, u64::from(word.count_ones()));
            while ahead < left {
                (0..ahead).for_each(|_| rest &= rest - 1);
                places.push(index * 64 + rest.trailing_zeros() as usize);
                // Uneven steps, so that no pattern in the order of the users falls in with them.
                let jitter = (places.len() as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 40;
                (left, ahead) = (left - ahead, step.div_ceil(2) + jitter % step);
            }
            ahead -= left;
        }
        with_lanes!(self, |lanes| places.into_iter().map(|place| lanes[place].value()).collect())
    }
}

impl Bsi {
    /// About `size` values of `among`, who all have one, in order; all of them where they are few.
    pub fn sample(&self, among: &UserSet, size: u64) -> Vec<i128> {
        let step = (among.len() / size).max(1);
        let read = |(words, slices): (&Words, &Slices)| slices.lanes().sample(words, step);
        let buckets = among.buckets().par_iter().zip(&self.buckets).with_min_len(16);
        let mut sample = buckets.map(read).collect::<Vec<_>>().concat();
        sample.sort_unstable();
        sample
    }
}
