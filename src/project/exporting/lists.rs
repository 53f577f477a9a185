//! Reads a list from a file, so that any export loads back as the same users.

use std::io::Cursor;
use std::path::Path;

use calamine::{Reader, Xlsx};
use foldhash::HashSet;

use crate::export::{Format, bitmap, unescaped};
use crate::import::{Source, first_column};
use crate::model::recipe::Reading;
use crate::model::{Error, Result};
use crate::project::Project;

impl Project {
    /// The uids of a Roaring bitmap, or the first column of any other file.
    pub fn read_list(&self, path: &Path) -> Result<Vec<String>> {
        let bytes = std::fs::read(path).map_err(|error| Error::file(path, error))?;
        if bitmap::is_bitmap(&bytes) || Format::of_path(path) == Format::Roaring {
            return bitmap::decode(&bytes).map_err(|error| Error::file(path, error));
        }
        // An export's cells need no guessing, which could misread an odd uid such as `a;b` or `Total`.
        let snapshot = self.refresh()?;
        let uids = snapshot.texts(&snapshot.manifest.uids)?;
        for reading in [as_csv, as_xlsx, as_lines] {
            let Some(entries) = reading(&bytes) else { continue };
            let mut unknown = HashSet::from_iter(entries.iter().map(String::as_str));
            uids.iter().for_each(|uid| _ = unknown.remove(uid));
            if unknown.is_empty() {
                return Ok(entries);
            }
        }
        let sources = Source::list(&[path.to_owned()])?;
        let lists = sources.iter().map(|source| first_column(source, &Reading::default()));
        Ok(lists.collect::<Result<Vec<_>>>()?.concat())
    }
}

fn as_csv(bytes: &[u8]) -> Option<Vec<String>> {
    let mut reader = csv::Reader::from_reader(bytes);
    reader.headers().ok().filter(|headers| headers.get(0) == Some("uid"))?;
    reader.records().map(|record| Some(unescaped(record.ok()?.get(0)?).to_owned())).collect()
}

/// A long export goes on to further sheets.
fn as_xlsx(bytes: &[u8]) -> Option<Vec<String>> {
    let mut workbook = Xlsx::new(Cursor::new(bytes)).ok()?;
    let mut entries = Vec::new();
    for (name, number) in workbook.sheet_names().into_iter().zip(1..) {
        let mut cells =
            workbook.worksheet_cells_reader(&name).ok().filter(|_| name == format!("Sheet{number}"))?;
        while let Some(cell) = cells.next_cell().ok()? {
            match (cell.get_position(), calamine::DataType::get_string(cell.get_value())) {
                ((0, 0), header) => header.filter(|header| *header == "uid").map(drop)?,
                ((_, 0), uid) => entries.push(uid?.to_owned()),
                _ => {}
            }
        }
    }
    Some(entries)
}

fn as_lines(bytes: &[u8]) -> Option<Vec<String>> {
    Some(str::from_utf8(bytes).ok()?.lines().map(str::to_owned).collect())
}
