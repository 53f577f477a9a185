//! Imports into a project, refreshes its tables, and undoes the last import.

mod lasting_bars;

pub use crate::import::{
    BadCell, Choices, ENCODINGS, EXTENSIONS, Join, Link, Need, NewestBy, Outcome, Part, Prepared, Preview,
    PreviewColumn, Question, Role, Source, Summary, cell, edit, first_column, group,
    prepare as prepare_without_totals, refresh, regroup,
};

use std::path::Path;
use std::sync::Arc;

use super::{History, Project, lists};
use crate::analysis::{Scope, Totals};
use crate::import::{self, Counted};
use crate::model::recipe::Absent;
use crate::model::{Error, Progress, Result, Table, TableId, TableKind};
use crate::table::{Draft, Snapshot};
use crate::words;

/// How one table's files were read, and what they held.
#[derive(Clone, Debug)]
pub struct Imported {
    pub preview: Preview,
    pub summary: Summary,
}

/// [`import::prepare`], with the totals of the rows that count.
pub fn prepare(
    base: Arc<Snapshot>,
    parts: &[Part],
    progress: &Progress,
    show: impl FnMut(usize, &Preview),
) -> Result<Prepared> {
    let mut prepared = import::prepare(base, parts, progress, show)?;
    let snapshot = prepared.draft.snapshot();
    let scope = Scope::new(snapshot.clone(), snapshot.manifest.latest_day(), progress.clone());
    for Outcome { preview, summary, .. } in &mut prepared.outcomes {
        let table = preview.as_ref().and_then(|preview| snapshot.manifest.table_named(&preview.table));
        let Some((table, summary)) = table.zip(summary.as_mut()) else { continue };
        if summary.files > 0 && !table.counted.is_true() {
            let (totals, words) = (scope.ask(&Totals(table.id))?, words::filter_label(&table.counted, table));
            let (counted, amount_of_all) = (totals.counted, totals.all.amount);
            summary.counted =
                Some(Counted { words, rows: counted.rows, amount: counted.amount, amount_of_all });
        }
    }
    Ok(prepared)
}

/// Prepares parts for callers who cannot answer: questions are a refusal that names their flags.
pub(super) fn unasked(
    base: Arc<Snapshot>,
    parts: &[Part],
    progress: &Progress,
) -> Result<(Prepared, Vec<Imported>)> {
    let prepared = prepare(base, parts, progress, |_, _| {})?;
    if let Some(refusal) = prepared.refusal() {
        return Err(refusal);
    }
    let (mut imported, mut of_no_table) = (Vec::new(), Vec::new());
    for Outcome { preview, questions, summary } in prepared.outcomes.iter().cloned() {
        let mut summary = summary.unwrap_or_default();
        summary.warnings.extend(questions.iter().map(Question::with_flags));
        match preview.filter(|preview| prepared.draft.manifest.table_named(&preview.table).is_some()) {
            Some(preview) => imported.push(Imported { preview, summary }),
            None => of_no_table.append(&mut summary.warnings),
        }
    }
    match imported.last_mut() {
        Some(last) => last.summary.warnings.append(&mut of_no_table),
        None if !of_no_table.is_empty() => return Err(Error::Invalid(of_no_table.join("\n"))),
        None => {}
    }
    Ok((prepared, imported))
}

/// Fails where a refresh would bring something new. A folder that is out of reach brings nothing.
pub(super) fn check_all_imported(snapshot: &Arc<Snapshot>, progress: &Progress) -> Result<()> {
    for table in &snapshot.manifest.tables {
        if !table.recipe.folder.as_deref().is_some_and(Path::is_dir) {
            continue;
        }
        let has_news = match import::refresh::changed_files(snapshot.catalog(), table, false) {
            Ok(None) => false,
            // A file that has only been copied or touched is no news.
            Ok(Some(part)) => {
                let prepared = import::prepare(snapshot.clone(), &[part], progress, |_, _| {})?;
                prepared.takes_files() || prepared.refusal().is_some()
            }
            Err(_) => true,
        };
        if has_news {
            return Err(Error::Unimported { table: table.name.clone() });
        }
    }
    Ok(())
}

/// Sorts files into tables. A folder's files that the project itself exported are none of them.
pub fn parts_of(snapshot: &Snapshot, mut sources: Vec<Source>, choices: &Choices) -> Result<Vec<Part>> {
    let listed = sources.len();
    import::leave_out_exports(snapshot.catalog(), &mut sources);
    if sources.is_empty() && listed > 0 {
        return Err(Error::invalid(
            "these files are the project's own exports; to import one, name it by itself",
        ));
    }
    Ok(import::group(&snapshot.manifest, sources, choices))
}

