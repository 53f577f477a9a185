//! Decodes a text file and cuts it into pieces of whole rows.

use encoding_rs::UTF_8;
use encoding_rs_rw::DecodingReader;

use super::dialect::Dialect;
use super::encoding::{self, not_text};
use super::lines::{Decoded, count_lines, stream};
use super::sheet::{Content, Format, HEAD_BYTES, Sheet};
use super::{header, json};
use crate::import::source::Source;
use crate::import::terms::{Step, refuse};
use crate::model::recipe::Reading;
use crate::model::{Progress, limits};

pub fn open(source: &Source, reading: &Reading, all_keys: bool) -> Step<Sheet> {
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
            return json::open(source, encoding, start, reading, all_keys);
        }
        [b'[', rest @ ..] if rest.trim_ascii_start().starts_with(b"{") => {
            return json::open(source, encoding, start, reading, all_keys);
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
