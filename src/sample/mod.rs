//! Generated data: the sample shop that is built into the program, and the benchmark's two workloads.

mod exports;
mod journeys;
mod shop;
mod workload;

pub use exports::Exports;
pub use journeys::journeys;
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

/// Likewise for its order lines and its event log, as [`journeys`] makes them.
pub const JOURNEY_FILES: [(&str, &[u8]); 2] = [
    ("items.csv", include_bytes!("../../sample_data/items.csv")),
    ("events.csv", include_bytes!("../../sample_data/events.csv")),
];

/// Each file's name, and the text that the generator gives it.
pub fn generate() -> impl Iterator<Item = (&'static str, String)> {
    let shop = shop();
    let more = journeys(&shop);
    all_files().map(|(name, _)| name).zip(shop.into_iter().chain(more))
}

pub fn all_files() -> impl Iterator<Item = (&'static str, &'static [u8])> {
    FILES.into_iter().chain(JOURNEY_FILES)
}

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
