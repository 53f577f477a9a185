//! Shows where the open project would connect and what it would read, and takes the password.

use eframe::egui::{Label, RichText, Ui};

use super::form::{Password, encryption};
use crate::model::Error;
use crate::model::database::DatabaseUrl;
use crate::ui::command::Command;
use crate::ui::job::Job;
use crate::ui::view::View;
use crate::ui::widgets::{self, Tone};

#[derive(Default)]
pub struct Login {
    password: Password,
    /// Gives a warning, if there is one.
    trying: Option<Job<Option<Error>>>,
    error: Option<Error>,
}

impl Login {
    /// Called in every pass while a project is open.
    pub fn ui(&mut self, ui: &Ui, view: &View) {
        let Some(url) = view.shell.logins.wanted() else { return };
        let is_open = match Job::finished(&mut self.trying) {
            Some(Ok(warning)) => {
                warning.into_iter().for_each(|warning| view.send(Command::Fail(warning)));
                view.server.forget_failure();
                ui.request_repaint();
                false
            }
            failed => {
                self.error = failed.and_then(Result::err).or(self.error.take());
                widgets::modal(ui, "Connect to the database", 560.0, |ui| self.form_ui(ui, view, &url))
            }
        };
        if !is_open {
            view.shell.logins.stop_asking();
            *self = Self::default();
        }
    }

    fn form_ui(&mut self, ui: &mut Ui, view: &View, url: &DatabaseUrl) {
        widgets::muted(ui, "This project reads from the address below. Go on only if you know it.");
        widgets::card(ui, |ui| {
            ui.add(Label::new(RichText::new(url.to_string()).strong()).wrap());
            let upstreams =
                view.snapshot.manifest.tables.iter().filter_map(|table| table.recipe.upstream.as_ref());
            widgets::scrolling(ui, 120.0, |ui| {
                for upstream in upstreams.filter(|upstream| upstream.url == *url) {
                    widgets::note(ui, upstream.relation.to_string());
                }
            });
        });
        match url.checks_certificate() || url.is_loopback() {
            true => widgets::note(ui, encryption(url)),
            false => widgets::notice(ui, Tone::Warning, encryption(url)),
        };
        self.password.ui(ui, true);
        match (&self.trying, &self.error) {
            (Some(trying), _) => widgets::progress_bar(ui, trying.progress()),
            (None, Some(error)) => drop(widgets::notice(ui, Tone::Error, error)),
            (None, None) => {}
        }
        widgets::dialog_buttons(ui, |ui| {
            if ui
                .add_enabled_ui(self.trying.is_none(), |ui| widgets::primary_button(ui, "Connect"))
                .inner
                .clicked()
            {
                let (logins, project) = (view.shell.logins.clone(), view.project.clone());
                let (url, password) = (url.clone(), self.password.clone());
                self.trying = Some(Job::spawn(ui, move |progress| {
                    let server = logins.server(&url, &password.typed);
                    server.check_login(progress)?;
                    let warning = logins.keep(&server, password.is_remembered);
                    logins.agree(&project, &url).map(|()| warning)
                }));
            }
            if widgets::button(ui, "Not now").clicked() {
                ui.close();
            }
        });
    }
}
