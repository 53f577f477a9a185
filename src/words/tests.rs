//! Tests and date ranges in words: "is over 300", "last 30 days".

use super::Notation;
use super::figures::{counted, day, days, opening_day};
use super::logic::listed;
use crate::model::{Comparison, DateRange, Day, Period, Test, Value};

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
