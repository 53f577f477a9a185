//! Tables whose rows are marks. Figures are never cut short: text gives way, then the table scrolls sideways.

use eframe::egui::{
    Align2, Color32, CursorIcon, Rangef, Rect, Response, Role, ScrollArea, Sense, Stroke, Ui, WidgetInfo,
    pos2, vec2,
};

use super::card::{KEY_WIDTH, is_pictured, paint_key};
use super::mark::Mark;
use crate::model::{Decimal, Value};
use crate::ui::format;
use crate::ui::theme::{self, palette};
use crate::ui::view::View;
use crate::ui::widgets::{self, paint_text};

pub const HEAD_HEIGHT: f32 = 22.0;
const COLUMN_GAP: f32 = 14.0;
const TEXT_WIDTHS: Rangef = Rangef { min: 84.0, max: 260.0 };
const NARROWEST_BARS: f32 = 44.0;
const CARET_WIDTH: f32 = 11.0;
/// An index within this of 100 is nothing to remark on.
const USUAL_INDEX: f64 = 15.0;

#[derive(Clone)]
pub enum Cell {
    Text(String),
    Muted(String),
    /// Text after a spot for each of its series.
    Keyed(Vec<Color32>, String),
    Figure(String),
    MutedFigure(String),
    Index(Option<Decimal>),
    /// Lengths from 0 to 1: the crowd's, and the baseline's.
    Bars(f32, Option<f32>),
}

pub struct Row<'a> {
    pub cells: Vec<Cell>,
    pub mark: Option<Mark<'a>>,
}

#[derive(Default)]
pub struct Head {
    pub title: String,
    /// Set where a click sorts; it holds whether the table is sorted by it, highest first.
    pub sorts: Option<Option<bool>>,
}

impl<T: Into<String>> From<T> for Head {
    fn from(title: T) -> Self {
        Self { title: title.into(), sorts: None }
    }
}

impl Cell {
    pub fn count(count: u64) -> Self {
        Self::Figure(format::count(count))
    }

    pub fn number(number: Option<Decimal>) -> Self {
        Self::Figure(number.map_or(format::NOTHING.to_owned(), format::number))
    }

    pub fn value(value: Option<&Value>, is_text: bool) -> Self {
        match (value.map(format::value), is_text) {
            (Some(text), true) => Self::Text(text),
            (Some(figure), false) => Self::Figure(figure),
            (None, true) => Self::Muted(format::NOTHING.to_owned()),
            (None, false) => Self::MutedFigure(format::NOTHING.to_owned()),
        }
    }

    pub fn muted(self) -> Self {
        if self.is_figure() { Self::MutedFigure(self.text()) } else { Self::Muted(self.text()) }
    }

    pub fn text(&self) -> String {
        match self {
            Self::Text(text)
            | Self::Muted(text)
            | Self::Keyed(_, text)
            | Self::Figure(text)
            | Self::MutedFigure(text) => text.replace(['\n', '\r', '\t'], " "),
            Self::Index(index) => super::words::index(*index),
            Self::Bars(..) => String::new(),
        }
    }

    fn is_figure(&self) -> bool {
        matches!(self, Self::Figure(_) | Self::MutedFigure(_) | Self::Index(_))
    }

