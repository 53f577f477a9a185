//! The chips that edit a sequence: a line for each step, then its time limit and its shared column.

use eframe::egui::Ui;

use super::deed_rows_ui;
use super::filter::{Conditions, filter_chips_ui};
use crate::model::text::quote_name;
use crate::model::{
    Aggregate, ColumnId, Measure, Sequence, SequenceStep, Table, TableKind, TimeLimit, TimeUnit, Zone, limits,
};
use crate::ui::command::Command;
use crate::ui::view::View;
use crate::ui::widgets::{self, Button, Icon, Look, word};
use crate::words;

/// Whether a step's line has a range of dates. A funnel takes its dates from the bar above the tabs.
#[derive(Clone, Copy, PartialEq)]
pub enum Dates {
    OnFirstStep,
    FromBar,
}

/// Those whose rows can be steps.
pub fn dated_tables<'a>(view: &View<'a>) -> impl Iterator<Item = &'a Table> + use<'a> {
    view.snapshot.manifest.tables_of(TableKind::Activity).filter(|table| table.roles.date.is_some())
}

/// Every step, and the line that adds one and sets the limit.
pub fn sequence_ui(ui: &mut Ui, view: &View, sequence: &mut Sequence, limit: &mut TimeLimit, dates: Dates) {
    let (manifest, before) = (&view.snapshot.manifest, sequence.clone());
    let mut removed = None;
    for at in 0..sequence.steps.len() {
        let can_go = sequence.steps.len() > 2;
        line_ui(ui, at, |ui| {
            if at == 0 {
                word(ui, "First");
            } else {
                later_ui(ui, at, &mut sequence.steps[at].later, ["then", "then later"]);
            }
            step_ui(ui, view, sequence, at, at == 0 && dates == Dates::OnFirstStep);
            if can_go && widgets::icon_button(ui, Icon::X, &format!("Remove step {}", at + 1)).clicked() {
                removed = Some(at);
            }
        });
    }
    if let Some(at) = removed {
        sequence.steps.remove(at);
        sequence.keep_apart(at, manifest);
    }
    widgets::chips(ui, |ui| {
        let last = sequence.steps.last().and_then(|last| manifest.table(last.table).ok());
        if let Some(table) = last.filter(|_| sequence.steps.len() < limits::MAX_STEPS)
            && ui.add(Button::new(Look::Link, "+ Step")).clicked()
        {
            sequence.steps.push(table.any_step());
            sequence.keep_apart(sequence.steps.len() - 1, manifest);
        }
        word(ui, "within");
        widgets::count_box(ui, "Time limit", &mut limit.length, 0..=1_000_000);
        let has_times =
            sequence.tables(manifest).is_ok_and(|tables| tables.iter().all(|table| table.has_times()));
        if !has_times && *sequence != before && limit.unit != TimeUnit::Day {
            *limit = TimeLimit::days((limit.millis() / TimeUnit::Day.millis()) as u32);
        }
        let units =
            TimeUnit::ALL.into_iter().filter(|unit| has_times || [TimeUnit::Day, limit.unit].contains(unit));
        let units = Vec::from_iter(units.map(|unit| (unit, format!("{}s", unit.name()))));
        widgets::choice(ui, "Unit of time", &mut limit.unit, units);
        same_ui(ui, view, sequence, &before);
    });
    zone_ui(ui, view, sequence);
}

/// The two steps of "did this, and not that since".
pub fn not_followed_ui(ui: &mut Ui, view: &View, sequence: &mut Sequence) {
    let before = sequence.clone();
    for at in 0..sequence.steps.len() {
        line_ui(ui, at, |ui| {
            if at > 0 {
                later_ui(ui, at, &mut sequence.steps[at].later, ["and not then or since", "and not since"]);
            }
            step_ui(ui, view, sequence, at, at == 0);
        });
    }
    widgets::chips(ui, |ui| same_ui(ui, view, sequence, &before));
    zone_ui(ui, view, sequence);
}

fn line_ui(ui: &mut Ui, step: usize, contents: impl FnOnce(&mut Ui)) {
    ui.push_id(("step", step), |ui| widgets::chips(ui, contents));
}

fn later_ui(ui: &mut Ui, step: usize, later: &mut bool, [or_same, strictly]: [&str; 2]) {
    widgets::choice(
        ui,
        &format!("When step {} comes", step + 1),
        later,
        [(false, or_same), (true, strictly)],
    );
}

