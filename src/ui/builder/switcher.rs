//! The crowd's title, whose menu switches to any saved crowd or draft.

use eframe::egui::{Align, Layout, Ui};

use crate::model::{Definition, fold_case};
use crate::ui::command::Command;
use crate::ui::theme;
use crate::ui::view::View;
use crate::ui::widgets::{self, Button, Icon, Look, MenuItem};
use crate::ui::work::{CrowdDraft, Work};
use crate::words::rule_label;

/// With more crowds than this, the menu has a search box.
const SHORT_MENU: usize = 10;

pub fn title_ui(ui: &mut Ui, view: &View, work: &mut Work) {
    let library = &view.snapshot.library;
    let saved = work.saved_as.and_then(|id| library.crowd(id).ok());
    let name = &view.crowd_name;
    let (text, spoken) = match saved.is_some_and(|saved| !work.sheet.is(saved)) {
        true => (format!("• {name}"), format!("{name}, edited")),
        false => (name.clone(), name.clone()),
    };
    let title = Button::new(Look::Title, &text).caret().named("Crowd").spoken(&spoken);
    widgets::menu(ui, title, "switcher", 340.0, |ui| {
        let is_long = library.crowds.len() + work.drafts.len() > SHORT_MENU;
        let search = if is_long { widgets::menu_search(ui, "Search crowds") } else { String::new() };
        let is_sought = |name: &str| fold_case(name).contains(&*fold_case(&search));
        if search.is_empty() && widgets::menu_item(ui, Icon::Plus, "New crowd") {
            view.send(Command::SetCrowd(Default::default()));
        }
        widgets::scrolling(ui, widgets::MENU_HEIGHT, |ui| {
            saved_ui(ui, view, work, &is_sought);
            drafts_ui(ui, view, &mut work.drafts, &is_sought);
        });
    });
}

fn saved_ui(ui: &mut Ui, view: &View, work: &Work, is_sought: &dyn Fn(&str) -> bool) {
    let crowds = view.snapshot.library.crowds.iter().filter(|saved| is_sought(&saved.name));
    for (place, saved) in crowds.enumerate() {
        (place == 0).then(|| widgets::menu_section(ui, "Saved crowds"));
        let kind = if matches!(saved.definition, Definition::List(_)) { "list" } else { "" };
        let is_open = work.saved_as == Some(saved.id) && work.sheet.is(saved);
        if MenuItem::new(&saved.name).detail(kind).ticked(is_open).show(ui) {
            view.send(Command::OpenCrowd(saved.id));
        }
    }
}

fn drafts_ui(ui: &mut Ui, view: &View, drafts: &mut Vec<CrowdDraft>, is_sought: &dyn Fn(&str) -> bool) {
    let named = drafts.iter().enumerate().rev().map(|(place, draft)| (place, draft, draft_name(view, draft)));
    let mut discarded = None;
    for (shown, (place, draft, name)) in named.filter(|(.., name)| is_sought(name)).enumerate() {
        (shown == 0).then(|| widgets::menu_section(ui, "Drafts"));
        let size = [ui.available_width(), theme::ROW_HEIGHT].into();
        ui.allocate_ui_with_layout(size, Layout::right_to_left(Align::Center), |ui| {
            if widgets::icon_button(ui, Icon::X, &format!("Discard {name}")).clicked() {
                discarded = Some(place);
            }
            if MenuItem::new(&name).show(ui) {
                view.send(Command::OpenDraft(Box::new(draft.clone())));
            }
        });
    }
    discarded.map(|place| drafts.remove(place));
}

pub fn draft_name(view: &View, draft: &CrowdDraft) -> String {
    match draft.saved_as.and_then(|id| view.snapshot.library.crowd(id).ok()) {
        Some(saved) => format!("{}, edited", saved.name),
        None => widgets::sentence(rule_label(&draft.sheet.rule(), view.catalog(), None)),
    }
}
