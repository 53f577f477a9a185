//! Activity: UV, PV and a sum for a range of dates, and their trend and breakdown.

mod breakdown;
mod trend;

use eframe::egui::Ui;

use super::parts::controls::{footnote, needs_ui, table_chip};
use super::parts::tiles::{Tile, tiles_ui};
use super::settings::{ActivitySettings, Tally};
use super::{Card, Mark, baseline_name};
use crate::analysis::{Activity, ActivityGroup, Statistic};
use crate::board::Topic;
use crate::model::{
    Aggregate, Column, ColumnId, DateRange, Decimal, Filter, Measure, Reach, Rule, Table, TableKind,
};
use crate::ui::view::View;
use crate::ui::{format, rules, widgets};

/// The rows that the tab is about, and what it adds up.
struct Subject<'a> {
    view: &'a View<'a>,
    table: &'a Table,
    range: DateRange,
    /// Besides the range.
    filter: Filter,
    tallies: Tallies,
}

/// The columns behind PV and the sum, each with its name.
#[derive(Clone, Hash)]
struct Tallies {
    count: Option<(ColumnId, String)>,
    sum: Option<(ColumnId, String)>,
}

impl Tallies {
    fn all(&self) -> impl Iterator<Item = Tally> + use<> {
        [Tally::Users, Tally::Views].into_iter().chain(self.sum.as_ref().map(|_| Tally::Sum))
    }

    fn columns(&self) -> Vec<ColumnId> {
        self.count.iter().chain(&self.sum).map(|(column, _)| *column).collect()
    }

    fn name(&self, tally: Tally) -> String {
        match (tally, &self.count, &self.sum) {
            (Tally::Users, ..) => "Users (UV)".to_owned(),
            (Tally::Views, None, _) => "Rows (PV)".to_owned(),
            (Tally::Views, Some((_, name)), _) => format!("{name} (PV)"),
            (Tally::Sum, _, sum) => sum.iter().map(|(_, name)| format!("Sum of {name}")).collect(),
        }
    }

    /// Picks from an answer that summed [`Self::columns`].
    fn pick(&self, tally: Tally, users: u64, rows: u64, sums: &[Decimal]) -> Decimal {
        match tally {
            Tally::Users => users.into(),
            Tally::Views if self.count.is_none() => rows.into(),
            Tally::Views => sums.first().copied().unwrap_or_default(),
            Tally::Sum => sums.last().copied().unwrap_or_default(),
        }
    }

    fn of(&self, tally: Tally, group: &ActivityGroup) -> Decimal {
        self.pick(tally, group.users, group.rows, &group.sums)
    }

    fn statistic(&self, tally: Tally) -> Statistic {
        let column = |named: &Option<(ColumnId, String)>| named.as_ref().map(|(column, _)| *column);
        match tally {
            Tally::Users => Statistic::Users,
            Tally::Views => Statistic::Total(column(&self.count)),
            Tally::Sum => Statistic::Total(column(&self.sum)),
        }
    }

    fn statistics(&self) -> Vec<(Statistic, String)> {
        self.all().map(|tally| (self.statistic(tally), self.name(tally))).collect()
    }

    /// PV and the sum, for a tooltip.
    fn details(&self, figure: impl Fn(Tally) -> Decimal) -> Vec<(String, String)> {
        self.all().skip(1).map(|tally| (self.name(tally), format::exact(figure(tally)))).collect()
    }
}

fn numbers(table: &Table) -> impl Iterator<Item = &Column> {
    table.columns.iter().filter(|column| column.value_type.is_number() && !column.hidden)
}

impl<'a> Subject<'a> {
    fn new(view: &'a View<'a>, settings: &ActivitySettings) -> Option<Self> {
        let table = view.focus.table?;
        let named = |id: Option<ColumnId>| {
            numbers(table).find(|column| Some(column.id) == id).map(|column| (column.id, column.name.clone()))
        };
        Some(Self {
            view,
            table,
            range: view.focus.dates,
            filter: view.focus.filter.clone(),
            tallies: Tallies { count: named(settings.count), sum: named(view.focus.summed(table)) },
        })
    }

    fn question(&self, crowd: &Rule) -> Activity {
        Activity {
            table: self.table.id,
            crowd: crowd.clone(),
            filter: self.view.focus.rows_of(self.table),
            by: Vec::new(),
            sums: self.tallies.columns(),
        }
    }

    fn card(&self, title: &str, reach: Reach) -> Card<'a> {
        Card::new(self.view, title).about_rows(self.table, reach).resting_out_of_view()
    }
}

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
    let Some(subject) = Subject::new(view, settings) else {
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

fn totals_ui(ui: &mut Ui, subject: &Subject, settings: &mut ActivitySettings) {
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
