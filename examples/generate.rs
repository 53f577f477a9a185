//! Writes the sample shop, or one of the benchmark's workloads.

use std::path::PathBuf;

use clap::{Parser, value_parser};
use crowdlens::model::limits::MAX_USERS;
use crowdlens::sample::{self, Exports, Workload};

#[derive(Parser)]
enum Generate {
    /// Write the files of the sample that is built into the program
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
    /// Write customers.csv, products.csv, lines.csv and events.csv
    Exports {
        folder: PathBuf,
        #[arg(long, default_value_t = 2_000_000, value_parser = value_parser!(u64).range(1..=MAX_USERS as u64))]
        customers: u64,
        #[arg(long, default_value_t = 30_000_000)]
        events: u64,
        #[arg(long, default_value_t = 8_000_000)]
        orders: u64,
    },
}

fn main() -> std::io::Result<()> {
    match Generate::parse() {
        Generate::Sample { folder } => {
            std::fs::create_dir_all(&folder)?;
            sample::generate().try_for_each(|(name, text)| std::fs::write(folder.join(name), text))
        }
        Generate::Exports { folder, customers, events, orders } => {
            Exports { customers, orders, events }.write(&folder)
        }
        Generate::Workload { folder, users, orders, shuffled } => {
            Workload { users, orders, shuffled }.write(&folder)
        }
    }
}
