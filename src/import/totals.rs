//! What the rows read add up to, for the analyst to hold against the source.

use rayon::prelude::*;

use super::guess::names;
use super::incoming::{Incoming, cell_of};
use super::{Preview, PreviewColumn, Status, StatusValue, Summary, derived};
use crate::model::{
    Column, Decimal, Origin, Result, Table, TableId, TableKind, UserId, ValueType, same_name,
};
use crate::table::{BLANK, Cells, Draft};
use crate::words;

/// A column with more values than this is no status.
const MOST_STATUSES: u32 = 40;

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
    let statuses = table.columns.iter().filter(|column| {
        table.kind == TableKind::Activity
            && column.origin == Origin::Stored
            && column.value_type == ValueType::TEXT
            && (1..=MOST_STATUSES).contains(&column.spellings.len)
    });
    let status = statuses
        .filter_map(|column| Some((names::status_rank(&column.name)?, column)))
        .min_by_key(|(rank, _)| *rank);
    let status = status.map(|(_, column)| column);

    // The rows and amount of each status, then of no status, and last of no uid.
    let blank = status.map_or(0, |column| column.spellings.len as usize);
    let add_batch = |(index, rows): (usize, &&crate::table::Rows)| {
        let mut sums = vec![(0_u64, 0_i128); blank + 2];
        let (amounts, statuses) =
            (amounts.get(index).map(|cells| &**cells), status.and_then(|column| rows.column(column.id)));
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
    let texts = draft.snapshot().texts(&column.spellings)?;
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
        cancelled: text.is_some_and(names::is_cancelled),
    };
    summary.status =
        Some(Status { column: column.name.clone(), values: values.into_iter().map(value).collect() });
    Ok(())
}

/// How many different values a text column has among settled rows.
fn different(incoming: &Incoming, column: &Column) -> u64 {
    let mut is_there = vec![false; column.spellings.len as usize];
    let cells =
        incoming.batches.iter().filter_map(|batch| batch.rows.column(column.id)).flat_map(Cells::to_values);
    cells.filter(|cell| *cell != BLANK).for_each(|cell| is_there[cell as usize] = true);
    is_there.into_iter().filter(|is_there| *is_there).count() as u64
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
