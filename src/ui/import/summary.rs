//! What the files add up to.

use eframe::egui::{RichText, Ui};

use super::money;
use crate::model::TableKind;
use crate::project::importing::{Outcome, Preview, Role, Summary};
use crate::ui::theme;
use crate::ui::widgets::{self, Tone};
use crate::words;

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

pub fn warnings_ui(ui: &mut Ui, summary: &Summary) {
    summary.sample.map(|percent| widgets::source_note(ui, &words::sample_mark(percent), false));
    summary.warnings.iter().for_each(|warning| drop(widgets::notice(ui, Tone::Warning, warning)));
    if summary.warnings.is_empty() && summary.rows_without_uid * 3 > summary.rows {
        let rows = words::counted(summary.rows_without_uid, "row");
        let text = format!("There is no customer id on {rows}. They are kept, and belong to no crowd.");
        widgets::notice(ui, Tone::Warning, text);
    }
}

/// The totals that stay beside the button Import.
pub fn line(preview: &Preview, summary: &Summary) -> String {
    let table = format!("{}{}", preview.table, if summary.sample.is_some() { ", in the sample" } else { "" });
    let total = match &summary.counted {
        _ if summary.files == 0 => return format!("{table}: nothing to take in"),
        Some(counted) if !preview.known => {
            format!("{} that count", money::total(counted.rows, counted.amount))
        }
        _ => money::total(summary.rows, summary.amount),
    };
    let users = (preview.kind != TableKind::Lookup).then(|| words::counted(summary.users, "user"));
    let days = summary.days.map(|(first, last)| words::days(first, last));
    format!("{table}: {}", Vec::from_iter([Some(total), users, days].into_iter().flatten()).join("  ·  "))
}

pub fn ui(ui: &mut Ui, preview: &Preview, summary: &Summary, is_done: bool) {
    if summary.files == 0 {
        if !summary.skipped_files.is_empty() {
            widgets::notice(
                ui,
                Tone::Info,
                "The contents of these files are in already, so nothing changes.",
            );
        }
        return;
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
    if let (Some(name), Some(orders)) = (preview.role(Role::Order), summary.orders) {
        figures.push(("Orders".to_owned(), words::count(orders), format!("by {name}\nreturns included")));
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
    let title = format!("Rows in the table{}", if is_done { "" } else { " afterwards" });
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
        let is_drawn = |note: &String| summary.links.iter().any(|link| link.said() == *note);
        summary.notes.iter().filter(|note| !is_drawn(note)).for_each(|note| drop(widgets::muted(ui, note)));
    });
}

/// One line on what an import did.
pub fn headline<'a>(outcomes: impl Iterator<Item = &'a Outcome>) -> String {
    let said = outcomes.filter_map(|outcome| {
        let (preview, summary) =
            (outcome.preview.as_ref()?, outcome.summary.as_ref().filter(|summary| summary.files > 0)?);
        Some(format!("{} into {}", words::counted(summary.rows, "row"), preview.table))
    });
    match Vec::from_iter(said).as_slice() {
        [] => "Those files were in already".to_owned(),
        said => format!("Imported {}", words::listed(said, "and")),
    }
}
