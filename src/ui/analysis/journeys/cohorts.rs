//! Cohort value: running spend per customer, as curves and as a grid.

use eframe::egui::{Color32, Rect, Sense, Shape, Stroke, Ui, Vec2, pos2, vec2};

use super::period::fitting_period;
use crate::analysis::{Both, Cohort, CohortAge, CohortValue};
use crate::board::Topic;
use crate::model::{Decimal, Period, Reach, Table};
use crate::ui::analysis::parts::chart::Chart;
use crate::ui::analysis::parts::controls::{footnote, optional_measure_chip};
use crate::ui::analysis::parts::heat::{Heat, Shade, Square};
use crate::ui::analysis::parts::legend::{KEY_WIDTH, paint_key};
use crate::ui::analysis::parts::table::{more_ui, rows_wanted};
use crate::ui::analysis::parts::words;
use crate::ui::analysis::settings::JourneysSettings;
use crate::ui::analysis::{Card, Mark};
use crate::ui::theme::{self, palette};
use crate::ui::view::View;
use crate::ui::{format, widgets};

/// The latest year of months.
const FIRST_COHORTS: usize = 12;
const MOST_GROUPS: usize = 8;

pub fn ui(ui: &mut Ui, view: &View, table: &Table, settings: &mut JourneysSettings) {
    let mut period = settings.cohort_period.unwrap_or(fitting_period(table));
    let card = Card::new(view, "Cohort value").about_rows(table, Reach::default()).resting_out_of_view();
    let card = card.topic(Topic::CohortValue { table: table.id, period, by: settings.cohorts_by.clone() });
    card.caption(format!("Spend per customer, by {}s since the first order", period.name())).show(
        ui,
        |ui, card| {
            card.title_ui(ui, |ui| {
                let periods = [Period::Week, Period::Month, Period::Quarter, Period::Year]
                    .map(|period| (period, format!("over {}s", period.name())));
                if widgets::choice(ui, "Ages", &mut period, periods) {
                    settings.cohort_period = Some(period);
                }
                optional_measure_chip(
                    ui,
                    view,
                    "Cohorts by",
                    &format!("by first {}", period.name()),
                    &mut settings.cohorts_by,
                );
            });
            let by = settings.cohorts_by.clone();
            let question =
                CohortValue { table: table.id, crowd: view.crowd.clone(), period, by, most: MOST_GROUPS };
            view.ask("cohort value", view.against(question)).show(ui, |ui, both| {
                let all = &both.ours.cohorts;
                let shown = if both.question.by.is_some() {
                    all.len()
                } else {
                    all.len().min(rows_wanted(ui, FIRST_COHORTS))
                };
                Cohorts { view, table, both, shown: &all[all.len() - shown..] }.ui(ui);
            });
        },
    );
}

struct Cohorts<'a> {
    view: &'a View<'a>,
    table: &'a Table,
    both: &'a Both<CohortValue>,
    shown: &'a [Cohort],
}

fn figure(age: &CohortAge) -> f64 {
    age.per_customer.map_or(0.0, Decimal::to_f64)
}

impl<'a> Cohorts<'a> {
    fn ui(&self, ui: &mut Ui) {
        let (question, answer) = (&self.both.question, &self.both.ours);
        let unit = question.period.name();
        let Some(ages) = self.shown.iter().map(|cohort| cohort.ages.len()).max() else {
            return footnote(ui, format!("Nobody in the crowd first ordered in a {unit} that has ended."));
        };
        self.curves_ui(ui, ages);
        self.grid_ui(ui, ages);
        let aged =
            if question.by.is_some() { " Each age counts the customers who have reached it." } else { "" };
        let more = if answer.left_out > 0 {
            format!(" {} smaller groups are left out.", answer.left_out)
        } else {
            String::new()
        };
        footnote(
            ui,
            format!(
                "Spend per customer, net of returns, by the end of the {unit} of the first order and 1, 2, … {unit}s later.{aged}{more}"
            ),
        );
        if question.by.is_none() {
            more_ui(ui, FIRST_COHORTS, self.shown.len(), answer.cohorts.len());
        }
    }

    fn name(&self, cohort: &Cohort) -> String {
        words::cohort(&self.both.question, &cohort.group)
    }

    /// Periods deepen towards the latest.
    fn color(&self, ui: &Ui, at: usize) -> Color32 {
        let colors = palette(ui);
        match (&self.both.question.by, colors.series[at % colors.series.len()]) {
            (None, _) => colors
                .surface
                .lerp_to_gamma(colors.accent, 0.25 + 0.75 * (at + 1) as f32 / self.shown.len() as f32),
            (Some(_), color) if at < colors.series.len() => color,
            (Some(_), color) => colors.surface.lerp_to_gamma(color, 0.45),
        }
    }

