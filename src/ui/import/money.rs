//! What spend is made of and which rows count, in words and with the totals either way.

use eframe::egui::Ui;

use crate::model::Decimal;
use crate::project::importing::{Choices, Preview, Summary};
use crate::ui::widgets;
use crate::words;

/// Crowd text that every row passes.
const EVERY_ROW: &str = "TRUE";

pub fn total(rows: u64, amount: Option<Decimal>) -> String {
    let rows = words::counted(rows, "row");
    amount.map_or(rows.clone(), |amount| format!("{} in {rows}", words::number(amount)))
}

pub fn ui(ui: &mut Ui, preview: &Preview, summary: &Summary, choices: &mut Choices) {
    let has_undone = summary.status.iter().flat_map(|status| &status.values).any(|value| value.cancelled);
    let is_counting_open =
        summary.counted.is_some() || choices.count_only.is_some() || !choices.statuses.is_empty();
    if summary.spend.is_none() && !choices.plain_amount && !is_counting_open {
        return;
    }
    widgets::card(ui, |ui| {
        ui.spacing_mut().item_spacing.y = 4.0;
        spend_ui(ui, preview, summary, choices);
        if is_counting_open {
            counting_ui(ui, summary, choices, !preview.known && (has_undone || !choices.statuses.is_empty()));
        }
    });
}

fn spend_ui(ui: &mut Ui, preview: &Preview, summary: &Summary, choices: &mut Choices) {
    if let Some((spend, paid)) = summary.spend.as_ref().zip(preview.paid.as_ref()) {
        ui.horizontal_wrapped(|ui| {
            widgets::strong(ui, &spend.words);
            choices.plain_amount |= widgets::link(ui, &format!("Take {paid} as it stands")).clicked();
        });
        widgets::muted(ui, spend.reckoning());
    } else if choices.plain_amount {
        ui.horizontal_wrapped(|ui| {
            widgets::strong(ui, "The amount is taken as it stands.");
            choices.plain_amount = !widgets::link(ui, "Work out spend again").clicked();
        });
    }
}

fn counting_ui(ui: &mut Ui, summary: &Summary, choices: &mut Choices, shows_statuses: bool) {
    ui.horizontal_wrapped(|ui| match &summary.counted {
        Some(counted) => {
            widgets::strong(ui, format!("Rows that count: {}", total(counted.rows, counted.amount)));
            widgets::muted(ui, format!("Every row: {}", total(summary.table_rows, counted.amount_of_all)));
            if widgets::link(ui, "Count every row").clicked() {
                choices.count_only = Some(EVERY_ROW.to_owned());
            }
        }
        None => {
            widgets::strong(ui, "Every row counts.");
            if widgets::link(ui, "Leave out cancelled and refunded ones").clicked() {
                (choices.count_only, choices.statuses) = (None, Vec::new());
            }
        }
    });
    summary
        .counted
        .iter()
        .for_each(|counted| drop(widgets::muted(ui, format!("Those where {}.", counted.words))));
    let Some(status) = summary.status.as_ref().filter(|_| shows_statuses && choices.count_only.is_none())
    else {
        return;
    };
    ui.horizontal_wrapped(|ui| {
        for (text, value) in status.values.iter().filter_map(|value| Some((value.value.as_ref()?, value))) {
            let mut counts = !value.cancelled;
            widgets::checkbox(ui, &mut counts, &format!("{text} ({})", total(value.rows, value.sum)));
            if counts == value.cancelled {
                choices.statuses.retain(|(other, _)| other != text);
                choices.statuses.push((text.clone(), counts));
            }
        }
    });
}
