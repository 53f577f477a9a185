//! The rows of a piece that are data: no titles, blank lines, repeated headers, totals or notes.

use std::sync::Arc;

use super::grid::{RawCells, Row};
use super::looks::{is_date, is_figure, is_rule};
use super::piece::{File, Piece};
use super::sheet::{Content, Format, Layout};
use super::{Grid, database, json};
use crate::import::terms::{Choices, Question, Step, quoted, refuse};
use crate::import::{cell, names};
use crate::model::{Progress, same_name};

const TOTALS: &str = "total|totals|grand total|subtotal|sub total|sum|average|summe|gesamt|gesamtsumme|totaal|totale|\
    total général|合计|总计|小计|汇总|平均|合計";
const MOST_NOTES: usize = 40;

pub struct Body<'a> {
    pub file: &'a File,
    /// Which of the files being read.
    pub index: usize,
    grid: Arc<Grid>,
    rows: Vec<Row>,
    /// The sheet's row of given cells, once for each of `rows`.
    given_rows: Vec<Row>,
    /// The line and text of each row that was left out as a total or a note.
    pub left_out: Vec<(u64, String)>,
}

impl<'a> Body<'a> {
    pub(super) fn new(file: &'a File, piece: Piece) -> Step<Self> {
        let mut body = Self::of_own_cells(file, piece)?;
        if let Some(row) = file.sheet.given.rows.first().filter(|row| row.len > 0) {
            body.given_rows = vec![*row; body.len()];
        }
        Ok(body)
    }

    fn of_own_cells(file: &'a File, piece: Piece) -> Step<Self> {
        let sheet = &*file.sheet;
        let grid = match (piece.content, &sheet.format) {
            (Content::Cells(grid), _) => grid,
            (Content::Text(text, line), Format::Text(_, dialect)) => Arc::new(dialect.split(text, line)),
            (Content::Text(text, line), Format::Database) => Arc::new(database::split(text, line)),
            (Content::Text(text, line), _) => Arc::new(json::split(&file.source, sheet, &text, line)?),
        };
        let (rows, given_rows, left_out) = Default::default();
        let mut body = Self { file, index: piece.file, grid: grid.clone(), rows, given_rows, left_out };
        let mut rows = &grid.rows[grid.rows.partition_point(|row| row.line < sheet.first_line)..];
        // In a list, any line at all may be a uid.
        let is_list = sheet.width == 1 && rows.iter().all(|row| row.len <= 1);
        if is_list || !sheet.can_lack_header() {
            body.rows = rows.to_vec();
            body.rows.retain(|row| !is_list || !cell::text(grid.cell(*row, 0)).is_empty());
            return Ok(body);
        }
        let notes;
        (rows, notes) = rows.split_at(if piece.is_last { body.notes_start(rows) } else { rows.len() });
        body.rows.reserve(rows.len());
        let unnamed: Vec<usize> =
            (0..sheet.width).filter(|at| sheet.positions.binary_search(at).is_err()).collect();
        let lead = sheet.positions.first().copied().unwrap_or(0);
        let heading = sheet.header.get(lead).map_or("", String::as_str);
        let heading_ends_in_digit = heading.ends_with(|c: char| c.is_ascii_digit());
        let first_cells = grid.raw_cells(rows, lead);
        for (at, &row) in rows.iter().enumerate() {
            // Nearly every row is told for data by its first cell, which ends in a digit where no total does.
            let ends_in_digit =
                first_cells.get(at).0.last().is_some_and(u8::is_ascii_digit) && !heading_ends_in_digit;
            let is_special = |first: &str| {
                is_rule(first) || is_total_word(first) || subtotal_of(first).is_some() || first == heading
            };
            let is_usual = row.len as usize == sheet.width
                && (ends_in_digit || !is_special(cell::text(grid.cell(row, lead))))
                && unnamed.iter().all(|at| cell::text(grid.cell(row, *at)).is_empty());
            if is_usual || body.admits(row, &unnamed)? {
                body.rows.push(row);
            }
        }
        notes.iter().for_each(|row| body.leave_out(*row));
        Ok(body)
    }

    pub fn len(&self) -> usize {
        self.rows.len()
    }

    /// The grid and the rows that have a column, and its position in them.
    #[inline(always)]
    fn column(&self, column: usize) -> (&Grid, &[Row], usize) {
        let sheet = &*self.file.sheet;
        match sheet.positions.get(column) {
            Some(position) => (&self.grid, &self.rows, *position),
            None => (&sheet.given, &self.given_rows, column - sheet.positions.len()),
        }
    }

