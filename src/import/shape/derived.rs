//! Computed and looked-up cells of rows that are not in their table yet.

use std::borrow::Cow;

use super::{add_computed, lookups};
use crate::bits::{Bucket, Place};
use crate::model::{Column, ColumnId, Decimal, Origin, Progress, Result, TableId};
use crate::table::{BLANK, Cells, Draft, Rows};

/// A column's cells in each batch of settled rows. It need not be one of the table's own.
pub fn cells<'a>(
    draft: &Draft,
    table: TableId,
    column: &Column,
    batches: &[&'a Rows],
) -> Result<Vec<Cow<'a, Cells>>> {
    if column.origin == Origin::Stored {
        let stored = |rows: &&'a Rows| {
            rows.column(column.id).map_or_else(|| Cow::Owned(Cells::blank(rows.len())), Cow::Borrowed)
        };
        return Ok(batches.iter().map(stored).collect());
    }
    // A scratch table holds each batch as one bucket, undated, so its rows stay in order.
    let mut scratch = Draft::new(draft.snapshot());
    let own = scratch.manifest.table_mut(table)?;
    (own.runs, own.roles.date) = (Vec::new(), None);
    if own.column(column.id).is_err() {
        own.columns.push(column.clone());
    }
    let (mut needed, mut next) = (vec![column.id], 0);
    while let Some(&id) = needed.get(next) {
        let inputs: Vec<ColumnId> = match &own.column(id)?.origin {
            Origin::Stored => Vec::new(),
            Origin::Computed(formula) => formula.columns(),
            Origin::LookedUp { key, .. } => vec![*key],
        };
        needed.extend(inputs.into_iter().filter(|input| !needed.contains(input)).collect::<Vec<_>>());
        next += 1;
    }
    let as_bucket = |(bucket, rows): (usize, &&Rows)| Rows {
        users: vec![Bucket(bucket).user(Place(0)); rows.len()],
        times: None,
        columns: rows.columns.iter().filter(|(id, _)| needed.contains(id)).cloned().collect(),
    };
    scratch.add_rows(table, batches.iter().enumerate().map(as_bucket).collect(), &Progress::default())?;
    let data = scratch.snapshot().written_column(column.id)?;
    Ok(Bucket::all(batches.len()).map(|bucket| Cow::Owned(data.cells.bucket(bucket).clone())).collect())
}

/// The amounts of each batch, or none where the table has no amount.
pub fn amounts<'a>(draft: &Draft, table: TableId, batches: &[&'a Rows]) -> Result<Vec<Cow<'a, Cells>>> {
    let own = draft.manifest.table(table)?;
    own.roles.amount.map_or(Ok(Vec::new()), |amount| cells(draft, table, own.column(amount)?, batches))
}

/// What a formula adds up to on the batches.
pub fn total(draft: &Draft, table: TableId, formula: &str, batches: &[&Rows]) -> Result<Decimal> {
    let mut scratch = Draft::new(draft.snapshot());
    let name = lookups::free_name(draft.manifest.table(table)?, "sum_so_far".to_owned());
    let id = add_computed(&mut scratch.manifest, table, &format!("{name} = {formula}"))?;
    let column = scratch.manifest.table(table)?.column(id)?;
    let all = cells(&scratch, table, column, batches)?;
    let filled = all.iter().flat_map(|cells| cells.to_values()).filter(|cell| *cell != BLANK);
    Ok(Decimal::new(filled.map(i128::from).sum(), column.value_type.scale()))
}
