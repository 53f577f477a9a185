//! Boxes to type in and to tick.

use eframe::egui::{
    Align2, Color32, Context, CursorIcon, Id, Key, Margin, Modifiers, Pos2, Rect, Response, Role, Sense,
    Stroke, StrokeKind, TextEdit, Ui, Vec2, WidgetInfo, vec2,
};

use super::{Icon, one_line, paint_focus, paint_icon, scrolling};
use crate::model::Decimal;
use crate::ui::format;
use crate::ui::theme::{self, palette};

const TICK_BOX: f32 = 14.0;

/// One line of text. `label` is its name, and its hint while it is empty.
pub fn text_box(ui: &mut Ui, text: &mut String, label: &str, width: f32) -> Response {
    hinted_box(ui, text, label, label, width)
}

/// The same, with another hint.
pub fn hinted_box(ui: &mut Ui, text: &mut String, label: &str, hint: &str, width: f32) -> Response {
    let edit = TextEdit::singleline(text).id_salt(label).hint_text(hint.to_owned()).desired_width(width);
    ui.add(edit.margin(Margin::symmetric(10, 7)).align(Align2::LEFT_CENTER)).accessible_name(label)
}

/// Several lines of text, which scroll past `rows`.
pub fn text_area(ui: &mut Ui, text: &mut String, label: &str, rows: usize) -> Response {
    let edit = TextEdit::multiline(text).id_salt(label).hint_text(label.to_owned()).desired_rows(rows);
    let edit = edit.desired_width(f32::INFINITY).margin(Margin::symmetric(10, 7));
    scrolling(ui, rows as f32 * 16.0 + 20.0, |ui| ui.add(edit)).accessible_name(label)
}

/// Whether Enter was pressed in a box.
pub fn entered(response: &Response) -> bool {
    response.lost_focus() && response.ctx.input(|input| input.key_pressed(Key::Enter))
}

/// The same, where Enter is not to confirm the dialog around the box too.
pub fn take_enter(response: &Response) -> bool {
    response.lost_focus() && response.ctx.input_mut(|input| input.consume_key(Modifiers::NONE, Key::Enter))
}

/// A box the size of a chip, for a value inside a sentence. It shows `shown` until it is typed in, and
/// returns each new text that `parse` accepts. Other text is marked, and given up on leaving the box.
pub fn value_box<T>(ui: &mut Ui, label: &str, shown: &str, parse: impl Fn(&str) -> Option<T>) -> Option<T> {
    let id = ui.make_persistent_id(label);
    let had_focus = ui.memory(|memory| memory.has_focus(id));
    let typed = ui.data(|data| data.get_temp::<String>(id)).filter(|_| had_focus);
    let is_refused = typed.as_ref().is_some_and(|typed| parse(typed).is_none());
    let mut text = typed.unwrap_or_else(|| shown.to_owned());
    let ink = if is_refused { palette(ui).error } else { palette(ui).text };
    let width = one_line(ui, &text, theme::regular(theme::BODY), ink, 220.0).size().x.max(18.0) + 20.0;
    let edit = TextEdit::singleline(&mut text).id(id).text_color(ink).margin(Margin::symmetric(8, 3));
    let response = ui.add_sized(vec2(width.ceil(), theme::CHIP_HEIGHT), edit).accessible_name(label);
    let is_invited = take_invitation(ui);
    if is_invited {
        response.request_focus();
        response.scroll_to_me(None);
    }
    if is_invited || response.gained_focus() {
        select_all(&response, &text);
    }
    if response.has_focus() {
        ui.data_mut(|data| data.insert_temp(Id::NULL, LastValueBox(id)));
    }
    take_enter(&response);
    let parsed = response.changed().then(|| parse(&text)).flatten();
    ui.data_mut(|data| data.insert_temp(id, text));
    parsed
}

#[derive(Clone)]
struct LastValueBox(Id);

/// A card or a menu, and the last pass in which its box may take the keyboard.
#[derive(Clone)]
struct Invitation(Id, u64);

/// Whether the keyboard is in a [`value_box`], whose text is part of a rule and has no history of its own.
pub fn is_value_box_focused(ctx: &Context) -> bool {
    let last = ctx.data(|data| data.get_temp::<LastValueBox>(Id::NULL));
    last.is_some_and(|last| ctx.memory(|memory| memory.has_focus(last.0)))
}

/// Gives the keyboard to the first [`value_box`] of a card or menu that is about to appear.
pub fn focus_first_value_in(ctx: &Context, scope: Id) {
    // A menu takes a pass to open and another to be measured.
    let until = ctx.cumulative_pass_nr() + 4;
    ctx.data_mut(|data| data.insert_temp(Id::NULL, Invitation(scope, until)));
}

fn take_invitation(ui: &Ui) -> bool {
    let Some(Invitation(scope, until)) = ui.data(|data| data.get_temp(Id::NULL)) else { return false };
    let is_inside = ui.layer_id().id == scope || ui.stack().iter().any(|level| level.scope_id == scope);
    let takes = is_inside && ui.is_enabled() && !ui.is_sizing_pass() && ui.cumulative_pass_nr() <= until;
    if takes {
        ui.data_mut(|data| data.remove::<Invitation>(Id::NULL));
    }
    takes
}

