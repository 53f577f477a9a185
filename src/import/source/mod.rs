//! Where bytes come from: files, folders, zip archives and memory.

mod exports;
mod unpack;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fmt, fs, io};

use super::read::Found;
use crate::model::recipe::Stamp;
use crate::model::{Error, Result};
pub use exports::{fingerprint, heading_print, leave_out_exports};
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
    /// Its place in the order that the analyst gave. Files that were found together share one.
    pub turn: usize,
    /// It came with others in no order, so that its age counts.
    pub is_unordered: bool,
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
        let (turn, is_unordered, found) = Default::default();
        Self { name, path: None, folder: None, stamp, turn, is_unordered, memory: None, entry: None, found }
    }

    /// The data files at these paths, in folders and archives too, in the order given.
    pub fn list(paths: &[impl AsRef<Path>]) -> Result<Vec<Self>> {
        let (mut sources, mut seen) = (Vec::new(), foldhash::HashSet::default());
        for (turn, given) in paths.iter().map(AsRef::as_ref).enumerate() {
            let path = std::path::absolute(given).map_err(|error| Error::file(given, error))?;
            stamp_of(given)?;
            let folder = path.is_dir().then(|| path.clone());
            let mut files = if folder.is_some() { files_in(&path)? } else { vec![path] };
            // A day without orders may leave a file with nothing in it.
            files.retain(|file| folder.is_none() || !stamp_of(file).is_ok_and(|stamp| stamp.bytes == 0));
            if files.is_empty() {
                return Err(Error::file(
                    given,
                    "this folder holds no CSV, Excel, Parquet or JSON Lines files",
                ));
            }
            for file in files.into_iter().filter(|file| seen.insert(file.clone())) {
                sources.extend(
                    Self::in_file(file, folder.clone())?.into_iter().map(|source| Self { turn, ..source }),
                );
            }
        }
        Ok(sources)
    }

    /// The same where the order means nothing, as that of files dropped together.
    pub fn list_unordered(paths: &[PathBuf]) -> Result<Vec<Self>> {
        let mut sources = Self::list(paths)?;
        sources.iter_mut().for_each(|source| (source.turn, source.is_unordered) = (0, true));
        sources.sort_by(|a, b| a.path.cmp(&b.path));
        Ok(sources)
    }

    /// Its path as a project can store it.
    pub fn recorded_path(&self) -> Option<PathBuf> {
        self.path.as_ref().map(|path| path.to_string_lossy().into_owned().into())
    }

    /// The file itself, or the entries of an archive.
    pub(super) fn in_file(path: PathBuf, folder: Option<PathBuf>) -> Result<Vec<Self>> {
        let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let whole = Self {
            is_unordered: folder.is_some(),
            folder,
            path: Some(path.clone()),
            ..Self::new(name, stamp_of(&path)?)
        };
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
    Ok(Stamp::of(&fs::metadata(path).map_err(|error| unreadable(path, &error))?))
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
