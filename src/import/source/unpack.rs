//! A source's bytes, out of any zip and gzip, and the limit on how far they expand.

use std::cell::Cell;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek};
use std::path::{Path, PathBuf};

use flate2::bufread::MultiGzDecoder;
use zip::ZipArchive;

use super::Source;
use super::entry::{Entry, Reopened};
use super::folders::unreadable;
use crate::model::{Error, Progress, Result};

/// How many times its size a packed file may expand to, once past [`ALWAYS_ALLOWED`].
pub const MAX_EXPANSION: u64 = 200;
const ALWAYS_ALLOWED: u64 = 256 << 20;
const BUFFER_BYTES: usize = 128 << 10;
const GZIP: [u8; 2] = [0x1f, 0x8b];

fn most_expanded(packed: u64) -> u64 {
    packed.saturating_mul(MAX_EXPANSION).max(ALWAYS_ALLOWED)
}

fn too_far() -> String {
    format!("it unpacks to more than the limit of {MAX_EXPANSION} times its size")
}

impl Source {
    /// Fails if that many bytes, or cells, are too many to come out of this file.
    pub(in crate::import) fn check_unpacked(&self, size: u64) -> Result<()> {
        if size > most_expanded(self.stamp.bytes) { Err(self.error(too_far())) } else { Ok(()) }
    }

    /// Opens a zip archive or a workbook, unless it unpacks to too much.
    pub(in crate::import) fn archive<R: Read + Seek>(&self, bytes: R) -> Result<ZipArchive<R>> {
        let archive = ZipArchive::new(bytes).map_err(|error| self.damaged(error))?;
        self.check_unpacked(archive.decompressed_size().unwrap_or(0).try_into().unwrap_or(u64::MAX))?;
        Ok(archive)
    }

    pub(in crate::import) fn damaged(&self, cause: impl std::fmt::Display) -> Error {
        self.error(format!("the file is damaged or incomplete ({cause})"))
    }

    /// The files in the zip archive at `path`.
    pub(super) fn entries(&self, path: &Path) -> Result<Vec<(PathBuf, Entry)>> {
        let file = File::open(path).map_err(|error| unreadable(path, &error))?;
        let mut archive = self.archive(Reopened(path.into(), Some(BufReader::new(file))))?;
        let (closed, mut entries) = (archive.clone(), Vec::new());
        for index in 0..archive.len() {
            let file = archive.by_index(index).map_err(|error| self.error(error))?;
            let name = PathBuf::from(&*file.name().map_err(|error| self.error(error))?);
            if file.is_file() {
                let raw_name = file.name_raw().rsplit(|byte| *byte == b'/').next();
                let raw_name = raw_name.filter(|raw| str::from_utf8(raw).is_err()).map(<[u8]>::to_vec);
                entries.push((name, Entry { archive: closed.clone(), index, size: file.size(), raw_name }));
            }
        }
        Ok(entries)
    }

    /// Hands `work` the bytes as they are on disk, or in the zip archive.
    fn read_outer<T, E: From<Error>>(
        &self,
        work: impl FnOnce(&mut dyn Read) -> Result<T, E>,
    ) -> Result<T, E> {
        match (self.entry.clone(), &self.path) {
            (Some(Entry { mut archive, index, .. }), _) => {
                work(&mut archive.by_index(index).map_err(|error| self.error(error))?)
            }
            (None, Some(path)) => work(&mut File::open(path).map_err(|error| unreadable(path, &error))?),
            (None, None) => work(&mut self.memory.as_deref().unwrap_or_default()),
        }
    }

    /// Hands `work` the unpacked bytes.
    pub(in crate::import) fn read<T, E: From<Error>>(
        &self,
        progress: &Progress,
        work: impl FnOnce(&mut dyn BufRead) -> Result<T, E>,
    ) -> Result<T, E> {
        self.read_outer(|outer| {
            let (packed, mut unpacked) = (Cell::new(0), 0);
            let counted = Watched(outer, |bytes| {
                progress.advance(bytes);
                packed.set(packed.get() + bytes);
                Ok(())
            });
            let mut bytes = BufReader::with_capacity(BUFFER_BYTES, counted);
            if !bytes.fill_buf().map_err(|error| self.error(error))?.starts_with(&GZIP) {
                return work(&mut bytes);
            }
            let limited = Watched(MultiGzDecoder::new(bytes), |bytes| {
                unpacked += bytes;
                let most = most_expanded(packed.get().min(self.stamp.bytes));
                if unpacked > most { Err(io::Error::other(too_far())) } else { Ok(()) }
            });
            work(&mut BufReader::with_capacity(BUFFER_BYTES, limited))
        })
    }

    /// Gzip does not say its size. Where its start expands too far, unpacking alone finds out whether the
    /// whole does, long before reading its rows would.
    pub(in crate::import) fn check_expansion(&self) -> Result<()> {
        const PACKED_START: u64 = 4 << 10;
        let is_suspect = self.read_outer(|outer| {
            let mut start = MultiGzDecoder::new(BufReader::new(outer.take(PACKED_START)))
                .take(PACKED_START * MAX_EXPANSION);
            // It fails on what is not gzip, and where the start is cut off.
            let _ = io::copy(&mut start, &mut io::sink());
            Ok::<_, Error>(start.limit() == 0)
        })?;
        if !is_suspect {
            return Ok(());
        }
        self.read(&Progress::default(), |bytes| {
            io::copy(bytes, &mut io::sink()).map(drop).map_err(|error| self.error(error))
        })
    }

    /// The path of a file that needs no unpacking.
    pub(in crate::import) fn plain_path(&self, magic: &[u8]) -> Option<&Path> {
        let path = self.path.as_deref().filter(|_| self.entry.is_none())?;
        let mut start = vec![0; magic.len()];
        File::open(path).and_then(|mut file| file.read_exact(&mut start)).ok()?;
        (start == magic).then_some(path)
    }

    /// All the unpacked bytes, for formats that are read out of order.
    pub(in crate::import) fn bytes(&self) -> Result<Vec<u8>> {
        let mut all = Vec::new();
        self.read(&Progress::default(), |bytes| {
            bytes.read_to_end(&mut all).map_err(|error| self.error(error))
        })?;
        Ok(all)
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