    fn paint(&self, ui: &Ui, mut rect: Rect) {
        let colors = palette(ui);
        let ink = match self {
            Self::Bars(share, None) => {
                return widgets::paint_bar(ui, rect.shrink2(vec2(0.0, 6.5)), *share, colors.accent);
            }
            Self::Bars(share, Some(usual)) => {
                let bar = |top, bottom| {
                    Rect::from_x_y_ranges(rect.x_range(), rect.top() + top..=rect.top() + bottom)
                };
                widgets::paint_bar(ui, bar(5.0, 14.0), *share, colors.accent);
                return widgets::paint_bar(ui, bar(15.0, 20.0), *usual, colors.baseline);
            }
            Self::Keyed(keys, _) => {
                for color in keys {
                    rect.min.x += paint_key(ui, rect, *color);
                }
                rect.min.x += 3.0;
                colors.text
            }
            Self::Index(Some(index)) if index.to_f64() > 100.0 + USUAL_INDEX => colors.good,
            Self::Index(Some(index)) if index.to_f64() < 100.0 - USUAL_INDEX => colors.warning,
            Self::Text(_) | Self::Figure(_) => colors.text,
            _ => colors.muted,
        };
        let align = if self.is_figure() { Align2::RIGHT_CENTER } else { Align2::LEFT_CENTER };
        paint_text(ui, rect, align, &self.text(), theme::regular(theme::BODY), ink);
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Text,
    Figure,
    Bars,
}

/// Each column's kind and width.
#[derive(Clone, Default)]
pub struct Columns(Vec<(Kind, f32)>);

impl Columns {
    /// As wide as their contents.
    pub fn of<'a>(ui: &Ui, heads: &[Head], rows: impl Iterator<Item = &'a [Cell]>) -> Self {
        let width = |text: &str, size| {
            widgets::one_line(ui, text, theme::regular(size), Color32::WHITE, 1e4).size().x.ceil() + 1.0
        };
        let head_width = |head: &Head| {
            width(&head.title, theme::SMALL).min(TEXT_WIDTHS.max) + head.sorts.map_or(0.0, |_| CARET_WIDTH)
        };
        let mut columns = Vec::from_iter(heads.iter().map(|head| (Kind::Text, head_width(head))));
        for row in rows {
            for ((kind, widest), cell) in columns.iter_mut().zip(row) {
                let text = width(&cell.text(), theme::BODY);
                let needed;
                (*kind, needed) = match cell {
                    Cell::Bars(..) => (Kind::Bars, NARROWEST_BARS),
                    Cell::Keyed(keys, _) => {
                        (Kind::Text, text.min(TEXT_WIDTHS.max) + KEY_WIDTH * keys.len() as f32 + 3.0)
                    }
                    _ if cell.is_figure() => (Kind::Figure, text),
                    _ => (Kind::Text, text.min(TEXT_WIDTHS.max)),
                };
                *widest = widest.max(needed);
            }
        }
        Self(columns)
    }

    /// No narrower than before, so that scrolling does not shake them.
    pub fn at_least(mut self, before: &Self) -> Self {
        self.0.iter_mut().zip(&before.0).for_each(|((_, width), (_, earlier))| *width = width.max(*earlier));
        self
    }

    pub fn width(&self) -> f32 {
        self.0.iter().map(|(_, width)| width + COLUMN_GAP).sum::<f32>() - COLUMN_GAP
    }

    /// Spare room goes to the bars, or else to all alike. Missing room is taken from long text.
    pub fn fitted(mut self, room: f32) -> Self {
        let (spare, has_bars) = (room - self.width(), self.0.iter().any(|(kind, _)| *kind == Kind::Bars));
        let weight = |(kind, width): &(Kind, f32)| match kind {
            Kind::Text if spare < 0.0 => (width - TEXT_WIDTHS.min).max(0.0),
            _ if spare < 0.0 => 0.0,
            kind => f32::from(*kind == Kind::Bars || !has_bars),
        };
        let weights = self.0.iter().map(weight).sum::<f32>().max(f32::EPSILON);
        self.0.iter_mut().for_each(|column| column.1 += weight(column) * (spare / weights).max(-1.0));
        self
    }

    fn places(&self, line: Rect) -> impl Iterator<Item = Rect> {
        let mut left = line.left();
        self.0.iter().enumerate().map(move |(at, (kind, width))| {
            let mut place = Rect::from_x_y_ranges(left..=left + width, line.y_range());
            left += width + COLUMN_GAP;
            // Text that follows a figure would otherwise seem to belong to it.
            if *kind == Kind::Text && at > 0 && self.0[at - 1].0 == Kind::Figure && *width > TEXT_WIDTHS.min {
                place.min.x += 6.0;
                place.max.x += 6.0;
            }
            place
        })
    }

