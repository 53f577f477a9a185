//! Numbers as people write them: grouped, with a currency, in brackets, as percentages.

use super::{MERGED, NATIVE};
use crate::model::limits::MAX_SCALE;
use crate::model::recipe::DecimalMark;
use crate::model::{Decimal, power_of_ten};

/// Each way to write a currency, with the name it goes by. Longer ones come first.
const SIGNS: [(&str, &str); 29] = [
    ("US$", "USD"),
    ("CA$", "CAD"),
    ("AU$", "AUD"),
    ("NZ$", "NZD"),
    ("HK$", "HKD"),
    ("NT$", "TWD"),
    ("MX$", "MXN"),
    ("CN¥", "CNY"),
    ("RMB", "CNY"),
    ("A$", "AUD"),
    ("C$", "CAD"),
    ("S$", "SGD"),
    ("R$", "BRL"),
    ("$", "$"),
    ("€", "EUR"),
    ("£", "GBP"),
    ("¥", "¥"),
    ("￥", "¥"),
    // A yen sign is saved as a backslash in Shift JIS.
    ("\\", "¥"),
    ("元", "¥"),
    ("円", "JPY"),
    ("₹", "INR"),
    ("₩", "KRW"),
    ("₽", "RUB"),
    ("₺", "TRY"),
    ("₫", "VND"),
    ("฿", "THB"),
    ("zł", "PLN"),
    ("kr", "kr"),
];
const CODES: [&str; 30] = [
    "USD", "EUR", "GBP", "CNY", "JPY", "CHF", "CAD", "AUD", "NZD", "HKD", "TWD", "SGD", "INR", "KRW", "BRL",
    "MXN", "SEK", "NOK", "DKK", "PLN", "CZK", "HUF", "RUB", "TRY", "ZAR", "AED", "THB", "IDR", "MYR", "VND",
];
const GROUP_SPACES: [char; 6] = [' ', '\u{a0}', '\u{202f}', '\u{2009}', '\'', '’'];

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Number {
    /// With at most six decimals.
    pub value: Decimal,
    pub currency: Option<&'static str>,
    percent: bool,
}

impl Number {
    /// `None` for zero, which is the same either way.
    pub fn is_percent(self) -> Option<bool> {
        (self.value.units() != 0).then_some(self.percent)
    }
}

/// The units and decimals of the commonest form, such as `-12.50`. A leading zero is not that form.
#[inline(always)]
pub fn plain_number(cell: &[u8], mark: u8) -> Option<(i64, u8)> {
    let (sign, digits) = if let [b'-', rest @ ..] = cell { (-1, rest) } else { (1, cell) };
    if digits.len() > 15 || !matches!(digits, [b'1'..=b'9', ..] | [b'0'] | [b'0', b'.' | b',', ..]) {
        return None;
    }
    let (mut units, mut decimals) = (0_i64, None);
    for (at, &byte) in digits.iter().enumerate() {
        match byte.wrapping_sub(b'0') {
            digit @ 0..=9 => units = units * 10 + i64::from(digit),
            _ if byte == mark && decimals.is_none() => decimals = Some((digits.len() - at - 1) as u8),
            _ => return None,
        }
    }
    Some((sign * units, decimals.unwrap_or(0))).filter(|(_, decimals)| *decimals <= MAX_SCALE)
}

pub fn number(cell: &str, mark: DecimalMark) -> Option<Number> {
    let cell = cell.trim_start_matches(MERGED);
    let mark = if cell.starts_with(NATIVE) { DecimalMark::Point } else { mark };
    let mut rest = super::text(cell);
    if !rest.is_ascii() && rest.contains(|c| matches!(c, '０'..='９')) {
        let narrowed = |c: char| {
            char::from_u32(u32::from(c).wrapping_sub(0xfee0)).filter(char::is_ascii_graphic).unwrap_or(c)
        };
        return number(&rest.chars().map(narrowed).collect::<String>(), mark);
    }
    let (mut negative, mut signs, mut percent, mut currency) = (false, 0, false, None);
    loop {
        let is_digit = |c: char| c.is_ascii_digit();
        if rest.starts_with(is_digit) && rest.ends_with(is_digit) {
            break;
        }
        let bracketed = rest.strip_prefix(['(', '（']).and_then(|rest| rest.strip_suffix([')', '）']));
        let minus = || rest.strip_prefix(['-', '−', '–', '－']).or_else(|| rest.strip_suffix(['-', '−']));
        rest = if let Some(inner) = bracketed.or_else(minus) {
            (negative, signs) = (true, signs + 1);
            inner
        } else if let Some(inner) = rest.strip_prefix('+') {
            signs += 1;
            inner
        } else if let Some(inner) = rest.strip_suffix(['%', '％']).filter(|_| !percent) {
            percent = true;
            inner
        } else if let Some((inner, name)) = strip_currency(rest).filter(|_| currency.is_none()) {
            currency = Some(name);
            inner
        } else {
            break;
        }
        .trim();
    }
    // Accounting formats write zero as a dash beside the currency.
    let value = if rest.is_empty() && negative && currency.is_some() {
        Decimal::ZERO
    } else {
        unsigned(rest, mark, percent)?
    };
    (signs <= 1).then_some(Number { value: if negative { -value } else { value }, currency, percent })
}

