//! `profile` and `cross`: who a crowd's people are.

use crate::analysis::{self, CrossTable, ProfileFields};
use crate::cli::question::{self, AskedOfCrowd};
use crate::cli::{Output, Session};
use crate::model::{Result, same_name, text};

/// Each attribute's shares beside a baseline's, and what sets the crowd apart
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  crowdlens-cli profile shop.crowdlens --crowd 'SUM(orders.gmv) > 5000' --field province --field category"
)]
pub struct Profile {
    #[command(flatten)]
    asked: AskedOfCrowd,
    /// The baseline, in crowd text
    #[arg(long, value_name = "C", default_value = "TRUE")]
    against: String,
    /// Only this field; may be repeated [default: all attributes, and what is bought]
    #[arg(long, value_name = "NAME")]
    field: Vec<String>,
    /// How many values of each field to list
    #[arg(long, value_name = "N", default_value_t = 20)]
    values: usize,
}

impl Profile {
    pub fn run(self, session: &mut Session) -> Result<Output> {
        self.asked.answer(session, |scope, crowd| {
            let all = scope.ask(&ProfileFields)?;
            let named = |name: &String| {
                let found = all.iter().find(|field| same_name(&field.name, name)).cloned();
                found.ok_or_else(|| text::no_such("field", name, all.iter().map(|field| field.name.as_str())))
            };
            let fields = if self.field.is_empty() {
                all.clone()
            } else {
                self.field.iter().map(named).collect::<Result<_>>()?
            };
            let baseline = question::rule(scope.snapshot.catalog(), &self.against)?;
            let answer =
                scope.ask(&analysis::Profile { crowd, baseline, fields, most_values: self.values })?;
            let sizes = Output::counts([("users", answer.users), ("baseline_users", answer.baseline_users)]);
            Ok(sizes
                .then(Output::grid("what_sets_them_apart", answer.traits_grid()))
                .then(Output::grid("shares", answer.grid())))
        })
    }
}

/// A crowd by two attributes, labels or other measures at once
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  crowdlens-cli cross shop.crowdlens --rows province --columns gender --measure 'SUM(orders.gmv)'"
)]
pub struct Cross {
    #[command(flatten)]
    asked: AskedOfCrowd,
    #[arg(long, value_name = "M")]
    rows: String,
    #[arg(long, value_name = "M")]
    columns: String,
    /// A measure to add up in each cell
    #[arg(long, value_name = "M")]
    measure: Option<String>,
    /// How many of the largest groups each side keeps
    #[arg(long, value_name = "N", default_value_t = 1000)]
    values: usize,
}

impl Cross {
    pub fn run(self, session: &mut Session) -> Result<Output> {
        self.asked.answer(session, |scope, crowd| {
            let read = |written: &String| question::measure(scope.snapshot.catalog(), written);
            let (rows, columns, measure) =
                (read(&self.rows)?, read(&self.columns)?, self.measure.as_ref().map(read).transpose()?);
            let answer = scope.ask(&CrossTable { crowd, rows, columns, measure, most: self.values })?;
            let left_out = [
                ("rows_left_out", answer.rows.left_out as u64),
                ("columns_left_out", answer.columns.left_out as u64),
            ];
            Ok(Output::grid("cells", answer.grid()).then(Output::counts(left_out)))
        })
    }
}
