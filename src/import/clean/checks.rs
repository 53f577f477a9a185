//! Looks through the rows read for what would spoil the figures unnoticed.

use rayon::prelude::*;

use crate::import::load::incoming::Incoming;
use crate::import::names;
use crate::import::read::File;
use crate::import::terms::{Choices, Need, Question, Step, Summary, flag, quoted};
use crate::model::recipe::FarDates;
use crate::model::{Day, Decimal, Result, Table, TableId, TableKind, UserId, normalize_key, same_name};
use crate::table::{BLANK, Draft};
use crate::words;

/// 1 January 2100. A date from then on stands for "never" in any file.
const NEVER: Day = Day(47_482);

/// Drops a file's last row where it has only numbers, and one is the sum of its column.
pub fn drop_unlabelled_totals(table: &Table, files: &[File], incoming: &mut Incoming, summary: &mut Summary) {
    for batches in incoming.batches.chunk_by_mut(|a, b| a.file == b.file) {
        let (file, rows) = (batches[0].file, &batches[batches.len() - 1].rows);
        let last = rows.len() - 1;
        let filled =
            || table.columns.iter().filter_map(|column| Some((column, rows.column(column.id)?.value(last)?)));
        // A label in any language passes for a uid, but then the missing date gives it away.
        let is_undated = |date| {
            rows.column(date)
                .is_some_and(|days| days.value(last).is_none() && last > 0 && days.value(last - 1).is_some())
        };
        let is_nobody = rows.users[last] == UserId::NONE || table.roles.date.is_some_and(is_undated);
        let has_others = batches.iter().map(|batch| batch.rows.len()).sum::<usize>() > 2;
        if !(is_nobody && has_others && filled().all(|(column, _)| column.value_type.is_number())) {
            continue;
        }
        let sum = |id| -> i128 {
            let cells =
                batches.iter().filter_map(|batch| batch.rows.column(id)).flat_map(|cells| cells.to_values());
            cells.filter(|cell| *cell != BLANK).map(i128::from).sum()
        };
        if let Some((column, total)) =
            filled().find(|(column, total)| *total != 0 && sum(column.id) == i128::from(*total) * 2)
        {
            let total = words::number(Decimal::new(total.into(), column.value_type.scale()));
            summary.notes.push(format!(
                "Left out the last row of {}, which is the total of {}: {total}.",
                files[file].source.name, column.name
            ));
            incoming.has_unused = true;
            batches[batches.len() - 1].rows = rows.filtered(|row| row != last);
        }
    }
    incoming.batches.retain(|batch| !batch.rows.is_empty());
}

fn rows_of(incoming: &Incoming, number: usize) -> u64 {
    let users = incoming.batches.par_iter().map(|batch| &batch.rows.users);
    users.map(|users| users.iter().filter(|user| user.0 as usize == number).count() as u64).sum()
}

pub fn blank_placeholders(incoming: &mut Incoming, placeholders: &[String]) {
    if placeholders.is_empty() {
        return;
    }
    let is_placeholder =
        |number| placeholders.iter().any(|text| same_name(&normalize_key(text), incoming.uids.get(number)));
    let numbers: Vec<u32> = (0..incoming.uids.len())
        .filter(|number| is_placeholder(*number))
        .map(|number| number as u32)
        .collect();
    let users = incoming.batches.iter_mut().flat_map(|batch| &mut batch.rows.users);
    users.filter(|user| numbers.contains(&user.0)).for_each(|user| *user = UserId::NONE);
    incoming.has_unused |= !numbers.is_empty();
}

/// Asks about a uid such as `0` or `guest` that has far more rows than a customer would.
pub fn placeholders(table: &mut Table, incoming: &mut Incoming, choices: &Choices) -> Step<()> {
    let recipe = &mut table.recipe;
    recipe
        .answers
        .no_uid
        .retain(|uid| !choices.answers.real_uids.contains(uid) && !choices.answers.no_uid.contains(uid));
    recipe
        .answers
        .real_uids
        .retain(|uid| !choices.answers.real_uids.contains(uid) && !choices.answers.no_uid.contains(uid));
    recipe.answers.no_uid.extend(choices.answers.no_uid.iter().cloned());
    recipe.answers.real_uids.extend(choices.answers.real_uids.iter().cloned());
    blank_placeholders(incoming, &recipe.answers.no_uid);

    let (rows, users) = (incoming.rows(), incoming.uids.len() as u64);
    let suspects = (0..incoming.uids.len())
        .into_par_iter()
        .filter(|number| names::is_placeholder(incoming.uids.get(*number)));
    for number in suspects.collect::<Vec<_>>() {
        let (uid, own) = (incoming.uids.get(number).to_owned(), rows_of(incoming, number));
        let stands_out = own * (users - 1) >= (rows - own) * 2 || uid.contains(char::is_alphabetic);
        // Among ids that all have digits, even one `nan` is no nickname.
        let has_digit = |uid: &str| uid.contains(|c: char| c.is_ascii_digit());
        let mut others = (0..incoming.uids.len().min(1000)).map(|number| incoming.uids.get(number));
        let is_odd = own > 0
            && !has_digit(&uid)
            && users > 2
            && others.all(|other| has_digit(other) || names::is_placeholder(other));
        if (is_odd || (own >= 2 && own * 50 >= rows && stands_out))
            && !recipe.answers.real_uids.contains(&uid)
        {
            let text = format!(
                "The uid {} is on {} of {}. Is it one customer?",
                quoted(&uid),
                words::count(own),
                words::counted(rows, "row")
            );
            let (none, real) = (uid.clone(), uid.clone());
            let question = Question::new(text)
                .with(Need::Likely)
                .answer("No, it stands for no uid", flag("no-uid", &uid), move |choices| {
                    choices.answers.no_uid.push(none.clone())
                })
                .answer("Yes, it is a customer", flag("real-uid", &uid), move |choices| {
                    choices.answers.real_uids.push(real.clone())
                });
            return Err(question.into());
        }
    }
    Ok(())
}