pub fn is_currency_code(word: &str) -> bool {
    CODES.iter().any(|code| code.eq_ignore_ascii_case(word)) || word.eq_ignore_ascii_case("rmb")
}

fn strip_currency(text: &str) -> Option<(&str, &'static str)> {
    let mut spellings = SIGNS.into_iter().chain(CODES.map(|code| (code, code)));
    spellings
        .find_map(|(sign, name)| Some((text.strip_prefix(sign).or_else(|| text.strip_suffix(sign))?, name)))
}

fn unsigned(text: &str, mark: DecimalMark, percent: bool) -> Option<Decimal> {
    let (point, group) = if mark == DecimalMark::Point { ('.', ',') } else { (',', '.') };
    let (mantissa, exponent) = match text.split_once(['e', 'E']) {
        Some((mantissa, exponent)) => (mantissa, exponent.parse::<i16>().ok()?),
        None => (text, 0),
    };
    let (whole, fraction) = mantissa.split_once(point).unwrap_or((mantissa, ""));
    let groups = || whole.split(|c| c == group || GROUP_SPACES.contains(&c));
    let count = groups().count();
    // Groups of two before the last are how India writes them.
    let fits = |(at, digits): (usize, &str)| match at {
        0 => (1..=3).contains(&digits.len()) && !digits.starts_with('0'),
        _ => digits.len() == 3 || (digits.len() == 2 && at + 1 < count && whole.contains(',')),
    };
    if (count > 1 && !groups().enumerate().all(fits)) || whole.len() + fraction.len() == 0 {
        return None;
    }
    let (mut units, mut scale) = (0_i128, i32::from(percent) * 2 - i32::from(exponent));
    let digits = groups().flat_map(str::bytes).map(|byte| (byte, 0));
    for (byte, decimals) in digits.chain(fraction.bytes().map(|byte| (byte, 1))) {
        let digit = char::from(byte).to_digit(10)?;
        // Decimals this far down cannot change the rounding.
        if decimals == 0 || units < power_of_ten(30) {
            (units, scale) = (units.checked_mul(10)?.checked_add(digit.into())?, scale + decimals);
        }
    }
    match u8::try_from(scale) {
        Ok(scale @ 0..=MAX_SCALE) => Some(Decimal::new(units, scale)),
        Ok(scale @ ..=37) => Some(Decimal::new(units, scale).rounded(MAX_SCALE)?.trimmed(0)),
        _ if scale > 0 => Some(Decimal::ZERO),
        _ => Some(Decimal::new(units.checked_mul(10_i128.checked_pow(scale.unsigned_abs())?)?, 0)),
    }
}

#[cfg(test)]
mod tests {
    use super::DecimalMark::{Comma, Point};
    use super::*;

    #[test]
    fn reads_each_spelling() {
        let cases = [
            ("1,234.50", Point, "1234.50"),
            ("1.234,50", Comma, "1234.50"),
            ("1 234,50", Comma, "1234.50"),
            ("1\u{a0}234,50 €", Comma, "1234.50"),
            ("1'234.50", Point, "1234.50"),
            ("12,34,567", Point, "1234567"),
            ("$12", Point, "12"),
            ("-$12", Point, "-12"),
            ("¥-12", Point, "-12"),
            ("($12.00)", Point, "-12.00"),
            ("12.00-", Point, "-12.00"),
            ("15%", Point, "0.15"),
            ("1.2E+3", Point, "1200"),
            ("1e-7", Point, "0"),
            (".5", Point, "0.5"),
            ("0.30000000000000004", Point, "0.3"),
            ("-0.0000005", Point, "-0.000001"),
        ];
        for (cell, mark, expected) in cases {
            assert_eq!(number(cell, mark).unwrap().value.to_string(), expected, "{cell}");
        }
    }

    #[test]
    fn refuses_what_is_no_number() {
        for cell in ["", ".", "1,5", "0,123", "1.2.3", "--1", "12 34", "1e999", "e5", "5+", "2026-12-31", "$"]
        {
            assert_eq!(number(cell, Point), None, "{cell}");
        }
    }
}
