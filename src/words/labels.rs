//! Short labels for measures, filters, tests and date ranges.

use super::deeds::{Deed, in_table};
use super::figures::{counted, day, days, opening_day};
use super::formulas::FormulaWording;
use super::{Notation, listed, rule_label};
use crate::model::text::REMOVED;
use crate::model::{
    Aggregate, Catalog, ColumnId, Comparison, DateRange, Day, Filter, Formula, Function, Join, Logic,
    Measure, Period, Reach, RowTest, RowValue, Scored, Table, TableKind, Test, Value, ValueType,
};

/// Values that are spelled out before "or N more".
const VALUES_SHOWN: usize = 4;

/// "last 30 days".
pub fn range_label(range: DateRange) -> String {
    match range {
        DateRange::AllTime => "all time".to_owned(),
        DateRange::LastDays(1) | DateRange::Period(Period::Day, 0 | -1) => "the last day".to_owned(),
        DateRange::LastDays(count) => format!("last {}", counted(count.into(), "day")),
        DateRange::DaysAgo(nearest, farthest)
            if nearest.checked_mul(2) == farthest.checked_add(1) && nearest > 1 =>
        {
            format!("the {nearest} days before the last {nearest}")
        }
        DateRange::DaysAgo(nearest, farthest) => format!("{nearest} to {farthest} days ago"),
        DateRange::Period(period, 0) => format!("this {}", period.name()),
        DateRange::Period(period, -1) => format!("last complete {}", period.name()),
        DateRange::Period(period, offset) => {
            let distance = counted(offset.unsigned_abs().into(), period.name());
            format!("{distance} {}", if offset < 0 { "back" } else { "ahead" })
        }
        DateRange::Between(first, last) => days(first, last),
    }
}

/// "from 2 to 31 Dec 2026", or the range's label where there is no as-of date to count from.
pub(super) fn range_phrase(range: DateRange, as_of: Option<Day>) -> String {
    match as_of.and_then(|as_of| range.days(as_of)).map(|days| days.into_inner()) {
        Some((first, last)) if first == last => format!("on {}", day(last)),
        Some((first, last)) => format!("from {} to {}", opening_day(first, last), day(last)),
        None => match range_label(range) {
            label if label.starts_with("last ") => format!("in the {label}"),
            label => format!("in {label}"),
        },
    }
}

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

fn home_of(id: ColumnId, catalog: Catalog) -> String {
    let Ok((table, column)) = catalog.manifest.column(id) else { return String::new() };
    let mut others = catalog
        .manifest
        .tables
        .iter()
        .filter(|other| other.id != table.id && other.kind != TableKind::Lookup);
    let has_namesake = others.any(|other| other.column_named(&column.name).is_some_and(|own| !own.hidden));
    if has_namesake { format!(" in {}", table.name) } else { String::new() }
}

