//! Where a table's rows came from: its folder, its imports, and the undoing of the last one.

use std::sync::{Arc, Weak};

use eframe::egui::{Grid, Ui};

use crate::model::ValueType;
use crate::model::database::Upstream;
use crate::model::recipe::{Absent, Absentees, ImportRecord, Mode, Recipe};
use crate::model::{Day, Manifest, Result, Table};
use crate::project::databases::refresh_column;
use crate::project::importing::edit;
use crate::project::{Draft, Snapshot};
use crate::ui::command::Command;
use crate::ui::import::ToImport;
use crate::ui::job::Job;
use crate::ui::view::View;
use crate::ui::widgets::{self, Button, Icon, Look, PathBox, Pick, Tone};
use crate::words;

const IMPORTS_SHOWN: usize = 5;

#[derive(Default)]
pub struct Imports {
    folder: Option<PathBox>,
    shows_all: bool,
    /// What undo would take back, and the state that this was found for.
    undoable: Option<String>,
    checked: Weak<Snapshot>,
    checking: Option<Job<Option<String>>>,
    is_confirming: bool,
    undoing: Option<Job<()>>,
    settling: Option<Job<()>>,
}

fn files(record: &ImportRecord) -> String {
    match &record.files[..] {
        [first, .., last] => {
            format!("{}, {} to {}", words::counted(record.files.len() as u64, "file"), first.name, last.name)
        }
        files => files.iter().map(|file| file.name.as_str()).collect(),
    }
}

fn when(record: &ImportRecord) -> String {
    let Ok(moment) = jiff::Timestamp::from_second(record.at) else { return String::new() };
    let local = jiff::tz::TimeZone::system().to_datetime(moment);
    format!("{}, {}", words::day(Day::from(local.date())), local.strftime("%H:%M"))
}

/// The imports that `now` has and `before` lacks.
fn imports_since(before: &Manifest, now: &Manifest) -> String {
    let newer = now.tables.iter().flat_map(|table| {
        let known = before.table(table.id).map_or(0, |table| table.recipe.imports.len());
        table.recipe.imports.iter().skip(known).map(|record| format!("{} into {}", files(record), table.name))
    });
    words::listed(&Vec::from_iter(newer), "and")
}

fn database_ui(ui: &mut Ui, view: &View, table: &Table, upstream: &Upstream) {
    let id = table.id;
    ui.horizontal_wrapped(|ui| {
        widgets::strong(ui, "Database");
        widgets::muted(ui, format!("{} at {}", upstream.relation, upstream.url));
    });
    ui.horizontal(|ui| {
        if ui.add(Button::new(Look::Plain, "Refresh").icon(Icon::RefreshCw)).clicked() {
            ToImport::Refresh(id, None).send(ui);
        }
        if let Some(sampled) = &upstream.sampled {
            let rows = words::counted(sampled.rows, "row");
            return drop(widgets::muted(ui, format!("draws the sample again. The server had {rows}.")));
        }
        widgets::muted(ui, "takes");
        let mut by =
            refresh_column(table).and_then(|by| table.recipe.name_of(by)).unwrap_or_default().to_owned();
        let dates = table.columns.iter().filter(|column| column.value_type == ValueType::Date);
        let dates = dates.filter_map(|column| {
            Some((table.recipe.name_of(column.id)?.to_owned(), format!("what is new by {}", column.name)))
        });
        let is_partial = !by.is_empty();
        if widgets::choice(
            ui,
            "What a refresh takes",
            &mut by,
            dates.chain([(String::new(), "all the rows".to_owned())]),
        ) {
            change(view, move |draft| {
                let upstream = draft.manifest.table_mut(id)?.recipe.upstream.as_mut();
                upstream.into_iter().for_each(|upstream| upstream.refresh_by = Some(by.clone()));
                Ok(())
            });
        }
        if is_partial && widgets::link(ui, "Read all the rows again").clicked() {
            ToImport::Refresh(id, Some(Mode::Replace)).send(ui);
        }
    });
}

impl Imports {
    pub fn ui(&mut self, ui: &mut Ui, view: &View, table: &Table) {
        self.absent_ui(ui, view, table);
        match &table.recipe.upstream {
            Some(upstream) => database_ui(ui, view, table, upstream),
            None => self.folder_ui(ui, view, table),
        }
        self.history_ui(ui, &table.recipe);
    }

    fn folder_ui(&mut self, ui: &mut Ui, view: &View, table: &Table) {
        let (id, recipe) = (table.id, &table.recipe);
        ui.horizontal_wrapped(|ui| {
            widgets::strong(ui, "Folder");
            widgets::muted(
                ui,
                recipe
                    .folder
                    .as_ref()
                    .map_or("none; choose the one that newer exports are saved in".to_owned(), |folder| {
                        folder.display().to_string()
                    }),
            );
            if self.folder.is_none()
                && widgets::link(ui, if recipe.folder.is_some() { "Change…" } else { "Choose…" }).clicked()
            {
                self.folder = Some(PathBox::new("Path of the folder", Pick::Folder));
            }
            if recipe.folder.is_some() && widgets::link(ui, "Forget").clicked() {
                change(view, move |draft| edit::set_folder(draft, id, None));
            }
        });
        if let Some(folder) = self.folder.as_mut().and_then(|path| path.ui(ui)?.pop()) {
            self.folder = None;
            change(view, move |draft| edit::set_folder(draft, id, Some(&folder)));
        }
        if recipe.folder.is_some() {
            ui.horizontal(|ui| {
                if ui.add(Button::new(Look::Plain, "Refresh").icon(Icon::RefreshCw)).clicked() {
                    ToImport::Refresh(id, None).send(ui);
                }
                let mut is_on = recipe.auto_refresh;
                widgets::checkbox(ui, &mut is_on, "Refresh by itself while the window is open");
                if is_on != recipe.auto_refresh {
                    change(view, move |draft| {
                        draft.manifest.table_mut(id).map(|table| table.recipe.auto_refresh = is_on)
                    });
                }
            });
        }
    }

