//! The widths of a table's columns, and its heads. Figures are never cut short. Where room is lacking, heads
//! take two lines, then long text gives way, then what can be spared goes, and at last the table scrolls sideways.

use eframe::egui::text::LayoutJob;
use eframe::egui::{
    Align, CursorIcon, Pos2, Rangef, Rect, Response, Role, Sense, Stroke, Ui, WidgetInfo, pos2, vec2,
};

use super::Cell;
use crate::ui::analysis::parts::legend::KEY_WIDTH;
use crate::ui::theme::{self, palette};
use crate::ui::widgets::{self, Icon, text_width};

const HEAD_HEIGHT: f32 = 22.0;
const SECOND_LINE: f32 = 14.0;
const GAP: f32 = 14.0;
const TEXT_WIDTHS: Rangef = Rangef { min: 104.0, max: 340.0 };
const NARROWEST_BARS: f32 = 24.0;
const ARROW_WIDTH: f32 = 13.0;
const FEW_COLUMNS: usize = 3;

#[derive(Clone, Default)]
pub struct Head {
    pub title: String,
    /// Set where a click sorts; it holds whether the table is sorted by it, highest first.
    pub sorts: Option<Option<bool>>,
    /// Whether a narrow card does without its column.
    pub is_spare: bool,
    /// Its cells are cut short only when nothing else can give way.
    pub is_whole: bool,
    /// What screen readers call it, where it has no title.
    pub name: &'static str,
}

impl<T: Into<String>> From<T> for Head {
    fn from(title: T) -> Self {
        Self { title: title.into(), ..Self::default() }
    }
}

impl Head {
    pub fn spare(title: impl Into<String>) -> Self {
        Self { is_spare: true, ..Self::from(title) }
    }

    pub fn whole(self) -> Self {
        Self { is_whole: true, ..self }
    }

    /// Over the names of the rows, which need no title and can be sorted all the same.
    pub fn of_names() -> Self {
        Self { name: "name", ..Self::default() }
    }

    pub fn sorting(title: impl Into<String>, highest_first: Option<bool>) -> Self {
        Self { sorts: Some(highest_first), ..Self::from(title) }
    }

    /// What it needs on two lines, and on one.
    fn widths(&self, ui: &Ui) -> Rangef {
        let arrow = self.sorts.flatten().map_or(0.0, |_| ARROW_WIDTH);
        let width =
            |text: &str| text_width(ui, text, theme::regular(theme::SMALL)).min(TEXT_WIDTHS.max) + 2.0;
        let (whole, breaks) = (width(&self.title), self.title.match_indices(' '));
        let folded = breaks.map(|(at, _)| width(&self.title[..=at]).max(width(&self.title[at + 1..])));
        Rangef::new(folded.fold(whole, f32::min) + arrow, whole + arrow)
    }
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Kind {
    #[default]
    Text,
    Figure,
    Bars,
    Hidden,
}

#[derive(Clone)]
struct Column {
    kind: Kind,
    has_head: bool,
    head: Rangef,
    widest_cell: f32,
    decimals: u8,
    is_spare: bool,
    is_whole: bool,
    width: f32,
}

#[derive(Clone, Default)]
pub struct Columns(Vec<Column>);

impl Columns {
    /// As wide as their contents.
    pub fn of<'a>(ui: &Ui, heads: &[Head], rows: impl Iterator<Item = &'a [Cell]> + Clone) -> Self {
        let column = |(at, head): (usize, &Head)| {
            let cells = || rows.clone().filter_map(|row| row.get(at));
            let decimals = cells().map(Cell::decimals).max().unwrap_or(0);
            let width = |cell: &Cell| {
                let text = text_width(ui, &cell.text(decimals), theme::regular(theme::BODY)) + 1.0;
                match cell {
                    Cell::Bars(..) => NARROWEST_BARS,
                    Cell::Keyed(keys, _) => text.min(TEXT_WIDTHS.max) + KEY_WIDTH * keys.len() as f32 + 3.0,
                    _ if cell.is_figure() || head.is_whole => text,
                    _ => text.min(TEXT_WIDTHS.max),
                }
            };
            let kind = match cells().last() {
                Some(Cell::Bars(..)) => Kind::Bars,
                Some(cell) if cell.is_figure() => Kind::Figure,
                _ => Kind::Text,
            };
            let (widest_cell, widths) = (cells().map(width).fold(0.0, f32::max), head.widths(ui));
            let width = widest_cell.max(widths.max);
            Column {
                kind,
                has_head: !head.title.is_empty(),
                head: widths,
                widest_cell,
                decimals,
                is_spare: head.is_spare,
                is_whole: head.is_whole,
                width,
            }
        };
        Self(heads.iter().enumerate().map(column).collect())
    }

