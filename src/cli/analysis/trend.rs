//! `trend` and `retention`: activity from period to period.

use crate::analysis;
use crate::cli::activity::period_named;
use crate::cli::question::{AskedOfCrowd, RowsOf};
use crate::cli::{Output, Session};
use crate::model::{DateRange, Period, Result, text};

#[derive(clap::Args)]
struct ByPeriod {
    #[command(flatten)]
    asked: AskedOfCrowd,
    #[command(flatten)]
    rows: RowsOf,
    /// day, week, month, quarter or year
    #[arg(long, value_name = "PERIOD", default_value = "month", value_parser = period_named)]
    by: Period,
}

/// Users, new and returning, with rows and sums, for each period
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  crowdlens-cli trend shop.crowdlens --by week --where 'days_since(order_date) < 90' --sum gmv"
)]
pub struct Trend {
    #[command(flatten)]
    periods: ByPeriod,
    /// A column to add up; may be repeated
    #[arg(long, value_name = "COL")]
    sum: Vec<String>,
}

impl Trend {
    pub fn run(self, session: &mut Session) -> Result<Output> {
        self.periods.asked.answer(session, |scope, crowd| {
            let (table, filter) = self.periods.rows.read(scope)?;
            let (range, filter) = DateRange::split_as_of(&filter, table.needed_date()?, scope.as_of);
            let sums = self.sum.iter().map(|name| text::find_column(name, table)).collect::<Result<_>>()?;
            let answer = scope.ask(&analysis::Trend {
                table: table.id,
                crowd,
                range,
                filter,
                period: self.periods.by,
                sums,
            })?;
            let (users, rows) = answer.total.as_ref().map_or((0, 0), |total| (total.users, total.rows));
            let periods = answer.grid(&Vec::from_iter(self.sum.iter().map(String::as_str)));
            Ok(Output::counts([("users", users), ("rows", rows)]).then(Output::grid("periods", periods)))
        })
    }
}

/// Cohorts by their first period, and how many of each are active in every later one
#[derive(clap::Args)]
#[command(after_help = "Example:\n  crowdlens-cli retention shop.crowdlens --by month")]
pub struct Retention {
    #[command(flatten)]
    periods: ByPeriod,
    /// Also what each cohort spends in each period
    #[arg(long)]
    spend: bool,
}

impl Retention {
    pub fn run(self, session: &mut Session) -> Result<Output> {
        self.periods.asked.answer(session, |scope, crowd| {
            let (table, filter) = self.periods.rows.read(scope)?;
            let question = analysis::Retention { table: table.id, crowd, filter, period: self.periods.by };
            let answer = scope.ask(&question)?;
            let spend = self.spend.then(|| scope.ask(&analysis::RetainedSpend(question))).transpose()?;
            Ok(Output::grid("cohorts", spend.map_or_else(|| answer.grid(), |spend| answer.grid_with(&spend))))
        })
    }
}
