//! A JSON document that lists its rows. Each is passed on as a line, so the list is never held whole.

use std::fmt;
use std::io::{BufRead, BufReader};

use encoding_rs::Encoding;
use encoding_rs_rw::DecodingReader;
use serde::de::{self, DeserializeSeed, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::{Deserializer, Map, Value};

use super::encoding::not_text;
use super::sheet::{Content, HEAD_BYTES, Layout, PIECE_BYTES, Sink};
use crate::import::names;
use crate::import::source::Source;
use crate::import::terms::Step;
use crate::model::recipe::Reading;
use crate::model::{Progress, same_name};

/// With the keys that have lists of objects under them, which are to a document what sheets are to a workbook.
pub fn layout(
    source: &Source,
    encoding: &'static Encoding,
    start: &str,
    reading: &Reading,
) -> Step<(Layout, Vec<String>)> {
    let start = start.trim();
    if start.starts_with('[') {
        return Ok((Layout::List, Vec::new()));
    }
    let first_line = start.lines().next().unwrap_or_default();
    let is_a_row = |row: Map<String, Value>| {
        first_line.len() < start.len() || row.keys().any(|key| names::names_a_user(key))
    };
    let mut keys = Vec::new();
    if !serde_json::from_str(first_line).is_ok_and(is_a_row) {
        let mut note_key = |key: &str, _| {
            keys.extend((keys.last().map(String::as_str) != Some(key)).then(|| key.to_owned()));
            true
        };
        // What is no such document is best explained line by line.
        if walk(source, encoding, &Progress::default(), &mut note_key).is_err() {
            keys.clear();
        }
    }
    let chosen = keys.iter().find(|key| reading.sheet.as_ref().is_some_and(|sheet| same_name(sheet, key)));
    Ok((chosen.or(keys.first()).cloned().map_or(Layout::Lines, Layout::ListUnder), keys))
}

pub fn stream(
    source: &Source,
    encoding: &'static Encoding,
    layout: &Layout,
    progress: &Progress,
    sink: Sink,
) -> Step<()> {
    let wanted = if let Layout::ListUnder(key) = layout { key } else { "" };
    let (mut text, mut first, mut count, mut goes_on) = (String::new(), 1, 0, Ok(true));
    let walked = walk(source, encoding, progress, &mut |key, row| {
        if key != wanted {
            return true;
        }
        if text.len() > if first == 1 { HEAD_BYTES } else { PIECE_BYTES } {
            goes_on = sink(Content::Text(std::mem::take(&mut text), first), false);
            first = count + 1;
        }
        text.extend([&row.to_string(), "\n"]);
        count += 1;
        matches!(goes_on, Ok(true))
    });
    if goes_on? {
        walked?;
        sink(Content::Text(text, first), true)?;
    }
    Ok(())
}

/// Takes each row with the key that its list is under, and says whether to go on.
type Take<'a> = &'a mut dyn FnMut(&str, Value) -> bool;

fn walk(source: &Source, encoding: &'static Encoding, progress: &Progress, take: Take) -> Step<()> {
    source.read(progress, |bytes: &mut dyn BufRead| {
        let text = BufReader::new(DecodingReader::new(bytes, encoding.new_decoder()));
        let mut document = Deserializer::from_reader(text);
        let walked = Lists { key: None, take }.deserialize(&mut document).and_then(|()| document.end());
        walked.map_err(|error| match error.io_error_kind() {
            Some(std::io::ErrorKind::InvalidData) => not_text(source, encoding, error.line() as u64),
            _ => source.error(format!("this is not one whole JSON list ({error})")).into(),
        })
    })
}

/// Visits the document, and then the value under each of its keys.
struct Lists<'a> {
    key: Option<&'a str>,
    take: Take<'a>,
}

impl<'de> DeserializeSeed<'de> for Lists<'_> {
    type Value = ();

    fn deserialize<D: de::Deserializer<'de>>(self, value: D) -> Result<(), D::Error> {
        value.deserialize_any(self)
    }
}

macro_rules! passing_over {
    ($($visit:ident($($value:ty)?)),*) => {
        $(fn $visit<E>(self $(, _: $value)?) -> Result<(), E> { Ok(()) })*
    };
}

impl<'de> Visitor<'de> for Lists<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a list of objects")
    }

    passing_over!(
        visit_unit(),
        visit_bool(bool),
        visit_i64(i64),
        visit_u64(u64),
        visit_f64(f64),
        visit_str(&str)
    );

    fn visit_seq<A: SeqAccess<'de>>(self, mut rows: A) -> Result<(), A::Error> {
        while let Some(row) = rows.next_element::<Value>()? {
            let is_row = row.is_object() || self.key.is_none();
            if is_row && !(self.take)(self.key.unwrap_or_default(), row) {
                return Err(de::Error::custom("no more is wanted"));
            }
        }
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut fields: A) -> Result<(), A::Error> {
        while let Some(key) = fields.next_key::<String>()? {
            match self.key {
                None => fields.next_value_seed(Lists { key: Some(&key), take: &mut *self.take })?,
                Some(_) => fields.next_value::<IgnoredAny>().map(drop)?,
            }
        }
        Ok(())
    }
}
