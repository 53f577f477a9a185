//! Chooses the definitions to save, and where.

use std::path::PathBuf;

use eframe::egui::Ui;

use crate::model::{Error, Item};
use crate::project::definitions::{Definitions, Fitness, Offer, offers};
use crate::ui::analysis::parts::controls::footnote;
use crate::ui::command::Command;
use crate::ui::job::Job;
use crate::ui::places::project_name;
use crate::ui::view::View;
use crate::ui::widgets::{self, PathBox, Pick, Tone};
use crate::words;

pub struct Writing {
    /// Each with its tick, once the project has been looked at.
    offers: Option<Vec<(Offer, bool)>>,
    path: PathBox,
    /// Gives the news.
    job: Option<Job<String>>,
    error: Option<Error>,
}

impl Writing {
    pub fn new() -> Self {
        let path = PathBox::new("Path to save to", Pick::Save).filter(KIND, &[EXTENSION]);
        Self { offers: None, path, job: None, error: None }
    }

    pub fn ui(&mut self, ui: &Ui, view: &View) -> bool {
        match Job::finished(&mut self.job) {
            Some(Ok(news)) => {
                view.send(Command::Notify(news));
                return false;
            }
            Some(Err(error)) => self.error = Some(error),
            None => {}
        }
        let offers = self.offers.get_or_insert_with(|| {
            let project = view.project.path();
            self.path.suggest(
                &project.with_file_name(format!("{} definitions.{EXTENSION}", project_name(project))),
            );
            offers(view.catalog())
                .into_iter()
                .map(|offer| {
                    let is_ticked = offer.fitness == Fitness::Plain;
                    (offer, is_ticked)
                })
                .collect()
        });
        widgets::modal(ui, "Save definitions", 560.0, |ui| {
            if offers.is_empty() {
                return footnote(
                    ui,
                    "There are no saved crowds or named measures yet. Save one, and it can be handed on.",
                );
            }
            footnote(
                ui,
                "A text file that another project can load. What the ticked ones depend on goes with them.",
            );
            widgets::scrolling(ui, 300.0, |ui| ticks_ui(ui, offers));
            let mut is_chosen = self.path.ui(ui).is_some();
            let path = self.path.path_ending_in(EXTENSION);
            let replaces =
                matches!(&self.error, Some(Error::FileExists(taken)) if Some(taken) == path.as_ref());
            self.error
                .as_ref()
                .map(|error| widgets::notice(ui, if replaces { Tone::Warning } else { Tone::Error }, error));
            if let Some(job) = &self.job {
                return widgets::progress_bar(ui, job.progress());
            }
            let wanted = Vec::from_iter(
                offers.iter().filter(|(_, is_ticked)| *is_ticked).map(|(offer, _)| offer.item),
            );
            widgets::dialog_buttons(ui, |ui| {
                let verb = if replaces { "Replace it" } else { "Save the file" };
                is_chosen |= ui
                    .add_enabled_ui(!wanted.is_empty(), |ui| widgets::primary_button(ui, verb))
                    .inner
                    .clicked();
                if widgets::button(ui, "Cancel").clicked() {
                    ui.close();
                }
            });
            if let Some(path) = path.filter(|_| is_chosen && !wanted.is_empty()) {
                self.job = Some(write(ui, view, wanted, path, replaces));
            }
        })
    }
}

fn ticks_ui(ui: &mut Ui, offers: &mut [(Offer, bool)]) {
    let section = |offer: &Offer| match (offer.fitness, offer.item) {
        (Fitness::Plain, Item::Crowd(_)) => 0,
        (Fitness::Plain, Item::Measure(_)) => 1,
        (Fitness::Personal, _) => 2,
        (Fitness::Broken, _) => 3,
    };
    let titles = ["Crowds", "Measures and labels", "These hold customer data", "These need mending first"];
    ui.spacing_mut().item_spacing.y = 4.0;
    for (at, title) in titles.into_iter().enumerate() {
        for (place, (offer, is_ticked)) in
            offers.iter_mut().filter(|(offer, _)| section(offer) == at).enumerate()
        {
            if place == 0 {
                widgets::section(ui, title);
            }
            ui.add_enabled_ui(offer.fitness != Fitness::Broken, |ui| {
                widgets::checkbox(ui, is_ticked, &offer.name)
            });
        }
    }
}

fn write(ui: &Ui, view: &View, wanted: Vec<Item>, path: PathBuf, replaces: bool) -> Job<String> {
    let project = view.project.clone();
    Job::spawn(ui, move |progress| {
        if !replaces && path.exists() {
            return Err(Error::FileExists(path));
        }
        let file = project.ask(None, progress, |scope| Definitions::of(scope, &wanted))?;
        project.save_definitions(&file, &path)?;
        let (held, withheld) = file.names();
        let saved =
            format!("Saved {} in {}", words::counted(held.len() as u64, "definition"), path.display());
        let saved = file.left_out().iter().fold(saved, |saved, more| format!("{saved}. {more}"));
        Ok(match withheld.is_empty() {
            true => saved,
            false => {
                format!("{saved}. Whoever loads it supplies their own {}", words::listed(&withheld, "and"))
            }
        })
    })
}

pub const KIND: &str = "Definitions";
pub const EXTENSION: &str = "toml";
