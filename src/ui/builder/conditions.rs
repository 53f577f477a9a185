//! The sentence on a card, for each kind of condition.

use std::collections::BTreeSet;
use std::mem::discriminant;

use eframe::egui::{RichText, Ui};

use super::versus::versus_ui;
use super::{behaviour, threshold};
use crate::analysis::Field;
use crate::model::{
    Condition, CrowdId, Day, Decimal, Definition, End, Logic, Measure, Rule, Size, Test, ValueType,
};
use crate::ui::format;
use crate::ui::rules::{
    Tested, UID, deed_rows_ui, first_rule, first_test, function_ui, measure_ui, rows_ui, test_ui,
};
use crate::ui::theme::{self, palette};
use crate::ui::view::View;
use crate::ui::widgets::{self, Button, Look, MenuItem, word};
use crate::words::{Notation, measure_name};

pub fn body_ui(ui: &mut Ui, view: &View, rule: &mut Rule, negated: &mut bool, among: &dyn Fn() -> Rule) {
    if sentence_ui(ui, view, rule, negated, among)
        && let Logic::Leaf(Condition::Measure(measure, test)) = rule
    {
        threshold::threshold_ui(ui, view, measure, test, *negated, among);
    }
}

/// The chips alone. Returns false where they are a card of its own kind, which has no threshold.
pub fn sentence_ui(
    ui: &mut Ui,
    view: &View,
    rule: &mut Rule,
    negated: &mut bool,
    among: &dyn Fn() -> Rule,
) -> bool {
    if behaviour::behaviour_ui(ui, view, rule, negated)
        || super::sequence::sequence_card_ui(ui, view, rule, negated)
    {
        return false;
    }
    let Logic::Leaf(condition) = rule else { return false };
    widgets::chips(ui, |ui| match condition {
        Condition::Measure(measure, test) => measure_test_ui(ui, view, measure, test, negated, among),
        Condition::Versus(left, comparison, right) => versus_ui(ui, view, left, (comparison, negated), right),
        Condition::Uid(test) => {
            subject_ui(ui, "uid");
            test_ui(
                ui,
                view,
                &Tested { name: "uid", value_type: UID, notation: Notation::Plain, field: None, among },
                test,
                negated,
            );
        }
        Condition::Saved { id, as_of } => saved_ui(ui, view, id, as_of, negated),
        Condition::Rank { end, size, measure, .. } => {
            membership_ui(ui, negated, "In the", "Not in the");
            widgets::choice(ui, "End", end, [(End::Top, "top"), (End::Bottom, "bottom")]);
            size_ui(ui, size);
            word(ui, "by");
            measure_ui(ui, view, measure);
        }
        Condition::Sample { seed, size, .. } => {
            membership_ui(ui, negated, "In a random", "Not in a random");
            widgets::count_box(ui, "Number of users", size, 0..=u64::MAX);
            word(ui, "users");
            seed_ui(ui, seed);
        }
        Condition::Split { seed, from, to } => {
            membership_ui(ui, negated, "In a random", "Not in a random");
            share_ui(ui, from, to);
            seed_ui(ui, seed);
        }
        Condition::NotFollowed(_) => {}
        Condition::Exported { campaign, held_out, group } => {
            exported_ui(ui, view, campaign, (held_out, group), negated);
        }
        Condition::Contacted { days } => {
            membership_ui(ui, negated, "Contacted", "Not contacted");
            word(ui, "in the last");
            widgets::count_box(ui, "Number of days", days, 1..=36_500);
            word(ui, "days").on_hover_text("By this computer’s clock, not the as-of date");
        }
    });
    true
}

fn exported_ui(
    ui: &mut Ui,
    view: &View,
    campaign: &mut String,
    (held_out, group): (&mut bool, &mut Option<String>),
    negated: &mut bool,
) {
    let campaigns = &view.snapshot.library.campaigns;
    membership_ui(ui, negated, "Among", "Not among");
    let groups = campaigns.groups_of(campaign, false, None).unwrap_or_default();
    let named = BTreeSet::from_iter(groups.into_iter().map(|own| &own.name).filter(|name| !name.is_empty()));
    let named = named.into_iter().map(|name| ((false, Some(name.clone())), format!("group {name}")));
    let usual =
        [(false, "the recipients"), (true, "the hold-out")].map(|(is, text)| ((is, None), text.to_owned()));
    let mut chosen = (*held_out, group.clone());
    widgets::choice(ui, "Part of the campaign", &mut chosen, usual.into_iter().chain(named));
    (*held_out, *group) = chosen;
    word(ui, "of");
    let names =
        BTreeSet::from_iter(campaigns.exports.iter().map(|own| own.name.clone()).chain([campaign.clone()]));
    if widgets::choice(ui, "Campaign", campaign, names.iter().map(|name| (name.clone(), name))) {
        *group = None;
    }
}

fn subject_ui(ui: &mut Ui, name: &str) {
    widgets::word_in(ui, name, theme::bold(theme::BODY), palette(ui).text);
}

