//! JSON Lines: an object a line. Nested objects become columns such as `address.city`.

use std::fmt::Write;

use encoding_rs::Encoding;
use foldhash::{HashMap, HashSet};
use rayon::prelude::*;
use serde_json::{Map, Value};

use super::{Content, Dialect, Format, Grid, Sheet, Sink, text};
use crate::import::question::Step;
use crate::import::{Source, cell};
use crate::model::{Error, Progress, Result, limits};

/// Reads the whole file, since a key may first appear on its last line.
pub fn open(source: &Source, encoding: &'static Encoding) -> Step<Sheet> {
    let (mut keys, mut seen) = (Vec::new(), HashSet::default());
    stream(source, encoding, &Progress::default(), &mut |content, _| {
        let Content::Text(text, first_line) = content else { return Ok(true) };
        let lines: Vec<_> = lines(&text, first_line).collect();
        let new_keys = |(line, number): &(&str, u64)| {
            let mut new = Vec::new();
            visit(&object(source, line, *number)?, "", &mut |key, _| {
                new.extend((!seen.contains(key)).then(|| key.to_owned()))
            });
            Ok(new)
        };
        for new in lines.par_iter().map(new_keys).collect::<Vec<Result<_>>>() {
            keys.extend(new?.into_iter().filter(|key| seen.insert(key.clone())));
        }
        Ok(keys.len() <= limits::MAX_COLUMNS)
    })?;
    Ok(Sheet { header: keys.clone(), ..Sheet::named(Format::Json(encoding), keys) })
}

pub fn stream(source: &Source, encoding: &'static Encoding, progress: &Progress, sink: Sink) -> Step<()> {
    text::stream(source, encoding, &Dialect::Lines, progress, sink)
}

fn lines(text: &str, first_line: u64) -> impl Iterator<Item = (&str, u64)> {
    let lines = text.lines().flat_map(|line| line.split('\r'));
    lines.zip(first_line..).filter(|(line, _)| !line.trim().is_empty())
}

fn object(source: &Source, line: &str, number: u64) -> Result<Map<String, Value>> {
    serde_json::from_str(line).map_err(|error| {
        let (name, at) = (&source.name, error.column());
        Error::invalid(format!(
            "{name}, line {number}: this is not one whole JSON object (see character {at})"
        ))
    })
}

fn visit(object: &Map<String, Value>, prefix: &str, leaf: &mut impl FnMut(&str, &Value)) {
    for (key, value) in object {
        match value {
            Value::Object(inner) => visit(inner, &format!("{prefix}{key}."), leaf),
            _ if prefix.is_empty() => leaf(key, value),
            _ => leaf(&format!("{prefix}{key}"), value),
        }
    }
}

pub fn split(source: &Source, keys: &[String], text: &str, first_line: u64) -> Result<Grid> {
    let positions: HashMap<&str, usize> = keys.iter().map(String::as_str).zip(0..).collect();
    let (mut grid, mut cells) = (Grid::default(), vec![String::new(); keys.len()]);
    for (line, number) in lines(text, first_line) {
        visit(&object(source, line, number)?, "", &mut |key, value| {
            if let Some(position) = positions.get(key) {
                write(&mut cells[*position], value);
            }
        });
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
        Value::Array(items) => {
            let item = |item: &Value| item.as_str().map_or_else(|| item.to_string(), str::to_owned);
            cell.write_str(&items.iter().map(item).collect::<Vec<_>>().join(", "))
        }
        other => write!(cell, "{other}"),
    };
}
