//! Spells cells as delimited text, in which nothing of the users' runs as a formula.

use std::io::Write;

use rayon::prelude::*;

use crate::bits::kernel;
use crate::model::{Grid, Value, any_byte};

const FORMULA_STARTS: [char; 11] = ['=', '+', '-', '@', '＝', '＋', '－', '＠', '\t', '\r', '\n'];
/// A spreadsheet set to another separator splits a cell at these, whatever quotes stand around it.
const SEPARATORS: [char; 6] = [',', ';', '|', '\t', '\r', '\n'];
const ROWS_PER_TASK: usize = 8_192;

/// Lines of delimited text.
#[derive(Default)]
pub struct Lines {
    pub bytes: Vec<u8>,
    /// Cells that got a leading apostrophe.
    pub escaped: u64,
}

impl Lines {
    pub fn header(grid: &Grid, delimiter: u8) -> Self {
        let names = Vec::from_iter(grid.headers().map(Value::text));
        let mut lines = Self::default();
        lines.row(names.iter().map(Some), delimiter, Self::value);
        lines
    }

    /// The grid's rows, in order, in several pieces.
    pub fn rows(grid: &Grid, delimiter: u8) -> Vec<Self> {
        let pieces = (0..grid.rows().len()).into_par_iter().fold_chunks(
            ROWS_PER_TASK,
            Self::default,
            |mut lines, row| {
                lines.row(
                    grid.columns.iter().map(|column| column.cells[row].as_ref()),
                    delimiter,
                    Self::value,
                );
                lines
            },
        );
        pieces.collect()
    }

    pub fn row<Cell>(
        &mut self,
        cells: impl Iterator<Item = Option<Cell>>,
        delimiter: u8,
        write: impl Fn(&mut Self, Cell),
    ) {
        for (index, cell) in cells.enumerate() {
            if index > 0 {
                self.bytes.push(delimiter);
            }
            if let Some(cell) = cell {
                write(self, cell);
            }
        }
        self.bytes.push(b'\n');
    }

    fn value(&mut self, value: &Value) {
        match value {
            Value::Text(text) => self.text(text),
            figure => write!(self.bytes, "{figure}").expect("a vector takes any bytes"),
        }
    }

    #[inline]
    pub fn text(&mut self, text: &str) {
        // The rough test is the one that vectorises.
        let needs_quotes = any_byte(text, |byte| (byte <= b',') | (byte == b';') | (byte == b'|'))
            && text.bytes().any(is_special);
        if !needs_quotes && text.bytes().next().is_some_and(is_plain_start) {
            return self.bytes.extend_from_slice(text.as_bytes());
        }
        let guarded = |(part, runs)| [if runs { "'" } else { "" }, part];
        let guarded = String::from_iter(parts(text).flat_map(guarded));
        self.escaped += u64::from(guarded.len() > text.len());
        let quote = if needs_quotes { "\"" } else { "" };
        self.bytes.extend([quote, &guarded.replace('"', "\"\""), quote].concat().bytes());
    }
}

/// Whether a cell that holds it needs quotes. Semicolons and tabs split cells in some countries' spreadsheets.
#[inline(always)]
fn is_special(byte: u8) -> bool {
    (byte == b',')
        | (byte == b'|')
        | (byte == b';')
        | (byte == b'\t')
        | (byte == b'"')
        | (byte == b'\r')
        | (byte == b'\n')
}

kernel! {
    /// Whether `count` cells, each with a line end after it, can all stand as they are. Nearly always they can.
    pub fn are_plain(lines: &[u8], count: usize) -> bool {
        let Some((first, rest)) = lines.split_first() else { return true };
        // Each line end counts one, and anything that needs a closer look more.
        let mut weight = 0;
        for (before, bytes) in lines.chunks(4096).zip(rest.chunks(4096)) {
            let mut in_piece = 0_u16;
            for (before, byte) in before.iter().zip(bytes) {
                in_piece += u16::from(u8::from(is_special(*byte)) + u8::from((*before == b'\n') & !is_plain_start(*byte)));
            }
            weight += usize::from(in_piece);
        }
        is_plain_start(*first) && weight == count
    }
}

#[inline(always)]
fn is_plain_start(byte: u8) -> bool {
    (byte.wrapping_sub(b'0') < 10) | ((byte | 0x20).wrapping_sub(b'a') < 26)
}

/// The pieces that any separator could make of a cell, and whether each would run. Apostrophes that one already
/// starts with are looked past, so that [`unescaped`] is exact.
fn parts(text: &str) -> impl Iterator<Item = (&str, bool)> {
    let is_signed_number = text.strip_prefix(['+', '-']).is_some_and(|unsigned| {
        let (whole, fraction) = unsigned.split_once('.').unwrap_or((unsigned, "0"));
        [whole, fraction]
            .iter()
            .all(|digits| !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit()))
    });
    text.split_inclusive(SEPARATORS).enumerate().map(move |(index, part)| {
        let start = part.trim_start_matches(['\'', '"', ' ']);
        // After the first piece, a tab or a line end only ends an empty one.
        let is_empty = index > 0 && start.starts_with(SEPARATORS);
        (part, !is_signed_number && !is_empty && start.starts_with(FORMULA_STARTS))
    })
}

/// The text that a cell of an exported CSV file stands for.
pub fn unescaped(cell: &str) -> String {
    if cell.strip_prefix('\'').is_some_and(|rest| parts(rest).all(|(_, runs)| !runs)) {
        return cell.to_owned();
    }
    parts(cell).map(|(part, runs)| part.strip_prefix('\'').filter(|_| runs).unwrap_or(part)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn spelled(text: &str) -> String {
        let mut lines = Lines::default();
        lines.text(text);
        String::from_utf8(lines.bytes).unwrap()
    }

    #[test]
    fn formulas_get_an_apostrophe_that_comes_off_again() {
        for text in ["=1+1", "+1-800", "-", "-1e3", "@a", "＝1", "'=1", "'-5", " =1"] {
            assert_eq!(spelled(text), format!("'{text}"));
            assert_eq!(unescaped(&spelled(text)), text);
        }
        assert_eq!(spelled("=A(\"x\",1)"), "\"'=A(\"\"x\"\",1)\"");
    }

    #[test]
    fn no_piece_of_a_cell_runs_under_another_separator() {
        for (text, guarded) in
            [("x;=1;", "x;'=1;"), ("y\r\n@a|+b", "y\r\n'@a|'+b"), ("'a;'=1", "'a;''=1"), ("a, b", "a, b")]
        {
            assert_eq!(spelled(text), format!("\"{guarded}\""));
            assert_eq!(unescaped(guarded), text);
        }
        assert_eq!(spelled("x;\"=1"), "\"x;'\"\"=1\"");
    }

    #[test]
    fn one_odd_cell_among_many_is_noticed() {
        for at in 0..60 {
            let lines = |odd: &str| format!("{}{odd}\n{}", "u12\n".repeat(at), "Z9\n".repeat(59 - at));
            assert!(are_plain(lines("a-b").as_bytes(), 60));
            assert!(
                ["=1", "a,b", "a\nb", "a\"", "＝"].iter().all(|odd| !are_plain(lines(odd).as_bytes(), 60))
            );
        }
    }

    #[test]
    fn plain_signed_numbers_stay_as_they_are() {
        for text in ["-12.50", "+8613800138000", "a=b", "'a", "007"] {
            assert_eq!([spelled(text), unescaped(text)], [text; 2]);
        }
    }
}
