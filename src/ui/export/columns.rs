//! An export's columns: which, in what order, and under what headers.

use eframe::egui::Ui;

use crate::model::export::{Column, UserField};
use crate::model::{Measure, TableKind};
use crate::project::exporting::header;
use crate::ui::rules;
use crate::ui::view::View;
use crate::ui::widgets::{self, Button, Icon, Look};
use crate::words;

pub fn columns_ui(ui: &mut Ui, view: &View, columns: &mut Vec<Column>) {
    let (count, mut moved) = (columns.len(), None);
    for (at, column) in columns.iter_mut().enumerate() {
        let own =
            column.field.measure().map_or("uid".to_owned(), |own| words::measure_label(own, view.catalog()));
        let label = column.header.as_ref().map_or(own.clone(), |header| format!("{own} as “{header}”"));
        let chip = Button::new(Look::Chip, &label).caret().named("Column");
        widgets::menu(ui, chip, &format!("column {at}"), 340.0, |ui| {
            widgets::chips(ui, |ui| column_ui(ui, view, column));
            widgets::menu_separator(ui);
            let moves = [
                (Icon::ArrowLeft, "Move left", at > 0, Some(at.saturating_sub(1))),
                (Icon::ArrowRight, "Move right", at + 1 < count, Some(at + 1)),
                (Icon::X, "Remove column", column.field != UserField::Uid, None),
            ];
            for (icon, text, is_possible, to) in moves {
                if is_possible && widgets::menu_item(ui, icon, text) {
                    moved = Some((at, to));
                }
            }
        });
    }
    match moved {
        Some((from, Some(to))) => columns.swap(from, to),
        Some((from, None)) => drop(columns.remove(from)),
        None => {}
    }
    let added = widgets::menu(ui, Button::new(Look::Link, "+ Column"), "add column", 300.0, |ui| {
        widgets::option_list(ui, &column_choices(view), None)
    });
    columns.extend(added.flatten().map(Column::from));
}

fn column_ui(ui: &mut Ui, view: &View, column: &mut Column) {
    if let UserField::Measure(measure) = &mut column.field
        && !matches!(measure, Measure::Attribute(_))
    {
        rules::measure_ui(ui, view, measure);
        ui.end_row();
    }
    widgets::word(ui, "Header");
    let typed = widgets::value_box(ui, "Header", &header(column, view.catalog()), |text| {
        Some(text.trim().to_owned())
    });
    if let Some(typed) = typed {
        column.header = Some(typed).filter(|typed| !typed.is_empty());
    }
}

/// The measure on screen, the users' columns, the usual measures, and the latest of each other column.
pub fn column_choices(view: &View) -> Vec<(Measure, String)> {
    let labelled = |measure: Measure| (measure.clone(), words::measure_label(&measure, view.catalog()));
    let attributes = |kind| {
        view.snapshot.manifest.tables_of(kind).flat_map(|table| {
            table
                .columns
                .iter()
                .filter(|column| !column.hidden)
                .map(|column| labelled(table.attribute(column.id)))
        })
    };
    let on_screen = view.measure.clone().map(labelled).into_iter();
    let all = on_screen.chain(attributes(TableKind::Users)).chain(rules::ready_measures(view.catalog()));
    let all = all.chain(view.catalog().ready_labels().into_iter().map(labelled));
    let mut seen = foldhash::HashSet::default();
    all.chain(attributes(TableKind::Activity)).filter(|(measure, _)| seen.insert(measure.clone())).collect()
}
