//! How answers are spelled for people: their figures, bins, periods and groups.

use crate::analysis::{Bin, CohortValue, Group, GroupBy, Shown, Span};
use crate::model::{Day, Decimal, Period, Test, Value, ValueType};
use crate::words::{self, NOTHING, Notation};

/// Of the order ladder.
pub const RUNGS: [&str; 8] = ["First", "Second", "Third", "Fourth", "Fifth", "Sixth", "Seventh", "Eighth"];

pub fn share(part: u64, whole: u64) -> String {
    words::percent(part as f64, whole as f64)
}

/// A figure that is in percent already, to two decimals. One that ends in 5 keeps both, as it may have been rounded up.
pub fn percent(figure: Option<Decimal>) -> String {
    figure.map_or(NOTHING.to_owned(), |figure| {
        match figure.scale() == 2 && (figure.units() % 10).abs() == 5 {
            true => format!("{figure}%"),
            false => words::percent(figure.to_f64(), 100.0),
        }
    })
}

pub fn index(index: Option<Decimal>) -> String {
    index.and_then(|index| index.rounded(0)).map_or(NOTHING.to_owned(), words::figure)
}

pub fn number(figure: Option<Decimal>) -> String {
    figure.map_or(NOTHING.to_owned(), words::figure)
}

/// To two decimals, or to three digits where it is too small for that.
pub fn mean(figure: Option<Decimal>) -> String {
    let is_tiny = |figure: Decimal| figure.to_f64().abs() < 0.1 && figure != Decimal::ZERO;
    figure.map_or(NOTHING.to_owned(), |figure| words::rounded(figure, if is_tiny(figure) { 4 } else { 2 }))
}

pub fn shown(kind: Shown, figure: Option<Decimal>) -> String {
    match kind {
        Shown::Users | Shown::Total => number(figure),
        Shown::Percent => percent(figure),
        Shown::Index => index(figure),
        Shown::Mean | Shown::Median => mean(figure),
    }
}

/// "12.3k", where there is no room for every digit. A tooltip always has the exact figure.
pub fn about(figure: f64) -> String {
    let units = [(1e12, "T"), (1e9, "B"), (1e6, "M"), (1e3, "k")];
    let (unit, suffix) = units.into_iter().find(|(unit, _)| figure.abs() >= *unit).unwrap_or((1.0, ""));
    let scaled = figure / unit;
    let digits = format!("{scaled:.*}", [10.0, 100.0].iter().filter(|below| scaled.abs() < **below).count());
    let digits =
        if digits.contains('.') { digits.trim_end_matches('0').trim_end_matches('.') } else { &digits };
    format!("{digits}{suffix}")
}

/// "300–400", "> 5k"; whole numbers and dates name the first value that they hold.
pub fn bin(bin: &Bin, value_type: ValueType) -> String {
    noted_bin(bin, value_type, Notation::Plain)
}

pub fn noted_bin(bin: &Bin, value_type: ValueType, notation: Notation) -> String {
    let plain = |edge: &Value| edge.as_number().filter(|_| notation == Notation::Plain);
    let short = |edge: &Value| plain(edge).map_or_else(|| notation.value(edge), words::compact);
    let next = |edge: Decimal| {
        edge.checked_add(1.into()).filter(|_| value_type.scale() == 0 && edge.trimmed(0).scale() == 0)
    };
    match (&bin.above, &bin.up_to) {
        (None, None) => "any value".to_owned(),
        (None, Some(Value::Day(last))) => format!("to {}", words::day(*last)),
        (Some(Value::Day(above)), None) => format!("from {}", words::day(above.plus(1))),
        (Some(Value::Day(above)), Some(Value::Day(last))) => words::days(above.plus(1), *last),
        (None, Some(up_to)) => format!("≤ {}", short(up_to)),
        (Some(above), None) => format!("> {}", short(above)),
        (Some(above), Some(up_to)) => match above.as_number().and_then(next).map(Value::Number) {
            Some(first) if first == *up_to => short(up_to),
            first => {
                let dash = if *above < Value::number(0) { " to " } else { "–" };
                format!("{}{dash}{}", short(first.as_ref().unwrap_or(above)), short(up_to))
            }
        },
    }
}

pub fn cohort(question: &CohortValue, cohort: &Group) -> String {
    match (&question.by, &cohort.value) {
        (None, Some(Value::Day(start))) => period_tick(question.period, *start),
        _ => group(cohort),
    }
}

/// One of the keys of a breakdown's line.
pub fn key(by: &GroupBy, part: &Group) -> String {
    match (by, &part.value) {
        (GroupBy::Period(of), Some(Value::Day(start))) => period(*of, *start),
        (GroupBy::Formula(formula), Some(value)) => Notation::of_formula(formula).value(value),
        _ => group(part),
    }
}

/// A value, or a bin as "100–300" or "Q2 2025".
pub fn group(group: &Group) -> String {
    let Test::InBin { above, up_to } = group.test.clone() else {
        return words::value_or_blank(group.value.as_ref());
    };
    if let (Some(Value::Day(above)), Some(Value::Day(last))) = (&above, &up_to) {
        let is_it = |period: &Period| period.days(period.number(*last)) == (above.plus(1)..=*last);
        if let Some(whole) = Period::ALL.into_iter().find(is_it) {
            return period(whole, above.plus(1));
        }
    }
    // The edges of a column's own bins have its decimals.
    let scale = above.iter().chain(&up_to).filter_map(Value::as_number).map(Decimal::scale).max();
    bin(&Bin { above, up_to, users: 0 }, ValueType::Number { scale: scale.unwrap_or(0) })
}

/// The period that begins on `start`, as on an axis: "Nov 2011". A week is named by its Monday.
pub fn period_tick(period: Period, start: Day) -> String {
    let date = start.date();
    match period {
        Period::Day | Period::Week => words::day(start),
        Period::Month => date.strftime("%b %Y").to_string(),
        Period::Quarter => format!("Q{} {}", (date.month() + 2) / 3, date.year()),
        Period::Year => date.year().to_string(),
    }
}

pub fn period(period: Period, start: Day) -> String {
    let name = period_tick(period, start);
    if period == Period::Week { format!("Week of {name}") } else { name }
}

/// With the dates that it covers, where those are not all of it.
pub fn span(of: Period, span: Span) -> String {
    let name = period(of, span.period_start);
    if span.incomplete { format!("{name} (only {})", words::days(span.first, span.last)) } else { name }
}

#[cfg(test)]
mod tests {
    #[test]
    fn short_figures_keep_three_digits() {
        let short = [0.0, 0.25, 100.0, 1_500.0, 20_000.0, 123_456.0, -2_340_000.0].map(super::about);
        assert_eq!(short, ["0", "0.25", "100", "1.5k", "20k", "123k", "-2.34M"]);
    }
}
