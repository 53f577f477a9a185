//! Menus and the small editors that open under a chip. Unlike egui's own, they can open inside one another.

use eframe::egui::{
    Align, Align2, Id, LayerId, Layout, Order, Popup, PopupCloseBehavior, Response, Role, Ui, WidgetInfo,
    pos2, vec2,
};

use super::{
    Button, Icon, Look, is_menu_open, open_menu, paint_icon, paint_text, row, scrolling, section, text_box,
    with_open,
};
use crate::model::fold_case;
use crate::ui::job::Busy;
use crate::ui::theme::{self, palette};

pub const MENU_WIDTH: f32 = 230.0;
pub const MENU_HEIGHT: f32 = 380.0;
/// A menu with more options than this gets a search box.
const SHORT_MENU: usize = 12;
const MOST_OPTIONS_SHOWN: usize = 200;

/// Enter was pressed in a search box. The pass in which its results were all there, once they are.
#[derive(Clone, Default)]
struct TakeFirst(Option<u64>);

/// Shows `contents` under `anchor` from a click on it until a click elsewhere, Escape or `ui.close()`.
pub fn popup<R>(
    ui: &Ui,
    anchor: &Response,
    id: Id,
    width: f32,
    contents: impl FnOnce(&mut Ui) -> R,
) -> Option<R> {
    let was_open = is_menu_open(ui, id);
    let by_keyboard = id.with("by_keyboard");
    if anchor.clicked() && !was_open {
        open_menu(ui, id);
        let has_focus = anchor.has_focus();
        ui.data_mut(|data| data.insert_temp(by_keyboard, has_focus));
    }
    let from_here = with_open(ui, |open| {
        let at = open.iter().position(|(menu, _)| *menu == id)?;
        Some(Vec::from_iter(open[at..].iter().map(|(menu, _)| LayerId::new(Order::Foreground, *menu))))
    })?;
    let press = ui.input(|input| input.pointer.interact_pos().filter(|_| input.pointer.any_pressed()));
    let pressed_elsewhere = press.is_some_and(|at| {
        !anchor.rect.contains(at) && ui.layer_id_at(at).is_none_or(|layer| !from_here.contains(&layer))
    });
    let mut stays_open = !(was_open && (anchor.clicked() || pressed_elsewhere));
    // A click on a dialog lifts it over any menu that it has ever shown.
    if from_here.len() == 1 {
        ui.move_to_top(from_here[0]);
    }
    // It stays under the pointer while what is ticked in it moves its button.
    let place = ui.data_mut(|data| *data.get_temp_mut_or(id.with("place"), anchor.rect));
    let shown = Popup::from_response(anchor)
        .anchor(place)
        .id(id)
        .accessible_name("Menu")
        .open_bool(&mut stays_open)
        .close_behavior(PopupCloseBehavior::IgnoreClicks)
        .layout(Layout::top_down(Align::Min))
        .gap(4.0)
        .width(width)
        .show(|ui| {
            ui.set_width(width);
            ui.spacing_mut().item_spacing = vec2(6.0, 0.0);
            ui.spacing_mut().scroll.floating_allocated_width = 8.0;
            contents(ui)
        });
    let pass = ui.cumulative_pass_nr();
    with_open(ui, |open| match open.iter().position(|(menu, _)| *menu == id) {
        Some(at) if stays_open => open[at].1 = pass,
        Some(at) => open.truncate(at),
        None => {}
    });
    if !stays_open && press.is_none() && ui.data(|data| data.get_temp(by_keyboard)) == Some(true) {
        anchor.request_focus();
    }
    shown.map(|shown| shown.inner)
}

/// A chip that shows `text` and opens a menu. `name` says what it chooses, and is unique in its `ui`.
pub fn chip_menu<R>(ui: &mut Ui, name: &str, text: &str, contents: impl FnOnce(&mut Ui) -> R) -> Option<R> {
    menu(ui, Button::new(Look::Chip, text).caret().named(name), name, MENU_WIDTH, contents)
}

/// Any button with a menu under it. `name` is unique in its `ui`.
pub fn menu<R>(
    ui: &mut Ui,
    button: Button,
    name: &str,
    width: f32,
    contents: impl FnOnce(&mut Ui) -> R,
) -> Option<R> {
    let anchor = ui.add(button);
    popup(ui, &anchor, ui.make_persistent_id(name), width, contents)
}

