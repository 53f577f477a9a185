//! A file that is being read, and a run of its rows.

use std::sync::Arc;

use super::lines::stream;
use super::sheet::{Content, Format, Sheet, Sink};
use super::{database, json, parquet};
use crate::import::source::Source;
use crate::import::terms::Step;
use crate::model::Progress;
use crate::model::recipe::Reading;

/// A source, ready to be read.
#[derive(Clone)]
pub struct File {
    pub source: Source,
    pub sheet: Arc<Sheet>,
    pub pad_short_rows: bool,
}

/// Whole rows of one file.
pub struct Piece {
    /// Which of the files being read.
    pub file: usize,
    pub content: Content,
    pub is_last: bool,
}

impl File {
    /// A source, and as files of their own the sheets that continue its table.
    pub fn all_in(source: &Source, reading: &Reading, pad_short_rows: bool) -> Step<Vec<Self>> {
        let first = source.open(reading)?;
        let continued = first.continued.iter().map(|sheet| {
            let mut source = source.clone();
            source.name = format!("{}, sheet {}", source.name, sheet.sheet.as_deref().unwrap_or_default());
            Self { source, sheet: sheet.clone(), pad_short_rows }
        });
        let own = Self { source: source.clone(), sheet: first.clone(), pad_short_rows };
        Ok(std::iter::once(own).chain(continued).collect())
    }

    pub fn stream(&self, progress: &Progress, sink: Sink) -> Step<()> {
        match &self.sheet.format {
            Format::Text(encoding, dialect) => stream(&self.source, encoding, dialect, progress, sink),
            Format::Json(encoding, layout) => json::stream(&self.source, encoding, layout, progress, sink),
            Format::Parquet => parquet::stream(&self.source, &self.sheet.epochs, progress, sink),
            Format::Database => {
                self.source.fetch.iter().try_for_each(|fetch| database::stream(fetch, progress, sink))
            }
            Format::Workbook(grids) => {
                for (index, grid) in grids.iter().enumerate() {
                    progress.advance(self.source.size() / grids.len() as u64);
                    if !sink(Content::Cells(grid.clone()), index + 1 == grids.len())? {
                        break;
                    }
                }
                Ok(())
            }
        }
    }
}
