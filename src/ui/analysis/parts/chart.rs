//! The frame of a chart: round grid lines, labels that never collide, and the way from a figure to the screen.

use eframe::egui::{Align2, Color32, Rect, Sense, Stroke, Ui, lerp, pos2, vec2};

use crate::ui::theme::{self, palette};
use crate::ui::widgets;

const LABEL_HEIGHT: f32 = 20.0;
const LABEL_GAP: f32 = 5.0;
const GRID_LINES: f64 = 4.0;

pub struct Chart {
    /// Inside the axes.
    pub area: Rect,
    low: f64,
    high: f64,
}

impl Chart {
    /// Takes the card's width, and reaches from zero to all of `figures`.
    pub fn new(
        ui: &mut Ui,
        height: f32,
        figures: impl Iterator<Item = f64>,
        spell: fn(f64) -> String,
    ) -> Self {
        let (low, high) = figures.fold((0.0_f64, 0.0_f64), |(low, high), at| (low.min(at), high.max(at)));
        let (step, ticks) = ticks(low, high);
        let (colors, font) = (palette(ui), theme::regular(theme::SMALL));
        let label =
            |tick: i64| widgets::one_line(ui, &spell(tick as f64 * step), font.clone(), colors.muted, 90.0);
        let labels = Vec::from_iter(ticks.clone().map(label));
        let indent = labels.iter().map(|label| label.size().x).fold(0.0, f32::max) + 8.0;
        let (all, _) = ui.allocate_exact_size(vec2(ui.available_width(), height), Sense::hover());
        let area = Rect::from_min_max(all.min + vec2(indent, 8.0), all.max - vec2(0.0, LABEL_HEIGHT));
        let chart = Self { area, low: *ticks.start() as f64 * step, high: *ticks.end() as f64 * step };
        for (tick, label) in ticks.zip(labels) {
            let (y, line) =
                (chart.y(tick as f64 * step), if tick == 0 { colors.baseline } else { colors.track });
            ui.painter().hline(area.x_range(), y, Stroke::new(1.0, line));
            ui.painter().galley(
                pos2(area.left() - 8.0, y) - label.size() * vec2(1.0, 0.5),
                label,
                colors.muted,
            );
        }
        chart
    }

    pub fn y(&self, figure: f64) -> f32 {
        lerp(self.area.bottom()..=self.area.top(), ((figure - self.low) / (self.high - self.low)) as f32)
    }

    /// `share` runs from 0 at the left to 1 at the right.
    pub fn x(&self, share: f32) -> f32 {
        lerp(self.area.x_range(), share)
    }

    /// Labels evenly spaced places under the axis: all of them, or every second, third and so on.
    pub fn label(&self, ui: &Ui, places: usize, x: impl Fn(usize) -> f32, text: impl Fn(usize) -> String) {
        let step = if places > 1 { x(1) - x(0) } else { self.area.width() };
        let widest = |size| {
            let sample = (0..places).step_by(places / 24 + 1);
            sample.map(|at| widgets::text_width(ui, &text(at), theme::regular(size))).fold(0.0, f32::max)
        };
        let size_for_all =
            [theme::SMALL, 10.5, 9.5].into_iter().find(|size| widest(*size) + LABEL_GAP <= step);
        let every =
            size_for_all.map_or_else(|| ((widest(theme::SMALL) + 14.0) / step).ceil() as usize, |_| 1);
        let (ink, font) = (palette(ui).muted, theme::regular(size_for_all.unwrap_or(theme::SMALL)));
        let galley = |at: usize| widgets::one_line(ui, &text(at), font.clone(), Color32::PLACEHOLDER, 200.0);
        let mut free_from = f32::MIN;
        for at in (0..places).step_by(every.max(1)) {
            let galley = galley(at);
            let place = Align2::CENTER_TOP.anchor_size(pos2(x(at), self.area.bottom() + 6.0), galley.size());
            let left = place.left().min(self.area.right() - place.width()).max(self.area.left() - 24.0);
            if left >= free_from {
                free_from = left + place.width() + LABEL_GAP - 1.0;
                ui.painter().galley(pos2(left, place.top()), galley, ink);
            }
        }
    }
}

/// A round step, and the multiples of it that span the figures.
fn ticks(low: f64, high: f64) -> (f64, std::ops::RangeInclusive<i64>) {
    let rough = if high > low { (high - low) / GRID_LINES } else { 1.0 };
    // Counts have no halves.
    let rough = if low.fract() == 0.0 && high.fract() == 0.0 { rough.max(1.0) } else { rough };
    let power = 10_f64.powf(rough.log10().floor());
    let steps = [1.0, 2.0, if power >= 10.0 { 2.5 } else { 5.0 }, 5.0].map(|digit| digit * power);
    let step = steps.into_iter().find(|step| *step >= rough * 0.8).unwrap_or(10.0 * power);
    let first = (low / step).floor() as i64;
    (step, first..=((high / step).ceil() as i64).max(first + 1))
}

#[cfg(test)]
mod tests {
    use super::ticks;

    #[test]
    fn grid_lines_are_round_and_span_the_figures() {
        assert_eq!(ticks(0.0, 1_711.0), (500.0, 0..=4));
        assert_eq!(ticks(-30.5, 100.0), (50.0, -1..=2));
        assert_eq!(ticks(0.0, 2.0), (1.0, 0..=2));
        assert_eq!(ticks(0.0, 0.0), (1.0, 0..=1));
    }
}
