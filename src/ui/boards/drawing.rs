//! Draws a panel with the parts that the tabs' own cards are made of.

use eframe::egui::{Align2, Color32, Rect, Sense, Shape, Stroke, Ui, pos2, vec2};

use crate::board::{Drawing, Headline, Look, Panel, Role, Tint};
use crate::ui::analysis::parts::chart::Chart;
use crate::ui::analysis::parts::controls::footnote;
use crate::ui::analysis::parts::heat::{Heat, Shade, Square};
use crate::ui::analysis::parts::legend::legend_ui;
use crate::ui::analysis::parts::table::{Cell, Head, Row, table_ui};
use crate::ui::analysis::parts::tiles::{Tile, tiles_ui};
use crate::ui::theme::{self, palette};
use crate::ui::view::View;
use crate::ui::widgets;

const CHART_HEIGHT: f32 = 220.0;

pub fn panel_ui(ui: &mut Ui, view: &View, panel: &Panel) {
    let series = series(ui, panel);
    if series.len() > 1 && !matches!(panel.drawing, Drawing::Heat { .. }) {
        let entries = Vec::from_iter(series.iter().map(|(column, color)| (panel.heading(*column), *color)));
        widgets::sides(ui, |_| {}, |ui| legend_ui(ui, &entries));
    }
    match panel.drawing {
        _ if panel.rows() == 0 => footnote(ui, "There is nothing to show."),
        Drawing::Tiles { .. } => headlines_ui(ui, view, panel.headlines()),
        Drawing::Table | Drawing::Bars => rows_ui(ui, view, panel),
        Drawing::Heat { .. } => heat_ui(ui, view, panel),
        Drawing::Columns => columns_ui(ui, panel, &series),
        Drawing::Lines => lines_ui(ui, panel, &series),
    }
    let footnotes = Vec::from_iter(panel.listing().into_iter().chain(panel.footnotes.iter().cloned()));
    if !footnotes.is_empty() {
        footnote(ui, footnotes.join(" "));
    }
}

/// The drawn columns and the baseline's, each with its colour.
fn series(ui: &Ui, panel: &Panel) -> Vec<(usize, Color32)> {
    let (colors, [_, second, third, fourth]) = (palette(ui), palette(ui).series);
    let own = [colors.accent, third, second, fourth, colors.error, colors.muted].into_iter().cycle();
    let usual = panel.with_role(&[Role::Baseline]).into_iter().map(|column| (column, colors.baseline));
    panel.with_role(&[Role::Drawn]).into_iter().zip(own).chain(usual).collect()
}

fn headlines_ui(ui: &mut Ui, view: &View, headlines: Vec<Headline>) {
    let colors = palette(ui);
    let tile = |headline: Headline| {
        let ink =
            headline.is_up().map_or(colors.muted, |is_up| if is_up { colors.good } else { colors.warning });
        let usual = headline.usual.as_ref().map(|(name, figure)| (name.as_str(), figure.clone()));
        Tile::new(headline.title, headline.figure)
            .usual(usual)
            .change(headline.change_line.map(|line| (line, ink)))
    };
    let tiles = Vec::from_iter(headlines.into_iter().map(tile));
    for (at, line) in tiles.chunks(if tiles.len() > 5 { 4 } else { 5 }).enumerate() {
        ui.push_id(at, |ui| tiles_ui(ui, view, line));
    }
}

fn rows_ui(ui: &mut Ui, view: &View, panel: &Panel) {
    let columns = panel.with_role(&[Role::Listed, Role::Drawn]);
    let [drawn, usual] = [Role::Drawn, Role::Baseline].map(|role| panel.with_role(&[role]).first().copied());
    let bars_at = drawn.and(columns.iter().position(|column| !panel.is_text(*column)));
    let longest = panel.reach().1.max(f64::EPSILON);
    let row = |row: usize| {
        let cell = |column: &usize| match panel.cell(row, *column) {
            cell if panel.look(*column) == Look::Index => Cell::Index(cell.and_then(|cell| cell.as_number())),
            cell if panel.look(*column) == Look::Plain => Cell::value(cell, panel.is_text(*column)),
            _ => Cell::Figure(panel.text(row, *column)),
        };
        let (mut cells, length) =
            (Vec::from_iter(columns.iter().map(cell)), |column| (panel.size(row, column) / longest) as f32);
        if let Some((at, drawn)) = bars_at.zip(drawn) {
            cells.insert(at, Cell::Bars(length(drawn), usual.map(length)));
        }
        Row { cells, mark: None }
    };
    let mut heads = Vec::from_iter(columns.iter().map(|column| Head::from(panel.heading(*column))));
    bars_at.into_iter().for_each(|at| heads.insert(at, Head::default()));
    table_ui(ui, view, "rows", &heads, &Vec::from_iter((0..panel.listed).map(row)));
}

