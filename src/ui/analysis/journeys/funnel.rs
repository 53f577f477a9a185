//! The funnel: its steps as chips, as bars and as a table, and its split by an attribute.

use eframe::egui::{Color32, Rect, Sense, Stroke, Ui, pos2, vec2};

use crate::analysis::{
    Both, Echo, Funnel, FunnelAnswer, FunnelSplit, FunnelSplitAnswer, FunnelStep, UsualFunnel,
};
use crate::board::Topic;
use crate::model::{Filter, Measure, Reach};
use crate::ui::analysis::parts::baseline::baseline_name;
use crate::ui::analysis::parts::chart::Chart;
use crate::ui::analysis::parts::controls::{footnote, optional_measure_chip};
use crate::ui::analysis::parts::heat::{Heat, Shade, Square};
use crate::ui::analysis::parts::picture::is_pictured;
use crate::ui::analysis::parts::table::{Cell, Head, Row, table_ui};
use crate::ui::analysis::parts::words;
use crate::ui::analysis::settings::JourneysSettings;
use crate::ui::analysis::{Card, Mark};
use crate::ui::rules::{Dates, sequence_ui};
use crate::ui::theme::palette;
use crate::ui::view::View;
use crate::ui::{format, widgets};
use crate::words::{duration_label, measure_name, sequence_label, step_names};

const MOST_GROUPS: usize = 12;

pub fn ui(ui: &mut Ui, view: &View, settings: &mut JourneysSettings) {
    let usual = || view.ask("usual funnel", UsualFunnel).get().cloned().flatten();
    let manifest = &view.snapshot.manifest;
    let kept = settings
        .funnel
        .clone()
        .filter(|(sequence, _)| sequence.tables(manifest).is_ok_and(|tables| !tables.is_empty()));
    let Some((sequence, limit)) = kept.or_else(usual) else { return };
    let Ok(first) = manifest.table(sequence.steps[0].table) else { return };
    let card = |title: &str| {
        let steps = sequence_label(&sequence, limit, view.catalog(), view.as_of);
        Card::new(view, title).about(steps).about_rows(first, Reach::ALL)
    };
    let (names, colors) = (step_names(&sequence, view.catalog(), view.as_of), palette(ui));
    let funnel = Funnel {
        crowd: view.crowd.clone(),
        sequence: sequence.clone().beginning(view.focus.rows_of(first)),
        limit,
    };
    let mut legend = vec![
        ("Got here", colors.accent),
        ("Still open", colors.series[1]),
        ("Dropped out", dropped_color(ui)),
    ];
    legend.extend(baseline_name(view).map(|name| (name, colors.text)));
    let topic = |by| Topic::Funnel { sequence: sequence.clone(), limit, by };
    card("Funnel").topic(topic(None)).legend(legend).show(ui, |ui, card| {
        card.title_ui(ui, |ui| optional_measure_chip(ui, view, "Split", "split by…", &mut settings.split));
        if !is_pictured(ui) {
            let mut edited = (sequence.clone(), limit);
            ui.scope(|ui| {
                ui.spacing_mut().item_spacing.y = 4.0;
                sequence_ui(ui, view, &mut edited.0, &mut edited.1, Dates::FromBar);
            });
            if (&edited.0, edited.1) != (&sequence, limit) {
                settings.funnel = Some(edited);
            }
        }
        view.ask("funnel", view.against(funnel.clone())).show(ui, |ui, both| {
            if both.ours.steps.len() == names.len() {
                let steps = Steps { view, both, names: &names };
                steps.chart_ui(ui);
                steps.table_ui(ui);
                footnote(ui, explanation(view.focus.rows_of(first)));
            }
        });
    });
    if let Some(by) = settings.split.clone() {
        let title = format!("Funnel by {}", measure_name(&by, view.catalog()));
        card(&title).topic(topic(Some(by.clone()))).resting_out_of_view().show(ui, |ui, card| {
            card.title_ui(ui, |_| {});
            view.ask("funnel split", Echo(FunnelSplit { funnel, by, most: MOST_GROUPS })).show(
                ui,
                |ui, (question, answer)| {
                    if question.funnel.sequence.steps.len() == names.len() {
                        split_ui(ui, view, (&question.funnel, &question.by), answer, &names);
                    }
                },
            );
        });
    }
}

