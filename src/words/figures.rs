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
    format!("{day:#}")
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

/// Stands where there is no figure.
pub const NOTHING: &str = "–";
/// The decimals that a figure keeps even where they are zeros.
pub const CENTS: u8 = 2;
pub const BLANK: &str = "(blank)";

pub fn users(users: u64) -> String {
    counted(users, "user")
}

pub fn value_or_blank(cell: Option<&Value>) -> String {
    cell.map_or(BLANK.to_owned(), value)
}

/// A sum or a median as it is shown: to the cent, unless it is whole by its type or is a small fraction.
pub fn figure(figure: Decimal) -> String {
    number(shown(figure))
}

pub fn shown(figure: Decimal) -> Decimal {
    let is_kept = figure.scale() == 0 || figure.to_f64().abs() < 1.0 && figure.scale() >= CENTS;
    if is_kept { figure.trimmed(CENTS) } else { figure.rounded(CENTS).unwrap_or(figure) }
}

/// The same with every decimal that it has, for tooltips.
pub fn exact(figure: Decimal) -> String {
    number(if figure.scale() == 1 { shown(figure) } else { figure.trimmed(CENTS) })
}

/// A mean, to two decimals; a small one keeps all those of its column.
pub fn rounded(figure: Decimal, scale: u8) -> String {
    let decimals = if figure.to_f64().abs() < 10.0 { scale.max(2) } else { 2 };
    number(figure.rounded(decimals).unwrap_or(figure))
}

/// "1.8%". A share that is neither none nor all never reads as either.
pub fn percent(part: f64, whole: f64) -> String {
    match 100.0 * part / whole {
        share if !share.is_finite() => NOTHING.to_owned(),
        share if share == 0.0 || share == 100.0 => format!("{share:.0}%").replace('-', ""),
        share if (0.0..0.1).contains(&share) => "<0.1%".to_owned(),
        share if (99.9..100.0).contains(&share) => ">99.9%".to_owned(),
        share => format!("{share:.1}%"),
    }
}

/// "1.5k", for axes. It never rounds: a number that is not short in thousands is written out.
pub fn compact(figure: Decimal) -> String {
    let figure = figure.trimmed(0);
    let short = [(9, "B"), (6, "M"), (3, "k")].into_iter().find_map(|(digits, suffix)| {
        let scaled = Decimal::new(figure.units(), figure.scale().checked_add(digits)?).trimmed(0);
        (scaled.to_f64().abs() >= 1.0 && scaled.scale() <= 2).then(|| number(scaled) + suffix)
    });
    short.unwrap_or_else(|| number(figure))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn short_forms_never_mislead() {
        let short = ["1500", "1234", "2000000", "0.50", "-5000"].map(|text| compact(text.parse().unwrap()));
        assert_eq!(short, ["1.5k", "1,234", "2M", "0.5", "-5k"]);
        let figures = ["279489.020", "648.075", "5.5", "0.1250", "1200"].map(|text| text.parse().unwrap());
        assert_eq!(figures.map(figure), ["279,489.02", "648.08", "5.50", "0.125", "1,200"]);
        assert_eq!(figures.map(exact), ["279,489.02", "648.075", "5.50", "0.125", "1,200"]);
        let shares = [0.0, 1.0, 180.0, 9_999.0, 10_000.0].map(|part| percent(part, 10_000.0));
        assert_eq!(shares, ["0%", "<0.1%", "1.8%", ">99.9%", "100%"]);
    }
}
