//! Knows the project's own exports among the files of a folder. They are no news, and may be out of date.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;

use foldhash::HashSet;

use super::Source;
use crate::model::{BlobId, Catalog};

/// How much of each end of a file goes into its fingerprint.
const END_BYTES: u64 = 32 << 10;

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
    let mut places = HashSet::from_iter(written.iter().filter_map(|file| resolved(&file.path)));
    let imported = catalog.manifest.tables.iter().flat_map(|table| table.recipe.known_files());
    for path in imported.filter(|_| !written.is_empty()).filter_map(|file| resolved(file.path.as_deref()?)) {
        places.remove(&path);
    }
    let is_export = |path: &Path| {
        let mut file = File::open(path).ok()?;
        let is_saved_again = places.contains(&resolved(path)?) && starts_as_an_export(&mut file).ok()?;
        Some(is_saved_again || fingerprints.contains(&fingerprint(&mut file).ok()?))
    };
    sources.retain(|source| {
        source.folder.is_none()
            || written.is_empty()
            || source.path.as_deref().and_then(is_export) != Some(true)
    });
}

/// As a workbook, or with the heading `uid`: it still does once a spreadsheet has saved it.
fn starts_as_an_export(file: &mut File) -> io::Result<bool> {
    let mut start = Vec::new();
    file.take(8).read_to_end(&mut start)?;
    let start = String::from_utf8_lossy(&start);
    Ok(start.starts_with("PK") || start.trim_start_matches(['\u{feff}', '"']).starts_with("uid"))
}