    fn history_ui(&mut self, ui: &mut Ui, recipe: &Recipe) {
        ui.add_space(4.0);
        widgets::strong(ui, "Imports");
        Grid::new("imports").spacing([28.0, 4.0]).show(ui, |ui| {
            for record in
                recipe.imports.iter().rev().take(if self.shows_all { usize::MAX } else { IMPORTS_SHOWN })
            {
                widgets::muted(ui, when(record));
                ui.label(files(record));
                ui.label(format!("{} read", words::counted(record.rows_read, "row")));
                let mode = match record.mode {
                    None | Some(Mode::Append) => "",
                    Some(Mode::Update) => "updated; ",
                    Some(Mode::Replace) => "replaced the table; ",
                    Some(Mode::ReplaceDates) => "replaced their dates; ",
                    Some(Mode::Sample) => "drew a sample; ",
                };
                widgets::muted(
                    ui,
                    format!("{mode}the table then had {}", words::counted(record.rows_after, "row")),
                );
                ui.end_row();
            }
        });
        if !self.shows_all && recipe.imports.len() > IMPORTS_SHOWN {
            self.shows_all =
                widgets::link(ui, &format!("{} more…", recipe.imports.len() - IMPORTS_SHOWN)).clicked();
        }
    }

    /// The question that waits, or else the answer that the table remembers.
    fn absent_ui(&mut self, ui: &mut Ui, view: &View, table: &Table) {
        if let Some(Err(error)) = Job::finished(&mut self.settling) {
            view.send(Command::Fail(error));
        }
        let mut answer = table.recipe.answers.absent;
        if let Some(Absentees { file, count, .. }) = &table.recipe.waiting {
            let users = words::counted(*count, "user");
            let text =
                format!("{file} lacked {users} of this table. Are those whom a whole export lacks gone?");
            widgets::notice(ui, Tone::Warning, text);
            ui.horizontal(|ui| {
                for (label, meaning) in
                    [("Yes, remove them", Absent::Remove), ("No, keep them", Absent::Keep)]
                {
                    answer = answer.or(widgets::button(ui, label).clicked().then_some(meaning));
                }
            });
        } else if answer.is_some() {
            ui.horizontal(|ui| {
                widgets::strong(ui, "Users whom a whole export lacks");
                let answers = [(Some(Absent::Remove), "are removed"), (Some(Absent::Keep), "are kept")];
                widgets::choice(ui, "Absent users", &mut answer, answers);
            });
        }
        if let Some(answer) =
            answer.filter(|_| answer != table.recipe.answers.absent && self.settling.is_none())
        {
            let (project, id) = (view.project.clone(), table.id);
            self.settling = Some(Job::spawn(ui, move |_| project.settle_absent(id, answer)));
        }
    }

    pub fn undo_ui(&mut self, ui: &mut Ui, view: &View) {
        if self.checked.as_ptr() != Arc::as_ptr(view.snapshot) {
            let (project, now) = (view.project.clone(), view.snapshot.clone());
            self.checked = Arc::downgrade(&now);
            self.checking = Some(Job::spawn(ui, move |_| {
                Ok(project.previous()?.map(|before| imports_since(&before, &now.manifest)))
            }));
        }
        if let Some(undoable) = Job::finished(&mut self.checking) {
            self.undoable = undoable.ok().flatten();
        }
        if let Some(result) = Job::finished(&mut self.undoing) {
            view.send(
                result
                    .map_or_else(Command::Fail, |()| Command::Notify("The last import is undone".to_owned())),
            );
        }
        let Some(undoable) = self.undoable.as_ref().filter(|_| self.undoing.is_none()) else { return };
        self.is_confirming |=
            ui.add(Button::new(Look::Plain, "Undo the last import…").icon(Icon::Undo2)).clicked();
        self.is_confirming = self.is_confirming
            && widgets::modal(ui, "Undo the last import", 460.0, |ui| {
                if !undoable.is_empty() {
                    ui.label(format!("This takes back {undoable}."));
                }
                ui.label("Names, the rows that count and saved crowds stay as they are now. Columns and tables that were removed or retyped since then come back as they were.");
                widgets::dialog_buttons(ui, |ui| {
                    if ui.add(Button::new(Look::Danger, "Undo the import")).clicked() {
                        let project = view.project.clone();
                        self.undoing = Some(Job::spawn(ui, move |_| project.undo_import()));
                        ui.close();
                    }
                    if widgets::button(ui, "Cancel").clicked() {
                        ui.close();
                    }
                });
            });
    }
}

/// Saves a change to the tables, off the window's thread.
pub fn change(view: &View, mut change: impl FnMut(&mut Draft) -> Result<()> + Send + 'static) {
    view.send(Command::edit(move |draft| change(draft).map(|()| Vec::new())));
}
