//! The parts that these dialogs share: labelled lines, small tables and the never-contact choice.

use eframe::egui::{Align, Align2, Layout, Rect, Sense, Ui, vec2};

use crate::model::text::words;
use crate::model::{Grid, Value};
use crate::ui::theme::{self, palette};
use crate::ui::view::{Command, View};
use crate::ui::widgets;

const LABEL_WIDTH: f32 = 96.0;
const TABLE_ROW: f32 = 21.0;
const NARROWEST_COLUMN: f32 = 90.0;

/// A label, and beside it controls that wrap.
pub fn line(ui: &mut Ui, label: &str, controls: impl FnOnce(&mut Ui)) {
    ui.horizontal_top(|ui| {
        let (rect, _) = ui.allocate_exact_size(vec2(LABEL_WIDTH, theme::CHIP_HEIGHT), Sense::hover());
        widgets::paint_text(
            ui,
            rect,
            Align2::LEFT_CENTER,
            label,
            theme::regular(theme::BODY),
            palette(ui).muted,
        );
        let layout = Layout::left_to_right(Align::Center).with_main_wrap(true);
        ui.allocate_ui_with_layout(vec2(ui.available_width(), theme::CHIP_HEIGHT), layout, |ui| {
            ui.spacing_mut().item_spacing = vec2(6.0, 6.0);
            ui.push_id(label, controls);
        });
    });
}

/// All its rows, and as many of its columns as fit.
pub fn table_ui(ui: &mut Ui, grid: &Grid) {
    let colors = palette(ui);
    let shown = grid.columns.len().min((ui.available_width() / NARROWEST_COLUMN) as usize).max(1);
    let rows =
        grid.rows().map(|row| Vec::from_iter(row.map(|cell| cell.map(words::value).unwrap_or_default())));
    let header = Vec::from_iter(grid.headers().map(str::to_owned));
    ui.vertical(|ui| {
        ui.spacing_mut().item_spacing.y = 0.0;
        for (index, cells) in std::iter::once(header).chain(rows).enumerate() {
            let (row, _) = ui.allocate_exact_size(vec2(ui.available_width(), TABLE_ROW), Sense::hover());
            let (size, color) =
                if index == 0 { (theme::SMALL, colors.muted) } else { (theme::BODY, colors.text) };
            let width = row.width() / shown as f32;
            for (at, (text, column)) in cells.iter().zip(&grid.columns).take(shown).enumerate() {
                let is_figure = matches!(column.cells.iter().flatten().next(), Some(Value::Number(_)));
                let align = if is_figure { Align2::RIGHT_CENTER } else { Align2::LEFT_CENTER };
                let cell = Rect::from_min_size(
                    row.min + vec2(at as f32 * width, 0.0),
                    vec2(width - 12.0, TABLE_ROW),
                );
                widgets::paint_text(ui, cell, align, text, theme::regular(size), color);
            }
            if index == 0 {
                ui.painter().hline(row.x_range(), row.bottom(), (1.0, colors.border));
            }
            widgets::describe(ui, row, &cells.join(", "));
        }
    });
}

pub fn never_contact_ui(ui: &mut Ui, view: &View) {
    line(ui, "Never contact", |ui| {
        let library = &view.snapshot.library;
        let mut chosen = library.campaigns.never_contact;
        let deleted = chosen.filter(|id| library.crowd(*id).is_err()).map(|id| (Some(id), "(deleted)"));
        let saved = library.crowds.iter().map(|crowd| (Some(crowd.id), crowd.name.as_str()));
        if widgets::choice(
            ui,
            "Never contact",
            &mut chosen,
            [(None, "no list chosen")].into_iter().chain(deleted).chain(saved),
        ) {
            view.send(Command::edit(move |draft| {
                draft.library.campaigns.never_contact = chosen;
                Ok(Vec::new())
            }));
        }
        let hint = if library.crowds.is_empty() {
            "Save a crowd or a list to choose it here."
        } else {
            "Its users are left out of every export from this project."
        };
        widgets::note(ui, hint);
    });
}
