//! Excel and OpenDocument workbooks. A sheet is small enough to be held whole.

use std::fmt::Write;
use std::io::Cursor;
use std::sync::Arc;

use calamine::{Data, DataRef, Ods, OdsError, Reader, SheetType, SheetVisible, Sheets, XlsxError};

use super::{Format, Grid, HEAD_BYTES, PIECE_BYTES, Sheet, header};
use crate::import::question::{Question, Step, flag};
use crate::import::{Source, cell, guess};
use crate::model::recipe::Reading;
use crate::model::{Error, Result, limits, same_name};

/// Cells in a sheet, blank ones between the filled included.
const MAX_CELLS: usize = 300_000_000;

type Workbook<'a> = Sheets<Cursor<&'a [u8]>>;

pub fn open(source: &Source, reading: &Reading) -> Step<Sheet> {
    let bytes = source.bytes()?;
    let mut workbook = workbook(source, &bytes)?;
    let mut all = workbook.sheets_metadata().to_vec();
    all.retain(|sheet| sheet.typ == SheetType::WorkSheet);
    all.sort_by_key(|sheet| sheet.visible != SheetVisible::Visible);
    let sheets: Vec<String> = all.into_iter().map(|sheet| sheet.name).collect();

    let mut read = |name: &String| {
        let grids = grids(source, &mut workbook, name)?;
        let head = grids[0].clone();
        let sheet = header::find(Format::Workbook(grids), &head, reading.header_line);
        Step::Ok(Sheet { sheet: Some(name.clone()), sheets: sheets.clone(), ..sheet })
    };
    if let Some(wanted) = &reading.sheet {
        let Some(name) = sheets.iter().find(|name| same_name(name.trim(), wanted.trim())) else {
            let question = Question::new(format!("{} has no sheet named \"{wanted}\".", source.name));
            let offer = |question: Question, name: &String| {
                let chosen = name.clone();
                question.answer(format!("Read {name}"), flag("sheet", name), move |c| {
                    c.reading.sheet = Some(chosen.clone())
                })
            };
            return Err(sheets.iter().fold(question, offer).into());
        };
        return read(name);
    }
    // A cover or a summary may come before the sheet with the customers.
    let mut widest = Sheet::named(Format::Workbook(Vec::new()), Vec::new());
    for name in &sheets {
        let sheet = read(name)?;
        if sheet.names.len() > 1 && sheet.names.iter().any(|name| guess::names::names_a_user(name)) {
            return Ok(sheet);
        }
        if sheet.names.len() > widest.names.len() {
            widest = sheet;
        }
    }
    Ok(widest)
}

fn workbook<'a>(source: &Source, bytes: &'a [u8]) -> Result<Workbook<'a>> {
    let unreadable =
        || source.error("this is no workbook that can be read; it may be damaged or have a password");
    if bytes.starts_with(b"PK") && source.archive(Cursor::new(bytes))?.index_for_name("content.xml").is_some()
    {
        return Ods::new(Cursor::new(bytes)).map(Sheets::Ods).map_err(|error| match error {
            OdsError::CellLimitExceeded { max, .. } => Error::Limit {
                what: format!("the number of cells in a sheet of {}", source.name),
                limit: max as u64,
            },
            _ => unreadable(),
        });
    }
    calamine::open_workbook_auto_from_rs(Cursor::new(bytes)).map_err(|_| unreadable())
}

