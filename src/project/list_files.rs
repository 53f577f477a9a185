//! Reads a list from a file, so that any export loads back as the same users.

use std::path::Path;

use foldhash::HashSet;

use super::Project;
use crate::export::{Format, SHEET_ROWS, bitmap, unescaped};
use crate::import::{Source, first_column, sheet_names};
use crate::model::recipe::Reading;
use crate::model::{Error, Result};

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
        let readings =
            if Format::of_path(path) == Format::Txt { [as_lines, as_csv] } else { [as_csv, as_lines] };
        for reading in readings {
            let Some(entries) = reading(&bytes) else { continue };
            let mut unknown = HashSet::from_iter(entries.iter().map(String::as_str));
            uids.iter().for_each(|uid| _ = unknown.remove(uid));
            if unknown.is_empty() {
                return Ok(entries);
            }
        }
        let lists: Result<Vec<_>> = Source::list(&[path.to_owned()])?.iter().map(entries).collect();
        Ok(lists?.concat())
    }
}

/// A long export goes on from each full sheet to the next.
fn entries(source: &Source) -> Result<Vec<String>> {
    let mut entries = first_column(source, &Reading::default())?;
    for sheet in 2.. {
        let (name, is_full) =
            (format!("Sheet{sheet}"), entries.len() == (sheet - 1) * (SHEET_ROWS as usize - 1));
        // The list may happen to end with a sheet.
        if !is_full || !sheet_names(source)?.contains(&name) {
            break;
        }
        entries.extend(first_column(source, &Reading { sheet: Some(name), ..Reading::default() })?);
    }
    Ok(entries)
}

fn as_csv(bytes: &[u8]) -> Option<Vec<String>> {
    let mut reader = csv::Reader::from_reader(bytes);
    reader.headers().ok().filter(|headers| headers.get(0) == Some("uid"))?;
    reader.records().map(|record| Some(unescaped(record.ok()?.get(0)?))).collect()
}

fn as_lines(bytes: &[u8]) -> Option<Vec<String>> {
    Some(str::from_utf8(bytes).ok()?.lines().map(str::to_owned).collect())
}
