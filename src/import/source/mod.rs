//! Where bytes come from: files, folders, zip archives and memory.

mod unpack;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::UNIX_EPOCH;
use std::{fmt, fs, io};

use super::read::Found;
use crate::model::recipe::Stamp;
use crate::model::{Error, Result};
use unpack::Entry;
pub use unpack::MAX_EXPANSION;

/// The files that are taken from a folder or an archive.
pub const EXTENSIONS: [&str; 16] = [
    "csv", "tsv", "txt", "tab", "psv", "xlsx", "xlsm", "xlsb", "xls", "ods", "parquet", "pq", "jsonl",
    "ndjson", "gz", "zip",
];

/// One file's worth of rows. Clones share what has been found out about it.
#[derive(Clone)]
pub struct Source {
    /// The file's name, without its folders.
    pub name: String,
    /// The file on disk; for an entry of an archive, the archive.
    pub path: Option<PathBuf>,
    /// The folder that was chosen, where the file was found in one.
    pub folder: Option<PathBuf>,
    pub stamp: Stamp,
    memory: Option<Arc<[u8]>>,
    entry: Option<Entry>,
    pub(super) found: Arc<Found>,
}

impl Source {
    pub fn from_bytes(name: &str, bytes: impl Into<Arc<[u8]>>) -> Self {
        let bytes = bytes.into();
        let stamp = Stamp { bytes: bytes.len() as u64, modified: 0 };
        Self { memory: Some(bytes), ..Self::new(name.to_owned(), stamp) }
    }

    fn new(name: String, stamp: Stamp) -> Self {
        Self { name, path: None, folder: None, stamp, memory: None, entry: None, found: Arc::default() }
    }

    /// The data files at these paths, in folders and archives too, sorted by path.
    pub fn list(paths: &[impl AsRef<Path>]) -> Result<Vec<Self>> {
        let mut files = Vec::new();
        for given in paths.iter().map(AsRef::as_ref) {
            let path = std::path::absolute(given).map_err(|error| Error::file(given, error))?;
            stamp_of(given)?;
            if !path.is_dir() {
                files.push((path, None));
                continue;
            }
            let mut found = files_in(&path)?;
            // A day without orders may leave a file with nothing in it.
            found.retain(|file| !stamp_of(file).is_ok_and(|stamp| stamp.bytes == 0));
            if found.is_empty() {
                return Err(Error::file(
                    given,
                    "this folder holds no CSV, Excel, Parquet or JSON Lines files",
                ));
            }
            files.extend(found.into_iter().map(|file| (file, Some(path.clone()))));
        }
        files.sort();
        files.dedup_by(|a, b| a.0 == b.0);
        let sources = files.into_iter().map(|(path, folder)| Self::in_file(path, folder));
        Ok(sources.collect::<Result<Vec<_>>>()?.concat())
    }

    /// The file itself, or the entries of an archive.
    pub(super) fn in_file(path: PathBuf, folder: Option<PathBuf>) -> Result<Vec<Self>> {
        let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let whole = Self { folder, path: Some(path.clone()), ..Self::new(name, stamp_of(&path)?) };
        if !path.is_file() {
            return Err(whole.error("this is not an ordinary file; save its contents to one first"));
        }
        if !path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("zip")) {
            return Ok(vec![whole]);
        }
        let mut entries = whole.entries(&path)?;
        entries.retain(|(inner, _)| is_data(inner) && !inner.iter().any(is_hidden));
        if entries.is_empty() {
            return Err(whole.error("this archive holds no CSV, Excel, Parquet or JSON Lines files"));
        }
        entries.sort_by(|a, b| a.0.cmp(&b.0));
        let source = |(inner, entry): (PathBuf, Entry)| Self {
            name: inner.file_name().unwrap_or_default().to_string_lossy().into_owned(),
            entry: Some(entry),
            found: Arc::default(),
            ..whole.clone()
        };
        Ok(entries.into_iter().map(source).collect())
    }

    /// The steps of progress that reading it takes.
    pub fn size(&self) -> u64 {
        self.entry.as_ref().map_or(self.stamp.bytes, |entry| entry.size)
    }

    pub(super) fn error(&self, cause: impl ToString) -> Error {
        Error::file(Path::new(&self.name), cause)
    }

    /// Fails if the file is no longer the one that was listed.
    pub(super) fn check_unchanged(&self) -> Result<()> {
        match &self.path {
            Some(path) if stamp_of(path)? != self.stamp => {
                Err(self.error("the file changed while it was being imported; try again when it is complete"))
            }
            _ => Ok(()),
        }
    }
}

impl fmt::Debug for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)
    }
}

fn unreadable(path: &Path, error: &io::Error) -> Error {
    match error.kind() {
        io::ErrorKind::NotFound => Error::file(path, "there is no such file or folder"),
        _ => Error::file(path, error),
    }
}

pub(super) fn stamp_of(path: &Path) -> Result<Stamp> {
    let metadata = fs::metadata(path).map_err(|error| unreadable(path, &error))?;
    let modified = metadata.modified().ok().and_then(|time| time.duration_since(UNIX_EPOCH).ok());
    Ok(Stamp { bytes: metadata.len(), modified: modified.unwrap_or_default().as_nanos() as u64 })
}

/// Hidden files, Excel's lock files and what macOS adds to an archive.
fn is_hidden(name: &std::ffi::OsStr) -> bool {
    let name = name.to_string_lossy();
    name.starts_with('.') || name.starts_with("~$") || name == "__MACOSX"
}

fn is_data(path: &Path) -> bool {
    let is_about =
        |stem: &std::ffi::OsStr| ["readme", "license"].iter().any(|name| stem.eq_ignore_ascii_case(name));
    path.extension().is_some_and(|own| EXTENSIONS.iter().any(|known| own.eq_ignore_ascii_case(known)))
        && !path.file_stem().is_some_and(is_about)
}

pub(super) fn files_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    let walk = walkdir::WalkDir::new(folder).into_iter();
    for entry in walk.filter_entry(|entry| entry.depth() == 0 || !is_hidden(entry.file_name())) {
        let entry = entry.map_err(|error| Error::file(folder, error))?;
        if is_data(entry.path()) && entry.path().is_file() {
            files.push(entry.path().to_owned());
        }
    }
    files.sort();
    Ok(files)
}
