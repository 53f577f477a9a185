//! A table's columns: their types, roles and origins, and what can be done to each.

use eframe::egui::{Align, Align2, Layout, Rect, Sense, Sides, Stroke, Ui, UiBuilder, vec2};

use super::imports::change;
use super::{Asking, DataScreen};
use crate::model::text::print_formula;
use crate::model::{Bands, Column, Grouping, Origin, Table, TableKind, fold_case};
use crate::project::importing::edit;
use crate::ui::command::Define;
use crate::ui::define::{column_offers_ui, new_values_ui};
use crate::ui::import::type_choice;
use crate::ui::theme::{self, palette};
use crate::ui::view::View;
use crate::ui::widgets::{self, Button, Icon, Look};

const ROW_HEIGHT: f32 = 30.0;
/// More columns than this get a search box.
const FEW: usize = 20;

/// A row's name, type, description and buttons; `None` while it is out of sight.
fn row(ui: &mut Ui) -> Option<[Rect; 4]> {
    let (rect, _) = ui.allocate_exact_size(vec2(ui.available_width(), ROW_HEIGHT), Sense::hover());
    ui.painter().hline(rect.x_range(), rect.top(), Stroke::new(1.0, palette(ui).track));
    let part = |from: f32, to: f32| {
        Rect::from_x_y_ranges(
            rect.lerp_inside([from, 0.0]).x..=rect.lerp_inside([to, 0.0]).x - theme::GAP,
            rect.y_range(),
        )
    };
    ui.is_rect_visible(rect).then(|| {
        [part(0.0, 0.28), part(0.28, 0.42), part(0.42, 0.81), part(0.81, 1.0).with_max_x(rect.right())]
    })
}

fn cell_ui(ui: &Ui, rect: Rect, text: &str, is_muted: bool) {
    let ink = if is_muted { palette(ui).muted } else { palette(ui).text };
    widgets::paint_text(ui, rect, Align2::LEFT_CENTER, text, theme::regular(theme::BODY), ink);
    widgets::describe(ui, rect, text);
}

fn description(view: &View, table: &Table, column: &Column) -> String {
    let roles = &table.roles;
    let held = [
        (roles.date, "the date"),
        (roles.amount, "the amount"),
        (roles.order, "the order id"),
        (roles.key, "the key"),
    ];
    let role = held.into_iter().find(|(id, _)| *id == Some(column.id)).map(|(_, role)| role.to_owned());
    let origin = match &column.origin {
        Origin::Stored => table
            .recipe
            .name_of(column.id)
            .filter(|name| *name != column.name)
            .map(|name| format!("{name} in the files")),
        Origin::Computed(formula) => {
            let name = |id| table.column(id).map(|column| column.name.clone()).unwrap_or_default();
            Some(match (Grouping::read(formula), Bands::read_of_column(formula)) {
                (Some(grouping), _) => format!("groups of {}", name(grouping.column)),
                (_, Some((column, _))) => format!("bands of {}", name(column)),
                _ => format!("computed as {}", print_formula(formula, table)),
            })
        }
        Origin::LookedUp { key, column } => {
            let source = view.snapshot.manifest.column(*column).ok().zip(table.column(*key).ok());
            source.map(|((lookup, _), key)| format!("from {}, by {}", lookup.name, key.name))
        }
    };
    Vec::from_iter([role, origin, column.hidden.then(|| "hidden".to_owned())].into_iter().flatten())
        .join(", ")
}