fn step_ui(ui: &mut Ui, view: &View, sequence: &mut Sequence, at: usize, has_dates: bool) {
    let (manifest, step) = (&view.snapshot.manifest, &sequence.steps[at]);
    let own = manifest.table(step.table).ok();
    let (was_bought, unedited) = own.map(|table| table.without_purchases(&step.filter)).unwrap_or_default();
    let kinds = dated_tables(view).flat_map(|table| {
        let place = table
            .roles
            .amount
            .map_or(format!(" in {}", table.name), |_| words::in_table(table, view.catalog()));
        let bought = ((table.id, true), format!("bought{place}"));
        let sells = !table.purchases().is_true();
        let any = if table.roles.amount.is_some() {
            format!("any row of {}", table.name)
        } else {
            table.name.clone()
        };
        sells.then_some(bought).into_iter().chain([((table.id, false), any)])
    });
    let (mut kind, mut filter) = ((step.table, was_bought), unedited.clone());
    widgets::choice(ui, &format!("Step {}", at + 1), &mut kind, kinds);
    let before_products = was_bought.then_some("");
    match own.filter(|table| table.id == kind.0) {
        None if kind.0 != step.table => filter = Default::default(),
        None => {}
        Some(table) if has_dates => {
            let mut rows = Measure::Aggregate { table: table.id, aggregate: Aggregate::Rows, filter };
            deed_rows_ui(ui, view, &mut rows, before_products);
            filter = rows.filter_mut().map(std::mem::take).unwrap_or_default();
        }
        Some(table) => _ = filter_chips_ui(ui, view, table, &mut filter, Conditions::Filter, before_products),
    }
    if (kind, &filter) != ((step.table, was_bought), &unedited) {
        let purchases = manifest.table(kind.0).ok().filter(|_| kind.1).map(Table::purchases);
        sequence.steps[at] = SequenceStep::new(kind.0, purchases.unwrap_or_default().and(filter));
        [at, at + 1].into_iter().for_each(|step| sequence.keep_apart(step, manifest));
    }
}

/// A column of the first table and, for each other table, the one that it is matched with.
fn same_ui(ui: &mut Ui, view: &View, sequence: &mut Sequence, before: &Sequence) {
    let Ok(tables) = sequence.tables(&view.snapshot.manifest) else { return };
    let choices = |table: &Table| {
        let shown =
            table.listable_columns().chain(table.roles.order.and_then(|order| table.column(order).ok()));
        let single = shown.filter(|column| column.value_type != crate::model::ValueType::Tags);
        Vec::from_iter(single.map(|column| (column.id, column.name.clone())))
    };
    let chosen = |table: &Table| sequence.same_in(table).ok().flatten();
    let mut columns = Vec::from_iter(tables.iter().map(|table| chosen(table)));
    let Some((first, others)) = tables.split_first() else { return };
    let mut own = columns[0];
    let options = choices(first).into_iter().map(|(id, name)| (Some(id), format!("with the same {name}")));
    let mut is_changed = widgets::choice(
        ui,
        "Shared column",
        &mut own,
        std::iter::once((None, "with anything".to_owned())).chain(options),
    );
    if is_changed {
        columns.fill(None);
        columns[0] = own;
    }
    let name = own.and_then(|own| first.column(own).ok()).map(|column| quote_name(&column.name));
    for (table, column) in others.iter().zip(&mut columns[1..]) {
        let Some(name) = &name else { break };
        let like_named = crate::model::text::find_column(name, table).ok();
        let product = || table.product_columns().last().map(|column| column.id);
        *column = column.or(like_named).or_else(product).or(choices(table).first().map(|(id, _)| *id));
        if let Some(column) = column.as_mut().filter(|column| Some(**column) != like_named) {
            word(ui, "as");
            let options =
                choices(table).into_iter().map(|(id, name)| (id, format!("{name} in {}", table.name)));
            is_changed |=
                widgets::choice::<ColumnId>(ui, &format!("Shared column of {}", table.name), column, options);
        }
    }
    if is_changed || sequence.steps != before.steps {
        sequence.same = columns.into_iter().collect::<Option<_>>().unwrap_or_default();
    }
}

/// Asks once, where one table's cells told their time zone and another's did not.
fn zone_ui(ui: &mut Ui, view: &View, sequence: &Sequence) {
    let tables = sequence.tables(&view.snapshot.manifest).unwrap_or_default();
    let Some((unknown, known)) = Table::zone_to_ask(&tables) else { return };
    widgets::chips(ui, |ui| {
        word(ui, &format!("The times of {} are in", unknown.name));
        let chosen = widgets::chip_menu(ui, "Time zone", "which time zone?", |ui| {
            let names =
                jiff::tz::db().available().map(|name| name.to_string()).filter(|name| name.contains('/'));
            let named = std::iter::once("UTC".to_owned())
                .chain(names)
                .map(|name| (Some(Zone::Named(name.clone())), name));
            let same = (known.zone(), format!("That of {}", known.name));
            widgets::option_list(ui, &Vec::from_iter(std::iter::once(same).chain(named)), None)
        });
        if let (Some(zone), id) = (chosen.flatten(), unknown.id) {
            view.send(Command::edit(move |draft| {
                draft.manifest.table_mut(id)?.recipe.zone.clone_from(&zone);
                Ok(Vec::new())
            }));
        }
    });
}
