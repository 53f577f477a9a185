//! The bit-sliced index: worked examples, and the faults that such indexes are known for.

use std::ops::RangeInclusive;

use crowdlens::bits::{BUCKET_WORDS, Bsi, Bucket, Lane, Lanes, Top, UserSet, words};
use crowdlens::model::UserId;

struct Index {
    bsi: Bsi,
    /// With every blank filled, since a threshold goes by the slices only where many have a value.
    dense: Bsi,
}

fn index(values: &[(usize, i128)]) -> Index {
    let mut at = vec![None; 1 << 16];
    values.iter().for_each(|(user, value)| at[*user] = Some(*value));
    Index::new(Lanes::from_fn(|user| at[user]))
}

fn all() -> UserSet {
    UserSet::first(1 << 16)
}

impl Index {
    fn new(lanes: Lanes) -> Self {
        let lowest = lanes.span().map(|(low, _)| low);
        let dense = Lanes::from_fn(|user| lanes.get(user).or(lowest));
        Self { bsi: Bsi::new(vec![lanes]), dense: Bsi::new(vec![dense]) }
    }

    fn within(&self, range: RangeInclusive<i128>) -> Vec<usize> {
        let [marked, _] = [&self.bsi, &self.dense].map(|bsi| {
            let (mut sliced, mut plain) = ([0; BUCKET_WORDS], [0; BUCKET_WORDS]);
            bsi.buckets[0].mark(&range, &mut sliced);
            bsi.buckets[0].lanes().mark(&range, &mut plain);
            assert!(sliced == plain, "slices and lanes differ on {range:?}");
            sliced
        });
        words::positions(&marked).collect()
    }

    fn sum(&self, among: &UserSet) -> (u64, i128) {
        self.bsi.buckets[0].sum(&among.buckets()[0])
    }

    fn top(&self, size: usize, among: &UserSet) -> (Vec<u32>, u64) {
        let mut top = Top::new(size);
        self.bsi.buckets[0].offer(Bucket(0), &among.buckets()[0], &mut top);
        let (users, ties) = top.finish();
        (users.into_iter().map(|(user, _)| user.0).collect(), ties)
    }

    fn lowest_and_highest(&self) -> Vec<i128> {
        let among = self.bsi.with_value(&all());
        self.bsi.select(&among, &[0, among.len() - 1])
    }
}

#[test]
fn compares() {
    let b = index(&[(1, 2), (2, 4), (3, 4), (4, 8)]);
    assert_eq!(b.within(4..=4), [2, 3]);
    assert_eq!(b.within(5..=i128::MAX), [4]);
    assert_eq!(b.within(4..=i128::MAX), [2, 3, 4]);
    assert_eq!(b.within(i128::MIN..=3), [1]);
    assert_eq!(b.within(i128::MIN..=4), [1, 2, 3]);
    assert_eq!(b.within(3..=5), [2, 3]);
}

#[test]
fn adds() {
    let mut lanes = Lanes::blank::<i32>();
    for (user, value) in [(1, 2), (2, 4), (3, 6), (1, 2), (2, 4)] {
        lanes[user] = lanes[user].plus(value).0;
    }
    let sum = Index::new(Lanes::Narrow(lanes));
    assert_eq!([4, 8, 6].map(|value| sum.within(value..=value)), [[1], [2], [3]]);
}

#[test]
fn sums_counts_and_bins() {
    let c = index(&[(1, 2), (2, 4), (3, 6), (4, 8)]);
    assert_eq!(c.sum(&all()), (4, 20));
    let mut above = [0; 3];
    c.bsi.buckets[0].survey(&all().buckets()[0], &[1, 3, 5], &mut above);
    assert_eq!([4 - above[0], above[0] - above[1], above[1] - above[2], above[2]], [0, 1, 1, 2]);
}

#[test]
fn finds_the_top_within_a_crowd() {
    assert_eq!(index(&[(1, 2), (2, 4), (3, 6), (4, 8), (5, 10)]).top(3, &all()), (vec![5, 4, 3], 0));
    let (index, crowd) =
        (index(&[(1, 3), (2, 6), (3, 4), (4, 10), (5, 7)]), UserSet::of(1, [1, 3, 5, 6].map(UserId)));
    assert_eq!(index.sum(&crowd), (3, 14), "the blank of user 6 is not counted");
    assert_eq!(index.top(2, &crowd), (vec![5, 3], 0));
}

#[test]
fn ties_go_to_the_earlier_user_and_drop_no_winner() {
    let mut values = Vec::from_iter((0..500).map(|user| (user, 7)));
    assert_eq!(index(&values).top(2, &all()), (vec![0, 1], 498));
    values.push((900, 8));
    assert_eq!(index(&values).top(3, &all()), (vec![900, 0, 1], 498));
}

#[test]
fn a_constant_wider_than_the_slices_is_not_cut() {
    let five = index(&[(0, 0), (1, 5)]);
    assert!(five.within(101..=101).is_empty() && five.within(13..=13).is_empty());
    assert_eq!(five.within(1..=1000), [1]);
    assert_eq!(five.within(i64::MIN.into()..=0), [0]);
    assert!(five.within(-9..=-1).is_empty());
}

#[test]
fn a_lone_zero_is_a_value() {
    let zero = index(&[(3, 0)]);
    assert_eq!((zero.within(0..=0), zero.sum(&all())), (vec![3], (1, 0)));
}

#[test]
fn spans_all_of_64_bits() {
    let (low, high) = (i128::from(i64::MIN), i128::from(i64::MAX));
    let wide = index(&[(0, low), (1, -1), (2, high), (3, high)]);
    assert_eq!(wide.sum(&all()), (4, high - 2));
    assert_eq!((wide.within(low..=low), wide.within(low + 1..=high - 1)), (vec![0], vec![1]));
    assert_eq!(wide.lowest_and_highest(), [low, high]);
}

#[test]
fn sweeps_constants_over_twice_the_span() {
    let values = Vec::from_iter((0..127).map(|user| (user * 500, user as i128 - 63)));
    let index = index(&values);
    assert_eq!(index.lowest_and_highest(), [-63, 63]);
    for constant in -128..=128 {
        for range in [constant..=constant, i128::MIN..=constant, constant..=constant + 40] {
            let expected = values.iter().filter(|(_, value)| range.contains(value)).map(|(user, _)| *user);
            assert_eq!(index.within(range.clone()), Vec::from_iter(expected));
        }
    }
}

#[test]
fn a_sample_is_fair_to_a_pattern_and_whole_for_a_few() {
    let bsi = index(&Vec::from_iter((0..1 << 16).map(|user| (user, user as i128 % 16)))).bsi;
    let sample = bsi.sample(&all(), 4096);
    for value in 0..16 {
        assert!((190..330).contains(&sample.iter().filter(|found| **found == value).count()), "{value}");
    }
    assert_eq!(bsi.sample(&UserSet::of(1, [5, 64, 65, 130].map(UserId)), 4096), [0, 1, 2, 5]);
}
