//! The first rows of the files and those with bad cells, under each column's name and type.

use std::borrow::Cow;

use eframe::egui::{Align, Align2, Layout, Rect, ScrollArea, Sense, Stroke, Ui, UiBuilder, vec2};

use crate::model::limits::MAX_SCALE;
use crate::model::{Decimal, ValueType, normalize_key, same_name};
use crate::project::importing::{BadCell, Choices, Outcome, Preview, PreviewColumn, Role};
use crate::ui::theme::{self, palette};
use crate::ui::widgets;
use crate::words;

/// The first rows that stay in view above rows with bad cells, and how many of those are shown.
const GOOD_ROWS: usize = 3;
const BAD_ROWS: usize = 7;
const ROW_HEIGHT: f32 = 22.0;
const HEADER_HEIGHT: f32 = 58.0;
const PADDING: f32 = 10.0;
const LINES_WIDTH: f32 = 96.0;
const NARROWEST: f32 = 104.0;
const WIDEST: f32 = 236.0;
/// Laying out the cells of thousands of columns would take too long.
const COLUMNS_MEASURED: usize = 120;

struct Column<'a> {
    preview: &'a PreviewColumn,
    role: Option<Role>,
    is_computed: bool,
    /// Each with whether it is bad.
    cells: Vec<(Cow<'a, str>, bool)>,
}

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

pub fn ui(ui: &mut Ui, preview: &Preview, outcome: Option<&Outcome>, choices: &mut Choices) {
    let computed: &[PreviewColumn] =
        outcome.and_then(Outcome::settled).map_or(&[], |summary| &summary.computed);
    let mut with_cells =
        outcome.iter().flat_map(|outcome| &outcome.questions).map(|question| &question.cells[..]);
    let bad = with_cells.find(|cells| !cells.is_empty()).unwrap_or_default();
    let mut bad_rows = Vec::from_iter(bad.iter().take(BAD_ROWS));
    bad_rows.sort_by_key(|cell| (cell.file, cell.line));
    bad_rows.dedup_by_key(|cell| (cell.file, cell.line));
    let first_rows = preview.columns.iter().map(|column| column.cells.len()).max().unwrap_or(0);
    let first_rows = if bad.is_empty() { first_rows } else { first_rows.min(GOOD_ROWS) };
    let all = preview.columns.iter().map(|own| (own, false)).chain(computed.iter().map(|own| (own, true)));
    let mut columns = Vec::from_iter(all.map(|(own, is_computed)| {
        let role = preview.roles.iter().find(|(_, name)| *name == own.name).map(|(role, _)| *role);
        let mut column = Column { preview: own, role, is_computed, cells: Vec::new() };
        column.fill(first_rows, &bad_rows, bad);
        column
    }));
    // The columns to check come first.
    columns.sort_by_key(|column| {
        let has_bad_cells = column.cells.iter().any(|(_, is_bad)| *is_bad);
        (column.role.map_or(usize::MAX, |role| role as usize), !has_bad_cells, !column.is_computed)
    });
    let width = |(at, column): (usize, &Column)| {
        if at < COLUMNS_MEASURED { column.natural_width(ui) } else { WIDEST }
    };
    let widths: Vec<f32> = columns.iter().enumerate().map(width).collect();
    let margin = if bad.is_empty() { 0.0 } else { LINES_WIDTH };
    widgets::card_frame(ui).inner_margin(0).show(ui, |ui| {
        let (total, room) = (widths.iter().sum::<f32>(), ui.available_width() - margin);
        let stretch = (room / total).max(1.0);
        let height = HEADER_HEIGHT + (first_rows + bad_rows.len()) as f32 * ROW_HEIGHT + 8.0;
        ScrollArea::horizontal().show(ui, |ui| {
            let (whole, _) = ui.allocate_exact_size(vec2(margin + total * stretch, height), Sense::hover());
            let mut left = whole.left() + margin;
            for (column, width) in columns.iter().zip(widths) {
                let rect = Rect::from_x_y_ranges(left..=left + width * stretch, whole.y_range());
                left = rect.right();
                if ui.clip_rect().x_range().intersects(rect.x_range()) {
                    column.ui(ui, rect, choices);
                }
            }
            let (colors, lines) = (palette(ui), whole.with_max_x(whole.left() + margin));
            let rule = |y| ui.painter().hline(whole.x_range(), y, Stroke::new(1.0, colors.border));
            rule(whole.top() + HEADER_HEIGHT);
            for (index, cell) in bad_rows.iter().enumerate() {
                let rect = cell_rect(lines, first_rows + index);
                if index == 0 {
                    rule(rect.top());
                }
                let line = format!(
                    "{} {}",
                    if preview.delimiter.is_some() { "line" } else { "row" },
                    words::count(cell.line)
                );
                widgets::paint_text(
                    ui,
                    rect,
                    Align2::LEFT_CENTER,
                    &line,
                    theme::regular(theme::SMALL),
                    colors.muted,
                );
            }
        });
    });
}

