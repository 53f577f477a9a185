//! What the dialogs that log in have in common.

use eframe::egui::{Align, Align2, Layout, Sense, Ui, vec2};

use crate::model::database::DatabaseUrl;
use crate::ui::theme::{self, palette};
use crate::ui::widgets;

const LABEL_WIDTH: f32 = 84.0;

pub fn line<R>(ui: &mut Ui, label: &str, controls: impl FnOnce(&mut Ui) -> R) -> R {
    let size = vec2(ui.available_width(), theme::BUTTON_HEIGHT);
    let row = ui.allocate_ui_with_layout(size, Layout::left_to_right(Align::Center), |ui| {
        let (rect, _) = ui.allocate_exact_size(vec2(LABEL_WIDTH, size.y), Sense::hover());
        widgets::paint_text(
            ui,
            rect,
            Align2::LEFT_CENTER,
            label,
            theme::regular(theme::BODY),
            palette(ui).muted,
        );
        controls(ui)
    });
    row.inner
}

#[derive(Clone, Default)]
pub struct Password {
    pub typed: String,
    pub is_remembered: bool,
}

impl Password {
    pub fn ui(&mut self, ui: &mut Ui, takes_focus: bool) {
        let response = line(ui, "Password", |ui| widgets::password_box(ui, &mut self.typed, "Password"));
        if takes_focus {
            widgets::focus_at_first(ui, &response);
        }
        line(ui, "", |ui| {
            widgets::checkbox(ui, &mut self.is_remembered, "Keep it in this computer’s keychain")
        });
    }
}

pub fn encryption(url: &DatabaseUrl) -> &'static str {
    match url.checks_certificate() {
        true => "The connection is encrypted, and the server's certificate is checked.",
        false if url.is_loopback() => "The server is on this computer.",
        false => "The connection is not encrypted: others on the network can read the password and the rows.",
    }
}