    /// Returns the column whose head was clicked.
    pub fn heads_ui(&self, ui: &mut Ui, heads: &[Head]) -> Option<usize> {
        let (line, _) = ui.allocate_exact_size(vec2(self.width(), HEAD_HEIGHT), Sense::hover());
        let (colors, mut clicked) = (palette(ui), None);
        ui.painter().hline(line.x_range(), line.bottom() - 0.5, Stroke::new(1.0, colors.border));
        for (at, (head, mut place)) in heads.iter().zip(self.places(line)).enumerate() {
            let (is_figure, order) = (self.0[at].0 == Kind::Figure, head.sorts.flatten());
            let mut ink = if order.is_some() { colors.text } else { colors.muted };
            if head.sorts.is_some() {
                let response = ui.interact(place, ui.make_persistent_id(("head", at)), Sense::click());
                let label = || format!("Sort by {}", head.title);
                response.widget_info(|| WidgetInfo::selected(Role::Button, true, order.is_some(), label()));
                widgets::paint_focus(ui, &response, place);
                ink = if response.hovered() { colors.link } else { ink };
                clicked =
                    response.on_hover_cursor(CursorIcon::PointingHand).clicked().then_some(at).or(clicked);
            }
            place.max.y -= 2.0;
            let align = if is_figure { Align2::RIGHT_CENTER } else { Align2::LEFT_CENTER };
            let title = paint_text(ui, place, align, &head.title, theme::regular(theme::SMALL), ink);
            if let Some(highest_first) = order {
                let x = if is_figure { title.left() - 7.0 } else { title.right() + 7.0 };
                let icon = if highest_first { widgets::Icon::ArrowDown } else { widgets::Icon::ArrowUp };
                widgets::paint_icon(ui, pos2(x, title.center().y), icon, 11.0, ink);
            }
        }
        clicked
    }

    pub fn paint_row(&self, ui: &Ui, line: Rect, cells: &[Cell], is_pointed_at: bool) {
        if is_pointed_at {
            ui.painter().rect_filled(line.expand2(vec2(4.0, 0.0)), 5, palette(ui).hover);
        }
        let shown = cells.iter().zip(self.places(line)).filter(|(_, place)| ui.is_rect_visible(*place));
        shown.for_each(|(cell, place)| cell.paint(ui, place));
    }
}

/// Tells screen readers the cells of a row that is no mark.
pub fn describe_row(response: &Response, role: Role, cells: &[Cell]) {
    let texts = || Vec::from_iter(cells.iter().map(Cell::text).filter(|text| !text.is_empty()));
    response.widget_info(|| WidgetInfo::labeled(role, true, texts().join(", ")));
}

/// Returns the column whose head was clicked. `name` is unique in its `ui`.
pub fn table_ui(ui: &mut Ui, view: &View, name: &str, heads: &[Head], rows: &[Row]) -> Option<usize> {
    let columns = Columns::of(ui, heads, rows.iter().map(|row| &row.cells[..])).fitted(ui.available_width());
    sideways(ui, name, columns.width(), |ui| {
        ui.spacing_mut().item_spacing.y = 0.0;
        let mut clicked = None;
        if heads.iter().any(|head| !head.title.is_empty()) {
            clicked = columns.heads_ui(ui, heads);
            ui.add_space(3.0);
        }
        for (at, row) in rows.iter().enumerate() {
            let (_, line) = ui.allocate_space(vec2(columns.width(), theme::ROW_HEIGHT));
            let sense = if row.mark.is_some() { Sense::click() } else { Sense::hover() };
            let response = ui.interact(line, ui.make_persistent_id(at), sense);
            let is_pointed_at = row.mark.as_ref().map(|mark| mark.attach(ui, view, &response));
            if row.mark.is_none() {
                describe_row(&response, Role::Label, &row.cells);
            }
            columns.paint_row(ui, line, &row.cells, is_pointed_at.unwrap_or(false));
        }
        clicked
    })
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
