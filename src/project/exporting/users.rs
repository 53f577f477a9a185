//! Exports a crowd's users.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use foldhash::HashSet;

use super::files::{is_as_written, target, written};
use crate::analysis::Scope;
use crate::export::{Part, Request, Selection, Staged, users_text, write_users};
use crate::model::export::{Change, SavedExport};
use crate::model::{BlobId, Day, Error, Progress, Result, Written};
use crate::project::Project;
use crate::project::importing::check_all_imported;
use crate::words::counted;

/// Parts that wait without a name. Further ones are closed, as a program may hold only so many files open.
const OPEN_FILES: usize = 100;

#[derive(Clone, Debug, PartialEq)]
pub enum Destination {
    File(PathBuf),
    /// Fails with [`Error::FileExists`] where it would replace a file.
    NewFile(PathBuf),
    /// Replaces only a whole list that the project put there and nobody has touched. Otherwise it takes a free name.
    Spare(PathBuf),
    /// Text for the clipboard.
    Text,
}

/// The doubts that do not stop an export.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Force {
    No,
    /// Files wait in a table's folder.
    Unimported,
    /// That, or the list halves or doubles.
    All,
}

#[derive(Clone, Debug)]
pub struct Export {
    pub request: Request,
    pub as_of: Option<Day>,
    pub destination: Destination,
    /// The name to record it under. Without one, nobody counts as contacted.
    pub campaign: Option<String>,
    /// What it is kept as, and is a run of.
    pub saved: Option<SavedExport>,
    pub force: Force,
}

impl Export {
    pub fn new(request: Request, destination: Destination) -> Self {
        Self { request, as_of: None, destination, campaign: None, saved: None, force: Force::No }
    }

    /// A saved export again, on the newest data. Those who have left its list are not being contacted.
    pub fn run_of(saved: &SavedExport) -> Self {
        let is_contact = saved.is_recorded && saved.request.change() != Some(Change::Left);
        Self {
            campaign: is_contact.then(|| saved.name.clone()),
            saved: Some(saved.clone()),
            ..Self::new(saved.request.clone(), Destination::Spare(saved.path()))
        }
    }

    /// Shared by the files of exports that go to one name and are divided in the same way.
    fn series(&self, path: &Path) -> BlobId {
        let Request { segments, groups, part_rows, .. } = &self.request;
        let (name, label) =
            (path.file_name().map(|name| name.to_string_lossy()), segments.as_ref().map(|own| &own.label));
        BlobId::of(serde_json::json!([name, label, groups.len(), part_rows.is_some()]).to_string().as_bytes())
    }

    /// The untouched files that an earlier run left beside these, and that would be taken for theirs.
    fn outdated(&self, scope: &Scope, path: &Path, series: BlobId, parts: &[Part]) -> Result<Vec<PathBuf>> {
        // A list of changes may not have been sent yet.
        if self.request.since.is_some() {
            return Ok(Vec::new());
        }
        let new = HashSet::from_iter(parts.iter().filter_map(|part| part.path.canonicalize().ok()));
        let library = &scope.snapshot.library;
        let earlier = library.campaigns.written.iter().filter(|file| file.series == Some(series));
        let beside = earlier.filter_map(|file| Some(path.with_file_name(file.path.file_name()?)));
        let mut outdated = Vec::from_iter(BTreeSet::from_iter(beside));
        outdated.retain(|file| {
            file.canonicalize().is_ok_and(|file| !new.contains(&file))
                && is_as_written(file, library)
                && target(file, scope.snapshot.catalog()).is_ok()
        });
        match (&self.destination, outdated.first()) {
            (Destination::NewFile(_), Some(file)) => Err(Error::FileExists(file.clone())),
            _ => Ok(outdated),
        }
    }

    /// With their series.
    fn parts<'a>(
        &self,
        scope: &Scope,
        selection: &'a Selection,
        path: &Path,
    ) -> Result<(Vec<Part<'a>>, BlobId)> {
        let is_in_the_way = |part: &&Part| match self.destination {
            Destination::File(_) | Destination::Text => false,
            Destination::Spare(_) if self.request.since.is_none() => {
                part.path.exists() && !is_as_written(&part.path, &scope.snapshot.library)
            }
            Destination::Spare(_) | Destination::NewFile(_) => part.path.exists(),
        };
        let (mut tried, mut number) = (path.to_owned(), 1);
        loop {
            let parts = Part::all(selection, &self.request, &tried)?;
            match (parts.iter().find(is_in_the_way), &self.destination) {
                (None, _) => return Ok((parts, self.series(&tried))),
                (Some(part), Destination::NewFile(_)) => return Err(Error::FileExists(part.path.clone())),
                _ => number += 1,
            }
            let name = format!("{} ({number})", path.file_stem().unwrap_or_default().display());
            tried = path.with_file_name(name).with_added_extension(path.extension().unwrap_or_default());
        }
    }
}

