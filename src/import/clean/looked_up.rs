//! Copies uids and dates from lookups, and measures how well each link matches.

use super::{checks, forgotten};
use crate::bits::{BUCKET_SIZE, Bucket};
use crate::import::cell;
use crate::import::load::incoming::{Batch, Incoming};
use crate::import::shape::derived;
use crate::import::shape::lookups::{link, reads};
use crate::import::terms::Link;
use crate::model::recipe::LookedUpRole;
use crate::model::{
    Column, ColumnId, Error, Manifest, Origin, Progress, Result, Table, TableId, TableKind, UserId,
};
use crate::table::{BLANK, Cells, Draft, Rows, Snapshot};

/// The cells that a role is copied from, in each batch.
fn look_up(draft: &Draft, table: TableId, role: LookedUpRole, rows: &[&Rows]) -> Result<Vec<Cells>> {
    let value_type = draft.manifest.column(role.column)?.1.value_type;
    let column = Column::new(
        ColumnId(u32::MAX),
        "",
        value_type,
        Origin::LookedUp { key: role.key, column: role.column },
    );
    Ok(derived::cells(draft, table, &column, rows)?.into_iter().map(std::borrow::Cow::into_owned).collect())
}

/// Fills in the uids and dates that come from lookups. The rows' texts are settled, and their uids not yet.
pub fn copy_roles(draft: &Draft, id: TableId, incoming: &mut Incoming) -> Result<()> {
    let table = draft.manifest.table(id)?;
    if let (Some(role), Some(date)) = (table.recipe.date_from, table.roles.date) {
        let days = look_up(draft, id, role, &incoming.all())?;
        incoming.batches.iter_mut().zip(days).for_each(|(batch, days)| batch.set_column(date, days));
    }
    let Some(role) = table.recipe.uid_from else { return Ok(()) };
    let snapshot = draft.snapshot();
    let source = snapshot.written_column(role.column)?;
    let found = look_up(draft, id, role, &incoming.all())?;
    for (batch, cells) in incoming.batches.iter_mut().zip(found) {
        let cells: Vec<_> = (0..cells.len()).map(|row| cells.value(row).map(i128::from)).collect();
        for (user, value) in
            batch.rows.users.iter_mut().zip(snapshot.values(source.value_type, &source.spellings, &cells)?)
        {
            let text = value.map(|value| value.to_string()).unwrap_or_default();
            let uid = cell::key(&text).ok_or_else(|| {
                Error::invalid(format!("the uid \"{text}\" has been rounded by a spreadsheet"))
            })?;
            *user = if uid.is_empty() { UserId::NONE } else { UserId(incoming.uids.intern(&uid)) };
        }
    }
    Ok(())
}

/// After a lookup table has changed, copies uids and dates again wherever they come from it.
pub fn copy_roles_again(draft: &mut Draft, lookup: TableId, progress: &Progress) -> Result<()> {
    let manifest = &draft.manifest;
    let depends = |role: LookedUpRole| {
        manifest
            .column(role.column)
            .is_ok_and(|(source, _)| source.id == lookup || reads(manifest, source, lookup))
    };
    let is_stale =
        |table: &&Table| table.recipe.uid_from.into_iter().chain(table.recipe.date_from).any(depends);
    for (id, has_uids) in Vec::from_iter(
        manifest.tables.iter().filter(is_stale).map(|table| (table.id, table.recipe.uid_from.is_some())),
    ) {
        let batches = draft.take_rows(id, None)?.into_iter().map(|rows| Batch { file: 0, rows });
        let mut incoming = Incoming { batches: batches.collect(), ..Incoming::default() };
        copy_roles(draft, id, &mut incoming)?;
        if has_uids {
            checks::blank_placeholders(&mut incoming, &draft.manifest.table(id)?.recipe.answers.no_uid);
            forgotten::sift_incoming(draft, id, &mut incoming)?;
            incoming.settle_uids(draft)?;
        }
        draft.add_rows(id, incoming.batches.into_iter().map(|batch| batch.rows).collect(), progress)?;
        draft.drop_unused_texts(id)?;
    }
    Ok(())
}

