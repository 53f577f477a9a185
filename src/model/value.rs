//! One cell, constant or figure, and the types that it can have.

use std::borrow::Cow;
use std::fmt;

use serde::{Deserialize, Serialize};

use super::{Day, Decimal};

/// A blank is `Option::None` around this.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Value {
    Number(Decimal),
    Day(Day),
    Text(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ValueType {
    /// Spellings that differ only in letter case are one value, unless `keep_case`.
    Text {
        keep_case: bool,
    },
    /// Text that equals each of its [`split_tags`].
    Tags,
    Number {
        scale: u8,
    },
    Date,
}

impl ValueType {
    pub const TEXT: Self = Self::Text { keep_case: false };
    pub const COUNT: Self = Self::Number { scale: 0 };

    pub fn name(self) -> &'static str {
        match self {
            Self::Text { .. } => "text",
            Self::Tags => "tags",
            Self::Number { .. } => "number",
            Self::Date => "date",
        }
    }

    pub fn is_text(self) -> bool {
        matches!(self, Self::Text { .. } | Self::Tags)
    }

    pub fn is_number(self) -> bool {
        matches!(self, Self::Number { .. })
    }

    /// The form in which its texts compare.
    pub fn form_of(self, text: &str) -> Cow<'_, str> {
        if self == (Self::Text { keep_case: true }) { Cow::Borrowed(text) } else { fold_case(text) }
    }

    /// Zero for all but numbers.
    pub fn scale(self) -> u8 {
        if let Self::Number { scale } = self { scale } else { 0 }
    }
}

impl Value {
    pub fn text(text: impl Into<String>) -> Self {
        Self::Text(text.into())
    }

    pub fn number(number: impl Into<Decimal>) -> Self {
        Self::Number(number.into())
    }

    pub fn as_number(&self) -> Option<Decimal> {
        if let Self::Number(number) = self { Some(*number) } else { None }
    }

    pub fn as_day(&self) -> Option<Day> {
        if let Self::Day(day) = self { Some(*day) } else { None }
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(number) => number.fmt(f),
            Self::Day(day) => day.fmt(f),
            Self::Text(text) => text.fmt(f),
        }
    }
}

/// The form in which names and values compare when letter case is ignored.
pub fn fold_case(text: &str) -> Cow<'_, str> {
    if text.bytes().fold(true, |all, byte| all & byte.is_ascii() & !byte.is_ascii_uppercase()) {
        return Cow::Borrowed(text);
    }
    if text.is_ascii() {
        return text.to_ascii_lowercase().into();
    }
    let (mut whole, mut rest) = (String::with_capacity(text.len()), text);
    while let Some(at) = rest.bytes().position(|byte| !byte.is_ascii()) {
        let (plain, other) = rest.split_at(at);
        let (other, after) = other.split_at(other.bytes().take_while(|byte| !byte.is_ascii()).count());
        whole.push_str(plain);
        whole.extend(folded(other));
        rest = after;
    }
    whole.push_str(rest);
    whole.make_ascii_lowercase();
    whole.into()
}

/// Letter by letter, so that a part of a word folds as it does in the whole.
fn folded(text: &str) -> impl Iterator<Item = char> {
    text.chars().flat_map(char::to_lowercase).map(|c| if c == 'ς' { 'σ' } else { c })
}

pub fn same_name(a: &str, b: &str) -> bool {
    if a.is_ascii() && b.is_ascii() { a.eq_ignore_ascii_case(b) } else { folded(a).eq(folded(b)) }
}

pub const TAG_SEPARATORS: [char; 6] = [',', ';', '|', '，', '；', '、'];

pub fn split_tags(cell: &str) -> impl Iterator<Item = &str> {
    cell.split(TAG_SEPARATORS).map(str::trim).filter(|tag| !tag.is_empty())
}

/// The one spelling of a uid, order id or lookup key: trimmed, an e-mail address in lower case,
/// and a whole number without the `.0` of a float.
pub fn normalize_key(text: &str) -> Cow<'_, str> {
    let text = text.trim();
    if let Some((whole, zeros)) = text.split_once('.')
        && !whole.is_empty()
        && !zeros.is_empty()
        && whole.strip_prefix('-').unwrap_or(whole).bytes().all(|byte| byte.is_ascii_digit())
        && zeros.bytes().all(|byte| byte == b'0')
    {
        return Cow::Borrowed(whole);
    }
    match text.split_once('@') {
        Some((name, domain)) if !name.is_empty() && domain.contains('.') => text.to_lowercase().into(),
        _ => Cow::Borrowed(text),
    }
}
