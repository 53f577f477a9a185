//! Runs an import into a draft, from which it can be published or thrown away.

use std::sync::Arc;

use rayon::prelude::*;

use super::guess::{Setting, Survey, names};
use super::job::Job;
use super::question::{Need, Question, Step, Stop, refuse};
use super::read::{self, File};
use super::{
    Choices, Outcome, Part, Preview, Role, Source, Summary, arrange, as_of, companions, counting, lookups,
};
use crate::model::text::{find_table, no_such};
use crate::model::{Error, Manifest, Progress, Result, TableKind, same_name};
use crate::table::{Draft, Snapshot};
use crate::words;

/// Each one after the first may take another reading of the files.
const MOST_QUESTIONS: usize = 8;
const FILES_NAMED: usize = 5;

pub struct Prepared {
    /// One for each part, in their order.
    pub outcomes: Vec<Outcome>,
    /// The project with every part that has a summary.
    pub draft: Draft,
}

impl Prepared {
    /// All that needs an answer, with the flags that give one.
    pub fn refusal(&self) -> Option<Error> {
        let questions = Vec::from_iter(self.outcomes.iter().flat_map(Outcome::needed));
        let numbered = questions
            .iter()
            .zip(1..)
            .map(|(question, number)| format!("\n\n{number}. {}", question.with_flags()));
        match questions[..] {
            [] => None,
            [only] => Some(only.refusal()),
            _ => Some(Error::Invalid(format!(
                "{} things stand in the way.{}",
                questions.len(),
                String::from_iter(numbered)
            ))),
        }
    }

