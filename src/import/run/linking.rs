//! Draws the sample of a linked table, and refuses a table that its server would answer for differently.

use std::sync::PoisonError;

use crate::import::source::{Part, Source};
use crate::import::terms::{Choices, Need, Preview, Question, Role, Step, Summary, quoted, refuse};
use crate::model::database::{ServerType, Upstream};
use crate::model::recipe::{FarDates, Mode};
use crate::model::{Day, Error, Manifest, Progress, Result, Table, TableKind, ValueType};
use crate::sql::{self, Wanted};
use crate::warehouse::Fetch;
use crate::words;

const ADVICE: &str = "Link a view or a query that does so, or import the table whole";

pub fn awaits_sample(part: &Part) -> bool {
    part.sources[0].fetch.as_ref().is_some_and(|fetch| fetch.wanted == Wanted::First)
}

/// The part with its sample in place of its first rows, which gave the `preview`.
pub fn draw(part: &Part, preview: Option<&Preview>, progress: &Progress) -> Step<Part> {
    let (source, mut choices) = (&part.sources[0], part.choices.clone());
    let Some(origin) = source.fetch.as_ref().filter(|_| awaits_sample(part)).map(|fetch| &fetch.origin)
    else {
        return Ok(part.clone());
    };
    let uid = preview
        .and_then(|preview| preview.role(Role::Uid))
        .filter(|uid| origin.upstream.column(uid).is_some());
    let wanted = match (preview, uid.zip(origin.upstream.sampled.as_ref())) {
        (Some(preview), _) if preview.kind == TableKind::Lookup => {
            choices.kind = Some(TableKind::Lookup);
            Wanted::All
        }
        (_, Some((uid, sampled))) => {
            choices.set_role(Role::Uid, uid);
            Wanted::Sample { uid: uid.to_owned(), percent: sampled.percent }
        }
        _ => {
            return refuse(format!(
                "{} has no uid of its own to draw a sample by. Link a view or a query that joins one on",
                source.name
            ));
        }
    };
    let drawn = || source.drawn.lock().unwrap_or_else(PoisonError::into_inner);
    let kept = drawn().clone().filter(|kept| kept.fetch.as_ref().is_some_and(|fetch| fetch.wanted == wanted));
    let sample = kept.map_or_else(|| origin.fetch(&wanted, progress).map(Source::from_database), Ok)?;
    *drawn() = Some(sample.clone());
    Ok(Part { sources: vec![sample], choices })
}

/// Has a table remember the database that its rows came from.
pub fn note_upstream(
    table: &mut Table,
    source: &Source,
    choices: &Choices,
    summary: &mut Summary,
    progress: &Progress,
) -> Step<()> {
    let fetch = source.fetch.as_deref();
    let is_sample = fetch.is_some_and(|fetch| fetch.origin.upstream.sampled.is_some());
    let is_of_users = fetch.is_some_and(|fetch| matches!(fetch.wanted, Wanted::OfUsers { .. }));
    if table.linked().is_some() && !is_sample {
        return refuse(format!(
            "{} is linked to a database, and takes its rows from nowhere else",
            table.name
        ));
    }
    let Some(fetch) = fetch.filter(|_| !is_of_users) else { return Ok(()) };
    let mut upstream = fetch.origin.upstream.clone();
    summary.database = Some(upstream.url.to_string());
    let earlier = table.recipe.upstream.take().and_then(|earlier| earlier.refresh_by);
    upstream.refresh_by = upstream.refresh_by.or(earlier);
    if let Some(by) = upstream.refresh_by.as_ref().filter(|by| !by.is_empty()) {
        super::from_database::date_column(table, by)?;
    }
    if is_sample && fetch.wanted != Wanted::First {
        if choices.mode != Some(Mode::Replace) && table.recipe.imports.len() > 1 {
            return refuse("a sample replaces its table, so it takes no other mode");
        }
        take_census(table, &mut upstream, fetch, summary, progress)?;
        table.recipe.imports.last_mut().into_iter().for_each(|import| import.mode = Some(Mode::Sample));
    }
    table.recipe.upstream = Some(upstream);
    Ok(())
}

