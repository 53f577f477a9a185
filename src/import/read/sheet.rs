//! A table found in a source, and the form in which its rows arrive.

use std::sync::Arc;

use encoding_rs::Encoding;

use super::dialect::Dialect;
use super::grid::Grid;
use crate::import::cell::Epochs;
use crate::import::terms::Step;

/// The text in one piece of work.
pub const PIECE_BYTES: usize = 512 << 10;
/// The first piece is smaller: it is read for the header and the guesses.
pub const HEAD_BYTES: usize = 192 << 10;

/// What a source turned out to hold.
pub struct Sheet {
    pub format: Format,
    /// No two are alike, and none is empty.
    pub names: Vec<String>,
    /// Where each named column is among a row's cells.
    pub positions: Vec<usize>,
    /// The header's cells as written; none where the file has no header.
    pub header: Vec<String>,
    /// Its columns are those of the first rows, and later ones may bring more.
    pub is_sampled: bool,
    pub header_line: u64,
    /// The rows on earlier lines are titles and the header.
    pub first_line: u64,
    /// The cells that a row has as a rule.
    pub width: usize,
    /// The sheet that is read, and all that its workbook has.
    pub sheet: Option<String>,
    pub sheets: Vec<String>,
    /// The workbook's other sheets that go on with this one's table.
    pub continued: Vec<Arc<Sheet>>,
    /// The columns that have formulas with no stored result, each with how many.
    pub uncalculated: Vec<(String, u64)>,
    pub epochs: Epochs,
    /// See [`crate::model::recipe::Recipe::nested`].
    pub nested: Vec<String>,
    /// The columns of instants, each with the zone that the file names for it.
    pub instants: Vec<(String, Option<String>)>,
    /// One row, with the cells of the last columns: those that the names of the file and its folders give.
    pub given: Grid,
}

pub enum Format {
    Text(&'static Encoding, Dialect),
    Workbook(Vec<Arc<Grid>>),
    Parquet,
    Database,
    Json(&'static Encoding, Layout),
}

pub enum Content {
    /// Not yet split into cells, with the number of its first line.
    Text(String, u64),
    Cells(Arc<Grid>),
}

/// Takes each piece and whether it is the last, and says whether to go on.
pub type Sink<'a> = &'a mut dyn FnMut(Content, bool) -> Step<bool>;

pub enum Layout {
    /// An object a line.
    Lines,
    /// `[{…}, {…}]`
    List,
    /// `{"orders": [{…}, {…}]}`, as an API answers.
    ListUnder(String),
}