/// A workbook holds 60.6 as 60.599999999999994, which is neither what Excel shows nor what is imported.
fn without_tail(cell: &str) -> Option<String> {
    let number = cell.parse::<Decimal>().ok().filter(|number| number.scale() > MAX_SCALE)?;
    Some(number.rounded(MAX_SCALE)?.trimmed(0).to_string())
}

fn line_rect(column: Rect, top: f32) -> Rect {
    Rect::from_min_size(column.min + vec2(0.0, top), vec2(column.width(), ROW_HEIGHT))
        .shrink2(vec2(PADDING, 0.0))
}

fn cell_rect(column: Rect, row: usize) -> Rect {
    line_rect(column, HEADER_HEIGHT + 3.0 + row as f32 * ROW_HEIGHT)
}

impl<'a> Column<'a> {
    fn fill(&mut self, first_rows: usize, bad_rows: &[&'a BadCell], bad: &'a [BadCell]) {
        let PreviewColumn { name, value_type, cells } = self.preview;
        let is_id = matches!(self.role, Some(Role::Uid | Role::Order | Role::Key));
        let good = |cell: Option<&'a String>| {
            let cell = cell.map_or("", String::as_str);
            let rounded = value_type.is_number().then(|| without_tail(cell)).flatten();
            (if is_id { normalize_key(cell) } else { rounded.map_or(cell.into(), Cow::Owned) }, false)
        };
        let later = bad_rows.iter().map(|row| {
            let own =
                bad.iter().find(|cell| (cell.file, cell.line, &cell.column) == (row.file, row.line, name));
            let beside = || row.row.iter().find(|(column, _)| same_name(column, name)).map(|(_, cell)| cell);
            own.map_or_else(|| good(beside()), |cell| (cell.text.as_str().into(), true))
        });
        self.cells = (0..first_rows).map(|row| good(cells.get(row))).chain(later).collect();
    }

    fn natural_width(&self, ui: &Ui) -> f32 {
        let cells =
            self.cells.iter().map(|(cell, _)| widgets::text_width(ui, cell, theme::regular(theme::BODY)));
        let widest =
            cells.fold(widgets::text_width(ui, &self.preview.name, theme::bold(theme::BODY)), f32::max);
        (widest + 2.0 * PADDING + 2.0).clamp(NARROWEST, WIDEST)
    }

    fn ui(&self, ui: &mut Ui, rect: Rect, choices: &mut Choices) {
        let (colors, PreviewColumn { name, value_type, .. }) = (palette(ui), self.preview);
        if self.role.is_some() {
            ui.painter().rect_filled(
                rect.shrink(2.0),
                theme::CONTROL_RADIUS,
                colors.chip.gamma_multiply(0.55),
            );
        }
        let (align, layout) = match value_type.is_number() {
            true => (Align2::RIGHT_CENTER, Layout::right_to_left(Align::Center)),
            false => (Align2::LEFT_CENTER, Layout::left_to_right(Align::Center)),
        };
        widgets::paint_text(ui, line_rect(rect, 5.0), align, name, theme::bold(theme::BODY), colors.text);
        let mut header =
            ui.new_child(UiBuilder::new().id_salt(name).max_rect(line_rect(rect, 29.0)).layout(layout));
        match self.role {
            Some(role) => drop(header.colored_label(colors.chip_text, role.name())),
            None if self.is_computed => drop(widgets::muted(&mut header, "computed")),
            None => choices
                .types
                .extend(type_choice(&mut header, name, *value_type).map(|chosen| (name.clone(), chosen))),
        }
        for (row, (cell, is_bad)) in self.cells.iter().enumerate() {
            let place = cell_rect(rect, row);
            if *is_bad {
                ui.painter().rect_filled(
                    place.expand2(vec2(5.0, -1.0)),
                    4,
                    colors.error.gamma_multiply(0.14),
                );
                widgets::describe(ui, place, &format!("Bad cell in {name}: {cell}"));
            }
            let ink = if *is_bad { colors.error } else { colors.text };
            widgets::paint_text(ui, place, align, cell, theme::regular(theme::BODY), ink);
        }
        let cells = Vec::from_iter(self.cells.iter().map(|(cell, _)| &**cell)).join(", ");
        widgets::describe(ui, rect.with_min_y(rect.top() + HEADER_HEIGHT), &format!("{name}: {cells}"));
    }
}
