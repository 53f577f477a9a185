//! A new list from pasted text or a file, with what it matches shown before it is saved.

use std::sync::Arc;

use eframe::egui::Ui;

use super::confirm::{replacing_ui, saving_button};
use crate::analysis::ListMatchAnswer;
use crate::model::{ColumnId, Definition, Result};
use crate::project::{Key, ListSource, best_column, entries_with, list_columns, save_list, try_list};
use crate::ui::command::Command;
use crate::ui::format;
use crate::ui::job::Job;
use crate::ui::places::project_name;
use crate::ui::view::View;
use crate::ui::widgets::{self, Button, Icon, Look, PathBox, Pick, Tone};
use crate::words;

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
    /// The analyst's own choice of a column, or of the uid.
    column: Option<Option<ColumnId>>,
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
            let entries =
                self.entries.clone().ok().filter(|entries| !entries.1.is_empty() && self.reading.is_none());
            let column = self.column_ui(ui, view, entries.as_ref());
            if let Err(error) = &self.entries {
                widgets::notice(ui, Tone::Error, error);
            }
            if let Some(tried) = entries.clone().zip(column) {
                let found = view.ask_with("new_list", tried, |scope, (entries, column)| {
                    try_list(scope, &entries.1, *column, EXAMPLES)
                });
                found.show(ui, matches_ui);
            }
            let saved = view.snapshot.library.crowd_named(&self.name).map(|saved| &saved.definition);
            let can_add = matches!(saved, Some(Definition::List(list)) if Some(list.values.as_ref().map(|own| own.0)) == column);
            if can_add {
                widgets::note(
                    ui,
                    "There is a list of this name. Replacing it drops the entries that it has now.",
                );
            } else if saved.is_some() {
                replacing_ui(ui, &self.name);
            }
            let is_ready = entries.is_some() && column.is_some() && !self.name.trim().is_empty();
            let (adds, saves) = widgets::dialog_buttons(ui, |ui| {
                let adds =
                    can_add && ui.add_enabled(is_ready, Button::new(Look::Primary, "Add to it")).clicked();
                let saves =
                    ui.add_enabled(is_ready, saving_button(saved.is_some(), "Save the list")).clicked();
                widgets::button(ui, "Cancel").clicked().then(|| ui.close());
                (adds, saves)
            });
            if let Some(Entries(_, entries)) = entries.filter(|_| adds || saves) {
                let (name, column, file) = (self.name.trim().to_owned(), column.flatten(), self.file.path());
                view.send(Command::edit(move |draft| {
                    let all = adds.then(|| entries_with(&draft.base, &name, &entries, column)).transpose()?;
                    let source = ListSource::Texts(all.as_ref().unwrap_or(&entries), column);
                    save_list(draft, &name, &source, file.as_deref())?;
                    Ok(vec![Command::Notify(format!(
                        "Saved “{name}”. It is under Saved crowds, on the left."
                    ))])
                }));
                ui.close();
            }
        })
    }

    /// Gives what the entries are matched on, once that is known.
    fn column_ui(&mut self, ui: &mut Ui, view: &View, entries: Option<&Entries>) -> Option<Option<ColumnId>> {
        let best = entries.filter(|_| self.column.is_none()).map(|entries| {
            view.ask_with("list column", entries.clone(), |scope, entries| best_column(scope, &entries.1))
        });
        let mut shown = self.column.or(best.as_ref().and_then(|best| best.get().copied())).flatten();
        widgets::chips(ui, |ui| {
            widgets::word(ui, "Match them on");
            let columns = list_columns(&view.snapshot.manifest)
                .map(|column| (Some(column.id), words::column_label(column.id, view.catalog())));
            let options = [(None, "uid".to_owned())].into_iter().chain(columns);
            if widgets::choice(ui, "Match on", &mut shown, options) {
                self.column = Some(shown);
            }
        });
        best.is_none_or(|best| best.is_current).then_some(shown)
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