fn explanation(bar: Filter) -> String {
    let dates = if bar.is_true() { "" } else { " The dates and rows above apply to the first step." };
    format!(
        "Each user counts once, by their longest run of steps, which can begin any time that they do the first. Still open are those \
         whose latest run still has time. Times count from the last time that they did the step before. “Then” allows the same \
         moment, as in one order, and “then later” does not.{dates}"
    )
}

fn conversion(funnel: &FunnelAnswer, from: usize, to: usize) -> String {
    words::share(funnel.steps[to].users, funnel.steps[from].users)
}

fn dropped_color(ui: &Ui) -> Color32 {
    palette(ui).surface.lerp_to_gamma(palette(ui).baseline, 0.45)
}

struct Steps<'a> {
    view: &'a View<'a>,
    both: &'a Both<Funnel>,
    names: &'a [String],
}

impl<'a> Steps<'a> {
    fn usual(&self, at: usize) -> Option<&'a FunnelStep> {
        self.both.theirs.as_ref().map(|theirs| &theirs.steps[at])
    }

    fn reached(&self, at: usize) -> Mark<'a> {
        let (funnel, step, manifest) =
            (&self.both.question, &self.both.ours.steps[at], &self.view.snapshot.manifest);
        Mark::new(&self.names[at], step.users, move || funnel.reached_rule(at))
            .detail("Of the first step", conversion(&self.both.ours, 0, at))
            .details(
                self.both.theirs.as_ref().map(|theirs| (&self.view.baseline_name, conversion(theirs, 0, at))),
            )
            .details(step.wait.map(|wait| ("Median time from the step before", duration_label(wait))))
            .or_keep(step.open, "who stopped here and are still open", move || funnel.open_rule(at, manifest))
            .or_keep(step.dropped, "who dropped out here", move || funnel.dropped_rule(at, manifest))
    }

    /// Each bar is as tall as the step before, and shows what became of those users.
    fn chart_ui(&self, ui: &mut Ui) {
        let (funnel, steps, colors) = (&self.both.question, &self.both.ours.steps, palette(ui));
        let manifest = &self.view.snapshot.manifest;
        let chart = Chart::new(ui, 190.0, steps.iter().map(|step| step.users as f64), words::about);
        let x = |at: usize| chart.x((at as f32 + 0.5) / steps.len() as f32);
        let half = (0.36 * chart.area.width() / steps.len() as f32).min(70.0);
        chart.label(ui, steps.len(), x, |at| self.names[at].clone());
        for (at, step) in steps.iter().enumerate() {
            let mut parts = vec![(self.reached(at), step.users, colors.accent)];
            if let Some((before, stopped)) = at.checked_sub(1).map(|before| (before, &steps[before])) {
                let label = |state| format!("{state} after {}", self.names[before]);
                let open = Mark::trying(label("Still open"), stopped.open, move || {
                    funnel.open_rule(before, manifest)
                });
                let dropped = Mark::trying(label("Dropped out"), stopped.dropped, move || {
                    funnel.dropped_rule(before, manifest)
                });
                parts.extend([
                    (open, stopped.open, colors.series[1]),
                    (dropped, stopped.dropped, dropped_color(ui)),
                ]);
            }
            let mut below = 0;
            for (part, (mark, users, color)) in
                parts.into_iter().enumerate().filter(|(_, (_, users, _))| *users > 0)
            {
                let [top, bottom] = [below + users, below].map(|users| chart.y(users as f64));
                let rect = Rect::from_x_y_ranges(x(at) - half..=x(at) + half, top..=bottom);
                let response = ui.interact(rect, ui.make_persistent_id((at, part)), Sense::click());
                let is_pointed_at = mark.attach(ui, self.view, &response);
                ui.painter().rect_filled(
                    rect,
                    0,
                    if is_pointed_at { color.lerp_to_gamma(colors.text, 0.2) } else { color },
                );
                below += users;
            }
            if let Some(share) = self.usual(at).and_then(|usual| usual.of_first).filter(|_| at > 0) {
                let y = chart.y(share.to_f64() / 100.0 * steps[0].users as f64);
                let ends = [-1.0, 1.0].map(|side| pos2(x(at) + side * (half + 5.0), y));
                ui.painter().line_segment(ends, Stroke::new(2.0, colors.text));
            }
        }
    }

    fn table_ui(&self, ui: &mut Ui) {
        let baseline = baseline_name(self.view).filter(|_| self.both.theirs.is_some());
        let mut heads =
            vec![Head::from("Step"), "Users".into(), "Of the first".into(), "Of the one before".into()];
        heads.extend(baseline.map(Head::from));
        heads.extend(["Median time".into(), Head::spare("Still open"), Head::spare("Dropped out")]);
        let last = self.names.len() - 1;
        let row = |(at, step): (usize, &FunnelStep)| {
            let of_previous = |funnel| at.checked_sub(1).map(|before| conversion(funnel, before, at));
            let mut cells = vec![
                Cell::Text(self.names[at].clone()),
                Cell::count(step.users),
                Cell::Figure(conversion(&self.both.ours, 0, at)),
                Cell::Figure(of_previous(&self.both.ours).unwrap_or(format::NOTHING.to_owned())),
            ];
            cells.extend(baseline.and(self.both.theirs.as_ref()).map(|theirs| {
                let users = format::count(theirs.steps[at].users);
                Cell::MutedFigure(
                    of_previous(theirs).map_or(users.clone(), |share| format!("{share} ({users})")),
                )
            }));
            cells.push(Cell::Figure(step.wait.map_or(format::NOTHING.to_owned(), duration_label)));
            cells.extend(
                [step.open, step.dropped]
                    .map(|users| if at < last { Cell::count(users) } else { Cell::number(None) }),
            );
            Row { cells, mark: Some(self.reached(at)) }
        };
        table_ui(
            ui,
            self.view,
            "steps",
            &heads,
            &Vec::from_iter(self.both.ours.steps.iter().enumerate().map(row)),
        );
    }
}

