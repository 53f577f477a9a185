//! Sequences in words: "view, then cart within 7 days".

use super::figures::{counted, number, value};
use super::filters::filter_phrase;
use crate::model::text::REMOVED;
use crate::model::{
    Catalog, Comparison, Day, Decimal, Filter, Join, Logic, RowTest, Sequence, SequenceStep, Test, TimeLimit,
    TimeUnit, Value,
};

/// "7 days".
pub fn time_limit_label(limit: TimeLimit) -> String {
    counted(limit.length.into(), limit.unit.name())
}

/// "45 seconds", "3.5 hours", "50 days".
pub fn duration_label(millis: i64) -> String {
    let unit = TimeUnit::ALL.into_iter().rev().find(|unit| millis >= unit.millis());
    let (name, length) = unit.map_or(("second", 1000), |unit| (unit.name(), unit.millis()));
    let amount = Decimal::from(millis).checked_div(length.into(), 1).unwrap_or_default().trimmed(0);
    format!("{} {name}{}", number(amount), if amount == 1.into() { "" } else { "s" })
}

/// "cart", "bought Tea", "a row in visits (where page contains “sale”)".
pub fn step_label(step: &SequenceStep, catalog: Catalog, as_of: Option<Day>) -> String {
    let Ok(table) = catalog.manifest.table(step.table) else { return REMOVED.to_owned() };
    let (is_purchase, rest) = table.without_purchases(&step.filter);
    let mut tests = rest.into_conjuncts();
    let name_in = |test: &Filter| match test {
        Logic::Leaf(RowTest::Cell(_, Test::Compare(Comparison::Equal, name @ Value::Text(_)))) => {
            Some(value(name))
        }
        _ => None,
    };
    let name =
        tests.iter().position(|test| name_in(test).is_some()).and_then(|at| name_in(&tests.remove(at)));
    let subject = match (name, is_purchase) {
        (Some(name), true) => format!("bought {name}"),
        (Some(name), false) => name,
        (None, true) => "bought".to_owned(),
        (None, false) => format!("a row in {}", table.name),
    };
    match Filter::join(Join::All, tests) {
        rest if rest.is_true() => subject,
        rest => format!("{subject} (where {})", filter_phrase(&rest, table, as_of)),
    }
}

/// "view, then later cart, with the same product, within 7 days".
pub fn sequence_label(sequence: &Sequence, limit: TimeLimit, catalog: Catalog, as_of: Option<Day>) -> String {
    let step = |(at, step): (usize, &SequenceStep)| {
        let lead = if at == 0 {
            ""
        } else if step.later {
            ", then later "
        } else {
            ", then "
        };
        format!("{lead}{}", step_label(step, catalog, as_of))
    };
    let steps = String::from_iter(sequence.steps.iter().enumerate().map(step));
    match sequence.steps.len() {
        1 => steps,
        _ => format!("{steps}{}, within {}", same_label(sequence, catalog), time_limit_label(limit)),
    }
}

/// "had “cart” with no “bought” since".
pub(super) fn not_followed_label(
    sequence: &Sequence,
    negated: bool,
    catalog: Catalog,
    as_of: Option<Day>,
) -> String {
    let steps = sequence.steps.iter().map(|step| format!("“{}”", step_label(step, catalog, as_of)));
    let (had, steps) = (if negated { "never had" } else { "had" }, Vec::from_iter(steps).join(" with no "));
    format!("{had} {steps} since{}", same_label(sequence, catalog))
}

fn same_label(sequence: &Sequence, catalog: Catalog) -> String {
    let name = |column| catalog.manifest.column(column).map_or(REMOVED, |(_, column)| &column.name);
    sequence.same.first().map(|column| format!(", with the same {}", name(*column))).unwrap_or_default()
}

/// Each with its number.
pub fn step_names(sequence: &Sequence, catalog: Catalog, as_of: Option<Day>) -> Vec<String> {
    let name = |(step, number)| format!("{number}. {}", step_label(step, catalog, as_of));
    sequence.steps.iter().zip(1..).map(name).collect()
}
