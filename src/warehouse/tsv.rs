//! Rows as both servers write them: a tab between cells, a line end after each row, and backslashes for the rest.

use std::borrow::Cow;

pub const NULL: &str = "\\N";

/// Takes some whole rows at a time.
pub(super) type Sink<'a> = &'a mut dyn FnMut(&[u8]) -> crate::model::Result<()>;

/// Whether some cell other than a NULL differs from how it is written.
pub fn has_escapes(rows: &str) -> bool {
    let bytes = rows.as_bytes();
    memchr::memchr_iter(b'\\', bytes).any(|at| bytes.get(at + 1) != Some(&b'N'))
        || memchr::memchr(b'\r', bytes).is_some()
}

/// A NULL is empty, and so is the padding of ClickHouse's texts of fixed length.
pub fn cells(row: &str) -> impl Iterator<Item = Cow<'_, str>> {
    row.split('\t').map(|cell| match cell {
        NULL => Cow::Borrowed(""),
        _ if !cell.contains('\\') => Cow::Borrowed(cell),
        _ => Cow::Owned(unescaped(cell)),
    })
}

fn unescaped(cell: &str) -> String {
    let (mut text, mut letters) = (String::with_capacity(cell.len()), cell.chars());
    while let Some(letter) = letters.next() {
        text.extend(match (letter == '\\').then(|| letters.next()).flatten() {
            None => Some(letter),
            Some('0') => None,
            Some('b') => Some('\u{8}'),
            Some('f') => Some('\u{c}'),
            Some('n') => Some('\n'),
            Some('r') => Some('\r'),
            Some('t') => Some('\t'),
            Some('v') => Some('\u{b}'),
            itself => itself,
        });
    }
    text
}
