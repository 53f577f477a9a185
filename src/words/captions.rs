//! The lines that let a card stand alone, on a slide or a board: its crowd, measure, rows and dates.

use super::{column_label, days, filter_label, measure_label, measure_name, range_label, sentence};
use crate::model::{
    Aggregate, Catalog, DateRange, Day, Deed, Focus, Function, Manifest, Measure, Reach, Rule, Since, Table,
    TableKind, fold_case,
};

/// Characters of a crowd's rules that are spelled out.
const LONGEST_RULES: usize = 260;

/// A first word that is not a plain one, such as a column's name, stays as it is.
pub fn capitalized(text: &str) -> String {
    let first_word = text.split(' ').next().unwrap_or_default();
    match text.split_at_checked(1) {
        Some((first, rest)) if first_word.bytes().all(|byte| byte.is_ascii_lowercase()) => {
            first.to_uppercase() + rest
        }
        _ => text.to_owned(),
    }
}

/// The crowd's name, where it has one, and its rules.
pub fn crowd_caption(name: Option<&str>, rule: &Rule, catalog: Catalog, as_of: Option<Day>) -> String {
    if rule.is_true() {
        return name.unwrap_or("Everyone").to_owned();
    }
    let mut rules = sentence(rule, catalog, as_of);
    if let Some((cut, _)) = rules.char_indices().nth(LONGEST_RULES) {
        rules.replace_range(cut.., "…");
    }
    name.map_or(rules.clone(), |name| format!("{name}: {rules}"))
}

/// The real dates of `range`, as far as the table has reached.
fn real_dates(table: &Table, range: DateRange, as_of: Option<Day>) -> Option<String> {
    let as_of = as_of?;
    let (first, last) = range.days(as_of).map(|days| days.into_inner()).or(table.days())?;
    Some(days(first, last.min(as_of).max(first)))
}

/// A table's rows, within those parts of the focus that `reach` has.
pub fn rows_caption(focus: &Focus, table: &Table, reach: Reach, as_of: Option<Day>) -> Vec<String> {
    let filter = focus.filter_on(table);
    let rows = match reach.filter && !filter.is_true() {
        true => format!("In {} where {}", table.name, filter_label(&filter, table)),
        false => format!("In {}", table.name),
    };
    let range = if reach.dates && focus.reach_on(table).dates { focus.dates } else { DateRange::AllTime };
    [rows].into_iter().chain(real_dates(table, range, as_of)).collect()
}

pub fn measure_caption(measure: &Measure, catalog: Catalog, as_of: Option<Day>) -> Vec<String> {
    let table = measure.rows().and_then(|(table, _)| catalog.manifest.table(table).ok());
    let dated = table.zip(measure.dates(catalog.manifest));
    let dates = dated.and_then(|(table, (range, _))| real_dates(table, range, as_of));
    [measure_label(measure, catalog)].into_iter().chain(dates).collect()
}

/// What a crowd's sum of the measure is called.
pub fn total_name(measure: &Measure, catalog: Catalog) -> String {
    match measure {
        Measure::Aggregate { aggregate: Aggregate::Of(Function::Sum, id), .. } => {
            let column = column_label(*id, catalog);
            format!("{} {column}", if fold_case(&column).contains("total") { "Sum of" } else { "Total" })
        }
        Measure::Aggregate { aggregate: Aggregate::Orders | Aggregate::Rows, .. } => {
            measure_name(measure, catalog)
        }
        _ => "Total".to_owned(),
    }
}

/// A sentence for each table of which only some rows count.
pub fn rows_that_count(manifest: &Manifest) -> Vec<String> {
    let tables =
        manifest.tables.iter().filter(|table| table.kind != TableKind::Lookup && !table.counted.is_true());
    tables
        .map(|table| {
            format!("Rows of {} count only where {}.", table.name, filter_label(&table.counted, table))
        })
        .collect()
}

impl Since {
    pub fn name(self) -> &'static str {
        match self {
            Self::Week => "a week before",
            Self::Month => "a month before",
        }
    }
}

/// What every figure that comes from the sample of a linked project is marked with.
pub fn sample_mark(percent: crate::model::Decimal) -> String {
    format!("From a sample of {percent}% of the users")
}

/// The same where they have been scaled up to all users.
pub fn estimate_mark(percent: crate::model::Decimal) -> String {
    format!("Estimated from a sample of {percent}% of the users")
}

pub const EXACT_MARK: &str = "Exact, from the server";

/// Says that the figures are of other rows than a rule's, and gives the `total` of `measure`, which is on the rule's.
pub fn rule_rows_note(
    focus: &Focus,
    table: &Table,
    measure: &Measure,
    total: Option<String>,
    catalog: Catalog,
) -> String {
    let (noun, (dates, filter)) =
        (Deed::of(table).noun(), measure.dates(catalog.manifest).unwrap_or_default());
    let shown = match focus.rows_of(table).is_true() {
        true => format!("all {noun}s of these users"),
        false => format!("the {noun}s chosen in the bar above"),
    };
    let dates = (dates != DateRange::AllTime).then(|| range_label(dates));
    let rows =
        Vec::from_iter(dates.into_iter().chain((!filter.is_true()).then(|| filter_label(&filter, table))));
    let total = total.map_or("give other figures".to_owned(), |total| format!("come to {total}"));
    format!("The figures below count {shown}. Those that the rule names ({}) {total}.", rows.join(", "))
}
