//! Excel and OpenDocument workbooks. A sheet is small enough to be held whole.

use std::fmt::Write;
use std::io::Cursor;
use std::sync::Arc;

use calamine::{Data, DataRef, Reader, SheetType, SheetVisible, Sheets};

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
    if bytes.starts_with(b"PK") {
        source.archive(Cursor::new(&bytes))?;
    }
    let mut workbook = calamine::open_workbook_auto_from_rs(Cursor::new(bytes.as_slice())).map_err(|_| {
        source.error("this is no workbook that can be read; it may be damaged or have a password")
    })?;
    let mut all = workbook.sheets_metadata().to_vec();
    all.retain(|sheet| sheet.typ == SheetType::WorkSheet);
    all.sort_by_key(|sheet| sheet.visible != SheetVisible::Visible);
    let sheets: Vec<String> = all.into_iter().map(|sheet| sheet.name).collect();

    let mut read = |name: &String| {
        let grids = grids(&mut workbook, name).map_err(|error| source.error(error))?;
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

/// Never none.
fn grids(workbook: &mut Workbook, name: &str) -> Result<Vec<Arc<Grid>>> {
    let damaged =
        |error: &dyn std::error::Error| Error::invalid(format!("sheet {name} cannot be read ({error})"));
    let mut builder = Builder::default();
    if let Sheets::Xlsx(workbook) = workbook {
        let mut cells = workbook.worksheet_cells_reader(name).map_err(|error| damaged(&error))?;
        while let Some(cell) = cells.next_cell().map_err(|error| damaged(&error))? {
            match cell.get_value() {
                DataRef::Empty => {}
                DataRef::SharedString(text) => {
                    builder.put(cell.get_position(), |cell| cell.push_str(text))?
                }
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

#[derive(Default)]
struct Builder {
    done: Vec<Arc<Grid>>,
    grid: Grid,
    row: u32,
    cells: usize,
}

impl Builder {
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
        }
        limits::check("the number of columns", column as usize + 1, limits::MAX_COLUMNS)?;
        let blanks = (column as usize).checked_sub(self.grid.open_cells());
        let blanks = blanks
            .ok_or_else(|| Error::invalid("the sheet's cells are out of order; save it again in Excel"))?;
        (0..blanks).for_each(|_| self.grid.end_cell());
        write(&mut self.grid.text);
        self.grid.end_cell();
        self.cells += blanks + 1;
        limits::check(
            "the size of a row in bytes",
            self.grid.text.len().saturating_sub(2 * PIECE_BYTES),
            limits::MAX_ROW_BYTES,
        )?;
        limits::check("the number of cells in a sheet", self.cells, MAX_CELLS)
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
