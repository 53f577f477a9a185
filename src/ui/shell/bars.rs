//! The top bar and the status bar.

use eframe::egui::gui_zoom::{self, kb_shortcuts};
use eframe::egui::{Align, Frame, Layout, Margin, Panel, RichText, Ui};

use super::{Action, Screen};
use crate::analysis::Count;
use crate::model::{Day, Rule, TableKind};
use crate::ui::format;
use crate::ui::places::{Appearance, Settings, project_name};
use crate::ui::theme::{self, palette};
use crate::ui::view::View;
use crate::ui::widgets::{self, Button, Icon, Look, MenuItem, Tone};
use crate::ui::work::Saving;

pub struct TopBar<'a> {
    pub view: &'a View<'a>,
    pub screen: &'a mut Screen,
    pub settings: &'a Settings,
    pub as_of: &'a mut Option<Day>,
    pub can_undo: bool,
    pub can_redo: bool,
    pub actions: &'a mut Vec<Action>,
}

fn bar_ui(ui: &mut Ui, panel: Panel, height: f32, contents: impl FnOnce(&mut Ui)) {
    let frame = Frame::new().fill(palette(ui).surface).inner_margin(Margin::symmetric(14, 0));
    panel.exact_size(height).resizable(false).frame(frame).show(ui, |ui| ui.horizontal_centered(contents));
}

impl TopBar<'_> {
    pub fn ui(mut self, ui: &mut Ui) {
        bar_ui(ui, Panel::top("top_bar"), 48.0, |ui| {
            ui.spacing_mut().item_spacing.x = 10.0;
            widgets::heading(ui, "Crowdlens");
            let name = project_name(self.view.project.path());
            let button = Button::new(Look::Quiet, &name).caret().named("Project");
            widgets::menu(ui, button, "project", 260.0, |ui| self.menu_ui(ui));
            if widgets::button(ui, "Import…").clicked() {
                self.actions.push(Action::Import);
            }
            for (screen, name) in
                [(Screen::Data, "Data"), (Screen::Boards, "Boards"), (Screen::Exports, "Exports")]
            {
                let is_shown = *self.screen == screen;
                let back = Button::new(Look::Plain, "Back to the crowd").icon(Icon::ArrowLeft);
                if ui.add(if is_shown { back } else { Button::new(Look::Plain, name) }).clicked() {
                    *self.screen = if is_shown { Screen::Crowd } else { screen };
                }
            }
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| self.right_ui(ui));
        });
    }

    fn right_ui(&mut self, ui: &mut Ui) {
        let count = Count(self.view.crowd.clone());
        let size = self
            .view
            .ask_with("crowd_size", count, |scope, count| scope.first_of_many().ask(count))
            .get()
            .copied();
        // Only the dialog knows how many will go once the barred are left out.
        let size = size.filter(|_| {
            self.view.snapshot.library.campaigns.never_contact.is_none() && self.view.sample().is_none()
        });
        let label = size.map_or("Export…".to_owned(), |users| format!("Export {}…", format::users(users)));
        if widgets::primary_button(ui, &label).clicked() {
            self.actions.push(Action::Export);
        }
        for (action, enabled) in
            [(Action::Find, true), (Action::Redo, self.can_redo), (Action::Undo, self.can_undo)]
        {
            let (icon, label) = action.look();
            if ui.add_enabled(enabled, Button::new(Look::Plain, label).only(icon)).clicked() {
                self.actions.push(action);
            }
        }
        let (Some(mut day), Some(latest)) = (self.view.as_of, self.view.snapshot.manifest.default_as_of())
        else {
            return;
        };
        let text = format::day(day) + if self.as_of.is_none() { " (latest)" } else { "" };
        let button = Button::new(Look::Plain, &text).caret().named("As of");
        widgets::menu(ui, button, "as_of", widgets::CALENDAR_WIDTH, |ui| {
            if MenuItem::new("The latest date")
                .detail(&format::day(latest))
                .ticked(self.as_of.is_none())
                .show(ui)
            {
                *self.as_of = None;
            }
            widgets::menu_separator(ui);
            if widgets::calendar(ui, &mut day) {
                *self.as_of = Some(day);
            }
            widgets::menu_note(ui, "Later rows are left out, and “last 30 days” ends on this date.");
        });
        widgets::muted(ui, "As of");
    }

    fn menu_ui(&mut self, ui: &mut Ui) {
        for action in
            [Action::ChooseProject, Action::Import, Action::SaveElsewhere, Action::SaveCopy, Action::Close]
        {
            action.menu_item_ui(ui, self.actions);
        }
        widgets::menu_separator(ui);
        for action in [Action::Find, Action::Search, Action::Export, Action::Campaigns, Action::ForgetUsers] {
            action.menu_item_ui(ui, self.actions);
        }
        widgets::menu_separator(ui);
        for action in [Action::SaveDefinitions, Action::LoadDefinitions] {
            action.menu_item_ui(ui, self.actions);
        }
        widgets::menu_separator(ui);
        for appearance in [Appearance::Light, Appearance::Dark, Appearance::System] {
            let (icon, label) = Action::Appearance(appearance).look();
            if MenuItem::new(label).icon(icon).ticked(self.settings.appearance == appearance).show(ui) {
                self.actions.push(Action::Appearance(appearance));
            }
        }
        widgets::menu_separator(ui);
        let mut item =
            |icon, label, keys| MenuItem::new(label).icon(icon).detail(&ui.format_shortcut(&keys)).show(ui);
        let larger = item(Icon::ZoomIn, "Zoom in", kb_shortcuts::ZOOM_IN);
        let smaller = item(Icon::ZoomOut, "Zoom out", kb_shortcuts::ZOOM_OUT);
        match (larger, smaller, item(Icon::Scan, "Actual size", kb_shortcuts::ZOOM_RESET)) {
            (true, ..) => gui_zoom::zoom_in(ui),
            (_, true, _) => gui_zoom::zoom_out(ui),
            (.., true) => ui.set_zoom_factor(1.0),
            _ => {}
        }
        widgets::menu_separator(ui);
        [Action::Help, Action::About].into_iter().for_each(|action| action.menu_item_ui(ui, self.actions));
    }
}

