//! Products: what the crowd buys more, what goes with one product, and what first orders lead to.

mod first;
mod shares;
mod shelf;
mod together;

use eframe::egui::Ui;

use super::parts::controls::needs_ui;
use super::settings::ProductsSettings;
use crate::model::{Column, Table, TableKind};
use crate::ui::format;
use crate::ui::view::View;
use crate::ui::widgets::{self, MenuItem};
use shelf::{Shelf, leave_out};

pub fn chips_ui(ui: &mut Ui, view: &View, settings: &mut ProductsSettings) {
    let Some(shelf) = Shelf::new(view, settings) else { return };
    let manifest = &view.snapshot.manifest;
    widgets::chips(ui, |ui| {
        widgets::lead(ui, "Products by");
        let tables = Vec::from_iter(manifest.tables_of(TableKind::Activity));
        let name = |table: &Table, column: &Column| {
            if tables.len() > 1 { format!("{} in {}", column.name, table.name) } else { column.name.clone() }
        };
        let columns = tables
            .iter()
            .flat_map(|table| table.listable_columns().map(|column| (column.id, name(table, column))));
        let mut column = shelf.column.id;
        if widgets::choice(ui, "Product column", &mut column, columns) {
            (settings.column, settings.product) = (Some(column), None);
        }
        let sizes = [1, 5, 10, 20, 50, 100, 500, 1000]
            .map(|least| (Some(least), format!("from {} up", format::users(least))));
        let fitting = (None, "of a size that fits the crowd".to_owned());
        widgets::choice(ui, "Least size", &mut settings.least, std::iter::once(fitting).chain(sizes));
        let left_out =
            view.snapshot.library.left_out.0.iter().filter(|(id, _)| shelf.table.column(*id).is_ok());
        let names = Vec::from_iter(left_out.clone().map(|(_, product)| format::value(product)));
        let text = match &names[..] {
            [] => "leaving out nothing".to_owned(),
            [_] | [_, _] => format!("leaving out {}", names.join(" and ")),
            _ => format!("leaving out {} products", names.len()),
        };
        widgets::chip_menu(ui, "Left out", &text, |ui| {
            for ((column, product), name) in left_out.zip(&names) {
                if MenuItem::new(name).ticked(true).show(ui) {
                    view.send(leave_out(*column, product.clone(), false));
                }
            }
            widgets::menu_note(ui, "Postage, samples and the like, for the whole project.");
            if let Some(product) = shelf.menu_ui(ui, None) {
                view.send(leave_out(shelf.column.id, product, true));
            }
        });
    });
}

pub fn ui(ui: &mut Ui, view: &View, settings: &mut ProductsSettings) {
    let Some(shelf) = Shelf::new(view, settings) else {
        let advice = "It goes by a column that says what was bought, such as a product, category or brand. Import orders that have one.";
        return needs_ui(ui, view, "Products needs orders with products", advice);
    };
    shares::ui(ui, shelf, settings);
    together::ui(ui, shelf, settings);
    if shelf.table.roles.date.is_some() {
        first::ui(ui, shelf, settings);
    } else {
        let why = format!("This needs dates, and {} has no date column.", shelf.table.name);
        shelf.card("First products").show_empty(ui, &why);
    }
}
