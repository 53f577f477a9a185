//! What the files add up to, and the choice of the rows that count.

use eframe::egui::{RichText, Ui};

use crate::import::{Outcome, Preview, Role, Status, StatusValue, Summary};
use crate::model::text::words;
use crate::model::{Decimal, Filter, Manifest, TableKind, Test, Value};
use crate::ui::theme;
use crate::ui::widgets::{self, Tone};

/// A title, a figure and a line under it, side by side with others.
pub fn figures_ui(ui: &mut Ui, figures: &[(String, String, String)]) {
    ui.columns(figures.len().max(4), |columns| {
        for (ui, (title, figure, detail)) in columns.iter_mut().zip(figures) {
            ui.vertical(|ui| {
                ui.spacing_mut().item_spacing.y = 2.0;
                widgets::note(ui, title);
                ui.label(RichText::new(figure).font(theme::bold(theme::HEADING + 2.0)));
                detail.lines().for_each(|line| drop(widgets::note(ui, line)));
            });
        }
    });
}

pub fn ui(ui: &mut Ui, preview: &Preview, summary: &Summary, is_done: bool) {
    if summary.files == 0 {
        widgets::notice(ui, Tone::Info, "The contents of these files are in already, so nothing changes.");
        return;
    }
    summary.warnings.iter().for_each(|warning| drop(widgets::notice(ui, Tone::Warning, warning)));
    if summary.rows_without_uid * 3 > summary.rows {
        let rows = words::counted(summary.rows_without_uid, "row");
        let text = format!("There is no customer id on {rows}. They are kept, and belong to no crowd.");
        widgets::notice(ui, Tone::Warning, text);
    }
    let split = |with: String, without: String| match summary.rows_without_uid {
        0 if preview.kind == TableKind::Lookup => String::new(),
        0 => "all with a uid".to_owned(),
        _ => format!("{with} with a uid\n{without} without"),
    };
    let rows =
        split(words::count(summary.rows - summary.rows_without_uid), words::count(summary.rows_without_uid));
    let mut figures = vec![("Rows read".to_owned(), words::count(summary.rows), rows)];
    if let (Some(name), Some(amount)) = (preview.role(Role::Amount), summary.amount) {
        let [with, without] = [summary.amount_with_uid(), summary.amount_without_uid]
            .map(|sum| words::number(sum.unwrap_or_default()));
        figures.push((format!("Sum of {name}"), words::number(amount), split(with, without)));
    }
    if preview.kind != TableKind::Lookup {
        let new = format!("{} new to the project", words::count(summary.new_users));
        let days = summary.days.map(|(first, last)| words::days(first, last));
        figures.push((
            "Users".to_owned(),
            words::count(summary.users),
            [new, days.unwrap_or_default()].join("\n"),
        ));
    }
    let changes = summary.changes().into_iter().map(|(what, rows)| format!("{} {what}", words::count(rows)));
    let title = format!("Rows in {}{}", preview.table, if is_done { "" } else { " afterwards" });
    figures.push((title, words::count(summary.table_rows), Vec::from_iter(changes).join("\n")));
    widgets::card(ui, |ui| {
        figures_ui(ui, &figures);
        ui.spacing_mut().item_spacing.y = 3.0;
        if !summary.skipped_files.is_empty() {
            let files = words::counted(summary.skipped_files.len() as u64, "file");
            widgets::muted(
                ui,
                format!(
                    "Skipped {files} whose contents are in already, such as {}.",
                    summary.skipped_files[0]
                ),
            );
        }
        summary.notes.iter().for_each(|note| drop(widgets::muted(ui, note)));
    });
}

/// One line on what an import did.
pub fn headline<'a>(outcomes: impl Iterator<Item = &'a Outcome>) -> String {
    let said = outcomes.filter_map(|outcome| {
        let (preview, summary) =
            (outcome.preview.as_ref()?, outcome.result.as_ref().ok().filter(|summary| summary.files > 0)?);
        Some(format!("{} into {}", words::counted(summary.rows, "row"), preview.table))
    });
    match Vec::from_iter(said).as_slice() {
        [] => "Those files were in already".to_owned(),
        said => format!("Imported {}", words::listed(said, "and")),
    }
}

