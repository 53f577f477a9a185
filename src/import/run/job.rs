//! The import of one table: plans, loads, checks and merges its files.

use std::time::SystemTime;

use rayon::prelude::*;

use super::linking;
use crate::import::clean::{checks, currency, forgotten, looked_up, orders, spend, totals};
use crate::import::guess::{Evidence, Setting, Survey};
use crate::import::load::incoming::Incoming;
use crate::import::load::misfits;
use crate::import::merge::known::Novelty;
use crate::import::merge::{Merge, companions, known};
use crate::import::read::File;
use crate::import::shape::{Plan, Shaper, lookups};
use crate::import::terms::{Choices, Preview, Question, Step, Stop, Summary, quoted, refuse};
use crate::import::{guess, load, names, shape};
use crate::model::recipe::{FileRecord, ImportRecord, Mode};
use crate::model::{Manifest, Progress, Table, TableKind, UserId, ValueType};
use crate::sql::Wanted;
use crate::table::Draft;
use crate::words;

const NOTES_SHOWN: usize = 5;

pub struct Job<'a> {
    pub before: &'a Manifest,
    pub files: &'a [File],
    pub setting: &'a Setting,
    pub progress: &'a Progress,
    /// The size of these files and of those after them.
    pub left: u64,
}

impl Job<'_> {
    pub fn run(
        &self,
        draft: &mut Draft,
        mut survey: Survey,
        mut choices: Choices,
        show: &mut dyn FnMut(Preview),
    ) -> Step<(Summary, Vec<Question>)> {
        loop {
            draft.manifest = self.before.clone();
            let shaper =
                Shaper { files: self.files, survey: &survey, choices: &choices, setting: self.setting };
            let plan = shaper.plan(draft)?;
            show(plan.preview.clone());
            if survey.is_whole || !plan.is_open {
                if let Some(question) = plan.question {
                    return Err(question.into());
                }
                let table = draft.manifest.table_mut(plan.table)?;
                match load::load(self.files, &survey.columns, &plan.fields, table, self.progress) {
                    Err(Stop::Doubt(_)) if !survey.is_whole => {}
                    Err(stop) => return Err(stop),
                    Ok(incoming) if !survey.is_whole && is_mistyped(table, &plan, &incoming) => {}
                    Ok(incoming)
                        if choices.kind.or(self.setting.place.kind).is_none()
                            && !plan.preview.known
                            && !survey.is_whole
                            && is_activity(table, &incoming) =>
                    {
                        choices.kind = Some(TableKind::Activity);
                        self.progress.start(self.left + self.left / 4);
                        continue;
                    }
                    Ok(incoming) => {
                        let (id, mut preview) = (plan.table, plan.preview.clone());
                        let taken = self.take_in(draft, plan, incoming, &choices)?;
                        shape::show_money(&mut preview, draft.manifest.table(id)?);
                        show(preview);
                        return Ok(taken);
                    }
                }
            }
            self.progress.start(self.left * 2 + self.left / 4);
            survey.widen_to_all(self.files, self.progress)?;
        }
    }

    fn take_in(
        &self,
        draft: &mut Draft,
        plan: Plan,
        mut incoming: Incoming,
        choices: &Choices,
    ) -> Step<(Summary, Vec<Question>)> {
        let (id, known) = (plan.table, self.before.table(plan.table).ok());
        let mut summary = Summary::default();
        let table = draft.manifest.table_mut(id)?;
        let novelty = known::skip_files(table, self.files, &mut incoming, choices, &mut summary);
        // A crowd that is brought here may have no rows in some table.
        let may_be_empty = known.is_some_and(|known| known.recipe.imports.is_empty());
        if summary.files > 0 && incoming.rows() == 0 && table.rows() == 0 && !may_be_empty {
            let source = &self.files[0].source;
            return refuse(match source.fetch.as_ref().map(|fetch| &fetch.wanted) {
                Some(Wanted::Sample { .. }) => {
                    format!("the sample has no row of {}; take a larger one", source.name)
                }
                Some(_) => format!("{} has no rows", source.name),
                None => format!("{} has a header and no rows", source.name),
            });
        }
        let blanked =
            misfits::settle(std::mem::take(&mut incoming.misfits), self.files, &plan.fields, choices)?;
        if summary.files > 0 {
            summary.notes = [blanked, plan.notes, self.reading_notes(&incoming, choices)].concat();
            summary.warnings = plan.warnings;
        }
        if self.files[0].source.fetch.is_none() {
            checks::drop_unlabelled_totals(table, self.files, &mut incoming, &mut summary);
        }
        orders::tidy(table, &mut incoming, choices, &mut summary)?;
        currency::convert(&mut draft.manifest, id, &mut incoming, choices, &mut summary)?;
        lookups::attach(&mut draft.manifest);

        incoming.settle_texts(draft, id)?;
        looked_up::copy_roles(draft, id, &mut incoming)?;
        checks::placeholders(draft.manifest.table_mut(id)?, &mut incoming, choices)?;
        let sifted = forgotten::sift_incoming(draft, id, &mut incoming)?;
        let forgotten = sifted.row_count();
        summary.notes.extend(
            (forgotten > 0)
                .then(|| format!("Left out {} of forgotten users.", words::counted(forgotten, "row"))),
        );
        let table = draft.manifest.table_mut(id)?;
        checks::far_dates(table, &mut incoming, choices, &mut summary)?;
        summary.users = incoming.settle_uids(draft)?;
        summary.new_users = (draft.manifest.uids.len - self.before.uids.len).into();
        self.progress.check()?;

        let questions = totals::weigh_rivals(draft, id, &plan.rivals, &incoming, summary.users)?;
        summary.spend = spend::settle(draft, id, &incoming)?;
        totals::add_up(draft, id, &incoming, &mut summary)?;
        // Or else the first rows are not those of the preview.
        if forgotten == 0 {
            summary.computed = totals::first_computed(draft, draft.manifest.table(id)?, &incoming);
        }
        if summary.files > 0 {
            summary.links.extend(looked_up::unmatched(draft, id, &incoming)?);
        }
        if known.is_none() {
            summary.warnings.extend(checks::stranger_uids(draft, id, self.before.uids.len, &summary)?);
        }
        let date = draft.manifest.table(id)?.roles.date;
        let record = |(index, File { source, .. }): (usize, &File)| FileRecord {
            name: source.name.clone(),
            path: source.recorded_path(),
            stamp: source.stamp,
            contents: incoming.hashes[index],
            days: incoming.span(date, Some(index)),
        };
        let records = Vec::from_iter(self.files.iter().enumerate().map(record));
        summary.removed = known.filter(|_| choices.mode == Some(Mode::Replace)).map_or(0, Table::rows);
        let (files, progress) = (self.files, self.progress);
        Merge { draft, id, known, files, novelty: &novelty, choices, summary: &mut summary, progress }
            .run(incoming)?;
        if summary.changed + summary.removed + summary.skipped + forgotten + sifted.cells > 0 {
            draft.drop_unused_texts(id)?;
        }
        self.progress.advance(self.files.iter().map(|file| file.source.size()).sum::<u64>() / 4);
        let has_changed = summary.added + summary.changed + summary.removed > 0;
        if !novelty.contains(&Novelty::New) && !has_changed && choices.mode.is_none() {
            (summary.files, summary.skipped_files) =
                (0, self.files.iter().map(|file| file.source.name.clone()).collect());
        }
        let table = draft.manifest.table_mut(id)?;
        self.note_files(table, records, &novelty, choices, &summary);
        linking::note_upstream(table, &self.files[0].source, choices, &mut summary, self.progress)?;
        if table.kind == TableKind::Lookup && summary.files > 0 {
            looked_up::copy_roles_again(draft, id, self.progress)?;
            summary.links.extend(looked_up::unmatched_elsewhere(draft, id)?);
        }
        if summary.files > 0 {
            companions::rebuild_all_of(draft, id, self.progress)?;
        }
        Ok((summary, questions))
    }

    fn note_files(
        &self,
        table: &mut Table,
        records: Vec<FileRecord>,
        novelty: &[Novelty],
        choices: &Choices,
        summary: &Summary,
    ) {
        let (recipe, mut taken) = (&mut table.recipe, Vec::new());
        for ((record, novelty), File { source, .. }) in records.into_iter().zip(novelty).zip(self.files) {
            let is_it = |file: &FileRecord| (&file.path, file.stamp) == (&record.path, record.stamp);
            if summary.files > 0 && *novelty != Novelty::Skipped {
                taken.push(record);
            } else if source.folder.is_some() && !recipe.known_files().any(is_it) {
                recipe.copies.retain(|copy| copy.path != record.path);
                recipe.copies.push(record);
            }
        }
        recipe.folder = recipe.folder.take().or(self.files[0].source.folder.clone());
        if !taken.is_empty() {
            recipe.imports.push(ImportRecord {
                at: SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs() as i64,
                mode: choices.mode,
                files: taken,
                counted: choices.count_only.as_ref().map(|_| table.counted.clone()),
                rows_read: summary.rows,
                rows_after: summary.table_rows,
            });
        }
    }

    fn reading_notes(&self, incoming: &Incoming, choices: &Choices) -> Vec<String> {
        let sheet = &self.files[0].sheet;
        let mut notes = Vec::new();
        if sheet.sheets.len() > 1 && choices.reading.sheet.is_none() {
            let is_read =
                |name: &String| self.files.iter().any(|file| file.sheet.sheet.as_ref() == Some(name));
            let (read, others): (Vec<_>, Vec<_>) = sheet.sheets.iter().cloned().partition(is_read);
            let others = if others.is_empty() {
                String::new()
            } else {
                format!(", and not {}", words::listed(&others, "or"))
            };
            let sheets = if read.len() == 1 { "sheet" } else { "sheets" };
            notes.push(format!("Read the {sheets} {}{others}.", words::listed(&read, "and")));
        }
        match sheet.header_line {
            0 => notes.push("There is no header, so the first line is a row.".to_owned()),
            1 => {}
            line => notes.push(format!("The header is on line {line}; what stands above it is left out.")),
        }
        for (file, line, text) in incoming.left_out.iter().take(NOTES_SHOWN) {
            notes.push(format!(
                "Left out line {line} of {} as a total or a note: {}.",
                self.files[*file].source.name,
                quoted(text)
            ));
        }
        let more = incoming.left_out.len().saturating_sub(NOTES_SHOWN) as u64;
        notes.extend(
            (more > 0).then(|| format!("Left out {} more of that kind.", words::counted(more, "line"))),
        );
        notes
    }
}

