//! What parts the cells of a text file.

use super::Grid;
use super::aligned::Alignment;
use crate::import::terms::{Step, refuse};
use crate::import::{cell, names};
use crate::model::limits::MAX_COLUMNS;

/// Parts nothing: each line is one cell.
const NO_DELIMITER: u8 = 0x1f;
const LINES_TRIED: usize = 200;
/// Nobody aligns lines of more bytes than this.
const WIDEST_ALIGNED: usize = 32 << 10;

pub enum Dialect {
    Delimited(u8),
    /// Padded with spaces.
    Aligned(Alignment),
    /// A JSON object a line.
    Lines,
}

impl Dialect {
    /// The one under which most lines have the same number of cells. Titles and notes are outvoted.
    pub fn of(head: &str, chosen: Option<char>) -> Step<Self> {
        let declared = head.trim_start_matches('"').strip_prefix("sep=").and_then(|rest| rest.chars().next());
        let lines = head.split_inclusive(['\n', '\r']).filter(|line| !line.trim().is_empty());
        let head: String = lines.take(LINES_TRIED).collect();
        let aligned = || Self::Aligned(Alignment::of(&head));
        match chosen.or(declared) {
            Some(' ') => return Ok(aligned()),
            Some(delimiter) if delimiter.is_ascii() && !"\"\r\n".contains(delimiter) => {
                return Ok(Self::Delimited(delimiter as u8));
            }
            Some(other) => {
                return refuse(format!("{other:?} cannot part cells; use a comma, semicolon, tab or bar"));
            }
            None => {}
        }
        // Among equals the last wins: a comma is the likeliest to stand inside cells.
        let candidates = [b',', b'|', b';', b'\t'].map(Self::Delimited);
        let can_be_aligned = head.split(['\n', '\r']).all(|line| line.len() <= WIDEST_ALIGNED);
        let scored = can_be_aligned
            .then(aligned)
            .into_iter()
            .chain(candidates)
            .filter_map(|dialect| Some((dialect.fit(&head)?, dialect)));
        Ok(scored.max_by_key(|(fit, _)| *fit).map_or(Self::Delimited(NO_DELIMITER), |(_, dialect)| dialect))
    }

    /// Higher is better; `None` where it gives no table.
    fn fit(&self, head: &str) -> Option<(bool, usize)> {
        let grid = self.split(head.to_owned(), 1);
        let is_filled = |row: &&super::grid::Row| grid.cells(**row).any(|cell| !cell::text(cell).is_empty());
        let rows: Vec<_> = grid.rows.iter().filter(is_filled).collect();
        let with_width = |width: u32| rows.iter().filter(|row| row.len == width).count();
        let width = rows
            .iter()
            .map(|row| row.len)
            .filter(|len| *len > 1)
            .max_by_key(|len| (with_width(*len), *len))?;
        let mut wide = rows.iter().filter(|row| row.len > 1).take(40);
        let has_header =
            wide.any(|row| grid.cells(**row).take(MAX_COLUMNS).any(|name| names::is_known(cell::text(name))));
        let agreeing = with_width(width);
        let is_list = rows[0].len == 1 && names::is_heading(cell::text(grid.cell(*rows[0], 0)));
        let is_table = match self {
            Self::Aligned(_) => agreeing * 4 >= rows.len() * 3 && (has_header || head.contains("  ")),
            _ => agreeing * 2 > rows.len(),
        };
        let is_spaced = matches!(self, Self::Aligned(_));
        ((has_header && !is_spaced) || (is_table && (has_header || !is_list)))
            .then_some((has_header, agreeing))
    }

    pub fn split(&self, text: String, first_line: u64) -> Grid {
        match self {
            Self::Delimited(delimiter) => Grid::delimited(text, *delimiter, first_line),
            Self::Aligned(alignment) => alignment.split(&text, first_line),
            Self::Lines => Grid::default(),
        }
    }

    /// The delimiter, where cells can be in quotes.
    pub fn quoted_between(&self) -> Option<u8> {
        if let Self::Delimited(delimiter) = self { Some(*delimiter) } else { None }
    }

    pub fn delimiter(&self) -> char {
        match self.quoted_between() {
            Some(NO_DELIMITER) => ',',
            delimiter => delimiter.unwrap_or(b' ').into(),
        }
    }
}
