//! Takes in the new files of tables that refresh by themselves, while the window is open.

use std::time::{Duration, Instant};

use eframe::egui::Context;

use super::summary;
use crate::model::{Error, Progress, Result};
use crate::project::importing::{self, Outcome, Part};
use crate::project::{Key, Project};
use crate::ui::command::Command;
use crate::ui::job::Job;
use crate::ui::view::Shell;

const LOOK_EVERY: Duration = Duration::from_secs(5);

/// What a look found, so that the same files or fault are not reported twice.
type Found = Option<Key>;

#[derive(Default)]
pub struct Watcher {
    last_look: Option<Instant>,
    found: Found,
    job: Option<Job<(Found, Option<Command>)>>,
}

impl Watcher {
    pub fn poll(&mut self, ctx: &Context, shell: &Shell) {
        if let Some(result) = Job::finished(&mut self.job) {
            let (found, report) = result.unwrap_or_else(|error| (self.found, Some(Command::Fail(error))));
            (self.found, self.last_look) = (found, Some(Instant::now()));
            report.into_iter().for_each(|report| shell.send(report));
        }
        let is_watching = |project: &_| {
            Project::snapshot(project).manifest.tables.iter().any(|table| table.recipe.auto_refresh)
        };
        let Some(project) = shell.project.clone().filter(|project| is_watching(project)) else {
            *self = Self::default();
            return;
        };
        let wait = self.last_look.map_or(Duration::ZERO, |last| LOOK_EVERY.saturating_sub(last.elapsed()));
        if !wait.is_zero() {
            ctx.request_repaint_after(wait);
        } else if self.job.is_none() {
            let earlier = self.found;
            self.job = Some(Job::spawn(ctx, move |progress| Ok(look(&project, earlier, progress))));
        }
    }
}

fn look(project: &Project, earlier: Found, progress: &Progress) -> (Found, Option<Command>) {
    let snapshot = project.snapshot();
    let tables = snapshot.manifest.tables.iter().filter(|table| table.recipe.auto_refresh);
    let parts: Result<Vec<Part>> = tables
        .filter_map(|table| importing::refresh::changed_files(snapshot.catalog(), table, true).transpose())
        .collect();
    let files =
        parts.iter().flatten().flat_map(|part| &part.sources).map(|source| (&source.path, source.stamp));
    let found = Some(Key::of((Vec::from_iter(files), parts.as_ref().err().map(Error::to_string))));
    if found == earlier {
        return (found, None);
    }
    let imported = parts.and_then(|parts| {
        let prepared = importing::prepare_without_totals(snapshot, &parts, progress, |_, _| {})?;
        if let Some(question) = prepared.outcomes.iter().flat_map(Outcome::needed).next() {
            return Err(Error::invalid(&question.text));
        }
        let headline = prepared.takes_files().then(|| summary::headline(prepared.outcomes.iter()));
        let is_waiting = prepared.draft.manifest.tables.iter().any(|table| table.recipe.waiting.is_some());
        let more = if is_waiting { ". A question about absent users waits under Data" } else { "" };
        project.publish_import(prepared, progress).map(|()| headline.map(|headline| headline + more))
    });
    match imported {
        Ok(headline) => (found, headline.map(Command::Notify)),
        Err(Error::Outdated | Error::Cancelled) => (None, None),
        Err(error) => (
            found,
            Some(Command::Fail(Error::invalid(format!(
                "new files are waiting for Refresh, under Data: {error}"
            )))),
        ),
    }
}
