//! Finds the new and changed files in the folders that tables remember.

use std::path::Path;
use std::time::{Duration, SystemTime};

use crate::import::guess;
use crate::import::source::{EXTENSIONS, Part, Source, files_in, leave_out_exports, stamp_of};
use crate::import::terms::Choices;
use crate::model::recipe::Stamp;
use crate::model::{Catalog, Result, Table};

/// How long a file must have been left alone before it is taken unasked.
const SETTLED: Duration = Duration::from_secs(10);
/// The same for text that stops in the middle of a line, as that of a stalled download does.
const SETTLED_MID_LINE: Duration = Duration::from_secs(600);

/// The files of a table's folder that belong to it, and that it has not met as they are now.
/// `unasked` leaves out what may still be being written.
pub fn changed_files(catalog: Catalog, table: &Table, unasked: bool) -> Result<Option<Part>> {
    let (Some(folder), manifest) = (&table.recipe.folder, catalog.manifest) else { return Ok(None) };
    let records = manifest.tables.iter().flat_map(|table| table.recipe.known_files());
    let known: foldhash::HashSet<(&Path, Stamp)> =
        records.filter_map(|file| Some((file.path.as_deref()?, file.stamp))).collect();
    let choices =
        Choices { table: Some(table.name.clone()), refresh: true, unattended: unasked, ..Choices::default() };
    let mut sources = Vec::new();
    stamp_of(folder)?;
    for path in files_in(folder)?.0 {
        let Ok(stamp) = stamp_of(&path) else { continue };
        if known.contains(&(Path::new(&*path.to_string_lossy()), stamp))
            || stamp.bytes == 0
            || (unasked && !is_settled(&path, stamp))
        {
            continue;
        }
        sources.extend(Source::in_file(path, Some(folder.clone()))?);
    }
    leave_out_exports(catalog, &mut sources);
    sources.iter_mut().for_each(|source| source.settle_name(&table.recipe.reading));
    // A file that cannot be read stays in, so that the analyst hears of it.
    sources.retain(|source| {
        let best = |table: &Table| guess::fits(table, source, &choices);
        let is_readable = source.open(&table.recipe.reading).is_ok();
        match best(table) {
            Some(own) => manifest.tables.iter().filter_map(best).all(|other| other <= own),
            None => {
                !is_readable
                    && !source.may_be_no_table()
                    && manifest.tables.iter().all(|other| best(other).is_none())
            }
        }
    });
    Ok((!sources.is_empty()).then_some(Part { sources, choices }))
}

fn is_settled(path: &Path, stamp: Stamp) -> bool {
    use std::io::{Read, Seek, SeekFrom};
    let age = (SystemTime::UNIX_EPOCH + Duration::from_nanos(stamp.modified)).elapsed().unwrap_or_default();
    // The other formats end in an index or a checksum, without which they cannot be read at all.
    let is_text =
        path.extension().is_some_and(|own| EXTENSIONS[..5].iter().any(|text| own.eq_ignore_ascii_case(text)));
    let ends_a_line = || {
        let (mut file, mut end) = (std::fs::File::open(path).ok()?, [0; 2]);
        file.seek(SeekFrom::End(-2)).and_then(|_| file.read_exact(&mut end)).ok()?;
        Some(matches!(end, [_, b'\n' | b'\r'] | [b'\n', 0]))
    };
    age >= SETTLED_MID_LINE || (age >= SETTLED && (!is_text || ends_a_line() == Some(true)))
}
