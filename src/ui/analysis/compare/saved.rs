//! One table of all the saved crowds against chosen measures.

use eframe::egui::Ui;

use super::median;
use crate::analysis::{CrowdRows, CrowdTable};
use crate::model::{Aggregate, Measure};
use crate::ui::analysis::parts::controls::measures_menu;
use crate::ui::analysis::parts::table::{Cell, Head, Row, more_ui, rows_wanted, table_ui};
use crate::ui::analysis::parts::words;
use crate::ui::analysis::settings::{CompareSettings, Shown};
use crate::ui::analysis::{Card, Mark, in_a_line};
use crate::ui::view::View;
use crate::ui::widgets::{self, Tone};
use crate::words::measure_label;

const FIRST_CROWDS: usize = 30;

pub fn ui(ui: &mut Ui, view: &View, settings: &mut CompareSettings) {
    let orders = view.snapshot.manifest.main_activity().filter(|table| table.roles.amount.is_some());
    let usual = view
        .measure
        .iter()
        .cloned()
        .chain(orders.map(|table| Measure::aggregate(table.id, Aggregate::Orders)));
    let measures = settings.measures.clone().unwrap_or_else(|| usual.collect());
    let mut shown = settings.shown.unwrap_or(Shown::Total);
    let kinds = [(Shown::Total, "totals"), (Shown::Mean, "means"), (Shown::Median, "medians")];
    let kind = kinds.iter().find(|(kind, _)| *kind == shown).map_or("", |(_, name)| name);
    let card = Card::new(view, "Saved crowds").caption(format!("Saved crowds: {kind}"));
    card.of_other_crowds().resting_out_of_view().show(ui, |ui, card| {
        card.title_ui(ui, |ui| {
            widgets::note(ui, "with the");
            if widgets::choice(ui, "Figures", &mut shown, kinds) {
                settings.shown = Some(shown);
            }
            widgets::note(ui, "of");
            settings.measures =
                measures_menu(ui, view, "chosen measures", &measures).or(settings.measures.take());
        });
        // Text has no total, mean or median.
        let is_figure =
            |measure: &Measure| view.catalog().measure_type(measure).is_ok_and(|found| !found.is_text());
        let (measures, others): (Vec<_>, Vec<_>) = measures.into_iter().partition(is_figure);
        for other in others {
            let label = measure_label(&other, view.catalog());
            widgets::notice(
                ui,
                Tone::Warning,
                format!("“{label}” is left out: only numbers and dates have such figures."),
            );
        }
        let mut question = CrowdTable::of_saved(&view.snapshot.library, measures);
        question.crowds.retain(|(_, rule)| *rule != view.baseline);
        question.crowds.insert(0, (view.baseline_name.clone(), view.baseline.clone()));
        let answer = view.ask_with("saved crowds", question, |scope, question| {
            Ok((question.clone(), scope.ask(question)?))
        });
        answer.show(ui, |ui, (question, rows)| {
            let names = Vec::from_iter(
                question.measures.iter().map(|measure| measure_label(measure, view.catalog())),
            );
            rows_ui(ui, view, question, rows, (&names, shown));
            card.figures(|| rows.grid(&names));
        });
    });
}

/// The first row is the baseline's.
fn rows_ui(
    ui: &mut Ui,
    view: &View,
    question: &CrowdTable,
    all: &CrowdRows,
    (names, shown): (&[String], Shown),
) {
    let size = |at: usize| all.0[at].figures.as_ref().map_or(0, |(users, _)| *users);
    let largest = (0..all.0.len()).map(size).max().unwrap_or(0).max(1);
    let listed = all.0.iter().zip(&question.crowds).take(rows_wanted(ui, FIRST_CROWDS));
    let rows = Vec::from_iter(listed.map(|(row, (name, rule))| {
        let Ok((users, measures)) = &row.figures else {
            return Row { cells: vec![Cell::Muted(name.clone())], mark: None };
        };
        let figures = measures.iter().map(|of| match shown {
            Shown::Mean => words::mean(of.mean),
            Shown::Median => median(of),
            _ => words::number(of.sum),
        });
        let mark = Mark::new(name, *users, || rule.clone())
            .among_everyone()
            .details(names.iter().zip(figures.clone()));
        let bars = Cell::Bars(*users as f32 / largest as f32, None);
        let mut cells = vec![
            Cell::Text(name.clone()),
            bars,
            Cell::count(*users),
            Cell::MutedFigure(words::share(*users, size(0))),
        ];
        match shown {
            Shown::Mean | Shown::Median => cells.extend(figures.map(Cell::Figure)),
            _ => cells.extend(measures.iter().map(|of| Cell::number(of.sum))),
        }
        Row { cells, mark: Some(mark) }
    }));
    let against = format!("size vs {}", in_a_line(view));
    let heads = ["", "", "users", &against].into_iter().chain(names.iter().map(String::as_str));
    table_ui(ui, view, "crowds", &Vec::from_iter(heads.map(Head::from)), &rows);
    more_ui(ui, FIRST_CROWDS, rows.len(), all.0.len());
    for error in all.0.iter().filter_map(|row| row.figures.as_ref().err()) {
        widgets::notice(ui, Tone::Error, error);
    }
}
