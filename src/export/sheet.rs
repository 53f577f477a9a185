//! The one writer of tables: CSV, xlsx and text for the clipboard.

use std::io::{self, Seek};

use rust_xlsxwriter::{ExcelDateTime, Format as CellFormat, Workbook, Worksheet, XlsxError};

use super::cells::Lines;
use super::{Format, Staged};
use crate::contact::Cleared;
use crate::model::{Grid, Value, limits::MAX_SCALE};

const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();
/// The header among them.
pub const SHEET_ROWS: u32 = 1_048_576;
/// A spreadsheet keeps 15 digits of a number.
const FIRST_INEXACT: u128 = 1_000_000_000_000_000;

/// Cells with tabs between them, which paste into a spreadsheet.
pub fn clipboard_text(table: &Cleared) -> String {
    let grid = table.grid();
    let pieces = std::iter::once(Lines::header(grid, b'\t')).chain(Lines::rows(grid, b'\t'));
    pieces.map(|lines| String::from_utf8_lossy(&lines.bytes).into_owned()).collect()
}

/// As xlsx, or else as CSV. Gives the number of cells that got an apostrophe.
pub fn write_grid(table: &Cleared, format: Format, file: &mut Staged) -> io::Result<u64> {
    let mut sheet = Sheet::new(format, table.grid(), file)?;
    sheet.add(table)?;
    sheet.finish()
}

/// Takes a table's rows a batch at a time.
pub enum Sheet<'a> {
    Csv(Csv<'a>),
    Xlsx(Box<Xlsx>, &'a mut Staged),
}

impl<'a> Sheet<'a> {
    /// `first_rows` gives the headers and the widths, and is not yet written.
    pub fn new(format: Format, first_rows: &Grid, file: &'a mut Staged) -> io::Result<Self> {
        if format == Format::Xlsx {
            return Ok(Self::Xlsx(Box::new(Xlsx::new(first_rows).map_err(io::Error::other)?), file));
        }
        Csv::new(first_rows, file).map(Self::Csv)
    }

    pub fn add(&mut self, rows: &Cleared) -> io::Result<()> {
        let rows = rows.grid();
        match self {
            Self::Csv(csv) => Lines::rows(rows, b',').iter().try_for_each(|lines| csv.add(lines)),
            Self::Xlsx(xlsx, _) => xlsx.add(rows).map_err(io::Error::other),
        }
    }

    pub fn finish(self) -> io::Result<u64> {
        match self {
            Self::Csv(csv) => Ok(csv.escaped),
            Self::Xlsx(mut xlsx, staged) => {
                xlsx.workbook.save_to_writer(staged.file()?).map(|()| 0).map_err(io::Error::other)
            }
        }
    }
}

pub struct Csv<'a> {
    file: &'a mut Staged,
    is_marked: bool,
    pub escaped: u64,
}

impl<'a> Csv<'a> {
    /// Writes the grid's headers.
    pub fn new(grid: &Grid, file: &'a mut Staged) -> io::Result<Self> {
        let mut csv = Self { file, is_marked: false, escaped: 0 };
        csv.add(&Lines::header(grid, b',')).map(|()| csv)
    }

    pub fn add(&mut self, lines: &Lines) -> io::Result<()> {
        // Excel needs the mark to read UTF-8, and other tools trip on it, so plain ASCII gets none.
        if !self.is_marked && !lines.bytes.is_ascii() {
            let mut marked = self.file.sibling()?;
            marked.append(BYTE_ORDER_MARK)?;
            self.file.file()?.rewind()?;
            io::copy(self.file.file()?, marked.file()?)?;
            (*self.file, self.is_marked) = (marked, true);
        }
        self.escaped += lines.escaped;
        self.file.append(&lines.bytes)
    }
}

pub struct Xlsx {
    workbook: Workbook,
    /// Each column's header and width.
    columns: Vec<(String, usize)>,
    sheets: usize,
    next_row: u32,
    styles: Styles,
}

struct Styles {
    date: CellFormat,
    /// By the number of decimals.
    numbers: Vec<CellFormat>,
}

impl Xlsx {
    fn new(first_rows: &Grid) -> Result<Self, XlsxError> {
        let columns = first_rows.columns.iter().map(|column| {
            let widths = column.cells.iter().take(100).flatten().map(|cell| cell.to_string().len());
            (column.name.clone(), widths.fold(column.name.len(), usize::max).clamp(10, 50) + 2)
        });
        let number = |scale: u8| {
            CellFormat::new().set_num_format(format!("0.{}", "0".repeat(scale.into())).trim_end_matches('.'))
        };
        let styles = Styles {
            date: CellFormat::new().set_num_format("yyyy-mm-dd"),
            numbers: (0..=MAX_SCALE).map(number).collect(),
        };
        let mut xlsx =
            Self { workbook: Workbook::new(), columns: columns.collect(), sheets: 0, next_row: 0, styles };
        xlsx.add_sheet().map(|()| xlsx)
    }

    fn add_sheet(&mut self) -> Result<(), XlsxError> {
        let sheet = self.workbook.add_worksheet_with_constant_memory()?.set_freeze_panes(1, 0)?;
        let bold = CellFormat::new().set_bold();
        for (column, (name, width)) in (0..=u16::MAX).zip(&self.columns) {
            sheet
                .set_column_width(column, *width as f64)?
                .write_string_with_format(0, column, name, &bold)?;
        }
        (self.sheets, self.next_row) = (self.sheets + 1, 1);
        Ok(())
    }

    fn add(&mut self, rows: &Grid) -> Result<(), XlsxError> {
        for row in rows.rows() {
            if self.next_row == SHEET_ROWS {
                self.add_sheet()?;
            }
            let sheet = self.workbook.worksheet_from_index(self.sheets - 1)?;
            for (column, cell) in (0..=u16::MAX).zip(row) {
                if let Some(cell) = cell {
                    self.styles.write(sheet, self.next_row, column, cell)?;
                }
            }
            self.next_row += 1;
        }
        Ok(())
    }
}

impl Styles {
    fn write(&self, sheet: &mut Worksheet, row: u32, column: u16, cell: &Value) -> Result<(), XlsxError> {
        let format = match cell {
            Value::Day(_) => &self.date,
            Value::Number(number) => &self.numbers[usize::from(number.scale().min(MAX_SCALE))],
            Value::Text(text) => return sheet.write_string(row, column, text).map(drop),
        };
        write_cell(sheet, (row, column), cell, format)
    }
}

/// What a spreadsheet cannot hold exactly goes in as text.
pub fn write_cell(
    sheet: &mut Worksheet,
    (row, column): (u32, u16),
    cell: &Value,
    format: &CellFormat,
) -> Result<(), XlsxError> {
    let date = cell.as_day().map(|day| day.date()).and_then(|date| {
        ExcelDateTime::from_ymd(date.year().try_into().ok()?, date.month() as u8, date.day() as u8).ok()
    });
    match (cell, date) {
        (_, Some(date)) => sheet.write_datetime_with_format(row, column, date, format),
        (Value::Number(number), _) if number.trimmed(0).units().unsigned_abs() < FIRST_INEXACT => {
            sheet.write_number_with_format(row, column, number.trimmed(0).to_f64(), format)
        }
        _ => sheet.write_string_with_format(row, column, cell.to_string(), format),
    }
    .map(drop)
}
