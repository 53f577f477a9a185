//! News and errors, shown over the foot of the window.

use eframe::egui::{Align2, Area, Context, Id, Label, LayerId, Margin, Order, Stroke, StrokeKind, Ui, vec2};

use crate::model::Error;
use crate::ui::theme::{self, palette};
use crate::ui::widgets::{self, Icon, Tone};

const NEWS_SECONDS: f64 = 6.0;
const MOST_SHOWN: usize = 4;

#[derive(Default)]
pub struct Messages(Vec<Message>);

struct Message {
    text: String,
    /// An error has no end: it stays until it is dismissed.
    ends_at: Option<f64>,
}

impl Messages {
    pub fn notify(&mut self, ctx: &Context, text: String) {
        self.0.retain(|message| message.ends_at.is_none());
        self.add(Message { text, ends_at: Some(ctx.time() + NEWS_SECONDS) });
    }

    pub fn fail(&mut self, error: Error) {
        if error != Error::Cancelled {
            self.add(Message { text: widgets::sentence(error), ends_at: None });
        }
    }

    fn add(&mut self, message: Message) {
        self.0.retain(|shown| shown.text != message.text);
        self.0.push(message);
        self.0.drain(..self.0.len().saturating_sub(MOST_SHOWN));
    }

    pub fn ui(&mut self, ui: &Ui) {
        let now = ui.time();
        self.0.retain(|message| message.ends_at.is_none_or(|end| end > now));
        if self.0.is_empty() {
            return;
        }
        let area = Area::new(Id::unique("messages")).order(Order::Tooltip);
        area.anchor(Align2::CENTER_BOTTOM, vec2(0.0, -44.0)).show(ui.ctx(), |ui| {
            ui.set_max_width(620.0);
            self.0.retain(|message| message.ui(ui));
        });
    }
}

impl Message {
    /// Returns false once it is dismissed.
    fn ui(&self, ui: &mut Ui) -> bool {
        if let Some(end) = self.ends_at {
            ui.request_repaint_after_secs((end - ui.time()) as f32);
        }
        let (icon, color) = if self.ends_at.is_some() { Tone::Good } else { Tone::Error }.look(ui);
        let frame = widgets::card_frame(ui).stroke(Stroke::new(1.0, color)).shadow(ui.visuals().popup_shadow);
        let shown = frame.inner_margin(Margin::symmetric(12, 8)).show(ui, |ui| {
            ui.horizontal(|ui| {
                let (_, place) = ui.allocate_space(vec2(16.0, 16.0));
                widgets::paint_icon(ui, place.center(), icon, 16.0, color);
                ui.scope(|ui| {
                    ui.set_max_width(520.0);
                    ui.add(Label::new(&self.text).wrap());
                });
                !widgets::icon_button(ui, Icon::X, "Dismiss").clicked()
            })
        });
        shown.inner.inner
    }
}

/// Shows that files held over the window can be let go.
pub fn paint_drop_hint(ui: &Ui) {
    if ui.input(|input| !input.raw.hovered_files.is_empty()) {
        let (colors, rect) = (palette(ui), ui.content_rect().shrink(12.0));
        let painter = ui.layer_painter(LayerId::new(Order::Tooltip, Id::unique("drop")));
        painter.rect(
            rect,
            12,
            colors.chip.gamma_multiply(0.92),
            Stroke::new(2.0, colors.accent),
            StrokeKind::Inside,
        );
        painter.text(
            rect.center(),
            Align2::CENTER_CENTER,
            "Drop to open",
            theme::bold(theme::FIGURE),
            colors.chip_text,
        );
    }
}
