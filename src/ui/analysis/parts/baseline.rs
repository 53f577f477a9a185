//! How a card names the baseline.

use eframe::egui::{Color32, Ui};

use crate::ui::theme::palette;
use crate::ui::view::View;

/// The baseline's name, unless the crowd is the baseline itself and there is nothing to compare.
pub fn baseline_name<'a>(view: &'a View) -> Option<&'a str> {
    view.other_baseline().map(|_| &*view.baseline_name)
}

/// For a chart of the crowd beside the baseline; empty where there is none.
pub fn legend<'a>(ui: &Ui, view: &'a View) -> Vec<(&'a str, Color32)> {
    let colors = palette(ui);
    baseline_name(view)
        .map_or(Vec::new(), |name| vec![("This crowd", colors.accent), (name, colors.baseline)])
}

/// The baseline's name as it stands before a figure.
pub fn in_a_line<'a>(view: &'a View) -> &'a str {
    if view.baseline.is_true() { "everyone" } else { &view.baseline_name }
}
