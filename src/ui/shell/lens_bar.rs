//! The bar above the tabs: the measure, dates, row filter and baseline of every card.

use eframe::egui::{Align, Frame, Label, Layout, Margin, RichText, Ui, vec2};

use crate::analysis::Report;
use crate::model::{DateRange, Filter, Lens};
use crate::ui::format;
use crate::ui::rules::{dates_ui, filter_ui, measure_name_ui, measure_ui, part_ui};
use crate::ui::theme::{self, palette};
use crate::ui::view::View;
use crate::ui::widgets::{self, Icon};
use crate::ui::work::Work;
use crate::words;

/// Two lines, so that the cards hold still as its figure changes.
const NOTE_HEIGHT: f32 = 32.0;

pub fn lens_bar_ui(ui: &mut Ui, view: &View, work: &mut Work) {
    let before = view.focus.lens(work.lens.baseline);
    let mut lens = before.clone();
    let (size, layout) = (vec2(ui.available_width(), theme::CHIP_HEIGHT), Layout::right_to_left(Align::Min));
    ui.allocate_ui_with_layout(size, layout, |ui| {
        baseline_ui(ui, view, &mut lens);
        ui.vertical(|ui| widgets::chips(ui, |ui| focus_ui(ui, view, &mut lens)));
    });
    if lens != before {
        work.set_lens(lens, view.catalog());
    }
    if rule_rows_ui(ui, view) {
        work.follow_rule(view.catalog());
    }
}

/// Laid out from the right.
fn baseline_ui(ui: &mut Ui, view: &View, lens: &mut Lens) {
    let library = &view.snapshot.library;
    let mut baseline = lens.baseline.filter(|id| library.crowd(*id).is_ok());
    let saved = library.crowds.iter().map(|saved| (Some(saved.id), &*saved.name));
    if widgets::choice(ui, "Against", &mut baseline, [(None, "Everyone")].into_iter().chain(saved)) {
        lens.baseline = baseline;
    }
    widgets::lead(ui, "Against");
}

fn focus_ui(ui: &mut Ui, view: &View, lens: &mut Lens) {
    if let Some((mut measure, whole)) = lens.measure.clone().zip(view.measure.as_ref()) {
        widgets::lead(ui, "Measure");
        match measure.rows() {
            Some(_) => measure_name_ui(ui, view, &mut measure, whole),
            // The bar's own dates apply to it.
            None if measure
                .as_share()
                .is_some_and(|(all, _)| all.rows().is_some_and(|(_, rows)| rows.is_true())) =>
            {
                measure_name_ui(ui, view, &mut measure, whole);
                part_ui(ui, view, &mut measure);
            }
            None => _ = measure_ui(ui, view, &mut measure),
        }
        if lens.measure.as_ref() != Some(&measure) {
            *lens = lens.with_measure(measure, view.catalog());
            return;
        }
    }
    if let Some(table) = view.focus.table {
        dates_ui(ui, view, table, &mut lens.dates);
        filter_ui(ui, view, table, &mut lens.filter);
    }
    let is_narrowed = lens.dates != DateRange::AllTime || !lens.filter.is_true();
    if is_narrowed && widgets::icon_button(ui, Icon::X, "All dates and rows").clicked() {
        (lens.dates, lens.filter) = (DateRange::AllTime, Filter::TRUE);
    }
}

/// "Bought 3C last month" picks users, and the figures are of all that they did. That is easily taken for the same, so
/// the other total stands here too. Returns whether it is wanted in the cards.
fn rule_rows_ui(ui: &mut Ui, view: &View) -> bool {
    let measures = view.focus.as_in_rules(&view.crowd);
    let is_shown = measures.iter().any(|measure| view.focus.has_rows_of(measure));
    let Some((measure, table)) = measures.first().filter(|_| !is_shown).zip(view.focus.table) else {
        return false;
    };
    let report = Report { crowd: view.crowd.clone(), measure: Some(measure.clone()), ..Report::default() };
    let total = view.ask("rule's rows", report).get().and_then(|report| report.measure.as_ref()?.sum);
    // A sample's total would pass for the whole.
    let total = total.filter(|_| measure.is_added_up() && view.sample().is_none()).map(format::figure);
    let text = words::rule_rows_note(&view.focus, table, measure, total, view.catalog());
    let frame =
        Frame::new().fill(palette(ui).accent.gamma_multiply(0.09)).corner_radius(theme::CONTROL_RADIUS);
    let shown = frame.inner_margin(Margin::symmetric(9, 6)).show(ui, |ui| {
        let size = vec2(ui.available_width(), NOTE_HEIGHT);
        ui.allocate_ui_with_layout(size, Layout::right_to_left(Align::Center), |ui| {
            let is_wanted = widgets::button(ui, "Count only those").clicked();
            ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                ui.add(Label::new(RichText::new(text).size(12.5)).wrap())
            });
            is_wanted
        })
    });
    shown.inner.inner
}
