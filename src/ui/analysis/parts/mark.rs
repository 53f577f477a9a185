//! A bar, cell or row that counts users: its label, its tooltip, and the menu that keeps or leaves them out.

use eframe::egui::{CursorIcon, Id, Pos2, Rect, Response, Role, Sense, Ui, Vec2, WidgetInfo};

use crate::model::{Result, Rule};
use crate::ui::command::Command;
use crate::ui::format;
use crate::ui::view::View;
use crate::ui::widgets::{self, Icon};

/// Turns the analyst's choice into a command; its argument is the usual way from a rule to one.
type Act<'a> = Box<dyn Fn(fn(Rule) -> Command) -> Result<Command> + 'a>;

pub struct Mark<'a> {
    label: String,
    users: u64,
    act: Act<'a>,
    details: Vec<(String, String)>,
    keep: fn(Rule) -> Command,
    offers: Vec<Offer<'a>>,
    /// The offer that can be taken without the menu.
    shortcut: Option<usize>,
}

/// A further item of a mark's menu.
struct Offer<'a> {
    icon: Icon,
    text: String,
    command: Box<dyn Fn() -> Result<Command> + 'a>,
}

impl<'a> Mark<'a> {
    /// `users` members of the crowd pass `rule`.
    pub fn new(label: impl Into<String>, users: u64, rule: impl Fn() -> Rule + 'a) -> Self {
        Self::trying(label, users, move || Ok(rule()))
    }

    pub fn trying(label: impl Into<String>, users: u64, rule: impl Fn() -> Result<Rule> + 'a) -> Self {
        Self::acting(label, users, move |command| rule().map(command))
    }

    /// For a mark whose rule cannot be had without a change to the project.
    pub fn acting(
        label: impl Into<String>,
        users: u64,
        act: impl Fn(fn(Rule) -> Command) -> Result<Command> + 'a,
    ) -> Self {
        Self {
            label: label.into(),
            users,
            act: Box::new(act),
            details: Vec::new(),
            keep: Command::Keep,
            offers: Vec::new(),
            shortcut: None,
        }
    }

    /// Its users need not be members, so keeping them starts a new crowd.
    pub fn among_everyone(self) -> Self {
        Self { keep: Command::SetCrowd, ..self }
    }

    pub fn offer(
        mut self,
        icon: Icon,
        text: impl Into<String>,
        command: impl Fn() -> Result<Command> + 'a,
    ) -> Self {
        self.offers.push(Offer { icon, text: text.into(), command: Box::new(command) });
        self
    }

    /// Offers to keep other members, whom `which` describes: "who have not yet".
    pub fn or_keep(self, users: u64, which: &str, rule: impl Fn() -> Result<Rule> + 'a) -> Self {
        let text = format!("Keep the {} {which}", format::count(users));
        if users == 0 { self } else { self.offer(Icon::Funnel, text, move || rule().map(Command::Keep)) }
    }

    /// The same, and a table's shortcut cell keeps them with one click.
    pub fn or_keep_at_once(self, users: u64, which: &str, rule: impl Fn() -> Result<Rule> + 'a) -> Self {
        Self { shortcut: (users > 0).then_some(self.offers.len()), ..self }.or_keep(users, which, rule)
    }

    pub fn attach_shortcut(&self, ui: &Ui, view: &View, place: Rect, row: Id) {
        let Some(offer) = self.shortcut.map(|at| &self.offers[at]) else { return };
        let response = ui.interact(place, row.with("shortcut"), Sense::click());
        response.widget_info(|| {
            WidgetInfo::labeled(Role::Button, true, format!("{} ({})", offer.text, self.label))
        });
        widgets::paint_focus(ui, &response, place);
        if response.on_hover_cursor(CursorIcon::PointingHand).on_hover_text(&offer.text).clicked() {
            view.send((offer.command)().unwrap_or_else(Command::Fail));
        }
    }

    /// A further line of its tooltip.
    pub fn detail(mut self, name: impl Into<String>, figure: impl Into<String>) -> Self {
        self.details.push((name.into(), figure.into()));
        self
    }

    /// Several further lines, or none.
    pub fn details(mut self, lines: impl IntoIterator<Item = (impl Into<String>, String)>) -> Self {
        self.details.extend(lines.into_iter().map(|(name, figure)| (name.into(), figure)));
        self
    }

    /// Makes `response`, which senses clicks, this mark. Returns whether to draw it as pointed at.
    pub fn attach(&self, ui: &Ui, view: &View, response: &Response) -> bool {
        response.widget_info(|| {
            let details = self.details.iter().map(|(name, figure)| format!("; {name} {figure}"));
            let label =
                format!("{}: {}{}", self.label, format::users(self.users), String::from_iter(details));
            WidgetInfo::labeled(Role::Button, true, label)
        });
        widgets::paint_focus(ui, response, response.rect);
        let menu = response.id.with("menu");
        if response.clicked() || widgets::is_menu_open(ui, menu) {
            self.menu_ui(ui, view, response, menu);
            return true;
        }
        if response.hovered() {
            let pointed = response.clone().on_hover_cursor(CursorIcon::PointingHand);
            pointed.on_hover_ui_at_pointer(|ui| self.tooltip_ui(ui));
        }
        response.hovered()
    }

    fn menu_ui(&self, ui: &Ui, view: &View, response: &Response, menu: Id) {
        // It opens where the click was, which on a long row is far from the corner.
        let clicked_at = response.interact_pointer_pos().filter(|_| response.clicked());
        let offset = ui.data_mut(|data| {
            let offset = data.get_temp_mut_or(menu, response.rect.size() / 2.0);
            *offset = clicked_at.map_or(*offset, |at: Pos2| at - response.rect.min);
            *offset
        });
        let mut anchor =
            response.clone().with_new_rect(Rect::from_min_size(response.rect.min + offset, Vec2::ZERO));
        anchor.interact_rect = anchor.rect;
        widgets::popup(ui, &anchor, menu, if self.offers.is_empty() { 260.0 } else { 340.0 }, |ui| {
            ui.horizontal(|ui| {
                ui.add_space(6.0);
                ui.style_mut().wrap_mode = Some(eframe::egui::TextWrapMode::Truncate);
                widgets::note(ui, &self.label);
            });
            let users = match self.users {
                1 => "this user".to_owned(),
                users => format!("these {}", format::users(users)),
            };
            for (icon, verb, command) in
                [(Icon::Funnel, "Keep only", self.keep), (Icon::CircleMinus, "Leave out", Command::LeaveOut)]
            {
                let item = |ui: &mut Ui| widgets::menu_item(ui, icon, &format!("{verb} {users}"));
                if ui.add_enabled_ui(self.users > 0, item).inner {
                    view.send((self.act)(command).unwrap_or_else(Command::Fail));
                }
            }
            if !self.offers.is_empty() {
                widgets::menu_separator(ui);
            }
            for offer in self.offers.iter().filter(|offer| widgets::menu_item(ui, offer.icon, &offer.text)) {
                view.send((offer.command)().unwrap_or_else(Command::Fail));
            }
        });
    }

    fn tooltip_ui(&self, ui: &mut Ui) {
        ui.spacing_mut().item_spacing.y = 3.0;
        ui.spacing_mut().interact_size.y = 16.0;
        widgets::strong(ui, &self.label);
        let users = ("Users".to_owned(), format::count(self.users));
        eframe::egui::Grid::new("details").spacing([16.0, 3.0]).show(ui, |ui| {
            for (name, figure) in std::iter::once(&users).chain(&self.details) {
                widgets::muted(ui, name);
                ui.label(figure);
                ui.end_row();
            }
        });
    }
}
