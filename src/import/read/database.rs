//! Rows from a database. They come as text, so that one set of rules reads them and files.

use super::Grid;
use super::sheet::{Content, Format, Sheet, Sink};
use crate::import::terms::Step;
use crate::model::Progress;
use crate::warehouse::{Fetch, tsv};

pub fn open(fetch: &Fetch) -> Sheet {
    Sheet::named(
        Format::Database,
        fetch.origin.upstream.columns.iter().map(|(name, _)| name.clone()).collect(),
    )
}

pub fn stream(fetch: &Fetch, progress: &Progress, sink: Sink) -> Step<()> {
    let mut row = 1;
    for index in 0.. {
        let (text, is_last) = fetch.piece(index, progress)?;
        let rows = memchr::memchr_iter(b'\n', text.as_bytes()).count() as u64;
        progress.advance(text.len() as u64);
        if !sink(Content::Text(text, row), is_last)? || is_last {
            break;
        }
        row += rows;
    }
    Ok(())
}

pub fn split(text: String, first_row: u64) -> Grid {
    if !tsv::has_escapes(&text) {
        return Grid::unquoted(text, b'\t', first_row);
    }
    let mut grid = Grid::default();
    for (row, number) in text.split_terminator('\n').zip(first_row..) {
        tsv::cells(row).for_each(|cell| grid.push_cell(&cell));
        grid.end_row(number);
    }
    grid
}
