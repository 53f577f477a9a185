//! The right pane: its tabs, the chips that choose the measure and the baseline, and the tab on show.

use eframe::egui::{Align, Layout, Stroke, Ui, vec2};

use crate::model::{Condition, Measure};
use crate::ui::analysis::{Analysis, Tab};
use crate::ui::rules::measure_ui;
use crate::ui::theme::{self, palette};
use crate::ui::view::View;
use crate::ui::widgets::{self, Button, Look};
use crate::ui::work::{Work, Workspace};
use crate::words::measure_label;

pub fn results_ui(ui: &mut Ui, view: &View, workspace: &mut Workspace, analysis: &mut Analysis) {
    ui.spacing_mut().item_spacing.y = theme::GAP;
    tabs_ui(ui, &mut workspace.tab);
    let (tab, work) = (workspace.tab, &mut workspace.work);
    chips_ui(ui, view, tab, work, analysis);
    ui.push_id(tab, |ui| analysis.tab_ui(ui, view, tab, work));
}

/// What a rule of the crowd measures, where that is the measure on show over other dates or rows.
fn rule_measure<'a>(view: &'a View) -> Option<&'a Measure> {
    let Some(shown @ Measure::Aggregate { aggregate, .. }) = &view.measure else { return None };
    let measures = view.crowd.leaves().into_iter().filter_map(|condition| match condition {
        Condition::Measure(measure, _) | Condition::Rank { measure, .. } => Some(measure),
        _ => None,
    });
    let alike =
        Vec::from_iter(measures.filter(
            |measure| matches!(measure, Measure::Aggregate { aggregate: own, .. } if own == aggregate),
        ));
    alike.first().copied().filter(|_| !alike.contains(&shown))
}

fn tabs_ui(ui: &mut Ui, current: &mut Tab) {
    let line = Stroke::new(1.0, palette(ui).border);
    ui.painter().hline(ui.max_rect().x_range(), ui.cursor().top() + 31.5, line);
    ui.horizontal_top(|ui| {
        ui.spacing_mut().item_spacing.x = 22.0;
        for &tab in Tab::ALL {
            if widgets::tab(ui, tab.name(), tab == *current).clicked() {
                *current = tab;
            }
        }
    });
}

fn chips_ui(ui: &mut Ui, view: &View, tab: Tab, work: &mut Work, analysis: &mut Analysis) {
    let (size, layout) = (vec2(ui.available_width(), theme::CHIP_HEIGHT), Layout::right_to_left(Align::Min));
    ui.add_space(3.0);
    ui.allocate_ui_with_layout(size, layout, |ui| {
        baseline_ui(ui, view, work);
        ui.vertical(|ui| {
            widgets::chips(ui, |ui| {
                if let Some(measure) = view.measure.clone().filter(|_| tab.has_measure()) {
                    measure_chips_ui(ui, view, measure, work);
                }
                analysis.chips_ui(ui, view, tab, &mut work.analysis);
            });
        });
    });
    ui.add_space(3.0);
}

/// Laid out from the right.
fn baseline_ui(ui: &mut Ui, view: &View, work: &mut Work) {
    let library = &view.snapshot.library;
    let mut baseline = work.baseline.filter(|id| library.crowd(*id).is_ok());
    let saved = library.crowds.iter().map(|saved| (Some(saved.id), &*saved.name));
    if widgets::choice(ui, "Against", &mut baseline, [(None, "Everyone")].into_iter().chain(saved)) {
        work.baseline = baseline;
    }
    widgets::lead(ui, "Against");
}

fn measure_chips_ui(ui: &mut Ui, view: &View, mut measure: Measure, work: &mut Work) {
    widgets::lead(ui, "Measure");
    if measure_ui(ui, view, &mut measure) {
        work.set_measure(measure);
    }
    if let Some(narrower) = rule_measure(view) {
        let link = ui.add(Button::new(Look::Link, "As in the rule").small());
        if link.on_hover_text(measure_label(narrower, view.catalog())).clicked() {
            work.set_measure(narrower.clone());
        }
    }
}