impl Project {
    /// Imports into the project at `path`, which is made if there is none.
    pub fn import_at(
        path: &Path,
        sources: &[Source],
        choices: &Choices,
        progress: &Progress,
    ) -> Result<(Self, Vec<Imported>)> {
        Self::import_parts_at(path, progress, |snapshot| parts_of(snapshot, sources.to_vec(), choices))
    }

    pub(super) fn import_parts_at(
        path: &Path,
        progress: &Progress,
        parts: impl Fn(&Snapshot) -> Result<Vec<Part>>,
    ) -> Result<(Self, Vec<Imported>)> {
        if let Some(project) = Self::open_if_present(path)? {
            return project.import_parts(progress, parts).map(|imported| (project, imported));
        }
        let base = Snapshot::empty();
        let (prepared, imported) = unasked(base.clone(), &parts(&base)?, progress)?;
        Ok((Self::create(path, prepared.draft, progress)?, imported))
    }

    /// Imports all the files or none, guessing what `choices` leave open.
    pub fn import(
        &self,
        sources: &[Source],
        choices: &Choices,
        progress: &Progress,
    ) -> Result<Vec<Imported>> {
        self.import_parts(progress, |snapshot| parts_of(snapshot, sources.to_vec(), choices))
    }

    /// Takes in what is new or changed in one table's folder or database, or in every table's.
    pub fn refresh_tables(
        &self,
        only: Option<TableId>,
        choices: &Choices,
        progress: &Progress,
    ) -> Result<Vec<Imported>> {
        let is_wanted = |table: &&Table| only.is_none_or(|only| only == table.id);
        let imported = self.import_parts(progress, |snapshot| {
            let tables = snapshot.manifest.tables.iter().filter(is_wanted);
            let choices = Choices { unattended: true, ..choices.clone() };
            tables.filter_map(|table| self.news_of(snapshot, table, &choices, progress).transpose()).collect()
        })?;
        if let Some(answer) = choices.answers.absent {
            for table in self.snapshot().manifest.tables_of(TableKind::Users).filter(is_wanted) {
                self.settle_absent(table.id, answer)?;
            }
        }
        Ok(imported)
    }

    /// Says whether the users whom a table's whole exports lack are gone, and removes those who wait for that.
    pub fn settle_absent(&self, table: TableId, answer: Absent) -> Result<()> {
        self.with_newest(|snapshot| {
            let mut draft = Draft::new(snapshot);
            import::settle_absent(&mut draft, table, answer)?;
            let has_removed = draft.manifest.table(table)?.rows() < draft.base.manifest.table(table)?.rows();
            self.publish_data(
                &draft,
                if has_removed { History::Push } else { History::Keep },
                &Progress::default(),
            )
        })
    }

    pub(super) fn import_parts(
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
        let history = if prepared.takes_files() { History::Push } else { History::Keep };
        self.publish_data(&prepared.draft, history, progress)
    }

    /// Saves a change to the tables. What has been saved in the library meanwhile stays, and has its say in who is barred.
    fn publish_data(&self, change: &Draft, history: History, progress: &Progress) -> Result<()> {
        if change.manifest == change.base.manifest {
            return Ok(());
        }
        let is_published = self.with_newest(|newest| {
            // An import has left out only those who were forgotten when it began.
            if newest.manifest != change.base.manifest
                || newest.library.campaigns.forgotten != change.base.library.campaigns.forgotten
            {
                return Ok(false);
            }
            let (manifest, library) = (change.manifest.clone(), newest.library.clone());
            let mut draft = Draft { base: newest, manifest, library, blobs: change.blobs.clone() };
            lasting_bars::carry_over(&mut draft, progress)?;
            self.remember_matches_on_server(&mut draft, progress)?;
            self.publish(draft, history, progress).map(|()| true)
        })?;
        if is_published { Ok(()) } else { Err(Error::Outdated) }
    }

    /// Puts the data back as it was before the last import. Saved crowds and lists stay.
    pub fn undo_import(&self) -> Result<()> {
        self.with_newest(|snapshot| {
            let mut draft = Draft::new(snapshot);
            let before = self.previous()?.ok_or_else(|| Error::invalid("there is no import to undo"))?;
            import::undo(&mut draft.manifest, before);
            lists::remember_matches(&mut draft)?;
            self.publish(draft, History::Clear, &Progress::default())
        })
    }
}
