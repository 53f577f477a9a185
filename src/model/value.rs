//! One cell, constant or figure, and the types that it can have.

use std::borrow::Cow;
use std::fmt;

use serde::{Deserialize, Serialize};
use unicode_normalization::{UnicodeNormalization, is_nfc};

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
    pub const EXACT_TEXT: Self = Self::Text { keep_case: true };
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
        if self == Self::EXACT_TEXT { composed(text) } else { fold_case(text) }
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

/// With each accent and its letter as one character (NFC), where macOS writes two. Texts compare in this form,
/// but are stored and exported as they were written.
#[inline]
pub fn composed(text: &str) -> Cow<'_, str> {
    if text.is_ascii() || is_nfc(text) { Cow::Borrowed(text) } else { text.nfc().collect() }
}

/// A text as it is, composed and decomposed, each once: to match what cannot be [`composed`], such as a hash.
pub fn accent_spellings(text: &str) -> impl Iterator<Item = Cow<'_, str>> {
    let mut others = Vec::new();
    if !text.is_ascii() {
        others.extend([composed(text), text.nfd().collect()].into_iter().filter(|other| other != text));
        others.dedup();
    }
    std::iter::once(text.into()).chain(others)
}

/// The form in which names and values compare when letter case is ignored. It is [`composed`].
pub fn fold_case(text: &str) -> Cow<'_, str> {
    if !any_byte(text, |byte| !byte.is_ascii() | byte.is_ascii_uppercase()) {
        return Cow::Borrowed(text);
    }
    if text.is_ascii() {
        return text.to_ascii_lowercase().into();
    }
    // Letter by letter, so that a part of a word folds as it does in the whole.
    let mut lower = String::with_capacity(text.len());
    for letter in text.chars() {
        match letter {
            'ς' => lower.push('σ'),
            _ if letter.is_ascii() => lower.push(letter.to_ascii_lowercase()),
            _ => lower.extend(letter.to_lowercase()),
        }
    }
    if let Cow::Owned(joined) = composed(&lower) { joined.into() } else { lower.into() }
}

/// Sixteen at a time, the last of which overlap: a plain loop is not vectorised for texts as short as cells are.
#[inline(always)]
pub fn any_byte(text: &str, is_sought: impl Fn(u8) -> bool) -> bool {
    let (bytes, among) =
        (text.as_bytes(), |bytes: &[u8]| bytes.iter().fold(false, |any, byte| any | is_sought(*byte)));
    match bytes.last_chunk::<16>() {
        Some(last) => among(last) || bytes.as_chunks::<16>().0.iter().any(|bytes| among(bytes)),
        None => among(bytes),
    }
}

pub fn same_name(a: &str, b: &str) -> bool {
    if a.is_ascii() && b.is_ascii() { a.eq_ignore_ascii_case(b) } else { fold_case(a) == fold_case(b) }
}

pub const TAG_SEPARATORS: [char; 6] = [',', ';', '|', '，', '；', '、'];

pub fn split_tags(cell: &str) -> impl Iterator<Item = &str> {
    cell.split(TAG_SEPARATORS).map(str::trim).filter(|tag| !tag.is_empty())
}

/// The one spelling of a uid, order id or lookup key: trimmed, an e-mail address in lower case,
/// and a whole number without the `.0` of a float. Two are the same key if they are when [`composed`].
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
