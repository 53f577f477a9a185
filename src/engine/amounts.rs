//! Amounts that belong to users, kept narrow so that a crowd's can be added up at the speed of memory.

use bytemuck::Pod;

use crate::bits::{BUCKET_SIZE, BUCKET_WORDS, Bitmap, Picks, Place, words};
use crate::table::Code;

/// Of one bucket, with at most one for each user, in the users' order.
pub struct UserAmounts {
    holders: Bitmap,
    /// 0 where an amount is among the large.
    small: Vec<i32>,
    large: Vec<(Place, i128)>,
}

impl UserAmounts {
    pub fn new(users: &[Place], mut amount_of: impl FnMut(Place) -> i128) -> Self {
        let (mut holders, mut large) = ([0; BUCKET_WORDS], Vec::new());
        let small = |&user: &Place| {
            let amount = amount_of(user);
            words::insert(&mut holders, user);
            i32::try_from(amount).inspect_err(|_| large.push((user, amount))).unwrap_or(0)
        };
        Self { small: users.iter().map(small).collect(), holders: Bitmap::new(&holders), large }
    }

    pub fn is_empty(&self) -> bool {
        self.small.is_empty()
    }

    /// The item of each user who has an amount.
    fn beside<T: Pod>(&self, of_user: &[T]) -> Vec<T> {
        Picks::marked(&self.holders.words()[..]).of(of_user)
    }

    /// The total of each class, where each user has one below `classes`. That of class 0 is not wanted.
    pub fn by_class<C: Code>(&self, class_of: &[C], classes: usize) -> Vec<i128> {
        let class_beside = self.beside(class_of);
        let wanted = Picks::passing(&class_beside, |class| class != C::default());
        let (own_classes, amounts) = (wanted.of(&class_beside), wanted.of(&self.small));
        // Neighbours often have the same class, and would wait for each other at one total.
        let mut spread = vec![[0_i64; 4]; classes];
        let ((whole, last), (whole_amounts, last_amounts)) =
            (own_classes.as_chunks::<4>(), amounts.as_chunks::<4>());
        for (classes, amounts) in whole.iter().zip(whole_amounts) {
            (0..4).for_each(|at| spread[classes[at].index()][at] += i64::from(amounts[at]));
        }
        last.iter()
            .zip(last_amounts)
            .for_each(|(class, amount)| spread[class.index()][0] += i64::from(*amount));
        let mut sums = Vec::from_iter(spread.iter().map(|spread| i128::from(spread.iter().sum::<i64>())));
        self.large.iter().for_each(|(user, amount)| sums[class_of[*user].index()] += amount);
        sums
    }

    /// Which of the amounts are members', and their total.
    pub fn of_members(&self, is_member: &[u8; BUCKET_SIZE]) -> (Picks<'static>, i128) {
        let own = Picks::passing(&self.beside(is_member), |is| is != 0);
        let small: i64 = own.of(&self.small).into_iter().map(i64::from).sum();
        let large = self.large.iter().map(|(user, amount)| amount * i128::from(is_member[*user]));
        (own, i128::from(small) + large.sum::<i128>())
    }

    pub fn bytes(&self) -> usize {
        self.holders.bytes() + size_of_val(&*self.small) + size_of_val(&*self.large)
    }
}
