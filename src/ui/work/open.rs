//! An open project with its workspace: the one place where changes become undo steps and get saved.

use std::sync::Arc;

use eframe::egui::Context;

use super::history::{History, restore};
use super::keeper::Keeper;
use super::server::ServerAnswers;
use super::{Answers, CrowdDraft, Edit, Saving, Workspace};
use crate::project::{Project, Snapshot};
use crate::ui::command::Command;

pub struct OpenProject {
    pub project: Arc<Project>,
    pub workspace: Workspace,
    pub answers: Answers,
    pub server: ServerAnswers,
    /// What this pass draws, and a number that changes with it.
    pub snapshot: Arc<Snapshot>,
    pub revision: u64,
    last_saved: Workspace,
    history: History,
    keeper: Keeper,
}

impl OpenProject {
    pub fn new(ctx: &Context, project: Arc<Project>, workspace: Workspace) -> Self {
        let server = ServerAnswers::new(ctx);
        server.end_pass(ctx, workspace.asks_on_click, false);
        Self {
            answers: Answers::new(ctx),
            server,
            snapshot: project.snapshot(),
            revision: 0,
            last_saved: workspace.clone(),
            history: History::new(&workspace.work),
            keeper: Keeper::new(ctx, project.clone(), workspace.clone()),
            project,
            workspace,
        }
    }

    /// Takes in finished edits and the newest data. Returns the commands that are left for the window.
    pub fn begin_pass(&mut self) -> Vec<Command> {
        let mut left = Vec::new();
        for edited in self.keeper.poll() {
            match edited {
                Ok(edited) => {
                    left.extend(edited.then.into_iter().filter_map(|command| self.apply(command)));
                    self.history.record(&self.workspace.work, edited.change);
                }
                Err(error) => left.push(Command::Fail(error)),
            }
        }
        let newest = self.project.snapshot();
        if !Arc::ptr_eq(&newest, &self.snapshot) {
            // Here or in another program. No undo step may bring them back, and the save takes them off the screen.
            if newest.library.campaigns.forgotten != self.snapshot.library.campaigns.forgotten {
                self.history = History::new(&self.workspace.work);
                self.keeper.save(self.workspace.clone());
            }
            (self.snapshot, self.revision) = (newest, self.revision + 1);
        }
        left
    }

    /// Carries out a command on the project, or hands back one that is for the window.
    pub fn apply(&mut self, command: Command) -> Option<Command> {
        let (work, catalog) = (&mut self.workspace.work, self.snapshot.catalog());
        match command {
            Command::Keep(rule) => work.sheet.keep(rule),
            Command::LeaveOut(rule) if work.sheet.exclusions.contains(&rule) => {}
            Command::LeaveOut(rule) => work.sheet.exclusions.push(rule),
            Command::SetCrowd(rule) => work.switch_to(CrowdDraft::of(rule), catalog),
            Command::OpenDraft(draft) => work.switch_to(*draft, catalog),
            Command::OpenCrowd(id) => {
                catalog.library.crowd(id).into_iter().for_each(|saved| work.open(saved, catalog))
            }
            Command::Measure(measure) => work.set_measure(measure, catalog),
            Command::Change(change) => change(&mut self.workspace),
            Command::Edit(edit) => self.keeper.edit(edit, true),
            Command::ForgetHistory => self.history = History::new(work),
            other => return Some(other),
        }
        if self.workspace.work.follows_rule {
            self.workspace.work.follow_rule(catalog);
        }
        None
    }

    /// A drag, or a stay in a text box, is one step: none ends while it goes on.
    pub fn end_pass(&mut self, ctx: &Context) {
        self.answers.end_pass();
        self.server.end_pass(ctx, self.workspace.asks_on_click, self.workspace != self.last_saved);
        if !ctx.input(|input| input.pointer.any_down()) && !ctx.text_edit_focused() {
            self.history.record(&self.workspace.work, None);
        }
        if self.workspace != self.last_saved {
            self.last_saved = self.workspace.clone();
            self.keeper.save(self.workspace.clone());
            ctx.request_repaint();
        }
    }

    pub fn can_undo(&self) -> bool {
        self.history.can_undo(&self.workspace.work)
    }

    pub fn can_redo(&self) -> bool {
        self.history.can_redo()
    }

    /// Undoes a step, or else redoes one.
    pub fn travel(&mut self, back: bool) {
        if let Some((wanted, left)) = self.history.travel(&mut self.workspace.work, back) {
            let edit: Edit = Box::new(move |draft| {
                restore(&mut draft.library, &wanted, &left);
                Ok(Vec::new())
            });
            self.keeper.edit(edit, false);
        }
    }

    pub fn saving(&self) -> Saving {
        self.keeper.saving()
    }
}
