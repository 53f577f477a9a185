//! The export dialog: choices, a preview of what they give, and the export itself.

use std::path::{Path, PathBuf};

use eframe::egui::Ui;

use super::done::{done_ui, open_folder};
use super::form::{Decision, crowd_ui, unimported_ui};
use super::options::Options;
use super::segments;
use crate::analysis::Scope;
use crate::model::export::{SavedExport, Segments};
use crate::model::{Day, Definition, Error, Grid, Measure, Result, Rule, same_name};
use crate::project::exporting::{Destination, Export, Exported, Force, Format, Request, Selection, preview};
use crate::ui::analysis::grid_ui;
use crate::ui::command::Command;
use crate::ui::job::Job;
use crate::ui::view::View;
use crate::ui::widgets::{self, Button, Look, PathBox, Pick, Tone};
use crate::ui::{format, places};
use crate::words;

const PREVIEW_ROWS: usize = 3;
/// The dialog's height outside the part that scrolls.
const FIXED_HEIGHT: f32 = 275.0;

pub struct ExportDialog {
    options: Options,
    /// The saved export that is being changed.
    original: Option<SavedExport>,
    path: PathBox,
    /// Looks for a file name that is not taken.
    naming: Option<Job<PathBuf>>,
    work: Option<Job<Exported>>,
    outcome: Option<Result<Exported>>,
    force: Force,
    /// Where the last attempt was to go.
    tried: Option<Destination>,
    /// Opens the file's folder.
    showing: Option<Job<()>>,
    has_no_folders: bool,
}

struct Preview {
    selection: Selection,
    rows: Grid,
}

impl ExportDialog {
    pub fn new(ui: &Ui, view: &View, columns: Option<Vec<Measure>>) -> Self {
        let (project, name) = (view.project.path().to_owned(), view.crowd_name.clone());
        Self {
            options: Options::new(view, columns),
            original: None,
            path: PathBox::new("File", Pick::Save),
            naming: Some(Job::spawn(ui, move |_| Ok(fresh_path(&project, &name)))),
            work: None,
            outcome: None,
            force: Force::No,
            tried: None,
            showing: None,
            has_no_folders: false,
        }
    }

    pub fn changing(ui: &Ui, view: &View, saved: &SavedExport) -> Self {
        let (options, path) =
            (Options::of(view, saved), PathBox::new("File", Pick::Save).with_path(&saved.path()));
        Self { options, original: Some(saved.clone()), path, naming: None, ..Self::new(ui, view, None) }
    }

    /// A saved export of a saved crowd follows changes to that crowd.
    fn crowd(&self, view: &View) -> Rule {
        let is_on_show = |rule: &Rule| rule.clone().into_conjuncts() == view.crowd.clone().into_conjuncts();
        let saved = view.snapshot.library.crowd_named(&view.crowd_name).filter(|saved| {
            self.options.name.is_some()
                && matches!(&saved.definition, Definition::Rule(rule) if is_on_show(rule))
        });
        let own = self.original.as_ref().map(|original| original.request.crowd.clone());
        own.or(saved.map(|saved| Rule::saved(saved.id))).unwrap_or_else(|| view.crowd.clone())
    }

    fn request(&self, view: &View) -> Result<Request> {
        let is_own =
            |name: &str| self.original.as_ref().is_some_and(|original| same_name(&original.name, name));
        match &self.options.name {
            Some(name) if !is_own(name) && view.snapshot.library.campaigns.saved_named(name).is_some() => {
                Err(Error::invalid(format!("there is already a saved export named \"{name}\"")))
            }
            _ => self.options.request(&self.crowd(view)),
        }
    }

    pub fn ui(&mut self, ui: &mut Ui, view: &View) {
        if let Some(Ok(path)) = Job::finished(&mut self.naming) {
            self.path.suggest(&path);
        }
        if let Some(shown) = Job::finished(&mut self.showing) {
            self.has_no_folders = shown.is_err();
        }
        if let Some(mut outcome) = Job::finished(&mut self.work) {
            if let Some(exported) = outcome.as_mut().ok().filter(|exported| exported.files.is_empty()) {
                ui.copy_text(std::mem::take(&mut exported.text));
            }
            self.outcome = Some(outcome);
        }
        match (&self.work, &self.outcome) {
            (Some(work), _) => {
                widgets::muted(ui, "Exporting…");
                widgets::progress_bar(ui, work.progress());
                if widgets::dialog_buttons(ui, |ui| widgets::button(ui, "Cancel").clicked()) {
                    work.progress().cancel();
                }
            }
            (_, Some(Ok(exported))) => {
                if done_ui(ui, exported, self.has_no_folders) {
                    let folder = exported.files.first().map(|(path, _)| path.with_file_name(""));
                    self.showing = folder.map(|folder| Job::spawn(ui, move |_| open_folder(&folder)));
                }
            }
            _ => self.form_ui(ui, view),
        }
    }

