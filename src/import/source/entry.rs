//! A file in a zip archive.

use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom};
use std::path::Path;
use std::sync::Arc;

use zip::ZipArchive;

/// A file in a zip archive. The archive's list of files is read once, for all of them.
#[derive(Clone)]
pub struct Entry {
    pub archive: ZipArchive<Reopened>,
    pub index: usize,
    /// Unpacked.
    pub size: u64,
    /// Its name, where that is not UTF-8.
    pub raw_name: Option<Vec<u8>>,
}

/// A file that is opened when it is first used, by each clone for itself.
pub struct Reopened(pub Arc<Path>, pub Option<BufReader<File>>);

impl Reopened {
    fn file(&mut self) -> io::Result<&mut BufReader<File>> {
        let file = self.1.take().map_or_else(|| File::open(&self.0).map(BufReader::new), Ok)?;
        Ok(self.1.insert(file))
    }
}

impl Clone for Reopened {
    fn clone(&self) -> Self {
        Self(self.0.clone(), None)
    }
}

impl Read for Reopened {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.file()?.read(buffer)
    }
}

impl Seek for Reopened {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.file()?.seek(to)
    }
}