fn take_census(
    table: &mut Table,
    upstream: &mut Upstream,
    fetch: &Fetch,
    summary: &mut Summary,
    progress: &Progress,
) -> Step<()> {
    type_blank_columns(table, upstream);
    let name = &table.name;
    if let Some(mended) = summary.mended {
        return refuse(format!(
            "{name} cannot be linked as it is: an import {mended}, which the server would not. {ADVICE}"
        ));
    }
    let (select, checked) = sql::census(table, upstream)?;
    let row = fetch.row_of(&select, 3 + checked.len(), progress)?;
    if let Some((id, cell)) = checked.iter().zip(&row[3..]).find(|(_, cell)| !cell.is_empty()) {
        let column = table.column(*id)?;
        let spelling = if column.value_type == ValueType::Date {
            "a date such as 2026-12-31 or 20261231"
        } else {
            "a plain number"
        };
        return refuse(format!(
            "{name} cannot be linked as it is: {} holds {}, and the server can read only {spelling}. \
             Make the column text, or link a view or a query that converts it",
            column.name,
            quoted(cell)
        ));
    }
    if let Ok(repeats @ 1..) = row[2].parse() {
        let (rows, key) =
            (words::counted(repeats, "row"), if table.kind == TableKind::Users { "uid" } else { "key" });
        return refuse(format!(
            "{name} cannot be linked as it is: it has the same {key} again on {rows}, and an import keeps one row for each. {ADVICE}"
        ));
    }
    let last_day = row[1].parse::<Day>().ok().filter(|_| row[0] != "0");
    if let Some((last, (_, usual))) = last_day.zip(table.days())
        && last.0 - usual.0 > 366
        && table.recipe.answers.far_dates != Some(FarDates::Keep)
    {
        let text = format!(
            "On the server, {name} runs to {last}, over a year past the sample. That becomes the as-of date, unless you link a view or a query without such rows."
        );
        let keep = |choices: &mut Choices| choices.answers.far_dates = Some(FarDates::Keep);
        return Err(Question::new(text)
            .with(Need::First)
            .answer("The dates are right", "--far-dates keep", keep)
            .into());
    }
    if let Some(sampled) = &mut upstream.sampled {
        (sampled.rows, sampled.last_day) = (row[0].parse().unwrap_or(0), last_day);
        summary.sample = Some(sampled.percent).filter(|_| table.kind != TableKind::Lookup);
        summary.notes.push(format!("Linked: the server has {}.", words::counted(sampled.rows, "row")));
    }
    Ok(())
}

/// A column that is blank throughout the sample may still hold numbers or dates on the server.
fn type_blank_columns(table: &mut Table, upstream: &Upstream) {
    let Table { columns, recipe, roles, .. } = table;
    for column in columns.iter_mut().filter(|own| own.value_type == ValueType::TEXT && own.spellings.len == 0)
    {
        let is_fixed =
            recipe.typed.contains(&column.id) || [roles.order, roles.key].contains(&Some(column.id));
        match recipe.name_of(column.id).filter(|_| !is_fixed).and_then(|heading| upstream.column(heading)) {
            Some((_, ServerType::Date)) => column.value_type = ValueType::Date,
            Some((_, server_type)) if server_type.is_number() => column.value_type = ValueType::COUNT,
            _ => {}
        }
    }
}

/// One query reads all the tables, and each sample must hold the same users.
pub fn check_together(manifest: &Manifest) -> Result<()> {
    let link = |table: &Table| {
        let upstream = table.linked()?;
        Some((upstream.url.clone(), upstream.zone.clone(), upstream.sampled.as_ref()?.percent))
    };
    let Some(first) = manifest.tables.iter().find(|table| table.linked().is_some()) else { return Ok(()) };
    match manifest.tables.iter().find(|table| table.recipe.made_from.is_none() && link(table) != link(first))
    {
        None => Ok(()),
        Some(other) => Err(Error::invalid(format!(
            "{} is linked, so {} must be linked too, at the same address, in the same zone and with the same share of users",
            first.name, other.name
        ))),
    }
}
