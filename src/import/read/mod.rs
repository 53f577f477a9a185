//! Every format as rows of text cells under named columns, a piece at a time.

mod aligned;
mod body;
mod cells;
mod dialect;
mod encoding;
mod escapes;
mod grid;
mod header;
mod hints;
mod json;
mod json_list;
pub mod list;
mod parquet;
mod parquet_sizes;
mod parquet_zones;
mod scan;
mod text;
mod workbook;

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use encoding_rs::Encoding;
use jiff::tz::TimeZone;

pub use body::Body;
pub use encoding::{ENCODINGS, check as check_encoding};
pub use scan::{each_body, scan};

use crate::import::cell::Epochs;
use crate::import::names::Export;
use crate::import::source::Source;
use crate::import::terms::{Step, refuse};
use crate::model::recipe::Reading;
use crate::model::{Error, Progress, Result, limits, same_name};
use dialect::Dialect;
use grid::Grid;
pub use grid::RawCells;

/// The text in one piece of work.
const PIECE_BYTES: usize = 1 << 20;
/// The first piece is smaller: it is read for the header and the guesses.
const HEAD_BYTES: usize = 192 << 10;

/// What a source turned out to hold.
pub struct Sheet {
    format: Format,
    /// No two are alike, and none is empty.
    pub names: Vec<String>,
    /// Where each named column is among a row's cells.
    positions: Vec<usize>,
    /// The header's cells as written; none where the file has no header.
    header: Vec<String>,
    pub header_line: u64,
    /// The rows on earlier lines are titles and the header.
    first_line: u64,
    /// The cells that a row has as a rule.
    width: usize,
    /// The sheet that is read, and all that its workbook has.
    pub sheet: Option<String>,
    pub sheets: Vec<String>,
    /// The workbook's other sheets that go on with this one's table.
    pub continued: Vec<Arc<Sheet>>,
    /// The columns that have formulas with no stored result, each with how many.
    pub uncalculated: Vec<(String, u64)>,
    pub epochs: Epochs,
    /// One row, with the cells of the last columns: those that the names of the file and its folders give.
    given: Grid,
}

enum Format {
    Text(&'static Encoding, Dialect),
    Workbook(Vec<Arc<Grid>>),
    Parquet,
    Json(&'static Encoding, json_list::Layout),
}

/// A source, ready to be read.
#[derive(Clone)]
pub struct File {
    pub source: Source,
    pub sheet: Arc<Sheet>,
    pub pad_short_rows: bool,
}

/// Whole rows of one file.
pub struct Piece {
    /// Which of the files being read.
    pub file: usize,
    content: Content,
    is_last: bool,
}

enum Content {
    /// Not yet split into cells, with the number of its first line.
    Text(String, u64),
    Cells(Arc<Grid>),
}

/// Takes each piece and whether it is the last, and says whether to go on.
type Sink<'a> = &'a mut dyn FnMut(Content, bool) -> Step<bool>;

/// What has been found out about a source.
#[derive(Default)]
struct Found {
    opened: Mutex<Option<(Reading, Arc<Sheet>)>>,
    as_utf8: OnceLock<encoding::AsUtf8>,
}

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
        self.check_expansion()?;
        let start = self.read(&Progress::default(), |bytes| {
            bytes
                .fill_buf()
                .map(|start| start[..start.len().min(16)].to_vec())
                .map_err(|error| self.error(error))
        })?;
        let mut sheet = match start.as_slice() {
            [b'P', b'A', b'R', b'1', ..] => parquet::open(self)?,
            [b'P', b'K', 3, 4, ..] | [0xd0, 0xcf, 0x11, 0xe0, ..] => workbook::open(self, reading)?,
            b"SQLite format 3\0" => {
                return refuse(format!("{} is a project or a database, not an export", self.name));
            }
            _ => text::open(self, reading)?,
        };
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
            header_line: 1,
            first_line: 0,
            sheet: None,
            sheets: Vec::new(),
            continued: Vec::new(),
            uncalculated: Vec::new(),
            epochs: Epochs::default(),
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

impl File {
    /// A source, and as files of their own the sheets that continue its table.
    pub fn all_in(source: &Source, reading: &Reading, pad_short_rows: bool) -> Step<Vec<Self>> {
        let first = source.open(reading)?;
        let continued = first.continued.iter().map(|sheet| {
            let mut source = source.clone();
            source.name = format!("{}, sheet {}", source.name, sheet.sheet.as_deref().unwrap_or_default());
            Self { source, sheet: sheet.clone(), pad_short_rows }
        });
        let own = Self { source: source.clone(), sheet: first.clone(), pad_short_rows };
        Ok(std::iter::once(own).chain(continued).collect())
    }

    fn stream(&self, progress: &Progress, sink: Sink) -> Step<()> {
        match &self.sheet.format {
            Format::Text(encoding, dialect) => text::stream(&self.source, encoding, dialect, progress, sink),
            Format::Json(encoding, layout) => json::stream(&self.source, encoding, layout, progress, sink),
            Format::Parquet => parquet::stream(&self.source, &self.sheet.epochs, progress, sink),
            Format::Workbook(grids) => {
                for (index, grid) in grids.iter().enumerate() {
                    progress.advance(self.source.size() / grids.len() as u64);
                    if !sink(Content::Cells(grid.clone()), index + 1 == grids.len())? {
                        break;
                    }
                }
                Ok(())
            }
        }
    }

    /// The first rows, and whether they are all.
    pub fn head(&self, file: usize) -> Step<(Body<'_>, bool)> {
        let mut first = Piece { file, content: Content::Cells(Arc::default()), is_last: true };
        self.stream(&Progress::default(), &mut |content, is_last| {
            first = Piece { file, content, is_last };
            Ok(false)
        })?;
        let is_all = first.is_last;
        Ok((Body::new(self, first)?, is_all))
    }
}
