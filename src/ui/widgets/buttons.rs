//! Buttons, chips, links and tabs.

use eframe::egui::response::Flags;
use eframe::egui::{
    Color32, CursorIcon, Key, Rect, Response, Role, Sense, Shape, Stroke, StrokeKind, Ui, Widget, WidgetInfo,
    pos2, vec2,
};

use super::{Icon, is_any_menu_open, one_line, paint_icon};
use crate::ui::theme::{self, palette};

const ICON_SIZE: f32 = 14.0;
const CARET_WIDTH: f32 = 11.0;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Look {
    Plain,
    /// The one thing that a screen is for.
    Primary,
    Danger,
    /// A part of a sentence that can be changed.
    Chip,
    Link,
    /// Muted, with no frame until it is pointed at.
    Quiet,
    /// A heading, with no frame until it is pointed at.
    Title,
}

/// Any of the window's buttons. The functions below are its usual forms.
pub struct Button<'a> {
    text: &'a str,
    look: Look,
    icon: Option<Icon>,
    icon_only: bool,
    caret: bool,
    small: bool,
    name: Option<&'a str>,
    spoken: Option<&'a str>,
}

impl<'a> Button<'a> {
    pub fn new(look: Look, text: &'a str) -> Self {
        Self {
            text,
            look,
            icon: None,
            icon_only: false,
            caret: false,
            small: false,
            name: None,
            spoken: None,
        }
    }

    pub fn icon(self, icon: Icon) -> Self {
        Self { icon: Some(icon), ..self }
    }

    /// Shows the icon alone; the text becomes its tooltip.
    pub fn only(self, icon: Icon) -> Self {
        Self { icon: Some(icon), icon_only: true, ..self }
    }

    /// Marks it as opening a menu.
    pub fn caret(self) -> Self {
        Self { caret: true, ..self }
    }

    pub fn small(self) -> Self {
        Self { small: true, ..self }
    }

    /// What it chooses. Screen readers say "name: text".
    pub fn named(self, name: &'a str) -> Self {
        Self { name: Some(name), ..self }
    }

    /// What screen readers say in place of a text that leans on the words around it.
    pub fn spoken(self, text: &'a str) -> Self {
        Self { spoken: Some(text), ..self }
    }

    /// Its fill, border and ink.
    fn colors(&self, ui: &Ui, hovered: bool) -> (Color32, Color32, Color32) {
        let (colors, none) = (palette(ui), Color32::TRANSPARENT);
        let tinted = |fill: Color32, by| if hovered { fill.lerp_to_gamma(by, 0.12) } else { fill };
        match self.look {
            Look::Plain if hovered => (colors.hover, colors.control_border, colors.text),
            Look::Plain => (colors.surface, colors.control_border, colors.text),
            Look::Primary => (tinted(colors.accent, colors.text), none, colors.on_accent),
            Look::Danger => (tinted(colors.error, colors.text), none, colors.surface),
            Look::Chip => (tinted(colors.chip, colors.accent), none, colors.chip_text),
            Look::Link => (none, none, colors.link),
            Look::Quiet | Look::Title if hovered => (colors.hover, none, colors.text),
            Look::Title => (none, none, colors.text),
            Look::Quiet => (none, none, colors.muted),
        }
    }
}

