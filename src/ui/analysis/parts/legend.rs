//! The keys that say which colour is which.

use eframe::egui::{Color32, Rect, Sense, Ui, vec2};

use crate::ui::theme::{self, palette};
use crate::ui::widgets;

pub const KEY_WIDTH: f32 = 13.0;

/// A spot of a series' colour at the left of `line`. Returns the room that it takes.
pub fn paint_key(ui: &Ui, line: Rect, color: Color32) -> f32 {
    ui.painter().rect_filled(
        Rect::from_center_size(line.left_center() + vec2(4.5, 0.0), vec2(9.0, 9.0)),
        2,
        color,
    );
    KEY_WIDTH
}

/// Laid out from the right.
pub fn legend_ui(ui: &mut Ui, legend: &[(String, Color32)]) {
    for (name, color) in legend.iter().rev() {
        let text = widgets::one_line(ui, name, theme::regular(theme::SMALL), palette(ui).text, 150.0);
        let (rect, _) = ui.allocate_exact_size(text.size() + vec2(KEY_WIDTH + 4.0, 0.0), Sense::hover());
        ui.painter().galley(rect.min + vec2(paint_key(ui, rect, *color), 0.0), text, *color);
    }
}
