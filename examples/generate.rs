//! Writes the sample shop, or the benchmark workload.

use std::path::PathBuf;

use clap::{Parser, value_parser};
use crowdlens::model::limits::MAX_USERS;
use crowdlens::sample::{self, Workload};

#[derive(Parser)]
enum Generate {
    /// Write customers.csv and orders.csv, the sample that is built into the program
    Sample {
        #[arg(default_value = "sample_data")]
        folder: PathBuf,
    },
    /// Write users.csv, orders.csv and next_day.csv
    Workload {
        folder: PathBuf,
        #[arg(long, default_value_t = 10_000_000, value_parser = value_parser!(u64).range(1..=MAX_USERS as u64))]
        users: u64,
        #[arg(long, default_value_t = 50_000_000)]
        orders: u64,
        /// Write the orders in no date order
        #[arg(long)]
        shuffled: bool,
    },
}

fn main() -> std::io::Result<()> {
    match Generate::parse() {
        Generate::Sample { folder } => {
            std::fs::create_dir_all(&folder)?;
            let mut files = sample::FILES.into_iter().zip(sample::shop());
            files.try_for_each(|((name, _), text)| std::fs::write(folder.join(name), text))
        }
        Generate::Workload { folder, users, orders, shuffled } => {
            Workload { users, orders, shuffled }.write(&folder)
        }
    }
}
