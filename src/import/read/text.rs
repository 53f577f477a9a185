//! Decodes a text file and cuts it into pieces of whole rows.

use std::io::Read;

use encoding_rs::{Encoding, UTF_8};
use encoding_rs_rw::{DecodingReader, MalformedError};

use super::encoding::not_text;
use super::grid::{Quoted, quoted_cells};
use super::{
    Content, Dialect, Format, HEAD_BYTES, PIECE_BYTES, Sheet, Sink, encoding, escapes, header, json,
};
use crate::import::source::Source;
use crate::import::terms::{Step, refuse};
use crate::model::recipe::Reading;
use crate::model::{Error, Progress, limits};

/// Held back from each piece, so that the last one has all the notes at the end of the file.
const TAIL_BYTES: usize = 16 << 10;

pub fn open(source: &Source, reading: &Reading) -> Step<Sheet> {
    let encoding = reading.encoding.as_deref().map_or(Ok(UTF_8), encoding::named)?;
    let (mut head, mut start) = (Vec::new(), String::new());
    source.read(&Progress::default(), |bytes| {
        let mut text =
            Decoded { source, encoding, reader: DecodingReader::new(bytes, encoding.new_decoder()) };
        // Enough whole lines to tell the dialect by, however long they are.
        while text.fill(&mut head, HEAD_BYTES / 3, 1)? {
            if count_lines(&head) > 8 || head.len() > limits::MAX_ROW_BYTES {
                start = String::from_utf8_lossy(&head[..HEAD_BYTES / 3]).into_owned();
                head.truncate(memchr::memrchr2(b'\n', b'\r', &head).unwrap_or(0));
                break;
            }
        }
        Step::Ok(())
    })?;
    let head = String::from_utf8_lossy(&head);
    if head.matches('\0').count() * 8 > head.len() {
        return Err(not_text(source, encoding, 1));
    }
    // One line may hold a whole JSON document.
    let start = if head.is_empty() { &*start } else { &*head };
    match start.trim_start().as_bytes() {
        [b'{', rest @ ..] if matches!(rest.trim_ascii_start(), [b'"' | b'}', ..]) => {
            return json::open(source, encoding, start, reading);
        }
        [b'[', rest @ ..] if rest.trim_ascii_start().starts_with(b"{") => {
            return json::open(source, encoding, start, reading);
        }
        [b'<', b'!' | b'?', ..]
        | [b'<', b'h', b't', b'm', b'l', ..]
        | [b'<', b't', b'a', b'b', b'l', b'e', ..] => {
            return refuse(format!(
                "{} is a web page or XML; open it in Excel and save it as .xlsx",
                source.name
            ));
        }
        _ => {}
    }
    let dialect = Dialect::of(&head, reading.delimiter)?;
    // A file with no line end in sight is refused by the limit on a row.
    let mut grid = None;
    stream(source, encoding, &dialect, &Progress::default(), &mut |content, _| {
        if let Content::Text(text, line) = content {
            grid = Some(dialect.split(text, line));
        }
        Ok(false)
    })?;
    let grid = grid.unwrap_or_default();
    source.check_columns(grid.rows.iter().map(|row| row.len as usize).max().unwrap_or(0))?;
    Ok(header::find(Format::Text(encoding, dialect), &grid, reading.header_line))
}

struct Decoded<'a, R> {
    source: &'a Source,
    encoding: &'static Encoding,
    reader: DecodingReader<R>,
}

impl<R: std::io::BufRead> Decoded<'_, R> {
    /// Adds `more` bytes to a text that starts on `line`, and says whether the file may go on.
    fn fill(&mut self, text: &mut Vec<u8>, more: usize, line: u64) -> Step<bool> {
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

fn count_lines(text: &[u8]) -> u64 {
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
