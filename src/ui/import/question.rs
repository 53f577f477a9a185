//! The questions of one table, each with its answers to choose from. They stay on screen once answered.

use eframe::egui::{Grid, Ui};

use crate::model::Decimal;
use crate::project::importing::{Choices, Need, Question};
use crate::ui::theme;
use crate::ui::widgets::{self, Tone};

#[derive(Default)]
pub struct Questions {
    /// Each with the answer that the analyst has clicked.
    asked: Vec<(Question, Option<usize>)>,
    rates: Rates,
}

/// The currency to convert into, and the rates typed so far.
#[derive(Default)]
struct Rates {
    into: String,
    typed: foldhash::HashMap<String, String>,
}

impl Questions {
    pub fn applied_to(&self, mut choices: Choices) -> Choices {
        for (question, chosen) in &self.asked {
            chosen.iter().for_each(|chosen| question.answers[*chosen].apply(&mut choices));
        }
        choices
    }

    pub fn is_empty(&self) -> bool {
        self.asked.is_empty()
    }

    pub fn forget_answered(&mut self) {
        self.asked.retain(|(_, chosen)| chosen.is_none());
    }

    /// Takes in those that are open now. Each keeps its place.
    pub fn update(&mut self, open: &[Question]) {
        self.asked.retain(|(own, chosen)| chosen.is_some() || open.iter().any(|open| open.text == own.text));
        for question in open {
            match self.asked.iter_mut().find(|(own, _)| own.text == question.text) {
                Some(own) => *own = (question.clone(), None),
                None => self.asked.push((question.clone(), None)),
            }
        }
    }

    /// `table` is given where the screen has the questions of several.
    pub fn ui(&mut self, ui: &mut Ui, table: Option<&str>, choices: &mut Choices) {
        for (question, chosen) in &mut self.asked {
            let is_named = |table: &&str| question.text.contains(*table);
            let text = table
                .filter(|table| !is_named(table))
                .map_or(question.text.clone(), |table| format!("Table {table}. {}", question.text));
            if question.answers.is_empty() {
                widgets::notice(ui, Tone::Error, text);
                continue;
            }
            widgets::card_frame(ui).inner_margin(8).show(ui, |ui| {
                ui.spacing_mut().item_spacing = [18.0, 4.0].into();
                let tone = if chosen.is_some() {
                    Tone::Good
                } else if question.need == Need::Optional {
                    Tone::Info
                } else {
                    Tone::Warning
                };
                ui.scope(|ui| {
                    ui.spacing_mut().item_spacing.x = 8.0;
                    widgets::notice(ui, tone, text)
                });
                answers_ui(ui, question, chosen);
                if !question.currencies.is_empty() {
                    ui.spacing_mut().item_spacing.x = 8.0;
                    if ui.horizontal_wrapped(|ui| self.rates.ui(ui, &question.currencies, choices)).inner {
                        *chosen = None;
                    }
                }
            });
        }
    }
}

fn answers_ui(ui: &mut Ui, question: &Question, chosen: &mut Option<usize>) {
    let mut shown = chosen.or((question.need <= Need::Likely).then_some(0));
    let mut answer_ui = |ui: &mut Ui, at: usize| {
        let answer = &question.answers[at];
        if widgets::radio(ui, &mut shown, Some(at), &answer.label).clicked() {
            *chosen = Some(at);
        }
    };
    if question.answers.iter().all(|answer| answer.example.is_none()) {
        ui.horizontal_wrapped(|ui| (0..question.answers.len()).for_each(|at| answer_ui(ui, at)));
        return;
    }
    let widths = question
        .answers
        .iter()
        .map(|answer| widgets::text_width(ui, &answer.label, theme::regular(theme::BODY)));
    Grid::new(&question.text).min_col_width(widths.fold(0.0, f32::max) + 30.0).show(ui, |ui| {
        for (at, answer) in question.answers.iter().enumerate() {
            answer_ui(ui, at);
            widgets::muted(ui, answer.example.as_deref().unwrap_or_default());
            ui.end_row();
        }
    });
}

impl Rates {
    /// Returns whether rates were given.
    fn ui(&mut self, ui: &mut Ui, currencies: &[String], choices: &mut Choices) -> bool {
        if !currencies.contains(&self.into) {
            self.into = currencies[0].clone();
        }
        ui.label("Or convert into");
        widgets::choice(
            ui,
            "Currency",
            &mut self.into,
            currencies.iter().map(|currency| (currency.clone(), currency)),
        );
        let mut rates = Vec::new();
        for currency in currencies.iter().filter(|currency| **currency != self.into) {
            ui.label(format!("1 {currency} ="));
            let typed = self.typed.entry(currency.clone()).or_default();
            widgets::text_box(ui, typed, &format!("{currency} rate"), 84.0);
            let rate = typed.trim().replace(',', ".").parse().ok().filter(|rate| *rate > Decimal::ZERO);
            rates.push(rate.map(|rate| (currency.clone(), rate)));
        }
        let rates: Option<Vec<_>> = rates.into_iter().collect();
        let is_given =
            ui.add_enabled_ui(rates.is_some(), |ui| widgets::button(ui, "Convert")).inner.clicked();
        if is_given {
            choices.currency = Some(self.into.clone());
            choices.answers.rates.extend(rates.into_iter().flatten());
        }
        is_given
    }
}
