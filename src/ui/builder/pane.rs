//! The pane itself: the crowd's name and menu, its rules and exclusions, and its sentence.

use eframe::egui::{
    Align2, CursorIcon, Frame, Margin, RichText, Role, ScrollArea, Sense, Sides, Stroke, StrokeKind, Ui,
    WidgetInfo, vec2,
};

use super::card::Cards;
use super::structure::{Path, RULES};
use crate::analysis::{Starter, Starters, Steps};
use crate::model::Logic;
use crate::model::text::{Vocabulary, parse_rule, print_rule};
use crate::ui::command::{Command, LibraryTask};
use crate::ui::format;
use crate::ui::rules::tree::{Switches, core_mut};
use crate::ui::rules::{join_ui, typed_ui};
use crate::ui::theme::{self, palette};
use crate::ui::view::View;
use crate::ui::widgets::{self, Button, Icon, Look, MenuItem, paint_text};
use crate::ui::work::{Sheet, Work};
use crate::words::sentence;

#[derive(Default)]
pub struct Builder {
    shows_text: bool,
    active: Path,
}

impl Builder {
    /// `more_menu` adds items to the crowd's menu.
    pub fn ui(&mut self, ui: &mut Ui, view: &View, work: &mut Work, more_menu: impl FnOnce(&mut Ui)) {
        let margin = Margin { left: 12, right: 12, top: 10, bottom: 0 };
        Frame::new().inner_margin(margin).show(ui, |ui| self.header_ui(ui, view, work, more_menu));
        ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            Frame::new().inner_margin(Margin { top: 4, bottom: 16, ..margin }).show(ui, |ui| {
                ui.spacing_mut().item_spacing.y = theme::GAP;
                if self.shows_text {
                    text_ui(ui, view, &mut work.sheet);
                }
                self.sheet_ui(ui, view, &mut work.sheet);
                ui.add_space(2.0);
                foot_ui(ui, view, &work.sheet);
            });
        });
    }

    fn header_ui(&mut self, ui: &mut Ui, view: &View, work: &mut Work, more_menu: impl FnOnce(&mut Ui)) {
        let saved = work.saved_as.and_then(|id| view.snapshot.library.crowd(id).ok());
        let is_saved = saved.is_some_and(|saved| work.sheet.is(saved));
        let name = |ui: &mut Ui| super::switcher::title_ui(ui, view, work);
        let buttons = |ui: &mut Ui| {
            ui.spacing_mut().item_spacing.x = 6.0;
            let more = Button::new(Look::Plain, "Crowd menu").only(Icon::Ellipsis);
            widgets::menu(ui, more, "crowd_menu", 260.0, |ui| {
                menu_ui(ui, view);
                more_menu(ui);
            });
            if ui
                .add_enabled(!is_saved, Button::new(Look::Plain, if is_saved { "Saved" } else { "Save" }))
                .clicked()
            {
                view.send(Command::Library(LibraryTask::Save));
            }
            if widgets::button(ui, if self.shows_text { "Hide text" } else { "Text" }).clicked() {
                self.shows_text ^= true;
            }
        };
        Sides::new().height(theme::BUTTON_HEIGHT).shrink_left().truncate().show(ui, name, buttons);
        if let Some(saved) = saved.filter(|saved| !saved.notes.is_empty()) {
            widgets::note(ui, &saved.notes);
        }
    }

    fn sheet_ui(&mut self, ui: &mut Ui, view: &View, sheet: &mut Sheet) {
        let (before, steps) = (sheet.clone(), view.ask_exact("steps", Steps(sheet.tree())));
        let mut cards = Cards {
            view,
            sheet: &before,
            steps: &steps,
            active: &mut self.active,
            change: None,
            is_pointer_claimed: false,
            are_tools_shown: false,
        };
        if let Some(error) = &steps.error {
            widgets::notice(ui, widgets::Tone::Error, error);
        }
        let mut switches = Switches::of(&sheet.rules);
        if let Logic::Group(join, parts) = core_mut(&mut sheet.rules) {
            let count = parts.len();
            let lead = |ui: &mut Ui| {
                ui.spacing_mut().item_spacing.x = 6.0;
                widgets::word(ui, "Users who match");
                join_ui(ui, join, &mut switches.negated, count);
                widgets::word(ui, "of these");
            };
            let is_exact = steps.is_exact;
            let everyone = |ui: &mut Ui| {
                steps.get().map(|steps| {
                    widgets::note(ui, view.mark(is_exact, format::count(steps.everyone)))
                        .on_hover_text("Everyone")
                })
            };
            widgets::sides(ui, lead, everyone);
            ui.add_space(2.0);
            cards.list_ui(ui, parts, RULES, 0);
            cards.add_ui(ui, RULES, count, &["+ Rule", "+ Group"]);
        }
        switches.apply(&mut sheet.rules);
        if !sheet.exclusions.is_empty() {
            widgets::word(ui, "but leave out users who match any of these");
            ui.add_space(2.0);
        }
        cards.list_ui(ui, &mut sheet.exclusions, &[], 1);
        cards.add_ui(ui, &[], sheet.exclusions.len() + 1, &["+ Exclusion"]);
        if let Some(source) = view.source_of(steps.is_exact).filter(|_| !sheet.is_empty()) {
            widgets::note(ui, format!("Counts: {}.", source.to_lowercase()));
        }
        cards.change.and_then(|change| change.apply(sheet));
    }
}