/// A chip that chooses among labelled options. Returns whether the choice changed.
pub fn choice<T: PartialEq + Clone>(
    ui: &mut Ui,
    name: &str,
    current: &mut T,
    options: impl IntoIterator<Item = (T, impl Into<String>)>,
) -> bool {
    let options = Vec::from_iter(options.into_iter().map(|(value, label)| (value, label.into())));
    let text = options.iter().find(|(value, _)| value == current).map_or("Choose", |(_, label)| label);
    let longest = options.iter().map(|(_, label)| label).max_by_key(|label| label.len());
    let width = longest.map_or(0.0, |label| super::text_width(ui, label, theme::regular(theme::BODY)) + 44.0);

    let (button, width) =
        (Button::new(Look::Chip, text).caret().named(name), width.clamp(MENU_WIDTH, 2.0 * MENU_WIDTH));

    let picked = menu(ui, button, name, width, |ui| option_list(ui, &options, Some(current))).flatten();

    picked.filter(|picked| picked != current).map(|picked| *current = picked).is_some()
}

/// A menu's items, with a search box where they are many. Returns the one clicked.
pub fn option_list<T: PartialEq + Clone>(
    ui: &mut Ui,
    options: &[(T, String)],
    current: Option<&T>,
) -> Option<T> {
    let search = if options.len() > SHORT_MENU { menu_search(ui, "Search") } else { String::new() };
    items_ui(ui, holding(options, &search), current)
}

/// The same, where a search also finds items that are not listed.
pub fn option_list_finding<T: PartialEq + Clone>(
    ui: &mut Ui,
    options: &[(T, String)],
    find: impl FnOnce(&str) -> Vec<(T, String)>,
) -> Option<T> {
    let search = menu_search(ui, "Search");
    let more = if search.is_empty() { Vec::new() } else { find(&search) };
    items_ui(ui, holding(options, &search).chain(&more), None)
}

fn holding<'a, T>(options: &'a [(T, String)], search: &'a str) -> impl Iterator<Item = &'a (T, String)> {
    let search = fold_case(search);
    options.iter().filter(move |(_, label)| fold_case(label).contains(&*search))
}

fn items_ui<'a, T: PartialEq + Clone + 'a>(
    ui: &mut Ui,
    items: impl Iterator<Item = &'a (T, String)>,
    current: Option<&T>,
) -> Option<T> {
    scrolling(ui, MENU_HEIGHT, |ui| {
        let mut found = items.peekable();
        found.peek().is_none().then(|| menu_note(ui, "Nothing here has that in its name."));
        let mut picked = None;
        for (value, label) in found.take(MOST_OPTIONS_SHOWN) {
            if MenuItem::new(label).ticked(Some(value) == current).show(ui) {
                picked = Some(value.clone());
            }
        }
        picked
    })
}

/// The search box at the top of a menu. It starts empty and has the keyboard each time the menu opens.
pub fn menu_search(ui: &mut Ui, hint: &str) -> String {
    let id = ui.make_persistent_id(hint);
    let (mut text, passes): (String, u8) =
        ui.data(|data| data.get_temp(id)).filter(|_| !ui.is_sizing_pass()).unwrap_or_default();
    let response = text_box(ui, &mut text, hint, ui.available_width());
    if passes == 1 {
        response.request_focus();
    }
    take_first_on_enter(ui, &response, &text);
    ui.add_space(4.0);
    ui.data_mut(|data| data.insert_temp(id, (text.clone(), passes.saturating_add(1))));
    text.trim().to_owned()
}

/// Makes Enter in a search box choose the first result under it, once the results are those of its text.
pub fn take_first_on_enter(ui: &Ui, search: &Response, text: &str) {
    let (id, pass) = (ui.layer_id().id, ui.cumulative_pass_nr());
    if super::take_enter(search) && !text.trim().is_empty() {
        ui.data_mut(|data| data.insert_temp(id, TakeFirst(None)));
        return ui.request_repaint();
    }
    let is_answered = !Busy::any(ui);
    ui.data_mut(|data| match data.get_temp::<TakeFirst>(id) {
        Some(TakeFirst(None)) if is_answered => _ = data.insert_temp(id, TakeFirst(Some(pass))),
        Some(TakeFirst(Some(_))) => data.remove::<TakeFirst>(id),
        _ => {}
    });
}