    /// No narrower than before, so that scrolling does not shake them.
    pub fn at_least(mut self, before: &Self) -> Self {
        for (column, earlier) in self.0.iter_mut().zip(&before.0) {
            column.widest_cell = column.widest_cell.max(earlier.widest_cell);
            column.decimals = column.decimals.max(earlier.decimals);
            column.width = column.width.max(column.widest_cell);
        }
        self
    }

    fn shown(&self) -> impl Iterator<Item = &Column> {
        self.0.iter().filter(|column| column.kind != Kind::Hidden)
    }

    pub fn width(&self) -> f32 {
        self.shown().map(|column| column.width + GAP).sum::<f32>() - GAP
    }

    pub fn head_height(&self) -> f32 {
        HEAD_HEIGHT
            + if self.shown().any(|column| column.width < column.head.max) { SECOND_LINE } else { 0.0 }
    }

    pub fn fitted(mut self, room: f32) -> Self {
        let mut tight = self.clone();
        tight.narrow(room, |column| column.widest_cell);
        tight.narrow(room, |column| match column.kind {
            Kind::Text if !column.is_whole => column.widest_cell.min(TEXT_WIDTHS.min),
            _ => column.widest_cell,
        });
        let can_go =
            |column: &Column| column.kind == Kind::Bars || column.is_spare && column.kind != Kind::Hidden;
        match self.0.iter().rposition(can_go).filter(|_| tight.width() > room + 1.0) {
            Some(last) => {
                self.0[last].kind = Kind::Hidden;
                self.fitted(room)
            }
            None => {
                // A table with a few columns would rather cut a uid than hide its figure.
                if tight.shown().count() <= FEW_COLUMNS {
                    tight.narrow(room, |column| {
                        if column.is_whole { column.widest_cell.min(TEXT_WIDTHS.min) } else { column.width }
                    });
                }
                tight.widened(room)
            }
        }
    }

    /// Takes what is over `room` from the columns that are wider than `least` and their folded heads.
    fn narrow(&mut self, room: f32, least: fn(&Column) -> f32) {
        let slack = |column: &Column| (column.width - least(column).max(column.head.min)).max(0.0);
        let share = (self.width() - room) / self.shown().map(slack).sum::<f32>().max(f32::EPSILON);
        self.0.iter_mut().for_each(|column| column.width -= slack(column) * share.clamp(0.0, 1.0));
    }

    /// Spare room goes to the bars, or else to all but the row numbers, which have no head.
    fn widened(mut self, room: f32) -> Self {
        let has_bars = self.shown().any(|column| column.kind == Kind::Bars);
        let has_heads = self.shown().any(|column| column.has_head);
        let grows = |column: &Column| {
            if has_bars { column.kind == Kind::Bars } else { column.has_head || !has_heads }
        };
        let share = (room - self.width()).max(0.0)
            / self.shown().filter(|column| grows(column)).count().max(1) as f32;
        self.0.iter_mut().filter(|column| grows(column)).for_each(|column| column.width += share);
        self
    }

