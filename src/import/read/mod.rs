//! Every format as rows of text cells under named columns, a piece at a time.

mod aligned;
mod body;
mod cells;
mod database;
mod dialect;
mod encoding;
mod escapes;
mod grid;
mod header;
mod hints;
mod json;
mod json_list;
mod json_shapes;
mod lines;
pub mod list;
mod looks;
mod parquet;
mod parquet_schema;
mod parquet_sizes;
mod parquet_texts;
mod parquet_zones;
mod piece;
mod scan;
mod sheet;
mod text;
mod workbook;

pub use body::Body;
pub use encoding::{ENCODINGS, check as check_encoding};
pub use grid::RawCells;
pub use piece::File;
pub use scan::{each_body, scan};

use std::sync::atomic::Ordering;
use std::sync::{Arc, PoisonError};

use jiff::tz::TimeZone;

use super::cell::Epochs;
use super::names::Export;
use super::source::Source;
use super::terms::{Step, refuse};
use crate::model::recipe::Reading;
use crate::model::{Error, Progress, Result, limits, same_name};
use encoding::Found;
use grid::Grid;
use sheet::{Format, Sheet};

impl Source {
    fn check_columns(&self, count: usize) -> Result<()> {
        if count > limits::MAX_COLUMNS { Err(self.too_many_columns()) } else { Ok(()) }
    }

    fn too_many_columns(&self) -> Error {
        Error::Limit {
            what: format!("the number of columns in {}", self.name),
            limit: limits::MAX_COLUMNS as u64,
        }
    }

    /// Finds the format and the header.
    pub(super) fn open(&self, reading: &Reading) -> Step<Arc<Sheet>> {
        let mut opened = self.found::<Found>().opened.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, sheet)) = opened.as_ref().filter(|(earlier, _)| earlier == reading) {
            return Ok(sheet.clone());
        }
        let mut sheet =
            self.fetch.as_deref().map(database::open).map_or_else(|| self.open_file(reading), Ok)?;
        if sheet.names.is_empty() {
            return refuse(format!("{} is empty", self.name));
        }
        let in_name = Export::of(sheet.names.iter().map(String::as_str))
            .and_then(|export| export.in_file_name(&self.name));
        let given = Vec::from_iter(self.partitions().into_iter().chain(in_name));
        let zone = reading.zone.as_deref().map(crate::model::time_zone).transpose()?;
        sheet.complete(&given, &zone);
        self.check_columns(sheet.names.len())?;
        Ok(opened.insert((reading.clone(), Arc::new(sheet))).1.clone())
    }

    /// Has [`Self::open`] look through every row for columns from now on. Says whether it had not.
    pub(super) fn want_all_columns(&self) -> bool {
        let found = self.found::<Found>();
        let mut opened = found.opened.lock().unwrap_or_else(PoisonError::into_inner);
        found.wants_all_columns.store(true, Ordering::Relaxed);
        opened.take_if(|(_, sheet)| sheet.is_sampled).is_some()
    }

    fn open_file(&self, reading: &Reading) -> Step<Sheet> {
        self.check_expansion()?;
        let start = self.read(&Progress::default(), |bytes| {
            bytes
                .fill_buf()
                .map(|start| start[..start.len().min(16)].to_vec())
                .map_err(|error| self.error(error))
        })?;
        match start.as_slice() {
            [b'P', b'A', b'R', b'1', ..] => parquet::open(self),
            [b'P', b'K', 3, 4, ..] | [0xd0, 0xcf, 0x11, 0xe0, ..] => workbook::open(self, reading),
            b"SQLite format 3\0" => {
                refuse(format!("{} is a project or a database, not an export", self.name))
            }
            _ => text::open(self, reading, self.found::<Found>().wants_all_columns.load(Ordering::Relaxed)),
        }
    }
}

impl Sheet {
    /// For a format that names its own columns.
    fn named(format: Format, names: Vec<String>) -> Self {
        Self {
            format,
            positions: (0..names.len()).collect(),
            width: names.len(),
            names: header::distinct(names),
            header: Vec::new(),
            is_sampled: false,
            header_line: 1,
            first_line: 0,
            sheet: None,
            sheets: Vec::new(),
            continued: Vec::new(),
            uncalculated: Vec::new(),
            epochs: Epochs::default(),
            nested: Vec::new(),
            instants: Vec::new(),
            given: Grid::default(),
        }
    }

    /// Adds what is known from outside the file.
    fn complete(&mut self, given: &[(String, String)], zone: &Option<TimeZone>) {
        for (name, cell) in given {
            if !self.names.iter().any(|own| same_name(own, name)) {
                self.names.push(name.clone());
                self.given.push_cell(cell);
            }
        }
        self.given.end_row(0);
        self.epochs.zone = zone.clone();
        self.continued.iter_mut().filter_map(Arc::get_mut).for_each(|sheet| sheet.complete(given, zone));
    }

    pub fn is_workbook(&self) -> bool {
        matches!(self.format, Format::Workbook(_))
    }

    pub fn is_parquet(&self) -> bool {
        matches!(self.format, Format::Parquet)
    }

    /// The time zone that the file itself gives a column's times.
    pub fn zone_of(&self, column: usize) -> Option<&str> {
        self.instants.iter().find(|(name, _)| *name == self.names[column])?.1.as_deref()
    }

    pub fn delimiter(&self) -> Option<char> {
        if let Format::Text(_, dialect) = &self.format { Some(dialect.delimiter()) } else { None }
    }

    /// Whether what was taken for the header may as well be the first row.
    pub fn starts_with_its_header(&self) -> bool {
        self.can_lack_header() && (self.header_line == 1 || self.names.len() == 1)
    }

    pub fn can_lack_header(&self) -> bool {
        matches!(self.format, Format::Text(..) | Format::Workbook(_))
    }
}
