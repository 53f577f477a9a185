//! The last line of a dialog that saves or deletes.

use eframe::egui::Ui;

use crate::ui::widgets::{self, Button, Look, Tone};

/// Enter saves, and never replaces.
pub fn saving_button(replaces: bool, verb: &str) -> Button<'_> {
    if replaces { Button::new(Look::Danger, "Replace") } else { Button::new(Look::Primary, verb) }
}

pub fn replacing_ui(ui: &mut Ui, name: &str) {
    widgets::notice(
        ui,
        Tone::Warning,
        format!("This replaces “{}”, also in the rules that use it.", name.trim()),
    );
}

/// A dialog's main button and Cancel. Returns whether the first was clicked.
pub fn confirm_ui(ui: &mut Ui, button: Button, is_enabled: bool) -> bool {
    widgets::dialog_buttons(ui, |ui| {
        let is_confirmed = ui.add_enabled(is_enabled, button).clicked();
        if widgets::button(ui, "Cancel").clicked() {
            ui.close();
        }
        is_confirmed
    })
}
