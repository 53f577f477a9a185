//! Values of several columns hold on the same row, or each on any row; of several values, any or each is asked for.
//! A card shows what the other way would give.

use eframe::egui::Ui;

use super::structure::is_required;
use crate::analysis::Count;
use crate::model::{Filter, Logic, Rule, Table};
use crate::ui::format;
use crate::ui::rules::{RowCard, ticks_in};
use crate::ui::view::View;
use crate::ui::widgets::{self, Button, Look};
use crate::ui::work::Sheet;

/// Returns the crowd's new rules once the other way is chosen.
pub fn switch_ui(ui: &mut Ui, view: &View, sheet: &Sheet, path: &[usize]) -> Option<Vec<Rule>> {
    let (Logic::Group(_, rules), true) = (&sheet.rules, is_required(sheet, path)) else { return None };
    let card = RowCard::read(rules.get(path[1])?)?;
    let table =
        view.snapshot.manifest.table(card.table).ok().filter(|own| own.roles.tag_and_value.is_none())?;
    let on_rows = match apart(table, rules, path[1], card.clone()) {
        Some(rules) => Some(("On the same row.", "On any rows", rules)),
        None => together(table, rules, path[1]).map(|rules| ("Each on any row.", "On the same row", rules)),
    };
    let on_values = each(table, rules, path[1], card).map(|rules| ("Any of them.", "Each of them", rules));
    let mut chosen = None;
    for (now, other, rules) in on_rows.into_iter().chain(on_values) {
        let mut switched = sheet.clone();
        switched.required().clone_from(&rules);
        let users = view.ask((other, path), Count(switched.rule())).get().copied();
        let label = format!("{other}: {}", users.map_or("…".to_owned(), format::users));
        let is_chosen = widgets::chips(ui, |ui| {
            widgets::note(ui, now);
            ui.add(Button::new(Look::Link, &label).small()).clicked()
        });
        chosen = is_chosen.then_some(rules).or(chosen);
    }
    chosen
}

/// A card for each of the few products that one card lists.
fn each(table: &Table, rules: &[Rule], place: usize, card: RowCard) -> Option<Vec<Rule>> {
    const MOST_VALUES: usize = 5;
    let (at, (column, ticks)) = card.parts.iter().enumerate().find_map(|(at, part)| {
        let is_few = |(column, ticks): &(_, Vec<_>)| {
            table.is_product(*column) && (2..=MOST_VALUES).contains(&ticks.len())
        };
        Some((at, ticks_in(part).filter(is_few)?))
    })?;
    let own = |test| {
        let mut card = card.clone();
        card.parts[at] = Filter::cell(column, test);
        card.rule()
    };
    let mut rules = rules.to_vec();
    rules.splice(place..=place, ticks.into_iter().map(own));
    Some(rules)
}

/// A card's lists of values, and the conditions that they share, such as its dates.
fn split(table: &Table, card: RowCard) -> (Vec<Filter>, Vec<Filter>) {
    let is_text = |column| table.column(column).is_ok_and(|column| column.value_type.is_text());
    card.parts.into_iter().partition(|part| ticks_in(part).is_some_and(|(column, _)| is_text(column)))
}

fn apart(table: &Table, rules: &[Rule], place: usize, card: RowCard) -> Option<Vec<Rule>> {
    let (lists, shared) = Some(split(table, card)).filter(|(lists, _)| lists.len() > 1)?;
    let own =
        |list| RowCard { table: table.id, parts: shared.iter().cloned().chain([list]).collect() }.rule();
    let mut rules = rules.to_vec();
    rules.splice(place..=place, lists.into_iter().map(own));
    Some(rules)
}

/// Offered on the last of the cards that differ only in the column that they list values of.
fn together(table: &Table, rules: &[Rule], place: usize) -> Option<Vec<Rule>> {
    let (_, shared) = split(table, RowCard::read(&rules[place])?);
    let (mut places, mut columns, mut parts) = (Vec::new(), Vec::new(), shared.clone());
    for (at, card) in RowCard::all_on(table, rules) {
        let (lists, rest) = split(table, card);
        if let ([list], true) = (&lists[..], rest == shared) {
            let (column, _) = ticks_in(list).filter(|(column, _)| !columns.contains(column))?;
            columns.push(column);
            places.push(at);
            parts.push(list.clone());
        }
    }
    (places.len() > 1 && places.last() == Some(&place)).then(|| {
        let mut rules = rules.to_vec();
        rules[places[0]] = RowCard { table: table.id, parts }.rule();
        places[1..].iter().rev().for_each(|at| drop(rules.remove(*at)));
        rules
    })
}
