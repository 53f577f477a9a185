//! `compare`, `movement` and `crowds`: crowds beside one another.

use crate::analysis::{self, CrowdTable, Overlaps};
use crate::cli::question::{self, Asked, AskedOfCrowd};
use crate::cli::{Output, Session};
use crate::model::{Day, Result};

/// Two to four crowds side by side, with their overlaps
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  crowdlens-cli compare shop.crowdlens --crowd 'age < 30' --crowd \"gender = 'Male'\" --measure 'SUM(orders.gmv)'"
)]
pub struct Compare {
    #[command(flatten)]
    asked: Asked,
    /// A crowd, in crowd text; give two to four
    #[arg(long, value_name = "C", required = true)]
    crowd: Vec<String>,
    /// A measure to give the total, mean and median of; may be repeated
    #[arg(long, value_name = "M")]
    measure: Vec<String>,
}

impl Compare {
    pub fn run(self, session: &mut Session) -> Result<Output> {
        self.asked.answer(session, |scope| {
            let catalog = scope.snapshot.catalog();
            let rules =
                self.crowd.iter().map(|crowd| question::rule(catalog, crowd)).collect::<Result<Vec<_>>>()?;
            let overlaps = scope.ask(&Overlaps(rules.clone()))?;
            let crowds = self.crowd.iter().cloned().zip(rules).collect();
            let figures =
                scope.ask(&CrowdTable { crowds, measures: question::measures(catalog, &self.measure)? })?;
            Ok(Output::grid("crowds", figures.grid(&self.measure))
                .then(Output::grid("overlaps", overlaps.grid(&self.crowd))))
        })
    }
}

/// How many entered, stayed in and left a crowd between an earlier date and the as-of date
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  crowdlens-cli movement shop.crowdlens --crowd 'days_since(MAX(orders.order_date)) < 90' --since 2026-06-30"
)]
pub struct Movement {
    #[command(flatten)]
    asked: AskedOfCrowd,
    #[arg(long, value_name = "DATE")]
    since: Day,
}

impl Movement {
    pub fn run(self, session: &mut Session) -> Result<Output> {
        self.asked.answer(session, |scope, crowd| {
            let answer =
                scope.ask(&analysis::Movement { crowd, from: self.since, to: scope.needed_as_of()? })?;
            Ok(Output::counts([
                ("entered", answer.entered),
                ("stayed", answer.stayed),
                ("left", answer.left),
            ]))
        })
    }
}

/// All saved crowds and lists against some measures
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  crowdlens-cli crowds shop.crowdlens --measure 'SUM(orders.gmv)' --measure age"
)]
pub struct Crowds {
    #[command(flatten)]
    asked: Asked,
    /// A measure to give the total, mean and median of; may be repeated
    #[arg(long, value_name = "M")]
    measure: Vec<String>,
}

impl Crowds {
    pub fn run(self, session: &mut Session) -> Result<Output> {
        self.asked.answer(session, |scope| {
            let measures = question::measures(scope.snapshot.catalog(), &self.measure)?;
            Ok(Output::grid(
                "crowds",
                scope.ask(&CrowdTable::of_saved(&scope.snapshot.library, measures))?.grid(&self.measure),
            ))
        })
    }
}