fn told_apart(measure: &Measure, catalog: Catalog, as_of: Option<Day>) -> String {
    match measure {
        Measure::DaysSince(date) => format!("days since {}", told_apart(date, catalog, as_of)),
        Measure::Aggregate { aggregate: Aggregate::Orders, table, .. }
            if let Ok(table) = catalog.manifest.table(*table) =>
        {
            format!("number of {}s{}", Deed::of(table).noun(), in_table(table, catalog))
        }
        Measure::Attribute(id) | Measure::Aggregate { aggregate: Aggregate::Of(_, id), .. } => {
            bare_measure(measure, catalog, as_of) + &home_of(*id, catalog)
        }
        _ => bare_measure(measure, catalog, as_of),
    }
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

/// "sum of gmv from 2 to 31 Dec 2026 (where category is 3C)".
pub(super) fn measure_phrase(measure: &Measure, catalog: Catalog, as_of: Option<Day>) -> String {
    let before = measure
        .as_change(catalog.manifest)
        .map(|(_, before)| format!(" (against that {})", range_phrase(before, as_of)));
    told_apart(measure, catalog, as_of) + &rows_phrase(measure, catalog, as_of) + &before.unwrap_or_default()
}

/// " from 2 to 31 Dec 2026 (where category is 3C)".
fn rows_phrase(measure: &Measure, catalog: Catalog, as_of: Option<Day>) -> String {
    let Some((table, range, rest)) = rows_of(measure, catalog) else { return String::new() };
    let range = (range != DateRange::AllTime).then(|| format!(" {}", range_phrase(range, as_of)));
    let rest = (!rest.is_true()).then(|| format!(" (where {})", filter_phrase(&rest, table, as_of)));
    let part = measure
        .as_share()
        .map(|(_, part)| format!(" (on rows where {})", filter_phrase(&part, table, as_of)));
    range.into_iter().chain(rest).chain(part).collect()
}

fn bare_measure(measure: &Measure, catalog: Catalog, as_of: Option<Day>) -> String {
    let column = |id| catalog.manifest.column(id).map_or(REMOVED, |(_, column)| &column.name);
    let function_of =
        |function| function_label(function, catalog.measure_type(measure) == Ok(ValueType::Date));
    if let Some((whole, _)) = measure.as_share() {
        let whole = bare_measure(whole, catalog, as_of);
        let whole =
            ["sum of ", "number of "].iter().find_map(|lead| whole.strip_prefix(lead)).unwrap_or(&whole);
        return format!("share of {whole}");
    }
    if let Some((now, _)) = measure.as_change(catalog.manifest) {
        return format!("change in {}", bare_measure(now, catalog, as_of));
    }
    match measure {
        Measure::Attribute(id) => column(*id).to_owned(),
        Measure::Named(id) => {
            let name = catalog.library.measure(*id).map_or(REMOVED, |named| &named.name);
            format!("{name}{}", if catalog.library.is_predicted(measure) { " (predicted)" } else { "" })
        }
        Measure::DaysSince(date) => format!("days since {}", bare_measure(date, catalog, as_of)),
        Measure::Aggregate { aggregate: Aggregate::Orders, .. } => "number of orders".to_owned(),
        Measure::Aggregate { aggregate: Aggregate::Rows, table, .. } => {
            format!(
                "number of rows in {}",
                catalog.manifest.table(*table).map_or(REMOVED, |table| &table.name)
            )
        }
        Measure::Aggregate { aggregate: Aggregate::Of(function, id), .. } => {
            format!("{} {}", function_of(*function), column(*id))
        }
        Measure::OfRows { table, function, formula, .. } => {
            let formula = catalog
                .manifest
                .table(*table)
                .map_or(REMOVED.to_owned(), |table| formula_label(formula, table));
            format!("{} {formula}", function_of(*function))
        }
        Measure::Formula(formula) => {
            let term = |term: &Measure| measure_phrase(term, catalog, as_of);
            FormulaWording { term: &term, condition: &|rule| rule_label(rule, catalog, as_of) }
                .phrase(formula)
        }
        Measure::Score(score) => match score.of {
            Scored::Recency => "recency score".to_owned(),
            Scored::Frequency => "frequency score".to_owned(),
            Scored::Money => "money score".to_owned(),
        },
        Measure::Steps(limit, sequence) => {
            format!("number of steps done of “{}”", super::sequence_label(sequence, *limit, catalog, as_of))
        }
        Measure::Segment(_) => "RFM segment".to_owned(),
    }
}

fn function_label(function: Function, is_date: bool) -> &'static str {
    match function {
        Function::Sum => "sum of",
        Function::Count => "count of",
        Function::Distinct => "number of different",
        Function::Mean => "mean",
        Function::Min if is_date => "earliest",
        Function::Max if is_date => "last",
        Function::Min => "lowest",
        Function::Max => "highest",
        Function::First => "first",
        Function::Latest => "latest",
        Function::Favourite => "favourite",
    }
}

/// "weekday of order_date", "Quantity × UnitPrice".
pub fn formula_label(formula: &Formula, table: &Table) -> String {
    let name = |id: ColumnId| table.column(id).map_or(REMOVED, |column| &column.name);
    let term = |term: &RowValue| match term {
        RowValue::Column(column) => name(*column).to_owned(),
        RowValue::Hour(column) => format!("hour of {}", name(*column)),
        RowValue::NthOrder => "order number".to_owned(),
        RowValue::DaysSinceFirstOrder => "days since first order".to_owned(),
    };
    FormulaWording { term: &term, condition: &|filter| filter_label(filter, table) }.phrase(formula)
}

