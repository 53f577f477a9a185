//! The preview. The whole import runs into a draft behind it, so its figures are the real ones.

use std::sync::{Arc, mpsc};

use eframe::egui::{Context, Label, RichText, ScrollArea, Ui, vec2};

use super::choose::ToImport;
use super::page::Page;
use super::{links, summary};
use crate::model::{Error, Manifest};
use crate::project::importing::{self, Choices, Outcome, Part, Prepared, Preview};
use crate::project::{Draft, Project, Snapshot};
use crate::ui::command::Command;
use crate::ui::job::Job;
use crate::ui::theme;
use crate::ui::view::Shell;
use crate::ui::widgets::{self, Tone};

const WIDTH: f32 = 980.0;
const HEIGHT: f32 = 590.0;
/// The height of the dialog's title, tabs, buttons and margins.
const AROUND: f32 = 236.0;

pub enum Next {
    Stay,
    Close,
    Begin(ToImport),
}

enum Stage {
    Reading(Job<(Vec<Part>, Prepared)>, mpsc::Receiver<(usize, Preview)>),
    Ready(Box<Draft>),
    Saving(Job<Arc<Project>>),
    Failed(Error),
    Done,
}

pub struct Review {
    request: ToImport,
    pages: Vec<Page>,
    /// Until the analyst or the first reading has chosen, the first.
    shown: Option<usize>,
    stage: Stage,
    /// Import was clicked before the files were read, so the summary is still to be seen.
    is_early: bool,
}

impl Review {
    /// Tables that an `earlier` preview had keep their choices.
    pub fn new(
        ctx: &Context,
        shell: &Shell,
        request: ToImport,
        parts: Vec<Part>,
        earlier: Option<Self>,
    ) -> Self {
        let earlier = earlier
            .filter(|earlier| earlier.open_request().is_some())
            .map(|earlier| earlier.pages)
            .unwrap_or_default();
        let pages = parts.into_iter().map(|part| Page::new(part, &earlier)).collect();
        let mut review = Self { request, pages, shown: None, stage: Stage::Done, is_early: false };
        review.read(ctx, shell);
        review
    }

    /// What was asked for, while more files can still join it.
    pub fn open_request(&self) -> Option<&ToImport> {
        (!matches!(self.stage, Stage::Saving(_) | Stage::Done)).then_some(&self.request)
    }

    pub fn is_saving(&self) -> bool {
        matches!(self.stage, Stage::Saving(_))
    }

    fn read(&mut self, ctx: &Context, shell: &Shell) {
        let part = |page: &Page| Part { sources: page.part.sources.clone(), choices: page.choices() };
        let parts = Vec::from_iter(self.pages.iter().map(|page| (part(page), page.needs_regrouping())));
        let (project, (sender, previews)) = (shell.project.clone(), mpsc::channel());
        let job = Job::spawn(ctx, move |progress| {
            let base = project.map_or_else(|| Ok(Snapshot::empty()), |project| project.refresh())?;
            let count = parts.len();
            let regroup = |(part, is_needed)| {
                if is_needed { importing::regroup(&base.manifest, part) } else { vec![part] }
            };
            let parts = Vec::from_iter(parts.into_iter().flat_map(regroup));
            let show = |index, preview: &Preview| {
                if parts.len() == count {
                    drop(sender.send((index, preview.clone())));
                }
            };
            importing::prepare(base, &parts, progress, show).map(|prepared| (parts, prepared))
        });
        self.pages.iter_mut().for_each(|page| page.outcome = None);
        (self.stage, self.is_early) = (Stage::Reading(job, previews), false);
    }

