//! UV, PV and the sum by any columns and periods together.

use std::cmp::Reverse;
use std::collections::HashMap;

use eframe::egui::Ui;

use super::{Subject, Tallies, active_rule};
use crate::analysis::{self, Activity, ActivityGroup, Group, GroupBy, Scope};
use crate::model::{Decimal, Filter, Grid, Join, Period, Result, Rule, Table};
use crate::ui::analysis::parts::controls::{chips_ui, footnote};
use crate::ui::analysis::parts::saving::Figures;
use crate::ui::analysis::parts::table::{Cell, Head, Row, more_ui, rows_wanted, table_ui};
use crate::ui::analysis::parts::words;
use crate::ui::analysis::settings::{ActivitySettings, Key, Tally};
use crate::ui::analysis::{Mark, baseline_name, legend};
use crate::ui::format;
use crate::ui::view::View;
use crate::ui::widgets::{self, Button, Icon, Look};

const FIRST_ROWS: usize = 10;
const MOST_KEYS: usize = 6;

#[derive(Clone, Hash)]
struct Request {
    question: Activity,
    baseline: Option<Rule>,
    tallies: Tallies,
    largest_first: Option<Tally>,
}

struct Breakdown {
    request: Request,
    names: Vec<String>,
    /// Each with the baseline's users in it.
    groups: Vec<(ActivityGroup, u64)>,
    /// All the active users of the crowd and of the baseline.
    active: (u64, u64),
}

pub fn ui(ui: &mut Ui, subject: &Subject, settings: &mut ActivitySettings) {
    let (view, table) = (subject.view, subject.table);
    let options = key_options(table);
    let mut keys = settings.by.clone().unwrap_or_else(|| Vec::from_iter(usual_key(view, table)));
    keys.retain(|key| options.iter().any(|(option, _)| option == key));
    let by = Vec::from_iter(keys.iter().map(|key| match key {
        Key::Column(column) => GroupBy::Column(*column),
        Key::Period(period) => GroupBy::Period(*period),
    }));
    let caption =
        format!("Activity by {}", Vec::from_iter(by.iter().map(|by| key_name(table, by))).join(", "));
    let is_by_time = matches!(keys.first(), Some(Key::Period(_)));
    let chosen = settings.largest_first.filter(|chosen| subject.tallies.all().any(|tally| tally == *chosen));
    let largest_first = chosen.or((!is_by_time && !settings.in_key_order).then_some(Tally::Users));
    let is_by_users = largest_first.is_none_or(|tally| tally == Tally::Users);
    let card = subject.card("Breakdown", subject.range).caption(caption).hint("click a row to filter");
    card.legend(legend(ui, view).into_iter().filter(|_| is_by_users)).show(ui, |ui, card| {
        card.title_ui(ui, |_| {});
        chips_ui(ui, |ui| settings.by = keys_ui(ui, &keys, &options).or(settings.by.take()));
        if by.is_empty() {
            return footnote(ui, "Choose a column or a period to break the rows down by.");
        }
        let request = Request {
            question: Activity { by, ..subject.question(&view.crowd) },
            baseline: baseline_name(view).map(|_| view.baseline.clone()),
            tallies: subject.tallies.clone(),
            largest_first,
        };
        let answer = view.ask_with("breakdown", request, answer);
        answer.show(ui, |ui, breakdown| breakdown.ui(ui, view, table, settings));
        if let Some(breakdown) = answer.value {
            card.all_figures(move |_| Ok(Figures::Plain(breakdown.grid())));
        }
    });
}

fn key_options(table: &Table) -> Vec<(Key, String)> {
    let periods = Period::ALL.into_iter().filter(|_| table.roles.date.is_some());
    let columns = table.columns.iter().filter(|column| !column.hidden && Some(column.id) != table.roles.date);
    let columns = columns.map(|column| (Key::Column(column.id), column.name.clone()));
    columns.chain(periods.map(|period| (Key::Period(period), period.name().to_owned()))).collect()
}