/// Typing changes the cards, and the cards rewrite the text.
fn text_ui(ui: &mut Ui, view: &View, sheet: &mut Sheet) {
    let catalog = view.catalog();
    let read = |text: &str| {
        let typed = Sheet::of(if text.trim().is_empty() { Logic::TRUE } else { parse_rule(text, catalog)? });
        Ok((print_rule(&typed.rule(), catalog), typed))
    };
    if let Some(typed) =
        typed_ui(ui, "Crowd text", &print_rule(&sheet.rule(), catalog), &Vocabulary::of_users(catalog), read)
    {
        *sheet = typed;
    }
}

fn menu_ui(ui: &mut Ui, view: &View) {
    let keys = ui.format_shortcut(&eframe::egui::KeyboardShortcut::new(
        eframe::egui::Modifiers::COMMAND,
        eframe::egui::Key::N,
    ));
    if MenuItem::new("New crowd").icon(Icon::Plus).detail(&keys).show(ui) {
        view.send(Command::SetCrowd(Default::default()));
    }
    let items = [
        (Icon::Save, "Save under a new name…", LibraryTask::SaveAs),
        (Icon::Snowflake, "Freeze as a list…", LibraryTask::Freeze),
    ];
    for (icon, label, request) in items {
        if widgets::menu_item(ui, icon, label) {
            view.send(Command::Library(request));
        }
    }
    if let Some(starters) = view.ask("starters", Starters).get().filter(|starters| !starters.is_empty()) {
        widgets::menu_section(ui, "Start from");
        for starter in starters {
            if widgets::menu_item(ui, Icon::Sparkles, &starter.name()) {
                view.send(Command::SetCrowd(starter.rule.clone()));
            }
        }
    }
    widgets::menu_separator(ui);
}

/// The crowd in words, or where it has no rules yet, ways to begin.
fn foot_ui(ui: &mut Ui, view: &View, sheet: &Sheet) {
    if sheet.is_empty() {
        starters_ui(ui, view);
    } else {
        let words = RichText::new(sentence(&view.crowd, view.catalog(), view.as_of));
        ui.label(words.color(palette(ui).muted).line_height(Some(19.5)));
    }
    if view.has_timeless() && view.as_of < view.snapshot.manifest.default_as_of() {
        widgets::note(
            ui,
            "Users tables and lists have no history: they read as they are now, not as of that date.",
        );
    }
}

fn starters_ui(ui: &mut Ui, view: &View) {
    widgets::muted(ui, "Tick a value, add a rule, or click a bar.");
    if let Some(starters) = view.ask("starters", Starters).get().filter(|starters| !starters.is_empty()) {
        ui.add_space(6.0);
        widgets::section(ui, "Or start from");
        ui.spacing_mut().item_spacing.y = 6.0;
        starters.iter().for_each(|starter| starter_ui(ui, view, starter));
    }
}

fn starter_ui(ui: &mut Ui, view: &View, starter: &Starter) {
    let colors = palette(ui);
    let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), 52.0), Sense::click());
    response.widget_info(|| WidgetInfo::labeled(Role::Button, true, starter.name()));
    let border = Stroke::new(1.0, if response.hovered() { colors.accent } else { colors.border });
    ui.painter().rect(rect, theme::CARD_RADIUS, colors.surface, border, StrokeKind::Inside);
    let inner = rect.shrink2(vec2(12.0, 9.0));
    paint_text(ui, inner, Align2::LEFT_TOP, &starter.name(), theme::bold(theme::BODY), colors.text);
    paint_text(ui, inner, Align2::LEFT_BOTTOM, &starter.about(), theme::regular(theme::SMALL), colors.muted);
    widgets::paint_focus(ui, &response, rect);
    if response.on_hover_cursor(CursorIcon::PointingHand).clicked() {
        view.send(Command::SetCrowd(starter.rule.clone()));
    }
}
