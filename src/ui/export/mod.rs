//! The export dialog and campaigns.

use eframe::egui::Ui;

use super::view::View;
use super::widgets;

#[derive(Default)]
pub struct Exporter {
    is_open: bool,
}

impl Exporter {
    /// "Export N users…" was clicked.
    pub fn open(&mut self) {
        self.is_open = true;
    }

    /// Items in the project's menu.
    pub fn project_menu_ui(&mut self, _ui: &mut Ui, _view: &View) {}

    /// Items in the crowd's menu.
    pub fn crowd_menu_ui(&mut self, _ui: &mut Ui, _view: &View) {}

    /// Called in every pass while a project is open.
    pub fn ui(&mut self, ui: &mut Ui, _view: &View) {
        self.is_open = self.is_open && widgets::modal(ui, "Export", 560.0, |_| {});
    }
}
