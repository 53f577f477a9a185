//! Finds the values at given ranks, by descending the digits of the slices.

use rayon::prelude::*;

use super::{Bsi, Lane, Slices, UserSet, Words, with_lanes, words};
use crate::model::Join;

/// With this few candidates to a bucket, reading their values beats another pass over a digit.
const FEW_PER_BUCKET: u64 = 200;

/// A rank among the candidates, and where its value goes.
type Wanted<'a> = (u64, &'a mut i128);

/// The users whose digits above `digit` are those of a wanted value.
struct Candidates {
    users: UserSet,
    len: u64,
    digit: usize,
    /// How many of them have a one at `digit`.
    ones: u64,
}

impl Bsi {
    /// The values at `ranks`, counted from 0 at the lowest. All of `among` must have a value.
    pub fn select(&self, among: &UserSet, ranks: &[u64]) -> Vec<i128> {
        let mut found = vec![self.base; ranks.len()];
        // The digit above the highest is zero in every value.
        let candidates = Candidates { users: among.clone(), len: among.len(), digit: self.depth(), ones: 0 };
        self.descend(candidates, ranks.iter().copied().zip(&mut found).collect());
        found
    }

    /// Ranks share the work until their digits differ.
    fn descend(&self, candidates: Candidates, wanted: Vec<Wanted>) {
        if candidates.len <= FEW_PER_BUCKET * self.buckets.len() as u64 {
            return self.pick(&candidates.users, wanted);
        }
        let zeros = candidates.len - candidates.ones;
        let (low, mut high): (Vec<_>, Vec<_>) = wanted.into_iter().partition(|(rank, _)| *rank < zeros);
        for (rank, value) in &mut high {
            *rank -= zeros;
            **value += 1 << candidates.digit;
        }
        if candidates.digit == 0 {
            return;
        }
        let narrow = |users, one: bool| {
            self.narrow(users, candidates.digit, one, if one { candidates.ones } else { zeros })
        };
        match (low.is_empty(), high.is_empty()) {
            (true, true) => {}
            (false, true) => self.descend(narrow(candidates.users, false), low),
            (true, false) => self.descend(narrow(candidates.users, true), high),
            (false, false) => {
                let copy = candidates.users.clone();
                rayon::join(
                    || self.descend(narrow(copy, true), high),
                    || self.descend(narrow(candidates.users, false), low),
                );
            }
        }
    }

    /// Keeps the `len` users whose `digit` is `one`, and counts the next digit while they are in cache.
    fn narrow(&self, mut users: UserSet, digit: usize, one: bool, len: u64) -> Candidates {
        let visit = |(words, slices): (&mut Words, &Slices)| {
            match slices.digit(digit) {
                Some(slice) if one => words::combine(words, Join::All, slice),
                Some(slice) => words::remove(words, slice),
                None if one => words.fill(0),
                None => {}
            }
            slices.digit(digit - 1).map_or(0, |slice| words::count_both(words, slice))
        };
        let ones = users.buckets_mut().par_iter_mut().zip(&self.buckets).with_min_len(16).map(visit).sum();
        Candidates { users, len, digit: digit - 1, ones }
    }

    fn pick(&self, users: &UserSet, mut wanted: Vec<Wanted>) {
        let read = |(words, slices): (&Words, &Slices)| {
            let mut places = Vec::new();
            words::for_each(words, |place| places.push(place));
            with_lanes!(slices.lanes(), |lanes| Vec::from_iter(
                places.into_iter().map(|place| lanes[place].value())
            ))
        };
        let values: Vec<_> =
            users.buckets().par_iter().zip(&self.buckets).with_min_len(16).map(read).collect();
        let mut values = values.concat();
        // From the highest rank down, so that each search has only what lies below the last.
        wanted.sort_unstable_by_key(|(rank, _)| std::cmp::Reverse(*rank));
        for (rank, value) in wanted {
            *value = *values.select_nth_unstable(rank as usize).1;
            values.truncate(rank as usize + 1);
        }
    }
}
