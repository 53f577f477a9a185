//! `funnel`, `ladder` and `cohorts`: what people do next.

use crate::analysis::{self, CohortValue, FunnelSplit, UsualFunnel};
use crate::cli::activity::period_named;
use crate::cli::question::{self, AskedOfCrowd, pointing};
use crate::cli::{Output, Session};
use crate::model::{Error, Period, Result, Sequence, TimeLimit, text};
use crate::words;

/// How many do each step in turn, how long it takes them, and who may still go on
#[derive(clap::Args)]
#[command(after_help = "Example:
  crowdlens-cli funnel shop.crowdlens --step \"events WHERE event = 'view'\" --step \"events WHERE event = 'cart'\" --within '1 day' --same item --by channel")]
pub struct Funnel {
    #[command(flatten)]
    asked: AskedOfCrowd,
    /// As in steps(…), such as "LATER orders WHERE sku = 'B'"; one for each step [default: the funnel that the window opens on]
    #[arg(long, value_name = "STEP")]
    step: Vec<String>,
    /// From the first step to the last, in minutes, hours or days [default: 7 days, or that funnel's own]
    #[arg(long, value_name = "TIME", value_parser = text::parse_time_limit)]
    within: Option<TimeLimit>,
    /// A column that all steps must have the same value of
    #[arg(long, value_name = "COL")]
    same: Option<String>,
    /// A baseline, in crowd text
    #[arg(long, value_name = "C")]
    against: Option<String>,
    /// An attribute, label or other measure to split by
    #[arg(long, value_name = "M")]
    by: Option<String>,
    /// How many of its largest groups to keep
    #[arg(long, value_name = "N", default_value_t = 20)]
    values: usize,
}

impl Funnel {
    pub fn run(self, session: &mut Session) -> Result<Output> {
        self.asked.answer(session, |scope, crowd| {
            let catalog = scope.snapshot.catalog();
            let steps = self.step.iter().map(|step| pointing(step, text::parse_step(step, catalog.manifest)));
            let (mut sequence, limit) = match steps.collect::<Result<Vec<_>>>()? {
                steps if steps.is_empty() => scope
                    .ask(&UsualFunnel)?
                    .ok_or_else(|| Error::invalid("a funnel needs an activity table with dates"))?,
                steps => (Sequence::new(steps), TimeLimit::days(7)),
            };
            if let Some(same) = &self.same {
                sequence.same = pointing(same, text::parse_same(same, &sequence, catalog.manifest))?;
            }
            let names =
                Vec::from_iter(sequence.steps.iter().map(|step| words::step_label(step, catalog, None)));
            let funnel = analysis::Funnel { crowd, sequence, limit: self.within.unwrap_or(limit) };
            let measure = text::print_measure(&funnel.sequence.within(funnel.limit), catalog);
            let mut output = Output::new(serde_json::json!({ "measure": measure }), move || measure)
                .then(Output::grid("steps", scope.ask(&funnel)?.grid(&names)));
            if let Some(baseline) = &self.against {
                let baseline =
                    analysis::Funnel { crowd: question::rule(catalog, baseline)?, ..funnel.clone() };
                output = output.then(Output::grid("baseline", scope.ask(&baseline)?.grid(&names)));
            }
            if let Some(by) = &self.by {
                let split = scope.ask(&FunnelSplit {
                    funnel,
                    by: question::measure(catalog, by)?,
                    most: self.values,
                })?;
                output = output
                    .then(Output::grid("groups", split.grid(&names)))
                    .then(Output::counts([("groups_left_out", split.left_out as u64)]));
            }
            Ok(output)
        })
    }
}

/// How many reach a second, third and later order, the days between, and the order value
#[derive(clap::Args)]
#[command(after_help = "Example:\n  crowdlens-cli ladder shop.crowdlens --days 30")]
pub struct Ladder {
    #[command(flatten)]
    asked: AskedOfCrowd,
    /// The table of orders [default: the one with the amounts]
    #[arg(long, value_name = "T")]
    table: Option<String>,
    /// How many orders to go up to
    #[arg(long, value_name = "N", default_value_t = 10)]
    orders: usize,
    /// "Users within" ordered at most this many days after their order before
    #[arg(long, value_name = "N", default_value_t = 60)]
    days: u32,
}

impl Ladder {
    pub fn run(self, session: &mut Session) -> Result<Output> {
        self.asked.answer(session, |scope, crowd| {
            let table = question::table(scope, self.table.as_deref())?.id;
            let answer =
                scope.ask(&analysis::Ladder { table, crowd, rungs: self.orders, soon: self.days })?;
            Ok(Output::grid("orders", answer.grid()))
        })
    }
}

/// Each cohort's running spend per customer, by the periods since its first order
#[derive(clap::Args)]
#[command(after_help = "Example:\n  crowdlens-cli cohorts shop.crowdlens --by channel --period quarter")]
pub struct Cohorts {
    #[command(flatten)]
    asked: AskedOfCrowd,
    /// The table of orders [default: the one with the amounts]
    #[arg(long, value_name = "T")]
    table: Option<String>,
    /// day, week, month, quarter or year
    #[arg(long, value_name = "PERIOD", default_value = "month", value_parser = period_named)]
    period: Period,
    /// An attribute, label or other measure [default: the period of the first order]
    #[arg(long, value_name = "M")]
    by: Option<String>,
    /// How many of its largest groups to keep
    #[arg(long, value_name = "N", default_value_t = 20)]
    values: usize,
}

impl Cohorts {
    pub fn run(self, session: &mut Session) -> Result<Output> {
        self.asked.answer(session, |scope, crowd| {
            let table = question::table(scope, self.table.as_deref())?.id;
            let by =
                self.by.as_ref().map(|by| question::measure(scope.snapshot.catalog(), by)).transpose()?;
            let answer =
                scope.ask(&CohortValue { table, crowd, period: self.period, by, most: self.values })?;
            Ok(Output::grid("cohorts", answer.grid())
                .then(Output::counts([("cohorts_left_out", answer.left_out as u64)])))
        })
    }
}
