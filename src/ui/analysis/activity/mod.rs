//! Activity: UV, PV and a sum for a range of dates, and their trend and breakdown.

mod breakdown;
mod rows;
mod trend;

use eframe::egui::Ui;

use super::Mark;
use super::parts::baseline::baseline_name;
use super::parts::controls::{footnote, needs_ui, table_chip};
use super::parts::tiles::{Tile, tiles_ui};
use super::settings::{ActivitySettings, Tally};
use crate::analysis::ActivityGroup;
use crate::board::Topic;
use crate::model::{Aggregate, Decimal, Filter, Measure, Reach, TableKind};
use crate::ui::view::View;
use crate::ui::{format, rules, widgets};
use rows::{ActivityRows, numbers};

pub fn chips_ui(ui: &mut Ui, view: &View) {
    let has_choice = view.snapshot.manifest.tables_of(TableKind::Activity).count() > 1;
    if let Some(table) = view.focus.table.filter(|_| has_choice) {
        widgets::chips(ui, |ui| {
            widgets::lead(ui, "Rows of");
            table_chip(ui, view, table, |_| true);
        });
    }
}

pub fn ui(ui: &mut Ui, view: &View, settings: &mut ActivitySettings) {
    let Some(subject) = ActivityRows::new(view, settings) else {
        let advice =
            "It counts what users did. Import a file with a row for each order, visit or other event.";
        return needs_ui(ui, view, "Activity needs orders or events", advice);
    };
    totals_ui(ui, &subject, settings);
    if subject.table.roles.date.is_none() {
        breakdown::ui(ui, &subject, settings);
        let advice = format!(
            "{} has no date column. Import rows that say when each thing happened.",
            subject.table.name
        );
        return needs_ui(ui, view, "The trend needs dates", &advice);
    }
    trend::ui(ui, &subject, settings);
    breakdown::ui(ui, &subject, settings);
}

fn totals_ui(ui: &mut Ui, subject: &ActivityRows, settings: &mut ActivitySettings) {
    let (view, table) = (subject.view, subject.table);
    let topic = Topic::Totals { table: table.id, statistics: subject.tallies.statistics() };
    subject.card("Totals", Reach::ALL).topic(topic).show(ui, |ui, card| {
        card.title_ui(ui, |ui| {
            let columns = || numbers(table).map(|column| (Some(column.id), column.name.clone()));
            if numbers(table).next().is_none() {
                return;
            }
            ui.add_space(4.0);
            widgets::note(ui, "counting");
            let counts = std::iter::once((None, "rows".to_owned())).chain(columns());
            widgets::choice(ui, "PV", &mut settings.count, counts);
        });
        let (totals, tallies) =
            (view.ask("activity totals", view.against(subject.question(&view.crowd))), &subject.tallies);
        totals.show(ui, |ui, both| {
            let (ours, theirs) = (both.ours.first(), both.usual().first());
            let figure = |group: Option<&ActivityGroup>, tally| {
                group
                    .filter(|_| both.question.sums == tallies.columns())
                    .map_or(Decimal::ZERO, |group| tallies.of(tally, group))
            };
            let tile = |tally| {
                let (ours, theirs) = (figure(ours, tally), figure(theirs, tally));
                let tile = Tile::new(tallies.name(tally), format::figure(ours)).exactly(Some(ours));
                match baseline_name(view) {
                    Some(_) if view.baseline.is_true() => tile.line(Some(format!(
                        "{} of everyone’s",
                        crate::words::percent(ours.to_f64(), theirs.to_f64())
                    ))),
                    name => tile.usual(name.map(|name| (name, format::figure(theirs)))),
                }
            };
            let users = ours.map_or(0, |group| group.users);
            let active = tile(Tally::Users)
                .mark(Mark::new("Active", users, || both.question.active_rule(Filter::TRUE)));
            tiles_ui(
                ui,
                view,
                &Vec::from_iter(std::iter::once(active).chain(tallies.all().skip(1).map(tile))),
            );
            let rows = Measure::aggregate(table.id, Aggregate::Rows).filtered(view.focus.rows_of(table));
            if let Some(note) = rules::table_ends_early(view, &rows) {
                footnote(ui, note);
            }
        });
    });
}
