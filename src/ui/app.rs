//! The window as a whole: which screen is up, and the one place that carries out commands.

use std::path::PathBuf;
use std::sync::Arc;

use eframe::egui::{Context, Ui, ViewportCommand};

use super::command::Command;
use super::import::Importer;
use super::job::{Busy, Job};
use super::places::{Places, Settings, project_name};
use super::shell::{Action, FileDialog, Help, Messages, Screens, open_sample, paint_drop_hint, start_ui};
use super::theme;
use super::view::Shell;
use super::work::{OpenProject, Saving, Workspace};
use crate::model::{Error, Progress, Result};
use crate::project::{EXTENSION, Project};

/// A project whose workspace cannot be read still opens.
type Opened = (Arc<Project>, Result<Option<Workspace>>);

pub struct App {
    shell: Shell,
    settings: Settings,
    saved_settings: Settings,
    open: Option<(OpenProject, Screens)>,
    opening: Option<Job<Opened>>,
    importer: Importer,
    file_dialog: Option<FileDialog>,
    help: Option<Help>,
    messages: Messages,
    /// Closing with unsaved work is held back once.
    has_warned_of_loss: bool,
}

impl App {
    pub fn new(ctx: &Context, places: Places, paths: Vec<PathBuf>) -> Self {
        theme::install(ctx);
        let settings = Settings::load(&places.settings);
        ctx.set_theme(settings.appearance);
        settings.zoom.into_iter().for_each(|zoom| ctx.set_zoom_factor(zoom.clamp(0.5, 3.0)));
        let mut app = Self {
            shell: Shell::new(places),
            saved_settings: settings.clone(),
            settings,
            open: None,
            opening: None,
            importer: Importer::default(),
            file_dialog: None,
            help: None,
            messages: Messages::default(),
            has_warned_of_loss: false,
        };
        app.open_paths(ctx, paths);
        app
    }

    pub fn project(&self) -> Option<&Arc<Project>> {
        self.shell.project.as_ref()
    }

    pub fn workspace(&self) -> Option<&Workspace> {
        self.open.as_ref().map(|(open, _)| &open.workspace)
    }

    /// Whether any figure on screen is still being worked out.
    pub fn is_answering(&self) -> bool {
        self.open.as_ref().is_some_and(|(open, _)| open.answers.is_working())
    }

    pub fn send(&self, command: Command) {
        self.shell.send(command);
    }

    /// Opens a project, or imports data files.
    fn open_paths(&mut self, ctx: &Context, paths: Vec<PathBuf>) {
        let is_project =
            |path: &&PathBuf| path.extension().is_some_and(|end| end.eq_ignore_ascii_case(EXTENSION));
        match paths.iter().find(is_project) {
            Some(path) => self.act(ctx, Action::Open(path.clone())),
            None if paths.is_empty() => {}
            None => self.importer.open(paths),
        }
    }

    fn load(&mut self, ctx: &Context, get: impl FnOnce(&Progress) -> Result<Arc<Project>> + Send + 'static) {
        self.opening = Some(Job::spawn(ctx, |progress| {
            let project = get(progress)?;
            let workspace = project.workspace();
            Ok((project, workspace))
        }));
    }

    fn show_project(&mut self, ctx: &Context, project: Arc<Project>, workspace: Result<Option<Workspace>>) {
        let workspace = workspace.unwrap_or_else(|error| {
            self.messages
                .fail(Error::invalid(format!("The last crowd on show could not be restored: {error}")));
            None
        });
        self.settings.remember(project.path());
        ctx.send_viewport_cmd(ViewportCommand::Title(format!(
            "{} – Crowdlens",
            project_name(project.path())
        )));
        self.shell.logins.stop_asking();
        self.shell.logins.allow(&project);
        self.shell.project = Some(project.clone());
        self.open = Some((OpenProject::new(ctx, project, workspace.unwrap_or_default()), Screens::default()));
        self.has_warned_of_loss = false;
    }

    /// Whether to go on with something that would drop the open project. The first time, a failed save says no.
    fn may_leave(&mut self) -> bool {
        let is_unsaved =
            self.open.as_ref().is_some_and(|(open, _)| matches!(open.saving(), Saving::Failed(_)));
        let warns = is_unsaved && !std::mem::replace(&mut self.has_warned_of_loss, true);
        if warns {
            let advice = "Your latest work is not saved. Choose “Save elsewhere…” to keep it, \
                or leave again to drop it.";
            self.messages.fail(Error::invalid(advice));
        }
        !warns
    }

