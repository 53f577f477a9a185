//! Where bytes come from: files, folders, zip archives and memory.

mod entry;
mod exports;
mod folders;
mod unpack;

pub use exports::{fingerprint, heading_print, leave_out_exports};
pub use folders::EXTENSIONS;
pub(super) use folders::files_in;

use std::any::Any;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};
use std::{fmt, fs};

use super::terms::Choices;
use crate::model::recipe::Stamp;
use crate::model::{Error, Result};
use crate::warehouse::Fetch;
use entry::Entry;
use folders::unreadable;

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
    /// The folders between the chosen one, or the archive, and the file.
    pub(super) within: PathBuf,
    /// The bytes of its name in an archive, while their encoding is not known.
    pub(super) raw_name: Option<Vec<u8>>,
    /// What else was found with it, and is no data.
    pub(super) passed_over: Arc<[String]>,
    /// Rows from a database, in place of bytes.
    pub fetch: Option<Arc<Fetch>>,
    memory: Option<Arc<[u8]>>,
    entry: Option<Entry>,
    /// Where `fetch` has only the first rows of a table to be linked: the sample that was last drawn for it.
    pub(super) drawn: Arc<Mutex<Option<Self>>>,
    found: Arc<OnceLock<Box<dyn Any + Send + Sync>>>,
}

/// The files of one table.
#[derive(Clone, Debug)]
pub struct Part {
    pub sources: Vec<Source>,
    pub choices: Choices,
}

impl Source {
    pub fn from_bytes(name: &str, bytes: impl Into<Arc<[u8]>>) -> Self {
        let bytes = bytes.into();
        let stamp = Stamp { bytes: bytes.len() as u64, modified: 0 };
        Self { memory: Some(bytes), ..Self::new(name.to_owned(), stamp) }
    }

    pub fn from_database(fetch: Fetch) -> Self {
        let now = std::time::UNIX_EPOCH.elapsed().unwrap_or_default().as_nanos() as u64;
        let (name, stamp) =
            (fetch.origin.upstream.relation.name().to_owned(), Stamp { bytes: fetch.size, modified: now });
        Self { fetch: Some(fetch.into()), ..Self::new(name, stamp) }
    }

    fn new(name: String, stamp: Stamp) -> Self {
        let (path, folder, turn, is_unordered, within, raw_name, passed_over, found) = Default::default();
        let (fetch, memory, entry) = (None, None, None);
        Self {
            name,
            path,
            folder,
            stamp,
            turn,
            is_unordered,
            within,
            raw_name,
            passed_over,
            fetch,
            memory,
            entry,
            drawn: Arc::default(),
            found,
        }
    }

    /// The data files at these paths, in folders and archives too, in the order given.
    pub fn list(paths: &[impl AsRef<Path>]) -> Result<Vec<Self>> {
        let (mut sources, mut seen) = (Vec::new(), foldhash::HashSet::default());
        for (turn, given) in paths.iter().map(AsRef::as_ref).enumerate() {
            let path = std::path::absolute(given).map_err(|error| Error::file(given, error))?;
            stamp_of(given)?;
            let folder = path.is_dir().then(|| path.clone());
            let (mut files, passed_over) =
                if folder.is_some() { files_in(&path)? } else { (vec![path], Vec::new()) };
            // A day without orders may leave a file with nothing in it.
            files.retain(|file| folder.is_none() || !stamp_of(file).is_ok_and(|stamp| stamp.bytes == 0));
            if files.is_empty() {
                return Err(Error::file(
                    given,
                    "this folder holds no CSV, Excel, Parquet or JSON Lines files",
                ));
            }
            let first = sources.len();
            for file in files.into_iter().filter(|file| seen.insert(file.clone())) {
                let found = Self::in_file(file, folder.clone())?;
                sources.extend(found.into_iter().map(|source| Self { turn, ..source }));
            }
            if let Some(source) = sources.get_mut(first) {
                source.passed_over = [&source.passed_over, &*passed_over].concat().into();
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

    /// What a later stage has found out about it. Only one type can be kept.
    pub(super) fn found<T: Any + Default + Send + Sync>(&self) -> &T {
        self.found
            .get_or_init(|| Box::new(T::default()))
            .downcast_ref()
            .expect("only the reader keeps anything")
    }

    /// Its path as a project can store it.
    pub fn recorded_path(&self) -> Option<PathBuf> {
        self.path.as_ref().map(|path| path.to_string_lossy().into_owned().into())
    }

    /// The file itself, or the entries of an archive.
    pub(super) fn in_file(path: PathBuf, folder: Option<PathBuf>) -> Result<Vec<Self>> {
        let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let within = folder.as_ref().and_then(|folder| path.parent()?.strip_prefix(folder).ok());
        let whole = Self {
            is_unordered: folder.is_some(),
            within: within.unwrap_or(Path::new("")).to_owned(),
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
        let passed_over = folders::keep_data(&path, &mut entries, |(inner, _)| inner)?;
        if entries.is_empty() {
            return Err(whole.error("this archive holds no CSV, Excel, Parquet or JSON Lines files"));
        }
        entries.sort_by(|a, b| a.0.cmp(&b.0));
        let source = |(inner, entry): (PathBuf, Entry)| Self {
            name: inner.file_name().unwrap_or_default().to_string_lossy().into_owned(),
            within: whole.within.join(inner.parent().unwrap_or(Path::new(""))),
            raw_name: entry.raw_name.clone(),
            entry: Some(entry),
            found: Arc::default(),
            ..whole.clone()
        };
        let mut sources = Vec::from_iter(entries.into_iter().map(source));
        sources[0].passed_over = passed_over.into();
        Ok(sources)
    }

    /// The columns that folders such as `dt=2026-01-31` give its rows.
    pub(super) fn partitions(&self) -> Vec<(String, String)> {
        let chosen = self.folder.iter().flat_map(|folder| folder.iter().rev()).map_while(folders::partition);
        chosen.chain(self.within.iter().filter_map(folders::partition)).collect()
    }

    /// The name of the nearest folder or archive around it that is no partition.
    pub(super) fn container(&self) -> Option<String> {
        let path = self.path.as_deref()?;
        let outer = if self.entry.is_some() { path } else { path.parent()? };
        let inner = self.within.iter().rev().filter(|_| self.entry.is_some());
        let name = inner.chain(outer.iter().rev()).find(|name| folders::partition(name).is_none())?;
        Some(name.to_string_lossy().into_owned())
    }

    /// Whether its name leaves open that it holds no table at all.
    pub(super) fn may_be_no_table(&self) -> bool {
        (self.folder.is_some() || self.entry.is_some()) && folders::has_unsure_ending(Path::new(&self.name))
    }

    /// Whether a database says so of a column, which then has no spelling to guess.
    pub(super) fn holds_numbers_in(&self, heading: &str) -> bool {
        let column = self.fetch.as_ref().and_then(|fetch| fetch.origin.upstream.column(heading));
        column.is_some_and(|(_, server_type)| server_type.is_number())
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

pub(super) fn stamp_of(path: &Path) -> Result<Stamp> {
    Ok(Stamp::of(&fs::metadata(path).map_err(|error| unreadable(path, &error))?))
}
