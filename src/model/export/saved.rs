//! An export that is kept, and its runs.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::Request;
use crate::model::{Day, Error, Frozen, Result};

/// Stands for the day of a run in a file's name.
const DATE: &str = "{date}";
/// A list of up to this many users may halve or double unquestioned.
const SMALL_LIST: u64 = 100;
const RUNS_KEPT: usize = 104;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SavedExport {
    /// Its campaigns bear it too.
    pub name: String,
    pub request: Request,
    pub folder: PathBuf,
    /// With its ending.
    pub file: String,
    /// Whether its users count as contacted.
    pub is_recorded: bool,
    /// Oldest first.
    pub runs: Vec<Run>,
    /// The whole list at the last run, its hold-out included.
    pub last: Option<Frozen>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Run {
    pub day: Day,
    pub as_of: Option<Day>,
    /// Those who were written.
    pub users: u64,
    pub held_out: u64,
    /// The size of the whole list, its hold-out included.
    pub whole: u64,
}

/// A file's name, with today's date where it asks for one.
pub fn dated(name: &str) -> String {
    name.replace(DATE, &Day::today().to_string())
}

impl SavedExport {
    /// Where `path` has today's date in its name, each run has its own there.
    pub fn new(name: &str, request: Request, path: &Path, is_recorded: bool) -> Result<Self> {
        if name.trim().is_empty() {
            return Err(Error::invalid("a saved export needs a name"));
        }
        let path = std::path::absolute(path).map_err(|error| Error::file(path, error))?;
        let file = path.file_name().unwrap_or_default().to_string_lossy().replace(&dated(DATE), DATE);
        let folder = path.with_file_name("").to_string_lossy().into_owned().into();
        Ok(Self { name: name.trim().to_owned(), request, folder, file, is_recorded, ..Self::default() })
    }

    pub fn path(&self) -> PathBuf {
        self.folder.join(dated(&self.file))
    }

    /// A list that halves or doubles has more often lost or repeated a file than changed so much.
    pub fn check_size(&self, now: u64) -> Result<()> {
        match self.runs.last().map(|run| run.whole) {
            Some(before) if before > SMALL_LIST && (now * 2 <= before || now >= before * 2) => {
                Err(Error::SizeJumps { name: self.name.clone(), before, now })
            }
            _ => Ok(()),
        }
    }

    pub fn add_run(&mut self, run: Run, whole: Frozen) {
        self.runs.push(run);
        self.runs.drain(..self.runs.len().saturating_sub(RUNS_KEPT));
        self.last = Some(whole);
    }
}
