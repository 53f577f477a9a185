//! The import flow: choose files, check the preview, import, read the summary.

mod choose;
mod grid;
mod links;
mod money;
mod page;
mod question;
mod review;
mod settings;
mod summary;
mod watcher;

pub use choose::ToImport;
pub use grid::type_choice;
pub use summary::figures_ui;

use std::path::PathBuf;

use eframe::egui::{Context, Id, Ui};

use super::command::Command;
use super::job::Job;
use super::view::Shell;
use super::widgets;
use crate::model::Progress;
use crate::project::importing::Part;
use choose::Chooser;
use review::{Next, Review};
use watcher::Watcher;

#[derive(Default)]
pub struct Importer {
    requested: Option<ToImport>,
    chooser: Option<Chooser>,
    listing: Option<Job<(ToImport, Vec<Part>)>>,
    review: Option<Review>,
    watcher: Watcher,
    /// What `listing` is about.
    last: Option<ToImport>,
    /// A refresh that waits for a login, and how many there had been.
    waiting: Option<(ToImport, u64)>,
}

impl Importer {
    /// Begins with these files and folders, or with none by asking for some. They join a preview that is open.
    pub fn open(&mut self, paths: Vec<PathBuf>) {
        let table = self.chooser.as_ref().and_then(|chooser| chooser.table.clone());
        self.requested = Some(match self.review.as_ref().and_then(Review::open_request) {
            Some(ToImport::Paths(earlier, table)) => {
                ToImport::Paths([earlier.clone(), paths].concat(), table.clone())
            }
            _ => ToImport::Paths(paths, table),
        });
    }

    /// Called in every pass, with or without an open project.
    pub fn ui(&mut self, ui: &mut Ui, shell: &Shell) {
        if !self.review.as_ref().is_some_and(Review::is_saving) {
            let sent = ui.data_mut(|data| data.remove_temp::<Option<ToImport>>(Id::NULL)).flatten();
            if let Some(request) = self.requested.take().or(sent) {
                self.begin(ui, shell, request);
            }
        }
        if let Some((request, logins)) = self.waiting.take_if(|_| shell.logins.wanted().is_none()) {
            self.requested = Some(request).filter(|_| shell.logins.made() > logins);
        }
        match Job::finished(&mut self.listing) {
            Some(Ok((_, parts))) if parts.is_empty() => {
                shell.send(Command::Notify("There are no new or changed files".to_owned()))
            }
            Some(Ok((request, parts))) => {
                self.chooser = None;
                self.review = Some(Review::new(ui, shell, request, parts, self.review.take()));
            }
            Some(Err(error)) => match &mut self.chooser {
                Some(chooser) => chooser.error = Some(error),
                None if error.needs_login() => self.wait_for_login(shell),
                None => shell.send(Command::Fail(error)),
            },
            None => {}
        }

        if let Some(chooser) = &mut self.chooser {
            let progress = self.listing.as_ref().map(Job::progress);
            if !widgets::modal(ui, "Open data", 600.0, |ui| self.requested = chooser.ui(ui, shell, progress))
            {
                (self.chooser, self.listing) = (None, None);
            }
        } else if let Some(listing) = &self.listing {
            let is_open =
                widgets::modal(ui, "Opening", 420.0, |ui| widgets::progress_bar(ui, listing.progress()));
            self.listing.take_if(|_| !is_open);
        } else if let Some(review) = &mut self.review {
            match review.ui(ui, shell) {
                Next::Stay => {}
                Next::Close => self.review = None,
                Next::Begin(request) => self.requested = Some(request),
            }
        } else {
            self.watcher.poll(ui, shell);
        }
        if self.requested.is_some() {
            ui.request_repaint();
        }
    }

    fn wait_for_login(&mut self, shell: &Shell) {
        let Some((request @ ToImport::Refresh(id, _), project)) =
            self.last.take().zip(shell.project.as_ref())
        else {
            return;
        };
        let snapshot = project.snapshot();
        if let Some(upstream) =
            snapshot.manifest.table(id).ok().and_then(|table| table.recipe.upstream.as_ref())
        {
            shell.logins.ask_for(&upstream.url);
            self.waiting = Some((request, shell.logins.made()));
        }
    }

    fn begin(&mut self, ctx: &Context, shell: &Shell, request: ToImport) {
        match request {
            ToImport::Paths(paths, table) if paths.is_empty() => self.chooser = Some(Chooser::new(table)),
            request => {
                self.last = Some(request.clone());
                let project = shell.project.clone();
                let list = move |progress: &Progress| {
                    Ok((request.clone(), request.parts(project.as_deref(), progress)?))
                };
                self.listing = Some(Job::spawn(ctx, list));
            }
        }
    }
}
