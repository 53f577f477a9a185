//! `sql`: a crowd as a query for a warehouse.

use serde_json::json;

use crate::cli::output::warn;
use crate::cli::session::ProjectPath;
use crate::cli::{Output, Session, question};
use crate::model::{Day, Progress, Result};
use crate::project::exporting::{Dialect, Gate, query};
use crate::words;

/// Print one SELECT of a crowd's uids, over tables and columns named as in the project
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  crowdlens-cli sql shop.crowdlens --crowd 'SUM(orders.gmv) > 1000' --dialect postgres"
)]
pub struct Sql {
    #[command(flatten)]
    path: ProjectPath,
    /// Who, in crowd text
    #[arg(long, value_name = "C", default_value = "TRUE")]
    crowd: String,
    /// The query's "today"; later rows do not count [default: the latest date in the project]
    #[arg(long, value_name = "DATE")]
    as_of: Option<Day>,
    #[arg(long)]
    dialect: Dialect,
}

impl Sql {
    pub fn run(self, session: &mut Session) -> Result<Output> {
        session.open(&self.path)?.ask(self.as_of, &Progress::default(), |scope| {
            let crowd = question::rule(scope.snapshot.catalog(), &self.crowd)?;
            let sql = query(scope, &crowd, self.dialect)?;
            let mut left_out = 0;
            let bars = scope.snapshot.library.campaigns.never_contact.is_some();
            if bars && scope.sample().is_some() {
                warn("the query leaves out the never-contact crowd");
                return Ok(Output::new(json!({ "as_of": scope.as_of, "sql": sql }), move || sql).unmarked());
            } else if bars {
                let admitted = Gate::new(scope, None)?.admit(&*scope.members(&crowd)?);
                left_out = admitted.barred + admitted.linked;
                warn(format!(
                    "the query leaves out the never-contact crowd: {} here",
                    words::counted(left_out, "user")
                ));
            }
            Ok(Output::new(
                json!({ "as_of": scope.as_of, "sql": sql, "never_contact": left_out }),
                move || sql,
            )
            .unmarked())
        })
    }
}
