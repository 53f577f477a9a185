//! What the rows read add up to, for the analyst to hold against the source.

use rayon::prelude::*;

use super::counting;
use crate::import::load::incoming::{Incoming, cell_of};
use crate::import::shape::derived;
use crate::import::terms::{
    Need, Preview, PreviewColumn, Question, Role, Status, StatusValue, Summary, flag,
};
use crate::model::text::quote_name;
use crate::model::{Column, Decimal, Origin, Result, Table, TableId, TableKind, UserId, same_name};
use crate::table::{BLANK, Cells, Draft, held_spellings};
use crate::words;

/// The rows are settled.
pub fn add_up(draft: &Draft, id: TableId, incoming: &Incoming, summary: &mut Summary) -> Result<()> {
    let table = draft.manifest.table(id)?;
    let batches = incoming.all();
    let amounts = derived::amounts(draft, id, &batches)?;
    let scale = table
        .roles
        .amount
        .map(|amount| table.column(amount))
        .transpose()?
        .map(|column| column.value_type.scale());
    let amount = |units: i128| scale.map(|scale| Decimal::new(units, scale));
    let snapshot = draft.snapshot();
    let status = counting::status_columns(&snapshot, table).into_iter().next();
    let spellings =
        status.map(|column| snapshot.spellings(column.id)).transpose()?.cloned().unwrap_or_default();
    let statuses =
        status.map(|column| derived::cells(draft, id, column, &batches)).transpose()?.unwrap_or_default();

    // The rows and amount of each status, then of no status, and last of no uid.
    let blank = spellings.len as usize;
    let add_batch = |(index, rows): (usize, &&crate::table::Rows)| {
        let mut sums = vec![(0_u64, 0_i128); blank + 2];
        let (amounts, statuses) =
            (amounts.get(index).map(|cells| &**cells), statuses.get(index).map(|cells| &**cells));
        let has_strays = rows.users.contains(&UserId::NONE);
        if statuses.is_none() && !has_strays {
            let cells = amounts.map(Cells::to_values).unwrap_or_default();
            sums[blank] =
                (rows.len() as u64, cells.into_iter().filter(|cell| *cell != BLANK).map(i128::from).sum());
            return sums;
        }
        for (row, user) in rows.users.iter().enumerate() {
            let units = Some(cell_of(amounts, row)).filter(|cell| *cell != BLANK).unwrap_or(0);
            let mut add = |at: usize| sums[at] = (sums[at].0 + 1, sums[at].1 + i128::from(units));
            add((cell_of(statuses, row) as usize).min(blank));
            if *user == UserId::NONE {
                add(blank + 1);
            }
        }
        sums
    };
    let add = |a: Vec<(u64, i128)>, b: Vec<(u64, i128)>| {
        a.iter().zip(b).map(|(a, b)| (a.0 + b.0, a.1 + b.1)).collect()
    };
    let sums = batches.par_iter().enumerate().map(add_batch).reduce(|| vec![(0, 0); blank + 2], add);

    summary.rows = incoming.rows();
    summary.orders = table
        .roles
        .order
        .map(|order| table.column(order).map(|order| different(incoming, order)))
        .transpose()?;
    summary.days = incoming.span(table.roles.date, None);
    summary.amount = amount(sums[..=blank].iter().map(|(_, units)| units).sum());
    if table.kind != TableKind::Lookup {
        (summary.rows_without_uid, summary.amount_without_uid) =
            (sums[blank + 1].0, amount(sums[blank + 1].1));
    }
    let Some(column) = status else { return Ok(()) };
    let texts = snapshot.texts(&spellings)?;
    let mut values: Vec<(Option<&str>, u64, i128)> = Vec::new();
    for (text, &(rows, units)) in
        texts.iter().map(Some).chain([None]).zip(&sums).filter(|(_, (rows, _))| *rows > 0)
    {
        match values.iter_mut().find(|(other, ..)| other.zip(text).is_some_and(|(a, b)| same_name(a, b))) {
            Some(value) => (value.1, value.2) = (value.1 + rows, value.2 + units),
            None => values.push((text, rows, units)),
        }
    }
    values.sort_by_key(|(_, rows, _)| std::cmp::Reverse(*rows));
    let value = |(text, rows, units): (Option<&str>, u64, i128)| StatusValue {
        value: text.map(str::to_owned),
        rows,
        sum: amount(units),
        cancelled: text.is_some_and(|text| counting::undoing(table, column, text).is_some()),
    };
    summary.status =
        Some(Status { column: column.name.clone(), values: values.into_iter().map(value).collect() });
    Ok(())
}

/// Asks between the candidates for a role, wherever their totals differ. The rows are settled.
pub fn weigh_rivals(
    draft: &Draft,
    id: TableId,
    rivals: &[(Role, Vec<String>)],
    incoming: &Incoming,
    users: u64,
) -> Result<Vec<Question>> {
    let (table, mut questions) = (draft.manifest.table(id)?, Vec::new());
    for &(role, ref ranking) in rivals {
        let text = match role {
            Role::Uid => format!("Which column of {} tells one customer from another?", table.name),
            _ => format!("Which is what the customer paid in {}?", table.name),
        };
        let (mut question, mut totals) = (Question::new(text).with(Need::Likely), Vec::new());
        for name in ranking.iter().cloned() {
            let column = table.column_named(&name);
            let total = match role {
                Role::Uid => words::counted(
                    column
                        .filter(|own| own.value_type.is_text())
                        .map_or(users, |own| different(incoming, own)),
                    "user",
                ),
                _ => {
                    let formula = column.map_or(name.clone(), |column| quote_name(&column.name));
                    words::number(derived::total(draft, id, &formula, &incoming.all())?.trimmed(2))
                }
            };
            if totals.contains(&total) {
                continue;
            }
            question = match column.is_some() || role == Role::Uid {
                true => question.answer(name.clone(), flag(role.name(), &name), move |choices| {
                    choices.set_role(role, &name)
                }),
                false => {
                    let definition = format!("gmv = {name}");
                    question.answer(name, flag("compute", &definition), move |choices| {
                        choices.compute.push(definition.clone())
                    })
                }
            };
            question = question.showing(total.clone());
            totals.push(total);
        }
        questions.extend((totals.len() > 1).then_some(question));
    }
    Ok(questions)
}

/// How many different values a text column has among settled rows.
fn different(incoming: &Incoming, column: &Column) -> u64 {
    let cells = incoming.batches.par_iter().filter_map(|batch| batch.rows.column(column.id));
    held_spellings(column, cells).into_iter().map(u64::from).sum()
}

/// The computed columns on the first of the settled rows.
pub fn first_computed(draft: &Draft, table: &Table, incoming: &Incoming) -> Vec<PreviewColumn> {
    let Some(batch) = incoming.batches.first().filter(|batch| batch.file == 0) else { return Vec::new() };
    let rows = batch.rows.gather(&Vec::from_iter(0..batch.rows.len().min(Preview::ROWS) as u32));
    let shown = |column: &Column| {
        let cells = derived::cells(draft, table.id, column, &[&rows]).ok()?.pop()?;
        let text = |units: i64| words::number(Decimal::new(units.into(), column.value_type.scale()));
        let cells = (0..cells.len()).map(|row| cells.value(row).map(text).unwrap_or_default()).collect();
        Some(PreviewColumn { name: column.name.clone(), value_type: column.value_type, cells })
    };
    table
        .columns
        .iter()
        .filter(|column| matches!(column.origin, Origin::Computed(_)))
        .filter_map(shown)
        .collect()
}
