//! The choice of the rows that count, where a new table has cancelled or test orders.

use eframe::egui::Ui;

use crate::import::{Outcome, Status, StatusValue};
use crate::model::{Decimal, Filter, Manifest, Test, Value};
use crate::ui::widgets;
use crate::words;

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