/// Whether Enter has chosen the caller, as the first result of a search.
pub fn is_taken_as_first(ui: &Ui) -> bool {
    let (id, pass) = (ui.layer_id().id, ui.cumulative_pass_nr());
    let is_due = ui.data(|data| data.get_temp::<TakeFirst>(id)).is_some_and(|due| due.0 == Some(pass));
    if is_due {
        ui.data_mut(|data| data.remove::<TakeFirst>(id));
    }
    is_due
}

#[derive(Default)]
pub struct MenuItem<'a> {
    text: &'a str,
    detail: &'a str,
    icon: Option<Icon>,
    ticked: bool,
}

impl<'a> MenuItem<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, ..Self::default() }
    }

    /// Muted text at the right, such as a shortcut.
    pub fn detail(self, detail: &'a str) -> Self {
        Self { detail, ..self }
    }

    pub fn icon(self, icon: Icon) -> Self {
        Self { icon: Some(icon), ..self }
    }

    pub fn ticked(self, ticked: bool) -> Self {
        Self { ticked, ..self }
    }

    /// Whether it was clicked, which closes its menu.
    pub fn show(self, ui: &mut Ui) -> bool {
        let (colors, enabled) = (palette(ui), ui.is_enabled());
        let response = row(ui, || WidgetInfo::selected(Role::MenuItem, enabled, self.ticked, self.text));
        let mut rect = response.rect.shrink2(vec2(6.0, 0.0));
        if let Some(icon) = self.icon {
            paint_icon(ui, pos2(rect.left() + 7.0, rect.center().y), icon, 14.0, colors.muted);
            rect.min.x += 22.0;
        }
        if self.ticked {
            paint_icon(ui, pos2(rect.right() - 6.0, rect.center().y), Icon::Check, 14.0, colors.link);
            rect.max.x -= 18.0;
        }
        let (small, right_half) = (theme::regular(theme::SMALL), rect.with_min_x(rect.center().x - 10.0));
        let detail = paint_text(ui, right_half, Align2::RIGHT_CENTER, self.detail, small, colors.muted);
        let ink = if self.ticked { colors.link } else { colors.text };
        paint_text(
            ui,
            rect.with_max_x(detail.left() - 4.0),
            Align2::LEFT_CENTER,
            self.text,
            theme::regular(theme::BODY),
            ink,
        );
        let is_chosen = response.clicked() || is_taken_as_first(ui);
        if is_chosen {
            ui.close();
        }
        is_chosen
    }
}

/// Whether the item was clicked, which closes its menu.
pub fn menu_item(ui: &mut Ui, icon: Icon, text: &str) -> bool {
    MenuItem::new(text).icon(icon).show(ui)
}

pub fn menu_section(ui: &mut Ui, title: &str) {
    ui.add_space(4.0);
    ui.horizontal(|ui| {
        ui.add_space(6.0);
        section(ui, title);
    });
}

/// A remark at the foot of a menu, in line with its items.
pub fn menu_note(ui: &mut Ui, text: impl Into<String>) {
    eframe::egui::Frame::new().inner_margin(6).show(ui, |ui| super::note(ui, text));
}

pub fn menu_separator(ui: &mut Ui) {
    ui.add(eframe::egui::Separator::default().spacing(9.0));
}

/// A menu in two steps. Shows `first` until it gives a choice, which does not close the menu; from then on
/// returns that choice, for the caller to show the second step.
pub fn two_steps<T: Clone + Send + Sync + 'static>(
    ui: &mut Ui,
    first: impl FnOnce(&mut Ui) -> Option<T>,
) -> Option<T> {
    let id = ui.make_persistent_id("first_step");
    let kept = ui.data(|data| data.get_temp::<Option<T>>(id)).flatten().filter(|_| !ui.is_sizing_pass());
    let choice = match kept {
        Some(_) if ui.add(Button::new(Look::Quiet, "Back").icon(Icon::ArrowLeft)).clicked() => None,
        Some(choice) => Some(choice),
        None => ui.scope_builder(eframe::egui::UiBuilder::new().closable(), first).inner,
    };
    ui.data_mut(|data| data.insert_temp(id, choice.clone()));
    choice
}
