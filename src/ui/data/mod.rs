//! The Data screen: the project's tables, columns and imports.

use eframe::egui::Ui;

use super::view::View;
use super::widgets;

#[derive(Default)]
pub struct DataScreen {}

impl DataScreen {
    /// Fills the window between its top bar and its status bar.
    pub fn ui(&mut self, ui: &mut Ui, _view: &View) {
        widgets::heading(ui, "Data");
    }
}
