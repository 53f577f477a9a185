//! What stops an import, with a button for each answer.

use eframe::egui::{Grid, Ui};

use crate::import::{Choices, Question};
use crate::model::Decimal;
use crate::ui::widgets::{self, Tone};

/// The currency to convert into, and the rates typed so far.
#[derive(Default)]
pub struct Rates {
    into: String,
    typed: foldhash::HashMap<String, String>,
}

pub fn ui(ui: &mut Ui, question: &Question, choices: &mut Choices, rates: &mut Rates) {
    if question.answers.is_empty() {
        widgets::notice(ui, Tone::Error, &question.text);
        return;
    }
    widgets::card(ui, |ui| {
        widgets::notice(ui, Tone::Warning, &question.text);
        let mut answer_ui = |ui: &mut Ui, answer: &crate::import::Answer| {
            if widgets::button(ui, &answer.label).clicked() {
                answer.apply(choices);
            }
        };
        if question.answers.iter().any(|answer| answer.example.is_some()) {
            Grid::new("answers").min_col_width(170.0).show(ui, |ui| {
                for answer in &question.answers {
                    answer_ui(ui, answer);
                    ui.label(answer.example.as_deref().unwrap_or_default());
                    ui.end_row();
                }
            });
        } else {
            ui.horizontal_wrapped(|ui| question.answers.iter().for_each(|answer| answer_ui(ui, answer)));
        }
        if !question.currencies.is_empty() {
            ui.horizontal_wrapped(|ui| rates.ui(ui, &question.currencies, choices));
        }
    });
}

impl Rates {
    fn ui(&mut self, ui: &mut Ui, currencies: &[String], choices: &mut Choices) {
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
        if ui.add_enabled_ui(rates.is_some(), |ui| widgets::button(ui, "Convert")).inner.clicked() {
            choices.currency = Some(self.into.clone());
            choices.answers.rates.extend(rates.into_iter().flatten());
        }
    }
}
