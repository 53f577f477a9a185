//! The Overview tab: the crowd's figures beside the baseline's, then a card for each way to look closer.

mod breakdown;
mod concentration;
mod distribution;
mod edges;
mod figures;
mod orders;
mod top;

use eframe::egui::Ui;

use super::abreast;
use super::parts::baseline::baseline_name;
use super::parts::table::ROWS_PICTURED;
use crate::analysis::{Bins, DetailedReport, Report};
use crate::model::{Decimal, Measure, Rule, ValueType};
use crate::ui::view::View;
use crate::ui::widgets::{self, Tone};
use crate::ui::work::OverviewSettings;
use crate::words::Notation;

const WIDTH_FOR_TWO_TABLES: f32 = 720.0;

pub fn ui(ui: &mut Ui, view: &View, settings: &mut OverviewSettings) {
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
    let bins = measured.map(|(_, value_type)| Bins::typed_or_steady(&settings.edges, value_type));
    let question = Report { bins, top: measured.map(|_| settings.top as usize), ..report(&view.crowd) };
    let beside = top::place_attribute(view).filter(|_| view.sample().is_none());
    let crowd = view.ask_exact(
        "overview",
        DetailedReport { report: question, attribute: beside.clone(), most_details: ROWS_PICTURED },
    );
    let baseline = baseline_name(view).map(|_| view.ask_exact("overview_baseline", report(&view.baseline)));
    if let Some(error) =
        baseline.as_ref().and_then(|baseline| baseline.error.as_ref()).filter(|_| crowd.error.is_none())
    {
        widgets::notice(ui, Tone::Error, format!("“{}” cannot be worked out: {error}", view.baseline_name));
    }

    let exact = [crowd.is_exact, baseline.as_ref().is_none_or(|baseline| baseline.is_exact)];
    let report = crowd.value.clone().unwrap_or_default();
    crowd.show(ui, |ui, (crowd, _)| {
        figures::figures_ui(
            ui,
            view,
            measured,
            crowd,
            baseline.as_ref().and_then(|baseline| baseline.get()),
            exact,
        );
        let Some((measure, value_type)) = measured else {
            breakdown::breakdown_ui(ui, view, None, settings);
            return;
        };
        distribution::distribution_ui(ui, view, measure, value_type, (crowd, exact[0]), &mut settings.edges);
        let summed = Some(measure).filter(|_| value_type.is_number() && view.notation() == Notation::Plain);
        if ui.available_width() < WIDTH_FOR_TWO_TABLES {
            breakdown::breakdown_ui(ui, view, summed, settings);
            top::top_ui(ui, view, (measure, beside.as_ref()), (&report, exact[0]), &mut settings.top);
            return;
        }
        abreast(ui, |[left, right]| {
            vec![
                top::top_ui(left, view, (measure, beside.as_ref()), (&report, exact[0]), &mut settings.top),
                breakdown::breakdown_ui(right, view, summed, settings),
            ]
        });
    });
    if let Some(measure) = view.measure.as_ref().filter(|_| view.notation() == Notation::Plain) {
        abreast(ui, |[left, right]| {
            vec![orders::orders_ui(left, view), concentration::concentration_ui(right, view, measure)]
        });
    }
}
