//! Short labels for measures, filters, tests and date ranges.

use super::filters::filter_label;
use super::sentence::{bare_measure, home_of, rows_of, told_apart};
use super::tests::range_label;
use crate::model::text::REMOVED;
use crate::model::{Catalog, ColumnId, DateRange, Measure, Reach};

/// "Sum of gmv", whatever its rows.
pub fn measure_name(measure: &Measure, catalog: Catalog) -> String {
    capitalised(measure, told_apart(measure, catalog, None))
}

fn capitalised(measure: &Measure, name: String) -> String {
    let starts_with_own_name = |formula: &str| !SMALL_WORDS.iter().any(|word| formula.starts_with(word));
    match measure {
        // The analyst's own names keep their spelling.
        Measure::Attribute(_) | Measure::Named(_) => name,
        Measure::Formula(_) if starts_with_own_name(&name) => name,
        _ => name[..1].to_uppercase() + &name[1..],
    }
}

/// What the words for a formula can start with.
const SMALL_WORDS: [&str; 9] =
    ["share of ", "change ", "whether ", "sum of ", "number of ", "year", "month of ", "day", "weekday of "];

/// "Sum of gmv, last 30 days, category is 3C".
pub fn measure_label(measure: &Measure, catalog: Catalog) -> String {
    with_rows(measure_name(measure, catalog), measure, catalog)
}

/// The same at the head of an exported column, where other tools rely on it whatever tables come later.
pub fn measure_heading(measure: &Measure, catalog: Catalog) -> String {
    with_rows(capitalised(measure, bare_measure(measure, catalog, None)), measure, catalog)
}

/// A column's name, with its table's where another table has one of that name.
pub fn column_label(id: ColumnId, catalog: Catalog) -> String {
    catalog.manifest.column(id).map_or(REMOVED, |(_, column)| &column.name).to_owned() + &home_of(id, catalog)
}

/// What a card says of the parts of the bar that it cannot obey.
pub fn ignoring(ignored: Reach) -> Option<&'static str> {
    match (ignored.dates, ignored.filter) {
        (true, true) => Some("ignores the dates and the row filter"),
        (true, false) => Some("ignores the dates"),
        (false, true) => Some("ignores the row filter"),
        (false, false) => None,
    }
}

fn with_rows(mut label: String, measure: &Measure, catalog: Catalog) -> String {
    if let Some((table, range, rest)) = rows_of(measure, catalog) {
        label.extend((range != DateRange::AllTime).then(|| format!(", {}", range_label(range))));
        label.extend((!rest.is_true()).then(|| format!(", {}", filter_label(&rest, table))));
        label.extend(
            measure.as_share().map(|(_, part)| format!(" on rows where {}", filter_label(&part, table))),
        );
    }
    label.extend(
        measure.as_change(catalog.manifest).map(|(_, before)| format!(", against {}", range_label(before))),
    );
    label
}
