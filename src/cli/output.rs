//! What a command prints: JSON for scripts, or lines and tables for people.

use std::io::{self, BufWriter, ErrorKind, Write};
use std::sync::Arc;

use serde::{Serialize, Serializer};
use serde_json::{Map, Value as Json};

pub use super::layout::{grid_text, table};
use super::long_table::LongTable;
use crate::model::{Decimal, Error, Grid, GridColumn, Result, Value};
use crate::words;

pub struct Output {
    json: Part,
    /// Made only when wanted, since laying out a table takes longer than most questions.
    text: Box<dyn FnOnce() -> String + Send>,
    /// Whether it has no figure from the sample of a linked project.
    is_unmarked: bool,
    /// They come after all the rest; in JSON, perhaps under a key.
    long: (Option<&'static str>, Vec<LongTable>),
}

/// JSON in which a table stays as it is until it is written, since building a tree takes longer than most questions.
enum Part {
    Json(Json),
    Rows(Arc<Grid>),
    Fields(Vec<(String, Part)>),
}

impl Serialize for Part {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Json(json) => json.serialize(serializer),
            Self::Rows(grid) => Rows(grid).serialize(serializer),
            Self::Fields(fields) => serializer.collect_map(fields.iter().map(|(key, part)| (key, part))),
        }
    }
}

impl Output {
    pub fn new(json: Json, text: impl FnOnce() -> String + Send + 'static) -> Self {
        let json = match json {
            Json::Object(fields) => {
                Part::Fields(fields.into_iter().map(|(key, json)| (key, Part::Json(json))).collect())
            }
            other => Part::Json(other),
        };
        Self { json, text: Box::new(text), is_unmarked: false, long: Default::default() }
    }

    /// Nothing can follow it.
    pub fn long(table: LongTable) -> Self {
        Self { long: (None, vec![table]), ..Self::counts([]) }
    }

    /// A table under `key`, which in text is its heading. An empty one prints nothing.
    pub fn grid(key: &str, grid: Grid) -> Self {
        let (heading, grid) = (heading(key), Arc::new(grid));
        let json = Part::Rows(grid.clone());
        let text = move || {
            if grid.rows().len() == 0 { String::new() } else { format!("{heading}\n{}", grid_text(&grid)) }
        };
        Self { json, text: Box::new(text), is_unmarked: false, long: Default::default() }.under(key)
    }

    pub fn counts<const N: usize>(counts: [(&'static str, u64); N]) -> Self {
        let json = Map::from_iter(counts.map(|(key, count)| (key.to_owned(), count.into())));
        Self::new(json.into(), move || {
            counts.map(|(key, count)| format!("{}: {}", heading(key), words::count(count))).join("\n")
        })
    }

    /// One output with the keys of both, and the texts one after the other.
    pub fn then(mut self, next: Self) -> Self {
        if let (Part::Fields(fields), Part::Fields(more)) = (&mut self.json, next.json) {
            fields.extend(more);
        }
        let is_unmarked = self.is_unmarked || next.is_unmarked;
        let text = move || {
            let parts = [(self.text)(), (next.text)()];
            Vec::from_iter(parts.into_iter().filter(|part| !part.is_empty())).join("\n\n")
        };
        Self { json: self.json, text: Box::new(text), is_unmarked, long: next.long }
    }

    /// It is exact, or has no figures; and so is what it is joined to.
    pub fn unmarked(self) -> Self {
        Self { is_unmarked: true, ..self }
    }

    /// `sample` is the percentage of the users that the project holds, if it is linked.
    pub fn marked(self, sample: Option<Decimal>) -> Self {
        let Some(percent) = sample.filter(|_| !self.is_unmarked) else { return self };
        let json = serde_json::json!({ "sample": format!("{percent}%") });
        Self::new(json, move || words::sample_mark(percent) + ".").then(self)
    }

    pub fn under(self, key: &str) -> Self {
        Self { json: Part::Fields(vec![(key.to_owned(), self.json)]), ..self }
    }

    /// Nothing can follow them.
    pub fn with_long_under(self, key: &'static str, tables: Vec<LongTable>) -> Self {
        Self { long: (Some(key), tables), ..self }
    }

    fn write(self, out: &mut impl Write, as_json: bool) -> io::Result<()> {
        let (key, tables) = self.long;
        let (head, gap, end) = match as_json {
            false => ((self.text)(), "\n\n", ""),
            true if tables.is_empty() => return Ok(serde_json::to_writer(out, &self.json)?),
            true => {
                let head = serde_json::to_string(&self.json)?;
                let open = format!("{}{}", &head[..head.len() - 1], if head == "{}" { "" } else { "," });
                key.map_or((open.clone(), ",", "}"), |key| (format!("{open}\"{key}\":{{"), ",", "}}"))
            }
        };
        out.write_all(head.as_bytes())?;
        for (at, table) in tables.iter().enumerate() {
            let follows = at > 0 || !(as_json || head.is_empty());
            write!(out, "{}", if follows { gap } else { "" })?;
            table.write(out, as_json)?;
        }
        out.write_all(end.as_bytes())
    }

    /// Writes and flushes it, with a line end. A reader that has left is no error.
    pub fn print(self, as_json: bool) -> Result<()> {
        let mut out = BufWriter::with_capacity(64 << 10, io::stdout().lock());
        match self.write(&mut out, as_json).and_then(|()| writeln!(out)).and_then(|()| out.flush()) {
            Err(error) if error.kind() != ErrorKind::BrokenPipe => {
                Err(Error::invalid(format!("cannot print: {error}")))
            }
            _ => Ok(()),
        }
    }
}

fn heading(key: &str) -> String {
    let mut letters = key.chars();
    letters
        .next()
        .into_iter()
        .flat_map(char::to_uppercase)
        .chain(letters)
        .collect::<String>()
        .replace('_', " ")
}

/// Decimals are strings, so that no reader takes them for floats.
pub fn cell_json(cell: Option<&Value>) -> Json {
    cell.map(Value::to_string).into()
}

/// An object for each row. A heading of plain words becomes a key with underscores.
pub struct Rows<'a>(pub &'a Grid);

impl Serialize for Rows<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let is_plain = |name: &str| name.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b' ');
        let (mut keys, mut taken) = (Vec::new(), foldhash::HashSet::default());
        for name in self.0.headers() {
            let mut key = if is_plain(name) { name.replace(' ', "_") } else { name.to_owned() };
            // A column of the analyst's may be named like one of ours.
            while !taken.insert(key.clone()) {
                key.push('_');
            }
            keys.push(key);
        }
        serializer.collect_seq((0..self.0.rows().len()).map(|row| Row {
            columns: &self.0.columns,
            keys: &keys,
            row,
        }))
    }
}

struct Row<'a> {
    columns: &'a [GridColumn],
    keys: &'a [String],
    row: usize,
}

impl Serialize for Row<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let cell = |column: &GridColumn| match &column.cells[self.row] {
            Some(Value::Number(count)) if column.is_count => Json::from(count.units() as u64),
            cell => cell_json(cell.as_ref()),
        };
        serializer.collect_map(self.keys.iter().zip(self.columns.iter().map(cell)))
    }
}

/// With standard error closed, there is nobody to warn.
pub fn warn(message: impl AsRef<str>) {
    let _ = writeln!(std::io::stderr(), "warning: {}", message.as_ref().replace(char::is_control, " "));
}