/// Whether a column that began with blanks or words turns out to hold numbers or dates.
fn is_mistyped(table: &Table, plan: &Plan, incoming: &Incoming) -> bool {
    const CELLS_TRIED: usize = 500;
    plan.guessed_text.par_iter().any(|id| {
        let (Some(texts), Ok(column)) = (incoming.texts_of(*id), table.column(*id)) else { return false };
        let mut evidence = Evidence::default();
        let step = (incoming.rows() as usize / CELLS_TRIED).max(1);
        for cells in incoming.batches.iter().filter_map(|batch| batch.rows.column(*id)) {
            (0..cells.len())
                .step_by(step)
                .filter_map(|row| cells.value(row))
                .for_each(|number| evidence.see(texts.get(number as usize)));
        }
        (0..texts.len().min(CELLS_TRIED / 10)).for_each(|number| evidence.see(texts.get(number)));
        guess::value_type(&column.name, &evidence) != ValueType::TEXT
    })
}

/// Whether what began like a table of users goes on to repeat them too often to be one.
fn is_activity(table: &Table, incoming: &Incoming) -> bool {
    let with_uid = || {
        incoming
            .batches
            .iter()
            .flat_map(|batch| &batch.rows.users)
            .filter(|user| **user != UserId::NONE)
            .count()
    };
    table.kind == TableKind::Users
        && incoming.hashes.len() == 1
        && !names::file_of_users(&table.name)
        && incoming.uids.len() * 10 < with_uid() * 9
}
