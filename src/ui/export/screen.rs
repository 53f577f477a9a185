//! The Exports screen: saved exports with their runs, and boards, to run one by one or together.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::path::{Path, PathBuf};

use eframe::egui::{ScrollArea, Sides, Ui};

use super::done::open_folder;
use super::form::{Decision, unimported_ui};
use crate::analysis::Scope;
use crate::model::export::{Change, Request, SavedExport};
use crate::model::{Board, Day, Error, Grid, Progress, Result, Value};
use crate::project::exporting::{Export, Force, Selection};
use crate::project::{BoardRun, Project};
use crate::ui::analysis::grid_ui;
use crate::ui::command::Command;
use crate::ui::job::Job;
use crate::ui::view::View;
use crate::ui::widgets::{self, Button, Icon, Look, Tone};
use crate::ui::{format, theme};
use crate::words;

const RUNS_SHOWN: usize = 5;
const FILES_NAMED: usize = 6;
const NOTHING_YET: &str = "No export is saved yet. Tick “Save it, to run again” as you export, and it waits here for next week’s data.";

pub enum Wish<'a> {
    Change(&'a SavedExport),
    Campaigns,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Task {
    Export(String),
    Board(String),
}

/// The files of a run, and what should give the analyst pause.
type Outcome = (Vec<PathBuf>, Vec<String>);

#[derive(Default)]
pub struct ExportsScreen {
    unticked: BTreeSet<Task>,
    /// They run in turn, since one may leave out those whom another contacts.
    waiting: VecDeque<(Task, Force)>,
    running: Option<(Task, Job<Outcome>)>,
    outcomes: BTreeMap<Task, Result<Outcome>>,
    deleting: Option<String>,
    showing: Option<Job<()>>,
}

impl Task {
    fn name(&self) -> &str {
        match self {
            Self::Export(name) | Self::Board(name) => name,
        }
    }

    fn run(&self, project: &Project, force: Force, progress: &Progress) -> Result<Outcome> {
        match self {
            Self::Board(name) => Ok((
                project.write_board(
                    name,
                    &BoardRun { force: force == Force::All, ..BoardRun::default() },
                    progress,
                )?,
                Vec::new(),
            )),
            Self::Export(name) => {
                let export = Export::run_of(project.refresh()?.library.campaigns.find_saved(name)?);
                let done = project.export(&Export { force, ..export }, progress)?;
                let mut warnings = done.selection.warnings(Day::today());
                warnings.extend(done.removal());
                warnings.extend(done.selection.consent_warning());
                Ok((done.files.into_iter().map(|(path, _)| path).collect(), warnings))
            }
        }
    }
}

impl ExportsScreen {
    /// Called in every pass, so that runs go on behind other screens.
    pub fn work(&mut self, ui: &Ui, view: &View) {
        if let Some(outcome) = self.running.as_ref().and_then(|(_, job)| job.poll()) {
            self.outcomes.extend(self.running.take().map(|(task, _)| (task, outcome)));
        }
        if self.running.is_none() {
            self.running = self.waiting.pop_front().map(|(task, force)| {
                let (project, own) = (view.project.clone(), task.clone());
                (task, Job::spawn(ui, move |progress| own.run(&project, force, progress)))
            });
        }
        if let Some(Err(error)) = Job::finished(&mut self.showing) {
            view.send(Command::Fail(error));
        }
    }

    fn is_due(&self, task: &Task) -> bool {
        self.running.iter().any(|(own, _)| own == task) || self.waiting.iter().any(|(own, _)| own == task)
    }

    fn start(&mut self, task: Task, force: Force) {
        if !self.is_due(&task) {
            self.outcomes.remove(&task);
            self.waiting.push_back((task, force));
        }
    }

    pub fn ui<'a>(&mut self, ui: &mut Ui, view: &View<'a>) -> Option<Wish<'a>> {
        let (library, mut wish) = (view.catalog().library, None);
        let boards = || library.boards.iter().filter(|board| !board.pins.is_empty());
        let exports = library.campaigns.saved.iter().map(|saved| Task::Export(saved.name.clone()));
        let all = Vec::from_iter(exports.chain(boards().map(|board| Task::Board(board.name.clone()))));
        let ticked = Vec::from_iter(all.iter().filter(|task| !self.unticked.contains(task)).cloned());
        ui.spacing_mut().item_spacing.y = theme::GAP;
        Sides::new().height(theme::BUTTON_HEIGHT).show(
            ui,
            |ui| widgets::heading(ui, "Saved exports and boards"),
            |ui| {
                let label = if ticked.len() == all.len() { "Run all" } else { "Run those ticked" };
                let run = Button::new(Look::Primary, label).icon(Icon::Play);
                if ui.add_enabled(!ticked.is_empty() && self.running.is_none(), run).clicked() {
                    ticked.into_iter().for_each(|task| self.start(task, Force::No));
                }
                wish =
                    widgets::button(ui, "Campaigns and their results…").clicked().then_some(Wish::Campaigns);
            },
        );
        if library.campaigns.saved.is_empty() {
            widgets::notice(ui, Tone::Info, NOTHING_YET);
        }
        ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            for saved in &library.campaigns.saved {
                let card = |ui: &mut Ui| widgets::card(ui, |ui| self.export_ui(ui, view, saved)).inner;
                if ui.push_id(&saved.name, card).inner {
                    wish = Some(Wish::Change(saved));
                }
            }
            for board in boards() {
                ui.push_id(board.id, |ui| widgets::card(ui, |ui| self.board_ui(ui, view, board)));
            }
        });
        wish
    }

    fn title_ui(&mut self, ui: &mut Ui, task: &Task, more: impl FnOnce(&mut Ui)) {
        let (mut is_ticked, is_due) = (!self.unticked.contains(task), self.is_due(task));
        let (_, runs) = Sides::new().height(theme::BUTTON_HEIGHT).shrink_left().truncate().show(
            ui,
            |ui| widgets::checkbox(ui, &mut is_ticked, task.name()),
            |ui| {
                let (text, spoken) =
                    (if is_due { "Running…" } else { "Run" }, format!("Run {}", task.name()));
                let runs = ui.add_enabled(!is_due, Button::new(Look::Plain, text).spoken(&spoken)).clicked();
                more(ui);
                runs
            },
        );
        _ = if is_ticked { self.unticked.remove(task) } else { self.unticked.insert(task.clone()) };
        runs.then(|| self.start(task.clone(), Force::No));
    }

    /// Returns whether it is to be changed.
    fn export_ui(&mut self, ui: &mut Ui, view: &View, saved: &SavedExport) -> bool {
        let (task, mut changes, mut deletes) = (Task::Export(saved.name.clone()), false, false);
        self.title_ui(ui, &task, |ui| {
            changes = widgets::button(ui, "Change…").clicked();
            deletes = widgets::icon_button(ui, Icon::Trash2, &format!("Delete {}", saved.name)).clicked();
        });
        deletes.then(|| self.deleting = Some(saved.name.clone()));
        if self.deleting.as_ref() == Some(&saved.name) {
            ui.horizontal(|ui| self.delete_ui(ui, view));
        }
        let latest = view.snapshot.manifest.default_as_of();
        ui.label(words::sentence(&saved.request.crowd, view.catalog(), latest));
        widgets::note(ui, summary(view, saved));
        self.outcome_ui(ui, view, &task);
        let next = view.ask_with(("next run", &saved.name), saved.request.clone(), next_run);
        next.error.as_ref().map(|error| widgets::notice(ui, Tone::Error, error));
        grid_ui(ui, view, &runs_grid(saved, next.get().copied(), latest));
        changes
    }

    fn board_ui(&mut self, ui: &mut Ui, view: &View, board: &Board) {
        let task = Task::Board(board.name.clone());
        self.title_ui(ui, &task, |_| {});
        let (cards, output) =
            (words::counted(board.pins.len() as u64, "card"), view.project.board_output(board));
        widgets::note(ui, format!("A board of {cards}  ·  {}", output.folder.join(output.name).display()));
        self.outcome_ui(ui, view, &task);
    }

    fn delete_ui(&mut self, ui: &mut Ui, view: &View) {
        widgets::muted(ui, "Delete it? Its files and campaigns stay.");
        let is_sure = ui.add(Button::new(Look::Danger, "Delete")).clicked();
        if let Some(name) = self.deleting.take_if(|_| is_sure) {
            view.send(Command::edit(move |draft| {
                draft.library.campaigns.delete_saved(&name);
                Ok(Vec::new())
            }));
        }
        self.deleting.take_if(|_| widgets::button(ui, "Keep").clicked());
    }

    fn outcome_ui(&mut self, ui: &mut Ui, view: &View, task: &Task) {
        match self.outcomes.get(task).cloned() {
            Some(Ok((files, warnings))) => {
                let name = |path: &PathBuf| path.file_name().unwrap_or_default().display().to_string();
                let news = match files.len() {
                    1..=FILES_NAMED => words::listed(&Vec::from_iter(files.iter().map(name)), "and"),
                    count => words::counted(count as u64, "file"),
                };
                widgets::notice(ui, Tone::Good, format!("Wrote {news}."));
                warnings.into_iter().for_each(|warning| drop(widgets::notice(ui, Tone::Warning, warning)));
                if let Some(folder) = files.first().and_then(|file| file.parent()).map(Path::to_owned)
                    && widgets::link(ui, "Open the folder").clicked()
                {
                    self.showing = Some(Job::spawn(ui, move |_| open_folder(&folder)));
                }
            }
            Some(Err(error @ (Error::SizeJumps { .. } | Error::FileExists(_)))) => {
                widgets::notice(ui, Tone::Warning, format!("{error}, so nothing was written."));
                if widgets::button(ui, "Run it all the same").clicked() {
                    self.start(task.clone(), Force::All);
                }
            }
            Some(Err(Error::Unimported { table })) => match unimported_ui(ui, view, table) {
                Some(Decision::Refresh) => _ = self.outcomes.remove(task),
                Some(Decision::GoOn) => self.start(task.clone(), Force::Unimported),
                None => {}
            },
            Some(Err(error)) => drop(widgets::notice(ui, Tone::Error, error)),
            None => {}
        }
    }
}