/// Never none.
fn grids(source: &Source, workbook: &mut Workbook, name: &str) -> Result<Vec<Arc<Grid>>> {
    let damaged =
        |error: &dyn std::error::Error| source.error(format!("sheet {name} cannot be read ({error})"));
    let mut builder =
        Builder { source, done: Vec::new(), grid: Grid::default(), row: 0, row_start: 0, cells: 0, bytes: 0 };
    if let Sheets::Xlsx(workbook) = workbook {
        let mut cells = workbook.worksheet_cells_reader(name).map_err(|error| damaged(&error))?;
        let unreadable = |error| match error {
            XlsxError::ColumnNumberOverflow => source.too_many_columns(),
            error => damaged(&error),
        };
        while let Some(cell) = cells.next_cell().map_err(unreadable)? {
            match cell.get_value() {
                DataRef::Empty => {}
                DataRef::SharedString(text) => builder.put_text(cell.get_position(), text)?,
                DataRef::String(text) => builder.put_text(cell.get_position(), text)?,
                other => builder.put(cell.get_position(), |cell| write(cell, &other.clone().into()))?,
            }
        }
    } else {
        let range = workbook.worksheet_range(name).map_err(|error| damaged(&error))?;
        let (top, left) = range.start().unwrap_or_default();
        for (row, column, data) in range.used_cells() {
            builder.put((top + row as u32, left + column as u32), |cell| write(cell, data))?;
        }
    }
    builder.grid.end_row(u64::from(builder.row) + 1);
    builder.done.push(Arc::new(builder.grid));
    Ok(builder.done)
}

struct Builder<'a> {
    source: &'a Source,
    done: Vec<Arc<Grid>>,
    grid: Grid,
    row: u32,
    /// Where the row starts in the grid's text.
    row_start: usize,
    cells: usize,
    /// What the cells take as they are held. Shared texts and far-away cells take next to nothing in the file.
    bytes: usize,
}

impl Builder<'_> {
    fn put_text(&mut self, position: (u32, u32), text: &str) -> Result<()> {
        limits::check_row(text.len()).map_err(|error| self.source.error(error))?;
        self.put(position, |cell| cell.push_str(text))
    }

    fn put(&mut self, (row, column): (u32, u32), write: impl FnOnce(&mut String)) -> Result<()> {
        if row != self.row {
            // Notes at the end, which have few cells, stay in one piece.
            let is_full = self.grid.open_cells() > 1
                && self.grid.text.len() > if self.done.is_empty() { HEAD_BYTES } else { PIECE_BYTES };
            self.grid.end_row(u64::from(self.row) + 1);
            self.row = row;
            if is_full || self.grid.text.len() > 2 * PIECE_BYTES {
                self.done.push(Arc::new(std::mem::take(&mut self.grid)));
            }
            self.row_start = self.grid.text.len();
        }
        let (source, start) = (self.source, self.grid.text.len());
        let blanks = (column as usize).checked_sub(self.grid.open_cells());
        let blanks = blanks
            .ok_or_else(|| source.error("the sheet's cells are out of order; save it again in Excel"))?;
        source.check_columns(column as usize + 1)?;
        self.grid.push_blanks(blanks);
        write(&mut self.grid.text);
        self.grid.end_cell();
        self.cells += blanks + 1;
        self.bytes += self.grid.text.len() - start + (blanks + 1) * size_of::<u32>();
        limits::check_row(self.grid.text.len() - self.row_start).map_err(|error| source.error(error))?;
        limits::check("the number of cells in a sheet", self.cells, MAX_CELLS)?;
        source.check_unpacked(self.bytes as u64)
    }
}

fn write(cell: &mut String, data: &Data) {
    let _ = match data {
        Data::Float(float) => cell::write_float(cell, *float),
        Data::DateTime(moment) if moment.is_duration() => cell::write_float(cell, moment.as_f64()),
        Data::DateTime(moment) => match moment.to_ymd_hms_milli() {
            (.., hour, minute, second, _) if moment.as_f64() < 1.0 => {
                write!(cell, "{hour:02}:{minute:02}:{second:02}")
            }
            (year, month, day, 0, 0, 0, 0) => write!(cell, "{year:04}-{month:02}-{day:02}"),
            (year, month, day, hour, minute, second, _) => {
                write!(cell, "{year:04}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}")
            }
        },
        other => write!(cell, "{other}"),
    };
}
