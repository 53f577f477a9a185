//! Activity from period to period, as bars: new and returning users, PV, or the sum.

use eframe::egui::{Align2, Color32, CornerRadius, Rect, Sense, Shape, Stroke, Ui, pos2};

use super::rows::{ActivityRows, Tallies};
use crate::analysis::{Trend, TrendAnswer, TrendPoint};
use crate::board::Topic;
use crate::model::{Decimal, Period, Reach, Result, Rule, Table};
use crate::ui::analysis::Mark;
use crate::ui::analysis::parts::baseline::baseline_name;
use crate::ui::analysis::parts::chart::Chart;
use crate::ui::analysis::parts::controls::footnote;
use crate::ui::analysis::parts::words;
use crate::ui::analysis::settings::{ActivitySettings, Tally};
use crate::ui::theme::{self, palette};
use crate::ui::view::View;
use crate::ui::{format, widgets};

/// Bars narrower than this are clicked whole, and the keyboard passes them by.
const THIN_BAR: f32 = 6.0;
const MOST_AUTOMATIC_BARS: i32 = 45;

struct Trends<'a> {
    question: &'a Trend,
    tallies: &'a Tallies,
    ours: &'a TrendAnswer,
    theirs: Option<&'a TrendAnswer>,
}

pub fn ui(ui: &mut Ui, subject: &ActivityRows, settings: &mut ActivitySettings) {
    let (view, colors, tallies) = (subject.view, palette(ui), &subject.tallies);
    let mut period = settings.period.unwrap_or_else(|| fitting_period(subject));
    let mut plotted = tallies.all().find(|tally| *tally == settings.plotted).unwrap_or_default();
    let mut legend = match plotted {
        Tally::Users => vec![("Returning".to_owned(), colors.accent), ("New".to_owned(), colors.series[2])],
        _ => Vec::new(),
    };
    legend.extend(baseline_name(view).map(|name| (format!("{name}, scaled"), colors.muted)));
    let card =
        subject.card("Trend", Reach::ALL).caption(format!("{} by {}", tallies.name(plotted), period.name()));
    let topic = Topic::Trend {
        table: subject.table.id,
        period,
        statistics: tallies.statistics(),
        plotted: tallies.statistic(plotted),
    };
    card.topic(topic).legend(legend).show(ui, |ui, card| {
        card.title_ui(ui, |ui| {
            if widgets::choice(
                ui,
                "Trend of",
                &mut plotted,
                tallies.all().map(|tally| (tally, tallies.name(tally))),
            ) {
                settings.plotted = plotted;
            }
            if widgets::choice(
                ui,
                "Trend",
                &mut period,
                Period::ALL.map(|period| (period, format!("by {}", period.name()))),
            ) {
                settings.period = Some(period);
            }
        });
        let question = Trend {
            table: subject.table.id,
            crowd: view.crowd.clone(),
            range: subject.range,
            filter: subject.filter.clone(),
            period,
            sums: tallies.columns(),
        };
        view.ask("trend", view.against(question)).show(ui, |ui, both| {
            if both.question.sums != tallies.columns() {
                return;
            }
            let trends =
                Trends { question: &both.question, tallies, ours: &both.ours, theirs: both.theirs.as_ref() };
            trends.ui(ui, view, subject.table, plotted);
        });
    });
}

/// The shortest period that leaves each bar some room.
fn fitting_period(subject: &ActivityRows) -> Period {
    let Some(((first, last), as_of)) = subject.table.days().zip(subject.view.as_of) else {
        return Period::Month;
    };
    let wanted = subject.range.days(as_of).unwrap_or(first..=last);
    let (first, last) = (first.max(*wanted.start()), last.min(as_of).min(*wanted.end()));
    let fits = |period: &Period| period.number(last) - period.number(first) < MOST_AUTOMATIC_BARS;
    Period::ALL.into_iter().find(fits).unwrap_or(Period::Year)
}

