//! Figures as the window spells them, and as people type them.

use crate::model::{Day, Decimal, Value, ValueType, limits};
pub use crate::words::{count, counted, day, days, number, value};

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