/// What is bought where that comes in few kinds, or else the text column with the fewest values.
fn usual_key(view: &View, table: &Table) -> Option<Key> {
    let texts = table.columns.iter().filter(|column| column.value_type.is_text() && !column.hidden);
    let plainest =
        texts.filter(|column| view.values_in(column.id) > 1).min_by_key(|column| view.values_in(column.id));
    let bought = table.product_columns().into_iter().find(|column| view.values_in(column.id) <= 200);
    bought
        .or(plainest)
        .map(|column| Key::Column(column.id))
        .or(table.roles.date.map(|_| Key::Period(Period::Month)))
}

fn key_name(table: &Table, by: &GroupBy) -> String {
    match by {
        GroupBy::Formula(formula) => crate::words::formula_label(formula, table),
        GroupBy::Column(column) => {
            table.column(*column).map(|column| column.name.clone()).unwrap_or_default()
        }
        GroupBy::Period(period) => period.name().to_owned(),
    }
}

/// Returns the new keys where they changed.
fn keys_ui(ui: &mut Ui, keys: &[Key], options: &[(Key, String)]) -> Option<Vec<Key>> {
    let mut edited = keys.to_vec();
    let unused = |own: Option<Key>| {
        options.iter().filter(move |(key, _)| Some(*key) == own || !keys.contains(key)).cloned()
    };
    for (at, key) in edited.iter_mut().enumerate() {
        widgets::lead(ui, if at == 0 { "By" } else { "and" });
        widgets::choice(ui, &format!("Breakdown key {}", at + 1), key, unused(Some(*key)));
    }
    if keys.len() > 1 && widgets::icon_button(ui, Icon::X, "Remove the last key").clicked() {
        edited.pop();
    }
    if keys.len() < MOST_KEYS.min(options.len()) {
        let add = Button::new(Look::Quiet, "And by").icon(Icon::Plus);
        let pick = |ui: &mut Ui| widgets::option_list(ui, &Vec::from_iter(unused(None)), None);
        edited.extend(widgets::menu(ui, add, "another key", widgets::MENU_WIDTH, pick).flatten());
    }
    (edited != keys).then_some(edited)
}

fn answer(scope: &Scope, request: &Request) -> Result<Breakdown> {
    let Request { question, baseline, tallies, largest_first } = request;
    let table = scope.snapshot.manifest.table(question.table)?;
    let counting = |crowd: &Rule, by: &[GroupBy]| Activity {
        crowd: crowd.clone(),
        by: by.to_vec(),
        sums: Vec::new(),
        ..question.clone()
    };
    let of_baseline =
        |by| baseline.as_ref().map_or(Ok(Vec::new()), |crowd| scope.recall(&counting(crowd, by)));
    let users = |groups: Vec<ActivityGroup>| groups.iter().map(|group| group.users).sum();
    let theirs = of_baseline(&question.by)?.into_iter().map(|group| (group.key, group.users));
    let (theirs, mut ours) = (HashMap::<Vec<Group>, u64>::from_iter(theirs), scope.ask(question)?);
    if let Some(tally) = largest_first {
        ours.sort_by_cached_key(|group| Reverse(tallies.of(*tally, group)));
    }
    let beside = |group: ActivityGroup| {
        let usual = theirs.get(&group.key).copied().unwrap_or(0);
        (group, usual)
    };
    Ok(Breakdown {
        request: request.clone(),
        names: question.by.iter().map(|by| key_name(table, by)).collect(),
        groups: ours.into_iter().map(beside).collect(),
        active: (users(scope.ask(&counting(&question.crowd, &[]))?), users(of_baseline(&[])?)),
    })
}

impl Breakdown {
    fn index(&self, (group, usual): &(ActivityGroup, u64)) -> Option<Decimal> {
        analysis::index((group.users, self.active.0), (*usual, self.active.1))
    }

    fn rule(&self, table: &Table, group: &ActivityGroup) -> Result<Rule> {
        let question = &self.request.question;
        let test = |(by, part): (&GroupBy, &Group)| Ok(Filter::test(by.formula(table)?, part.test.clone()));
        let tests = question.by.iter().zip(&group.key).map(test).collect::<Result<Vec<_>>>()?;
        Ok(active_rule(question, Filter::join(Join::All, tests)))
    }

