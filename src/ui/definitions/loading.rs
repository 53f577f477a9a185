//! Shows what a file of definitions would change, asks for stand-ins, and loads it.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use eframe::egui::{RichText, Ui};

use super::writing::{EXTENSION, KIND};
use crate::model::Error;
use crate::project::Key;
use crate::project::definitions::{self, Definitions, Fate, Missing, StandIns};
use crate::ui::analysis::parts::controls::footnote;
use crate::ui::command::Command;
use crate::ui::job::Job;
use crate::ui::theme::palette;
use crate::ui::view::View;
use crate::ui::widgets::{self, PathBox, Pick, Tone};
use crate::words;

pub struct Loading {
    path: PathBox,
    reading: Option<Job<Read>>,
    file: Option<Result<Read, Error>>,
    stand_ins: StandIns,
}

/// Its key spares hashing a long list in every pass.
#[derive(Clone)]
struct Read(Key, Arc<Definitions>);

impl Hash for Read {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.hash(state);
    }
}

impl Loading {
    pub fn new() -> Self {
        let path = PathBox::new("File of definitions", Pick::File).filter(KIND, &[EXTENSION]).focused();
        Self { path, reading: None, file: None, stand_ins: StandIns::new() }
    }

    pub fn ui(&mut self, ui: &Ui, view: &View) -> bool {
        self.file = Job::finished(&mut self.reading).or(self.file.take());
        widgets::modal(ui, "Load definitions", 560.0, |ui| {
            let typed = self.path.text.clone();
            let mut is_chosen = self.path.ui(ui).is_some();
            self.file.take_if(|_| self.path.text != typed);
            let ready = match self.file.clone() {
                Some(Ok(file)) => self.preview_ui(ui, view, &file).then_some(file),
                Some(Err(error)) => {
                    widgets::notice(ui, Tone::Error, error);
                    None
                }
                None => None,
            };
            widgets::dialog_buttons(ui, |ui| {
                if !matches!(self.file, Some(Ok(_))) {
                    is_chosen |= widgets::primary_button(ui, "Look inside").clicked();
                } else if ui
                    .add_enabled_ui(ready.is_some(), |ui| widgets::primary_button(ui, "Load"))
                    .inner
                    .clicked()
                {
                    ready.into_iter().for_each(|file| view.send(load(file.1, self.stand_ins.clone())));
                    ui.close();
                }
                if widgets::button(ui, "Cancel").clicked() {
                    ui.close();
                }
            });
            if let Some(path) = self.path.path().filter(|_| is_chosen) {
                self.stand_ins.clear();
                self.reading = Some(Job::spawn(ui, move |_| {
                    Definitions::read(&path).map(|file| Read(Key::of(&file), file.into()))
                }));
            }
        })
    }

    /// Returns whether it is ready to load.
    fn preview_ui(&mut self, ui: &mut Ui, view: &View, file: &Read) -> bool {
        let asked = (file.clone(), self.stand_ins.clone());
        let preview =
            view.ask_with("definitions", asked, |scope, (file, stand_ins)| file.1.preview(scope, stand_ins));
        preview.show(ui, |ui, loading| {
            widgets::scrolling(ui, 380.0, |ui| {
                if !loading.missing.is_empty() {
                    widgets::section(ui, "What this project lacks");
                }
                loading.missing.iter().for_each(|missing| missing_ui(ui, missing, &mut self.stand_ins));
                changes_ui(ui, loading);
            });
        });
        if preview.error.is_some()
            && !self.stand_ins.is_empty()
            && widgets::link(ui, "Choose again").clicked()
        {
            self.stand_ins.clear();
        }
        preview.is_current && preview.get().is_some_and(|loading| loading.unanswered().next().is_none())
    }
}

fn missing_ui(ui: &mut Ui, missing: &Missing, stand_ins: &mut StandIns) {
    let Missing { kind, name, options, stand_in } = missing;
    if options.is_empty() {
        return drop(widgets::notice(
            ui,
            Tone::Error,
            format!("Nothing here can stand for the {kind} {name}."),
        ));
    }
    widgets::chips(ui, |ui| {
        widgets::word(ui, &format!("For the {kind} {name}, use"));
        let shown =
            |option: &String| if option.is_empty() { "a new, empty list".to_owned() } else { option.clone() };
        let mut chosen = stand_in.clone();
        if widgets::choice(
            ui,
            name,
            &mut chosen,
            options.iter().map(|option| (Some(option.clone()), shown(option))),
        ) {
            stand_ins.extend(chosen.map(|chosen| (name.clone(), chosen)));
        }
    });
}

fn changes_ui(ui: &mut Ui, loading: &definitions::Loading) {
    let titles = [
        (Fate::Replaced, "Will be replaced"),
        (Fate::Added, "Will be added"),
        (Fate::Kept, "Differs, and stays as it is here"),
        (Fate::Same, "The same here already"),
    ];
    for (fate, title) in titles {
        for (place, change) in loading.changes.iter().filter(|change| change.fate == fate).enumerate() {
            if place == 0 {
                ui.add_space(6.0);
                widgets::section(ui, title);
            }
            let ink = if fate == Fate::Replaced { palette(ui).warning } else { palette(ui).text };
            widgets::sides(
                ui,
                |ui| ui.label(RichText::new(&change.name).color(ink)),
                |ui| widgets::note(ui, change.kind),
            );
            ui.add_space(-6.0);
        }
    }
    ui.add_space(6.0);
    if loading.changes.iter().any(|change| change.fate == Fate::Kept) {
        footnote(ui, "A file never changes a column, or who is never contacted.");
    }
}

fn load(file: Arc<Definitions>, stand_ins: StandIns) -> Command {
    Command::edit(move |draft| {
        let changes = file.load(draft, &stand_ins)?.changes;
        let count = |fate| words::count(changes.iter().filter(|change| change.fate == fate).count() as u64);
        Ok(vec![Command::Notify(format!(
            "Loaded: {} added, {} replaced",
            count(Fate::Added),
            count(Fate::Replaced)
        ))])
    })
}
