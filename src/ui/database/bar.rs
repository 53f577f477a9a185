//! The bar of a linked project. It says on every screen that figures are of a sample, and what the server is doing.

use eframe::egui::{Frame, Label, Margin, Panel, RichText, Sides, Ui};

use super::bring::Bring;
use crate::model::Error;
use crate::model::database::DatabaseUrl;
use crate::ui::theme::{self, palette};
use crate::ui::view::View;
use crate::ui::widgets::{self, Tone};

#[derive(Default)]
pub struct LinkBar {
    bring: Option<Bring>,
}

impl LinkBar {
    pub fn ui(&mut self, ui: &mut Ui, view: &View, asks_on_click: &mut bool) {
        let Some((url, percent)) = view.snapshot.manifest.linked_to().zip(view.sample()) else { return };
        let frame = Frame::new().fill(palette(ui).pane).inner_margin(Margin::symmetric(14, 6));
        Panel::top("link_bar").resizable(false).frame(frame).show(ui, |ui| {
            let about = |ui: &mut Ui| {
                widgets::strong(ui, format!("Linked to {}", url.host)).on_hover_text(url.to_string());
                let text = format!(
                    "Figures are from a sample of {percent}% of the users, unless they are marked exact."
                );
                ui.add(Label::new(RichText::new(text).color(palette(ui).warning)).truncate());
            };
            Sides::new().height(theme::CHIP_HEIGHT).shrink_left().truncate().show(ui, about, |ui| {
                ui.spacing_mut().item_spacing.x = 14.0;
                if widgets::link(ui, "Bring this crowd here…").clicked() {
                    self.bring = Some(Bring::new(view));
                }
                let ways = [(false, "Ask the server when I pause"), (true, "Ask the server on a click")];
                widgets::choice(ui, "When to ask the server", asks_on_click, ways);
                state_ui(ui, view, url);
            });
            let is_told = |error: &Error| !matches!(error, Error::NeedsServer(_) | Error::Cancelled);
            view.server.failure().filter(is_told).map(|error| widgets::notice(ui, Tone::Error, error));
        });
        self.bring.take_if(|bring| !bring.ui(ui, view));
    }
}

/// Laid out from the right.
fn state_ui(ui: &mut Ui, view: &View, url: &DatabaseUrl) {
    let (server, failure) = (view.server, view.server.failure());
    if failure.as_ref().is_some_and(Error::needs_login) {
        if widgets::link(ui, "Connect…").clicked() {
            view.shell.logins.ask_for(url);
        }
    } else if server.is_working() {
        if widgets::link(ui, "Stop").clicked() {
            server.stop();
        }
        widgets::muted(ui, "Asking the server…");
    } else if (failure.is_some() || server.is_waiting()) && widgets::link(ui, "Get exact figures").clicked() {
        server.ask_now();
    }
}
