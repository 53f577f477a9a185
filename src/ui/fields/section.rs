//! A heading in the list of fields.

use eframe::egui::Ui;

use crate::ui::widgets;

pub fn section_ui(ui: &mut Ui, title: &str) {
    ui.add_space(14.0);
    widgets::section(ui, title);
    ui.add_space(6.0);
}
