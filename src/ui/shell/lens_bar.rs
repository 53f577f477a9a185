//! The bar above the tabs: the measure, dates, row filter and baseline of every card.

use eframe::egui::{Align, Layout, Ui, vec2};

use crate::model::{Condition, DateRange, Filter, Lens, Logic, Measure, Rule};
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
    as_in_rule_ui(ui, view, &mut lens);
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
}

/// "Bought 3C last month" picks users, and the figures are of all that they did. That is easily taken for the same.
fn as_in_rule_ui(ui: &mut Ui, view: &View, lens: &mut Lens) {
    let Some(measure) = rule_measure(view) else { return };
    widgets::chips(ui, |ui| {
        widgets::note(ui, "These figures count more or other rows than the rule does.");
        let link = ui.add(Button::new(Look::Link, "As in the rule").small());
        if link.on_hover_text(measure_label(&measure, view.catalog())).clicked() {
            *lens = Lens { measure: Some(measure), baseline: lens.baseline, ..Lens::default() };
        }
    });
}

/// The measure on show over the rows that the crowd's rules ask for, unless it goes by those already.
fn rule_measure(view: &View) -> Option<Measure> {
    let (bare, table) = view.focus.bare_measure.as_ref().zip(view.focus.table)?;
    let (shown, manifest) = (view.measure.as_ref()?.dates(&view.snapshot.manifest)?, &view.snapshot.manifest);
    let on_its_rows = |rule: Rule| {
        let Logic::Leaf(Condition::Measure(measure, _) | Condition::Rank { measure, .. }) = rule else {
            return None;
        };
        let (_, filter) = measure.rows().filter(|(own, _)| *own == table.id)?;
        // Spend is net of returns, though "bought" passes over them.
        Some(table.without_purchases(filter).1).filter(|filter| !filter.is_true())
    };
    let filters = view.crowd.clone().into_conjuncts().into_iter().filter_map(on_its_rows);
    let measures = Vec::from_iter(filters.map(|filter| bare.clone().filtered(filter)));
    let is_shown = measures.iter().any(|own| own.dates(manifest).as_ref() == Some(&shown));
    measures.into_iter().next().filter(|_| !is_shown)
}
