//! The Data screen: the project's tables, columns and imports.

mod columns;
mod imports;

use eframe::egui::{Align2, Frame, Margin, Panel, Role, ScrollArea, Sides, Ui, WidgetInfo};

use super::command::Command;
use super::import::{ToImport, figures_ui};
use super::rules::filter_ui;
use super::theme::{self, palette};
use super::view::View;
use super::widgets::{self, Button, Look};
use crate::analysis::{Total, Totals};
use crate::model::{ColumnId, Filter, Table, TableId, TableKind};
use crate::project::importing::edit;
use crate::words;
use imports::change;

const LIST_WIDTH: f32 = 250.0;
const PAGE_WIDTH: f32 = 1200.0;

/// What a dialog is asking about.
enum Asking {
    RenameTable(TableId, String),
    RenameColumn(ColumnId, String),
    RemoveTable(TableId, String),
    RemoveColumn(ColumnId, String),
}

#[derive(Default)]
pub struct DataScreen {
    shown: Option<TableId>,
    asking: Option<Asking>,
    counted: Option<Edited>,
    sales: Option<Edited>,
    search: String,
    imports: imports::Imports,
}

fn kind_in_words(kind: TableKind) -> &'static str {
    match kind {
        TableKind::Users => "One row per user",
        TableKind::Activity => "Many rows per user",
        TableKind::Lookup => "Lookup, one row per key",
    }
}

impl DataScreen {
    /// Fills the window between its top bar and its status bar.
    pub fn ui(&mut self, ui: &mut Ui, view: &View) {
        let manifest = &view.snapshot.manifest;
        let table = self
            .shown
            .and_then(|id| manifest.table(id).ok())
            .or(manifest.main_activity())
            .or(manifest.tables.first());
        let side = Frame::new().outer_margin(Margin { right: theme::GAP as i8, ..Margin::ZERO });
        let list = Panel::left("tables").exact_size(LIST_WIDTH).resizable(false).show_separator_line(false);
        list.frame(side).show(ui, |ui| widgets::card(ui, |ui| self.list_ui(ui, view, table)));
        ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            ui.set_max_width(ui.available_width().min(PAGE_WIDTH));
            ui.spacing_mut().item_spacing.y = theme::GAP;
            match table {
                Some(table) => drop(ui.push_id(table.id, |ui| self.table_ui(ui, view, table))),
                None => drop(widgets::muted(ui, "The project has no tables. Import some files to begin.")),
            }
        });
        self.asking.take_if(|asking| !asking.ui(ui, view));
    }

    fn list_ui(&mut self, ui: &mut Ui, view: &View, shown: Option<&Table>) {
        let colors = palette(ui);
        widgets::section(ui, "Tables");
        widgets::scrolling(ui, ui.available_height() - 110.0, |ui| {
            for table in &view.snapshot.manifest.tables {
                let is_shown = shown.is_some_and(|shown| shown.id == table.id);
                let row = widgets::row(ui, || WidgetInfo::selected(Role::Tab, true, is_shown, &table.name));
                if is_shown {
                    ui.painter().rect_filled(row.rect, theme::CONTROL_RADIUS, colors.chip);
                }
                let (inner, ink) =
                    (row.rect.shrink(6.0), if is_shown { colors.chip_text } else { colors.text });
                let rows = widgets::paint_text(
                    ui,
                    inner,
                    Align2::RIGHT_CENTER,
                    &words::count(table.rows()),
                    theme::regular(theme::SMALL),
                    colors.muted,
                );
                widgets::paint_text(
                    ui,
                    inner.with_max_x(rows.left() - 6.0),
                    Align2::LEFT_CENTER,
                    &table.name,
                    theme::regular(theme::BODY),
                    ink,
                );
                if row.clicked() {
                    (self.shown, self.search) = (Some(table.id), String::new());
                }
            }
        });
        if widgets::link(ui, "+ Table").clicked() {
            view.send(Command::Import(Vec::new()));
        }
        ui.add_space(theme::GAP);
        self.imports.undo_ui(ui, view);
    }

    fn table_ui(&mut self, ui: &mut Ui, view: &View, table: &Table) {
        let title = |ui: &mut Ui| {
            widgets::heading(ui, &table.name);
            widgets::muted(ui, kind_in_words(table.kind));
        };
        Sides::new().height(theme::BUTTON_HEIGHT).shrink_left().truncate().show(ui, title, |ui| {
            if widgets::button(ui, "Remove table…").clicked() {
                self.asking = Some(Asking::RemoveTable(table.id, table.name.clone()));
            }
            if widgets::button(ui, "Rename table…").clicked() {
                self.asking = Some(Asking::RenameTable(table.id, table.name.clone()));
            }
            if table.linked().is_none() && widgets::primary_button(ui, "Update from files…").clicked() {
                ToImport::Paths(Vec::new(), Some(table.name.clone())).send(ui);
            }
        });
        if table.kind != TableKind::Lookup {
            widgets::card(ui, |ui| self.counted_ui(ui, view, table));
        }
        widgets::card(ui, |ui| self.imports.ui(ui, view, table));
        widgets::card(ui, |ui| self.columns_ui(ui, view, table));
    }

    fn counted_ui(&mut self, ui: &mut Ui, view: &View, table: &Table) {
        let id = table.id;
        let filter = Edited::of(&mut self.counted, ui, id, &table.counted);
        widgets::chips(ui, |ui| {
            widgets::strong(ui, "Rows that count");
            widgets::muted(ui, if filter.is_true() { "all of them" } else { "those where" });
            if filter_ui(ui, view, table, filter) {
                let filter = filter.clone();
                change(view, move |draft| {
                    draft.manifest.table_mut(id).map(|table| table.counted = filter.clone())
                });
            }
        });
        if table.kind == TableKind::Activity {
            widgets::chips(ui, |ui| {
                let sales = Edited::of(&mut self.sales, ui, id, &table.sales);
                widgets::strong(ui, "Rows that are sales");
                widgets::muted(ui, if sales.is_true() { "all that count" } else { "those where" });
                if ui.push_id("sales", |ui| filter_ui(ui, view, table, sales)).inner {
                    let sales = sales.clone();
                    change(view, move |draft| edit::set_sales(draft, id, sales.clone()));
                }
            });
        }
        let amount = table.roles.amount.and_then(|amount| table.column(amount).ok());
        view.ask(("table totals", id), Totals(id)).show(ui, |ui, totals| {
            let figure = |title: &str, total: &Total| {
                let sum = amount
                    .zip(total.amount)
                    .map(|(column, sum)| format!("{} {}", column.name, words::number(sum)));
                (title.to_owned(), words::count(total.rows), sum.unwrap_or_default())
            };
            let days = table.days().map(|(first, last)| words::days(first, last)).unwrap_or_default();
            let users = ("Users".to_owned(), words::count(totals.counted.users), days);
            figures_ui(
                ui,
                &[
                    figure("All rows", &totals.all),
                    figure("Counted", &totals.counted),
                    figure("Counted, without a uid", &totals.without_uid),
                    users,
                ],
            );
        });
    }
}

