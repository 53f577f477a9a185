//! Tables whose rows are marks.

mod cell;
mod columns;
mod row;
mod sorting;

pub use cell::Cell;
pub use columns::{Columns, Head};
pub use row::Row;
pub use sorting::is_sorted;

use std::ops::Range;

use eframe::egui::{Response, Role, ScrollArea, Sense, Ui, WidgetInfo, vec2};

use super::picture::is_pictured;
use crate::model::{Grid, Value};
use crate::ui::view::View;
use crate::ui::{format, theme, widgets};
use sorting::Sorting;

/// The rows in view of a table that scrolls inside its card, and those that its picture holds.
const ROWS_IN_VIEW: usize = 10;
pub const ROWS_PICTURED: usize = 100;

/// Tells screen readers the cells of a row that is no mark.
pub fn describe_row(response: &Response, role: Role, cells: &[Cell]) {
    let texts = || Vec::from_iter(cells.iter().map(|cell| cell.text(0)).filter(|text| !text.is_empty()));
    response.widget_info(|| WidgetInfo::labeled(role, true, texts().join(", ")));
}

/// It sorts itself, unless some head says how it is sorted: then it returns the one that was clicked.
/// `name` is unique in its `ui`.
pub fn table_ui(ui: &mut Ui, view: &View, name: &str, heads: &[Head], rows: &[Row]) -> Option<usize> {
    let cells = |at: usize| Row { cells: rows[at].cells.clone(), mark: None };
    let sorting = Sorting::new(ui, view, name, heads, rows.len(), &cells);
    let clicked = frame_ui(ui, name, &sorting.heads(heads), rows, |ui, columns| {
        (0..rows.len()).for_each(|at| row_ui(ui, view, columns, at, &rows[sorting.row_at(at)]));
    });
    sorting.take(ui, heads, rows.first(), clicked)
}

/// The same with only the first `shown` of `len` rows, once they are sorted.
pub fn first_rows_ui<'a>(
    ui: &mut Ui,
    view: &View,
    heads: &[Head],
    (shown, len): (usize, usize),
    row: impl Fn(usize) -> Row<'a>,
) -> Option<usize> {
    let sorting = Sorting::new(ui, view, "rows", heads, len, &row);
    let rows = Vec::from_iter((0..len.min(shown)).map(|at| row(sorting.row_at(at))));
    let clicked = frame_ui(ui, "rows", &sorting.heads(heads), &rows, |ui, columns| {
        rows.iter().enumerate().for_each(|(at, row)| row_ui(ui, view, columns, at, row));
    });
    sorting.take(ui, heads, rows.first(), clicked)
}

/// A table of any length that keeps its height. Only the rows in view are made.
pub fn long_table_ui<'a>(
    ui: &mut Ui,
    view: &View,
    heads: &[Head],
    len: usize,
    row: impl Fn(usize) -> Row<'a>,
) -> Option<usize> {
    if len <= ROWS_IN_VIEW || is_pictured(ui) {
        return first_rows_ui(ui, view, heads, (ROWS_PICTURED, len), row);
    }
    let sorting = Sorting::new(ui, view, "rows", heads, len, &row);
    let row = |place: usize| row(sorting.row_at(place));
    let id = ui.make_persistent_id("rows in view");
    let before: Range<usize> = ui.data(|data| data.get_temp(id)).unwrap_or_default();
    let further = before.start.max(ROWS_IN_VIEW)..len.min(before.end + ROWS_IN_VIEW);
    let measured = Vec::from_iter((0..ROWS_IN_VIEW).chain(further).chain([len - 1]).map(&row));
    let clicked = frame_ui(ui, "rows", &sorting.heads(heads), &measured, |ui, columns| {
        // The bar goes in the card's margin, clear of the figures.
        ui.spacing_mut().scroll.bar_outer_margin = -10.0;
        ui.spacing_mut().scroll.fade.strength = 0.0;
        let height = theme::ROW_HEIGHT * ROWS_IN_VIEW as f32;
        let area = ScrollArea::vertical().max_height(height).min_scrolled_height(height);
        area.show_rows(ui, theme::ROW_HEIGHT, len, |ui, in_view| {
            in_view.clone().for_each(|at| row_ui(ui, view, columns, at, &row(at)));
            ui.data_mut(|data| data.insert_temp(id, in_view));
        });
    });
    sorting.take(ui, heads, measured.first(), clicked)
}