impl Trends<'_> {
    fn figure(&self, tally: Tally, point: &TrendPoint) -> Decimal {
        self.tallies.pick(tally, point.users, point.rows, &point.sums)
    }

    /// The baseline's figures, shrunk or stretched to the crowd's total, so that their shapes can be compared.
    fn scaled_baseline(&self, tally: Tally) -> Vec<f64> {
        let figures = |trend: &TrendAnswer| {
            Vec::from_iter(trend.points.iter().map(|point| self.figure(tally, point).to_f64()))
        };
        let theirs = self.theirs.map(figures).unwrap_or_default();
        let scale = figures(self.ours).iter().sum::<f64>() / theirs.iter().sum::<f64>();
        theirs.into_iter().map(|figure| figure * scale).filter(|_| scale.is_finite() && scale > 0.0).collect()
    }

    fn ui(&self, ui: &mut Ui, view: &View, table: &Table, tally: Tally) {
        let (points, period, colors) = (&self.ours.points, self.question.period, palette(ui));
        if points.is_empty() {
            return footnote(ui, format!("{} has no rows on these dates.", table.name));
        }
        let usual = self.scaled_baseline(tally);
        let figures = points.iter().map(|point| self.figure(tally, point).to_f64());
        let chart = Chart::new(ui, 210.0, figures.chain(usual.iter().copied()), words::about);
        let x = |at: usize| chart.x((at as f32 + 0.5) / points.len() as f32);
        chart.label(ui, points.len(), x, |at| words::period_tick(period, points[at].span.period_start));
        for at in 0..points.len() {
            self.bar_ui(ui, view, table, &chart, (at, tally));
        }
        self.figures_ui(ui, &chart, tally, &usual, x);
        let line = Vec::from_iter(usual.iter().enumerate().map(|(at, figure)| pos2(x(at), chart.y(*figure))));

        let dots = line.iter().filter(|_| chart.area.width() / points.len() as f32 >= 2.0 * THIN_BAR);
        ui.painter().extend(dots.map(|at| Shape::circle_filled(*at, 2.2, colors.muted)));
        ui.painter().add(Shape::line(line, Stroke::new(1.5, colors.muted)));
        if points.iter().any(|point| point.span.incomplete && point.users > 0) {
            footnote(
                ui,
                format!("A faint bar is a {} that the dates or the data cover only in part.", period.name()),
            );
        }
    }

    /// Over the bars and the line, where each has room for its own.
    fn figures_ui(&self, ui: &Ui, chart: &Chart, tally: Tally, usual: &[f64], x: impl Fn(usize) -> f32) {
        let (points, font) = (&self.ours.points, theme::regular(10.5));
        let figures = || points.iter().map(|point| self.figure(tally, point).to_f64());
        let fits = |figure| {
            widgets::text_width(ui, &words::about(figure), font.clone()) + 2.0
                <= chart.area.width() / points.len() as f32
        };
        if figures().all(fits) {
            for (at, figure) in figures().enumerate().filter(|(_, figure)| *figure != 0.0) {
                let over =
                    pos2(x(at), chart.y(figure.max(usual.get(at).copied().unwrap_or(0.0)).max(0.0)) - 3.0);
                ui.painter().text(
                    over,
                    Align2::CENTER_BOTTOM,
                    words::about(figure),
                    font.clone(),
                    palette(ui).muted,
                );
            }
        }
    }

    fn bar_ui(&self, ui: &Ui, view: &View, table: &Table, chart: &Chart, (at, tally): (usize, Tally)) {
        let (colors, point, question) = (palette(ui), &self.ours.points[at], self.question);
        let (span, step) = (point.span, chart.area.width() / self.ours.points.len() as f32);
        let left = chart.area.left() + at as f32 * step;
        let column = Rect::from_x_y_ranges(left..=left + step, chart.area.top()..=chart.area.bottom() + 18.0);
        let (name, returning) = (words::span(question.period, span), point.users - point.new_users);
        let usual = self.theirs.and_then(|theirs| theirs.points.get(at)).map(|theirs| {
            (
                format!("{}, {}", view.baseline_name, self.tallies.name(tally)),
                format::exact(self.figure(tally, theirs)),
            )
        });
        let whole = Mark::trying(&name, point.users, || question.active_rule(table, span))
            .detail("New", format::count(point.new_users))
            .detail("Returning", format::count(returning))
            .details(self.tallies.details(|tally| self.figure(tally, point)))
            .details(usual.clone());
        let sense = if step < THIN_BAR { Sense::CLICK } else { Sense::click() };
        let attach = |mark: Mark, rect, part: u8| {
            mark.attach(ui, view, &ui.interact(rect, ui.make_persistent_id((at, part)), sense))
        };
        if attach(whole, column, 0) {
            ui.painter().rect_filled(column, 4, colors.muted.gamma_multiply(0.12));
        }
        let bar = |from: f64, to: f64| {
            let half = (step * if step < THIN_BAR { 0.5 } else { 0.36 }).min(32.0);
            Rect::from_two_pos(
                pos2(column.center().x - half, chart.y(from)),
                pos2(column.center().x + half, chart.y(to)),
            )
        };
        let paint = |rect: Rect, color: Color32, is_top: bool, is_pointed_at: bool| {
            let color = if span.incomplete { colors.surface.lerp_to_gamma(color, 0.45) } else { color };
            let round = if is_top && step >= THIN_BAR { 2 } else { 0 };
            let color = if is_pointed_at { color.lerp_to_gamma(colors.text, 0.2) } else { color };
            ui.painter().rect_filled(rect, CornerRadius { nw: round, ne: round, sw: 0, se: 0 }, color);
        };
        if tally != Tally::Users {
            return paint(bar(0.0, self.figure(tally, point).to_f64()), colors.accent, true, false);
        }
        type RuleOf = fn(&Trend, &Table, crate::analysis::Span) -> Result<Rule>;
        let parts: [(_, _, _, RuleOf); 2] = [
            ("Returning", 0..returning, colors.accent, Trend::returning_rule),
            ("New", returning..point.users, colors.series[2], Trend::new_rule),
        ];
        for (part, (kind, stacked, color, rule)) in (1..).zip(parts).filter(|(_, part)| !part.1.is_empty()) {
            let (rect, users) = (bar(stacked.start as f64, stacked.end as f64), stacked.end - stacked.start);
            let mark = Mark::trying(format!("{kind} in {name}"), users, || rule(question, table, span));
            let is_pointed_at = step >= THIN_BAR
                && attach(
                    mark.detail("All active", format::count(point.users)).details(usual.clone()),
                    rect,
                    part,
                );
            paint(rect, color, stacked.end == point.users, is_pointed_at);
        }
    }
}
