//! A program writes each line of JSON with the same keys and spaces. Once a line has been parsed, its like are
//! read by matching what stands between their values.

use std::borrow::Cow;

use crate::import::cell;

/// A file with more shapes than this has the rest of its lines parsed one by one.
const MOST_SHAPES: usize = 16;
/// A float keeps this many digits as they are written.
const EXACT_DIGITS: usize = 15;

/// A value that is no list or object.
pub enum Scalar<'a> {
    /// Also whole numbers, `true` and `false`. Null is empty.
    Text(Cow<'a, str>),
    /// Its digits, which end in no zero.
    Fraction(&'a str),
}

/// What stands before each value, with the value's column; and what stands after the last.
struct Shape(Vec<(String, usize)>, String);

#[derive(Default)]
pub struct Shapes(Vec<Shape>);

impl Shapes {
    pub fn has_room(&self) -> bool {
        self.0.len() < MOST_SHAPES
    }

    /// `line` is one whole object, and `columns` has one for each value that parsing it gave.
    pub fn learn(&mut self, line: &str, columns: &[usize]) {
        self.0.extend(Shape::of(line, columns));
    }

    /// Gives each value of a line, with its column. `false` where its shape is not known.
    pub fn read<'a>(&self, line: &'a str, values: &mut Vec<(usize, Scalar<'a>)>) -> bool {
        self.0.iter().any(|shape| shape.read(line, values).is_some())
    }
}

impl Shape {
    /// `None` for a line with a list, an empty object, or a key twice.
    fn of(line: &str, columns: &[usize]) -> Option<Self> {
        let (mut parts, mut start, mut rest) = (Vec::new(), 0, line);
        while let Some(key) = rest.find('"') {
            rest = scalar(&rest[key..])?.1.trim_start().strip_prefix(':')?.trim_start();
            if let Some(inner) = rest.strip_prefix('{') {
                inner.trim_start().strip_prefix('"')?;
            } else {
                parts.push((line[start..line.len() - rest.len()].to_owned(), *columns.get(parts.len())?));
                rest = scalar(rest)?.1;
                start = line.len() - rest.len();
            }
        }
        (parts.len() == columns.len()).then(|| Self(parts, line[start..].to_owned()))
    }

    #[inline]
    fn read<'a>(&self, mut rest: &'a str, values: &mut Vec<(usize, Scalar<'a>)>) -> Option<()> {
        values.clear();
        for (before, column) in &self.0 {
            let value;
            (value, rest) = scalar(rest.strip_prefix(before.as_str())?)?;
            values.push((*column, value));
        }
        (rest == self.1).then_some(())
    }
}

impl Scalar<'_> {
    #[inline(always)]
    pub fn write(&self, cell: &mut String) {
        match self {
            Self::Text(text) => cell.push_str(text),
            Self::Fraction(digits) => {
                cell.push(cell::NATIVE);
                cell.push_str(digits);
            }
        }
    }
}

/// The value that a text starts with, and what follows. `None` where it needs the parser.
#[inline(always)]
fn scalar(text: &str) -> Option<(Scalar<'_>, &str)> {
    let word =
        |written: &str, read: &'static str| Some((Scalar::Text(read.into()), text.strip_prefix(written)?));
    match text.as_bytes().first()? {
        b'"' => string(text),
        b'n' => word("null", ""),
        b't' => word("true", "true"),
        b'f' => word("false", "false"),
        _ => number(text),
    }
}

#[inline(always)]
fn string(text: &str) -> Option<(Scalar<'_>, &str)> {
    let end = 1 + plain_len(&text.as_bytes()[1..]);
    if text.as_bytes().get(end) == Some(&b'"') {
        return Some((Scalar::Text(text[1..end].into()), &text[end + 1..]));
    }
    let mut parser = serde_json::Deserializer::from_str(text).into_iter::<String>();
    Some((Scalar::Text(parser.next()?.ok()?.into()), &text[parser.byte_offset()..]))
}

/// The bytes before the first quote, backslash or control character, found eight at a time.
#[inline(always)]
fn plain_len(bytes: &[u8]) -> usize {
    const ONES: u64 = u64::MAX / 0xff;
    let (words, tail) = bytes.as_chunks::<8>();
    for (index, word) in words.iter().map(|word| u64::from_le_bytes(*word)).enumerate() {
        let below = |word: u64, limit: u64| word.wrapping_sub(ONES * limit) & !word & (ONES * 0x80);
        let is = |byte: u8| below(word ^ (ONES * u64::from(byte)), 1);
        let found = is(b'"') | is(b'\\') | below(word, b' '.into());
        if found != 0 {
            return index * 8 + found.trailing_zeros() as usize / 8;
        }
    }
    words.len() * 8 + tail.iter().take_while(|byte| !matches!(byte, b'"' | b'\\' | ..b' ')).count()
}

#[inline(always)]
fn number(text: &str) -> Option<(Scalar<'_>, &str)> {
    let bytes = text.as_bytes();
    let past_digits =
        |from: usize| from + bytes[from..].iter().take_while(|byte| byte.is_ascii_digit()).count();
    let first = usize::from(bytes[0] == b'-');
    let point = past_digits(first);
    let end = if bytes.get(point) == Some(&b'.') { past_digits(point + 1) } else { point };
    let has_stray_zero = point > first + 1 && bytes[first] == b'0';
    let most = if end == point { i64::MAX.ilog10() as usize } else { EXACT_DIGITS + 1 };
    if point == first || end == point + 1 || has_stray_zero || end - first > most {
        return None;
    }
    let value = match bytes[point..end].iter().rposition(|byte| *byte != b'0') {
        Some(last @ 1..) => Scalar::Fraction(&text[..=point + last]),
        _ if &text[..point] == "-0" => return None,
        _ => Scalar::Text(text[..point].into()),
    };
    Some((value, &text[end..]))
}
