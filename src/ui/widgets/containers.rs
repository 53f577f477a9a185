//! Cards, notices, dialogs and rows.

use eframe::egui::{
    Align, Color32, CursorIcon, Frame, Id, InnerResponse, Key, Label, Layout, Margin, Modal, Modifiers, Rect,
    Response, RichText, Role, ScrollArea, Sense, Sides, Stroke, Ui, WidgetInfo, vec2,
};

use super::{Icon, heading, icon_button, is_any_menu_open, paint_focus, paint_icon, sentence};
use crate::model::Progress;
use crate::ui::theme::{self, palette};

pub fn card_frame(ui: &Ui) -> Frame {
    let colors = palette(ui);
    Frame::new()
        .fill(colors.surface)
        .stroke(Stroke::new(1.0, colors.border))
        .corner_radius(theme::CARD_RADIUS)
        .inner_margin(Margin::same(12))
}

/// A card as wide as there is room.
pub fn card<R>(ui: &mut Ui, contents: impl FnOnce(&mut Ui) -> R) -> InnerResponse<R> {
    card_frame(ui).show(ui, |ui| {
        ui.set_width(ui.available_width());
        ui.with_layout(Layout::top_down(Align::Min), contents).inner
    })
}

/// One line with things at both ends. The right is laid out first, from right to left.
pub fn sides<L, R>(ui: &mut Ui, left: impl FnOnce(&mut Ui) -> L, right: impl FnOnce(&mut Ui) -> R) -> (L, R) {
    Sides::new().height(theme::CHIP_HEIGHT).shrink_left().truncate().show(ui, left, right)
}

/// A clickable line of a list, as wide as there is room, for the caller to paint on.
pub fn row(ui: &mut Ui, info: impl Fn() -> WidgetInfo) -> Response {
    let (rect, response) =
        ui.allocate_exact_size(vec2(ui.available_width(), theme::ROW_HEIGHT), Sense::click());
    response.widget_info(info);
    if response.hovered() {
        ui.painter().rect_filled(rect.expand2(vec2(4.0, 0.0)), 5, palette(ui).hover);
    }
    paint_focus(ui, &response, rect);
    response.on_hover_cursor(CursorIcon::PointingHand)
}

/// A bar that fills `share` of `rect`, and stays visible for any share above nothing.
pub fn paint_bar(ui: &Ui, rect: Rect, share: f32, color: Color32) {
    if share > 0.0 {
        let width = (rect.width() * share.min(1.0)).max(3.0);
        ui.painter().rect_filled(rect.with_max_x(rect.left() + width), 3, color);
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tone {
    Info,
    Good,
    Warning,
    Error,
}

impl Tone {
    pub fn look(self, ui: &Ui) -> (Icon, Color32) {
        let colors = palette(ui);
        match self {
            Self::Info => (Icon::Info, colors.link),
            Self::Good => (Icon::CircleCheck, colors.good),
            Self::Warning => (Icon::TriangleAlert, colors.warning),
            Self::Error => (Icon::CircleAlert, colors.error),
        }
    }
}

/// A tinted box with a message, such as an error.
pub fn notice(ui: &mut Ui, tone: Tone, message: impl ToString) -> Response {
    let (icon, color) = tone.look(ui);
    let frame = Frame::new().fill(color.gamma_multiply(0.09)).corner_radius(theme::CONTROL_RADIUS);
    let shown = frame.inner_margin(Margin::symmetric(9, 7)).show(ui, |ui| {
        ui.set_width(ui.available_width());
        ui.horizontal_top(|ui| {
            let (rect, _) = ui.allocate_exact_size(vec2(14.0, 16.0), Sense::hover());
            paint_icon(ui, rect.center(), icon, 14.0, color);
            ui.add(Label::new(RichText::new(sentence(message)).size(12.5)).wrap());
        });
    });
    shown.response
}

/// Follows work in progress, and keeps the window repainting while it is shown.
pub fn progress_bar(ui: &mut Ui, progress: &Progress) {
    let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), 6.0), Sense::hover());
    response.widget_info(|| WidgetInfo::labeled(Role::ProgressIndicator, true, "Working"));
    ui.painter().rect_filled(rect, 3, palette(ui).track);
    let sweep = (ui.time() * 2.5).sin() as f32 * 0.5 + 0.5;
    let (start, share) = progress.fraction().map_or((sweep * 0.75, 0.25), |done| (0.0, done));
    paint_bar(ui, rect.translate(vec2(start * rect.width(), 0.0)), share, palette(ui).accent);
    // Seldom, since without a graphics card each frame takes time from the work itself.
    ui.request_repaint_after_secs(if progress.fraction().is_some() { 0.2 } else { 0.08 });
}

/// A dialog in the middle of the window. Returns false once it is closed: by its cross, by Escape or by
/// `ui.close()`. A click beside it does not close it, since that would lose what was typed.
pub fn modal(ui: &Ui, title: &str, width: f32, contents: impl FnOnce(&mut Ui)) -> bool {
    let escape_is_taken = is_any_menu_open(ui);
    let frame = card_frame(ui).inner_margin(20).corner_radius(12).shadow(ui.visuals().popup_shadow);
    let dialog = Modal::new(Id::unique(("dialog", title))).frame(frame);
    let shown = dialog.backdrop_color(palette(ui).backdrop).show(ui.ctx(), |ui| {
        ui.set_width(width.min(ui.content_rect().width() - 72.0));
        ui.set_max_height(ui.content_rect().height() - 72.0);
        ui.spacing_mut().item_spacing.y = theme::GAP;
        if sides(ui, |ui| heading(ui, title), |ui| icon_button(ui, Icon::X, "Close")).1.clicked() {
            ui.close();
        }
        ui.add_space(2.0);
        contents(ui);
    });
    let escaped = shown.is_top_modal
        && !escape_is_taken
        && ui.input_mut(|input| input.consume_key(Modifiers::NONE, Key::Escape));
    !(escaped || shown.response.should_close())
}

/// A dialog's last line. Buttons go in from the right, so add the main one first.
pub fn dialog_buttons<R>(ui: &mut Ui, contents: impl FnOnce(&mut Ui) -> R) -> R {
    ui.add_space(6.0);
    let size = vec2(ui.available_width(), theme::BUTTON_HEIGHT);
    ui.allocate_ui_with_layout(size, Layout::right_to_left(Align::Center), contents).inner
}

/// Grows with its contents up to `height`, then scrolls. It suits menus and dialogs, which have no height of
/// their own.
pub fn scrolling<R>(ui: &mut Ui, height: f32, contents: impl FnOnce(&mut Ui) -> R) -> R {
    let area = ScrollArea::vertical().max_height(height).min_scrolled_height(height);
    area.auto_shrink([false, true]).show(ui, contents).inner
}
