//! Histogram bins: asking for them, naming them, and the rule behind a run of them.

use eframe::egui::Id;

use super::view::View;
use super::work::Answer;
use crate::analysis::{Bin, Bins, Report, ReportAnswer};
use crate::model::{Catalog, Comparison, Measure, Rule, Test, Value};
pub use crate::words::spelling::{bin as label, noted_bin as noted_label};

pub fn edges(bins: &[Bin]) -> Vec<Value> {
    bins.iter().filter_map(|bin| bin.up_to.clone()).collect()
}

/// A crowd's histogram on bins that suit everyone, so that the bars stay put as the crowd changes.
pub fn steady_histogram(
    view: &View,
    place: Id,
    measure: &Measure,
    most: usize,
    crowd: impl FnOnce(&[Bin]) -> Rule,
) -> Answer<ReportAnswer> {
    let report =
        |crowd, bins| Report { crowd, measure: Some(measure.clone()), bins: Some(bins), ..Report::default() };
    let everyone = view.ask((place, "everyone"), report(Rule::TRUE, Bins::Automatic(most)));
    let Some(bins) = everyone.get().map(|answer| &answer.histogram) else { return everyone };
    view.ask(place, report(crowd(bins), Bins::Edges(edges(bins))))
}

/// Passes exactly the users in a run of bins: a plain threshold wherever that means the same.
pub fn band(run: &[Bin], measure: &Measure, catalog: Catalog) -> Test {
    let (above, up_to) =
        (run.first().and_then(|bin| bin.above.clone()), run.last().and_then(|bin| bin.up_to.clone()));
    let measure = catalog.library.expand(measure).unwrap_or_else(|_| measure.clone());
    // Any other formula may give users who have no value any result.
    if matches!(measure, Measure::Formula(_)) && !catalog.is_percentage(&measure) {
        return Test::InBin { above, up_to };
    }
    let nothing_is_zero = measure.is_added_up();
    let zero = Value::number(0);
    match (above, up_to) {
        (Some(above), None) if !nothing_is_zero || above >= zero => Test::Compare(Comparison::Greater, above),
        (None, Some(up_to)) if !nothing_is_zero || up_to < zero => Test::Compare(Comparison::AtMost, up_to),
        (above, up_to) => Test::InBin { above, up_to },
    }
}
