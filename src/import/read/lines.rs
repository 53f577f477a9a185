//! Cuts a text into pieces that end with whole rows.

use std::io::Read;

use encoding_rs::Encoding;
use encoding_rs_rw::{DecodingReader, MalformedError};

use super::dialect::Dialect;
use super::encoding::not_text;
use super::escapes;
use super::grid::{Quoted, quoted_cells};
use super::sheet::{Content, HEAD_BYTES, PIECE_BYTES, Sink};
use crate::import::source::Source;
use crate::import::terms::{Step, refuse};
use crate::model::{Error, Progress, limits};

pub struct Decoded<'a, R> {
    pub source: &'a Source,
    pub encoding: &'static Encoding,
    pub reader: DecodingReader<R>,
}

impl<R: std::io::BufRead> Decoded<'_, R> {
    /// Adds `more` bytes to a text that starts on `line`, and says whether the file may go on.
    pub fn fill(&mut self, text: &mut Vec<u8>, more: usize, line: u64) -> Step<bool> {
        text.reserve(more + 1);
        match self.reader.by_ref().take(more as u64).read_to_end(text) {
            Ok(read) => Ok(read == more),
            Err(error) if MalformedError::wrapped_in(&error).is_some() => {
                Err(not_text(self.source, self.encoding, line + count_lines(text)))
            }
            Err(error) => Err(self.source.error(format!("cannot be read to its end: {error}")).into()),
        }
    }
}

pub fn stream(
    source: &Source,
    encoding: &'static Encoding,
    dialect: &Dialect,
    progress: &Progress,
    sink: Sink,
) -> Step<()> {
    source.read(progress, |bytes| {
        let mut decoded =
            Decoded { source, encoding, reader: DecodingReader::new(bytes, encoding.new_decoder()) };
        let (mut text, mut line, mut size) = (Vec::new(), 1, HEAD_BYTES);
        loop {
            let is_last = !decoded.fill(&mut text, size, line)?;
            if let Some(delimiter) = dialect.quoted_between() {
                let last_line_end = memchr::memrchr2(b'\n', b'\r', &text).unwrap_or(0);
                let whole_lines = if is_last { text.len() } else { last_line_end };
                escapes::double_quotes(&mut text[..whole_lines], delimiter);
            }
            let within = if is_last { text.len() } else { text.len() - TAIL_BYTES };
            let end = last_row_end(&text[..within], dialect.quoted_between(), is_last).map_err(|at| {
                let line = line + count_lines(&text[..at]);
                Error::invalid(format!(
                    "{}, line {line}: a quote (\") opens a cell and nothing closes it; close or remove it",
                    source.name
                ))
            })?;
            // The rows before a long one have gone into earlier pieces.
            if let Some(start) = text.get(..limits::MAX_ROW_BYTES + 2)
                && last_row_end(start, dialect.quoted_between(), false) == Ok(0)
            {
                let hint = if start.contains(&b'"') { " (is a quote left open?)" } else { "" };
                return refuse(format!("{}, line {line}: {}{hint}", source.name, limits::row_too_long()));
            }
            if end == 0 && !is_last {
                // A long row is looked through again at each step, so the steps grow.
                size = text.len().min(limits::MAX_ROW_BYTES / 4);
                continue;
            }
            size = PIECE_BYTES;
            let rest = text.split_off(end);
            if let Some(at) = memchr::memchr(0, &text) {
                let (name, line) = (&source.name, line + count_lines(&text[..at]));
                return refuse(format!(
                    "{name}, line {line}: a zero byte (NUL) stands here, so the file is damaged or not text"
                ));
            }
            let lines = count_lines(&text);
            let piece =
                String::from_utf8(std::mem::replace(&mut text, rest)).map_err(|error| source.error(error))?;
            if !sink(Content::Text(piece, line), is_last)? || is_last {
                return Ok(());
            }
            line += lines;
        }
    })
}

pub fn count_lines(text: &[u8]) -> u64 {
    let lone_returns = memchr::memchr_iter(b'\r', text).filter(|at| text.get(at + 1) != Some(&b'\n'));
    (memchr::memchr_iter(b'\n', text).count() + lone_returns.count()) as u64
}

/// The end of the last line that ends outside quotes, or else the place of a quote that is left open.
fn last_row_end(text: &[u8], delimiter: Option<u8>, is_all: bool) -> Result<usize, usize> {
    let mut quoted_breaks = Vec::new();
    let mut end = text.len();
    for Quoted { open, close, .. } in
        delimiter.into_iter().flat_map(|delimiter| quoted_cells(text, delimiter))
    {
        match close {
            None if is_all => return Err(open),
            None => end = open,
            Some(close) if text[open..close].iter().any(|byte| matches!(byte, b'\n' | b'\r')) => {
                // The next cell's opening quote would swallow the rows between.
                let next = text[close + 1..].iter().find(|byte| **byte != b' ');
                if next.is_some_and(|next| Some(*next) != delimiter && !matches!(next, b'\n' | b'\r')) {
                    return Err(open);
                }
                quoted_breaks.push(open..close);
            }
            Some(_) => {}
        }
    }
    if is_all {
        return Ok(text.len());
    }
    // The last byte may be half of a Windows line end.
    end = end.min(text.len().saturating_sub(1));
    while let Some(at) = memchr::memrchr2(b'\n', b'\r', &text[..end]) {
        match quoted_breaks.iter().rfind(|cell| cell.contains(&at)) {
            Some(cell) => end = cell.start,
            None => return Ok(at + 1 + usize::from(text[at..].starts_with(b"\r\n"))),
        }
    }
    Ok(0)
}

/// Held back from each piece, so that the last one has all the notes at the end of the file.
pub const TAIL_BYTES: usize = 16 << 10;
