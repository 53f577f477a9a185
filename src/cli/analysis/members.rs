//! `members` and `user`: a crowd's users one by one.

use serde_json::json;

use crate::analysis::{self, FindUsers, SortBy, UserDetail};
use crate::cli::question::{self, AskedOfCrowd};
use crate::cli::{Output, Session};
use crate::model::{End, Error, Grid, Logic, Result, composed, normalize_key, text};

/// One page of a crowd's members, with chosen columns, in any order
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  crowdlens-cli members shop.crowdlens --column city --column 'SUM(orders.gmv)' --sort 'SUM(orders.gmv)' --descending"
)]
pub struct Members {
    #[command(flatten)]
    asked: AskedOfCrowd,
    /// An attribute or measure to show; may be repeated
    #[arg(long, value_name = "M")]
    column: Vec<String>,
    /// uid, an attribute or a measure [default: the order of entering the project]
    #[arg(long, value_name = "M")]
    sort: Option<String>,
    #[arg(long, requires = "sort")]
    descending: bool,
    /// How many to pass over first
    #[arg(long, value_name = "N", default_value_t = 0)]
    skip: u64,
    #[arg(long, value_name = "N", default_value_t = 50)]
    limit: u64,
}

impl Members {
    pub fn run(self, session: &mut Session) -> Result<Output> {
        self.asked.answer(session, |scope, crowd| {
            let catalog = scope.snapshot.catalog();
            let sort_by = |written: &String| match written.eq_ignore_ascii_case("uid") {
                true => Ok(SortBy::Uid),
                false => question::measure(catalog, written).map(SortBy::Measure),
            };
            let order = self
                .sort
                .as_ref()
                .map(sort_by)
                .transpose()?
                .map(|by| (by, if self.descending { End::Top } else { End::Bottom }));
            let (columns, rows) =
                (question::measures(catalog, &self.column)?, self.skip..self.skip.saturating_add(self.limit));
            let page = scope.ask(&analysis::Members { crowd, columns, order, rows })?;
            Ok(Output::counts([("users", page.total)]).then(Output::grid("members", page.grid(&self.column))))
        })
    }
}

/// One user's attributes and rows, and which rules of a crowd they pass
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  crowdlens-cli user shop.crowdlens C0001 --crowd 'age < 30 AND SUM(orders.gmv) > 1000'"
)]
pub struct User {
    #[command(flatten)]
    asked: AskedOfCrowd,
    uid: String,
    /// The most rows to show of each table, the latest first
    #[arg(long, value_name = "N", default_value_t = 50)]
    limit: usize,
}

impl User {
    pub fn run(self, session: &mut Session) -> Result<Output> {
        self.asked.answer(session, |scope, crowd| {
            let user = match scope.ask(&FindUsers { search: self.uid.clone(), limit: 1 })?.pop() {
                Some((user, uid)) if composed(&uid) == composed(&normalize_key(&self.uid)) => user,
                near => {
                    let hint = near.map(|(_, uid)| format!("; did you mean \"{uid}\"?")).unwrap_or_default();
                    return Err(Error::invalid(format!("there is no uid \"{}\"{hint}", self.uid)));
                }
            };
            let answer = scope.ask(&UserDetail { user, crowd, most_rows: self.limit })?;
            let yes_or_no = |holds: bool| if holds { "yes" } else { "no" };
            let verdicts =
                || answer.verdicts.iter().filter(|verdict| !matches!(verdict.rule, Logic::Group(..)));
            let rules = Grid::default()
                .texts(
                    "rule",
                    verdicts().map(|verdict| text::print_rule(&verdict.rule, scope.snapshot.catalog())),
                )
                .texts("passes", verdicts().map(|verdict| yes_or_no(verdict.passes)))
                .values("value", verdicts().map(|verdict| verdict.value.clone()));
            let in_crowd = answer.in_crowd;
            let mut output = Output::new(json!({ "in_crowd": in_crowd }), move || {
                format!("In the crowd: {}", yes_or_no(in_crowd))
            });
            output = output.then(Output::grid("rules", rules));
            let mut tables = Output::counts([]);
            for rows in answer.tables {
                let grid = rows.rows.texts("row counts", rows.counted.into_iter().map(yes_or_no));
                tables = tables.then(Output::grid(&scope.snapshot.manifest.table(rows.table)?.name, grid));
            }
            Ok(output.then(tables.under("tables")))
        })
    }
}
