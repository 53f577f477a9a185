//! "Forget users": removes them from the project for good.

use eframe::egui::Ui;

use crate::model::Result;
use crate::project::forgetting::{Forget, Forgetting};
use crate::ui::format;
use crate::ui::job::Job;
use crate::ui::view::{Command, View};
use crate::ui::widgets::{self, Button, Look, Tone};
use crate::words;

#[derive(Default)]
pub struct ForgetDialog {
    whole_crowd: bool,
    pasted: String,
    understood: bool,
    work: Option<Job<Forgetting>>,
    outcome: Option<Result<String>>,
}

impl ForgetDialog {
    pub fn is_busy(&self) -> bool {
        self.work.is_some()
    }

    pub fn ui(&mut self, ui: &mut Ui, view: &View) {
        if let Some(outcome) = Job::finished(&mut self.work) {
            self.outcome = Some(outcome.map(|done| {
                let summary = done.summary();
                // The rules on screen and their undo steps would otherwise put the uids back.
                view.send(Command::change(move |workspace| {
                    if done.scrubber.scrub(workspace).is_err() {
                        *workspace = Default::default();
                    }
                }));
                view.send(Command::ForgetHistory);
                summary
            }));
        }
        match (&self.work, &self.outcome) {
            (Some(work), _) => widgets::progress_bar(ui, work.progress()),
            (_, Some(Ok(summary))) => {
                widgets::notice(ui, Tone::Good, summary);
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
        widgets::radio(ui, &mut self.whole_crowd, false, "These uids");
        widgets::radio(ui, &mut self.whole_crowd, true, "Everyone in the crowd on screen");
        let who = if self.whole_crowd {
            widgets::muted(ui, words::sentence(&view.crowd, view.catalog(), view.as_of));
            Forget::Crowd(view.crowd.clone().into(), view.as_of)
        } else {
            widgets::text_area(ui, &mut self.pasted, "Uids, one a line", 5);
            Forget::Uids(self.pasted.lines().map(str::to_owned).collect())
        };
        let answer = view.ask_with("forget", who.clone(), |scope, who| {
            who.find(scope).map(|(uids, known)| (known.len(), uids.len() as u64 - known.len()))
        });
        answer.show(ui, |ui, (_, unknown)| {
            if *unknown > 0 {
                let uids = words::counted(*unknown, "uid");
                widgets::notice(
                    ui,
                    Tone::Warning,
                    format!(
                        "Not in this project: {uids}. To go by e-mail address, make a crowd of them first."
                    ),
                );
            }
        });
        if let Some(Err(error)) = &self.outcome {
            widgets::notice(ui, Tone::Error, error);
        }
        widgets::checkbox(ui, &mut self.understood, "I understand that this cannot be undone");
        let (known, unknown) = answer.get().filter(|_| answer.is_current).copied().unwrap_or_default();
        widgets::dialog_buttons(ui, |ui| {
            let label = format!("Forget {}", format::users(known + unknown));
            if ui
                .add_enabled(self.understood && known + unknown > 0, Button::new(Look::Danger, &label))
                .clicked()
            {
                let project = view.project.clone();
                self.work = Some(Job::spawn(ui, move |progress| project.forget(&who, progress)));
            }
            if widgets::button(ui, "Cancel").clicked() {
                ui.close();
            }
        });
    }
}
