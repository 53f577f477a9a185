//! A new list from pasted text or a file, with what it matches shown before it is saved.

use std::sync::Arc;

use eframe::egui::Ui;

use super::naming::{confirm_ui, replacing_ui};

use crate::analysis::{ListMatch, ListMatchAnswer, Scope};
use crate::model::{ColumnId, Result, TableKind};
use crate::project::{ListSource, add_list, save_list};
use crate::table::{Draft, Key};
use crate::ui::format;
use crate::ui::job::Job;
use crate::ui::places::project_name;
use crate::ui::view::{Command, View};
use crate::ui::widgets::{self, Button, Icon, Look, PathBox, Pick, Tone};

/// The most unmatched entries that can be seen and copied.
pub const EXAMPLES: usize = 10_000;

/// Hashed once, since a list may be long and is asked about in every pass.
#[derive(Clone)]
struct Entries(Key, Arc<Vec<String>>);

impl Entries {
    fn new(entries: Vec<String>) -> Self {
        Self(Key::of(&entries), Arc::new(entries))
    }
}

impl std::hash::Hash for Entries {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.0.hash(state);
    }
}

pub struct NewList {
    name: String,
    pasted: String,
    file: PathBox,
    reading: Option<Job<Entries>>,
    entries: Result<Entries>,
    column: Option<ColumnId>,
}

impl Default for NewList {
    fn default() -> Self {
        Self {
            name: String::new(),
            pasted: String::new(),
            file: PathBox::new("Or a file with a column of them", Pick::File),
            reading: None,
            entries: Ok(Entries::new(Vec::new())),
            column: None,
        }
    }
}

impl NewList {
    pub fn ui(&mut self, ui: &Ui, view: &View) -> bool {
        widgets::modal(ui, "New list", 540.0, |ui| {
            let name = widgets::text_box(ui, &mut self.name, "Name", ui.available_width());
            widgets::focus_at_first(ui, &name);
            self.entries_ui(ui, view);
            widgets::chips(ui, |ui| {
                widgets::word(ui, "Match them on");
                let tables =
                    view.snapshot.manifest.tables.iter().filter(|table| table.kind != TableKind::Lookup);
                let columns = tables.flat_map(|table| {
                    table
                        .columns
                        .iter()
                        .filter(|column| table.kind == TableKind::Users || column.value_type.is_text())
                });
                let options =
                    [(None, "uid")].into_iter().chain(columns.map(|column| (Some(column.id), &*column.name)));
                widgets::choice(ui, "Match on", &mut self.column, options);
            });
            let entries =
                self.entries.clone().inspect_err(|error| drop(widgets::notice(ui, Tone::Error, error)));
            let entries = entries.ok().filter(|entries| !entries.1.is_empty() && self.reading.is_none());
            if let Some(entries) = &entries {
                view.ask_with("new_list", (entries.clone(), self.column), try_out).show(ui, matches_ui);
            }
            let replaces = view.snapshot.library.crowd_named(&self.name).is_some();
            if replaces {
                replacing_ui(ui, &self.name);
            }
            let button = Button::new(Look::Primary, if replaces { "Replace" } else { "Save the list" });
            let is_confirmed = confirm_ui(ui, button, entries.is_some() && !self.name.trim().is_empty());
            if let Some(Entries(_, entries)) = entries.filter(|_| is_confirmed) {
                let (name, column, file) = (self.name.trim().to_owned(), self.column, self.file.path());
                view.send(Command::edit(move |draft| {
                    save_list(draft, &name, &ListSource::Texts(&entries, column), file.as_deref())?;
                    Ok(vec![Command::Notify(format!(
                        "Saved “{name}”. It is under Saved crowds, on the left."
                    ))])
                }));
                ui.close();
            }
        })
    }

    fn entries_ui(&mut self, ui: &mut Ui, view: &View) {
        if widgets::text_area(ui, &mut self.pasted, "Paste uids or e-mail addresses, one a line", 6).changed()
        {
            // Rows copied from a spreadsheet give their first cell, as a file does.
            let cells = self.pasted.lines().filter_map(|line| line.split('\t').next());
            let is_one_line = self.pasted.trim().lines().count() == 1;
            let cells = cells.flat_map(|cell| cell.split(|c| is_one_line && matches!(c, ',' | ';')));
            self.entries =
                Ok(Entries::new(cells.filter(|cell| !cell.trim().is_empty()).map(str::to_owned).collect()));
            (self.reading, self.file.text) = (None, String::new());
        }
        if let Some(path) = self.file.ui(ui).and_then(|paths| paths.into_iter().next()) {
            if self.name.is_empty() {
                self.name = project_name(&path);
            }
            self.pasted.clear();
            let project = view.project.clone();
            self.reading = Some(Job::spawn(ui, move |_| project.read_list(&path).map(Entries::new)));
        }
        if let Some(read) = Job::finished(&mut self.reading) {
            self.entries = read;
        }
        self.reading.iter().for_each(|job| widgets::progress_bar(ui, job.progress()));
    }
}

fn try_out(scope: &Scope, (entries, column): &(Entries, Option<ColumnId>)) -> Result<ListMatchAnswer> {
    let draft = Draft::new(scope.snapshot.clone());
    let list = add_list(&draft, &ListSource::Texts(&entries.1, *column))?;
    Scope::new(draft.snapshot(), scope.as_of, scope.progress.clone())
        .ask(&ListMatch { list, examples: EXAMPLES })
}

pub fn matches_ui(ui: &mut Ui, found: &ListMatchAnswer) {
    const NAMED: usize = 6;
    let matched = format!(
        "{} of {} match: {}.",
        format::count(found.entries - found.unmatched),
        format::count(found.entries),
        format::users(found.users)
    );
    if found.unmatched == 0 {
        widgets::notice(ui, Tone::Good, matched);
        return;
    }
    let named = found.examples[..found.examples.len().min(NAMED)].join(", ");
    let rest = if found.unmatched > NAMED as u64 { "…" } else { "." };
    widgets::notice(
        ui,
        Tone::Warning,
        format!("{matched} The others are kept, and match when they arrive: {named}{rest}"),
    );
    let label = format!("Copy {} unmatched", format::count(found.examples.len() as u64));
    if ui.add(Button::new(Look::Link, &label).icon(Icon::Copy)).clicked() {
        ui.copy_text(found.examples.join("\n"));
    }
}
