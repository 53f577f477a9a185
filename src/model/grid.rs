//! An answer laid out as a plain table, to be printed, copied or saved.

use super::{Decimal, Value};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Grid {
    /// All of the same length.
    pub columns: Vec<GridColumn>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct GridColumn {
    pub name: String,
    /// Counts are plain numbers in JSON, where decimals are strings.
    pub is_count: bool,
    pub cells: Vec<Option<Value>>,
}

impl Grid {
    pub fn values(mut self, name: impl Into<String>, cells: impl IntoIterator<Item = Option<Value>>) -> Self {
        self.columns.push(GridColumn { name: name.into(), is_count: false, cells: Vec::from_iter(cells) });
        self
    }

    pub fn texts<T: ToString>(self, name: impl Into<String>, cells: impl IntoIterator<Item = T>) -> Self {
        self.values(name, cells.into_iter().map(|cell| Some(Value::Text(cell.to_string()))))
    }

    pub fn numbers<T: Into<Option<Decimal>>>(
        self,
        name: impl Into<String>,
        cells: impl IntoIterator<Item = T>,
    ) -> Self {
        self.values(name, cells.into_iter().map(|cell| cell.into().map(Value::Number)))
    }

    pub fn counts<T: Into<Option<u64>>>(
        mut self,
        name: impl Into<String>,
        cells: impl IntoIterator<Item = T>,
    ) -> Self {
        let cells = cells.into_iter().map(|cell| cell.into().map(Value::number)).collect();
        self.columns.push(GridColumn { name: name.into(), is_count: true, cells });
        self
    }

    pub fn headers(&self) -> impl Iterator<Item = &str> {
        self.columns.iter().map(|column| column.name.as_str())
    }

    pub fn rows(&self) -> impl ExactSizeIterator<Item = impl Iterator<Item = Option<&Value>>> {
        let len = self.columns.first().map_or(0, |column| column.cells.len());
        (0..len).map(|row| self.columns.iter().map(move |column| column.cells[row].as_ref()))
    }
}