pub fn status_bar_ui(ui: &mut Ui, view: &View, saving: &Saving, actions: &mut Vec<Action>) {
    bar_ui(ui, Panel::bottom("status_bar"), 26.0, |ui| {
        let state = match saving {
            Saving::Saved => RichText::new("Saved").color(palette(ui).muted),
            Saving::Pending => RichText::new("Saving…").color(palette(ui).muted),
            Saving::Failed(_) => RichText::new("Not saved").color(palette(ui).error),
        };
        let place = view.project.path().display().to_string();
        widgets::sides(
            ui,
            |ui| widgets::note(ui, summary(view)),
            |ui| ui.label(state.size(theme::SMALL)).on_hover_text(place),
        );
    });
    if let Saving::Failed(error) = saving {
        bar_ui(ui, Panel::top("not_saved"), 46.0, |ui| {
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                if widgets::button(ui, Action::SaveElsewhere.look().1).clicked() {
                    actions.push(Action::SaveElsewhere);
                }
                ui.vertical(|ui| {
                    ui.add_space(8.0);
                    widgets::notice(
                        ui,
                        Tone::Error,
                        format!("Your work could not be saved. {}", widgets::sentence(error)),
                    );
                });
            });
        });
    }
}

fn summary(view: &View) -> String {
    let manifest = &view.snapshot.manifest;
    let mut parts = Vec::from_iter(view.ask("everyone", Count(Rule::TRUE)).get().copied().map(format::users));
    for table in manifest.tables_of(TableKind::Activity) {
        parts.push(format!("{} in {}", format::counted(table.rows(), "row"), table.name));
    }
    let spans = manifest.tables.iter().filter_map(|table| table.days());
    parts.extend(
        spans.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))).map(|(first, last)| format::days(first, last)),
    );
    format!("{}{}", if view.sample().is_some() { "In the sample: " } else { "" }, parts.join(" · "))
}