    fn form_ui(&mut self, ui: &mut Ui, view: &View) {
        let (before, path_before) = (self.options.clone(), self.path.text.clone());
        let mut ready = None;
        // The bar goes in the dialog's margin.
        ui.spacing_mut().scroll.bar_outer_margin = -14.0;
        widgets::scrolling(ui, ui.content_rect().height() - FIXED_HEIGHT, |ui| {
            ui.spacing_mut().scroll.bar_outer_margin = 0.0;
            crowd_ui(
                ui,
                view,
                self.original.as_ref().map_or(&view.crowd, |own| &own.request.crowd),
                view.as_of,
            );
            ui.add_space(2.0);
            self.options.ui(ui, view);
            ui.add_space(2.0);
            match self.request(view) {
                Ok(request) => {
                    ready = preview_ui(ui, view, &request, &mut self.options.segments)
                        .map(|users| (request, users));
                }
                Err(error) => drop(widgets::notice(ui, Tone::Error, error)),
            }
        });
        let entered = self.path_ui(ui, before.format);
        if before != self.options || path_before != self.path.text {
            self.outcome = None;
        }
        let error = self
            .outcome
            .as_ref()
            .and_then(|outcome| outcome.as_ref().err())
            .filter(|error| **error != Error::Cancelled);
        let is_taken = matches!(error, Some(Error::FileExists(_)));
        let mut again = None;
        match error {
            Some(Error::Unimported { table }) => match unimported_ui(ui, view, table.clone()) {
                Some(Decision::Refresh) => self.outcome = None,
                Some(Decision::GoOn) => (self.force, again) = (Force::Unimported, self.tried.take()),
                None => {}
            },
            Some(error) => {
                drop(widgets::notice(ui, if is_taken { Tone::Warning } else { Tone::Error }, error))
            }
            None => {}
        }
        let path = self.path.path().filter(|_| ready.is_some());
        let mut keeps = false;
        let destination = widgets::dialog_buttons(ui, |ui| {
            let users = ready
                .as_ref()
                .filter(|_| view.sample().is_none())
                .map(|(_, users)| format!(" {}", format::users(*users)))
                .unwrap_or_default();
            let (look, label) = if is_taken {
                (Look::Danger, "Replace the file".to_owned())
            } else {
                (Look::Primary, format!("Export{users}"))
            };
            let save =
                ui.add_enabled(path.is_some(), Button::new(look, &label)).clicked() || (entered && !is_taken);
            let is_saved = self.options.name.is_some();
            keeps = is_saved
                && ui.add_enabled(path.is_some(), Button::new(Look::Plain, "Only save it")).clicked();
            let can_copy = ready
                .as_ref()
                .is_some_and(|(own, _)| own.format != Format::Roaring && !own.has_file_per_segment());
            let copy = !is_saved
                && ui.add_enabled(can_copy, Button::new(Look::Plain, "Copy to clipboard")).clicked();
            if widgets::button(ui, "Cancel").clicked() {
                ui.close();
            }
            let file =
                path.filter(|_| save).map(if is_taken { Destination::File } else { Destination::NewFile });
            file.or(copy.then_some(Destination::Text))
        });
        let Some((request, _)) = ready else { return };
        let done = match destination.or(again) {
            Some(destination) => self.start(ui, view, request, destination),
            None if keeps => self.keep(ui, view, &request),
            None => Ok(()),
        };
        self.outcome = done.err().map(Err).or(self.outcome.take());
    }

    fn saved(&self, request: &Request) -> Result<Option<SavedExport>> {
        let Some((name, mut path)) = self.options.name.as_ref().zip(self.path.path()) else {
            return Ok(None);
        };
        if path.extension().is_none() {
            path.set_extension(request.format.extension());
        }
        SavedExport::new(name, request.clone(), &path, self.options.is_recorded(true)).map(Some)
    }

    fn keep(&self, ui: &Ui, view: &View, request: &Request) -> Result<()> {
        let Some(saved) = self.saved(request)? else { return Ok(()) };
        view.send(Command::edit(move |draft| {
            draft.library.campaigns.save(saved.clone())?;
            Ok(vec![Command::Notify(format!("Saved “{}” under Exports", saved.name))])
        }));
        ui.close();
        Ok(())
    }

