//! "Copy as SQL": the crowd as a query for a warehouse.

use eframe::egui::{Label, RichText, Ui};

use super::form::line;
use crate::project::exporting::{Dialect, query};
use crate::ui::command::Command;
use crate::ui::view::View;
use crate::ui::widgets::{self, Button, Look};
use crate::words;

/// A long list makes a query of megabytes, and laying that out would stall the window.
const SHOWN_BYTES: usize = 20_000;

pub struct SqlDialog {
    dialect: Dialect,
}

impl Default for SqlDialog {
    fn default() -> Self {
        Self { dialect: Dialect::Postgres }
    }
}

impl SqlDialog {
    pub fn ui(&mut self, ui: &mut Ui, view: &View) {
        widgets::muted(
            ui,
            "One query that gives this crowd's uids, from tables and columns named as in this project.",
        );
        line(ui, "Warehouse", |ui| {
            widgets::choice(
                ui,
                "Warehouse",
                &mut self.dialect,
                Dialect::ALL.map(|dialect| (dialect, dialect.name())),
            );
            let as_of = view.as_of.map(|day| format!("Rows after {} do not count. ", words::day(day)));
            let never = view
                .snapshot
                .library
                .campaigns
                .never_contact
                .map(|_| "The never-contact crowd is left out.".to_owned());
            widgets::note(ui, String::from_iter(as_of.into_iter().chain(never)));
        });
        let input = (view.crowd.clone(), self.dialect);
        let answer = view.ask_with("sql", input, |scope, (crowd, dialect)| query(scope, crowd, *dialect));
        answer.show(ui, |ui, sql| {
            widgets::card(ui, |ui| {
                let shown = &sql[..sql.floor_char_boundary(SHOWN_BYTES)];
                let text =
                    RichText::new(format!("{shown}{}", if shown.len() < sql.len() { "…" } else { "" }));
                widgets::scrolling(ui, 340.0, |ui| ui.add(Label::new(text.monospace().size(11.5)).wrap()));
            });
        });
        widgets::dialog_buttons(ui, |ui| {
            let sql = answer.get().filter(|_| answer.is_current);
            let copy = ui.add_enabled(sql.is_some(), Button::new(Look::Primary, "Copy"));
            if let Some(sql) = sql.filter(|_| copy.clicked()) {
                ui.copy_text(sql.clone());
                view.send(Command::Notify(format!("Copied the query for {}", self.dialect.name())));
            }
            if copy.clicked() || widgets::button(ui, "Cancel").clicked() {
                ui.close();
            }
        });
    }
}
