//! A score's tenths and its reasons, and one user's own.

use eframe::egui::Ui;

use super::score::Score;
use crate::analysis::{OwnReason, UserReasons};
use crate::board::Topic;
use crate::model::{Decimal, Grid, Outcome, UserId};
use crate::ui::analysis::Card;
use crate::ui::analysis::parts::controls::footnote;
use crate::ui::analysis::parts::table::{Cell, Head, Row, more_ui, rows_wanted, table_ui};
use crate::ui::theme::palette;
use crate::ui::view::View;
use crate::ui::{format, widgets};
use crate::words::scores;

const FIRST_REASONS: usize = 8;

pub fn tenths_ui(ui: &mut Ui, view: &View, score: Score) {
    let (tenths, colors, outcome) = (&score.learnt.proof.tenths, palette(ui), score.learnt.goal.outcome());
    let actual = match outcome {
        Some(Outcome::Order) => "ordered",
        Some(Outcome::Lapse) => "stayed away",
        Some(Outcome::Spend) => "spent each",
        None => "in the crowd",
    };
    let legend =
        [("Actual", colors.accent), ("Predicted", colors.baseline)].into_iter().filter(|_| outcome.is_some());
    let card = Card::new(view, "By tenths").caption(format!("{}: the trial by tenths", score.name));
    card.topic(Topic::Tenths { score: score.id }).of_other_crowds().legend(legend).show(ui, |ui, card| {
        card.title_ui(ui, |_| {});
        let figures = tenths.iter().flat_map(|tenth| tenth.predicted.into_iter().chain([tenth.actual]));
        let longest = figures.max().unwrap_or_default().to_f64().max(f64::EPSILON);
        let length = |figure: Decimal| (figure.to_f64() / longest) as f32;
        let rows = Vec::from_iter(tenths.iter().enumerate().map(|(at, tenth)| {
            let name = scores::tenth_label(at);
            let mut cells =
                vec![Cell::Text(name), Cell::Bars(length(tenth.actual), tenth.predicted.map(length))];
            cells.extend(tenth.predicted.map(|predicted| Cell::MutedFigure(score.figure(predicted))));
            cells.push(Cell::Figure(score.figure(tenth.actual)));
            Row { cells, mark: None }
        }));
        let heads = ["by score", ""].into_iter().chain(outcome.map(|_| "predicted")).chain([actual]);
        table_ui(ui, view, "tenths", &Vec::from_iter(heads.map(Head::from)), &rows);
        if outcome.is_some() {
            footnote(
                ui,
                "A season moves all tenths alike: it spoils totals more than it does the order of users.",
            );
        }
    });
}

/// Each reason's words, and its effect. The strongest come first.
fn effects_ui(ui: &mut Ui, view: &View, reasons: &[(String, Decimal)]) {
    let colors = palette(ui);
    let size = |effect: Decimal| effect.to_f64().abs() as f32;
    let strongest = reasons.first().map_or(1.0, |(_, effect)| size(*effect)).max(f32::EPSILON);
    let shown = reasons.len().min(rows_wanted(ui, FIRST_REASONS));
    let rows = Vec::from_iter(reasons[..shown].iter().map(|(label, effect)| {
        let color = if *effect < Decimal::ZERO { colors.warning } else { colors.good };
        let direction = Cell::Keyed(vec![color], format!("{} it", scores::direction(*effect)));
        let cells = vec![Cell::Text(label.clone()), direction, Cell::Bars(size(*effect) / strongest, None)];
        Row { cells, mark: None }
    }));
    table_ui(ui, view, "reasons", &["", "", ""].map(Head::from), &rows);
    more_ui(ui, FIRST_REASONS, shown, reasons.len());
}

pub fn reasons_ui(ui: &mut Ui, view: &View, score: Score) {
    let card = Card::new(view, "What moves the score").caption(format!("{}: what moves it", score.name));
    card.topic(Topic::Reasons { score: score.id }).of_other_crowds().show(ui, |ui, card| {
        card.title_ui(ui, |_| {});
        let reasons = score.learnt.reasons.iter();
        effects_ui(
            ui,
            view,
            &Vec::from_iter(reasons.map(|own| (scores::reason_label(own, view.catalog()), own.effect))),
        );
        footnote(ui, "Each with all else equal. They go with the outcome, and need not cause it.");
    });
}

/// A card for each score that a user has.
pub fn own_reasons_ui(ui: &mut Ui, view: &View, user: UserId) {
    for score in Score::all(view) {
        let answer = view.ask(("own reasons", score.id, user), UserReasons { score: score.id, user });
        let Some((figure, reasons)) = answer.get().and_then(Option::as_ref) else { continue };
        let in_words = |reason: &OwnReason| {
            let value = reason.value.as_ref().map(|value| format!(": {}", format::value(value)));
            (scores::cue_label(&reason.cue, view.catalog()) + &value.unwrap_or_default(), reason.effect)
        };
        let reasons = Vec::from_iter(reasons.iter().map(in_words));
        let title = format!("{} (predicted)", score.name);
        Card::new(view, title).of_other_crowds().without_picture().show(ui, |ui, card| {
            card.title_ui(ui, |ui| _ = widgets::word(ui, &score.figure(*figure)));
            effects_ui(ui, view, &reasons);
            footnote(ui, "Each against the usual user.");
            card.figures(|| {
                Grid::default()
                    .texts("reason", reasons.iter().map(|(label, _)| label))
                    .numbers("points", reasons.iter().map(|(_, effect)| *effect))
            });
        });
    }
}
