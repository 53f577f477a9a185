//! Runs an import into a draft, from which it can be published or thrown away.

use std::sync::Arc;

use rayon::prelude::*;

use super::guess::{Survey, names};
use super::job::Job;
use super::question::{Question, Step, Stop, refuse};
use super::read::{self, File};
use super::{Outcome, Part, Preview, Summary, lookups};
use crate::model::{Error, Manifest, Progress, Result, TableKind, same_name};
use crate::table::{Draft, Snapshot};

pub struct Prepared {
    /// One for each part, in their order.
    pub outcomes: Vec<Outcome>,
    /// The project with every part that has no question.
    pub draft: Draft,
}

impl Prepared {
    pub fn question(&self) -> Option<&Question> {
        self.outcomes.iter().find_map(|outcome| outcome.result.as_ref().err())
    }

    /// Whether any file is taken in; the others are in already.
    pub fn takes_files(&self) -> bool {
        self.outcomes.iter().any(|outcome| outcome.result.as_ref().is_ok_and(|summary| summary.files > 0))
    }
}

/// `show` gets each part's preview as soon as there is one, long before all the rows are read.
/// Only cancelling, and another program's change to the project, are errors; the rest are questions.
pub fn prepare(
    base: Arc<Snapshot>,
    parts: &[Part],
    progress: &Progress,
    mut show: impl FnMut(usize, &Preview),
) -> Result<Prepared> {
    let mut draft = Draft::new(base);
    let mut left: u64 = parts.iter().flat_map(|part| &part.sources).map(|source| source.size()).sum();
    progress.start(left + left / 4);
    let opened: Vec<Step<Opened>> = parts.iter().map(|part| open(&draft.manifest, part)).collect();
    let headings =
        |opened: &Step<Opened>| opened.as_ref().map(|opened| opened.survey.names.clone()).unwrap_or_default();
    let headings: Vec<Vec<String>> = opened.iter().map(headings).collect();
    let mut jobs: Vec<_> = opened.into_iter().enumerate().collect();
    // Lookups go first, since other tables may take their uid, date or price from them.
    jobs.sort_by_key(|(index, _)| {
        let Part { choices, .. } = &parts[*index];
        let is_of_things = choices.table.as_deref().is_some_and(names::file_of_things);
        let names_a_user =
            |name: &String| names::names_a_user(name) && !(is_of_things && names::is(name, "id"));
        choices
            .kind
            .map_or_else(|| headings[*index].iter().any(names_a_user), |kind| kind != TableKind::Lookup)
    });

    let mut outcomes = vec![None; parts.len()];
    for (index, opened) in jobs {
        let choices = &parts[index].choices;
        let others = draft
            .manifest
            .tables
            .iter()
            .filter(|table| choices.table.as_ref().is_none_or(|name| !same_name(name, &table.name)));
        let known = others
            .flat_map(|table| table.columns.iter().map(|column| &column.name).chain([&table.roles.uid]));
        let coming =
            headings.iter().enumerate().filter(|(other, _)| *other != index).flat_map(|(_, names)| names);
        let names_elsewhere: Vec<String> = known.chain(coming).cloned().collect();
        let (before, mut preview) = (draft.manifest.clone(), None);
        let result = opened.and_then(|Opened { files, survey, warning }| {
            let job =
                Job { before: &before, files: &files, names_elsewhere: &names_elsewhere, progress, left };
            let mut summary = job
                .run(&mut draft, survey, choices.clone(), &mut |shown| show(index, preview.insert(shown)))?;
            summary.warnings.extend(warning);
            Ok(summary)
        });
        let result = match result {
            Ok(summary) => Ok(summary),
            Err(Stop::Fail(error @ (Error::Cancelled | Error::Outdated))) => return Err(error),
            Err(Stop::Fail(error)) => Err(Question::new(error.to_string())),
            Err(Stop::Ask(question) | Stop::Doubt(question)) => Err(question),
        };
        if result.is_err() {
            draft.manifest = before;
        }
        left -= parts[index].sources.iter().map(|source| source.size()).sum::<u64>();
        outcomes[index] = Some(Outcome { preview, result });
    }
    let mut outcomes: Vec<Outcome> = outcomes.into_iter().flatten().collect();
    for outcome in &mut outcomes {
        if let Outcome { preview: Some(preview), result: Ok(summary @ Summary { files: 1.., .. }) } = outcome
        {
            summary.notes.extend(lookups::unattached(&draft.manifest, &preview.table));
        }
    }
    Ok(Prepared { outcomes, draft })
}

struct Opened {
    files: Vec<File>,
    survey: Survey,
    warning: Option<String>,
}

fn open(manifest: &Manifest, Part { sources, choices }: &Part) -> Step<Opened> {
    if sources.is_empty() {
        return refuse("there are no files to import");
    }
    let recipe =
        choices.table.as_ref().and_then(|name| manifest.table_named(name.trim())).map(|table| &table.recipe);
    let reading = recipe.map_or(choices.reading.clone(), |recipe| choices.reading.or(&recipe.reading));
    let warning = read::check_encoding(sources, &reading, choices.reading.encoding.is_some())?;
    let pad_short_rows =
        choices.answers.pad_short_rows || recipe.is_some_and(|recipe| recipe.answers.pad_short_rows);
    let files = sources
        .par_iter()
        .map(|source| Ok(File { sheet: source.open(&reading)?, source: source.clone(), pad_short_rows }));
    let files = files.collect::<Vec<Step<_>>>().into_iter().collect::<Step<Vec<_>>>()?;
    let survey = Survey::sample(&files)?;
    Ok(Opened { files, survey, warning })
}
