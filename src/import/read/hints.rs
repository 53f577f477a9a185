//! Merged cells and formulas without results each take another pass over a sheet. A look at the bytes of
//! the workbook tells whether one is needed.

use std::io::{Cursor, Read};

use calamine::{DataRef, Xlsx, XlsxError, XlsxFormulaMetadata};
use memchr::memmem;

use crate::import::source::Source;
use crate::model::Result;

const CHUNK_BYTES: u64 = 256 << 10;
/// More than any of the signs has, so that none is cut in two.
const OVERLAP: usize = 16;
/// How a formula ends that has no value after it.
const NO_RESULT: [&str; 6] = ["f></", "f><v/", "f><v /", "f><v></", "f>\n", "f>\r"];

#[derive(Clone, Copy, Default)]
pub struct Hints {
    pub has_merged_cells: bool,
    pub may_lack_results: bool,
}

impl Hints {
    pub fn of(source: &Source, workbook: &[u8]) -> Result<Self> {
        let mut archive = source.archive(Cursor::new(workbook))?;
        let (mut hints, mut leaves_it_to_excel, mut has_zero_results) = (Self::default(), false, false);
        for index in 0..archive.len() {
            let Ok(mut part) = archive.by_index(index) else { continue };
            if !part.name().is_ok_and(|name| name.starts_with("xl/work") && name.ends_with(".xml")) {
                continue;
            }
            let mut chunk = Vec::new();
            while part.by_ref().take(CHUNK_BYTES).read_to_end(&mut chunk).is_ok_and(|count| count > 0) {
                let has = |sign: &str| memmem::find(&chunk, sign.as_bytes()).is_some();
                hints.has_merged_cells |= has("mergeCell ");
                leaves_it_to_excel |= has("fullCalcOnLoad");
                if has("f>") {
                    hints.may_lack_results |= NO_RESULT.into_iter().any(has);
                    has_zero_results |= has("f><v>0<");
                }
                chunk.drain(..chunk.len().saturating_sub(OVERLAP));
            }
        }
        hints.may_lack_results |= leaves_it_to_excel && has_zero_results;
        Ok(hints)
    }
}

/// The formulas that have no stored result, in order. A column's total is no loss, and is not among them.
pub fn uncalculated(workbook: &mut Xlsx<Cursor<&[u8]>>, name: &str) -> Result<Vec<Position>, XlsxError> {
    let mut cells = workbook.worksheet_cells_reader(name)?;
    let (mut found, mut zeros, mut has_results) = (Vec::new(), Vec::new(), false);
    while let Some(cell) = cells.next_cell_with_formula_metadata()? {
        let Some(formula) = cell.formula else { continue };
        match cell.value {
            _ if is_column_total(&formula, cell.pos) => {}
            DataRef::Empty => found.push(cell.pos),
            DataRef::Float(0.0) => zeros.push(cell.pos),
            _ => has_results = true,
        }
    }
    // Some libraries write 0 for every result.
    found.extend(zeros.into_iter().filter(|_| !has_results));
    found.sort_unstable();
    Ok(found)
}

/// `SUM(F2:F25)`, but not the `SUM(D5:E5)` of row 5.
fn is_column_total(formula: &XlsxFormulaMetadata, (row, _): Position) -> bool {
    let XlsxFormulaMetadata::Normal { formula } = formula else { return false };
    let mut numbers = formula.split(|c: char| !c.is_ascii_digit());
    ["SUM(", "SUBTOTAL(", "AVERAGE("].iter().any(|start| formula.starts_with(start))
        && !numbers.any(|number| number.parse() == Ok(row + 1))
}

/// A row and a column, from 0.
pub type Position = (u32, u32);