    /// The cells of one of the sheet's named columns.
    #[inline(always)]
    pub fn cells(&self, column: usize) -> impl ExactSizeIterator<Item = &str> {
        let (grid, rows, position) = self.column(column);
        rows.iter().map(move |row| grid.cell(*row, position))
    }

    pub fn raw_cells(&self, column: usize) -> RawCells<'_> {
        let (grid, rows, position) = self.column(column);
        grid.raw_cells(rows, position)
    }

    #[inline(always)]
    pub fn cell(&self, row: usize, column: usize) -> &str {
        let (grid, rows, position) = self.column(column);
        grid.cell(rows[row], position)
    }

    /// The file, line, column and text of a cell.
    pub fn place(&self, row: usize, column: usize) -> String {
        let name = &self.file.sheet.names[column];
        format!("{}, column {name}: {}", self.line(self.rows[row]), quoted(self.cell(row, column).trim()))
    }

    pub fn line_number(&self, row: usize) -> u64 {
        self.rows[row].line
    }

    pub fn destroyed_id(&self, row: usize, column: usize) -> Question {
        Question::new(format!(
            "{} is an id that a spreadsheet has rounded, so its last digits are lost. \
             Export the file again, and import it without saving it in Excel.",
            self.place(row, column)
        ))
    }

    fn line(&self, row: Row) -> String {
        let is_text = matches!(self.file.sheet.format, Format::Text(..) | Format::Json(_, Layout::Lines));
        format!("{}, {} {}", self.file.source.name, if is_text { "line" } else { "row" }, row.line)
    }

    fn filled(&self, row: Row) -> Vec<&str> {
        self.grid.cells(row).map(cell::text).filter(|cell| !cell.is_empty()).collect()
    }

    fn leave_out(&mut self, row: Row) {
        let filled = self.filled(row);
        if !filled.iter().all(|cell| is_rule(cell)) {
            self.left_out.push((row.line, filled.join(" ")));
        }
    }

    fn is_total(&self, filled: &[&str]) -> bool {
        let is_sum = |cell: &&str| {
            let is_count = cell.split_once(' ').is_some_and(|(count, _)| is_figure(count));
            cell::is_null(cell) || ((is_figure(cell) || is_count) && !is_date(cell))
        };
        let [label, sums @ ..] = filled else { return false };
        // "Total sales" may be a customer's name, but not on a row that has nothing else but sums.
        let is_phrase = filled.len() < self.file.sheet.positions.len()
            && (label.split(' ').any(|word| word.eq_ignore_ascii_case("total"))
                || subtotal_of(label).is_some());
        (is_total_word(label) || is_phrase) && sums.iter().all(is_sum) && self.file.sheet.positions.len() > 1
    }

    /// Whether the rows above can be a subtotal's group: a period, or a value of theirs. "Colgate Total" is neither.
    fn has_just_ended(&self, group: &str) -> bool {
        let month = group.split(' ').next().unwrap_or(group);
        is_figure(group.trim_start_matches(['Q', 'W']))
            || is_date(group)
            || is_date(&format!("1 {month} 2000"))
            || self.rows.last().is_none_or(|above| self.filled(*above).contains(&group))
    }

    /// Whether an unusual row is data. One with the wrong number of cells stops the import.
    fn admits(&mut self, row: Row, unnamed: &[usize]) -> Step<bool> {
        let sheet = &*self.file.sheet;
        let filled = self.filled(row);
        let headings = sheet.header.iter().filter(|heading| !heading.is_empty());
        if filled.iter().all(|cell| is_rule(cell)) || filled.iter().eq(headings) {
            return Ok(false);
        }
        let is_label = is_total_word(filled[0])
            || subtotal_of(filled[0]).is_some_and(|group| self.has_just_ended(group));
        if filled.len() < sheet.positions.len() && is_label && self.is_total(&filled) {
            self.leave_out(row);
            return Ok(false);
        }
        let mut outside = unnamed.iter().copied().chain(sheet.width..row.len as usize);
        if let Some(extra) =
            outside.find_map(|at| Some(cell::text(self.grid.cell(row, at))).filter(|cell| !cell.is_empty()))
        {
            return refuse(format!(
                "{}: {} stands under no heading, so the row has more cells than the header's {}. \
                 A cell that holds the delimiter must be in quotes.",
                self.line(row),
                quoted(extra),
                sheet.positions.len()
            ));
        }
        let needed = sheet.positions.last().map_or(0, |last| last + 1);
        if (row.len as usize) < needed
            && matches!(sheet.format, Format::Text(..))
            && !self.file.pad_short_rows
        {
            let text = format!(
                "{} has {} of the header's {needed} cells: {}. The file may be cut short, or a cell may be missing.",
                self.line(row),
                row.len,
                quoted(&filled.join(", "))
            );
            let pad = |choices: &mut Choices| choices.answers.pad_short_rows = true;
            return Err(Question::new(text)
                .answer("Read the missing last cells as blank", "--pad-short-rows", pad)
                .into());
        }
        Ok(true)
    }

    /// Whether a row names the totals that stand on the row under it, as at the end of a bill.
    fn heads_sums(&self, rows: &[Row], at: usize) -> bool {
        let (labels, sums) = (self.filled(rows[at]), rows.get(at + 1).map(|row| self.filled(*row)));
        let is_label = |cell: &&str| !is_figure(cell) && names::has(cell, "total sum 总 合计");
        (2..self.file.sheet.positions.len()).contains(&labels.len())
            && labels.iter().all(is_label)
            && sums.is_some_and(|sums| sums.len() == labels.len() && sums.into_iter().all(is_figure))
    }

    /// Where the totals and notes at the end of the file begin.
    fn notes_start(&self, rows: &[Row]) -> usize {
        let sheet = &*self.file.sheet;
        let mut start = rows.len();
        let filled_rows = rows.iter().enumerate().rev().filter(|(_, row)| !self.filled(**row).is_empty());
        for (at, &row) in filled_rows.take(MOST_NOTES) {
            let filled = self.filled(row);
            let is_prose = |cell: &str| {
                !is_figure(cell)
                    && (cell.contains([' ', ':', '：', '，', '。']) || cell.starts_with(['#', '*']))
            };
            // After a blank line, with nothing between but more notes.
            let sparse =
                (1..=at).rev().take(MOST_NOTES).take_while(|at| self.filled(rows[*at]).len() <= filled.len());
            let is_after_blank =
                |at: usize| rows[at - 1].line + 1 < rows[at].line || self.filled(rows[at - 1]).is_empty();
            let is_apart = sparse.into_iter().any(is_after_blank);
            let is_short = (row.len as usize) < sheet.width && matches!(sheet.format, Format::Text(..));
            let is_label = filled[0].ends_with([':', '：']) || filled[0].starts_with("# ");
            let is_sentence = filled[0].split(' ').count() > 3 || filled[0].contains([':', '：', '。']);
            // What the rows some way above hold where this one has its only cell.
            let position = self.grid.cells(row).position(|cell| !cell::text(cell).is_empty()).unwrap_or(0);
            let full_rows = rows[..at].iter().rev().take(200).filter(|row| self.filled(**row).len() > 1);
            let above: Vec<&str> = full_rows.map(|row| cell::text(self.grid.cell(*row, position))).collect();
            let has_digit = |cell: &str| cell.contains(|c: char| c.is_ascii_digit());
            let is_unlike = above.len() > 1
                && if is_prose(filled[0]) {
                    above.iter().all(|cell| !is_prose(cell) && !cell.is_empty())
                } else {
                    is_short
                        && !has_digit(filled[0])
                        && filled[0].chars().count() > 3
                        && above.iter().all(|cell| has_digit(cell))
                };
            let mut earlier = rows[..at].iter().rev().take(MOST_NOTES).map(|row| self.filled(*row));
            let is_under_total =
                earlier.find(|filled| filled.len() > 1).is_some_and(|filled| self.is_total(&filled));
            let is_note = sheet.positions.len() > 1
                && match filled.len() {
                    1 if is_unlike || (is_under_total && is_prose(filled[0])) => true,
                    _ if !is_prose(filled[0]) => false,
                    1 => is_short || is_apart || (is_sentence && !above.iter().any(|cell| is_prose(cell))),
                    count => {
                        (is_label && count <= 2) || (is_short && (is_apart || is_sentence) && count <= 3)
                    }
                };
            let is_summary = self.heads_sums(rows, at) || (at > 0 && self.heads_sums(rows, at - 1));
            if !(is_note || is_summary || self.is_total(&filled) || filled.iter().all(|cell| is_rule(cell))) {
                break;
            }
            start = at;
        }
        start
    }
}

/// The "March" of "March Total", which is how Excel labels a subtotal.
fn subtotal_of(cell: &str) -> Option<&str> {
    [" Total", " total", " TOTAL", " Ergebnis", " 汇总", " 集計"]
        .iter()
        .find_map(|end| cell.strip_suffix(end))
}

fn is_total_word(cell: &str) -> bool {
    if !matches!(cell.as_bytes(), [b'T' | b't' | b'S' | b's' | b'G' | b'g' | b'A' | 0xe5 | 0xe6, ..]) {
        return false;
    }
    let word = cell.split(['(', '（', ':', '：']).next().unwrap_or(cell).trim_end();
    TOTALS.split('|').any(|total| same_name(total, word))
}

impl File {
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
