//! Activity: UV, PV and a sum for a range of dates, their trend and breakdown, and retention.

mod breakdown;
mod retention;
mod trend;

use eframe::egui::Ui;

use super::parts::controls::{chosen_table, footnote, needs_ui, table_chip};
use super::parts::tiles::{Tile, tiles_ui};
use super::parts::words;
use super::settings::{ActivitySettings, Tally};
use super::{Card, Mark, baseline_name};
use crate::analysis::{self, Activity, ActivityGroup};
use crate::model::{Aggregate, Column, ColumnId, DateRange, Decimal, Filter, Grid, Measure, Rule, Table};
use crate::ui::view::View;
use crate::ui::{format, rules, widgets};
use crate::words::filter_label;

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

    /// PV and the sum, for a tooltip.
    fn details(&self, figure: impl Fn(Tally) -> Decimal) -> Vec<(String, String)> {
        self.all().skip(1).map(|tally| (self.name(tally), format::figure(figure(tally)))).collect()
    }
}

fn numbers(table: &Table) -> impl Iterator<Item = &Column> {
    table.columns.iter().filter(|column| column.value_type.is_number() && !column.hidden)
}

impl<'a> Subject<'a> {
    fn new(view: &'a View<'a>, settings: &ActivitySettings) -> Option<Self> {
        let table = chosen_table(view, settings.table, |_| true)?;
        let named = |id: Option<ColumnId>| {
            numbers(table).find(|column| Some(column.id) == id).map(|column| (column.id, column.name.clone()))
        };
        Some(Self {
            view,
            table,
            range: table.roles.date.map_or(DateRange::AllTime, |_| settings.range),
            filter: settings.filter.clone(),
            tallies: Tallies {
                count: named(settings.count),
                sum: named(settings.sum).or(named(table.roles.amount)),
            },
        })
    }

    /// The range and the filter together.
    fn rows(&self) -> Filter {
        self.table.roles.date.map_or(Filter::TRUE, |date| self.range.filter(date)).and(self.filter.clone())
    }

    fn question(&self, crowd: &Rule) -> Activity {
        Activity {
            table: self.table.id,
            crowd: crowd.clone(),
            filter: self.rows(),
            by: Vec::new(),
            sums: self.tallies.columns(),
        }
    }

    /// A card whose picture says which rows it is about.
    fn card(&self, title: &str, range: DateRange) -> Card<'a> {
        let rows = match self.filter.is_true() {
            true => self.table.name.clone(),
            false => format!("{} where {}", self.table.name, filter_label(&self.filter, self.table)),
        };
        Card::new(self.view, title)
            .about(format!("In {rows}"))
            .about_dates(self.table, range)
            .resting_out_of_view()
    }
}

/// Passes the users who have one of the rows that `question` counts and that passes `more`.
fn active_rule(question: &Activity, more: Filter) -> Rule {
    Rule::has_rows(
        Measure::aggregate(question.table, Aggregate::Rows).filtered(question.filter.clone().and(more)),
    )
}

pub fn chips_ui(ui: &mut Ui, view: &View, settings: &mut ActivitySettings) {
    let Some(table) = chosen_table(view, settings.table, |_| true) else { return };
    widgets::lead(ui, "Rows of");
    if let Some(table) = table_chip(ui, view, table, |_| true) {
        *settings =
            ActivitySettings { table: Some(table), range: settings.range, ..ActivitySettings::default() };
    }
    if let Some((_, as_of)) = table.roles.date.zip(view.as_of) {
        rules::range_ui(ui, &mut settings.range, as_of);
    }
    rules::filter_ui(ui, view, table, &mut settings.filter);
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
        return needs_ui(ui, view, "The trend and retention need dates", &advice);
    }
    trend::ui(ui, &subject, settings);
    breakdown::ui(ui, &subject, settings);
    retention::ui(ui, &subject, settings);
}

fn totals_ui(ui: &mut Ui, subject: &Subject, settings: &mut ActivitySettings) {
    let (view, table) = (subject.view, subject.table);
    subject.card("Totals", subject.range).show(ui, |ui, card| {
        card.title_ui(ui, |ui| {
            let columns = || numbers(table).map(|column| (Some(column.id), column.name.clone()));
            if numbers(table).next().is_none() {
                return;
            }
            ui.add_space(4.0);
            widgets::note(ui, "counting");
            let counts = std::iter::once((None, "rows".to_owned())).chain(columns());
            widgets::choice(ui, "PV", &mut settings.count, counts);
            widgets::note(ui, "and adding up");
            let mut sum = subject.tallies.sum.as_ref().map(|(column, _)| *column);
            if widgets::choice(ui, "Add up", &mut sum, columns()) {
                settings.sum = sum;
            }
        });
        let input = (subject.question(&view.crowd), view.baseline.clone(), subject.tallies.clone());
        let totals = view.ask_with("activity totals", input, |scope, (question, baseline, tallies)| {
            let theirs = scope.recall(&Activity { crowd: baseline.clone(), ..question.clone() })?.pop();
            Ok((scope.ask(question)?.pop(), theirs, active_rule(question, Filter::TRUE), tallies.clone()))
        });
        totals.show(ui, |ui, (ours, theirs, rule, tallies)| {
            let figure = |group: &Option<ActivityGroup>, tally| {
                group.as_ref().map_or(Decimal::ZERO, |group| tallies.of(tally, group))
            };
            let tile = |tally| {
                let (ours, theirs) = (figure(ours, tally), figure(theirs, tally));
                let tile = Tile::new(tallies.name(tally), format::figure(ours));
                match baseline_name(view) {
                    Some(_) if view.baseline.is_true() => tile.line(Some(format!(
                        "{} of everyone’s",
                        words::percent(analysis::percent(ours, theirs))
                    ))),
                    name => tile.usual(name.map(|name| (name, format::figure(theirs)))),
                }
            };
            let users = ours.as_ref().map_or(0, |group| group.users);
            let active = tile(Tally::Users).mark(Mark::new("Active", users, || rule.clone()));
            tiles_ui(
                ui,
                view,
                &Vec::from_iter(std::iter::once(active).chain(tallies.all().skip(1).map(tile))),
            );
            let rows = Measure::aggregate(table.id, Aggregate::Rows).filtered(subject.rows());
            if let Some(note) = rules::table_ends_early(view, &rows) {
                footnote(ui, note);
            }
            card.figures(|| {
                let names = Grid::default().texts("users of", [&view.crowd_name, &view.baseline_name]);
                tallies.all().fold(names, |grid, tally| {
                    grid.numbers(tallies.name(tally), [figure(ours, tally), figure(theirs, tally)])
                })
            });
        });
    });
}