/// Says, for each link that involves this table, how many rows find no row in the lookup.
pub fn unmatched(draft: &Draft, id: TableId, incoming: &Incoming) -> Result<Vec<Link>> {
    let mut links = Vec::new();
    let table = draft.manifest.table(id)?;
    for lookup in draft.manifest.tables_of(TableKind::Lookup) {
        let (Some(key), Some(column)) = (link(table, lookup), lookup.roles.key) else { continue };
        let found = look_up(draft, id, LookedUpRole { key, column }, &incoming.all())?;
        links.push(measured(table, key, lookup, found.iter())?);
    }
    Ok(links)
}

/// The same for the tables that a lookup has just been attached to.
pub fn unmatched_elsewhere(draft: &Draft, id: TableId) -> Result<Vec<Link>> {
    let lookup = draft.manifest.table(id)?;
    let mut links = Vec::new();
    for table in &draft.manifest.tables {
        let (Some(key), Some(column)) = (link(table, lookup), lookup.roles.key) else { continue };
        let mut scratch = Draft::new(draft.snapshot());
        let found = Column::new(
            ColumnId(u32::MAX),
            "",
            lookup.column(column)?.value_type,
            Origin::LookedUp { key, column },
        );
        scratch.manifest.table_mut(table.id)?.columns.push(found);
        links.push(measured(
            table,
            key,
            lookup,
            scratch.snapshot().written_column(ColumnId(u32::MAX))?.cells.all(),
        )?);
    }
    Ok(links)
}

/// A note for a lookup table that no table is attached to.
pub fn unattached(manifest: &Manifest, name: &str) -> Option<String> {
    let lookup = manifest.table_named(name).filter(|table| table.kind == TableKind::Lookup)?;
    let key = &lookup.column(lookup.roles.key?).ok()?.name;
    let is_alone = manifest.tables.iter().all(|table| link(table, lookup).is_none());
    is_alone.then(|| {
        format!("It attaches to tables with a column {key} that is not their uid; none has one yet.")
    })
}

fn measured<'a>(
    table: &Table,
    key: ColumnId,
    lookup: &Table,
    found: impl Iterator<Item = &'a Cells>,
) -> Result<Link> {
    let cells = found.flat_map(Cells::to_values);
    let (rows, unmatched) =
        cells.fold((0, 0), |(rows, blank), cell| (rows + 1, blank + u64::from(cell == BLANK)));
    let own_key = lookup.roles.key.map(|key| lookup.column(key)).transpose()?;
    Ok(Link {
        table: table.name.clone(),
        column: table.column(key)?.name.clone(),
        to: lookup.name.clone(),
        key: own_key.map(|key| key.name.clone()).unwrap_or_default(),
        is_by_uid: false,
        rows,
        unmatched,
    })
}

/// How many rows of an activity table have their user in a table of users.
pub fn by_uid(snapshot: &Snapshot, table: &Table, users: &Table) -> Result<Link> {
    let (own, known) = (snapshot.row_users(table)?, snapshot.row_users(users)?);
    let matched = |bucket: Bucket| {
        let mut is_known = vec![false; BUCKET_SIZE];
        known.bucket(bucket).places().iter().for_each(|user| is_known[*user] = true);
        own.bucket(bucket).places().iter().filter(|user| is_known[**user]).count() as u64
    };
    Ok(Link {
        table: table.name.clone(),
        column: table.roles.uid.clone(),
        to: users.name.clone(),
        key: users.roles.uid.clone(),
        is_by_uid: true,
        rows: table.rows(),
        unmatched: table.rows() - Bucket::all(snapshot.buckets()).map(matched).sum::<u64>(),
    })
}
