//! Controls and messages that several tabs share.

use eframe::egui::{Align, Label, Layout, RichText, ScrollArea, Ui};

use super::picture::is_pictured;
use crate::model::{Measure, Table, TableKind};
use crate::ui::command::Command;
use crate::ui::rules;
use crate::ui::shell::Screen;
use crate::ui::theme::{self, palette};
use crate::ui::view::View;
use crate::ui::widgets::{self, Button, Icon, Look};
use crate::words;

/// In place of a tab that the project's tables cannot fill.
pub fn needs_ui(ui: &mut Ui, view: &View, title: &str, advice: &str) {
    widgets::card(ui, |ui| {
        ui.add_space(4.0);
        widgets::heading(ui, title);
        ui.add(Label::new(RichText::new(advice).color(palette(ui).muted)).wrap());
        ui.horizontal(|ui| {
            if widgets::button(ui, "Import a file…").clicked() {
                view.send(Command::Import(Vec::new()));
            }
            if widgets::button(ui, "See the tables").clicked() {
                view.send(Command::GoTo(Screen::Data));
            }
        });
        ui.add_space(4.0);
    });
}

/// A wrapped line of small print.
pub fn footnote(ui: &mut Ui, text: impl Into<String>) {
    ui.add(Label::new(RichText::new(text).size(theme::SMALL).color(palette(ui).muted)).wrap());
}

/// A line of words and chips that wraps.
pub fn chips_ui(ui: &mut Ui, contents: impl FnOnce(&mut Ui)) {
    if !is_pictured(ui) {
        widgets::chips(ui, contents);
    }
}

/// The bar's table if it `suits`; or else the first activity table that does.
pub fn chosen_table<'a>(view: &View<'a>, suits: fn(&Table) -> bool) -> Option<&'a Table> {
    view.focus
        .table
        .into_iter()
        .chain(view.snapshot.manifest.tables_of(TableKind::Activity))
        .find(|table| suits(table))
}

/// A chip where there is a choice of tables. Choosing one makes its spend, or its rows, the bar's measure.
pub fn table_chip(ui: &mut Ui, view: &View, table: &Table, suits: fn(&Table) -> bool) {
    let tables = view.snapshot.manifest.tables_of(TableKind::Activity).filter(|table| suits(table));
    let (options, mut id) = (Vec::from_iter(tables.map(|table| (table.id, table.name.as_str()))), table.id);
    if options.len() == 1 {
        widgets::word(ui, &table.name);
    } else if widgets::choice(ui, "Table", &mut id, options) {
        view.snapshot
            .manifest
            .table(id)
            .into_iter()
            .for_each(|table| view.send(Command::Measure(table.main_measure())));
    }
}

/// A menu of the users' text attributes, the ready measures, and the latest of each text column of activity.
fn any_measure_ui(ui: &mut Ui, view: &View) -> Option<Measure> {
    let catalog = view.catalog();
    let texts = |kind| {
        let measures = catalog.manifest.tables_of(kind).flat_map(|table| {
            let shown = table.columns.iter().filter(|column| column.value_type.is_text() && !column.hidden);
            shown.map(|column| table.attribute(column.id))
        });
        measures.map(|measure| (measure.clone(), words::measure_name(&measure, catalog)))
    };
    let labels =
        catalog.ready_labels().into_iter().map(|label| (label.clone(), words::measure_name(&label, catalog)));
    let options = texts(TableKind::Users)
        .chain(rules::ready_measures(catalog))
        .chain(labels)
        .chain(texts(TableKind::Activity));
    widgets::option_list(ui, &Vec::from_iter(options), None)
}

/// A chip that picks any attribute or measure.
pub fn measure_chip(ui: &mut Ui, view: &View, name: &str, current: Option<&Measure>) -> Option<Measure> {
    let text = current.map_or("Choose".to_owned(), |measure| words::measure_label(measure, view.catalog()));
    widgets::chip_menu(ui, name, &text, |ui| any_measure_ui(ui, view)).flatten()
}

/// The same where there need be none, which `none` stands for.
pub fn optional_measure_chip(
    ui: &mut Ui,
    view: &View,
    name: &str,
    none: &str,
    current: &mut Option<Measure>,
) {
    let by = |measure: &Measure| format!("by {}", words::measure_label(measure, view.catalog()));
    let text = current.as_ref().map_or(none.to_owned(), by);
    if let Some(chosen) = widgets::chip_menu(ui, name, &text, |ui| any_measure_ui(ui, view)).flatten() {
        *current = Some(chosen);
    }
    if current.is_some() && widgets::icon_button(ui, Icon::X, &format!("Back to {none}")).clicked() {
        *current = None;
    }
}

/// A menu that adds, edits, reorders and removes measures. Returns the new list where it changed.
pub fn measures_menu(ui: &mut Ui, view: &View, name: &str, measures: &[Measure]) -> Option<Vec<Measure>> {
    let mut edited = measures.to_vec();
    widgets::menu(ui, Button::new(Look::Chip, name).caret(), name, 460.0, |ui| {
        let (mut removed, mut raised) = (None, None);
        widgets::scrolling(ui, widgets::MENU_HEIGHT, |ui| {
            ui.spacing_mut().item_spacing.y = 6.0;
            for (at, measure) in edited.iter_mut().enumerate() {
                let label = words::measure_label(measure, view.catalog());
                ui.push_id(at, |ui| {
                    ui.with_layout(Layout::right_to_left(Align::Min), |ui| {
                        let mut is_clicked =
                            |icon, verb| widgets::icon_button(ui, icon, &format!("{verb} {label}")).clicked();
                        removed = is_clicked(Icon::X, "Remove").then_some(at).or(removed);
                        raised = (at > 0 && is_clicked(Icon::ArrowUp, "Move up")).then_some(at).or(raised);
                        ui.vertical(|ui| chips_ui(ui, |ui| _ = rules::measure_ui(ui, view, measure)));
                    });
                });
            }
        });
        raised.into_iter().for_each(|at| edited.swap(at - 1, at));
        removed.into_iter().for_each(|at| _ = edited.remove(at));
        ui.add_space(6.0);
        let add = Button::new(Look::Link, "Add a column").icon(Icon::Plus);
        edited.extend(
            widgets::menu(ui, add, "add", widgets::MENU_WIDTH, |ui| any_measure_ui(ui, view)).flatten(),
        );
    });
    (edited != measures).then_some(edited)
}

/// Scrolls cards, with the bar in the pane's margin.
pub fn scrolled(ui: &mut Ui, cards: impl FnOnce(&mut Ui)) {
    const MARGIN: f32 = 14.0;
    let width = ui.available_width();
    let room = ui.available_rect_before_wrap();
    let mut wider =
        ui.new_child(eframe::egui::UiBuilder::new().max_rect(room.with_max_x(room.right() + MARGIN)));
    ScrollArea::vertical().auto_shrink(false).show(&mut wider, |ui| {
        ui.set_max_width(width);
        ui.spacing_mut().item_spacing = eframe::egui::Vec2::splat(theme::GAP);
        cards(ui);
        ui.add_space(theme::GAP);
    });
}