/// The statuses that do not count, once the analyst has chosen.
#[derive(Default)]
pub struct Counting(Option<Vec<String>>);

/// The status column of a new table, where it holds cancelled or test orders.
fn status_to_ask(outcome: &Outcome) -> Option<&Status> {
    let status = outcome.result.as_ref().ok()?.status.as_ref()?;
    (!outcome.preview.as_ref()?.known && status.values.iter().any(|value| value.cancelled)).then_some(status)
}

fn total<'a>(values: impl Iterator<Item = &'a StatusValue> + Clone) -> String {
    let rows = words::counted(values.clone().map(|value| value.rows).sum(), "row");
    let sum = values.filter_map(|value| value.sum).try_fold(Decimal::ZERO, Decimal::checked_add);
    sum.filter(|sum| *sum != Decimal::ZERO)
        .map_or(rows.clone(), |sum| format!("{} in {rows}", words::number(sum)))
}

impl Counting {
    pub fn is_open(&self, outcome: &Outcome) -> bool {
        self.0.is_none() && status_to_ask(outcome).is_some()
    }

    pub fn ui(&mut self, ui: &mut Ui, outcome: &Outcome) {
        let Some(status) = status_to_ask(outcome) else { return };
        let without = |left_out: &[String]| {
            total(
                status
                    .values
                    .iter()
                    .filter(|value| value.value.as_ref().is_none_or(|text| !left_out.contains(text))),
            )
        };
        let cancelled: Vec<String> = status
            .values
            .iter()
            .filter(|value| value.cancelled)
            .filter_map(|value| value.value.clone())
            .collect();
        widgets::card(ui, |ui| {
            ui.spacing_mut().item_spacing.y = 4.0;
            ui.horizontal(|ui| {
                widgets::strong(ui, "Which rows count?");
                widgets::muted(
                    ui,
                    format!(
                        "{} holds cancelled or test orders. You can change this later, under Data.",
                        status.column
                    ),
                );
            });
            let left_out = self.0.clone().filter(|left_out| !left_out.is_empty()).unwrap_or(cancelled);
            let label = format!("All but {}: {}", words::listed(&left_out, "and"), without(&left_out));
            widgets::radio(ui, &mut self.0, Some(left_out), &label);
            widgets::radio(ui, &mut self.0, Some(Vec::new()), &format!("Every row: {}", without(&[])));
            let Some(left_out) = self.0.as_mut().filter(|left_out| !left_out.is_empty()) else { return };
            ui.horizontal_wrapped(|ui| {
                for (text, value) in
                    status.values.iter().filter_map(|value| Some((value.value.as_ref()?, value)))
                {
                    let mut counts = !left_out.contains(text);
                    widgets::checkbox(
                        ui,
                        &mut counts,
                        &format!("{text} ({})", total(std::iter::once(value))),
                    );
                    if counts == left_out.contains(text) {
                        left_out.retain(|other| other != text);
                        left_out.extend((!counts).then(|| text.clone()));
                    }
                }
            });
        });
    }

    /// Statuses that later files bring count, so the filter names those that do not.
    pub fn apply(&self, manifest: &mut Manifest, outcome: &Outcome) {
        let (Some(left_out), Some(status), Some(preview)) =
            (&self.0, status_to_ask(outcome), &outcome.preview)
        else {
            return;
        };
        for table in
            manifest.tables.iter_mut().filter(|table| table.name == preview.table && !left_out.is_empty())
        {
            if let Some(column) = table.column_named(&status.column) {
                table.counted =
                    Filter::cell(column.id, Test::In(left_out.iter().map(Value::text).collect())).negated();
            }
        }
    }
}
