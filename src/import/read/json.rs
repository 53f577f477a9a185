//! JSON: an object a line, or a list of them. Nested objects become columns such as `address.city`.

use std::fmt::Write;

use encoding_rs::Encoding;
use foldhash::{HashMap, HashSet};
use rayon::prelude::*;
use serde_json::{Map, Value};

use super::dialect::Dialect;
use super::sheet::{Content, Format, Layout, Sheet, Sink};
use super::{Grid, json_list};
use crate::import::cell;
use crate::import::source::Source;
use crate::import::terms::Step;
use crate::model::recipe::Reading;
use crate::model::{Error, Progress, Result, limits};

/// As deep as `serde_json` goes.
const MAX_NESTING: usize = 127;

/// Reads the whole file, since a key may first appear on its last line.
pub fn open(source: &Source, encoding: &'static Encoding, start: &str, reading: &Reading) -> Step<Sheet> {
    let (layout, sheets) = json_list::layout(source, encoding, start, reading)?;
    let (mut keys, mut seen) = (Vec::new(), HashSet::default());
    let (mut rows, mut header_bytes) = (0, 0);
    stream(source, encoding, &layout, &Progress::default(), &mut |content, _| {
        let Content::Text(text, first_line) = content else { return Ok(true) };
        let lines: Vec<_> = lines(&text, first_line).collect();
        let new_keys = |(line, number): &(&str, u64)| {
            let (mut new, mut bytes) = (Vec::new(), 0);
            visit(&object(source, line, *number)?, &mut String::new(), &mut |key, _| {
                bytes += key.len();
                new.extend((bytes <= limits::MAX_ROW_BYTES && !seen.contains(key)).then(|| key.to_owned()))
            });
            check_row(source, *number, bytes).map(|()| new)
        };
        for new in lines.par_iter().map(new_keys).collect::<Vec<Result<_>>>() {
            for key in new?.into_iter().filter(|key| seen.insert(key.clone())) {
                header_bytes += key.len();
                keys.push(key);
            }
        }
        rows += lines.len() as u64;
        source.check_columns(keys.len())?;
        check_row(source, first_line, header_bytes)?;
        // Each row gets a cell for every key of the file.
        source.check_unpacked(rows * keys.len() as u64)?;
        Ok(true)
    })?;
    let sheet = if let Layout::ListUnder(key) = &layout { Some(key.clone()) } else { None };
    Ok(Sheet { header: keys.clone(), sheet, sheets, ..Sheet::named(Format::Json(encoding, layout), keys) })
}

pub fn stream(
    source: &Source,
    encoding: &'static Encoding,
    layout: &Layout,
    progress: &Progress,
    sink: Sink,
) -> Step<()> {
    match layout {
        Layout::Lines => super::lines::stream(source, encoding, &Dialect::Lines, progress, sink),
        _ => json_list::stream(source, encoding, layout, progress, sink),
    }
}

fn lines(text: &str, first_line: u64) -> impl Iterator<Item = (&str, u64)> {
    let lines = text.lines().flat_map(|line| line.split('\r'));
    lines.zip(first_line..).filter(|(line, _)| !line.trim().is_empty())
}

fn check_row(source: &Source, line: u64, bytes: usize) -> Result<()> {
    limits::check_row(bytes).map_err(|error| Error::invalid(format!("{}, line {line}: {error}", source.name)))
}

fn object(source: &Source, line: &str, number: u64) -> Result<Map<String, Value>> {
    serde_json::from_str(line).map_err(|error| {
        let fault = match limits::json_nesting(line.as_bytes()) > MAX_NESTING {
            true => format!("its brackets nest deeper than the limit of {MAX_NESTING}"),
            false => format!("this is not one whole JSON object (see character {})", error.column()),
        };
        Error::invalid(format!("{}, line {number}: {fault}", source.name))
    })
}

/// `path` holds the keys that lead to the object, each with a point after it.
fn visit(object: &Map<String, Value>, path: &mut String, leaf: &mut impl FnMut(&str, &Value)) {
    let start = path.len();
    for (key, value) in object {
        path.push_str(key);
        if let Value::Object(inner) = value {
            path.push('.');
            visit(inner, path, leaf);
        } else {
            leaf(path, value);
        }
        path.truncate(start);
    }
}

pub fn split(source: &Source, keys: &[String], text: &str, first_line: u64) -> Result<Grid> {
    let positions: HashMap<&str, usize> = keys.iter().map(String::as_str).zip(0..).collect();
    let (mut grid, mut cells) = (Grid::default(), vec![String::new(); keys.len()]);
    for (line, number) in lines(text, first_line) {
        visit(&object(source, line, number)?, &mut String::new(), &mut |key, value| {
            if let Some(position) = positions.get(key) {
                write(&mut cells[*position], value);
            }
        });
        check_row(source, number, cells.iter().map(String::len).sum())?;
        for cell in &mut cells {
            grid.push_cell(cell);
            cell.clear();
        }
        grid.end_row(number);
    }
    Ok(grid)
}

fn write(cell: &mut String, value: &Value) {
    let _ = match value {
        Value::Null => Ok(()),
        Value::String(text) => cell.write_str(text),
        Value::Number(number) if number.is_f64() => {
            cell::write_float(cell, number.as_f64().unwrap_or(f64::NAN))
        }
        Value::Array(items) => items.iter().enumerate().try_for_each(|(at, item)| {
            let gap = if at == 0 { "" } else { ", " };
            match item {
                Value::String(text) => write!(cell, "{gap}{text}"),
                other => write!(cell, "{gap}{other}"),
            }
        }),
        other => write!(cell, "{other}"),
    };
}
