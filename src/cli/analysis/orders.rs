//! `orders`: order figures, and how concentrated spend is.

use crate::analysis;
use crate::cli::question::{AskedOfCrowd, RowsOf};
use crate::cli::{Output, Session};
use crate::model::{Aggregate, Grid, Measure, Result};

/// Orders, order value and repeat rate, those of the period before, and what the top few spend
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  crowdlens-cli orders shop.crowdlens --where \"in_period(order_date, 'month', -1)\""
)]
pub struct Orders {
    #[command(flatten)]
    asked: AskedOfCrowd,
    #[command(flatten)]
    rows: RowsOf,
}

impl Orders {
    pub fn run(self, session: &mut Session) -> Result<Output> {
        self.asked.answer(session, |scope, crowd| {
            let (table, filter) = self.rows.read(scope)?;
            let measure = Measure::aggregate(table.id, Aggregate::Orders).filtered(filter.clone());
            let orders = scope.ask(&analysis::Orders { crowd: crowd.clone(), measure })?;
            let curve = table
                .spend()
                .map(|spend| scope.ask(&analysis::Concentration { crowd, measure: spend.filtered(filter) }));
            let curve = curve.transpose()?.map_or_else(Grid::default, |curve| curve.grid());
            Ok(Output::grid("periods", orders.grid()).then(Output::grid("concentration", curve)))
        })
    }
}