    /// Takes in what the work has come to. Returns false when the dialog has nothing more to show.
    fn advance(&mut self, ctx: &Context, shell: &Shell) -> bool {
        match &self.stage {
            Stage::Reading(job, previews) => {
                previews.try_iter().for_each(|(index, preview)| self.pages[index].preview = Some(preview));
                match job.poll() {
                    Some(Ok((parts, Prepared { outcomes, draft }))) => {
                        let is_renamed =
                            |(page, part): (&Page, &Part)| page.part.sources[0].name != part.sources[0].name;
                        if parts.len() != self.pages.len() || self.pages.iter().zip(&parts).any(is_renamed) {
                            self.pages = parts.iter().map(|part| Page::new(part.clone(), &[])).collect();
                        }
                        self.is_early &= outcomes.iter().all(|outcome| outcome.needed().next().is_none());
                        for ((page, part), outcome) in self.pages.iter_mut().zip(parts).zip(outcomes) {
                            page.finish(part.choices, outcome);
                        }
                        let main = draft.manifest.main_activity().filter(|_| self.shown.is_none());
                        let main =
                            main.and_then(|main| self.pages.iter().position(|page| page.name() == main.name));
                        self.shown = self
                            .shown
                            .or(self.pages.iter().position(|page| {
                                page.outcome.as_ref().is_some_and(|outcome| outcome.summary.is_none())
                            }))
                            .or(main);
                        self.stage = Stage::Ready(Box::new(draft));
                        if self.is_early {
                            self.save(ctx, shell);
                        }
                    }
                    Some(Err(Error::Outdated)) => self.read(ctx, shell),
                    Some(Err(error)) => self.stage = Stage::Failed(error),
                    None => {}
                }
            }
            Stage::Saving(job) => match job.poll() {
                Some(Ok(project)) => {
                    shell.send(Command::Show(project));
                    self.stage = Stage::Done;
                    if !self.is_early {
                        shell.send(Command::Notify(summary::headline(
                            self.pages.iter().filter_map(|page| page.outcome.as_ref()),
                        )));
                    }
                    return self.is_early;
                }
                Some(Err(Error::Outdated)) => self.read(ctx, shell),
                Some(Err(Error::Cancelled)) => return false,
                Some(Err(error)) => self.stage = Stage::Failed(error),
                None => {}
            },
            _ => {}
        }
        true
    }

    fn save(&mut self, ctx: &Context, shell: &Shell) {
        let Stage::Ready(draft) = std::mem::replace(&mut self.stage, Stage::Done) else { return };
        let outcomes: Vec<Outcome> = self.pages.iter().filter_map(|page| page.outcome.clone()).collect();
        let (project, places, name) =
            (shell.project.clone(), shell.places.clone(), project_name(&draft.manifest));
        let logins = shell.logins.clone();
        let named = if let ToImport::Database(taking) = &self.request {
            Some(taking.server.url.clone())
        } else {
            None
        };
        self.stage = Stage::Saving(Job::spawn(ctx, move |progress| {
            let project = match project {
                Some(project) => {
                    project.publish_import(Prepared { outcomes, draft: *draft }, progress).map(|()| project)
                }
                None => Project::create(&places.fresh_project(&name)?, *draft, progress).map(Arc::new),
            }?;
            // Where this cannot be noted, the project asks again before it connects.
            let _ = named.map(|url| logins.agree(&project, &url));
            Ok(project)
        }));
    }

    pub fn ui(&mut self, ui: &mut Ui, shell: &Shell) -> Next {
        if !self.advance(ui, shell) {
            return Next::Close;
        }
        let mut next = Next::Stay;
        let title = if matches!(self.stage, Stage::Done) { "Imported" } else { "Import data" };
        let is_open = widgets::modal(ui, title, WIDTH, |ui| {
            let height = (ui.content_rect().height() - AROUND).min(HEIGHT);
            let snapshot = shell.project.as_ref().map(|project| project.snapshot());
            let before = self.choices();
            // One height for every state, so that nothing moves under the mouse as the files are read.
            let area =
                ScrollArea::vertical().max_height(height).min_scrolled_height(height).auto_shrink(false);
            area.show(ui, |ui| self.pages_ui(ui, snapshot.as_ref().map(|snapshot| &snapshot.manifest)));
            if self.choices() != before {
                self.read(ui, shell);
            }
            match &self.stage {
                Stage::Reading(job, _) => widgets::progress_bar(ui, job.progress()),
                Stage::Saving(job) => widgets::progress_bar(ui, job.progress()),
                Stage::Failed(error) => {
                    drop(widgets::notice(ui, Tone::Error, format!("nothing was imported: {error}")))
                }
                _ => drop(ui.allocate_space(vec2(0.0, 6.0))),
            }
            let totals = self.pages[self.shown.unwrap_or(0)].totals();
            ui.add_space(-theme::GAP);
            widgets::sides(ui, |ui| self.actions_ui(ui, shell, &mut next), |_| ());
            let clicked = widgets::dialog_buttons(ui, |ui| {
                let clicked = self.buttons_ui(ui, shell);
                ui.add_space(theme::GAP);
                ui.add(Label::new(RichText::new(totals).font(theme::bold(theme::BODY))).truncate());
                clicked
            });
            if !matches!(clicked, Next::Stay) {
                next = clicked;
            }
        });
        match &self.stage {
            // It may be too late to cancel, and then the project must still be shown.
            Stage::Saving(job) if !is_open => job.progress().cancel(),
            _ if !is_open => return Next::Close,
            _ => {}
        }
        next
    }

