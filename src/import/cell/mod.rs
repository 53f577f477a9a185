//! One cell's text as a number, a date, a key or plain text, in the spellings that exports use.

mod date;
mod number;
mod short;

use std::borrow::Cow;

pub use date::{
    Epochs, Moment, around_clock, compact_date, date, is_iso, numeric_date, utc_offset, written_date,
};
pub use number::{is_currency_code, number, plain_number};
pub use short::Short;

use crate::model::{any_byte, normalize_key, split_tags};

/// Leads a number that its format stored as one, so that no spelling applies to it.
pub const NATIVE: char = '\u{1}';
/// Leads the copy of a merged cell on the rows below its first. A number stands once, so there it is blank.
pub const MERGED: char = '\u{2}';
/// What a spreadsheet shows where a formula fails.
const ERRORS: [&str; 9] =
    ["#N/A", "#REF!", "#VALUE!", "#DIV/0!", "#NAME?", "#NUM!", "#NULL!", "#SPILL!", "#CALC!"];

/// Whether a cell has nothing around it that [`text`] would take off.
#[inline(always)]
pub fn is_bare(cell: &[u8]) -> bool {
    /// By a byte, whether it can start a bare cell, and whether it can end one.
    const EDGES: [(bool, bool); 256] = {
        let (mut edges, mut byte) = ([(false, false); 256], 0_u8);
        while byte < 128 {
            edges[byte as usize] = (byte.is_ascii_alphanumeric(), byte.is_ascii_graphic());
            byte += 1;
        }
        edges
    };
    cell.first()
        .zip(cell.last())
        .is_some_and(|(first, last)| EDGES[usize::from(*first)].0 & EDGES[usize::from(*last)].1)
}

/// The cell without padding, and without the guards that keep a spreadsheet from changing it.
#[inline(always)]
pub fn text(cell: &str) -> &str {
    if is_bare(cell.as_bytes()) { cell } else { unwrapped(cell) }
}

fn unwrapped(cell: &str) -> &str {
    let cell = cell
        .trim_matches(|c: char| c.is_whitespace() || matches!(c, NATIVE | MERGED | '\u{feff}' | '\u{200b}'));
    if let Some(inner) = cell.strip_prefix("=\"").and_then(|rest| rest.strip_suffix('"')) {
        return inner.trim();
    }
    if let Some(rest) = cell.strip_prefix('`').filter(|rest| !rest.contains('`')) {
        return rest.trim_start();
    }
    // An apostrophe before a word may be part of it, as in 's-Hertogenbosch.
    let is_guarded =
        |rest: &&str| rest.starts_with(|c: char| c.is_ascii_digit() || "=+-@＝＋－＠".contains(c));
    match cell.strip_prefix('\'').filter(is_guarded) {
        Some(rest) => rest,
        None if cell == "\\N" => "",
        None => cell,
    }
}

/// What stands in the brackets of a list such as `[vip, new]`.
pub fn bracketed(text: &str) -> Option<&str> {
    let list = text.strip_prefix('[')?.strip_suffix(']')?.trim();
    (!list.contains(['[', ']', '{'])).then_some(list)
}

/// Tags without the quotes and brackets of `"vip","new"`, `["vip", "new"]` and `[vip, new]`.
pub fn tags(cell: &str) -> Cow<'_, str> {
    const QUOTES: [char; 2] = ['"', '\''];
    let text = text(cell);
    let list = bracketed(text).unwrap_or(text);
    if !(list.starts_with(QUOTES) && list.ends_with(QUOTES)) {
        return list.into();
    }
    split_tags(list).map(|tag| tag.trim_matches(QUOTES)).collect::<Vec<_>>().join(", ").into()
}

/// Whether a number or date column takes this [`text`] for a blank.
pub fn is_null(text: &str) -> bool {
    const NULLS: [&str; 17] = [
        "", "null", "(null)", "n/a", "#n/a", "na", "<na>", "nan", "nat", "none", "nil", "-", "--", "–", "—",
        "/", "无",
    ];
    NULLS.iter().any(|null| text.eq_ignore_ascii_case(null)) || text.starts_with("0000-00-00")
}

/// A uid, order id or lookup key. `None` for one whose digits a spreadsheet has rounded away.
#[inline(always)]
pub fn key(cell: &str) -> Option<Cow<'_, str>> {
    let is_plain = !any_byte(cell, |byte| (byte == b'+') | (byte == b',') | (byte == b'.') | (byte == b'@'));
    if is_plain && is_bare(cell.as_bytes()) && cell != "NULL" {
        Some(Cow::Borrowed(cell))
    } else {
        unusual_key(cell)
    }
}

fn unusual_key(cell: &str) -> Option<Cow<'_, str>> {
    let text = text(cell);
    let text = text.strip_prefix('\'').filter(|rest| !rest.ends_with('\'')).unwrap_or(text);
    if matches!(text, "NULL" | "(not set)") || ERRORS.contains(&text) {
        return Some(Cow::Borrowed(""));
    }
    (!is_rounded(text)).then(|| normalize_key(text))
}

/// `1.23457E+17` and `1E+17`, but not the nickname `4e135`.
pub fn is_rounded(text: &str) -> bool {
    let digits = |part: &str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit());
    let Some((mantissa, exponent)) = text.split_once(['E', 'e']) else { return false };
    match mantissa.split_once(['.', ',']) {
        Some((whole, fraction)) => {
            whole.len() == 1 && digits(whole) && digits(fraction) && digits(exponent.trim_start_matches('+'))
        }
        None => mantissa.len() == 1 && digits(mantissa) && exponent.strip_prefix('+').is_some_and(digits),
    }
}

/// Writes a binary float as a cell. One too large for all its digits to be true says so by its form.
pub fn write_float(cell: &mut String, float: f64) -> std::fmt::Result {
    use std::fmt::Write;
    match float.abs() {
        size if size.is_nan() => Ok(()),
        size if size >= 1e15 => write!(cell, "{NATIVE}{}", format!("{float:E}").replace('E', "E+")),
        _ if float.fract() == 0.0 => write!(cell, "{}", float as i64),
        _ => write!(cell, "{NATIVE}{float}"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_keep_their_digits_and_lose_their_guards() {
        let cases = [
            ("007", "007"),
            ("9223372036854775808", "9223372036854775808"),
            ("17850.0", "17850"),
            ("=\"00123\"", "00123"),
            ("'00123", "00123"),
            ("\t00123", "00123"),
            ("4e135", "4e135"),
            (" Ann@Example.COM ", "ann@example.com"),
            ("\\N", ""),
        ];
        for (cell, expected) in cases {
            assert_eq!(key(cell).as_deref(), Some(expected));
        }
        for cell in ["1.23457E+17", "1,23457E+17", "1E+17", "1.2e17"] {
            assert_eq!(key(cell), None, "{cell}");
        }
    }
}