fn split_ui(
    ui: &mut Ui,
    view: &View,
    (funnel, by): (&Funnel, &Measure),
    answer: &FunnelSplitAnswer,
    names: &[String],
) {
    if answer.groups.is_empty() {
        return footnote(ui, "Nobody in the crowd has done the first step.");
    }
    let heat = Heat {
        rows: answer.groups.len() + 1,
        columns: names.len() + 1,
        cell: vec2(76.0, 40.0),
        head_height: 22.0,
    };
    heat.ui(ui, view, |row, column| {
        let (group, at) = match (row.checked_sub(1).map(|row| &answer.groups[row]), column.checked_sub(1)) {
            (None, None) => return None,
            (None, Some(at)) => return Some(Square::head(&names[at])),
            (Some(group), None) => return Some(Square::head(words::group(&group.group))),
            (Some(group), Some(at)) => (group, at),
        };
        let (users, began) = (group.users[at], group.users[0]);
        let label =
            format!("{} {}, {}", measure_name(by, view.catalog()), words::group(&group.group), names[at]);
        let mark = Mark::new(label, users, move || group.rule.clone().and(funnel.reached_rule(at)))
            .detail("Of the first step", words::share(users, began));
        let (text, under, shade) = match at {
            0 => (format::count(users), "users".to_owned(), Shade::None),
            _ => {
                (words::share(users, began), format::count(users), Shade::Amount(users as f32 / began as f32))
            }
        };
        Some(Square { text, under, shade, is_incomplete: false, mark: Some(mark) })
    });
    if answer.left_out > 0 {
        widgets::note(ui, format!("{} smaller are left out.", format::count(answer.left_out as u64)));
    }
}
