//! UV, PV and the sum by any columns and periods together.

use eframe::egui::Ui;

use super::rows::ActivityRows;
use crate::analysis::{Activity, Breakdown, GroupBy, Ranking, Statistic};
use crate::board::Topic;
use crate::model::{DateFunction, End, Formula, Period, Reach, RowValue, Table};
use crate::ui::analysis::parts::baseline::legend;
use crate::ui::analysis::parts::controls::{chips_ui, footnote};
use crate::ui::analysis::parts::leaderboard::{MOST_LINES, Room, leaderboard_ui};
use crate::ui::analysis::settings::{ActivitySettings, Key};
use crate::ui::view::View;
use crate::ui::widgets::{self, Button, Icon, Look};

const MOST_KEYS: usize = 6;

pub fn ui(ui: &mut Ui, subject: &ActivityRows, settings: &mut ActivitySettings) {
    let (view, table) = (subject.view, subject.table);
    let options = key_options(table);
    let mut keys = settings.by.clone().unwrap_or_else(|| Vec::from_iter(usual_key(view, table)));
    keys.retain(|key| options.iter().any(|(option, _)| option == key));
    let by = Vec::from_iter(keys.iter().filter_map(|key| group_by(*key, table)));
    let caption = format!("Activity by {}", Vec::from_iter(by.iter().map(|by| by.label(table))).join(", "));
    let (tallies, baseline) = (&subject.tallies, view.other_baseline().cloned());
    let mut statistics = tallies.statistics();
    statistics.extend(baseline.as_ref().map(|_| (Statistic::Index, "UV index".to_owned())));
    let usual = match keys.first() {
        Some(Key::Period(_) | Key::Weekday | Key::Hour | Key::NthOrder) => Ranking::Key(0, End::Bottom),
        _ => Ranking::By(Statistic::Users, End::Top),
    };
    let order = settings.order.filter(|order| order.fits(by.len(), &statistics)).unwrap_or(usual);
    let is_by_users = matches!(order, Ranking::Key(..) | Ranking::By(Statistic::Users, _));
    let card = subject.card("Breakdown", Reach::ALL).caption(caption).hint("click a row to filter");
    let activity = Activity { by, ..subject.question(&view.crowd) };
    let question = Breakdown { activity, baseline, statistics, order, most: MOST_LINES };
    card.topic(Topic::from(&question)).legend(legend(ui, view).into_iter().filter(|_| is_by_users)).show(
        ui,
        |ui, card| {
            card.title_ui(ui, |_| {});
            chips_ui(ui, |ui| settings.by = keys_ui(ui, &keys, &options).or(settings.by.take()));
            if keys.is_empty() {
                return footnote(ui, "Choose a column or a period to break the rows down by.");
            }
            settings.order = leaderboard_ui(ui, view, question, Room::Wide).or(settings.order);
        },
    );
}

/// `None` where the table has no dates, or no times, to go by.
fn group_by(key: Key, table: &Table) -> Option<GroupBy> {
    Some(match key {
        Key::Column(column) => GroupBy::Column(column),
        Key::Period(period) => table.roles.date.map(|_| GroupBy::Period(period))?,
        Key::Weekday => GroupBy::Formula(Formula::OfDate(
            DateFunction::Weekday,
            Formula::column(table.roles.date?).into(),
        )),
        Key::Hour => GroupBy::Formula(Formula::Term(RowValue::Hour(table.timed_date()?))),
        Key::NthOrder => table.roles.date.map(|_| GroupBy::Formula(Formula::Term(RowValue::NthOrder)))?,
    })
}

fn key_options(table: &Table) -> Vec<(Key, String)> {
    let periods = Period::ALL.map(|period| (Key::Period(period), period.name()));
    let in_time = periods.into_iter().chain([
        (Key::Weekday, "weekday"),
        (Key::Hour, "hour"),
        (Key::NthOrder, "order number"),
    ]);
    let in_time = in_time.filter(|(key, _)| group_by(*key, table).is_some());
    let columns = table.columns.iter().filter(|column| !column.hidden && Some(column.id) != table.roles.date);
    let columns = columns.map(|column| (Key::Column(column.id), column.name.clone()));
    columns.chain(in_time.map(|(key, name)| (key, name.to_owned()))).collect()
}

/// What is bought where that comes in few kinds, or else the text column with the fewest values.
fn usual_key(view: &View, table: &Table) -> Option<Key> {
    let texts = table.columns.iter().filter(|column| column.value_type.is_text() && !column.hidden);
    let plainest =
        texts.filter(|column| view.values_in(column.id) > 1).min_by_key(|column| view.values_in(column.id));
    let bought = table.product_columns().into_iter().find(|column| view.values_in(column.id) <= 200);
    bought
        .or(plainest)
        .map(|column| Key::Column(column.id))
        .or(table.roles.date.map(|_| Key::Period(Period::Month)))
}

/// Returns the new keys where they changed.
fn keys_ui(ui: &mut Ui, keys: &[Key], options: &[(Key, String)]) -> Option<Vec<Key>> {
    let mut edited = keys.to_vec();
    let unused = |own: Option<Key>| {
        options.iter().filter(move |(key, _)| Some(*key) == own || !keys.contains(key)).cloned()
    };
    for (at, key) in edited.iter_mut().enumerate() {
        widgets::lead(ui, if at == 0 { "By" } else { "and" });
        widgets::choice(ui, &format!("Breakdown key {}", at + 1), key, unused(Some(*key)));
    }
    if keys.len() > 1 && widgets::icon_button(ui, Icon::X, "Remove the last key").clicked() {
        edited.pop();
    }
    if keys.len() < MOST_KEYS.min(options.len()) {
        let add = Button::new(Look::Quiet, "And by").icon(Icon::Plus);
        let pick = |ui: &mut Ui| widgets::option_list(ui, &Vec::from_iter(unused(None)), None);
        edited.extend(widgets::menu(ui, add, "another key", widgets::MENU_WIDTH, pick).flatten());
    }
    (edited != keys).then_some(edited)
}
