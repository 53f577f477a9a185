//! One table of all the saved crowds against chosen measures.

use eframe::egui::Ui;

use super::named::median;
use crate::analysis::{CrowdRows, CrowdTable, Echo};
use crate::board::Topic;
use crate::model::{Aggregate, Measure};
use crate::ui::analysis::parts::baseline::in_a_line;
use crate::ui::analysis::parts::controls::measures_menu;
use crate::ui::analysis::parts::table::{Cell, Head, Row, first_rows_ui, more_ui, rows_wanted};
use crate::ui::analysis::parts::words;
use crate::ui::analysis::settings::{CompareSettings, Shown};
use crate::ui::analysis::{Card, Mark};
use crate::ui::view::View;
use crate::ui::widgets::{self, Tone};
use crate::words::measure_label;

const FIRST_CROWDS: usize = 30;

pub fn ui(ui: &mut Ui, view: &View, settings: &mut CompareSettings) {
    let orders = view.snapshot.manifest.main_activity().filter(|table| table.roles.amount.is_some());
    let usual = view
        .focus
        .bare_measure
        .iter()
        .cloned()
        .chain(orders.map(|table| Measure::aggregate(table.id, Aggregate::Orders)));
    let measures = settings.measures.clone().unwrap_or_else(|| usual.collect());
    let mut shown = settings.shown.unwrap_or(Shown::Total);
    let kinds = [(Shown::Total, "totals"), (Shown::Mean, "means"), (Shown::Median, "medians")];
    let kind = kinds.iter().find(|(kind, _)| *kind == shown).map_or("", |(_, name)| name);
    let card = Card::new(view, "Saved crowds").caption(format!("Saved crowds: {kind}"));
    let card = measures.iter().fold(card, |card, measure| card.obeying(view.focus.narrow(measure).1));
    // Text has no total, mean or median.
    let is_figure =
        |measure: &Measure| view.catalog().measure_type(measure).is_ok_and(|found| !found.is_text());
    let (figures, others): (Vec<_>, Vec<_>) =
        measures.iter().map(|measure| view.focus.narrow(measure).0).partition(is_figure);
    let card = card.topic(Topic::SavedCrowds { measures: figures.clone(), shown });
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
        for other in others {
            let label = measure_label(&other, view.catalog());
            widgets::notice(
                ui,
                Tone::Warning,
                format!("“{label}” is left out: only numbers and dates have such figures."),
            );
        }
        let question =
            CrowdTable::of_saved(&view.snapshot.library, figures).led_by(&view.baseline_name, &view.baseline);
        let answer = view.ask("saved crowds", Echo(question));
        answer.show(ui, |ui, (question, rows)| {
            let names = Vec::from_iter(
                question.measures.iter().map(|measure| measure_label(measure, view.catalog())),
            );
            rows_ui(ui, view, question, rows, (&names, shown));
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
    let row = |at: usize| {
        let (row, (name, rule)) = (&all.0[at], &question.crowds[at]);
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
    };
    let against = format!("size vs {}", in_a_line(view));
    let heads = ["crowd", "", "users", &against].into_iter().chain(names.iter().map(String::as_str));
    let listed = rows_wanted(ui, FIRST_CROWDS).min(all.0.len());
    first_rows_ui(ui, view, &Vec::from_iter(heads.map(Head::from)), (listed, all.0.len()), row);
    more_ui(ui, FIRST_CROWDS, listed, all.0.len());
    for error in all.0.iter().filter_map(|row| row.figures.as_ref().err()) {
        widgets::notice(ui, Tone::Error, error);
    }
}
