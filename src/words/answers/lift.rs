//! A campaign's results, and what they say.

use crate::analysis::{Estimate, LiftAnswer, Outcome};
use crate::model::{CampaignGroup, Decimal, Grid};
use crate::words;

impl LiftAnswer {
    pub fn grid(&self) -> Grid {
        let all = || self.groups.iter();
        let per_user = |group: &Outcome| group.spend_per_user()?.rounded(2);
        Grid::default()
            .texts("Group", all().map(Outcome::label))
            .counts("Users", all().map(|group| group.users))
            .counts("Buyers", all().map(|group| group.buyers))
            .numbers(
                "Bought, %",
                all().map(|group| Decimal::from(group.buyers * 100).checked_div(group.users.into(), 1)),
            )
            .numbers("Spend", all().map(|group| group.spend))
            .numbers("Spend per user", all().map(per_user))
    }

    /// What each group's figures say against the hold-out's, with 95% intervals in brackets.
    pub fn verdicts(&self) -> Vec<String> {
        let verdict = |group: &Outcome| {
            let (spend, buyers) = (group.extra_spend?, group.extra_buyers?);
            let reading = match (spend.is_clear(), spend.value > 0.0) {
                (false, _) => "the difference in spend could be chance",
                (true, true) => "probably more spend than the hold-out",
                (true, false) => "probably less spend than the hold-out",
            };
            let lift = group.lift.map(|lift| format!(", a lift of {}", lift.label(100.0, 1, "%")));
            Some(format!(
                "{}: {reading}. Spend per user {}{}; buyers {}.",
                group.label(),
                spend.label(1.0, 2, ""),
                lift.unwrap_or_default(),
                buyers.label(100.0, 1, " points"),
            ))
        };
        let mut verdicts = Vec::from_iter(self.groups.iter().filter_map(verdict));
        verdicts.push(String::from(match verdicts.len() {
            0 => "Without a hold-out of at least two users, there is nothing to compare against.",
            _ => "Brackets give the 95% confidence interval.",
        }));
        verdicts.extend(self.exported_later.map(|day| {
            let orders = if self.to <= day { "These orders" } else { "The earlier of these orders" };
            format!("{orders} came before the export, on {}, so they are not its doing.", words::day(day))
        }));
        verdicts
    }
}

impl Estimate {
    /// "+3.1% (-0.4% to +6.6%)", for a `factor` of 100 and a `unit` of "%".
    pub fn label(self, factor: f64, decimals: usize, unit: &str) -> String {
        let [value, low, high] =
            [self.value, self.low, self.high].map(|figure| format!("{:+.decimals$}", figure * factor));
        format!("{value}{unit} ({low} to {high})")
    }
}

impl CampaignGroup {
    pub fn label(&self) -> String {
        group_label(&self.name, self.held_out)
    }
}

impl Outcome {
    pub fn label(&self) -> String {
        group_label(&self.name, self.held_out)
    }
}

fn group_label(name: &str, held_out: bool) -> String {
    match name {
        _ if held_out => "Hold-out".to_owned(),
        "" => "Exported".to_owned(),
        name => format!("Group {name}"),
    }
}
