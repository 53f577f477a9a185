//! Generated data: the sample shop that is built into the program, and the benchmark workload.

mod shop;
mod workload;

pub use shop::shop;
pub use workload::Workload;

use rand::RngExt;
/// Named outright, since the library's default generator may change between its versions.
use rand::rngs::Xoshiro256PlusPlus as Random;

use crate::model::Day;

/// The name and contents of each file of the sample, as [`shop`] makes them.
pub const FILES: [(&str, &[u8]); 2] = [
    ("customers.csv", include_bytes!("../../sample_data/customers.csv")),
    ("orders.csv", include_bytes!("../../sample_data/orders.csv")),
];

/// 31 December 2026.
const LAST_DAY: Day = Day(20_818);

/// One of `choices`, in proportion to its weight.
fn pick<'a, T>(random: &mut Random, choices: &'a [T], weight: impl Fn(&T) -> u32) -> &'a T {
    let mut left = random.random_range(0..choices.iter().map(&weight).sum::<u32>());
    for choice in choices {
        match left.checked_sub(weight(choice)) {
            Some(rest) => left = rest,
            None => return choice,
        }
    }
    &choices[0]
}

/// A factor around 1 whose logarithm is normal, with this deviation.
fn spread(random: &mut Random, deviation: f64) -> f64 {
    (random.sample::<f64, _>(rand_distr::StandardNormal) * deviation).exp()
}
