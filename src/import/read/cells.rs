//! The cells of a workbook's sheet as text, the way Excel shows them.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::io::Cursor;
use std::sync::Arc;

use calamine::{Data, DataRef, Dimensions, Reader, Sheets, Style, Xlsx, XlsxError};
use foldhash::HashMap;

use super::Grid;
use super::hints::{self, Hints, Position};
use super::sheet::{HEAD_BYTES, PIECE_BYTES};
use crate::import::cell;
use crate::import::source::Source;
use crate::model::{Error, Result, limits};

/// Cells in a sheet, blank ones between the filled included.
const MAX_CELLS: usize = 300_000_000;

#[derive(Clone, Copy, PartialEq)]
pub enum Extent {
    /// Enough to find the header.
    Head,
    Whole,
}

/// At least one grid, and where formulas have no stored result.
pub fn read(
    source: &Source,
    workbook: &mut Workbook,
    name: &str,
    extent: Extent,
    hints: Hints,
) -> Result<(Vec<Arc<Grid>>, Vec<Position>)> {
    let damaged =
        |error: &dyn std::error::Error| source.error(format!("sheet {name} cannot be read ({error})"));
    let unreadable = |error| match error {
        XlsxError::ColumnNumberOverflow => source.too_many_columns(),
        error => damaged(&error),
    };
    let is_whole = extent == Extent::Whole;
    let merges = match workbook {
        Sheets::Xlsx(workbook) if hints.has_merged_cells && is_whole => {
            workbook.merge_cells_by_sheet_name(name).map_err(unreadable)?
        }
        Sheets::Xls(workbook) => workbook.merge_cells_by_sheet_name(name).map_err(|error| damaged(&error))?,
        _ => Vec::new(),
    };
    let mut builder = Builder::new(source, &merges);
    let mut uncalculated = Vec::new();
    if let Sheets::Xlsx(workbook) = workbook {
        if hints.may_lack_results && is_whole {
            uncalculated = hints::uncalculated(workbook, name).map_err(unreadable)?;
        }
        builder.put_xlsx(workbook, name, extent, &uncalculated, unreadable)?;
    } else {
        let range = workbook.worksheet_range(name).map_err(|error| damaged(&error))?;
        let (top, left) = range.start().unwrap_or_default();
        for (row, column, data) in range.used_cells() {
            builder.put((top + row as u32, left + column as u32), |cell| write(cell, data))?;
            if !is_whole && !builder.done.is_empty() {
                break;
            }
        }
    }
    builder.end_row();
    builder.done.push(Arc::new(builder.grid));
    Ok((builder.done, uncalculated))
}

/// The digits that a format such as `00000` pads a number to.
fn padding(style: &Style) -> usize {
    let code = style.number_format.as_ref().map_or("", |format| &format.format_code);
    if code.bytes().all(|byte| byte == b'0') { code.len() } else { 0 }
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
    /// The last row of each merged cell, by where it starts.
    merges: HashMap<(u32, u32), u32>,
    /// By column, the last row and the text of the merged cell that reaches down to here.
    merged: BTreeMap<u32, (u32, String)>,
}

impl<'a> Builder<'a> {
    fn new(source: &'a Source, merges: &[Dimensions]) -> Self {
        let tall = merges.iter().filter(|merge| merge.end.0 > merge.start.0);
        let merges = tall.map(|merge| (merge.start, merge.end.0)).collect();
        let (done, grid, merged) = Default::default();
        Self { source, done, grid, row: 0, row_start: 0, cells: 0, bytes: 0, merges, merged }
    }

    fn put_xlsx(
        &mut self,
        workbook: &mut Xlsx<Cursor<&[u8]>>,
        name: &str,
        extent: Extent,
        uncalculated: &[Position],
        unreadable: impl Fn(XlsxError) -> Error + Copy,
    ) -> Result<()> {
        let mut cells = workbook.worksheet_cells_reader(name).map_err(unreadable)?;
        let paddings: Vec<usize> = cells.styles().iter().map(padding).collect();
        while let Some((cell, style)) = cells.next_cell_with_style_id().map_err(unreadable)? {
            let (position, width) = (cell.get_position(), paddings.get(style).copied().unwrap_or(0));
            match cell.get_value() {
                DataRef::Empty => {}
                DataRef::SharedString(text) => self.put_text(position, text)?,
                DataRef::String(text) => self.put_text(position, text)?,
                _ if uncalculated.binary_search(&position).is_ok() => {}
                DataRef::Float(number)
                    if width > 1 && number.fract() == 0.0 && (0.0..1e15).contains(number) =>
                {
                    self.put_text(position, &format!("{number:0width$}"))?
                }
                other => self.put(position, |cell| write(cell, &other.clone().into()))?,
            }
            if extent == Extent::Head && !self.done.is_empty() {
                break;
            }
        }
        Ok(())
    }

    /// Copies the merged cells that reach this row, as far as a column.
    fn fill_merged(&mut self, before: u32) {
        if self.merged.is_empty() {
            return;
        }
        let from = (self.grid.open_cells() as u32).min(before);
        for (column, (_, text)) in self.merged.range(from..before).filter(|(_, (last, _))| *last >= self.row)
        {
            self.grid.push_blanks(*column as usize - self.grid.open_cells());
            self.grid.push_cell(text);
        }
    }

    fn end_row(&mut self) {
        let start = self.grid.text.len();
        self.fill_merged(u32::MAX);
        self.merged.retain(|_, (last, _)| *last > self.row);
        self.bytes += self.grid.text.len() - start;
        self.grid.end_row(u64::from(self.row) + 1);
    }

    fn put_text(&mut self, position: (u32, u32), text: &str) -> Result<()> {
        limits::check_row(text.len()).map_err(|error| self.source.error(error))?;
        self.put(position, |cell| cell.push_str(text))
    }

    fn put(&mut self, (row, column): (u32, u32), write: impl FnOnce(&mut String)) -> Result<()> {
        if row != self.row {
            // Notes at the end, which have few cells, stay in one piece.
            let is_full = self.grid.open_cells() > 1
                && self.grid.text.len() > if self.done.is_empty() { HEAD_BYTES } else { PIECE_BYTES };
            self.end_row();
            self.row = row;
            if is_full || self.grid.text.len() > 2 * PIECE_BYTES {
                self.done.push(Arc::new(std::mem::take(&mut self.grid)));
            }
            self.row_start = self.grid.text.len();
        }
        let (source, start) = (self.source, self.grid.text.len());
        self.fill_merged(column);
        let blanks = (column as usize).checked_sub(self.grid.open_cells());
        let blanks = blanks
            .ok_or_else(|| source.error("the sheet's cells are out of order; save it again in Excel"))?;
        source.check_columns(column as usize + 1)?;
        self.grid.push_blanks(blanks);
        let cell_start = self.grid.text.len();
        write(&mut self.grid.text);
        if let Some(last_row) = self.merges.get(&(row, column)) {
            self.merged
                .insert(column, (*last_row, format!("{}{}", cell::MERGED, &self.grid.text[cell_start..])));
        }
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

pub type Workbook<'a> = Sheets<Cursor<&'a [u8]>>;
