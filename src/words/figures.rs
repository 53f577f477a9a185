//! Numbers and days for people to read. The machine's locale changes nothing.

use crate::model::{Day, Decimal, Value};

/// "18,404".
pub fn count(count: u64) -> String {
    number(count.into())
}

/// "1 user", "18,404 users": for nouns whose plural adds an s.
pub fn counted(how_many: u64, noun: &str) -> String {
    format!("{} {noun}{}", count(how_many), if how_many == 1 { "" } else { "s" })
}

/// "-13,092,417.60", with the decimals that it has.
pub fn number(number: Decimal) -> String {
    let mut text = number.to_string();
    let first_digit = usize::from(text.starts_with('-'));
    let mut at = text.find('.').unwrap_or(text.len());
    while at > first_digit + 3 {
        at -= 3;
        text.insert(at, ',');
    }
    text
}

/// "31 Dec 2026".
pub fn day(day: Day) -> String {
    day.date().strftime("%-d %b %Y").to_string()
}

/// "2 – 31 Dec 2026".
pub fn days(first: Day, last: Day) -> String {
    if first == last { day(last) } else { format!("{} – {}", opening_day(first, last), day(last)) }
}

/// The first day of a range, less what its last day repeats.
pub(super) fn opening_day(first: Day, last: Day) -> String {
    let (from, to) = (first.date(), last.date());
    match (from.year() == to.year(), from.month() == to.month()) {
        (true, true) => from.day().to_string(),
        (true, false) => from.strftime("%-d %b").to_string(),
        _ => day(first),
    }
}

pub fn value(value: &Value) -> String {
    match value {
        Value::Number(figure) => number(*figure),
        Value::Day(date) => day(*date),
        Value::Text(text) => text.clone(),
    }
}