/// The table of an aggregate, or of a share or change of one, with its date range and the rest of its filter.
fn rows_of<'a>(measure: &Measure, catalog: Catalog<'a>) -> Option<(&'a Table, DateRange, Filter)> {
    let inner = measure
        .as_share()
        .map(|(whole, _)| whole)
        .or(measure.as_change(catalog.manifest).map(|(now, _)| now));
    let aggregate = inner.unwrap_or(measure);
    let (range, rest) = aggregate.dates(catalog.manifest)?;
    Some((catalog.manifest.table(aggregate.rows()?.0).ok()?, range, rest))
}

/// "category is 3C".
pub fn filter_label(filter: &Filter, table: &Table) -> String {
    filter_phrase(filter, table, None)
}

pub(super) fn filter_phrase(filter: &Filter, table: &Table, as_of: Option<Day>) -> String {
    if filter.is_true() {
        return "all rows".to_owned();
    }
    let name = |id: ColumnId| table.column(id).map_or(REMOVED, |column| &column.name);
    let leaf = |leaf: &RowTest, negated: bool| match leaf {
        RowTest::Cell(column, test) => format!("{} {}", name(*column), test_phrase(test, negated, as_of)),
        RowTest::DaysSince(column, test) => {
            format!("days since {} {}", name(*column), test_phrase(test, negated, as_of))
        }
        RowTest::Formula(formula, test) => {
            format!(
                "{} {}",
                formula_label(formula, table),
                noted_test_phrase(test, negated, as_of, Notation::of_formula(formula))
            )
        }
        RowTest::Versus(left, comparison, right) => {
            let is_number = table.formula_type(left).is_ok_and(ValueType::is_number);
            let (left, right) = (formula_label(left, table), formula_label(right, table));
            versus_phrase(&left, (*comparison, negated, is_number), &right)
        }
        RowTest::Uid(test) => format!("uid {}", test_phrase(test, negated, as_of)),
        RowTest::Return => format!("it is {}a return", if negated { "not " } else { "" }),
    };
    Wording { leaf: &leaf, always: "anything", never: "nothing", odd: "" }.phrase(filter, false)
}

/// Says a tree, pushing each `NOT` down to the leaves, where it reads best.
pub(super) struct Wording<'a, Leaf> {
    pub leaf: &'a dyn Fn(&Leaf, bool) -> String,
    pub always: &'a str,
    pub never: &'a str,
    /// Leads into "exactly one of".
    pub odd: &'a str,
}

impl<Leaf> Wording<'_, Leaf> {
    pub fn phrase(&self, tree: &Logic<Leaf>, negated: bool) -> String {
        self.within(tree, negated, false)
    }

    pub fn within(&self, tree: &Logic<Leaf>, negated: bool, in_group: bool) -> String {
        let (join, parts) = match tree {
            Logic::Leaf(leaf) => return (self.leaf)(leaf, negated),
            Logic::Not(inner) => return self.within(inner, !negated, in_group),
            Logic::Off(_) => return self.always.to_owned(),
            Logic::Group(join, parts) => (*join, Vec::from_iter(parts.iter().filter(|part| !part.is_off()))),
        };
        let said = |negated| Vec::from_iter(parts.iter().map(|part| self.within(part, negated, true)));
        let phrase = match (join, &parts[..]) {
            (_, []) if (join == Join::All) != negated => return self.always.to_owned(),
            (_, []) => return self.never.to_owned(),
            (_, [only]) => return self.within(only, negated, in_group),
            (Join::Odd, _) => {
                let amount = match (parts.len(), negated) {
                    (2, false) => "exactly one",
                    (2, true) => "both or neither",
                    (_, false) => "an odd number",
                    (_, true) => "an even number",
                };
                format!("{}{amount} of these: {}", self.odd, said(false).join("; "))
            }
            _ => listed(&said(negated), if (join == Join::All) != negated { "and" } else { "or" }),
        };
        if in_group { format!("({phrase})") } else { phrase }
    }
}