    /// Each shown column's number and place.
    fn places(&self, line: Rect) -> impl Iterator<Item = (usize, &Column, Rect)> {
        let mut left = line.left();
        self.0.iter().enumerate().filter(|(_, column)| column.kind != Kind::Hidden).map(
            move |(at, column)| {
                // Text that follows a figure would otherwise seem to belong to it.
                let follows_figure =
                    column.kind == Kind::Text && at > 0 && self.0[at - 1].kind == Kind::Figure;
                let start = left + if follows_figure && column.width > TEXT_WIDTHS.min { 6.0 } else { 0.0 };
                left += column.width + GAP;
                (at, column, Rect::from_x_y_ranges(start..=start + column.width, line.y_range()))
            },
        )
    }

    /// Returns the column whose head was clicked.
    pub fn heads_ui(&self, ui: &mut Ui, heads: &[Head]) -> Option<usize> {
        let (line, _) = ui.allocate_exact_size(vec2(self.width(), self.head_height()), Sense::hover());
        let (colors, mut clicked) = (palette(ui), None);
        ui.painter().hline(line.x_range(), line.bottom() - 0.5, Stroke::new(1.0, colors.border));
        for (at, column, place) in self.places(line) {
            let (head, is_figure) = (&heads[at], column.kind == Kind::Figure);
            let order = head.sorts.flatten();
            let mut ink = if order.is_some() { colors.text } else { colors.muted };
            if head.sorts.is_some() {
                let response = ui.interact(place, ui.make_persistent_id(("head", at)), Sense::click());
                let label = || format!("Sort by {}{}", head.title, head.name);
                response.widget_info(|| WidgetInfo::selected(Role::Button, true, order.is_some(), label()));
                widgets::paint_focus(ui, &response, place);
                ink = if response.hovered() { colors.link } else { ink };
                clicked =
                    response.on_hover_cursor(CursorIcon::PointingHand).clicked().then_some(at).or(clicked);
            }
            let room = place.width() - order.map_or(0.0, |_| ARROW_WIDTH);
            let mut job = LayoutJob::simple(head.title.clone(), theme::regular(theme::SMALL), ink, room);
            job.wrap.max_rows = if column.width < column.head.max { 2 } else { 1 };
            job.halign = if is_figure { Align::Max } else { Align::Min };
            let title = ui.painter().layout_job(job);
            let (edge, size) = (if is_figure { place.right() } else { place.left() }, title.size());
            ui.painter().galley(pos2(edge, place.bottom() - 5.0 - size.y), title, ink);
            if let Some(highest_first) = order {
                let x = if is_figure { edge - size.x - 7.0 } else { edge + size.x + 7.0 };
                let icon = if highest_first { Icon::ArrowDown } else { Icon::ArrowUp };
                widgets::paint_icon(ui, pos2(x, place.bottom() - 5.0 - size.y / 2.0), icon, 11.0, ink);
            }
        }
        clicked
    }

    pub fn paint_row(&self, ui: &Ui, line: Rect, cells: &[Cell], is_pointed_at: bool) {
        if is_pointed_at {
            ui.painter().rect_filled(line.expand2(vec2(4.0, 0.0)), 5, palette(ui).hover);
        }
        for (at, column, place) in self.places(line).filter(|(.., place)| ui.is_rect_visible(*place)) {
            cells.get(at).into_iter().for_each(|cell| cell.paint(ui, place, column.decimals));
        }
    }

    pub fn shortcut(&self, line: Rect, cells: &[Cell]) -> Option<Rect> {
        self.places(line)
            .find(|(at, ..)| matches!(cells.get(*at), Some(Cell::Shortcut(_))))
            .map(|(.., place)| place)
    }

    /// For a row with no tooltip of its own: the whole of a rounded number that is pointed at.
    pub fn offer_exact(&self, row: &Response, cells: &[Cell]) {
        let under = |at: Pos2| self.places(row.rect).find(|(.., place)| place.contains(at));
        if let Some(exact) = row.hover_pos().and_then(under).and_then(|(at, ..)| cells.get(at)?.exact()) {
            row.clone().on_hover_text_at_pointer(exact);
        }
    }
}
