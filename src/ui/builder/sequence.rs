//! The cards for one thing after another, for one thing and not another since, and for two in one order.

use eframe::egui::Ui;

use crate::analysis::UsualFunnel;
use crate::model::{
    Comparison, Condition, DateRange, Filter, Logic, Measure, Rule, Sequence, Table, Test, TimeLimit, Value,
};
use crate::ui::rules::{Conditions, Dates, filter_chips_ui, not_followed_ui, sequence_ui};
use crate::ui::view::View;
use crate::ui::widgets::{self, word};

/// Returns false, and shows nothing, for any other kind of rule.
pub fn sequence_card_ui(ui: &mut Ui, view: &View, rule: &mut Rule, negated: &mut bool) -> bool {
    let Logic::Leaf(condition) = rule else { return false };
    if let Some((table, filters)) = condition.as_in_one_order(&view.snapshot.manifest) {
        *rule = one_order_ui(ui, view, table, filters, negated).unwrap_or_else(|| rule.clone());
        return true;
    }
    match condition {
        Condition::NotFollowed(sequence) => {
            widgets::chips(ui, |ui| {
                widgets::choice(
                    ui,
                    "Did",
                    negated,
                    [(false, "Did this"), (true, "All but those who did this")],
                )
            });
            not_followed_ui(ui, view, sequence);
        }
        Condition::Measure(
            Measure::Steps(limit, sequence),
            Test::Compare(comparison @ (Comparison::AtLeast | Comparison::Equal), Value::Number(bound)),
        ) if (1..=sequence.steps.len() as u64).any(|steps| *bound == steps.into()) => {
            let mut reach = (*comparison, bound.floor_units(0) as usize);
            let unedited = reach;
            steps_ui(ui, view, (sequence, limit), &mut reach, negated);
            if reach != unedited {
                (*comparison, *bound) = (reach.0, (reach.1 as u64).into());
            }
        }
        _ => return false,
    }
    true
}

fn steps_ui(
    ui: &mut Ui,
    view: &View,
    (sequence, limit): (&mut Sequence, &mut TimeLimit),
    reach: &mut (Comparison, usize),
    negated: &mut bool,
) {
    let len = sequence.steps.len();
    widgets::chips(ui, |ui| {
        widgets::choice(ui, "Did", negated, [(false, "Did"), (true, "Did not do")]);
        let all = (if reach.1 == len { *reach } else { (Comparison::AtLeast, len) }, "all".to_owned());
        let some = [(Comparison::AtLeast, "at least"), (Comparison::Equal, "only")].into_iter().flat_map(
            |(comparison, how)| {
                (1..len).map(move |steps| ((comparison, steps), format!("{how} the first {steps}")))
            },
        );
        widgets::choice(ui, "How many steps", reach, std::iter::once(all).chain(some));
        word(ui, "of these steps");
    });
    sequence_ui(ui, view, sequence, limit, Dates::OnFirstStep);
    reach.1 = if reach.1 == len { sequence.steps.len() } else { reach.1.min(sequence.steps.len()) };
}

/// Returns the rule where it changed.
fn one_order_ui(
    ui: &mut Ui,
    view: &View,
    table: &Table,
    mut filters: [Filter; 2],
    negated: &mut bool,
) -> Option<Rule> {
    let mut is_changed = false;
    widgets::chips(ui, |ui| {
        widgets::choice(
            ui,
            "Did",
            negated,
            [(false, "Bought in one order"), (true, "Never bought in one order")],
        )
    });
    for (lead, filter) in ["both", "and"].into_iter().zip(&mut filters) {
        let (is_bought, mut rest) = table.without_purchases(filter);
        let line = |ui: &mut Ui| {
            word(ui, lead);
            filter_chips_ui(ui, view, table, &mut rest, Conditions::Filter, Some(""))
        };
        if ui.push_id(lead, |ui| widgets::chips(ui, line)).inner {
            (*filter, is_changed) = (if is_bought { table.purchases().and(rest) } else { rest }, true);
        }
    }
    table.in_one_order(filters).ok().filter(|_| is_changed)
}

/// The rules that "+ Rule" begins with, each with its label and other words for it.
pub fn first_rules(view: &View) -> Vec<(&'static str, &'static str, Rule)> {
    let manifest = &view.snapshot.manifest;
    let Some((usual, limit)) = view.ask("usual funnel", UsualFunnel).get().cloned().flatten() else {
        return Vec::new();
    };
    let pair = |steps: [usize; 2]| {
        let mut pair = Sequence::new(steps.map(|step| usual.steps[step].clone()));
        (0..2).for_each(|step| pair.keep_apart(step, manifest));
        pair
    };
    let last = usual.steps.len() - 1;
    let date = manifest.table(usual.steps[0].table).ok().and_then(|table| table.roles.date);
    let lately = date.map(|date| DateRange::LastDays(limit.length).filter(date)).unwrap_or_default();
    let abandoned = pair([usize::from(last > 1), last]).beginning(lately).not_followed();
    let products = manifest.usual_product_column().and_then(|column| manifest.column(column).ok());
    let together =
        products.and_then(|(table, _)| table.in_one_order([table.purchases(), table.purchases()]).ok());
    let rules = [
        (
            "Did one thing, then another",
            "sequence funnel steps journey later next",
            Some(pair([0, 1]).done(2, limit)),
        ),
        (
            "Did one thing, and not another since",
            "abandoned cart checkout browse not followed",
            Some(abandoned),
        ),
        ("Bought two things in one order", "together basket bundle", together),
    ];
    rules.into_iter().filter_map(|(label, aliases, rule)| Some((label, aliases, rule?))).collect()
}