fn heat_ui(ui: &mut Ui, view: &View, panel: &Panel) {
    let (tint, columns) = (panel.tints(), panel.columns().len());
    let width = |text: String| widgets::text_width(ui, &text, theme::bold(theme::BODY));
    let cells = (1..columns).flat_map(|column| (0..panel.rows()).map(move |row| panel.text(row, column)));
    let cell = vec2(cells.map(width).fold(36.0, f32::max) + 10.0, 28.0);
    Heat { rows: panel.rows() + 1, columns, cell, head_height: 24.0 }.ui(ui, view, |row, column| {
        let Some(row) = row.checked_sub(1) else { return Some(Square::head(panel.heading(column))) };
        let shade = match tint(row, column) {
            Some(Tint::Amount(amount)) => Shade::Amount(amount as f32),
            Some(Tint::Index(index)) => Shade::Index(index),
            None => Shade::None,
        };
        panel.cell(row, column).map(|_| Square { shade, ..Square::head(panel.text(row, column)) })
    });
}

fn chart(ui: &mut Ui, panel: &Panel) -> Chart {
    Chart::new(ui, CHART_HEIGHT, <[f64; 2]>::from(panel.reach()).into_iter(), panel.axis_words())
}

fn columns_ui(ui: &mut Ui, panel: &Panel, series: &[(usize, Color32)]) {
    let (chart, colors, stacked) = (chart(ui, panel), palette(ui), panel.with_role(&[Role::Drawn]).len());
    let x = |row: usize, part: f32| chart.x((row as f32 + part) / panel.rows() as f32);
    chart.label(ui, panel.rows(), |row| x(row, 0.5), |row| panel.text(row, 0));
    let (end, font) = (if series.len() > stacked { 0.64 } else { 0.86 }, theme::regular(theme::SMALL));
    let figures = Vec::from_iter((0..panel.rows()).map(|row| panel.axis_words()(panel.stack(row))));
    let figures_fit =
        figures.iter().all(|text| widgets::text_width(ui, text, font.clone()) <= x(1, 0.0) - x(0, 0.0));
    for (row, figure) in figures.iter().enumerate() {
        let mut reached = 0.0;
        for (at, (column, color)) in series.iter().enumerate() {
            let (left, right, from) = if at < stacked { (0.14, end, reached) } else { (0.67, 0.86, 0.0) };
            reached = from + panel.size(row, *column);
            let bar =
                Rect::from_two_pos(pos2(x(row, left), chart.y(from)), pos2(x(row, right), chart.y(reached)));
            let color =
                if panel.is_partial(row) { colors.surface.lerp_to_gamma(*color, 0.45) } else { *color };
            ui.painter().rect_filled(bar, 0, color);
        }
        if figures_fit {
            let above = pos2(x(row, (0.14 + end) / 2.0), chart.y(panel.stack(row).max(0.0)) - 1.0);
            ui.painter().text(above, Align2::CENTER_BOTTOM, figure, font.clone(), colors.text);
        }
        let lines = series
            .iter()
            .map(|(column, _)| format!("\n{}: {}", panel.heading(*column), panel.text(row, *column)));
        let tip = panel.text(row, 0) + &String::from_iter(lines);
        let place = Rect::from_x_y_ranges(x(row, 0.0)..=x(row, 1.0), chart.area.y_range());
        widgets::describe(ui, place, &tip);
        ui.interact(place, ui.make_persistent_id(("bar", row)), Sense::hover()).on_hover_text_at_pointer(tip);
    }
}

fn lines_ui(ui: &mut Ui, panel: &Panel, series: &[(usize, Color32)]) {
    let (chart, steps) = (chart(ui, panel), panel.steps_across());
    let x = |figure: f64| chart.x((figure / steps.last().map_or(1.0, |(far, _)| *far)) as f32);
    chart.label(ui, steps.len(), |at| x(steps[at].0), |at| steps[at].1.clone());
    for (column, color) in series.iter().rev() {
        let rows = (0..panel.rows()).filter(|row| panel.cell(*row, *column).is_some());
        let points = rows.map(|row| pos2(x(panel.size(row, 0)), chart.y(panel.size(row, *column))));
        ui.painter().add(Shape::line(points.collect(), Stroke::new(2.0, *color)));
    }
}
