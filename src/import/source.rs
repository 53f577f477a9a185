//! Where bytes come from: files, folders, zip archives, gzip and memory.

use std::fmt;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Cursor, Read, Seek};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::UNIX_EPOCH;

use zip::ZipArchive;

use super::read::Sheet;
use crate::model::recipe::{Reading, Stamp};
use crate::model::{Error, Progress, Result};

/// The files that are taken from a folder or an archive.
pub const EXTENSIONS: [&str; 16] = [
    "csv", "tsv", "txt", "tab", "psv", "xlsx", "xlsm", "xlsb", "xls", "ods", "parquet", "pq", "jsonl",
    "ndjson", "gz", "zip",
];
/// How many times its size an archive or workbook may expand to, once past [`ALWAYS_ALLOWED`].
pub const MAX_EXPANSION: u64 = 200;
const ALWAYS_ALLOWED: u64 = 256 << 20;
const BUFFER_BYTES: usize = 128 << 10;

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
    /// Its place in a zip archive, and its size unpacked.
    entry: Option<(usize, u64)>,
    pub(super) opened: Arc<Mutex<Option<Opened>>>,
}

type Opened = (Reading, Arc<Sheet>);

pub(super) trait Seekable: Read + Seek + Send {}
impl<T: Read + Seek + Send> Seekable for T {}

impl Source {
    pub fn from_bytes(name: &str, bytes: impl Into<Arc<[u8]>>) -> Self {
        let bytes = bytes.into();
        let stamp = Stamp { bytes: bytes.len() as u64, modified: 0 };
        Self { memory: Some(bytes), ..Self::new(name.to_owned(), stamp) }
    }

    fn new(name: String, stamp: Stamp) -> Self {
        Self { name, path: None, folder: None, stamp, memory: None, entry: None, opened: Arc::default() }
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
        let mut archive = whole.archive(whole.outer()?)?;
        let mut entries = Vec::new();
        for index in 0..archive.len() {
            let entry = archive.by_index(index).map_err(|error| whole.error(error))?;
            let inner = PathBuf::from(&*entry.name().map_err(|error| whole.error(error))?);
            if entry.is_file() && is_data(&inner) && !inner.iter().any(is_hidden) {
                entries.push((inner, index, entry.size()));
            }
        }
        if entries.is_empty() {
            return Err(whole.error("this archive holds no CSV, Excel, Parquet or JSON Lines files"));
        }
        entries.sort();
        let source = |(inner, index, size): (PathBuf, usize, u64)| Self {
            name: inner.file_name().unwrap_or_default().to_string_lossy().into_owned(),
            entry: Some((index, size)),
            opened: Arc::default(),
            ..whole.clone()
        };
        Ok(entries.into_iter().map(source).collect())
    }

    /// The steps of progress that reading it takes.
    pub fn size(&self) -> u64 {
        self.entry.map_or(self.stamp.bytes, |(_, size)| size)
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

    fn outer(&self) -> Result<Box<dyn Seekable>> {
        match &self.path {
            Some(path) => {
                Ok(Box::new(BufReader::new(File::open(path).map_err(|error| unreadable(path, &error))?)))
            }
            None => Ok(Box::new(Cursor::new(self.memory.clone().unwrap_or_default()))),
        }
    }

    fn most_expanded(&self) -> u64 {
        self.stamp.bytes.saturating_mul(MAX_EXPANSION).max(ALWAYS_ALLOWED)
    }

    fn expands_too_far(&self) -> Error {
        Error::Limit {
            what: format!("how many times its size {} unpacks to", self.name),
            limit: MAX_EXPANSION,
        }
    }

    /// Opens a zip archive or a workbook, unless it unpacks to too much.
    pub(super) fn archive<R: Read + Seek>(&self, bytes: R) -> Result<ZipArchive<R>> {
        let damaged = |error| self.error(format!("the file is damaged or incomplete ({error})"));
        let archive = ZipArchive::new(bytes).map_err(damaged)?;
        if archive.decompressed_size().is_some_and(|size| size > self.most_expanded().into()) {
            return Err(self.expands_too_far());
        }
        Ok(archive)
    }

    /// Hands `work` the unpacked bytes.
    pub(super) fn read<T, E: From<Error>>(
        &self,
        progress: &Progress,
        work: impl FnOnce(&mut dyn BufRead) -> Result<T, E>,
    ) -> Result<T, E> {
        let mut archive;
        let packed: Box<dyn Read> = match self.entry {
            Some((index, _)) => {
                archive = self.archive(self.outer()?)?;
                Box::new(archive.by_index(index).map_err(|error| self.error(error))?)
            }
            None => self.outer()?,
        };
        let counted = Watched(packed, |bytes| {
            progress.advance(bytes);
            Ok(())
        });
        let mut bytes = BufReader::with_capacity(BUFFER_BYTES, counted);
        let is_gzip = bytes.fill_buf().map_err(|error| self.error(error))?.starts_with(&[0x1f, 0x8b]);
        let unpacked: Box<dyn Read> = match (is_gzip, self.entry) {
            (true, _) => Box::new(flate2::bufread::MultiGzDecoder::new(bytes)),
            (false, Some(_)) => Box::new(bytes),
            (false, None) => return work(&mut bytes),
        };
        let mut left = self.most_expanded();
        let limited = Watched(unpacked, |bytes| {
            left = left.checked_sub(bytes).ok_or_else(|| io::Error::other(self.expands_too_far()))?;
            Ok(())
        });
        work(&mut BufReader::with_capacity(BUFFER_BYTES, limited))
    }

    /// The path of a file that needs no unpacking.
    pub(super) fn plain_path(&self, magic: &[u8]) -> Option<&Path> {
        let path = self.path.as_deref().filter(|_| self.entry.is_none())?;
        let mut start = vec![0; magic.len()];
        File::open(path).and_then(|mut file| file.read_exact(&mut start)).ok()?;
        (start == magic).then_some(path)
    }

    /// All the unpacked bytes, for formats that are read out of order.
    pub(super) fn bytes(&self) -> Result<Vec<u8>> {
        let mut all = Vec::new();
        self.read(&Progress::default(), |bytes| {
            bytes.read_to_end(&mut all).map_err(|error| self.error(error))
        })?;
        Ok(all)
    }
}

impl fmt::Debug for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)
    }
}

/// Tells a function how many bytes each read gave.
struct Watched<R, F: FnMut(u64) -> io::Result<()>>(R, F);

impl<R: Read, F: FnMut(u64) -> io::Result<()>> Read for Watched<R, F> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.0.read(buffer)?;
        (self.1)(count as u64).map(|()| count)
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
