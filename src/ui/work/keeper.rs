//! The thread that saves work in the order it was done, and watches for what other programs save.

use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread::JoinHandle;
use std::time::Duration;

use eframe::egui::Context;

use super::Workspace;
use super::sharing::Known;
use crate::model::{Error, Library, Result};
use crate::project::Project;
use crate::ui::command::{Command, Edit};
use crate::ui::job::{Busy, guarded};

/// How often the file is checked for another program's changes, and a failed save is tried again.
const WATCH_EVERY: Duration = Duration::from_secs(1);
/// A burst of changes is saved once, this long after the last.
const SAVE_AFTER: Duration = Duration::from_millis(150);

#[derive(Clone, Debug, PartialEq)]
pub enum Saving {
    Saved,
    Pending,
    Failed(Error),
}

pub struct Edited {
    /// The library before and after, unless the edit was itself an undo or a redo.
    pub change: Option<(Library, Library)>,
    pub then: Vec<Command>,
}

enum Errand {
    Save(Box<Workspace>, u64),
    Edit { edit: Edit, is_undoable: bool },
}

enum Report {
    Saved(u64, Result<Vec<Command>>),
    Edited(Box<Result<Edited>>),
}

pub struct Keeper {
    ctx: Context,
    requests: Option<Sender<(Errand, Busy)>>,
    reports: Receiver<Report>,
    thread: Option<JoinHandle<()>>,
    last_asked: u64,
    last_saved: u64,
    edits_pending: usize,
    failure: Option<Error>,
}

impl Keeper {
    /// `workspace` is the one that was read from the file.
    pub fn new(ctx: &Context, project: Arc<Project>, workspace: Workspace) -> Self {
        let ((requests, inbox), (outbox, reports)) = (mpsc::channel(), mpsc::channel());
        let (window, known) = (ctx.clone(), Known::new(&project, workspace));
        Self {
            ctx: ctx.clone(),
            requests: Some(requests),
            reports,
            thread: Some(std::thread::spawn(move || serve(&window, &project, known, &inbox, &outbox))),
            last_asked: 0,
            last_saved: 0,
            edits_pending: 0,
            failure: None,
        }
    }

    pub fn save(&mut self, workspace: Workspace) {
        self.last_asked += 1;
        self.send(Errand::Save(Box::new(workspace), self.last_asked));
    }

    pub fn edit(&mut self, edit: Edit, is_undoable: bool) {
        self.edits_pending += 1;
        self.send(Errand::Edit { edit, is_undoable });
    }

    fn send(&self, request: Errand) {
        // The thread ends only when this is dropped.
        self.requests.as_ref().and_then(|requests| requests.send((request, Busy::new(&self.ctx))).ok());
    }

    /// The edits that have ended since the last call, and the saves that have something to follow them.
    pub fn poll(&mut self) -> Vec<Result<Edited>> {
        let mut edits = Vec::new();
        for report in self.reports.try_iter() {
            match report {
                Report::Saved(number, result) => {
                    (self.last_saved, self.failure) = (number, result.as_ref().err().cloned());
                    let then = result.ok().filter(|then| !then.is_empty());
                    edits.extend(then.map(|then| Ok(Edited { change: None, then })));
                }
                Report::Edited(result) => {
                    self.edits_pending -= 1;
                    edits.push(*result);
                }
            }
        }
        edits
    }

    pub fn saving(&self) -> Saving {
        match &self.failure {
            Some(error) => Saving::Failed(error.clone()),
            None if self.last_saved < self.last_asked || self.edits_pending > 0 => Saving::Pending,
            None => Saving::Saved,
        }
    }
}

impl Drop for Keeper {
    /// Waits for the last save, so that closing the window loses nothing.
    fn drop(&mut self) {
        self.requests = None;
        self.thread.take().and_then(|thread| thread.join().ok());
    }
}

fn serve(
    window: &Context,
    project: &Project,
    mut known: Known,
    inbox: &Receiver<(Errand, Busy)>,
    outbox: &Sender<Report>,
) {
    let mut unsaved: Option<(Box<Workspace>, u64)> = None;
    // Held until the first attempt to save is over; later ones wake the window only by succeeding.
    let mut first_attempt: Option<Busy> = None;
    loop {
        match inbox.recv_timeout(if first_attempt.is_some() { SAVE_AFTER } else { WATCH_EVERY }) {
            Ok((Errand::Save(workspace, number), busy)) => {
                (unsaved, first_attempt) = (Some((workspace, number)), Some(busy));
            }
            Ok((Errand::Edit { edit, is_undoable }, _busy)) => {
                outbox.send(Report::Edited(Box::new(guarded(|| apply(project, edit, is_undoable))))).ok();
            }
            Err(quiet) => {
                if let Some((workspace, number)) = &unsaved {
                    let result = guarded(|| known.save(project, workspace));
                    let is_saved = result.is_ok();
                    outbox.send(Report::Saved(*number, result)).ok();
                    if is_saved {
                        unsaved = None;
                        window.request_repaint();
                    }
                }
                first_attempt = None;
                if quiet == RecvTimeoutError::Disconnected {
                    return;
                }
                let before = project.snapshot();
                // A file that cannot be read just now is reported by whichever question needs it.
                if guarded(|| project.refresh()).is_ok_and(|after| !Arc::ptr_eq(&before, &after)) {
                    window.request_repaint();
                }
            }
        }
    }
}

fn apply(project: &Project, mut edit: Edit, is_undoable: bool) -> Result<Edited> {
    project.edit(|draft| {
        let then = edit(draft)?;
        let is_change = is_undoable && draft.base.library != draft.library;
        Ok(Edited { change: is_change.then(|| (draft.base.library.clone(), draft.library.clone())), then })
    })
}
