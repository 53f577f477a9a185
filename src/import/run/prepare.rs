//! Runs an import into a draft, from which it can be published or thrown away.

use std::sync::Arc;

use super::finish::{Prepared, finish};
use super::job::Job;
use super::linking;
use super::opening::{Opened, open};
use crate::import::guess::{Setting, arrange};
use crate::import::merge::companions;
use crate::import::names;
use crate::import::source::{Part, Source};
use crate::import::terms::{Choices, Need, Outcome, Preview, Question, Role, Step, Stop, Summary};
use crate::model::{Error, Manifest, Progress, Result, TableKind};
use crate::table::{Draft, Snapshot};

/// Each one after the first may take another reading of the files.
const MOST_QUESTIONS: usize = 8;

/// `show` gets each part's preview as soon as there is one, long before all the rows are read.
/// Only cancelling, and another program's change to the project, are errors; the rest are questions.
pub fn prepare(
    base: Arc<Snapshot>,
    parts: &[Part],
    progress: &Progress,
    mut show: impl FnMut(usize, &Preview),
) -> Result<Prepared> {
    if !parts.iter().any(linking::awaits_sample) {
        return read_in(base, parts, progress, &mut show);
    }
    // A sample is drawn by the uid, which the first rows must tell.
    let mut outcomes = read_in(base.clone(), parts, progress, &mut show)?.outcomes;
    let drawn = parts
        .iter()
        .zip(&outcomes)
        .map(|(part, trial)| linking::draw(part, trial.preview.as_ref(), progress));
    let (mut parts, mut is_stopped) = (Vec::new(), false);
    for (drawn, trial) in Vec::from_iter(drawn).into_iter().zip(&mut outcomes) {
        trial.summary = None;
        trial.questions.retain(|question| drawn.is_err() && question.need == Need::First);
        match drawn {
            Ok(part) => parts.push(part),
            Err(stop) => {
                let question = Some(as_question(stop)?).filter(|_| trial.questions.is_empty());
                trial.questions.extend(question);
                is_stopped = true;
            }
        }
    }
    if is_stopped {
        Ok(Prepared { outcomes, draft: Draft::new(base) })
    } else {
        read_in(base, &parts, progress, &mut show)
    }
}

fn read_in(
    base: Arc<Snapshot>,
    parts: &[Part],
    progress: &Progress,
    show: &mut dyn FnMut(usize, &Preview),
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
        // Among the tables that take their uid from the orders.
        setting.place.kind.is_some() && !names::file_of_payments(name),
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
        // Whatever stands in the way may come of a column that the first rows did not show.
        if part.sources.iter().filter(|source| source.want_all_columns()).count() > 0 {
            opened = open(&before, &part.sources, &choices);
            progress.start(left + left / 4);
            continue;
        }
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