impl Widget for Button<'_> {
    fn ui(self, ui: &mut Ui) -> Response {
        let (height, padding) = match self.look {
            Look::Plain | Look::Primary | Look::Danger if !self.small => (theme::BUTTON_HEIGHT, 11.0),
            Look::Link => (theme::CHIP_HEIGHT, 0.0),
            Look::Quiet => (theme::CHIP_HEIGHT, 4.0),
            Look::Title => (theme::BUTTON_HEIGHT, 4.0),
            _ => (theme::CHIP_HEIGHT, 7.0),
        };
        let size = if self.small { theme::SMALL } else { theme::BODY };
        let font = match self.look {
            Look::Primary | Look::Danger => theme::bold(size),
            Look::Title => theme::bold(theme::HEADING),
            _ => theme::regular(size),
        };
        let icon_width = if self.icon.is_some() { ICON_SIZE + 6.0 } else { 0.0 };
        let around = 2.0 * padding + icon_width + if self.caret { CARET_WIDTH } else { 0.0 };
        let room = if self.look == Look::Title { ui.available_width() } else { ui.max_rect().width() };
        let room = (room - around).clamp(60.0, 420.0);
        let galley = one_line(ui, self.text, font, Color32::PLACEHOLDER, room);
        let width = if self.icon_only { height.max(2.0 * padding + 12.0) } else { galley.size().x + around };
        let (rect, mut response) = ui.allocate_exact_size(vec2(width.ceil(), height), Sense::click());
        if self.look == Look::Primary && is_confirmed_by_enter(ui) && response.enabled() {
            response.flags.insert(Flags::FAKE_PRIMARY_CLICKED);
        }
        response.widget_info(|| {
            let text = self.spoken.unwrap_or(self.text);
            let label = self.name.map_or(text.to_owned(), |name| format!("{name}: {text}"));
            WidgetInfo::labeled(Role::Button, ui.is_enabled(), label)
        });

        let (fill, border, ink) = self.colors(ui, response.hovered());
        let radius = if self.look == Look::Chip { 5 } else { theme::CONTROL_RADIUS };
        ui.painter().rect(rect, radius, fill, Stroke::new(1.0, border), StrokeKind::Inside);
        if let Some(icon) = self.icon {
            let x = if self.icon_only { rect.center().x } else { rect.left() + padding + ICON_SIZE / 2.0 };
            paint_icon(ui, pos2(x, rect.center().y), icon, ICON_SIZE, ink);
        }
        let is_hidden = self.icon_only || galley.elided;
        if !self.icon_only {
            let start = pos2(rect.left() + padding + icon_width, rect.center().y - galley.size().y / 2.0);
            if self.look == Look::Link && response.hovered() {
                ui.painter().hline(rect.x_range(), start.y + galley.size().y, Stroke::new(1.0, ink));
            }
            ui.painter().galley(start, galley, ink);
        }
        if self.caret {
            paint_caret(ui, pos2(rect.right() - padding - 3.0, rect.center().y + 0.5), true, ink);
        }
        paint_focus(ui, &response, rect);
        let response = response.on_hover_cursor(CursorIcon::PointingHand);
        if is_hidden { response.on_hover_text(self.text) } else { response }
    }
}

/// Enter presses a dialog's main button, unless a menu or a control has the keyboard.
fn is_confirmed_by_enter(ui: &Ui) -> bool {
    let is_free =
        ui.memory(|memory| memory.top_modal_layer() == Some(ui.layer_id()) && memory.focused().is_none());
    is_free && !is_any_menu_open(ui) && ui.input(|input| input.key_pressed(Key::Enter))
}

pub fn button(ui: &mut Ui, text: &str) -> Response {
    ui.add(Button::new(Look::Plain, text))
}

pub fn primary_button(ui: &mut Ui, text: &str) -> Response {
    ui.add(Button::new(Look::Primary, text))
}

pub fn link(ui: &mut Ui, text: &str) -> Response {
    ui.add(Button::new(Look::Link, text))
}

pub fn chip(ui: &mut Ui, text: &str) -> Response {
    ui.add(Button::new(Look::Chip, text))
}

/// A small icon with no frame, for the corner of a card.
pub fn icon_button(ui: &mut Ui, icon: Icon, label: &str) -> Response {
    ui.add(Button::new(Look::Quiet, label).only(icon))
}

pub fn tab(ui: &mut Ui, text: &str, selected: bool) -> Response {
    let colors = palette(ui);
    let font = if selected { theme::bold(theme::BODY) } else { theme::regular(theme::BODY) };
    let galley = one_line(ui, text, font, Color32::PLACEHOLDER, f32::INFINITY);
    let (rect, response) = ui.allocate_exact_size(vec2(galley.size().x, 32.0), Sense::click());
    response.widget_info(|| WidgetInfo::selected(Role::Tab, true, selected, text));
    let ink = if selected || response.hovered() { colors.text } else { colors.muted };
    ui.painter().galley(rect.left_center() - vec2(0.0, galley.size().y / 2.0 + 1.0), galley, ink);
    if selected {
        ui.painter().rect_filled(rect.with_min_y(rect.bottom() - 2.0), 0, colors.accent);
    }
    paint_focus(ui, &response, rect);
    response.on_hover_cursor(CursorIcon::PointingHand)
}

/// A small triangle that points down, or else right.
pub fn paint_caret(ui: &Ui, center: eframe::egui::Pos2, down: bool, color: Color32) {
    let corners = [vec2(-3.2, -2.5), vec2(3.2, -2.5), vec2(0.0, 3.0)];
    let corners = corners.map(|corner| center + if down { corner } else { vec2(corner.y, -corner.x) });
    ui.painter().add(Shape::convex_polygon(corners.to_vec(), color, Stroke::NONE));
}

/// The ring around whatever has the keyboard, which is also brought into view.
pub fn paint_focus(ui: &Ui, response: &Response, rect: Rect) {
    if response.gained_focus() {
        response.scroll_to_me(None);
    }
    if response.has_focus() {
        let ring = Stroke::new(2.0, palette(ui).accent_soft);
        ui.painter().rect_stroke(rect, theme::CONTROL_RADIUS, ring, StrokeKind::Outside);
    }
}
