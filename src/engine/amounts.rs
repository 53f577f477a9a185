//! Amounts that belong to users, kept narrow so that a crowd's can be added up at the speed of memory.

use crate::bits::{BUCKET_SIZE, Place};

/// Of one bucket, with at most one for each user.
#[derive(Default)]
pub struct UserAmounts {
    pub users: Vec<Place>,
    /// Beside each user; 0 where theirs is among the large.
    small: Vec<i32>,
    large: Vec<(Place, i128)>,
}

impl UserAmounts {
    pub fn push(&mut self, user: Place, amount: i128) {
        let small = i32::try_from(amount).ok();
        self.users.push(user);
        self.small.push(small.unwrap_or(0));
        self.large.extend(small.is_none().then_some((user, amount)));
    }

    /// The total of each class, where each user has one below `classes`.
    pub fn by_class(&self, class_of: &[u32; BUCKET_SIZE], classes: usize) -> Vec<i128> {
        let mut sums = vec![0_i64; classes];
        for (user, amount) in self.users.iter().zip(&self.small) {
            sums[class_of[*user] as usize] += i64::from(*amount);
        }
        let mut sums = Vec::from_iter(sums.into_iter().map(i128::from));
        self.large.iter().for_each(|(user, amount)| sums[class_of[*user] as usize] += amount);
        sums
    }

    /// The total of those who are marked with 1, and not with 0.
    pub fn of_marked(&self, marks: &[u8; BUCKET_SIZE]) -> i128 {
        let mark = |user: &Place| marks[*user];
        let small = self
            .users
            .iter()
            .zip(&self.small)
            .map(|(user, amount)| i64::from(*amount) * i64::from(mark(user)));
        let large = self.large.iter().map(|(user, amount)| amount * i128::from(mark(user)));
        i128::from(small.sum::<i64>()) + large.sum::<i128>()
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.users) + size_of_val(&*self.small) + size_of_val(&*self.large)
    }
}
