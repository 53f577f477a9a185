//! Imports into a project, refreshes its tables, and undoes the last import.

use std::path::Path;
use std::sync::Arc;

use super::{History, Project};
use crate::import::{self, Choices, Part, Prepared, Preview, Source, Summary};
use crate::model::{Error, Progress, Result, TableId};
use crate::table::{Draft, Snapshot};

/// How one table's files were read, and what they held.
#[derive(Clone, Debug)]
pub struct Imported {
    pub preview: Preview,
    pub summary: Summary,
}

/// Prepares parts for callers who cannot answer: a question is a refusal that names its flags.
fn unasked(base: Arc<Snapshot>, parts: &[Part], progress: &Progress) -> Result<(Prepared, Vec<Imported>)> {
    let prepared = import::prepare(base, parts, progress, |_, _| {})?;
    if let Some(question) = prepared.question() {
        return Err(question.refusal());
    }
    let outcomes = prepared.outcomes.iter().cloned();
    let imported = outcomes
        .filter_map(|outcome| Some(Imported { preview: outcome.preview?, summary: outcome.result.ok()? }));
    let imported = imported.collect();
    Ok((prepared, imported))
}

impl Project {
    /// Imports into the project at `path`, which is made if there is none.
    pub fn import_at(
        path: &Path,
        sources: &[Source],
        choices: &Choices,
        progress: &Progress,
    ) -> Result<(Self, Vec<Imported>)> {
        if let Some(project) = Self::open_if_present(path)? {
            return project.import(sources, choices, progress).map(|imported| (project, imported));
        }
        let base = Snapshot::empty();
        let parts = import::group(&base.manifest, sources.to_vec(), choices);
        let (prepared, imported) = unasked(base, &parts, progress)?;
        Ok((Self::create(path, prepared.draft, progress)?, imported))
    }

    /// Imports all the files or none, guessing what `choices` leave open.
    pub fn import(
        &self,
        sources: &[Source],
        choices: &Choices,
        progress: &Progress,
    ) -> Result<Vec<Imported>> {
        self.import_parts(progress, |snapshot| {
            Ok(import::group(&snapshot.manifest, sources.to_vec(), choices))
        })
    }

    /// Takes in the new and changed files of one table's folder, or of every table's.
    pub fn refresh_tables(
        &self,
        only: Option<TableId>,
        choices: &Choices,
        progress: &Progress,
    ) -> Result<Vec<Imported>> {
        self.import_parts(progress, |snapshot| {
            let manifest = &snapshot.manifest;
            let tables = manifest.tables.iter().filter(|table| only.is_none_or(|only| only == table.id));
            let parts =
                tables.filter_map(|table| import::refresh::changed_files(manifest, table, false).transpose());
            let chosen = |part: Part| Part {
                choices: Choices { table: part.choices.table, refresh: true, ..choices.clone() },
                ..part
            };
            parts.map(|part| part.map(chosen)).collect()
        })
    }

    fn import_parts(
        &self,
        progress: &Progress,
        parts: impl Fn(&Snapshot) -> Result<Vec<Part>>,
    ) -> Result<Vec<Imported>> {
        self.with_newest(|snapshot| {
            let parts = parts(&snapshot)?;
            let (prepared, imported) = unasked(snapshot, &parts, progress)?;
            self.publish_import(prepared, progress).map(|()| imported)
        })
    }

    /// Fails with [`Error::Outdated`] if the project has changed since the import was prepared.
    pub fn publish_import(&self, prepared: Prepared, progress: &Progress) -> Result<()> {
        if prepared.draft.manifest == prepared.draft.base.manifest {
            return Ok(());
        }
        let history = if prepared.takes_files() { History::Push } else { History::Keep };
        self.publish(prepared.draft, history, progress)
    }

    /// Puts the data back as it was before the last import. Saved crowds and lists stay.
    pub fn undo_import(&self) -> Result<()> {
        self.with_newest(|snapshot| {
            let mut draft = Draft::new(snapshot);
            let before = self.previous()?.ok_or_else(|| Error::invalid("there is no import to undo"))?;
            import::undo(&mut draft.manifest, before);
            self.publish(draft, History::Clear, &Progress::default())
        })
    }
}
