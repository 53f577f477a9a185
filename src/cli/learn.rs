//! `predict` and `lookalike`: learnt scores, saved as measures.

use serde_json::json;

use super::question::{self, RowsOf};
use super::session::ProjectPath;
use super::{Output, Session};
use crate::analysis::Scope;
use crate::model::{
    Aggregate, Catalog, ColumnId, Day, Error, Forecast, Function, Goal, Learnt, Measure, Outcome, Progress,
    Result,
};
use crate::words::{self, scores};

#[derive(clap::Args)]
struct Named {
    #[command(flatten)]
    path: ProjectPath,
    /// The score is saved as measure('NAME'), in place of any score of that name
    name: String,
    /// Learn only from rows up to this date [default: the latest date in the data]
    #[arg(long, value_name = "DATE")]
    as_of: Option<Day>,
}

/// Learn each buyer's chance of an order, or their expected spend, and try it on the past
#[derive(clap::Args)]
#[command(after_help = "Examples:
  crowdlens-cli predict shop.crowdlens 'Will order' --days 90
  crowdlens-cli predict shop.crowdlens 'Book spend' --days 90 --spend --where \"category = 'Books'\"")]
pub struct Predict {
    #[command(flatten)]
    named: Named,
    /// How many days to look ahead
    #[arg(long, value_name = "N")]
    days: u32,
    /// Expected spend, in place of the chance of an order
    #[arg(long)]
    spend: bool,
    /// The risk of no order, for those who have ordered on 3 days or more
    #[arg(long, conflicts_with = "spend")]
    lapse: bool,
    #[command(flatten)]
    rows: RowsOf,
    /// Also go by this users column, which must not hold the future as a tier or a lifetime total does; repeatable
    #[arg(long, value_name = "COL")]
    with: Vec<String>,
}

/// Learn how much each user is like a crowd, and try it on users that it did not learn from
#[derive(clap::Args)]
#[command(after_help = "Example:
  crowdlens-cli lookalike shop.crowdlens 'Like beauty buyers' --without age \
--like \"ORDERS(orders.*) FILTER (WHERE category = 'Beauty') > 0\"")]
pub struct Lookalike {
    #[command(flatten)]
    named: Named,
    /// The crowd, in crowd text or by its saved name
    #[arg(long, value_name = "CROWD")]
    like: String,
    /// Do not go by this column, such as gender or age; repeatable
    #[arg(long, value_name = "COL")]
    without: Vec<String>,
}

impl Predict {
    pub fn run(self, session: &mut Session) -> Result<Output> {
        let outcome = match (self.spend, self.lapse) {
            (true, _) => Outcome::Spend,
            (_, true) => Outcome::Lapse,
            _ => Outcome::Order,
        };
        self.named.learn(session, |scope| {
            let ((table, filter), with) = (self.rows.read(scope)?, columns(scope, &self.with)?);
            Ok(Goal::Next(Forecast { outcome, days: self.days, table: table.id, filter, with }))
        })
    }
}

impl Lookalike {
    pub fn run(self, session: &mut Session) -> Result<Output> {
        self.named.learn(session, |scope| {
            let seed = match scope.snapshot.library.crowd_named(&self.like) {
                Some(saved) => crate::model::Rule::saved(saved.id),
                None => question::rule(scope.snapshot.catalog(), &self.like)?,
            };
            Ok(Goal::Like { seed, without: columns(scope, &self.without)? })
        })
    }
}

fn columns(scope: &Scope, names: &[String]) -> Result<Vec<ColumnId>> {
    let column = |name: &String| match question::measure(scope.snapshot.catalog(), name)? {
        Measure::Attribute(column)
        | Measure::Aggregate { aggregate: Aggregate::Of(Function::Latest, column), .. } => Ok(column),
        _ => Err(Error::invalid(format!("{name} is not the name of a column"))),
    };
    names.iter().map(column).collect()
}

impl Named {
    fn learn(&self, session: &mut Session, goal: impl Fn(&Scope) -> Result<Goal> + Sync) -> Result<Output> {
        let (project, progress) = (session.open(&self.path)?, Progress::default());
        let goal = project.ask(self.as_of, &progress, goal)?;
        let id = project.learn(&self.name, &goal, self.as_of, &progress)?;
        let snapshot = project.snapshot();
        let learnt = snapshot.library.learnt(id).ok_or(Error::Outdated)?;
        Ok(describe(self.name.trim(), learnt, snapshot.catalog()))
    }
}

fn describe(name: &str, learnt: &Learnt, catalog: Catalog) -> Output {
    let (proof, sentence) = (&learnt.proof, scores::proof_sentence(learnt, catalog, 10));
    let simple = proof.simple.as_ref().map(|(cue, ranking)| {
        json!({
            "by": scores::ranking_label(cue, catalog),
            "area": ranking.area,
            "top_tenth": ranking.held_by_top(10),
            "is_as_good": proof.as_good().is_some(),
        })
    });
    let column = |id: &ColumnId| words::measure_name(&Measure::Attribute(*id), catalog);
    let json = json!({
        "name": name,
        "predicted": true,
        "learnt_up_to": learnt.up_to,
        "proof": sentence,
        "users_tried": proof.sample.unwrap_or(proof.users),
        "area": proof.ranking.area,
        "top_tenth": proof.ranking.held_by_top(10),
        "simple_ranking": simple,
        "attributes": Vec::from_iter(learnt.attributes.iter().map(column)),
        "left_out": Vec::from_iter(learnt.left_out.iter().map(|cue| scores::cue_label(cue, catalog))),
    });
    let mut lines =
        vec![format!("Saved the score \"{name}\". {}.", scores::goal_label(&learnt.goal, catalog)), sentence];
    lines.extend(scores::remarks(learnt, catalog));
    let lines = Vec::from_iter(lines.iter().map(|line| line.replace(char::is_control, " ")));
    Output::new(json, move || lines.join("\n"))
        .then(Output::grid("tenths", learnt.tenths_grid()))
        .then(Output::grid("reasons", scores::reasons_grid(learnt, catalog)))
}
