//! One table's page of the preview.

use eframe::egui::Ui;

use super::counting::Counting;
use super::settings::Settings;
use super::{grid, question, summary};
use crate::import::{Choices, Outcome, Part, Preview};
use crate::model::Manifest;
use crate::ui::widgets;
use crate::words;

/// One table's files, and what is known of them so far.
pub struct Page {
    pub part: Part,
    /// The choices before the analyst made any.
    guessed: Choices,
    pub preview: Option<Preview>,
    pub outcome: Option<Outcome>,
    settings: Settings,
    pub counting: Counting,
    rates: question::Rates,
}

impl Page {
    /// It keeps the choices of an `earlier` page that has one of its files.
    pub fn new(mut part: Part, earlier: &[Self]) -> Self {
        let guessed = part.choices.clone();
        let shares_a_file = |page: &&Self| {
            let first = &page.part.sources[0];
            part.sources.iter().any(|source| (&source.path, &source.name) == (&first.path, &first.name))
        };
        if let Some(page) = earlier.iter().find(shares_a_file) {
            part.choices = page.part.choices.clone();
        }
        let (settings, counting, rates) = Default::default();
        Self { part, guessed, preview: None, outcome: None, settings, counting, rates }
    }

    pub fn is_waiting(&self) -> bool {
        self.outcome.as_ref().is_some_and(|outcome| outcome.result.is_err() || self.counting.is_open(outcome))
    }

    pub fn has_choices(&self) -> bool {
        self.part.choices != self.guessed
    }

    pub fn back_to_guesses(&mut self) {
        (self.part.choices, self.settings) = (self.guessed.clone(), Settings::default());
    }

    /// Whether its table was guessed before its files could be read.
    pub fn needs_regrouping(&self) -> bool {
        let (own, guessed) = (&self.part.choices, &self.guessed);
        own.table == guessed.table && own.reading.encoding != guessed.reading.encoding
    }

    /// Takes in what reading with these choices has come to.
    pub fn finish(&mut self, choices: Choices, outcome: Outcome) {
        if choices != self.part.choices {
            self.guessed = choices;
            self.back_to_guesses();
        }
        // A choice that fails keeps the chips on screen, so that another can be made.
        self.preview = outcome.preview.clone().or(self.preview.take());
        self.outcome = Some(outcome);
    }

    pub fn ui(&mut self, ui: &mut Ui, manifest: Option<&Manifest>, is_editable: bool) {
        let Self { part, preview, outcome, settings, counting, rates, .. } = self;
        let result = outcome.as_ref().map(|outcome| &outcome.result);
        ui.add_enabled_ui(is_editable, |ui| {
            settings.ui(ui, part, preview.as_ref(), manifest);
            ui.add_space(4.0);
            if let Some(Err(asked)) = result {
                question::ui(ui, asked, &mut part.choices, rates);
            }
            outcome.iter().for_each(|outcome| counting.ui(ui, outcome));
            preview.iter().for_each(|preview| grid::ui(ui, preview, result, &mut part.choices));
        });
        match outcome {
            Some(Outcome { preview: Some(preview), result: Ok(totals) }) => {
                summary::ui(ui, preview, totals, !is_editable)
            }
            Some(_) => {}
            None => drop(widgets::muted(
                ui,
                format!("Reading {}…", words::counted(part.sources.len() as u64, "file")),
            )),
        }
    }
}
