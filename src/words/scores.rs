//! Learnt scores in words: their goals, their proof and their reasons.

use super::logic::listed;
use super::{count, counted, day, filter_label, measure_label, rule_label};
use crate::model::{Catalog, Cue, Decimal, Goal, Grid, Learnt, Measure, Outcome, Reason};

/// "Chance of an order in the next 90 days, where category is Books".
pub fn goal_label(goal: &Goal, catalog: Catalog) -> String {
    let forecast = match goal {
        Goal::Next(forecast) => forecast,
        Goal::Like { seed, .. } => return format!("Likeness to: {}", rule_label(seed, catalog, None)),
    };
    let table = catalog.manifest.table(forecast.table).ok().filter(|_| !forecast.filter.is_true());
    let rows = table.map(|table| format!(", where {}", filter_label(&forecast.filter, table)));
    let days = counted(forecast.days.into(), "day");
    format!("{} in the next {days}{}", outcome_label(forecast.outcome), rows.unwrap_or_default())
}

/// "Predicted, as learnt from rows up to 31 Dec 2026".
pub fn learnt_label(learnt: &Learnt) -> String {
    let rows = learnt.up_to.map(|last| format!(", as learnt from rows up to {}", day(last)));
    format!("Predicted{}", rows.unwrap_or_default())
}

pub fn outcome_label(outcome: Outcome) -> &'static str {
    match outcome {
        Outcome::Order => "Chance of an order",
        Outcome::Lapse => "Risk of losing a regular",
        Outcome::Spend => "Expected spend",
    }
}

/// What the top users by a score hold a share of.
pub fn held_label(goal: &Goal) -> &'static str {
    match goal.outcome() {
        Some(Outcome::Order) => "those who ordered",
        Some(Outcome::Lapse) => "the regulars who stayed away",
        Some(Outcome::Spend) => "the spend",
        None => "the crowd's own members",
    }
}

/// "52%".
pub fn whole_percent(fraction: Decimal) -> String {
    format!("{:.0}%", fraction.to_f64() * 100.0)
}

/// "Tried on the 90 days to 9 Dec 2026: the top 10% by this score held 52% of the spend; ranking by recency gave 41%."
pub fn proof_sentence(learnt: &Learnt, catalog: Catalog, top_percent: usize) -> String {
    let (proof, held) = (&learnt.proof, held_label(&learnt.goal));
    let trial = match (&learnt.goal, learnt.up_to) {
        (Goal::Next(forecast), Some(last)) => {
            format!("the {} to {}", counted(forecast.days.into(), "day"), day(last))
        }
        _ => "users that it had not learnt from".to_owned(),
    };
    let beside = match &proof.simple {
        Some((cue, simple)) => {
            let share = whole_percent(simple.held_by_top(top_percent));
            format!("ranking by {} gave {share}", ranking_label(cue, catalog))
        }
        None => format!("chance would give {top_percent}%"),
    };
    let share = whole_percent(proof.ranking.held_by_top(top_percent));
    format!("Tried on {trial}: the top {top_percent}% by this score held {share} of {held}; {beside}.")
}

/// What else there is to know before a score is trusted.
pub fn remarks(learnt: &Learnt, catalog: Catalog) -> Vec<String> {
    let (proof, mut remarks) = (&learnt.proof, Vec::new());
    remarks.extend(proof.as_good().map(|cue| {
        format!("Over all users, a simple ranking by {} is as good.", ranking_label(cue, catalog))
    }));
    remarks.extend(proof.sample.map(|sample| {
        format!("The trial went by a sample of {} of the {}.", count(sample), counted(proof.users, "user"))
    }));
    let named = |cues: &[Cue]| listed(&Vec::from_iter(cues.iter().map(|cue| cue_label(cue, catalog))), "and");
    if !learnt.attributes.is_empty() {
        let columns = learnt.attributes.iter().map(|column| Cue::Other(Measure::Attribute(*column)));
        let caution = match learnt.goal {
            Goal::Next(_) => " They have no history, so whatever they tell of the future flatters the trial.",
            Goal::Like { .. } => "",
        };
        remarks.push(format!(
            "It goes by these columns about people: {}.{caution}",
            named(&Vec::from_iter(columns))
        ));
    }
    if !learnt.left_out.is_empty() {
        remarks
            .push(format!("Left out, as they define the crowd or restate it: {}.", named(&learnt.left_out)));
    }
    remarks
}

/// "days since the last order".
pub fn cue_label(cue: &Cue, catalog: Catalog) -> String {
    match cue {
        Cue::Recency(_) => "days since the last order".to_owned(),
        Cue::Tenure(_) => "days since the first order".to_owned(),
        Cue::Orders(_) => "number of orders".to_owned(),
        Cue::Spend(_) => "past spend".to_owned(),
        Cue::Other(measure @ Measure::Attribute(_)) => measure_label(measure, catalog),
        Cue::Other(measure) => {
            let label = measure_label(measure, catalog);
            let mut letters = label.chars();
            letters.next().into_iter().flat_map(char::to_lowercase).chain(letters).collect()
        }
        Cue::Fact(rule) => rule_label(rule, catalog, None),
    }
}

/// Follows "ranking by".
pub fn ranking_label(cue: &Cue, catalog: Catalog) -> String {
    if matches!(cue, Cue::Recency(_)) { "recency".to_owned() } else { cue_label(cue, catalog) }
}

/// What raises or lowers a score: "more orders".
pub fn reason_label(reason: &Reason, catalog: Catalog) -> String {
    match &reason.cue {
        Cue::Recency(_) => "a longer wait since the last orders".to_owned(),
        Cue::Tenure(_) => "a longer time since the first order".to_owned(),
        Cue::Orders(_) => "more orders".to_owned(),
        Cue::Spend(_) => "more spend".to_owned(),
        cue @ Cue::Other(_) => format!("a higher {}", cue_label(cue, catalog)),
        cue @ Cue::Fact(_) => cue_label(cue, catalog),
    }
}

pub fn direction(effect: Decimal) -> &'static str {
    if effect < Decimal::ZERO { "lowers" } else { "raises" }
}

pub fn reasons_grid(learnt: &Learnt, catalog: Catalog) -> Grid {
    let reasons = || learnt.reasons.iter();
    Grid::default()
        .texts("reason", reasons().map(|reason| reason_label(reason, catalog)))
        .texts("direction", reasons().map(|reason| direction(reason.effect)))
        .numbers("strength", reasons().map(|reason| reason.effect.max(-reason.effect).rounded(2)))
}

/// `place` counts from 0, the highest scores.
pub fn tenth_label(place: usize) -> String {
    if place == 0 { "Top 10%".to_owned() } else { format!("{} – {}%", 10 * place, 10 * place + 10) }
}

impl Learnt {
    pub fn tenths_grid(&self) -> Grid {
        let (tenths, scale) = (&self.proof.tenths, if self.goal.is_amount() { 2 } else { 4 });
        let mut grid = Grid::default().counts("tenth", 1..=tenths.len() as u64);
        if self.goal.outcome().is_some() {
            grid = grid.numbers("predicted", tenths.iter().map(|tenth| tenth.predicted?.rounded(scale)));
        }
        grid.numbers("actual", tenths.iter().map(|tenth| tenth.actual.rounded(scale)))
    }
}
