//! Tables as aligned text. All their rows are measured first, so that they can be written a batch at a time.

use unicode_width::UnicodeWidthStr;

use crate::model::{Grid, Value};
use crate::words;

const GAP: usize = 2;

/// Each column's width, and whether it holds only figures, which are aligned to the right.
#[derive(Default)]
pub struct Layout(Vec<(usize, bool)>);

/// A control character in a cell must not reach the terminal as one.
fn harmless(cell: String) -> String {
    if cell.contains(char::is_control) { cell.replace(char::is_control, " ") } else { cell }
}

fn shown(cell: Option<&Value>) -> String {
    harmless(match cell {
        Some(Value::Number(number)) => words::number(*number),
        _ => cell.map(Value::to_string).unwrap_or_default(),
    })
}

impl Layout {
    pub fn of(grid: &Grid) -> Self {
        let columns = grid.columns.iter().map(|column| {
            let widths = column.cells.iter().map(|cell| shown(cell.as_ref()).width());
            let has_figures = column.cells.iter().flatten().all(|cell| cell.as_number().is_some());
            (widths.fold(column.name.width().max(1), usize::max), has_figures)
        });
        Self(columns.collect())
    }

    /// One that suits the rows of both.
    pub fn joined(mut self, other: Self) -> Self {
        self.0.resize(self.0.len().max(other.0.len()), (0, true));
        self.0.iter_mut().zip(other.0).for_each(|(own, other)| *own = (own.0.max(other.0), own.1 && other.1));
        self
    }

    pub fn header(&self, grid: &Grid) -> String {
        let mut text = String::new();
        self.write_row(&mut text, grid.headers().map(|name| harmless(name.to_owned())));
        text
    }

    /// Each with a line end before it.
    pub fn rows(&self, grid: &Grid) -> String {
        let mut text = String::new();
        for row in grid.rows() {
            text.push('\n');
            self.write_row(&mut text, row.map(shown));
        }
        text
    }

    fn write_row(&self, text: &mut String, cells: impl Iterator<Item = String>) {
        let start = text.len();
        for (cell, &(width, has_figures)) in cells.zip(&self.0) {
            let room = width.saturating_sub(cell.width());
            let before = if has_figures { room } else { 0 };
            text.extend(std::iter::repeat_n(' ', before));
            text.push_str(&cell);
            text.extend(std::iter::repeat_n(' ', room - before + GAP));
        }
        text.truncate(start + text[start..].trim_end().len());
    }
}

pub fn grid_text(grid: &Grid) -> String {
    let layout = Layout::of(grid);
    layout.header(grid) + &layout.rows(grid)
}

/// Columns from `first_figure` on are aligned to the right.
pub fn table(header: &[&str], first_figure: usize, rows: impl IntoIterator<Item = Vec<String>>) -> String {
    let (rows, mut grid) = (Vec::from_iter(rows), Grid::default());
    for (index, name) in header.iter().enumerate() {
        grid = grid.values(*name, rows.iter().map(|row| row.get(index).map(Value::text)));
    }
    let mut layout = Layout::of(&grid);
    layout.0.iter_mut().enumerate().for_each(|(index, column)| column.1 = index >= first_figure);
    layout.header(&grid) + &layout.rows(&grid)
}
