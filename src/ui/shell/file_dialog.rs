//! Opening a project by its path, and saving one under another.

use std::path::Path;
use std::sync::Arc;

use eframe::egui::{Context, Ui};

use crate::model::{Error, Result};
use crate::project::{EXTENSION, Project, sync_warning};
use crate::ui::command::Command;
use crate::ui::job::Job;
use crate::ui::places::project_name;
use crate::ui::view::Shell;
use crate::ui::widgets::{self, PathBox, Pick, Tone};
use crate::ui::work::{OpenProject, Workspace};

pub struct FileDialog {
    /// What to save; `None` when opening.
    saving: Option<Box<Save>>,
    path: PathBox,
    job: Option<Job<Command>>,
    error: Option<Error>,
}

#[derive(Clone)]
struct Save {
    project: Arc<Project>,
    workspace: Workspace,
    goes_on_there: bool,
}

impl FileDialog {
    fn new(saving: Option<Box<Save>>, path: PathBox) -> Self {
        Self {
            saving,
            path: path.filter("Crowdlens projects", &[EXTENSION]).focused(),
            job: None,
            error: None,
        }
    }

    pub fn open(ctx: &Context) -> Self {
        let mut dialog = Self::new(None, PathBox::new("Path of the project", Pick::File));
        dialog.path.browse(ctx, Pick::File);
        dialog
    }

    pub fn save(open: &OpenProject, goes_on_there: bool) -> Self {
        let here = open.project.path();
        let suggested = here.with_file_name(format!("{} copy.{EXTENSION}", project_name(here)));
        let save = Save { project: open.project.clone(), workspace: open.workspace.clone(), goes_on_there };
        Self::new(Some(Box::new(save)), PathBox::new("Path to save to", Pick::Save).with_path(&suggested))
    }

    /// Returns false once it is closed.
    pub fn ui(&mut self, ui: &Ui, shell: &Shell) -> bool {
        match Job::finished(&mut self.job) {
            Some(Ok(command)) => {
                shell.send(command);
                return false;
            }
            Some(Err(error)) => self.error = Some(error),
            None => {}
        }
        let (title, about, verb) = match self.saving.as_ref().map(|save| save.goes_on_there) {
            None => ("Open a project", "A project is one file, ending in .crowdlens.", "Open"),
            Some(true) => (
                "Save elsewhere",
                "You go on working in the new file. The old one stays where it is.",
                "Save there",
            ),
            Some(false) => (
                "Save a copy",
                "The copy holds all the data and saved crowds. You go on working here.",
                "Save the copy",
            ),
        };
        widgets::modal(ui, title, 560.0, |ui| {
            widgets::muted(ui, about);
            let mut is_chosen = self.path.ui(ui).is_some();
            if let Some(warning) =
                self.path.path().filter(|_| self.saving.is_some()).and_then(|path| sync_warning(&path))
            {
                widgets::notice(ui, Tone::Warning, warning);
            }
            if let Some(error) = &self.error {
                widgets::notice(ui, Tone::Error, error);
            }
            if let Some(job) = &self.job {
                return widgets::progress_bar(ui, job.progress());
            }
            widgets::dialog_buttons(ui, |ui| {
                is_chosen |= widgets::primary_button(ui, verb).clicked();
                if widgets::button(ui, "Cancel").clicked() {
                    ui.close();
                }
            });
            let path =
                if self.saving.is_some() { self.path.path_ending_in(EXTENSION) } else { self.path.path() };
            if let Some(path) = path.filter(|_| is_chosen) {
                let saving = self.saving.clone();
                self.error = None;
                self.job = Some(Job::spawn(ui, move |_| match saving {
                    Some(save) => save.to(&path),
                    None => Ok(Command::Show(Arc::new(Project::open(&path)?))),
                }));
            }
        })
    }
}

impl Save {
    fn to(&self, path: &Path) -> Result<Command> {
        if path.exists() {
            return Err(Error::file(path, "there is already a file of that name; choose another"));
        }
        self.project.save_copy(path)?;
        // The original may be the very file that can no longer take the workspace.
        let copy = Project::open(path)?;
        copy.save_workspace(&self.workspace)?;
        let news = format!("Saved a copy as {}", path.display());
        Ok(if self.goes_on_there { Command::Show(Arc::new(copy)) } else { Command::Notify(news) })
    }
}
