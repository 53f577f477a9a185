//! Figures as the window spells them, and as people type them.

pub use crate::words::{
    BLANK, CENTS, NOTHING, compact, count, counted, day, days, exact, figure, number, percent, rounded,
    shown, users, value, value_or_blank,
};

use crate::model::{Day, Decimal, Library, Value, ValueType, limits};

/// Reads `1,234.50`, `1 234`, `$12` and `1.5k`. A comma that does not mark thousands is refused, not guessed at.
pub fn parse_number(text: &str) -> Option<Decimal> {
    let text = text.replace(|c: char| c.is_whitespace() || "$€£¥%".contains(c), "").replace('−', "-");
    let suffix = [(['k', 'K'], 1_000), (['m', 'M'], 1_000_000)].into_iter();
    let mut scaled = suffix.filter_map(|(letters, times)| Some((text.strip_suffix(letters)?, times)));
    let (digits, times): (_, i64) = scaled.next().unwrap_or((&text, 1));
    let (whole, decimals) = digits.split_once('.').unwrap_or((digits, ""));
    if decimals.contains(',') || whole.split(',').skip(1).any(|group| group.len() != 3) {
        return None;
    }
    let figure: Decimal = digits.replace(',', "").parse().ok()?;
    let figure = figure.checked_mul(times.into())?;
    Some(if times > 1 || figure.scale() > limits::MAX_SCALE { figure.trimmed(0) } else { figure })
}

/// Reads `2026-12-31` and `31 Dec 2026`.
pub fn parse_day(text: &str) -> Option<Day> {
    let spelled = |format| jiff::civil::Date::strptime(format, text.trim()).ok().map(Day::from);
    let day = text.trim().parse().ok().or_else(|| ["%d %b %Y", "%d %B %Y"].into_iter().find_map(spelled));
    day.filter(|day| day.date().year() >= 1000)
}

pub fn parse_value(text: &str, value_type: ValueType) -> Option<Value> {
    match value_type {
        ValueType::Number { .. } => parse_number(text).map(Value::Number),
        ValueType::Date => parse_day(text).map(Value::Day),
        _ => Some(text.trim()).filter(|text| !text.is_empty()).map(Value::text),
    }
}

/// `stem` and the first number that no saved crowd has after it.
pub fn unused_name(library: &Library, stem: &str) -> String {
    let mut names = (1..).map(|number| format!("{stem} {number}"));
    names.find(|name| library.crowd_named(name).is_none()).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn typed_numbers_are_read_or_refused() {
        for (typed, read) in [("1,234.50", "1234.50"), (" $1 000", "1000"), ("1.5k", "1500"), ("−3", "-3")]
        {
            assert_eq!(parse_number(typed).unwrap().to_string(), read);
        }
        for refused in ["", "12,5", "1.234,50", "ten", "1,0000"] {
            assert_eq!(parse_number(refused), None, "{refused}");
        }
    }
}
