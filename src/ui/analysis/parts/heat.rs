//! Grids of cells that are shaded by their figures.

use eframe::egui::{Align2, Color32, Rect, Sense, Shape, Stroke, StrokeKind, Ui, Vec2, vec2};

use super::mark::Mark;
use super::table::sideways;
use crate::ui::theme::{self, palette};
use crate::ui::view::View;
use crate::ui::widgets::{self, paint_text};

const WIDEST_SIDE: f32 = 170.0;

#[derive(Clone, Copy, Default)]
pub enum Shade {
    /// A head, or a cell of nobody.
    #[default]
    None,
    /// From 0 to 1.
    Amount(f32),
    /// Above or below 100.
    Index(f64),
}

#[derive(Default)]
pub struct Square<'a> {
    pub text: String,
    /// A smaller, second line.
    pub under: String,
    pub shade: Shade,
    pub is_incomplete: bool,
    pub mark: Option<Mark<'a>>,
}

pub struct Heat {
    /// Row 0 and column 0 are the heads.
    pub rows: usize,
    pub columns: usize,
    /// The least that a cell needs; cells widen to fill the card.
    pub cell: Vec2,
    pub head_height: f32,
}

impl Shade {
    /// Even the deepest leaves the theme's text easy to read.
    fn fill(self, ui: &Ui) -> Color32 {
        let colors = palette(ui);
        let (color, strength) = match self {
            Self::None => return colors.pane,
            Self::Amount(amount) => (colors.accent, 0.07 + 0.6 * amount.clamp(0.0, 1.0)),
            Self::Index(index) => {
                let strength = ((index.max(1.0) / 100.0).log2().abs() as f32 / 1.5).min(1.0);
                (if index >= 100.0 { colors.good } else { colors.warning }, 0.04 + 0.44 * strength)
            }
        };
        colors.surface.lerp_to_gamma(color, strength)
    }
}

impl Heat {
    /// `square` is asked for the heads and for the cells in view; `None` leaves a gap.
    pub fn ui<'a>(&self, ui: &mut Ui, view: &View, square: impl Fn(usize, usize) -> Option<Square<'a>>) {
        let width = |text: &str| widgets::text_width(ui, text, theme::regular(theme::BODY)).min(WIDEST_SIDE);
        let sides = (0..self.rows).filter_map(|row| square(row, 0));
        let side =
            sides.map(|side| width(&side.text).max(0.9 * width(&side.under))).fold(0.0, f32::max).ceil()
                + 16.0;
        let across = (self.columns - 1).max(1) as f32;
        let cell = vec2(((ui.available_width() - side) / across).clamp(self.cell.x, 150.0), self.cell.y);
        let size = vec2(side + across * cell.x, self.head_height + (self.rows - 1) as f32 * cell.y);
        sideways(ui, "grid", size.x, |ui| {
            let (all, _) = ui.allocate_exact_size(size, Sense::hover());
            let span = |at: usize, head: f32, step: f32, start: f32| match at {
                0 => start..=start + head,
                _ => start + head + (at - 1) as f32 * step..=start + head + at as f32 * step,
            };
            for (row, column) in (0..self.rows).flat_map(|row| (0..self.columns).map(move |at| (row, at))) {
                let xs = span(column, side, cell.x, all.left());
                let place =
                    Rect::from_x_y_ranges(xs, span(row, self.head_height, cell.y, all.top())).shrink(1.0);
                // A little past the edge, so that the keyboard can move on to what is hidden.
                let is_near = ui.is_rect_visible(place.expand(600.0));
                let Some(square) = is_near.then(|| square(row, column)).flatten() else { continue };
                let is_pointed_at = square.mark.as_ref().is_some_and(|mark| {
                    mark.attach(
                        ui,
                        view,
                        &ui.interact(place, ui.make_persistent_id((row, column)), Sense::click()),
                    )
                });
                square.paint(ui, place, (row == 0, column == 0), is_pointed_at);
            }
        });
    }
}

impl Square<'_> {
    pub fn head(text: impl Into<String>) -> Self {
        Self { text: text.into(), ..Self::default() }
    }

    fn paint(&self, ui: &Ui, place: Rect, (is_top, is_side): (bool, bool), is_pointed_at: bool) {
        let colors = palette(ui);
        let (fill, ink) = match (is_top, is_side) {
            (false, false) if matches!(self.shade, Shade::None) => (self.shade.fill(ui), colors.muted),
            (false, false) => (self.shade.fill(ui), colors.text),
            _ if is_pointed_at => (colors.hover, colors.text),
            (true, _) => {
                (Color32::TRANSPARENT, if self.under.is_empty() { colors.muted } else { colors.text })
            }
            (false, true) => (Color32::TRANSPARENT, colors.text),
        };
        if self.is_incomplete && !is_side {
            let (inner, line) = (place.shrink(0.5), Stroke::new(1.0, colors.muted.gamma_multiply(0.7)));
            let corners = [
                inner.left_top(),
                inner.right_top(),
                inner.right_bottom(),
                inner.left_bottom(),
                inner.left_top(),
            ];
            ui.painter().extend(Shape::dashed_line(&corners, line, 3.0, 3.0));
        } else {
            ui.painter().rect_filled(place, 4, fill);
        }
        let ink = if self.is_incomplete { colors.muted } else { ink };
        if is_pointed_at && !is_top && !is_side {
            ui.painter().rect_stroke(place, 4, Stroke::new(1.5, colors.text), StrokeKind::Inside);
        }
        let align = if is_side { Align2::LEFT_CENTER } else { Align2::CENTER_CENTER };
        let (room, small) = (place.shrink2(vec2(2.0, 0.0)), theme::regular(theme::SMALL));
        if self.under.is_empty() {
            let font = if is_top { small } else { theme::regular(if is_side { theme::BODY } else { 12.0 }) };
            paint_text(ui, room, align, &self.text, font, ink);
        } else {
            let lower = if is_top || is_side { colors.muted } else { ink };
            let small = widgets::small_to_fit(ui, &self.under, room.width() - 4.0);
            paint_text(ui, room.translate(vec2(0.0, -8.0)), align, &self.text, theme::bold(theme::BODY), ink);
            paint_text(ui, room.translate(vec2(0.0, 8.0)), align, &self.under, small, lower);
        }
    }
}
