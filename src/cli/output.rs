//! What a command prints: JSON for scripts, or lines and tables for people.

use std::io::{ErrorKind, Write};

use comfy_table::{CellAlignment, Table};

use crate::model::{Error, Result};

pub struct Output {
    json: serde_json::Value,
    /// Made only when wanted, since laying out a table takes longer than most questions.
    text: Box<dyn FnOnce() -> String>,
}

impl Output {
    pub fn new(json: serde_json::Value, text: impl FnOnce() -> String + 'static) -> Self {
        Self { json, text: Box::new(text) }
    }

    pub fn render(self, as_json: bool) -> String {
        if as_json { self.json.to_string() } else { (self.text)() }
    }
}

/// Columns from `first_figure` on are aligned to the right.
pub fn table(header: &[&str], first_figure: usize, rows: impl IntoIterator<Item = Vec<String>>) -> String {
    let mut table = Table::new();
    table.load_style(comfy_table::presets::NOTHING).set_header(header);
    for row in rows {
        // A control character in a cell must not reach the terminal as one.
        table.add_row(row.iter().map(|cell| cell.replace(char::is_control, " ")));
    }
    for (index, column) in table.column_iter_mut().enumerate() {
        column.set_padding((0, 2));
        column.set_cell_alignment(if index < first_figure {
            CellAlignment::Left
        } else {
            CellAlignment::Right
        });
    }
    table.trim_fmt()
}

/// Writes and flushes a line. A reader that has left is no error.
pub fn print(line: &str) -> Result<()> {
    let mut out = std::io::stdout().lock();
    match writeln!(out, "{line}").and_then(|()| out.flush()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(Error::invalid(format!("cannot print: {error}")))
        }
        _ => Ok(()),
    }
}
