//! Knows the project's own exports among the files of a folder. They are no news, and may be out of date.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use foldhash::{HashMap, HashSet};

use super::Source;
use crate::model::{BlobId, Catalog};

/// How much of each end of a file goes into its fingerprint.
const END_BYTES: u64 = 32 << 10;
/// Stands for the heading of any workbook.
const WORKBOOK: &str = "(workbook)";

/// Tells a file again after it has been moved or copied, without reading all of it.
pub fn fingerprint(file: &mut File) -> io::Result<BlobId> {
    let len = file.metadata()?.len();
    let mut bytes = len.to_le_bytes().to_vec();
    for start in [0, len.saturating_sub(END_BYTES)] {
        file.seek(SeekFrom::Start(start))?;
        file.take(END_BYTES).read_to_end(&mut bytes)?;
    }
    Ok(BlobId::of(&bytes))
}

/// A file that the analyst names, or has ever imported, is taken all the same.
pub fn leave_out_exports(catalog: Catalog, sources: &mut Vec<Source>) {
    let written = &catalog.library.campaigns.written;
    let fingerprints = HashSet::from_iter(written.iter().filter_map(|file| file.fingerprint));
    let resolved = |path: &Path| path.canonicalize().ok();
    let mut places: HashMap<PathBuf, Vec<Option<BlobId>>> = HashMap::default();
    for (path, file) in written.iter().filter_map(|file| Some((resolved(&file.path)?, file))) {
        places.entry(path).or_default().push(file.heading);
    }
    let imported = catalog.manifest.tables.iter().flat_map(|table| table.recipe.known_files());
    for path in imported.filter(|_| !written.is_empty()).filter_map(|file| resolved(file.path.as_deref()?)) {
        places.remove(&path);
    }
    let is_export = |path: &Path| {
        let mut file = File::open(path).ok()?;
        let (headings, own) = (places.get(&resolved(path)?), heading(&mut file).ok()?);
        // Format version 1 kept no headings, and its exports all began with the uid.
        let is_it =
            |known: &Option<BlobId>| known.map_or(own.starts_with("uid"), |known| known == hashed(&own));
        let is_saved_again = headings.is_some_and(|headings| own == WORKBOOK || headings.iter().any(is_it));
        Some(is_saved_again || fingerprints.contains(&fingerprint(&mut file).ok()?))
    };
    sources.retain(|source| {
        source.folder.is_none()
            || written.is_empty()
            || source.path.as_deref().and_then(is_export) != Some(true)
    });
}

/// Tells a file again after a spreadsheet has saved it.
pub fn heading_print(file: &mut File) -> io::Result<BlobId> {
    heading(file).map(|heading| hashed(&heading))
}

fn hashed(heading: &str) -> BlobId {
    BlobId::of(heading.as_bytes())
}

/// The letters and digits of the first line.
fn heading(file: &mut File) -> io::Result<String> {
    let mut start = Vec::new();
    file.rewind()?;
    file.take(END_BYTES).read_to_end(&mut start)?;
    if start.starts_with(b"PK\x03\x04") {
        return Ok(WORKBOOK.to_owned());
    }
    let line = start.into_iter().take_while(|byte| !b"\r\n".contains(byte));
    Ok(line.filter(u8::is_ascii_alphanumeric).map(char::from).collect())
}
