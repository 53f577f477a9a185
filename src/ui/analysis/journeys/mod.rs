//! Journeys: a funnel, the order ladder, the value of cohorts, and retention.

mod cohorts;
mod funnel;
mod ladder;
mod period;
mod retention;

use eframe::egui::Ui;

use super::Settings;
use super::parts::controls::{chosen_table, needs_ui};
use crate::model::Table;
use crate::ui::view::View;

pub fn ui(ui: &mut Ui, view: &View, settings: &mut Settings) {
    let Some(dated) = chosen_table(view, |table| table.roles.date.is_some()) else {
        let advice = "It follows what users did next. Import a file with a dated row for each order, visit or other event.";
        return needs_ui(ui, view, "Journeys needs dated orders or events", advice);
    };
    funnel::ui(ui, view, &mut settings.journeys);
    let has_orders =
        |table: &Table| table.roles.date.is_some() && table.roles.amount.or(table.roles.order).is_some();
    if let Some(table) = chosen_table(view, has_orders) {
        ladder::ui(ui, view, table, &mut settings.journeys);
    }
    if let Some(table) = chosen_table(view, |table| table.roles.date.and(table.roles.amount).is_some()) {
        cohorts::ui(ui, view, table, &mut settings.journeys);
    }
    retention::ui(ui, view, dated, &mut settings.activity);
}
