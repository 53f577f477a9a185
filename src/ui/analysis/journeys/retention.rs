//! The retention grid: users by their first period, and how many are active in each later one.

use eframe::egui::{Ui, vec2};

use super::period::fitting_period;
use crate::analysis::{self, Both, Retention, RetentionAnswer, RetentionGrid};
use crate::board::Topic;
use crate::model::{Decimal, Period, Reach, Table};
use crate::ui::analysis::parts::controls::footnote;
use crate::ui::analysis::parts::heat::{Heat, Shade, Square};
use crate::ui::analysis::parts::table::{more_ui, rows_wanted};
use crate::ui::analysis::parts::words;
use crate::ui::analysis::settings::{ActivitySettings, Shown};
use crate::ui::analysis::{Card, Mark};
use crate::ui::view::View;
use crate::ui::{format, widgets};

/// The latest ones: a year of months, and the month in hand.
const FIRST_COHORTS: usize = 13;

/// With what each cohort spends in each period, where that is shown.
struct Cohorts<'a>(&'a Both<Retention>, Option<&'a [Vec<Decimal>]>);

pub fn ui(ui: &mut Ui, view: &View, table: &Table, settings: &mut ActivitySettings) {
    let mut period = settings.cohort_period.unwrap_or(fitting_period(table));
    let mut shown = settings
        .retention_shown
        .filter(|shown| *shown != Shown::Total || table.roles.amount.is_some())
        .unwrap_or(Shown::Percent);
    let card = Card::new(view, "Retention")
        .about_rows(table, Reach { dates: false, filter: true })
        .resting_out_of_view()
        .caption(format!("Retention by first {}", period.name()));
    card.topic(Topic::Retention { table: table.id, period, shown }).show(ui, |ui, card| {
        card.title_ui(ui, |ui| {
            let periods = [Period::Week, Period::Month, Period::Quarter, Period::Year]
                .map(|period| (period, format!("by first {}", period.name())));
            if widgets::choice(ui, "Cohorts", &mut period, periods) {
                settings.cohort_period = Some(period);
            }
            if widgets::choice(
                ui,
                "Retention as",
                &mut shown,
                [(Shown::Percent, "percent"), (Shown::Users, "users"), (Shown::Index, "index")]
                    .into_iter()
                    .chain(table.roles.amount.map(|_| (Shown::Total, "spend"))),
            ) {
                settings.retention_shown = Some(shown);
            }
        });
        let question = Retention {
            table: table.id,
            crowd: view.crowd.clone(),
            filter: view.focus.filter_on(table),
            period,
        };
        let answer = view.ask(
            "retention",
            RetentionGrid { counts: view.against(question), with_spend: shown == Shown::Total },
        );

        answer.show(ui, |ui, (both, spend)| Cohorts(both, spend.as_deref()).ui(ui, view, table, shown));
    });
}

