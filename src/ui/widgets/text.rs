//! Text in the theme's sizes and colours.

use std::sync::Arc;

use eframe::egui::text::{LayoutJob, TextWrapping};
use eframe::egui::{
    Align2, Color32, FontId, Galley, Label, Pos2, Rect, Response, RichText, Role, Sense, Ui, WidgetInfo, vec2,
};

use super::Icon;
use crate::ui::theme::{self, palette};

pub fn heading(ui: &mut Ui, text: impl Into<String>) -> Response {
    ui.label(RichText::new(text).font(theme::bold(theme::HEADING)))
}

/// Bold, at the size of the body: a card's title.
pub fn strong(ui: &mut Ui, text: impl Into<String>) -> Response {
    ui.label(RichText::new(text).font(theme::bold(theme::BODY)))
}

pub fn muted(ui: &mut Ui, text: impl Into<String>) -> Response {
    ui.label(RichText::new(text).color(palette(ui).muted))
}

/// Small and muted.
pub fn note(ui: &mut Ui, text: impl Into<String>) -> Response {
    ui.label(RichText::new(text).size(theme::SMALL).color(palette(ui).muted))
}

/// The capitals above a part of a list.
pub fn section(ui: &mut Ui, text: &str) -> Response {
    let text = RichText::new(text.to_uppercase()).font(theme::bold(11.0)).extra_letter_spacing(0.4);
    ui.add(Label::new(text.color(palette(ui).muted)).truncate())
}

/// One line, cut short with an ellipsis at `width`.
pub fn one_line(ui: &Ui, text: &str, font: FontId, color: Color32, width: f32) -> Arc<Galley> {
    const MOST_SHOWN: usize = 400;
    let mut job = LayoutJob::simple_singleline(text.chars().take(MOST_SHOWN).collect(), font, color);
    job.wrap = TextWrapping::truncate_at_width(width.max(1.0));
    ui.painter().layout_job(job)
}

/// The width that a text has on one line.
pub fn text_width(ui: &Ui, text: &str, font: FontId) -> f32 {
    one_line(ui, text, font, Color32::PLACEHOLDER, f32::INFINITY).size().x.ceil()
}

/// The small font, or one a little smaller where that lets `text` fit in `width`.
pub fn small_to_fit(ui: &Ui, text: &str, width: f32) -> FontId {
    const SMALLEST: f32 = 9.0;
    let size = theme::SMALL * (width - 1.0) / text_width(ui, text, theme::regular(theme::SMALL)).max(1.0);
    theme::regular(((2.0 * size).floor() / 2.0).clamp(SMALLEST, theme::SMALL))
}

/// Paints one line inside `rect`, and returns where it went.
pub fn paint_text(ui: &Ui, rect: Rect, align: Align2, text: &str, font: FontId, color: Color32) -> Rect {
    let galley = one_line(ui, text, font, color, rect.width());
    let place = align.align_size_within_rect(galley.size(), rect);
    ui.painter().galley(place.min, galley, color);
    place
}

pub fn paint_icon(ui: &Ui, center: Pos2, icon: Icon, size: f32, color: Color32) {
    let glyph = ui.painter().layout_no_wrap(icon.unicode().to_string(), theme::regular(size), color);
    // By its ink, since an icon stands on the baseline like a letter.
    ui.painter().galley(center - glyph.mesh_bounds.center().to_vec2(), glyph, color);
}

/// Tells screen readers what is painted in `rect`.
pub fn describe(ui: &Ui, rect: Rect, text: &str) {
    let id = ui.auto_id_with((text, rect.left() as i32, rect.top() as i32));
    ui.interact(rect, id, Sense::hover()).widget_info(|| WidgetInfo::labeled(Role::Label, true, text));
}

/// A message as a sentence: errors start in lower case, to suit the command line.
pub fn sentence(message: impl ToString) -> String {
    crate::words::capitalized(&message.to_string())
}

/// Text between chips, as high as they are.
pub fn word(ui: &mut Ui, text: &str) -> Response {
    word_in(ui, text, theme::regular(theme::BODY), palette(ui).text)
}

/// The same, muted.
pub fn lead(ui: &mut Ui, text: &str) {
    word_in(ui, text, theme::regular(theme::BODY), palette(ui).muted);
}

pub fn word_in(ui: &mut Ui, text: &str, font: FontId, color: Color32) -> Response {
    let galley = one_line(ui, text, font, color, ui.max_rect().width());
    let (rect, response) = ui.allocate_exact_size(vec2(galley.size().x, theme::CHIP_HEIGHT), Sense::hover());
    response.widget_info(|| WidgetInfo::labeled(Role::Label, true, text));
    ui.painter().galley(Align2::LEFT_CENTER.align_size_within_rect(galley.size(), rect).min, galley, color);
    response
}

/// A sentence of words and chips, which wraps.
pub fn chips<R>(ui: &mut Ui, contents: impl FnOnce(&mut Ui) -> R) -> R {
    let shown = ui.horizontal_wrapped(|ui| {
        ui.spacing_mut().item_spacing = vec2(6.0, 4.0);
        contents(ui)
    });
    shown.inner
}

/// A line of its own in a sentence, whose chips have ids of their own.
pub fn within<R>(ui: &mut Ui, name: &str, contents: impl FnOnce(&mut Ui) -> R) -> R {
    ui.end_row();
    let size = vec2(ui.max_rect().width(), theme::CHIP_HEIGHT);
    let shown = ui.allocate_ui(size, |ui| ui.push_id(name, |ui| chips(ui, contents)).inner).inner;
    ui.end_row();
    shown
}

/// Says whether figures of a linked project are exact.
pub fn source_note(ui: &mut Ui, source: &str, is_exact: bool) -> Response {
    let color = if is_exact { palette(ui).good } else { palette(ui).warning };
    ui.label(RichText::new(source).size(theme::SMALL).color(color))
}