    fn key_texts(&self, group: &ActivityGroup) -> Vec<String> {
        let text =
            |(by, part): (&GroupBy, &Group)| match (by, part.value.as_ref().and_then(|value| value.as_day()))
            {
                (GroupBy::Period(period), Some(start)) => words::period(*period, start),
                _ => words::group(part),
            };
        self.request.question.by.iter().zip(&group.key).map(text).collect()
    }

    fn ui(&self, ui: &mut Ui, view: &View, table: &Table, settings: &mut ActivitySettings) {
        if self.groups.is_empty() {
            return footnote(ui, "The crowd has no such rows.");
        }
        let Request { tallies, baseline, largest_first, .. } = &self.request;
        let shown = &self.groups[..self.groups.len().min(rows_wanted(ui, FIRST_ROWS))];
        let drawn = largest_first.unwrap_or_default();
        // The baseline's bar is its share of its own active users, on the crowd's scale.
        let scale = self.active.0 as f64 / self.active.1.max(1) as f64;
        let lengths = |(group, usual): &(ActivityGroup, u64)| {
            (
                tallies.of(drawn, group).to_f64(),
                (baseline.is_some() && drawn == Tally::Users).then_some(*usual as f64 * scale),
            )
        };
        let longest = shown
            .iter()
            .map(lengths)
            .map(|(ours, theirs)| ours.max(theirs.unwrap_or(0.0)))
            .fold(f64::EPSILON, f64::max);
        let rows = Vec::from_iter(shown.iter().map(|pair @ (group, usual)| {
            let (key, (ours, theirs)) = (self.key_texts(group), lengths(pair));
            let mark = Mark::trying(key.join(", "), group.users, || self.rule(table, group))
                .details(tallies.details(|tally| tallies.of(tally, group)))
                .detail("Share of the active", words::share(group.users, self.active.0))
                .details(baseline.as_ref().map(|_| {
                    (
                        &view.baseline_name,
                        format!("{} ({})", words::share(*usual, self.active.1), format::count(*usual)),
                    )
                }));
            let mut cells = Vec::from_iter(key.into_iter().map(Cell::Text));
            cells.push(Cell::Bars((ours / longest) as f32, theirs.map(|theirs| (theirs / longest) as f32)));
            cells.extend(tallies.all().map(|tally| Cell::number(Some(tallies.of(tally, group)))));
            cells.extend(baseline.as_ref().map(|_| Cell::Index(self.index(pair))));
            Row { cells, mark: Some(mark) }
        }));
        let by_key = |(at, name): (usize, &String)| match at {
            0 => Head::sorting(name, largest_first.is_none().then_some(false)),
            _ => Head::from(name),
        };
        let mut heads = Vec::from_iter(self.names.iter().enumerate().map(by_key).chain([Head::default()]));
        let first_tally = heads.len();
        let by_tally =
            |tally| Head::sorting(tallies.name(tally), (*largest_first == Some(tally)).then_some(true));
        heads.extend(tallies.all().map(by_tally));
        heads.extend(baseline.as_ref().map(|_| Head::from("UV index")));
        if let Some(clicked) = table_ui(ui, view, "groups", &heads, &rows) {
            settings.largest_first = clicked.checked_sub(first_tally).and_then(|at| tallies.all().nth(at));
            settings.in_key_order = clicked < first_tally;
        }
        more_ui(ui, FIRST_ROWS, shown.len(), self.groups.len());
    }

    fn grid(&self) -> Grid {
        let (tallies, groups) = (&self.request.tallies, || self.groups.iter().map(|(group, _)| group));
        let mut grid = Grid::default();
        for (at, name) in self.names.iter().enumerate() {
            grid = grid.values(name, groups().map(|group| group.key[at].value.clone()));
        }
        grid = tallies.all().fold(grid, |grid, tally| {
            grid.numbers(tallies.name(tally), groups().map(|group| tallies.of(tally, group)))
        });
        if self.request.baseline.is_none() {
            return grid;
        }
        grid.counts("baseline users", self.groups.iter().map(|(_, usual)| *usual))
            .numbers("UV index", self.groups.iter().map(|pair| self.index(pair)))
    }
}
