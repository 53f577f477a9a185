//! The bar above the tabs: the measure, dates, row filter and baseline of every card.

use eframe::egui::{Align, Layout, Ui, vec2};

use crate::model::{Condition, DateRange, Filter, Lens, Measure};
use crate::ui::rules::{dates_ui, filter_ui, measure_name_ui, measure_ui, part_ui};
use crate::ui::theme;
use crate::ui::view::View;
use crate::ui::widgets::{self, Button, Icon, Look};
use crate::ui::work::Work;
use crate::words::measure_label;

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
    if let Some(measure) = rule_measure(view) {
        let link = ui.add(Button::new(Look::Link, "As in the rule").small());
        if link.on_hover_text(measure_label(measure, view.catalog())).clicked() {
            *lens = Lens { measure: Some(measure.clone()), baseline: lens.baseline, ..Lens::default() };
        }
    }
}

/// What a rule of the crowd measures, where that is the measure on show over other dates or rows.
fn rule_measure<'a>(view: &'a View) -> Option<&'a Measure> {
    let Some(shown @ Measure::Aggregate { table, aggregate, .. }) = &view.measure else { return None };
    let measures = view.crowd.leaves().into_iter().filter_map(|condition| match condition {
        Condition::Measure(measure, _) | Condition::Rank { measure, .. } => Some(measure),
        _ => None,
    });
    let is_alike = |measure: &&Measure| matches!(measure, Measure::Aggregate { table: of, aggregate: own, .. } if (of, own) == (table, aggregate));
    let (alike, manifest) = (Vec::from_iter(measures.filter(is_alike)), &view.snapshot.manifest);
    let is_shown = alike.iter().any(|measure| measure.dates(manifest) == shown.dates(manifest));
    alike.first().copied().filter(|_| !is_shown)
}
