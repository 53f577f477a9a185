//! A table that may have millions of rows, which are spelled out as they are printed.

use std::io::{self, Write};
use std::ops::Range;

use rayon::prelude::*;

use super::layout::Layout;
use crate::model::{Error, Grid, Result};

/// The rows that are spelled out together.
const BATCH: usize = 4096;

pub struct LongTable {
    pub key: String,
    pub rows: usize,
    /// Some rows as a list in JSON.
    pub json: Batch<serde_json::Result<String>>,
    pub grid: Batch<Grid>,
}

type Batch<T> = Box<dyn Fn(Range<usize>) -> Result<T> + Send + Sync>;

impl LongTable {
    fn batches(&self) -> Vec<Range<usize>> {
        (0..self.rows).step_by(BATCH).map(|first| first..self.rows.min(first + BATCH)).collect()
    }

    /// In JSON, as one field of an object.
    pub fn write(&self, out: &mut dyn Write, as_json: bool) -> io::Result<()> {
        if as_json {
            write!(out, "{}:[", serde_json::to_string(&self.key)?)?;
            self.write_batches(out, |rows| {
                let (comma, list) = (if rows.start == 0 { "" } else { "," }, (self.json)(rows)?);
                list.map(|list| [comma, &list[1..list.len() - 1]].concat())
                    .map_err(|error| Error::invalid(error.to_string()))
            })?;
            return write!(out, "]");
        }
        let header = (self.grid)(0..0).map_err(io::Error::other)?;
        let layouts = self.batches().into_par_iter().map(|rows| Ok(Layout::of(&(self.grid)(rows)?)));
        let layouts: Vec<Layout> = layouts.collect::<Result<_>>().map_err(io::Error::other)?;
        let layout = layouts.into_iter().fold(Layout::of(&header), Layout::joined);
        write!(out, "{}", layout.header(&header))?;
        self.write_batches(out, |rows| Ok(layout.rows(&(self.grid)(rows)?)))
    }

    fn write_batches(
        &self,
        out: &mut dyn Write,
        text: impl Fn(Range<usize>) -> Result<String> + Sync,
    ) -> io::Result<()> {
        for wave in self.batches().chunks(8 * rayon::current_num_threads()) {
            let texts: Result<Vec<String>> = wave.par_iter().cloned().map(&text).collect();
            texts.map_err(io::Error::other)?.iter().try_for_each(|text| out.write_all(text.as_bytes()))?;
        }
        Ok(())
    }
}
