//! JSON: an object a line, or a list of them. Nested objects become columns such as `address.city`.

use std::fmt::Write;

use encoding_rs::Encoding;
use foldhash::{HashMap, HashSet};
use rayon::prelude::*;
use serde_json::{Map, Value};

use super::dialect::Dialect;
use super::json_shapes::{Scalar, Shapes};
use super::sheet::{Content, Format, Layout, Sheet, Sink};
use super::{Grid, json_list};
use crate::import::cell;
use crate::import::source::Source;
use crate::import::terms::Step;
use crate::model::recipe::Reading;
use crate::model::{Error, Progress, Result, limits};

/// As deep as `serde_json` goes.
const MAX_NESTING: usize = 127;

/// So many pieces on end with no new key are taken to show them all.
const PIECES_SAMPLED: usize = 8;

/// A key may first appear on the last line. Unless `all_keys` are wanted, [`split`] is left to find that out where
/// the first piece has all the keys of the next few.
pub fn open(
    source: &Source,
    encoding: &'static Encoding,
    start: &str,
    reading: &Reading,
    all_keys: bool,
) -> Step<Sheet> {
    let (layout, sheets) = json_list::layout(source, encoding, start, reading)?;
    let (mut keys, mut seen) = (Vec::new(), HashSet::default());
    let (mut rows, mut header_bytes, mut shapes) = (0, 0, Shapes::default());
    let (mut pieces, mut first_keys, mut is_sampled) = (0, None, false);
    stream(source, encoding, &layout, &Progress::default(), &mut |content, is_last| {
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
        let are_known = lines
            .par_iter()
            .with_min_len(256)
            .map_init(Vec::new, |values, (line, _)| shapes.read(line, values));
        let unlike: Vec<usize> = are_known.positions(|is_known| !is_known).collect();
        for new in unlike.par_iter().map(|at| new_keys(&lines[*at])).collect::<Vec<Result<_>>>() {
            for key in new?.into_iter().filter(|key| seen.insert(key.clone())) {
                header_bytes += key.len();
                keys.push(key);
            }
        }
        if let Some((line, number)) = unlike.first().map(|at| lines[*at]).filter(|_| shapes.has_room()) {
            let mut columns = Vec::new();
            visit(&object(source, line, number)?, &mut String::new(), &mut |_, _| {
                columns.push(columns.len())
            });
            shapes.learn(line, &columns);
        }
        rows += lines.len() as u64;
        source.check_columns(keys.len())?;
        check_row(source, first_line, header_bytes)?;
        // Each row gets a cell for every key of the file.
        source.check_unpacked(rows * keys.len() as u64)?;
        let is_settled = *first_keys.get_or_insert(keys.len()) == keys.len() && !keys.is_empty();
        is_sampled = !all_keys && !is_last && is_settled && pieces == PIECES_SAMPLED;
        pieces += 1;
        Ok(!is_sampled)
    })?;
    let sheet = if let Layout::ListUnder(key) = &layout { Some(key.clone()) } else { None };
    Ok(Sheet {
        header: keys.clone(),
        sheet,
        sheets,
        is_sampled,
        ..Sheet::named(Format::Json(encoding, layout), keys)
    })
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
    let (bytes, mut start) = (text.as_bytes(), 0);
    let ends = memchr::memchr2_iter(b'\n', b'\r', bytes).chain([text.len()]);
    let lines = ends.filter_map(move |end| {
        let line = &text[std::mem::replace(&mut start, end + 1)..end];
        // A Windows line end is one.
        (!(bytes[..end].ends_with(b"\r") && bytes[end..].starts_with(b"\n"))).then_some(line)
    });
    lines.zip(first_line..).filter(|(line, _)| !line.trim_start().is_empty())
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

/// Fails at a key that the sheet lacks.
pub fn split(source: &Source, sheet: &Sheet, text: &str, first_line: u64) -> Result<Grid> {
    let keys = &sheet.header;
    let positions: HashMap<&str, usize> = keys.iter().map(String::as_str).zip(0..).collect();
    let (mut grid, mut cells) = (Grid::default(), vec![String::new(); keys.len()]);
    let (mut shapes, mut values) = (Shapes::default(), Vec::new());
    grid.text.reserve(text.len());
    for (line, number) in lines(text, first_line) {
        let (start, is_known) = (grid.text.len(), shapes.read(line, &mut values));
        if is_known && values.iter().map(|(position, _)| *position).eq(0..keys.len()) {
            for (_, value) in &values {
                Scalar::write(value, &mut grid.text);
                grid.end_cell();
            }
        } else {
            if is_known {
                values.iter().for_each(|(position, value)| value.write(&mut cells[*position]));
            } else {
                let (mut filled, mut has_new_key) = (Vec::new(), false);
                visit(&object(source, line, number)?, &mut String::new(), &mut |key, value| {
                    if let Some(position) = positions.get(key) {
                        write(&mut cells[*position], value);
                        filled.push((*position, value.is_array()));
                    } else {
                        has_new_key = true;
                    }
                });
                if has_new_key {
                    return Err(source.error(format!("line {number} has a key that the first lines lack")));
                }
                if shapes.has_room() && !filled.iter().any(|(_, is_list)| *is_list) {
                    shapes.learn(line, &Vec::from_iter(filled.into_iter().map(|(position, _)| position)));
                }
            }
            for cell in &mut cells {
                grid.push_cell(cell);
                cell.clear();
            }
        }
        check_row(source, number, grid.text.len() - start - keys.len())?;
        if sheet.is_sampled {
            source.check_unpacked(number * keys.len() as u64)?;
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

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const VALUE: &str = r#"-?[0-9]{0,3}(\.[0-9]{0,3}0?)?|-?[1-9][0-9]{9,19}(\.[0-9]{1,6})?|-?0\.0{0,9}[01]|1e3|null|true|nul|\[1\]|\{\}|"([a-cé \t]|\\[n"\\x]|\\u00e9){0,12}""#;

    proptest! {
        #![proptest_config(ProptestConfig { cases: 3000, rng_seed: proptest::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn a_line_reads_the_same_after_its_like_as_alone(a in VALUE, b in VALUE, last in "[ac]") {
            let (source, keys) = (Source::from_bytes("x.jsonl", &b""[..]), ["a", "b.c", "c"].map(String::from));
            let sheet = Sheet { header: keys.to_vec(), ..Sheet::named(Format::Parquet, Vec::new()) };
            let line = |a: &str, b: &str| format!("{{\"a\": {a}, \"b\":{{\"c\":{b}}},\"{last}\":7}}\r\n");
            let last_row = |text: &str| {
                let grid = split(&source, &sheet, text, 1).ok()?;
                Some(Vec::from_iter(grid.cells(*grid.rows.last()?).map(str::to_owned)))
            };
            prop_assert_eq!(last_row(&(line("1", "2") + &line(&a, &b))), last_row(&line(&a, &b)));
        }
    }
}