/// Asks about a few dates over a year past the rest, which would become the as-of date.
pub fn far_dates(
    table: &mut Table,
    incoming: &mut Incoming,
    choices: &Choices,
    summary: &mut Summary,
) -> Step<()> {
    let Some(date) = table.roles.date else { return Ok(()) };
    table.recipe.answers.far_dates = choices.answers.far_dates.or(table.recipe.answers.far_dates);
    let known_end = table.days().map(|(_, last)| last);
    let is_close =
        |(first, last): (Day, Day)| last < NEVER && last.0 - known_end.unwrap_or(first).min(first).0 <= 366;
    if incoming.span(Some(date), None).is_none_or(is_close) {
        return Ok(());
    }
    let days = incoming.days(date);
    let dated: u64 = days.values().sum();
    let (mut far, mut late_rows) = (None, 0);
    for (&day, &rows) in days.iter().rev() {
        late_rows += rows;
        let before = days.range(..day).next_back().map(|(before, _)| *before).max(known_end);
        let are_few = late_rows * 3 <= dated && late_rows <= (dated / 50).max(3);
        if (day >= NEVER && known_end < Some(NEVER))
            || (are_few && before.is_some_and(|before| day.0 - before.0 > 366))
        {
            far = Some((day, late_rows));
        }
    }
    let Some((from, rows)) = far else { return Ok(()) };
    let (rows, name) = (words::counted(rows, "row"), &table.column(date)?.name);
    match choices.answers.far_dates.or(table.recipe.answers.far_dates.filter(|_| from >= NEVER)) {
        Some(FarDates::Keep) => {}
        Some(FarDates::Blank) => {
            for cells in incoming.batches.iter_mut().filter_map(|batch| batch.column_mut(date)) {
                *cells = cells.map(|day| if day >= from.0.into() { BLANK } else { day });
            }
            summary.mended = Some("takes the dates off rows that lie far ahead");
            summary.notes.push(format!("{rows} dated {from} or later kept without a date."));
        }
        None => {
            let text = format!(
                "{name} is {from} or later on {rows}, over a year past the rest. The latest date becomes the as-of date, the project's \"today\"."
            );
            let question = Question::new(text)
                .with(Need::Likely)
                .answer("Keep those rows without a date", "--far-dates blank", |c| {
                    c.answers.far_dates = Some(FarDates::Blank)
                })
                .answer("The dates are right", "--far-dates keep", |c| {
                    c.answers.far_dates = Some(FarDates::Keep)
                });
            return Err(question.into());
        }
    }
    Ok(())
}

/// A warning where the uids of a new table are nearly all strangers to the project.
pub fn stranger_uids(
    draft: &Draft,
    id: TableId,
    known_before: u32,
    summary: &Summary,
) -> Result<Option<String>> {
    let table = draft.manifest.table(id)?;
    let others =
        draft.manifest.tables.iter().filter(|other| other.id != id && other.kind != TableKind::Lookup);
    let others: Vec<String> = others.map(|other| other.name.clone()).collect();
    let shared = summary.users - summary.new_users;
    if others.is_empty() || summary.users == 0 || shared * 5 >= summary.users.min(known_before.into()) {
        return Ok(None);
    }
    let examples = |places: std::ops::Range<u32>| -> Result<String> {
        let texts = draft.snapshot().texts_at(&draft.manifest.uids, &Vec::from_iter(places.take(3)))?;
        Ok(Vec::from_iter(texts.iter().map(|uid| quoted(uid))).join(", "))
    };
    Ok(Some(format!(
        "The uids hardly match: only {} of the {} in {} are also in {}. Here they look like {}, and there like {}. Is {} the right uid column?",
        words::count(shared),
        words::count(summary.users),
        table.name,
        words::listed(&others, "or"),
        examples(known_before..draft.manifest.uids.len)?,
        examples(0..known_before)?,
        table.roles.uid
    )))
}
