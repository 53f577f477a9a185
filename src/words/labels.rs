//! Short labels for measures, filters, tests and date ranges.

use super::figures::{counted, day, days, opening_day, value};
use super::listed;
use crate::model::text::REMOVED;
use crate::model::{
    Aggregate, Catalog, ColumnId, Comparison, DateRange, Day, Filter, Function, Join, Logic, Measure, Period,
    RowTest, Table, Test, Value,
};

/// Values that are spelled out before "or N more".
const VALUES_SHOWN: usize = 4;

/// "last 30 days".
pub fn range_label(range: DateRange) -> String {
    match range {
        DateRange::AllTime => "all time".to_owned(),
        DateRange::LastDays(1) | DateRange::Period(Period::Day, 0 | -1) => "the last day".to_owned(),
        DateRange::LastDays(count) => format!("last {}", counted(count.into(), "day")),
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
        None => format!("in {}", range_label(range)),
    }
}

/// "Sum of gmv", whatever its rows.
pub fn measure_name(measure: &Measure, catalog: Catalog) -> String {
    let name = bare_measure(measure, catalog);
    match measure {
        // The analyst's own names keep their spelling.
        Measure::Attribute(_) | Measure::Named(_) => name,
        _ => name[..1].to_uppercase() + &name[1..],
    }
}

/// "Sum of gmv, last 30 days, category is 3C".
pub fn measure_label(measure: &Measure, catalog: Catalog) -> String {
    let mut label = measure_name(measure, catalog);
    if let Some((table, range, rest)) = rows_of(measure, catalog) {
        label.extend((range != DateRange::AllTime).then(|| format!(", {}", range_label(range))));
        label.extend((!rest.is_true()).then(|| format!(", {}", filter_label(&rest, table))));
    }
    label
}

pub(super) fn bare_measure(measure: &Measure, catalog: Catalog) -> String {
    let column = |id| catalog.manifest.column(id).map_or(REMOVED, |(_, column)| &column.name);
    match measure {
        Measure::Attribute(id) => column(*id).to_owned(),
        Measure::Named(id) => catalog.library.measure(*id).map_or(REMOVED, |named| &named.name).to_owned(),
        Measure::DaysSince(date) => format!("days since {}", bare_measure(date, catalog)),
        Measure::Aggregate { aggregate: Aggregate::Orders, .. } => "number of orders".to_owned(),
        Measure::Aggregate { aggregate: Aggregate::Rows, table, .. } => {
            format!(
                "number of rows in {}",
                catalog.manifest.table(*table).map_or(REMOVED, |table| &table.name)
            )
        }
        Measure::Aggregate { aggregate: Aggregate::Of(function, id), .. } => {
            let is_date = catalog.measure_type(measure) == Ok(crate::model::ValueType::Date);
            let function = match function {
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
            };
            format!("{function} {}", column(*id))
        }
    }
}

/// An aggregate's table, its date range and the rest of its filter.
pub(super) fn rows_of<'a>(measure: &Measure, catalog: Catalog<'a>) -> Option<(&'a Table, DateRange, Filter)> {
    match measure {
        Measure::DaysSince(date) => rows_of(date, catalog),
        Measure::Aggregate { table, filter, .. } => {
            let table = catalog.manifest.table(*table).ok()?;
            let split = table.roles.date.map(|date| DateRange::split(filter, date));
            let (range, rest) = split.unwrap_or_else(|| (DateRange::AllTime, filter.clone()));
            Some((table, range, rest))
        }
        _ => None,
    }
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

pub(super) fn test_phrase(test: &Test, negated: bool, as_of: Option<Day>) -> String {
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

fn compared(comparison: Comparison, bound: &Value) -> String {
    let words = match (comparison, bound) {
        (Comparison::Equal, _) => "",
        (Comparison::Less, Value::Number(_)) => "under ",
        (Comparison::AtMost, Value::Number(_)) => "at most ",
        (Comparison::Greater, Value::Number(_)) => "over ",
        (Comparison::AtLeast, Value::Number(_)) => "at least ",
        (Comparison::Less, _) => "before ",
        (Comparison::AtMost, _) => "no later than ",
        (Comparison::Greater, _) => "after ",
        (Comparison::AtLeast, _) => "no earlier than ",
    };
    format!("{words}{}", value(bound))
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
