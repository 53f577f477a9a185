//! The screens of an open project, and the three panes of its main one.

use eframe::egui::{CentralPanel, Frame, Margin, Panel, Role, Ui, UiBuilder};

use super::Action;
use super::bars::{TopBar, status_bar_ui};
use super::finder::{Finder, Found};
use super::rehearsal::Rehearsal;
use super::results::results_ui;
use crate::model::Rule;
use crate::ui::analysis::Analysis;
use crate::ui::boards::Boards;
use crate::ui::builder::Builder;
use crate::ui::command::{Command, LibraryTask, Screen};
use crate::ui::data::DataScreen;
use crate::ui::database::{LinkBar, Login};
use crate::ui::definitions::Handing;
use crate::ui::export::Exporter;
use crate::ui::fields::Fields;
use crate::ui::library::Dialog;
use crate::ui::places::Settings;
use crate::ui::theme::palette;
use crate::ui::view::{Shell, View};
use crate::ui::work::{OpenProject, Workspace};

#[derive(Default)]
pub struct Screens {
    pub screen: Screen,
    pub boards: Boards,
    pub exporter: Exporter,
    pub rehearsal: Rehearsal,
    /// Becomes a dialog in the next pass.
    pub request: Option<LibraryTask>,
    dialog: Option<Dialog>,
    finder: Option<Finder>,
    handing: Option<Handing>,
    fields: Fields,
    builder: Builder,
    data: DataScreen,
    analysis: Analysis,
    link_bar: LinkBar,
    login: Login,
}

impl Screens {
    pub fn act(&mut self, action: &Action, shell: &Shell) {
        match action {
            Action::Export => self.exporter.open(),
            Action::Campaigns => self.exporter.open_campaigns(),
            Action::ForgetUsers => self.exporter.open_forgetting(),
            Action::CopySql => self.exporter.open_sql(),
            Action::SaveDefinitions => self.handing = Some(Handing::writing()),
            Action::LoadDefinitions => self.handing = Some(Handing::loading()),
            Action::NewList => self.request = Some(LibraryTask::NewList),
            Action::ShowData => self.screen = Screen::Data,
            Action::ShowExports => self.screen = Screen::Exports,
            Action::ShowBoards => self.screen = Screen::Boards,
            Action::NewCrowd => shell.send(Command::SetCrowd(Rule::TRUE)),
            Action::SaveCrowd => self.request = Some(LibraryTask::Save),
            Action::Search => (self.screen, self.fields.wants_search) = (Screen::Crowd, true),
            Action::Find => self.finder = Some(Finder::default()),
            _ => {}
        }
    }

    /// Widgets work on a copy of the workspace. What they did to it comes back as a command.
    pub fn ui(
        &mut self,
        ui: &mut Ui,
        open: &OpenProject,
        shell: &Shell,
        settings: &Settings,
        actions: &mut Vec<Action>,
    ) -> Option<Command> {
        let (can_undo, can_redo, saving) = (open.can_undo(), open.can_redo(), open.saving());
        let OpenProject { project, answers, server, snapshot, revision, .. } = open;
        let mut edited = open.workspace.clone();
        let workspace = &mut edited;
        let view = &View::new(shell, project, snapshot, &open.workspace.work, answers, server, *revision);

        TopBar {
            view,
            screen: &mut self.screen,
            settings,
            as_of: &mut workspace.work.as_of,
            can_undo,
            can_redo,
            actions,
        }
        .ui(ui);
        self.link_bar.ui(ui, view, &mut workspace.asks_on_click);
        status_bar_ui(ui, view, &saving, actions);
        let canvas = CentralPanel::no_frame().frame(Frame::new().fill(palette(ui).canvas).inner_margin(16));
        match self.screen {
            Screen::Crowd => self.panes_ui(ui, view, workspace, actions),
            Screen::Data => _ = canvas.show(ui, |ui| self.data.ui(ui, view)),
            Screen::Exports => _ = canvas.show(ui, |ui| self.exporter.screen_ui(ui, view)),
            Screen::Boards => _ = canvas.show(ui, |ui| self.boards.ui(ui, view)),
        }
        if let Some(request) = self.request.take() {
            self.dialog = Dialog::open(request, view, &workspace.work);
        }
        self.dialog.take_if(|dialog| !dialog.ui(ui, view));
        let mut found = Found { view, workspace, fields: &mut self.fields, actions, is_about_crowd: false };
        self.finder.take_if(|finder| !finder.ui(ui, &mut found));
        if found.is_about_crowd {
            self.screen = Screen::Crowd;
        }
        self.handing.take_if(|handing| !handing.ui(ui, view));
        self.boards.dialogs_ui(ui, view, workspace);
        self.exporter.ui(ui, view);
        self.analysis.dialogs_ui(ui, view);
        self.login.ui(ui, view);
        (edited != open.workspace).then(|| Command::change(|workspace| *workspace = edited))
    }

    fn panes_ui(&mut self, ui: &mut Ui, view: &View, workspace: &mut Workspace, actions: &mut Vec<Action>) {
        let (colors, width) = (palette(ui), ui.available_width());
        let pane = |name, fill, least: f32, share: f32| {
            // The id holds the window's width, so that a resized window shares itself out afresh.
            let panel = Panel::left((name, width as u32)).frame(Frame::new().fill(fill));
            panel
                .default_size((width * share).clamp(least, least * 1.5).round())
                .size_range(least..=(width * (share + 0.08)).max(least))
        };
        pane("fields", colors.surface, 200.0, 0.173)
            .show(ui, |ui| named(ui, "Fields pane", |ui| self.fields.ui(ui, view, workspace)));
        pane("crowd", colors.pane, 310.0, 0.271).show(ui, |ui| {
            let more_menu = |ui: &mut Ui| Action::CopySql.menu_item_ui(ui, actions);
            named(ui, "Crowd pane", |ui| self.builder.ui(ui, view, &mut workspace.work, more_menu));
        });
        let canvas =
            Frame::new().fill(colors.canvas).inner_margin(Margin { left: 16, right: 16, top: 10, bottom: 0 });
        CentralPanel::no_frame().frame(canvas).show(ui, |ui| {
            named(ui, "Figures pane", |ui| results_ui(ui, view, workspace, &mut self.analysis))
        });
    }
}

/// Lets screen readers say which pane they are in.
fn named(ui: &mut Ui, name: &str, contents: impl FnOnce(&mut Ui)) {
    ui.scope_builder(UiBuilder::new().accessibility_role(Role::Region).accessibility_label(name), contents);
}
