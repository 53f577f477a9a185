//! Saves files whole or not at all, and never over a project, its sources or the files of its lists.

use std::io::Read;
use std::path::{Path, PathBuf};

use crate::contact::Cleared;
use crate::export::{Format, Staged, write_grid};
use crate::import::{fingerprint, heading_print};
use crate::model::recipe::Stamp;
use crate::model::{Campaigns, Catalog, Error, Library, Result, Written};
use crate::project::{EXTENSION, Project};

const DATABASE_HEADER: &[u8] = b"SQLite format 3\0";

impl Project {
    /// As xlsx or CSV, by the file's name. Gives the number of cells that got an apostrophe.
    pub fn save_grid(&self, table: &Cleared, path: &Path) -> Result<u64> {
        let (target, failed) = (target(path, self.refresh()?.catalog())?, |error| Error::file(path, error));
        let mut staged = Staged::beside(&target).map_err(failed)?;
        let escaped = write_grid(table, Format::of_path(path), &mut staged).map_err(failed)?;
        self.note_written(&[written(&mut staged, path)?])?;
        staged.place(&target).map(|()| escaped).map_err(failed)
    }

    pub fn save_bytes(&self, path: &Path, bytes: &[u8]) -> Result<()> {
        let target = target(path, self.refresh()?.catalog())?;
        let saved = Staged::beside(&target)
            .and_then(|mut staged| staged.append(bytes).and_then(|()| staged.place(&target)));
        saved.map_err(|error| Error::file(path, error))
    }

    /// So that no refresh takes them for news. A project that cannot be written to takes no refresh either.
    pub(in crate::project) fn note_written(&self, files: &[Written]) -> Result<()> {
        let noted = self.edit(|draft| {
            add_written(&mut draft.library.campaigns, files);
            Ok(())
        });
        noted.or_else(|error| if matches!(error, Error::File { .. }) { Ok(()) } else { Err(error) })
    }
}

pub(in crate::project) fn written(staged: &mut Staged, path: &Path) -> Result<Written> {
    let found = std::path::absolute(path).and_then(|path| {
        let (file, path) = (staged.file()?, path.to_string_lossy().into_owned().into());
        let (heading, fingerprint) = (Some(heading_print(file)?), Some(fingerprint(file)?));
        Ok(Written { path, heading, fingerprint, series: None })
    });
    found.map_err(|error| Error::file(path, error))
}

pub(super) fn add_written(campaigns: &mut Campaigns, files: &[Written]) {
    let known = foldhash::HashSet::from_iter(&campaigns.written);
    let new = Vec::from_iter(files.iter().filter(|file| !known.contains(file)).cloned());
    campaigns.written.extend(new);
}

/// Where writing to `path` leads, through any links, unless that must not be replaced.
pub(in crate::project) fn target(path: &Path, catalog: Catalog) -> Result<PathBuf> {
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
    let is_it = |file: &Path| file.canonicalize().is_ok_and(|file| file == target);
    // A file that has been moved or renamed keeps its size and time.
    let stamp = target.metadata().ok().map(|file| Stamp::of(&file));
    let mut sources = catalog.manifest.tables.iter().flat_map(|table| table.recipe.known_files());
    if sources.any(|source| Some(source.stamp) == stamp || source.path.as_deref().is_some_and(is_it)) {
        return refuse("the project was imported from this file");
    }
    if catalog.library.lists().any(|list| list.file.as_deref().is_some_and(is_it)) {
        return refuse("one of the project's lists was loaded from this file");
    }
    if target.metadata().is_ok_and(|file| file.permissions().readonly()) {
        return refuse("this file is read-only");
    }
    Ok(target)
}

/// Whether the project itself put this file there, and nobody has touched it since.
pub(in crate::project) fn is_as_written(path: &Path, library: &Library) -> bool {
    let print = std::fs::File::open(path).and_then(|mut file| fingerprint(&mut file)).ok();
    let is_here =
        |own: &Path| own.canonicalize().is_ok_and(|own| path.canonicalize().is_ok_and(|path| own == path));
    print.is_some()
        && library.campaigns.written.iter().any(|own| own.fingerprint == print && is_here(&own.path))
}
