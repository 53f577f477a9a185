//! Holds the engine equal to a plain, slow reference, on generated data and questions.
#![allow(clippy::unwrap_used)]

mod analyses;
mod arithmetic;
mod bsi;
mod formulas;
mod journeys;
mod questions;
mod reference;
mod saved;
mod sequences;
mod strategies;
mod world;

/// Seeded, so that a run is the same everywhere.
fn config(cases: u32) -> proptest::test_runner::Config {
    proptest::test_runner::Config {
        cases,
        rng_seed: proptest::test_runner::RngSeed::Fixed(
            std::env::var("SEED").map_or(2026, |seed| seed.parse().unwrap()),
        ),
        failure_persistence: None,
        max_shrink_iters: 200,
        ..Default::default()
    }
}
