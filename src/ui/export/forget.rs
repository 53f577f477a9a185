//! "Forget users": removes them from the project for good.

use eframe::egui::Ui;

use crate::model::Result;
use crate::project::forgetting::{Forget, Forgetting, others_warning};
use crate::ui::format;
use crate::ui::job::Job;
use crate::ui::view::View;
use crate::ui::widgets::{self, Button, Look, Tone};
use crate::words;

#[derive(Default)]
pub struct ForgetDialog {
    whole_crowd: bool,
    pasted: String,
    understood: bool,
    work: Option<Job<Forgetting>>,
    outcome: Option<Result<Forgetting>>,
}

impl ForgetDialog {
    pub fn is_busy(&self) -> bool {
        self.work.is_some()
    }

    pub fn ui(&mut self, ui: &mut Ui, view: &View) {
        if let Some(outcome) = Job::finished(&mut self.work) {
            self.outcome = Some(outcome);
        }
        match (&self.work, &self.outcome) {
            (Some(work), _) => widgets::progress_bar(ui, work.progress()),
            (_, Some(Ok(done))) => {
                widgets::notice(ui, Tone::Good, done.summary());
                widgets::muted(
                    ui,
                    "Your source files, earlier exports and copies of the project still hold them.",
                );
                if widgets::dialog_buttons(ui, |ui| widgets::primary_button(ui, "Done").clicked()) {
                    ui.close();
                }
            }
            _ => self.form_ui(ui, view),
        }
    }

    fn form_ui(&mut self, ui: &mut Ui, view: &View) {
        ui.label(
            "Their rows and uids leave this project's tables, lists, campaigns and undo history, \
             and later imports keep them out.",
        );
        widgets::radio(ui, &mut self.whole_crowd, false, "These uids or e-mail addresses");
        widgets::radio(ui, &mut self.whole_crowd, true, "Everyone in the crowd on screen");
        let who = if self.whole_crowd {
            widgets::muted(ui, words::sentence(&view.crowd, view.catalog(), view.as_of));
            Forget::Crowd(view.crowd.clone().into(), view.as_of)
        } else {
            let typed = widgets::text_area(ui, &mut self.pasted, "Uids or addresses, one a line", 5);
            widgets::focus_at_first(ui, &typed);
            Forget::Uids(self.pasted.lines().map(str::to_owned).collect())
        };
        let answer = view.ask_with("forget", who.clone(), |scope, who| who.find(scope));
        answer.show(ui, |ui, found| {
            if found.unknown > 0 {
                let unknown = words::count(found.unknown);
                widgets::notice(
                    ui,
                    Tone::Warning,
                    format!("Not in this project: {unknown}. Imports will keep them out."),
                );
            }
            others_warning(&found.others).map(|warning| widgets::notice(ui, Tone::Warning, warning));
        });
        if let Some(Err(error)) = &self.outcome {
            widgets::notice(ui, Tone::Error, error);
        }
        widgets::checkbox(ui, &mut self.understood, "I understand that this cannot be undone");
        let count =
            answer.get().filter(|_| answer.is_current).map_or(0, |found| found.users.len() + found.unknown);
        widgets::dialog_buttons(ui, |ui| {
            let label = format!("Forget {}", format::users(count));
            if ui.add_enabled(self.understood && count > 0, Button::new(Look::Danger, &label)).clicked() {
                let project = view.project.clone();
                self.work = Some(Job::spawn(ui, move |progress| project.forget(&who, progress)));
            }
            if widgets::button(ui, "Cancel").clicked() {
                ui.close();
            }
        });
    }
}
