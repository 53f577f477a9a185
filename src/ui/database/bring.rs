//! "Bring this crowd here": a linked crowd's rows as a project of their own.

use eframe::egui::Ui;

use crate::model::Error;
use crate::project::Project;
use crate::ui::command::Command;
use crate::ui::job::Job;
use crate::ui::places::project_name;
use crate::ui::view::View;
use crate::ui::widgets::{self, Tone};
use crate::words;

pub struct Bring {
    name: String,
    job: Option<Job<Project>>,
    error: Option<Error>,
}

impl Bring {
    pub fn new(view: &View) -> Self {
        Self {
            name: format!("{} - {}", project_name(view.project.path()), view.crowd_name),
            job: None,
            error: None,
        }
    }

    /// Returns false once it is closed.
    pub fn ui(&mut self, ui: &Ui, view: &View) -> bool {
        match Job::finished(&mut self.job) {
            Some(Ok(project)) => {
                view.send(Command::Notify(format!("Brought the crowd to {}", project.path().display())));
                view.send(Command::Show(project.into()));
                return false;
            }
            Some(Err(error)) => self.error = Some(error),
            None => {}
        }
        widgets::modal(ui, "Bring this crowd here", 520.0, |ui| {
            ui.label(words::sentence(&view.crowd, view.catalog(), view.as_of));
            widgets::muted(
                ui,
                "All their rows go into a new project on this computer, in which every tab is exact. This one stays as it is.",
            );
            let name = widgets::text_box(ui, &mut self.name, "Name of the new project", f32::INFINITY);
            widgets::focus_at_first(ui, &name);
            match (&self.job, &self.error) {
                (Some(job), _) => widgets::progress_bar(ui, job.progress()),
                (None, Some(error)) => drop(widgets::notice(ui, Tone::Error, error)),
                (None, None) => {}
            }
            widgets::dialog_buttons(ui, |ui| {
                if ui
                    .add_enabled_ui(self.job.is_none(), |ui| widgets::primary_button(ui, "Bring it"))
                    .inner
                    .clicked()
                {
                    let (project, places) = (view.project.clone(), view.shell.places.clone());
                    let (name, crowd, as_of) = (self.name.clone(), view.crowd.clone(), view.as_of);
                    self.job = Some(Job::spawn(ui, move |progress| {
                        project.bring(&crowd, as_of, &places.fresh_project(&name)?, progress)
                    }));
                }
                if widgets::button(ui, "Cancel").clicked() {
                    ui.close();
                }
            });
        })
    }
}