/// How many a run would write and hold out, whatever date the window looks at.
fn next_run(scope: &Scope, request: &Request) -> Result<(u64, u64)> {
    let newest = scope.snapshot.manifest.default_as_of().map_or_else(|| scope.clone(), |day| scope.at(day));
    Selection::new(&newest, request).map(|selection| (selection.users(), selection.held_out()))
}

fn summary(view: &View, SavedExport { request, folder, file, .. }: &SavedExport) -> String {
    let change = request.change().map(|change| match change {
        Change::New => "only who is new".to_owned(),
        Change::Left => "only who has left".to_owned(),
    });
    let segments = request
        .segments
        .as_ref()
        .map(|own| format!("by {}", words::measure_name(&own.label, view.catalog())));
    let hold_out = (request.hold_out.units() != 0).then(|| format!("{}% held out", request.hold_out));
    let parts = [change, segments, hold_out, Some(folder.join(file).display().to_string())];
    Vec::from_iter(parts.into_iter().flatten()).join("  ·  ")
}

/// The next run, then the latest ones, each beside the one before it.
fn runs_grid(saved: &SavedExport, next: Option<(u64, u64)>, latest: Option<Day>) -> Grid {
    let past = saved.runs.iter().rev().map(|run| (format::day(run.day), run.as_of, run.users, run.held_out));
    let next = next.map(|(users, held_out)| ("If run now".to_owned(), latest, users, held_out));
    let runs = Vec::from_iter(next.into_iter().chain(past));
    let shown = || runs.iter().take(RUNS_SHOWN + 1);
    let changes = shown().enumerate().map(|(at, (_, _, users, _))| {
        runs.get(at + 1).map(|(_, _, before, _)| Value::number(*users as i64 - *before as i64))
    });
    Grid::default()
        .texts("run", shown().map(|run| &run.0))
        .values("data as of", shown().map(|run| run.1.map(Value::Day)))
        .counts("users", shown().map(|run| run.2))
        .values("more than the run before", changes)
        .counts("held out", shown().map(|run| run.3))
}