/// A table's filter as its editor has it, and as the project had it when the editor took it.
struct Edited {
    table: TableId,
    shown: Filter,
    saved: Filter,
}

impl Edited {
    /// While its edits are on their way, the project shows older filters than the editor has.
    fn of<'a>(held: &'a mut Option<Self>, ui: &Ui, table: TableId, saved: &Filter) -> &'a mut Filter {
        held.take_if(|own| own.table != table || (own.saved != *saved && !widgets::is_any_menu_open(ui)));
        &mut held.get_or_insert_with(|| Self { table, shown: saved.clone(), saved: saved.clone() }).shown
    }
}

impl Asking {
    /// Returns whether it is still open.
    fn ui(&mut self, ui: &Ui, view: &View) -> bool {
        let (title, verb) = match self {
            Self::RenameTable(..) => ("Rename the table", "Rename"),
            Self::RenameColumn(..) => ("Rename the column", "Rename"),
            Self::RemoveTable(..) => ("Remove the table", "Remove"),
            Self::RemoveColumn(..) => ("Remove the column", "Remove"),
        };
        widgets::modal(ui, title, 440.0, |ui| {
            let mut typed = |text: &mut String, label: &str, note: &str| {
                let response = widgets::text_box(ui, text, label, ui.available_width());
                if ui.memory(|memory| memory.focused().is_none()) && !response.lost_focus() {
                    response.request_focus();
                }
                widgets::note(ui, note);
                (Look::Primary, widgets::entered(&response))
            };
            let (look, is_entered) = match self {
                Self::RenameTable(_, name) | Self::RenameColumn(_, name) => typed(
                    name,
                    "New name",
                    "Saved crowds keep working, and later files can keep the old name.",
                ),
                Self::RemoveTable(_, name) | Self::RemoveColumn(_, name) => {
                    ui.label(format!("{name} leaves the project, and rules that use it will show an error. Your files are not touched."));
                    (Look::Danger, false)
                }
            };
            widgets::dialog_buttons(ui, |ui| {
                if ui.add(Button::new(look, verb)).clicked() || is_entered {
                    self.carry_out(view);
                    ui.close();
                }
                if widgets::button(ui, "Cancel").clicked() {
                    ui.close();
                }
            });
        })
    }

    fn carry_out(&self, view: &View) {
        let (Self::RenameTable(_, text)
        | Self::RenameColumn(_, text)
        | Self::RemoveTable(_, text)
        | Self::RemoveColumn(_, text)) = self;
        let text = text.clone();
        match *self {
            Self::RenameTable(id, _) => change(view, move |draft| edit::rename_table(draft, id, &text)),
            Self::RenameColumn(id, _) => change(view, move |draft| edit::rename_column(draft, id, &text)),
            Self::RemoveTable(id, _) => change(view, move |draft| edit::remove_table(draft, id)),
            Self::RemoveColumn(id, _) => change(view, move |draft| edit::remove_column(draft, id)),
        }
    }
}
