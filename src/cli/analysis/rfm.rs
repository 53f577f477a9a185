//! `rfm`: scores for recency against frequency or money.

use crate::analysis::{self, RfmCuts, RfmSide};
use crate::cli::question::{self, AskedOfCrowd};
use crate::cli::{Output, Session};
use crate::model::{Decimal, Grid, Result};

/// The 5 × 5 grid of recency against frequency or money, and its named segments
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  crowdlens-cli rfm shop.crowdlens --recency-cuts 14,30,90,180 --cuts 1,2,4,8"
)]
pub struct Rfm {
    #[command(flatten)]
    asked: AskedOfCrowd,
    /// The table of orders [default: the one with the amounts]
    #[arg(long, value_name = "T")]
    table: Option<String>,
    /// Score spend, in place of the number of orders
    #[arg(long)]
    money: bool,
    /// Four rising numbers of days [default: the fifths of all buyers]
    #[arg(long, value_name = "A,B,C,D", value_parser = four_numbers)]
    recency_cuts: Option<[Decimal; 4]>,
    /// Four rising numbers of orders, or amounts [default: the fifths of all buyers]
    #[arg(long, value_name = "A,B,C,D", value_parser = four_numbers, allow_hyphen_values = true)]
    cuts: Option<[Decimal; 4]>,
}

fn four_numbers(text: &str) -> Result<[Decimal; 4]> {
    let numbers = text.split(',').map(|number| number.trim().parse()).collect::<Result<Vec<_>>>()?;
    numbers.try_into().map_err(|_| crate::model::Error::invalid("give four numbers"))
}

impl Rfm {
    pub fn run(self, session: &mut Session) -> Result<Output> {
        self.asked.answer(session, |scope, crowd| {
            let table = question::table(scope, self.table.as_deref())?.id;
            let against = if self.money { RfmSide::Money } else { RfmSide::Frequency };
            let cuts = RfmCuts { recency: self.recency_cuts, frequency: self.cuts, money: self.cuts };
            let answer = scope.ask(&analysis::Rfm { table, crowd, against, cuts })?;
            let cuts = Grid::default()
                .numbers("days", answer.recency_cuts)
                .numbers(if self.money { "spend" } else { "orders" }, answer.other_cuts);
            let grids =
                [("cuts", cuts), ("segments", answer.segments_grid()), ("cells", answer.cells_grid())];
            Ok(grids
                .into_iter()
                .fold(Output::counts([("unscored", answer.unscored)]), |output, (key, grid)| {
                    output.then(Output::grid(key, grid))
                }))
        })
    }
}