/// All of a small grid, with its figures spelled as they are in it.
pub fn grid_ui(ui: &mut Ui, view: &View, grid: &Grid) {
    let is_figure = |cells: &[Option<Value>]| matches!(cells.iter().flatten().next(), Some(Value::Number(_)));
    let are_figures = Vec::from_iter(grid.columns.iter().map(|column| is_figure(&column.cells)));
    let cell = |(value, is_figure): (Option<&Value>, &bool)| {
        let text = value.map(format::value).unwrap_or_default();
        if *is_figure { Cell::Figure(text) } else { Cell::Text(text) }
    };
    let rows =
        grid.rows().map(|values| Row { cells: values.zip(&are_figures).map(cell).collect(), mark: None });
    table_ui(ui, view, "grid", &Vec::from_iter(grid.headers().map(Head::from)), &Vec::from_iter(rows));
}

/// The heads, in columns that suit the rows `measured`, and `body` under them.
fn frame_ui(
    ui: &mut Ui,
    name: &str,
    heads: &[Head],
    measured: &[Row],
    body: impl FnOnce(&mut Ui, &Columns),
) -> Option<usize> {
    let columns =
        Columns::of(ui, heads, measured.iter().map(|row| &row.cells[..])).fitted(ui.available_width());
    sideways(ui, name, columns.width(), |ui| {
        ui.spacing_mut().item_spacing.y = 0.0;
        let mut clicked = None;
        if heads.iter().any(|head| !head.title.is_empty()) {
            clicked = columns.heads_ui(ui, heads);
            ui.add_space(3.0);
        }
        body(ui, &columns);
        clicked
    })
}

fn row_ui(ui: &mut Ui, view: &View, columns: &Columns, at: usize, row: &Row) {
    let (_, line) = ui.allocate_space(vec2(columns.width(), theme::ROW_HEIGHT));
    let sense = if row.mark.is_some() { Sense::click() } else { Sense::hover() };
    let response = ui.interact(line, ui.make_persistent_id(at), sense);
    let is_pointed_at = row.mark.as_ref().map(|mark| mark.attach(ui, view, &response));
    if let Some((mark, place)) = row.mark.as_ref().zip(columns.shortcut(line, &row.cells)) {
        mark.attach_shortcut(ui, view, place, response.id);
    }
    if row.mark.is_none() {
        describe_row(&response, Role::Label, &row.cells);
        columns.offer_exact(&response, &row.cells);
    }
    columns.paint_row(ui, line, &row.cells, is_pointed_at.unwrap_or(false));
}

/// Scrolls what is wider than the card, except in a picture, which holds it all.
pub fn sideways<R>(ui: &mut Ui, name: &str, width: f32, contents: impl FnOnce(&mut Ui) -> R) -> R {
    let shown = ui.push_id(name, |ui| {
        if width <= ui.available_width() + 1.0 || is_pictured(ui) {
            return contents(ui);
        }
        ui.spacing_mut().scroll = eframe::egui::style::ScrollStyle::thin();
        ScrollArea::horizontal().show(ui, contents).inner
    });
    shown.inner
}

/// How many rows a long list shows: `first`, and more each time that [`more_ui`] is clicked.
pub fn rows_wanted(ui: &Ui, first: usize) -> usize {
    ui.data(|data| data.get_temp(ui.make_persistent_id("rows wanted"))).unwrap_or(first)
}

/// The line under a list that shows `shown` of its `all` rows.
pub fn more_ui(ui: &mut Ui, first: usize, shown: usize, all: usize) {
    const MOST_SHOWN: usize = 500;
    if shown >= all && shown <= first {
        return;
    }
    let (id, wanted) = (ui.make_persistent_id("rows wanted"), rows_wanted(ui, first));
    ui.horizontal(|ui| {
        if shown < all {
            widgets::note(ui, format!("{} of {}", format::count(shown as u64), format::count(all as u64)));
        }
        let offers =
            [("Show more", shown < all.min(MOST_SHOWN), wanted * 4), ("Show fewer", shown > first, first)];
        for (text, is_offered, rows) in offers {
            if is_offered
                && !is_pictured(ui)
                && ui.add(widgets::Button::new(widgets::Look::Link, text).small()).clicked()
            {
                ui.data_mut(|data| data.insert_temp(id, rows.min(MOST_SHOWN)));
            }
        }
    });
}
