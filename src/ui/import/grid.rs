//! The first rows of the files, under each column's name and type.

use eframe::egui::{Align, Align2, Layout, Rect, ScrollArea, Sense, Stroke, Ui, UiBuilder, vec2};

use crate::import::{Choices, Preview, PreviewColumn, Role};
use crate::model::{ValueType, normalize_key};
use crate::ui::theme::{self, palette};
use crate::ui::widgets;

const ROWS: usize = 6;
const ROW_HEIGHT: f32 = 22.0;
const HEADER_HEIGHT: f32 = 58.0;
const PADDING: f32 = 10.0;

/// A chip for a column's type. Returns the type that is chosen in it.
pub fn type_choice(ui: &mut Ui, column: &str, value_type: ValueType) -> Option<ValueType> {
    let mut chosen = if value_type.is_number() { ValueType::COUNT } else { value_type };
    let types = [
        (ValueType::TEXT, "text"),
        (ValueType::COUNT, "number"),
        (ValueType::Date, "date"),
        (ValueType::Tags, "tags"),
        (ValueType::Text { keep_case: true }, "exact text"),
    ];
    widgets::choice(ui, &format!("Type of {column}"), &mut chosen, types).then_some(chosen)
}

fn natural_width(column: &PreviewColumn) -> f32 {
    let length = |text: &String| text.chars().map(|c| if c < '\u{2e80}' { 7.4 } else { 13.0 }).sum::<f32>();
    let widest = column.cells.iter().take(ROWS).chain([&column.name]).map(length).fold(0.0, f32::max);
    (widest + 2.0 * PADDING + 4.0).clamp(104.0, 200.0)
}

pub fn ui(ui: &mut Ui, preview: &Preview, choices: &mut Choices) {
    let rows = preview.columns.iter().map(|column| column.cells.len()).max().unwrap_or(0).min(ROWS);
    // The columns with a role are the ones to check, so they come first.
    let mut columns = Vec::from_iter(&preview.columns);
    columns.sort_by_key(|column| {
        preview.roles.iter().position(|(_, name)| *name == column.name).unwrap_or(usize::MAX)
    });
    let widths: Vec<f32> = columns.iter().copied().map(natural_width).collect();
    widgets::card_frame(ui).inner_margin(0).show(ui, |ui| {
        let (total, room) = (widths.iter().sum::<f32>(), ui.available_width());
        let stretch = (room / total).max(1.0);
        let size = vec2(total * stretch, HEADER_HEIGHT + rows as f32 * ROW_HEIGHT + 8.0);
        ScrollArea::horizontal().show(ui, |ui| {
            let (whole, _) = ui.allocate_exact_size(size, Sense::hover());
            ui.painter().hline(
                whole.x_range(),
                whole.top() + HEADER_HEIGHT,
                Stroke::new(1.0, palette(ui).border),
            );
            let mut left = whole.left();
            for (column, width) in columns.into_iter().zip(widths) {
                let rect = Rect::from_x_y_ranges(left..=left + width * stretch, whole.y_range());
                left = rect.right();
                if ui.clip_rect().x_range().intersects(rect.x_range()) {
                    column_ui(ui, rect, column, preview, choices);
                }
            }
        });
    });
}

fn column_ui(ui: &mut Ui, rect: Rect, column: &PreviewColumn, preview: &Preview, choices: &mut Choices) {
    let colors = palette(ui);
    let role = preview.roles.iter().find(|(_, name)| *name == column.name).map(|(role, _)| *role);
    if role.is_some() {
        ui.painter().rect_filled(rect.shrink(2.0), theme::CONTROL_RADIUS, colors.chip.gamma_multiply(0.55));
    }
    let inner = rect.shrink2(vec2(PADDING, 0.0));
    let line = |top: f32| Rect::from_min_size(inner.min + vec2(0.0, top), vec2(inner.width(), ROW_HEIGHT));
    let (align, layout) = match column.value_type.is_number() {
        true => (Align2::RIGHT_CENTER, Layout::right_to_left(Align::Center)),
        false => (Align2::LEFT_CENTER, Layout::left_to_right(Align::Center)),
    };
    widgets::paint_text(ui, line(5.0), align, &column.name, theme::bold(theme::BODY), colors.text);
    let mut header = ui.new_child(UiBuilder::new().id_salt(&column.name).max_rect(line(29.0)).layout(layout));
    match role.map(Role::name) {
        Some(role) => drop(header.colored_label(colors.chip_text, role)),
        None => choices.types.extend(
            type_choice(&mut header, &column.name, column.value_type)
                .map(|chosen| (column.name.clone(), chosen)),
        ),
    }
    for (row, cell) in column.cells.iter().take(ROWS).enumerate() {
        let is_id = matches!(role, Some(Role::Uid | Role::Order | Role::Key));
        let cell = if is_id { normalize_key(cell) } else { cell.into() };
        let cell: String = cell.chars().take(80).map(|c| if c.is_control() { ' ' } else { c }).collect();
        let top = HEADER_HEIGHT + 3.0 + row as f32 * ROW_HEIGHT;
        widgets::paint_text(ui, line(top), align, &cell, theme::regular(theme::BODY), colors.text);
    }
    widgets::describe(
        ui,
        rect.with_min_y(rect.top() + HEADER_HEIGHT),
        &format!("{}: {}", column.name, column.cells.join(", ")),
    );
}
