//! The crowds that are compared, each with its name and colour.

use eframe::egui::{Color32, Ui};

use crate::analysis::{MOST_OVERLAPPED, MeasureFigures};
use crate::model::Rule;
use crate::ui::format;
use crate::ui::theme::palette;
use crate::ui::view::View;

/// A crowd's name and its rule.
pub type Named = (String, Rule);

/// A colour for each crowd. The baseline's is grey, as on every tab.
pub fn series(ui: &Ui, view: &View, crowds: &[Named]) -> [Color32; MOST_OVERLAPPED] {
    let mut colors = palette(ui).series;
    let baseline = crowds.iter().position(|(_, rule)| *rule == view.baseline && *rule != view.crowd);
    baseline.into_iter().for_each(|at| colors[at] = palette(ui).muted);
    colors
}

/// The median, or a dash.
pub fn median(figures: &MeasureFigures) -> String {
    match figures.quantiles.first() {
        Some(crate::model::Value::Number(median)) => format::figure(*median),
        median => median.map_or(format::NOTHING.to_owned(), format::value),
    }
}