impl Cohorts<'_> {
    /// The users who are active `later` periods after `first`, and all who began then.
    fn counts(answer: &RetentionAnswer, first: usize, later: usize) -> (u64, u64) {
        (answer.cohorts[first][later], answer.cohorts[first][0])
    }

    fn index(&self, first: usize, later: usize) -> Option<Decimal> {
        let theirs = self.0.usual();
        analysis::index(Self::counts(&self.0.ours, first, later), Self::counts(theirs, first, later))
    }

    fn ui(&self, ui: &mut Ui, view: &View, table: &Table, shown: Shown) {
        let (RetentionAnswer { spans, cohorts }, period) = (&self.0.ours, self.0.question.period);
        let all = Vec::from_iter((0..cohorts.len()).filter(|first| cohorts[*first][0] > 0));
        let firsts = &all[all.len().saturating_sub(rows_wanted(ui, FIRST_COHORTS))..];
        let Some(earliest) = firsts.first() else { return footnote(ui, "The crowd has no such rows.") };
        let rate = |first: usize, later: usize| cohorts[first][later] as f32 / cohorts[first][0] as f32;
        let rates =
            firsts.iter().flat_map(|first| (1..cohorts[*first].len()).map(move |later| rate(*first, later)));
        let highest = rates.fold(f32::EPSILON, f32::max);
        let spent = |first: usize, later: usize| self.1.map(|spend| spend[first][later]);
        let later_spend = firsts
            .iter()
            .flat_map(|first| (1..cohorts[*first].len()).filter_map(move |later| spent(*first, later)));
        let most_spent = later_spend.map(Decimal::to_f64).fold(f64::EPSILON, f64::max);
        let largest = firsts.iter().map(|first| cohorts[*first][0]).max().unwrap_or(0);
        let cell = vec2((format::count(largest).len() as f32 * 7.0 + 6.0).max(42.0), 26.0);
        let heat =
            Heat { rows: firsts.len() + 1, columns: spans.len() - earliest + 1, cell, head_height: 22.0 };
        heat.ui(ui, view, |row, column| {
            let (first, later) = match (row.checked_sub(1).map(|row| firsts[row]), column.checked_sub(1)) {
                (None, None) => return None,
                (None, Some(0)) => {
                    return Some(Square::head(if self.1.is_some() { "first" } else { "users" }));
                }
                (None, Some(later)) => return Some(Square::head(format!("+{later}"))),
                (Some(first), None) => {
                    return Some(Square::head(words::period_tick(period, spans[first].period_start)));
                }
                (Some(first), Some(later)) => (first, later),
            };
            let (span, (users, size)) =
                (*spans.get(first + later)?, Self::counts(&self.0.ours, first, later));
            let mark = |label| {
                Mark::trying(label, users, move || self.0.question.rule(table, spans[first], span))
                    .details(spent(first, later).map(|spend| ("Spend", format::exact(spend))))
            };
            if later == 0 {
                let mark = mark(format!("Began in {}", words::span(period, span)));
                return Some(Square {
                    is_incomplete: span.incomplete,
                    mark: Some(mark),
                    ..Square::head(
                        spent(first, 0).map_or(format::count(users), |spend| words::about(spend.to_f64())),
                    )
                });
            }
            let usual = self.0.theirs.as_ref().map(|theirs| Self::counts(theirs, first, later));
            let began = words::period(period, spans[first].period_start);
            let mark = mark(format!("Began in {began}, active in {}", words::span(period, span)))
                .detail("Share of those who began", words::share(users, size))
                .details(usual.map(|(users, size)| (&view.baseline_name, words::share(users, size))));
            let (index, amount) = (self.index(first, later), Shade::Amount(rate(first, later) / highest));
            let (text, shade) = match shown {
                Shown::Index => {
                    (words::index(index), index.map_or(Shade::None, |index| Shade::Index(index.to_f64())))
                }
                Shown::Total if let Some(spend) = spent(first, later).map(Decimal::to_f64) => {
                    (words::about(spend), Shade::Amount((spend / most_spent) as f32))
                }
                Shown::Users => (format::count(users), amount),
                _ => (whole_percent(users, size), amount),
            };
            let shade = if users == 0 { Shade::None } else { shade };
            Some(Square { shade, is_incomplete: span.incomplete, mark: Some(mark), ..Square::head(text) })
        });
        let name = period.name();
        let dashed = if spans[*earliest..].iter().any(|span| span.incomplete) {
            format!(" A dashed cell is a {name} that the data covers only in part.")
        } else {
            String::new()
        };
        let what = if self.1.is_some() { "what they spent then and" } else { "those active" };
        let figure = if shown == Shown::Index { ", as an index" } else { "" };
        footnote(
            ui,
            format!("Of the users who began in each {name}, {what} 1, 2, … {name}s later{figure}.{dashed}"),
        );
        more_ui(ui, FIRST_COHORTS, firsts.len(), all.len());
    }
}

/// "38%". A share that is neither none nor all never reads as either.
fn whole_percent(part: u64, whole: u64) -> String {
    match (100.0 * part as f64 / whole as f64).round() {
        0.0 if part > 0 => "<1%".to_owned(),
        100.0 if part < whole => ">99%".to_owned(),
        percent => format!("{percent}%"),
    }
}
