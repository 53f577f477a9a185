//! The frame of a chart: round grid lines, labels that never collide, and the way from a figure to the screen.

use eframe::egui::{Align2, Color32, Mesh, Pos2, Rect, Sense, Stroke, Ui, Vec2, pos2};
use egui_plot::{AxisHints, GridMark, Plot, PlotTransform};

use crate::board::ticks;
use crate::ui::theme::{self, palette};
use crate::ui::widgets;

const LABEL_HEIGHT: f32 = 20.0;
const LABEL_GAP: f32 = 5.0;
/// Over the highest grid line and under the lowest, as a share of the span, so that the plot clips neither.
const HEADROOM: f64 = 0.04;
const LEGROOM: f64 = 0.005;

/// The marks are painted on it, since a plot's own cannot be rounded, focused or read out.
pub struct Chart {
    /// Between the outermost grid lines.
    pub area: Rect,
    transform: PlotTransform,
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
        let marks = Vec::from_iter(ticks.map(|tick| GridMark { value: tick as f64 * step, step_size: step }));
        let (low, high) = (marks[0].value, marks[marks.len() - 1].value);
        let (colors, font) = (palette(ui), theme::regular(theme::SMALL));
        let widths = marks.iter().map(|mark| widgets::text_width(ui, &spell(mark.value), font.clone()));
        let axis = AxisHints::new_y()
            .formatter(move |mark, _| spell(mark.value))
            .min_thickness(widths.fold(0.0, f32::max) + 8.0)
            .label_spacing(1.0..=2.0)
            .tick_label_color(colors.muted)
            .tick_label_font(font);
        let plot = Plot::new("chart")
            .height(height - LABEL_HEIGHT)
            .min_size(Vec2::ZERO)
            .sense(Sense::hover())
            .allow_drag(false)
            .allow_zoom(false)
            .allow_scroll(false)
            .allow_axis_zoom_drag(false)
            .show_x(false)
            .show_y(false)
            .show_background(false)
            .show_axes([false, true])
            .show_grid([false, true])
            .grid_color(colors.track)
            .grid_fade(0.0)
            .custom_y_axes(vec![axis])
            .y_grid_spacer(move |_| marks.clone());
        let shown = plot.show(ui, move |plot| {
            plot.set_plot_bounds_x(0.0..=1.0);
            plot.set_plot_bounds_y(low - (high - low) * LEGROOM..=high + (high - low) * HEADROOM);
        });
        ui.add_space(LABEL_HEIGHT);
        let transform = shown.transform;
        let y = |figure| transform.position_from_point_y(figure);
        let area = Rect::from_x_y_ranges(transform.frame().x_range(), y(high)..=y(low));
        ui.painter().hline(area.x_range(), y(0.0), Stroke::new(1.0, colors.baseline));
        Self { area, transform }
    }

    pub fn y(&self, figure: f64) -> f32 {
        self.transform.position_from_point_y(figure)
    }

    /// `share` runs from 0 at the left to 1 at the right.
    pub fn x(&self, share: f32) -> f32 {
        self.transform.position_from_point_x(share.into())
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

pub fn area_under(points: &[Pos2], floor: f32, color: Color32) -> Mesh {
    let mut mesh = Mesh::default();
    for (at, point) in (0..).step_by(2).zip(points) {
        mesh.colored_vertex(*point, color);
        mesh.colored_vertex(pos2(point.x, floor), color);
        if at > 0 {
            mesh.add_triangle(at - 2, at - 1, at);
            mesh.add_triangle(at - 1, at, at + 1);
        }
    }
    mesh
}
