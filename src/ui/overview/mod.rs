//! The Overview tab: the crowd's figures beside the baseline's, its distribution, top list and breakdown.

mod breakdown;
mod distribution;
mod figures;
mod top;

use eframe::egui::Ui;

use super::analysis::abreast;
use super::view::View;
use super::widgets::{self, Tone};
use super::work::OverviewSettings;
use crate::model::{Decimal, Measure, Rule, ValueType};
use crate::query::{Bins, Report};

const AUTOMATIC_BINS: usize = 10;

pub fn overview_ui(ui: &mut Ui, view: &View, settings: &mut OverviewSettings) {
    let value_type = view.measure.as_ref().map(|measure| view.catalog().measure_type(measure)).transpose();
    let value_type =
        value_type.inspect_err(|error| drop(widgets::notice(ui, Tone::Error, error))).ok().flatten();
    let measured: Option<(&Measure, ValueType)> = view.measure.as_ref().zip(value_type);
    let report = |crowd: &Rule| Report {
        crowd: crowd.clone(),
        measure: measured.map(|(measure, _)| measure.clone()),
        quantiles: Vec::from_iter(measured.map(|_| Decimal::new(5, 1))),
        ..Report::default()
    };
    let is_date = value_type == Some(ValueType::Date);
    let edges =
        Vec::from_iter(settings.edges.iter().filter(|edge| edge.as_day().is_some() == is_date).cloned());
    // During a drag the bars keep their edges: they are easier to follow, and quicker to count.
    let held = ui.make_persistent_id(("edges", value_type));
    let is_dragging = ui.dragged_id().is_some();
    let edges = ui.data(|data| data.get_temp(held)).filter(|_| is_dragging).unwrap_or(edges);
    let bins =
        measured.map(|_| if edges.is_empty() { Bins::Automatic(AUTOMATIC_BINS) } else { Bins::Edges(edges) });
    let question = Report { bins, top: measured.map(|_| settings.top as usize), ..report(&view.crowd) };
    let crowd = view.ask_with("overview", (question, top::place_attribute(view)), top::report_with_details);
    if let Some((report, _)) = crowd.get().filter(|_| crowd.is_current) {
        ui.data_mut(|data| data.insert_temp(held, super::bins::edges(&report.histogram)));
    }
    let baseline = view.ask("overview_baseline", report(&view.baseline));
    if let Some(error) = baseline.error.as_ref().filter(|_| crowd.error.is_none()) {
        widgets::notice(ui, Tone::Error, format!("“{}” cannot be worked out: {error}", view.baseline_name));
    }

    let report = crowd.value.clone().unwrap_or_default();
    crowd.show(ui, |ui, (crowd, _)| {
        figures::figures_ui(ui, view, measured, crowd, baseline.get());
        let Some((measure, value_type)) = measured else {
            breakdown::breakdown_ui(ui, view, None, &mut settings.by);
            return;
        };
        distribution::distribution_ui(ui, view, measure, value_type, crowd, &mut settings.edges);
        let summed = Some(measure).filter(|_| value_type.is_number());
        abreast(ui, |[left, right]| {
            vec![
                top::top_ui(left, view, measure, &report, &mut settings.top),
                breakdown::breakdown_ui(right, view, summed, &mut settings.by),
            ]
        });
    });
}
