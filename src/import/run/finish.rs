//! What can be settled only when all the tables of a drop are in.

use super::as_of;
use crate::import::clean::{counting, looked_up};
use crate::import::source::{Part, Source};
use crate::import::terms::Outcome;
use crate::model::text::{find_table, no_such};
use crate::model::{Error, Result, TableKind, same_name};
use crate::table::Draft;
use crate::words;

const FILES_NAMED: usize = 5;

pub fn finish(Prepared { outcomes, draft }: &mut Prepared, parts: &[Part]) -> Result<()> {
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
    if is_complete {
        super::linking::check_together(&draft.manifest)?;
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
        summary.notes.extend(looked_up::unattached(&snapshot.manifest, &preview.table));
        let table = find_table(&preview.table, &snapshot.manifest)?;
        let is_new_activity = !preview.known && table.kind == TableKind::Activity;
        for users in snapshot
            .manifest
            .tables_of(TableKind::Users)
            .filter(|users| is_new_activity && users.recipe.made_from.is_none())
        {
            summary.links.push(looked_up::by_uid(&snapshot, table, users)?);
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