    fn choices(&self) -> Vec<Choices> {
        self.pages.iter().map(Page::choices).collect()
    }

    /// The questions of all the tables come first, and then the one table that is shown.
    fn pages_ui(&mut self, ui: &mut Ui, manifest: Option<&Manifest>) {
        let (is_editable, are_several) = (self.open_request().is_some(), self.pages.len() > 1);
        for page in self.pages.iter_mut().filter(|_| is_editable) {
            page.questions_ui(ui, are_several);
        }
        self.tabs_ui(ui);
        let shown = self.shown.unwrap_or(0);
        ui.push_id(shown, |ui| {
            ui.add_enabled_ui(is_editable, |ui| {
                self.pages[shown].settings_ui(ui, manifest);
                links::ui(ui, &mut self.pages, shown, manifest);
                self.pages[shown].rows_ui(ui);
            });
            self.pages[shown].summary_ui(ui, !is_editable);
        });
    }

    fn tabs_ui(&mut self, ui: &mut Ui) {
        if self.pages.len() < 2 {
            return;
        }
        ui.horizontal_wrapped(|ui| {
            ui.spacing_mut().item_spacing.x = 22.0;
            for (index, page) in self.pages.iter().enumerate() {
                let name = page.name();
                let label = if page.is_waiting() { format!("{name} (needs you)") } else { name.to_owned() };
                if widgets::tab(ui, &label, index == self.shown.unwrap_or(0)).clicked() {
                    self.shown = Some(index);
                }
            }
        });
    }

    fn buttons_ui(&mut self, ui: &mut Ui, shell: &Shell) -> Next {
        if matches!(self.stage, Stage::Done) {
            return if widgets::primary_button(ui, "Done").clicked() { Next::Close } else { Next::Stay };
        }
        let is_waiting = self.pages.iter().any(Page::is_waiting);
        let is_ready = matches!(self.stage, Stage::Ready(_)) && !is_waiting;
        let is_reading = matches!(self.stage, Stage::Reading(..));
        if ui
            .add_enabled_ui(is_ready || (is_reading && !self.is_early), |ui| {
                widgets::primary_button(ui, "Import")
            })
            .inner
            .clicked()
        {
            self.is_early = is_reading;
            if is_ready {
                self.save(ui, shell);
            }
        }
        if widgets::button(ui, "Cancel").clicked() {
            ui.close();
        }
        if (is_waiting || matches!(self.stage, Stage::Failed(_)))
            && widgets::button(ui, "Read again").clicked()
        {
            return Next::Begin(self.request.clone());
        }
        Next::Stay
    }

    fn actions_ui(&mut self, ui: &mut Ui, shell: &Shell, next: &mut Next) {
        let is_reading = matches!(self.stage, Stage::Reading(..));
        if matches!(self.stage, Stage::Done) {
            return;
        }
        if self.is_saving() || self.is_early {
            widgets::muted(ui, if self.is_early && is_reading { "Reading every row…" } else { "Saving…" });
            return;
        }
        ui.spacing_mut().item_spacing.x = 18.0;
        if matches!(self.request, ToImport::Paths(..)) && widgets::link(ui, "Add files…").clicked() {
            *next = Next::Begin(ToImport::Paths(Vec::new(), None));
        }
        let page = &mut self.pages[self.shown.unwrap_or(0)];
        if page.has_choices() && widgets::link(ui, "Back to the guesses").clicked() {
            page.back_to_guesses();
            self.read(ui, shell);
        }
        if self.pages.len() > 1 && widgets::link(ui, "Leave this table out").clicked() {
            self.pages.remove(self.shown.unwrap_or(0));
            self.shown = None;
            self.read(ui, shell);
        }
    }
}

/// "Online retail" for a project whose main table is online_retail.
fn project_name(manifest: &Manifest) -> String {
    let table = manifest.main_activity().or(manifest.tables.first());
    widgets::sentence(
        table.map_or("project".to_owned(), |table| table.name.replace(|c: char| !c.is_alphanumeric(), " ")),
    )
    .trim_end_matches('.')
    .to_owned()
}