#[derive(Clone)]
pub struct Exported {
    pub selection: Selection,
    /// Each file and its number of users.
    pub files: Vec<(PathBuf, u64)>,
    /// Those of an earlier run under this name, for segments or parts that there no longer are.
    pub removed: Vec<PathBuf>,
    pub text: String,
    /// Cells that got an apostrophe.
    pub escaped: u64,
    /// The number of its record.
    pub campaign: Option<u32>,
}

impl Exported {
    /// What the analyst should know besides the number of users, a sentence each.
    pub fn remarks(&self) -> Vec<String> {
        let escaped =
            format!("An apostrophe keeps {} from running as a formula.", counted(self.escaped, "cell"));
        let remarks = self.selection.remarks().into_iter();
        remarks.chain((self.escaped > 0).then_some(escaped)).chain(self.removal()).collect()
    }

    pub fn removal(&self) -> Option<String> {
        let files = counted(self.removed.len() as u64, "file");
        (!self.removed.is_empty())
            .then(|| format!("Removed {files} of an earlier run, which this one outdates."))
    }
}

impl Project {
    /// The record is saved before the files appear, so that nobody is contacted off the record.
    pub fn export(&self, export: &Export, progress: &Progress) -> Result<Exported> {
        let Export { request, as_of, destination, campaign, saved, force } = export;
        request.check()?;
        if campaign.is_none() && request.hold_out.units() != 0 {
            return Err(Error::invalid("a hold-out needs the export to be recorded"));
        }
        let (mut exported, waiting, scope) = self.ask(*as_of, progress, |scope| {
            if *force == Force::No {
                check_all_imported(&scope.snapshot, progress)?;
            }
            let extract = self.extract(scope, request)?;
            let selection =
                extract.as_ref().map_or_else(|| Selection::new(scope, request), Selection::of_extract)?;
            let (project, (scope, request)) =
                (scope, extract.as_ref().map_or((scope, request), |own| (&own.scope, &own.request)));
            if let Some(saved) = saved.as_ref().filter(|_| *force != Force::All) {
                saved.check_size(selection.whole.len())?;
            }
            progress.start(selection.users());
            let (files, removed, text) = Default::default();
            let mut exported = Exported { selection, files, removed, text, escaped: 0, campaign: None };
            let mut waiting = Vec::new();
            let (Destination::File(path) | Destination::NewFile(path) | Destination::Spare(path)) =
                destination
            else {
                exported.text = users_text(scope, request, &exported.selection)?;
                return Ok((exported, waiting, scope.clone()));
            };
            target(path, project.snapshot.catalog())?;
            let (parts, series) = export.parts(project, &exported.selection, path)?;
            exported.removed = export.outdated(project, path, series, &parts)?;
            for part in parts {
                let (target, failed) =
                    (target(&part.path, project.snapshot.catalog())?, |error| Error::file(&part.path, error));
                let mut staged = Staged::beside(&target).map_err(failed)?;
                exported.escaped += write_users(scope, request, &part, &mut staged)?;
                let file = Written { series: Some(series), ..written(&mut staged, &part.path)? };
                if waiting.len() >= OPEN_FILES {
                    staged.close().map_err(failed)?;
                }
                waiting.push(((staged, target), file));
                exported.files.push((part.path, part.size));
            }
            Ok((exported, waiting, scope.clone()))
        })?;
        progress.check()?;
        let (staged, files): (Vec<_>, Vec<_>) = waiting.into_iter().unzip();
        if campaign.is_some() || saved.is_some() {
            exported.campaign = self.record(&scope, export, &exported.selection, &files)?;
        } else if !files.is_empty() {
            self.note_written(&files)?;
        }
        if let Err(error) = Staged::place_all(staged, &exported.removed) {
            exported.campaign.map(|number| self.delete_campaign(number)).transpose()?;
            return Err(error);
        }
        saved.iter().try_for_each(|saved| self.record_run(&scope, saved, &exported.selection))?;
        Ok(exported)
    }
}