    fn mark(&self, cohort: &'a Cohort, age: usize) -> Mark<'a> {
        let (Both { question, ours, theirs }, table, figures) = (self.both, self.table, &cohort.ages[age]);
        let twin = theirs
            .iter()
            .flat_map(|theirs| &theirs.cohorts)
            .find(|other| other.group.test == cohort.group.test);
        let usual = twin.and_then(|twin| twin.ages.get(age)).map(|usual| words::mean(usual.per_customer));
        let label = format!("Cohort {}, {} {age}", self.name(cohort), question.period.name());
        Mark::trying(label, figures.customers, move || question.rule(table, ours, cohort, age))
            .detail("Spend per customer", words::mean(figures.per_customer))
            .details(usual.map(|usual| (&self.view.baseline_name, usual)))
            .detail("Spend", format::exact(figures.spend))
    }

    fn curves_ui(&self, ui: &mut Ui, ages: usize) {
        ui.horizontal_wrapped(|ui| {
            let is_named =
                |at: &usize| self.both.question.by.is_some() || [0, self.shown.len() - 1].contains(at);
            for at in (0..self.shown.len()).filter(is_named) {
                let text = widgets::one_line(
                    ui,
                    &self.name(&self.shown[at]),
                    theme::regular(theme::SMALL),
                    palette(ui).text,
                    150.0,
                );
                let (rect, _) =
                    ui.allocate_exact_size(text.size() + vec2(KEY_WIDTH + 4.0, 0.0), Sense::hover());
                ui.painter().galley(
                    rect.min + vec2(paint_key(ui, rect, self.color(ui, at)), 0.0),
                    text,
                    palette(ui).text,
                );
            }
        });
        let chart = Chart::new(
            ui,
            200.0,
            self.shown.iter().flat_map(|cohort| &cohort.ages).map(figure),
            words::about,
        );
        let x = |age: usize| chart.x((age as f32 + 0.5) / ages as f32);
        chart.label(ui, ages, x, |age| format!("+{age}"));
        for (at, cohort) in self.shown.iter().enumerate() {
            let points = Vec::from_iter(
                cohort.ages.iter().enumerate().map(|(age, figures)| pos2(x(age), chart.y(figure(figures)))),
            );
            let mut is_pointed_at = false;
            // The grid has the same marks for the keyboard.
            for (age, point) in points.iter().enumerate() {
                let (spot, id) = (
                    Rect::from_center_size(*point, Vec2::splat(10.0)),
                    ui.make_persistent_id(("point", at, age)),
                );
                let is_near = ui.rect_contains_pointer(spot) || widgets::is_menu_open(ui, id.with("menu"));
                is_pointed_at |= is_near
                    && self.mark(cohort, age).attach(ui, self.view, &ui.interact(spot, id, Sense::CLICK));
            }
            let (color, width) =
                if is_pointed_at { (palette(ui).text, 2.5) } else { (self.color(ui, at), 1.8) };
            ui.painter().extend(points.iter().map(|point| Shape::circle_filled(*point, 2.4, color)));
            ui.painter().add(Shape::line(points, Stroke::new(width, color)));
        }
    }

    fn grid_ui(&self, ui: &mut Ui, ages: usize) {
        let highest =
            self.shown.iter().flat_map(|cohort| &cohort.ages).map(figure).fold(f64::EPSILON, f64::max);
        let heat =
            Heat { rows: self.shown.len() + 1, columns: ages + 2, cell: vec2(46.0, 26.0), head_height: 22.0 };
        heat.ui(ui, self.view, |row, column| {
            match (row.checked_sub(1).map(|row| &self.shown[row]), column) {
                (None, 0) => None,
                (None, 1) => Some(Square::head("users")),
                (None, _) => Some(Square::head(format!("+{}", column - 2))),
                (Some(cohort), 0) => Some(Square::head(self.name(cohort))),
                (Some(cohort), 1) => Some(Square::head(format::count(cohort.ages.first()?.customers))),
                (Some(cohort), _) => cohort.ages.get(column - 2).map(|age| Square {
                    shade: Shade::Amount((figure(age) / highest) as f32),
                    mark: Some(self.mark(cohort, column - 2)),
                    ..Square::head(words::about(figure(age)))
                }),
            }
        });
    }
}
