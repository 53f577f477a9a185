//! Saves files whole or not at all, and never over a project or its sources.

use std::io::Read;
use std::path::{Path, PathBuf};

use crate::export::{Format, Staged, write_grid};
use crate::model::{Error, Grid, Manifest, Result};
use crate::project::{EXTENSION, Project};

const DATABASE_HEADER: &[u8] = b"SQLite format 3\0";

impl Project {
    /// As xlsx or CSV, by the file's name. Gives the number of cells that got an apostrophe.
    pub fn save_grid(&self, grid: &Grid, path: &Path) -> Result<u64> {
        self.save_file(path, |file| write_grid(grid, Format::of_path(path), file))
    }

    pub fn save_bytes(&self, path: &Path, bytes: &[u8]) -> Result<()> {
        self.save_file(path, |staged| staged.append(bytes))
    }

    fn save_file<T>(&self, path: &Path, write: impl FnOnce(&mut Staged) -> std::io::Result<T>) -> Result<T> {
        let target = target(path, &self.refresh()?.manifest)?;
        let saved = Staged::beside(&target).and_then(|mut staged| {
            let result = write(&mut staged)?;
            staged.place(&target).map(|()| result)
        });
        saved.map_err(|error| Error::file(path, error))
    }
}

/// Where writing to `path` leads, through any links, unless that must not be replaced.
pub(super) fn target(path: &Path, manifest: &Manifest) -> Result<PathBuf> {
    let refuse = |why: &str| Err(Error::file(path, format!("{why}; choose another name")));
    let ending = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    if ending.strip_suffix("-journal").unwrap_or(&ending) == EXTENSION {
        return refuse("this name is kept for a project");
    }
    // `/dev/stdout` leads on to whatever file the output is being added to.
    if std::iter::successors(Some(path.to_owned()), |link| link.read_link().ok())
        .take(40)
        .any(|step| step.starts_with("/proc") || (step.starts_with("/dev") && !step.starts_with("/dev/shm")))
    {
        return refuse("this is a device, and not a file");
    }
    let Ok(target) = path.canonicalize() else { return Ok(path.to_owned()) };
    if !target.is_file() {
        return refuse("this is a folder or a device, and not a file");
    }
    let mut start = Vec::new();
    let read = std::fs::File::open(&target).and_then(|file| file.take(16).read_to_end(&mut start));
    if read.is_ok() && start == DATABASE_HEADER {
        return refuse("this is a project, or another database");
    }
    let imports = manifest.tables.iter().flat_map(|table| &table.recipe.imports);
    let mut sources = imports.flat_map(|import| &import.files).filter_map(|file| file.path.as_deref());
    if sources.any(|source| Path::new(source).canonicalize().is_ok_and(|source| source == target)) {
        return refuse("the project was imported from this file");
    }
    if target.metadata().is_ok_and(|file| file.permissions().readonly()) {
        return refuse("this file is read-only");
    }
    Ok(target)
}