/// Selects a box's text, so that typing replaces it.
pub fn select_all(response: &Response, text: &str) {
    use eframe::egui::text::{CCursor, CCursorRange};
    let mut state = TextEdit::load_state(&response.ctx, response.id).unwrap_or_default();
    state.cursor.set_char_range(Some(CCursorRange::two(CCursor::new(0), CCursor::new(text.chars().count()))));
    state.store(&response.ctx, response.id);
}

/// A [`value_box`] for a whole number within `range`. Returns whether it changed.
pub fn count_box<T>(ui: &mut Ui, label: &str, value: &mut T, range: std::ops::RangeInclusive<T>) -> bool
where
    T: Copy + PartialOrd + Into<u64> + std::str::FromStr,
{
    let parse = |text: &str| {
        let number = format::parse_number(text)?.trimmed(0);
        number.to_string().parse().ok().filter(|count| range.contains(count))
    };
    value_box(ui, label, &format::count((*value).into()), parse).map(|count| *value = count).is_some()
}

/// A [`value_box`] for 0 to 100, with `sign` after it.
pub fn percent_box(ui: &mut Ui, label: &str, percent: &mut Decimal, sign: &str) {
    let parse =
        |text: &str| format::parse_number(text).filter(|typed| (Decimal::ZERO..=100.into()).contains(typed));
    *percent = value_box(ui, label, &(format::number(*percent) + sign), parse).unwrap_or(*percent);
}

pub fn checkbox(ui: &mut Ui, ticked: &mut bool, label: &str) -> Response {
    let mut response = labelled_mark(ui, Role::CheckBox, *ticked, label);
    if response.clicked() {
        *ticked = !*ticked;
        response.mark_changed();
    }
    paint_tick_box(ui, response.rect.left_center() + vec2(TICK_BOX / 2.0, 0.0), *ticked);
    response
}

/// One of several options, of which `current` is the chosen one.
pub fn radio<T: PartialEq>(ui: &mut Ui, current: &mut T, option: T, label: &str) -> Response {
    let mut response = labelled_mark(ui, Role::RadioButton, *current == option, label);
    let (colors, center) = (palette(ui), response.rect.left_center() + vec2(TICK_BOX / 2.0, 0.0));
    if *current == option {
        ui.painter().circle_filled(center, TICK_BOX / 2.0, colors.accent);
        ui.painter().circle_filled(center, 2.8, colors.on_accent);
    } else {
        ui.painter().circle(center, TICK_BOX / 2.0 - 1.0, colors.surface, Stroke::new(1.0, colors.muted));
        if response.clicked() {
            *current = option;
            response.mark_changed();
        }
    }
    response
}

fn labelled_mark(ui: &mut Ui, role: Role, on: bool, label: &str) -> Response {
    let indent = TICK_BOX + 7.0;
    let room = (ui.max_rect().width() - indent).max(80.0);
    let galley = ui.painter().layout(label.to_owned(), theme::regular(theme::BODY), palette(ui).text, room);
    let (rect, response) = ui.allocate_exact_size(galley.size() + vec2(indent, 6.0), Sense::click());
    response.widget_info(|| WidgetInfo::selected(role, ui.is_enabled(), on, label));
    ui.painter().galley(rect.min + vec2(indent, 3.0), galley, Color32::PLACEHOLDER);
    paint_focus(ui, &response, rect);
    response.on_hover_cursor(CursorIcon::PointingHand)
}

pub fn paint_tick_box(ui: &Ui, center: Pos2, ticked: bool) {
    let (colors, rect) = (palette(ui), Rect::from_center_size(center, Vec2::splat(TICK_BOX)));
    if ticked {
        ui.painter().rect_filled(rect, 3, colors.accent);
        paint_icon(ui, center, Icon::Check, 11.0, colors.on_accent);
    } else {
        let border = Stroke::new(1.0, colors.control_border.lerp_to_gamma(colors.muted, 0.35));
        ui.painter().rect(rect, 3, colors.surface, border, StrokeKind::Inside);
    }
}

/// Gives a box the keyboard when it appears.
pub fn focus_at_first(ui: &Ui, response: &Response) {
    let (id, pass) = (response.id.with("drawn"), ui.cumulative_pass_nr());
    // A dialog's first pass only measures it, and nothing in that pass can take the keyboard.
    if ui.is_enabled() && !ui.is_sizing_pass() {
        let last = ui.data_mut(|data| data.get_temp_mut_or_default::<Option<u64>>(id).replace(pass));
        if last.is_none_or(|last| last + 1 < pass) {
            response.request_focus();
        }
    }
}

pub fn password_box(ui: &mut Ui, text: &mut String, label: &str) -> Response {
    let edit = TextEdit::singleline(text).id_salt(label).password(true).desired_width(f32::INFINITY);
    ui.add(edit.margin(Margin::symmetric(10, 7)).align(Align2::LEFT_CENTER)).accessible_name(label)
}