/// "is over 300", "is not Guangdong or Beijing".
pub fn test_label(test: &Test, negated: bool) -> String {
    test_phrase(test, negated, None)
}

/// "gmv is not over cost".
pub(super) fn versus_phrase(
    left: &str,
    (comparison, negated, is_number): (Comparison, bool, bool),
    right: &str,
) -> String {
    format!(
        "{left} is {}{}{right}",
        if negated { "not " } else { "" },
        comparison_label(comparison, is_number)
    )
}

pub(super) fn test_phrase(test: &Test, negated: bool, as_of: Option<Day>) -> String {
    noted_test_phrase(test, negated, as_of, Notation::Plain)
}

pub fn noted_test_phrase(test: &Test, negated: bool, as_of: Option<Day>, notation: Notation) -> String {
    let value = |bound: &Value| notation.value(bound);
    let compared = |comparison, bound: &Value| {
        format!("{}{}", comparison_label(comparison, bound.as_number().is_some()), value(bound))
    };
    let state = match test {
        Test::Compare(comparison, bound) => compared(*comparison, bound),
        Test::Between(Value::Day(first), Value::Day(last)) => {
            range_phrase(DateRange::Between(*first, *last), Some(*last))
        }
        Test::Between(from, to) => format!("from {} to {}", value(from), value(to)),
        Test::In(values) if values.is_empty() => "in an empty list".to_owned(),
        Test::In(values) => {
            let shown = if values.len() > VALUES_SHOWN + 1 { VALUES_SHOWN } else { values.len() };
            let mut parts = Vec::from_iter(values[..shown].iter().map(value));
            parts.extend((shown < values.len()).then(|| counted((values.len() - shown) as u64, "other")));
            listed(&parts, "or")
        }
        Test::Like(pattern) => return like(pattern, negated),
        Test::Blank => "blank".to_owned(),
        Test::InPeriod(period, offset) => range_phrase(DateRange::Period(*period, *offset), as_of),
        Test::InBin { above: None, up_to: None } => "any value".to_owned(),
        Test::InBin { above, up_to } => {
            let above = above.iter().map(|edge| compared(Comparison::Greater, edge));
            let up_to = up_to.iter().map(|edge| format!("up to {}", value(edge)));
            listed(&Vec::from_iter(above.chain(up_to)), "and")
        }
    };
    format!("is {}{state}", if negated { "not " } else { "" })
}

fn comparison_label(comparison: Comparison, is_number: bool) -> &'static str {
    match (comparison, is_number) {
        (Comparison::Equal, _) => "",
        (Comparison::Less, true) => "under ",
        (Comparison::AtMost, true) => "at most ",
        (Comparison::Greater, true) => "over ",
        (Comparison::AtLeast, true) => "at least ",
        (Comparison::Less, false) => "before ",
        (Comparison::AtMost, false) => "no later than ",
        (Comparison::Greater, false) => "after ",
        (Comparison::AtLeast, false) => "no earlier than ",
    }
}

fn like(pattern: &str, negated: bool) -> String {
    let (open_start, inner) = pattern.strip_prefix('%').map_or((false, pattern), |rest| (true, rest));
    let (mut plain, mut open_end, mut characters) = (Some(String::new()), false, inner.chars());
    while let (Some(text), Some(character)) = (&mut plain, characters.next()) {
        match character {
            '\\' => text.push(characters.next().unwrap_or('\\')),
            '%' if characters.as_str().is_empty() => open_end = true,
            '%' | '_' => plain = None,
            other => text.push(other),
        }
    }
    let (yes, no, text) = match (open_start, plain.as_deref(), open_end) {
        (true, Some(text), true) => ("contains", "does not contain", text),
        (true, Some(text), false) => ("ends with", "does not end with", text),
        (false, Some(text), true) => ("starts with", "does not start with", text),
        _ => ("is like", "is not like", pattern),
    };
    format!("{} “{text}”", if negated { no } else { yes })
}
