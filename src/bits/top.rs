//! Collects the K highest values from users offered in any order.

use std::cmp::Reverse;

use crate::model::UserId;

pub struct Top {
    size: usize,
    /// In the order wanted: the highest value first, then the earliest user.
    kept: Vec<(Reverse<i128>, UserId)>,
    /// No value below this can make the list.
    floor: i128,
    /// Users dropped who hold exactly the floor.
    dropped_ties: u64,
}

impl Top {
    pub fn new(size: usize) -> Self {
        let floor = if size == 0 { i128::MAX } else { i128::MIN };
        Self { size, kept: Vec::new(), floor, dropped_ties: 0 }
    }

    pub fn floor(&self) -> i128 {
        self.floor
    }

    #[inline(always)]
    pub fn offer(&mut self, user: UserId, value: i128) {
        if value >= self.floor {
            self.keep(user, value);
        }
    }

    #[cold]
    fn keep(&mut self, user: UserId, value: i128) {
        self.kept.push((Reverse(value), user));
        if self.kept.len() > self.size * 2 + 32 {
            self.prune();
        }
    }

    fn prune(&mut self) {
        if self.size == 0 || self.kept.len() < self.size {
            return;
        }
        let (_, &mut (Reverse(last), _), dropped) = self.kept.select_nth_unstable(self.size - 1);
        let ties = dropped.iter().filter(|(value, _)| value.0 == last).count() as u64;
        self.raise(last, ties);
        self.kept.truncate(self.size);
    }

    fn raise(&mut self, floor: i128, ties: u64) {
        if floor > self.floor {
            (self.floor, self.dropped_ties) = (floor, 0);
        }
        if floor == self.floor {
            self.dropped_ties += ties;
        }
    }

    pub fn merge(&mut self, other: Self) {
        self.raise(other.floor, other.dropped_ties);
        self.kept.extend(other.kept);
        self.prune();
    }

    /// The list, and how many who tie with its last user are left out.
    pub fn finish(mut self) -> (Vec<(UserId, i128)>, u64) {
        self.prune();
        self.kept.sort_unstable();
        (self.kept.into_iter().map(|(value, user)| (user, value.0)).collect(), self.dropped_ties)
    }
}