    /// Whether any file is taken in; the others are in already.
    pub fn takes_files(&self) -> bool {
        self.outcomes.iter().filter_map(|outcome| outcome.summary.as_ref()).any(|summary| summary.files > 0)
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
    let size = |part: &Part| part.sources.iter().map(Source::size).sum::<u64>();
    let mut left: u64 = parts.iter().map(size).sum();
    progress.start(left + left / 4);
    let opened = Vec::from_iter(parts.iter().map(|part| open(&base.manifest, &part.sources, &part.choices)));
    let readable = Vec::from_iter(
        opened.iter().map(|opened| opened.as_ref().ok().map(|opened| (&*opened.files, &opened.survey))),
    );
    let settings = arrange::settings(&base, parts, &readable)?;
    let mut jobs = Vec::from_iter(opened.into_iter().enumerate());
    jobs.sort_by_key(|(index, _)| turn(&base.manifest, &parts[*index].choices, &settings[*index]));

    let (mut draft, mut outcomes) = (Draft::new(base), vec![Outcome::default(); parts.len()]);
    let mut is_held_up = false;
    for (index, opened) in jobs {
        let (part, setting) = (&parts[index], &settings[index]);
        if let Some((parent, key)) = &setting.place.parent {
            companions::add_index(&mut draft, parent, key, progress)?;
        }
        let left_out = || {
            let warning = format!(
                "Left out {}: it has no customer id, and no other table leads to it.",
                part.sources[0].name
            );
            Some(Summary { warnings: vec![warning], ..Summary::default() })
        };
        if parts.len() > 1 && is_no_table(&draft.manifest, part, &opened, setting) {
            outcomes[index].summary = left_out();
            continue;
        }
        let mut outcome = import_part(&mut draft, part, opened, setting, (progress, left), &mut |preview| {
            show(index, preview)
        })?;
        let lacks_a_uid = outcome
            .preview
            .as_ref()
            .is_some_and(|preview| preview.kind != TableKind::Lookup && preview.role(Role::Uid).is_none());
        if setting.place.is_stray && lacks_a_uid {
            (outcome.questions, outcome.summary) = (Vec::new(), left_out());
        } else if lacks_a_uid && is_held_up && setting.place.uid.is_some() {
            // Its uid is in a table that has questions of its own.
            outcome.questions.retain(|question| question.need != Need::First);
        }
        is_held_up |= outcome.summary.is_none();
        (outcomes[index], left) = (outcome, left - size(part));
    }
    let mut prepared = Prepared { outcomes, draft };
    if let Err(stop) = finish(&mut prepared, parts) {
        let question = as_question(stop.into())?;
        prepared.outcomes.iter_mut().take(1).for_each(|outcome| outcome.questions.push(question.clone()));
    }
    Ok(prepared)
}

/// Lookups go first, since other tables may take their uid, date or price from them, and orders before their items.
/// The first table with an amount becomes the one that figures are about, so refunds come late.
fn turn(manifest: &Manifest, choices: &Choices, setting: &Setting) -> impl Ord + use<> {
    let name = choices.table.as_deref().unwrap_or_default();
    let kind = choices.kind.or(manifest.table_named(name).map(|table| table.kind)).or(setting.place.kind);
    let is_lookup =
        kind.map_or(choices.key.is_some() || names::file_of_things(name), |kind| kind == TableKind::Lookup);
    let takes_its_uid = manifest.table_named(name).is_some_and(|table| table.recipe.uid_from.is_some());
    (
        !is_lookup,
        setting.place.parent.is_some() || takes_its_uid,
        names::file_of_refunds(name),
        !names::file_of_users(name),
        !names::file_of_sales(name),
    )
}

/// As the settings that a program has left among its exports are not.
fn is_no_table(manifest: &Manifest, part: &Part, opened: &Step<Opened>, setting: &Setting) -> bool {
    let has_users = |opened: &Opened| opened.survey.names.iter().any(|name| names::names_a_user(name));
    part.sources.iter().all(Source::may_be_no_table)
        && part.choices.table.as_ref().is_none_or(|name| manifest.table_named(name).is_none())
        && setting.place.kind.or(part.choices.kind).is_none()
        && part.choices.uid.is_none()
        && opened.as_ref().map_or_else(|stop| matches!(stop, Stop::Fail(_)), |opened| !has_users(opened))
}

fn as_question(stop: Stop) -> Result<Question> {
    match stop {
        Stop::Fail(error @ (Error::Cancelled | Error::Outdated)) => Err(error),
        Stop::Fail(error) => Ok(Question::new(error.to_string())),
        Stop::Ask(question) | Stop::Doubt(question) => Ok(question),
    }
}

/// Goes on past each question with its first answer, so that all can be asked at once.
fn import_part(
    draft: &mut Draft,
    part: &Part,
    mut opened: Step<Opened>,
    setting: &Setting,
    (progress, left): (&Progress, u64),
    show: &mut dyn FnMut(&Preview),
) -> Result<Outcome> {
    let (before, mut choices, mut outcome) =
        (draft.manifest.clone(), part.choices.clone(), Outcome::default());
    loop {
        let result = opened.and_then(|Opened { files, survey, warning }| {
            let job = Job { before: &before, files: &files, setting, progress, left };
            let (mut summary, questions) =
                job.run(draft, survey, choices.clone(), &mut |shown| show(outcome.preview.insert(shown)))?;
            summary.warnings.extend(warning);
            Ok((summary, questions))
        });
        let question = match result {
            Ok((summary, questions)) => {
                outcome.questions.extend(questions);
                return Ok(Outcome { summary: Some(summary), ..outcome });
            }
            Err(stop) => as_question(stop)?,
        };
        draft.manifest = before.clone();
        let tried = choices.clone();
        question
            .answers
            .iter()
            .take(usize::from(question.need < Need::First))
            .for_each(|answer| answer.apply(&mut choices));
        if outcome.questions.iter().any(|earlier| earlier.text == question.text) {
            return Ok(outcome);
        }
        outcome.questions.push(question);
        if choices == tried || outcome.questions.len() == MOST_QUESTIONS {
            return Ok(outcome);
        }
        opened = open(&before, &part.sources, &choices);
        // Headings in an encoding that is only being tried would raise questions that the right one does not.
        let has_plain_headings = |opened: &Opened| opened.survey.names.iter().all(|name| name.is_ascii());
        if choices.reading.encoding != tried.reading.encoding
            && !opened.as_ref().is_ok_and(has_plain_headings)
        {
            return Ok(outcome);
        }
        progress.start(left + left / 4);
    }
}

/// What can be settled only when all the tables are in.
fn finish(Prepared { outcomes, draft }: &mut Prepared, parts: &[Part]) -> Result<()> {
    let is_complete = outcomes.iter().all(|outcome| outcome.summary.is_some());
    for join in parts
        .iter()
        .flat_map(|part| &part.choices.joins)
        .filter(|join| is_complete && !join.column.is_empty())
    {
        find_table(&join.table, &draft.manifest)?;
        let lookups = || draft.manifest.tables_of(TableKind::Lookup).map(|table| table.name.as_str());
        if !lookups().any(|name| same_name(name, &join.lookup)) {
            return Err(no_such("lookup table", &join.lookup, lookups()));
        }
    }
    counting::settle(draft)?;
    if let Some(answer) = parts.iter().find_map(|part| part.choices.answers.moves_as_of) {
        as_of::settle(&mut draft.manifest);
        let is_meant = |name: &str| {
            parts.iter().any(|part| {
                part.choices.table.as_deref() == Some(name) && part.choices.answers.moves_as_of.is_some()
            })
        };
        for table in
            draft.manifest.tables.iter_mut().filter(|table| table.recipe.ends_late || is_meant(&table.name))
        {
            table.recipe.answers.moves_as_of = Some(answer);
        }
    }
    for (table, question) in as_of::settle(&mut draft.manifest) {
        let own = parts.iter().position(|part| part.choices.table.as_deref() == Some(&table));
        let is_news = !draft.base.manifest.table_named(&table).is_some_and(|old| old.recipe.ends_late);
        if let Some(outcome) = own.or(is_news.then_some(0)).and_then(|at| outcomes.get_mut(at)) {
            outcome.questions.push(question);
        }
    }
    let snapshot = draft.snapshot();
    for (outcome, part) in outcomes.iter_mut().zip(parts) {
        let Some(summary) = &mut outcome.summary else { continue };
        summary.warnings.extend(passed_over(&part.sources));
        let Some(preview) = outcome.preview.as_ref().filter(|_| summary.files > 0) else { continue };
        summary.notes.extend(summary.links.iter().map(|link| link.said()));
        summary.notes.extend(lookups::unattached(&snapshot.manifest, &preview.table));
        let table = find_table(&preview.table, &snapshot.manifest)?;
        let is_new_activity = !preview.known && table.kind == TableKind::Activity;
        for users in snapshot
            .manifest
            .tables_of(TableKind::Users)
            .filter(|users| is_new_activity && users.recipe.made_from.is_none())
        {
            summary.links.push(lookups::by_uid(&snapshot, table, users)?);
        }
        for made in snapshot.manifest.tables.iter().filter(|made| made.recipe.made_from == Some(table.id)) {
            summary.notes.push(match made.kind {
                TableKind::Lookup => format!(
                    "{} is kept in step with it, for other tables to find their orders in.",
                    made.name
                ),
                _ => format!("Its tags are the attributes in {}, which is kept in step with it.", made.name),
            });
        }
    }
    Ok(())
}

fn passed_over(sources: &[Source]) -> Option<String> {
    let all = Vec::from_iter(sources.iter().flat_map(|source| source.passed_over.iter().cloned()));
    let mut named = all[..all.len().min(FILES_NAMED)].to_vec();
    named.extend(
        (all.len() > FILES_NAMED).then(|| format!("{} more", words::count((all.len() - FILES_NAMED) as u64))),
    );
    (!all.is_empty()).then(|| format!("Left out as no data, by the name: {}.", words::listed(&named, "and")))
}

struct Opened {
    files: Vec<File>,
    survey: Survey,
    warning: Option<String>,
}

fn open(manifest: &Manifest, sources: &[Source], choices: &Choices) -> Step<Opened> {
    if sources.is_empty() {
        return refuse("there are no files to import");
    }
    let table = choices.table.as_ref().and_then(|name| manifest.table_named(name.trim()));
    if let Some((table, source)) =
        table.and_then(|table| Some((table, manifest.table(table.recipe.made_from?).ok()?)))
    {
        return refuse(format!("{} is made from {}; import into that table", table.name, source.name));
    }
    let recipe = table.map(|table| &table.recipe);
    let reading = recipe.map_or(choices.reading.clone(), |recipe| choices.reading.or(&recipe.reading));
    let warning = read::check_encoding(sources, &reading, choices.reading.encoding.is_some())?;
    let pad_short_rows =
        choices.answers.pad_short_rows || recipe.is_some_and(|recipe| recipe.answers.pad_short_rows);
    let files: Vec<Step<_>> =
        sources.par_iter().map(|source| File::all_in(source, &reading, pad_short_rows)).collect();
    let files = files.into_iter().collect::<Step<Vec<_>>>()?.concat();
    let survey = Survey::sample(&files)?;
    Ok(Opened { files, survey, warning })
}
