//! One table's page of the preview.

use eframe::egui::Ui;

use super::question::Questions;
use super::settings::Settings;
use super::{grid, money, summary};
use crate::model::Manifest;
use crate::project::importing::{Choices, Outcome, Part, Preview, Summary};
use crate::words;

/// One table's files, and what is known of them so far.
pub struct Page {
    /// Its choices are without the answers to `questions`.
    pub part: Part,
    /// The choices before the analyst made any.
    guessed: Choices,
    pub preview: Option<Preview>,
    pub outcome: Option<Outcome>,
    /// It stays while the files are read again, so that nothing moves under the mouse.
    pub last_summary: Option<Summary>,
    settings: Settings,
    questions: Questions,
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
            part.choices = page.choices();
        }
        let (preview, outcome, last_summary, settings, questions) = Default::default();
        Self { part, guessed, preview, outcome, last_summary, settings, questions }
    }

    pub fn name(&self) -> &str {
        self.part.choices.table.as_deref().unwrap_or_default()
    }

    /// All that the analyst has chosen and answered.
    pub fn choices(&self) -> Choices {
        self.questions.applied_to(self.part.choices.clone())
    }

    /// A choice overrules the answers before it, which therefore become choices too.
    pub fn change(&mut self, change: impl FnOnce(&mut Choices)) {
        let mut choices = self.choices();
        change(&mut choices);
        if choices != self.choices() {
            self.part.choices = choices;
            self.questions.forget_answered();
        }
    }

    /// Whether the import cannot go on without the analyst.
    pub fn is_waiting(&self) -> bool {
        self.outcome.as_ref().is_some_and(|outcome| outcome.settled().is_none())
    }

    pub fn has_choices(&self) -> bool {
        self.choices() != self.guessed
    }

    pub fn back_to_guesses(&mut self) {
        (self.part.choices, self.settings, self.questions) =
            (self.guessed.clone(), Settings::default(), Questions::default());
    }

    /// Whether its table was guessed before its files could be read.
    pub fn needs_regrouping(&self) -> bool {
        let encodings =
            |choices: &Choices| [choices.reading.encoding.clone(), choices.reading.name_encoding.clone()];
        self.part.choices.table == self.guessed.table
            && encodings(&self.choices()) != encodings(&self.guessed)
    }

    /// Takes in what reading with these choices has come to.
    pub fn finish(&mut self, choices: Choices, outcome: Outcome) {
        if choices != self.choices() {
            self.guessed = choices;
            self.back_to_guesses();
        }
        // A choice that fails keeps the chips on screen, so that another can be made.
        self.preview = outcome.preview.clone().or(self.preview.take());
        self.questions.update(&outcome.questions);
        (self.last_summary, self.outcome) = (outcome.settled().cloned(), Some(outcome));
    }

    pub fn questions_ui(&mut self, ui: &mut Ui, is_one_of_several: bool) {
        let name = self.name().to_owned();
        if !self.questions.is_empty() {
            ui.push_id(&name, |ui| {
                self.questions.ui(ui, is_one_of_several.then_some(&name), &mut self.part.choices)
            });
        }
    }

    pub fn settings_ui(&mut self, ui: &mut Ui, manifest: Option<&Manifest>) {
        let mut choices = self.choices();
        self.settings.ui(ui, &self.part.sources, &mut choices, self.preview.as_ref(), manifest);
        ui.add_space(4.0);
        self.last_summary.iter().for_each(|summary| summary::warnings_ui(ui, summary));
        if let Some((preview, summary)) = self.preview.as_ref().zip(self.last_summary.as_ref()) {
            money::ui(ui, preview, summary, &mut choices);
        }
        self.change(|own| *own = choices);
    }

    pub fn rows_ui(&mut self, ui: &mut Ui) {
        let mut choices = self.choices();
        self.preview.iter().for_each(|preview| grid::ui(ui, preview, self.outcome.as_ref(), &mut choices));
        self.change(|own| *own = choices);
    }

    pub fn summary_ui(&self, ui: &mut Ui, is_done: bool) {
        if let Some((preview, summary)) = self.preview.as_ref().zip(self.last_summary.as_ref()) {
            summary::ui(ui, preview, summary, is_done);
        }
    }

    /// Its totals on one line.
    pub fn totals(&self) -> String {
        match self.preview.as_ref().zip(self.last_summary.as_ref()) {
            _ if self.outcome.is_none() && self.part.sources[0].fetch.is_some() => {
                "Reading from the database…".to_owned()
            }
            _ if self.outcome.is_none() => {
                format!("Reading {}…", words::counted(self.part.sources.len() as u64, "file"))
            }
            Some((preview, summary)) => summary::line(preview, summary),
            None if self.last_summary.is_some() => format!("{}: nothing to take in", self.name()),
            None => "The totals follow when the questions are answered.".to_owned(),
        }
    }
}