    /// Keeps the file's ending and the format in step. Returns whether Enter was pressed.
    fn path_ui(&mut self, ui: &mut Ui, old_format: Format) -> bool {
        let format = self.options.format;
        if let Some(path) = self.path.path().filter(|_| format != old_format) {
            self.path.text = path.with_extension(format.extension()).display().to_string();
        }
        let before = self.path.text.clone();
        widgets::muted(ui, "Save to");
        let was_browsing = self.path.is_browsing();
        let confirmed = self.path.ui(ui).is_some();
        if let Some(path) = self.path.path().filter(|_| before != self.path.text) {
            let typed = Format::of_path(&path);
            let is_known =
                path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case(typed.extension()));
            // A hashed list must never turn into plain uids because of its name.
            if is_known && !format.is_hashed() {
                self.options.format = typed;
            }
        }
        confirmed && !was_browsing
    }

    fn start(&mut self, ui: &Ui, view: &View, request: Request, mut destination: Destination) -> Result<()> {
        self.tried = Some(destination.clone());
        let mut name = view.crowd_name.clone();
        if let Destination::File(path) | Destination::NewFile(path) = &mut destination {
            if path.extension().is_none() {
                path.set_extension(request.format.extension());
            }
            name = places::project_name(path);
        }
        let campaign = self.options.is_recorded(destination != Destination::Text).then_some(name);
        let export = match self.saved(&request)? {
            Some(saved) => Export::run_of(&saved),
            None => Export { campaign, ..Export::new(request, destination) },
        };
        let export = Export { as_of: view.as_of, force: self.force, ..export };
        let project = view.project.clone();
        self.work = Some(Job::spawn(ui, move |progress| project.export(&export, progress)));
        Ok(())
    }
}

/// Gives the number of users that the request would export, once that is known.
fn preview_ui(ui: &mut Ui, view: &View, request: &Request, chosen: &mut Option<Segments>) -> Option<u64> {
    let answer = view.ask_with("export_preview", request.clone(), |scope: &Scope, request| {
        let selection = Selection::foreseen(scope, request)?;
        Ok(Preview { rows: preview(scope, request, &selection, PREVIEW_ROWS)?, selection })
    });
    answer.show(ui, |ui, Preview { selection, rows }| {
        if let Some(percent) = view.sample() {
            let text = format!("These counts and rows are from a sample of {percent}% of the users. The export is of them all, and comes from the server.");
            widgets::notice(ui, Tone::Info, text);
        }
        for warning in selection.warnings(Day::today()) {
            widgets::notice(ui, Tone::Warning, warning);
        }
        if let Some(((consent, _), warning)) = selection.not_agreed.clone().zip(selection.consent_warning()) {
            widgets::notice(ui, Tone::Warning, warning);
            if widgets::button(ui, "Never contact those who have not agreed").clicked() && answer.is_current {
                view.send(Command::edit(move |draft| {
                    consent.bar(&mut draft.library);
                    Ok(Vec::new())
                }));
            }
        }
        if let Some(chosen) = chosen.as_mut().filter(|_| !selection.segments.is_empty()) {
            widgets::card(ui, |ui| segments::table_ui(ui, selection, &mut chosen.caps));
        }
        widgets::card(ui, |ui| {
            let groups = selection.exported().filter(|group| !group.name.is_empty());
            let groups =
                groups.map(|group| format!("  ·  {}: {}", group.name, words::count(group.users.len())));
            let title = format::users(selection.users()) + &String::from_iter(groups);
            widgets::sides(ui, |ui| widgets::strong(ui, title), |ui| widgets::note(ui, "The first rows"));
            grid_ui(ui, view, rows);
            selection.remarks().into_iter().for_each(|remark| drop(widgets::note(ui, remark)));
        });
    });
    answer.get().filter(|_| answer.is_current).map(|preview| preview.selection.users())
}

/// Beside the project, under a name that no earlier export has, in any format or part.
fn fresh_path(project: &Path, crowd: &str) -> PathBuf {
    let project = std::path::absolute(project).unwrap_or_else(|_| project.to_owned());
    let files = project.parent().and_then(|folder| folder.read_dir().ok()).into_iter().flatten().flatten();
    let taken = Vec::from_iter(files.map(|file| file.file_name().to_string_lossy().to_lowercase()));
    let name = format!("{} {}", places::file_name(crowd), Day::today());
    let is_free = |name: &String| {
        let name = name.to_lowercase();
        !taken.iter().any(|file| file.strip_prefix(&name).is_some_and(|rest| rest.starts_with(['.', '-'])))
    };
    let mut names = std::iter::once(name.clone()).chain((2..).map(|number| format!("{name} ({number})")));
    project.with_file_name(names.find(is_free).unwrap_or_default() + ".csv")
}