impl DataScreen {
    pub(super) fn columns_ui(&mut self, ui: &mut Ui, view: &View, table: &Table) {
        Sides::new().height(theme::BUTTON_HEIGHT).show(
            ui,
            |ui| widgets::strong(ui, "Columns"),
            |ui| {
                if widgets::link(ui, "+ Computed column").clicked() {
                    Define::ColumnByFormula(table.id).open(view);
                }
                if table.columns.len() > FEW {
                    widgets::text_box(ui, &mut self.search, "Search columns", 200.0);
                }
            },
        );
        ui.spacing_mut().item_spacing.y = 0.0;
        let search = fold_case(self.search.trim()).into_owned();
        if let Some([name, value_type, about, _]) =
            (table.kind != TableKind::Lookup && search.is_empty()).then(|| row(ui)).flatten()
        {
            cell_ui(ui, name, &table.roles.uid, false);
            cell_ui(ui, value_type.translate(vec2(7.0, 0.0)), "text", true);
            cell_ui(ui, about, "the uid", true);
        }
        for column in table.columns.iter().filter(|column| fold_case(&column.name).contains(&search)) {
            if let Some(rects) = row(ui) {
                self.column_ui(ui, view, table, column, rects);
            }
        }
    }

    fn column_ui(
        &mut self,
        ui: &mut Ui,
        view: &View,
        table: &Table,
        column: &Column,
        [name, value_type, about, buttons]: [Rect; 4],
    ) {
        let (id, roles) = (column.id, &table.roles);
        cell_ui(ui, name, &column.name, column.hidden);
        cell_ui(ui, about, &description(view, table, column), true);
        new_values_ui(ui, view, column, |ui, link| {
            let place = UiBuilder::new()
                .id_salt(("new", id))
                .max_rect(about)
                .layout(Layout::right_to_left(Align::Center));
            link(&mut ui.new_child(place));
        });
        let is_fixed = [roles.date, roles.order, roles.key].contains(&Some(id));
        if column.origin == Origin::Stored && !is_fixed && roles.amount != Some(id) {
            let place = UiBuilder::new()
                .id_salt(("type", id))
                .max_rect(value_type)
                .layout(Layout::left_to_right(Align::Center));
            if let Some(chosen) = type_choice(&mut ui.new_child(place), &column.name, column.value_type) {
                change(view, move |draft| edit::retype(draft, id, chosen));
            }
        } else {
            cell_ui(ui, value_type.translate(vec2(7.0, 0.0)), column.value_type.name(), true);
        }

        let ui = &mut ui.new_child(
            UiBuilder::new().id_salt(id).max_rect(buttons).layout(Layout::right_to_left(Align::Center)),
        );
        ui.spacing_mut().item_spacing.x = 4.0;
        let label = format!("Make more of {}", column.name);
        let more = Button::new(Look::Quiet, &label).only(Icon::Ellipsis);
        widgets::menu(ui, more, "more", widgets::MENU_WIDTH, |ui| column_offers_ui(ui, view, column));
        let mut clicked = |is_there: bool, icon: Icon, label: String| {
            ui.scope_builder(if is_there { UiBuilder::new() } else { UiBuilder::new().invisible() }, |ui| {
                widgets::icon_button(ui, icon, &label)
            })
            .inner
            .clicked()
        };
        let own = &column.name;
        if clicked(
            !is_fixed && !matches!(column.origin, Origin::LookedUp { .. }),
            Icon::Trash2,
            format!("Remove {own}…"),
        ) {
            self.asking = Some(Asking::RemoveColumn(id, own.clone()));
        }
        let hides = !column.hidden;
        if clicked(
            true,
            if hides { Icon::Eye } else { Icon::EyeOff },
            format!("{} {own}", if hides { "Hide" } else { "Show" }),
        ) {
            change(view, move |draft| edit::hide_column(draft, id, hides));
        }
        if clicked(true, Icon::Pencil, format!("Rename {own}…")) {
            self.asking = Some(Asking::RenameColumn(id, own.clone()));
        }
        let can_be_amount =
            column.value_type.is_number() && roles.amount != Some(id) && table.kind != TableKind::Lookup;
        if clicked(can_be_amount, Icon::Coins, format!("Make {own} the amount")) {
            change(view, move |draft| edit::set_amount(draft, id));
        }
    }
}
