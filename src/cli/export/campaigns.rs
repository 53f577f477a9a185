//! `campaigns` and `lift`: the record of exports, and what came of them.

use serde_json::json;

use crate::analysis::{self, LiftAnswer};
use crate::cli::question::Asked;
use crate::cli::session::ProjectPath;
use crate::cli::{Output, Session, output};
use crate::model::text::print_rule;
use crate::model::{Campaign, Day, Grid, Result, Value};
use crate::words;

/// List the recorded exports
#[derive(clap::Args)]
#[command(after_help = "Example:\n  crowdlens-cli campaigns shop.crowdlens")]
pub struct Campaigns {
    #[command(flatten)]
    path: ProjectPath,
    /// Delete one, by its number or name, so that its users no longer count as contacted
    #[arg(long, value_name = "CAMPAIGN")]
    delete: Option<String>,
}

impl Campaigns {
    pub fn run(self, session: &mut Session) -> Result<Output> {
        let project = session.open(&self.path)?;
        if let Some(name) = &self.delete {
            project.delete_campaign(project.refresh()?.library.campaigns.named(name)?.number)?;
        }
        let snapshot = project.refresh()?;
        let all = || snapshot.library.campaigns.exports.iter();
        let grid = Grid::default()
            .counts("number", all().map(|campaign| u64::from(campaign.number)))
            .texts("name", all().map(|campaign| &campaign.name))
            .texts("date", all().map(|campaign| campaign.day))
            .values("as of", all().map(|campaign| campaign.as_of.map(Value::Day)))
            .counts("users", all().map(|campaign| campaign.users(false)))
            .counts("held out", all().map(|campaign| campaign.users(true)))
            .texts("seed", all().map(|campaign| &campaign.seed))
            .texts("crowd", all().map(|campaign| print_rule(&campaign.crowd, snapshot.catalog())));
        let none = if all().len() == 0 { "Nothing has been exported yet." } else { "" };
        Ok(Output::grid("campaigns", grid).then(Output::new(json!({}), || none.to_owned())))
    }
}

/// Compare a campaign's groups with its hold-out: buyers, spend per user and the lift
///
/// Each difference comes with its 95% confidence interval.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  crowdlens-cli lift shop.crowdlens spring")]
pub struct Lift {
    #[command(flatten)]
    asked: Asked,
    /// Its number or name
    campaign: String,
    /// The first day of orders to count [default: the day after the export]
    #[arg(long, value_name = "DATE")]
    from: Option<Day>,
}

impl Lift {
    pub fn run(self, session: &mut Session) -> Result<Output> {
        self.asked.answer(session, |scope| {
            let Campaign { number, segments, .. } = scope.snapshot.library.campaigns.named(&self.campaign)?;
            let ask = |segment| scope.ask(&analysis::Lift { campaign: *number, from: self.from, segment });
            let whole = ask(None)?;
            let mut json =
                json!({ "campaign": number, "from": whole.from, "to": whole.to, "groups": groups(&whole) });
            let mut text = format!("Orders of {}\n{}", words::days(whole.from, whole.to), results(&whole));
            let mut parts = Vec::new();
            for (at, (name, _)) in segments.iter().enumerate() {
                let own = ask(Some(at))?;
                parts.push(json!({ "name": name, "groups": groups(&own) }));
                text += &format!("\n\nSegment {}\n{}", name.replace(char::is_control, " "), results(&own));
            }
            if !parts.is_empty() {
                json["segments"] = parts.into();
            }
            Ok(Output::new(json, move || text))
        })
    }
}

fn results(answer: &LiftAnswer) -> String {
    format!("{}\n\n{}", output::grid_text(&answer.grid()), answer.verdicts().join("\n"))
}

fn groups(answer: &LiftAnswer) -> Vec<serde_json::Value> {
    let groups = answer.groups.iter().map(|group| {
        json!({
            "name": group.label(),
            "held_out": group.held_out,
            "users": group.users,
            "buyers": group.buyers,
            "spend": group.spend,
            "spend_per_user": group.spend_per_user(),
            "extra_buyer_share": group.extra_buyers,
            "extra_spend_per_user": group.extra_spend,
            "lift": group.lift,
        })
    });
    groups.collect()
}