fn measure_test_ui(
    ui: &mut Ui,
    view: &View,
    measure: &mut Measure,
    test: &mut Test,
    negated: &mut bool,
    among: &dyn Fn() -> Rule,
) {
    let catalog = view.catalog();
    let type_of = |measure: &Measure| catalog.measure_type(measure).ok();
    let kind = |value_type: ValueType| {
        discriminant(&if value_type.is_text() { ValueType::TEXT } else { value_type })
    };
    let (before, notation) = (type_of(measure), Notation::of_measure(measure, catalog));
    let is_aggregate = function_ui(ui, view, measure);
    if !is_aggregate && matches!(measure, Measure::Formula(_)) {
        ui.label(RichText::new(measure_name(measure, catalog)).font(theme::bold(theme::BODY)));
    } else if !is_aggregate {
        subject_ui(ui, &measure_name(measure, catalog));
    }
    if let (Some(_), Some(value_type)) =
        (catalog.manifest.spent_in(measure), before.filter(|own| own.is_number()))
    {
        let field = Some(Field::PerUser(measure.clone()));
        test_ui(ui, view, &Tested { name: "Spent", value_type, notation, field, among }, test, negated);
        return deed_rows_ui(ui, view, measure, Some("on"));
    }
    rows_ui(ui, view, measure);
    let Some(value_type) = type_of(measure) else {
        word(ui, &crate::words::test_label(test, *negated));
        return;
    };
    if before.is_some_and(|before| kind(before) != kind(value_type)) {
        (*test, *negated) = (first_test(view, value_type), false);
    }
    if notation != Notation::of_measure(measure, catalog)
        && let Logic::Leaf(Condition::Measure(_, likely)) = first_rule(view, measure.clone())
    {
        *test = likely;
    }
    // The test starts a line, so that it is not read as part of the row filter.
    if is_aggregate || ui.available_size_before_wrap().x < 140.0 {
        ui.end_row();
    }
    let (name, field) = (&measure_name(measure, catalog), Some(Field::PerUser(measure.clone())));
    test_ui(
        ui,
        view,
        &Tested { name, value_type, notation: Notation::of_measure(measure, catalog), field, among },
        test,
        negated,
    );
}

fn membership_ui(ui: &mut Ui, negated: &mut bool, yes: &str, no: &str) {
    widgets::choice(ui, "Membership", negated, [(false, yes), (true, no)]);
}

fn saved_ui(ui: &mut Ui, view: &View, id: &mut CrowdId, as_of: &mut Option<Day>, negated: &mut bool) {
    let library = &view.snapshot.library;
    let is_list = library.crowd(*id).is_ok_and(|saved| matches!(saved.definition, Definition::List(_)));
    let (yes, no) = if is_list { ("In list", "Not in list") } else { ("In crowd", "Not in crowd") };
    membership_ui(ui, negated, yes, no);
    widgets::choice(ui, "Saved crowd", id, library.crowds.iter().map(|saved| (saved.id, &saved.name)));
    let Some(today) = view.as_of.filter(|_| !is_list || as_of.is_some()) else { return };
    let text = as_of.map_or("as of…".to_owned(), |day| format!("as of {}", format::day(day)));
    let button = if as_of.is_some() {
        Button::new(Look::Chip, &text).caret()
    } else {
        Button::new(Look::Quiet, &text)
    };
    widgets::menu(ui, button, "as_of", widgets::CALENDAR_WIDTH, |ui| {
        if MenuItem::new("The project’s as-of date").ticked(as_of.is_none()).show(ui) {
            *as_of = None;
        }
        widgets::menu_separator(ui);
        let mut day = as_of.unwrap_or(today);
        if widgets::calendar(ui, &mut day) {
            *as_of = Some(day);
        }
    });
}

fn size_ui(ui: &mut Ui, size: &mut Size) {
    let mut is_percent = matches!(size, Size::Percent(_));
    match size {
        Size::Users(users) => drop(widgets::count_box(ui, "Number of users", users, 0..=u64::MAX)),
        Size::Percent(percent) => widgets::percent_box(ui, "Percentage", percent, ""),
    }
    if widgets::choice(ui, "Unit", &mut is_percent, [(false, "users"), (true, "%")]) {
        *size = if is_percent { Size::Percent(10.into()) } else { Size::Users(100) };
    }
}

/// Shares of one draw that start where another ends have no user in common.
fn share_ui(ui: &mut Ui, from: &mut Decimal, to: &mut Decimal) {
    let before = (*from, to.checked_add(-*from).unwrap_or_default());
    let (mut start, mut share) = before;
    widgets::percent_box(ui, "Share", &mut share, "%");
    word(ui, "starting at").on_hover_text("10% starting at 0% and 10% starting at 10% are different users");
    widgets::percent_box(ui, "Start of the share", &mut start, "%");
    if (start, share) != before {
        (*from, *to) = (start, start.checked_add(share).unwrap_or(start).min(100.into()));
    }
}

fn seed_ui(ui: &mut Ui, seed: &mut String) {
    word(ui, "draw").on_hover_text("The same name always draws the same users");
    if let Some(typed) = widgets::value_box(ui, "Name of the draw", seed, |text| Some(text.trim().to_owned()))
    {
        *seed = typed;
    }
}