    fn act(&mut self, ctx: &Context, action: Action) {
        match (action, &mut self.open) {
            (Action::Open(path), _) => {
                if self.may_leave() {
                    self.load(ctx, move |_| Project::open(&path).map(Arc::new));
                }
            }
            (Action::Close, _) => {
                if self.may_leave() {
                    (self.open, self.shell.project) = (None, None);
                    ctx.send_viewport_cmd(ViewportCommand::Title("Crowdlens".to_owned()));
                }
            }
            (sample @ (Action::TrySample | Action::FreshSample), _) => {
                let (places, is_fresh) = (self.shell.places.clone(), sample == Action::FreshSample);
                if self.may_leave() {
                    self.load(ctx, move |progress| open_sample(&places, is_fresh, progress).map(Arc::new));
                }
            }
            (Action::Help, _) => self.help = Some(Help::manual()),
            (Action::About, _) => self.help = Some(Help::About),
            (Action::Forget(path), _) => self.settings.recent.retain(|recent| *recent != path),
            (Action::Import, _) => self.importer.open(Vec::new()),
            (Action::ChooseProject, _) => self.file_dialog = Some(FileDialog::open(ctx)),
            (Action::Appearance(appearance), _) => {
                self.settings.appearance = appearance;
                ctx.set_theme(appearance);
            }
            (Action::SaveCopy, Some((open, _))) => self.file_dialog = Some(FileDialog::save(open, false)),
            (Action::SaveElsewhere, Some((open, _))) => self.file_dialog = Some(FileDialog::save(open, true)),
            (way @ (Action::Undo | Action::Redo), Some((open, _))) => {
                // A box that kept the keyboard would go on showing what was typed in it.
                ctx.memory_mut(|memory| memory.stop_text_input());
                open.travel(way == Action::Undo);
            }
            (action, Some((_, screens))) => screens.act(&action, &self.shell),
            (_, None) => {}
        }
    }

    fn carry_out(&mut self, ctx: &Context, command: Command) {
        let command = match &mut self.open {
            Some((open, _)) => open.apply(command),
            None => Some(command),
        };
        match command {
            Some(Command::Import(paths)) => self.importer.open(paths),
            Some(Command::Show(project))
                if self.project().is_none_or(|open| !Arc::ptr_eq(open, &project)) =>
            {
                self.load(ctx, |_| Ok(project));
            }
            Some(Command::GoTo(screen)) => {
                self.open.iter_mut().for_each(|(_, screens)| screens.screen = screen)
            }
            Some(Command::Pin(pin)) => {
                if let Some((_, screens)) = &mut self.open {
                    screens.boards.pinned = Some(pin);
                }
            }
            Some(Command::Library(request)) => {
                if let Some((_, screens)) = &mut self.open {
                    screens.request = Some(request);
                }
            }
            Some(Command::Export(columns)) => {
                if let Some((_, screens)) = &mut self.open {
                    screens.exporter.open_with(Some(columns));
                }
            }
            Some(Command::Notify(news)) => self.messages.notify(ctx, news),
            Some(Command::Fail(error)) => self.messages.fail(error),
            _ => {}
        }
    }

    fn save_settings(&mut self, ctx: &Context) {
        self.settings.zoom = Some(ctx.zoom_factor()).filter(|zoom| *zoom != 1.0);
        if self.settings != self.saved_settings {
            self.saved_settings = self.settings.clone();
            let (settings, path, busy) =
                (self.settings.clone(), self.shell.places.settings.clone(), Busy::new(ctx));
            // Without them the window only forgets its looks and its recent projects.
            std::thread::spawn(move || drop((settings.save(&path), busy)));
        }
    }
}

impl eframe::App for App {
    fn ui(&mut self, ui: &mut Ui, _: &mut eframe::Frame) {
        let ctx = &ui.ctx().clone();
        match Job::finished(&mut self.opening) {
            Some(Ok((project, workspace))) => self.show_project(ctx, project, workspace),
            Some(Err(error)) => self.messages.fail(error),
            None => {}
        }
        let dropped =
            ctx.input(|input| input.raw.dropped_files.iter().map(|file| file.path().to_owned()).collect());
        self.open_paths(ctx, dropped);
        if ctx.input(|input| input.viewport().close_requested()) && !self.may_leave() {
            ctx.send_viewport_cmd(ViewportCommand::CancelClose);
        }

        let mut actions = Action::pressed(ctx);
        match &mut self.open {
            Some((open, screens)) => {
                open.begin_pass().into_iter().for_each(|command| self.shell.send(command));
                let edits = screens.ui(ui, open, &self.shell, &self.settings, &mut actions);
                // At once, since they were made on the state before this pass's other commands.
                edits.and_then(|edits| open.apply(edits));
            }
            None => start_ui(ui, &self.settings, self.opening.as_ref().map(Job::progress), &mut actions),
        }
        self.importer.ui(ui, &self.shell);
        self.file_dialog.take_if(|dialog| !dialog.ui(ui, &self.shell));
        self.help.take_if(|help| !help.ui(ui));
        self.messages.ui(ui);
        paint_drop_hint(ui);

        for action in actions {
            self.act(ctx, action);
            ctx.request_repaint();
        }
        for command in self.shell.take_commands() {
            self.carry_out(ctx, command);
            ctx.request_repaint();
        }
        if let Some((open, screens)) = &mut self.open {
            open.end_pass(ctx);
            let is_idle = !Busy::any(ctx) && !ctx.input(|input| input.pointer.any_down());
            screens.rehearsal.follow(open, &self.shell.places, is_idle);
        }
        self.save_settings(ctx);
    }
}
