//! Keeps looked-up columns in step with the lookup tables, and copies uids and dates from them.

use foldhash::HashMap;

use super::guess::names;
use super::incoming::{Batch, Incoming};
use super::{Join, Link, cell, derived};
use crate::bits::BUCKET_SIZE;
use crate::model::recipe::LookedUpRole;
use crate::model::text::find_column;
use crate::model::{
    Column, ColumnId, Error, Manifest, Origin, Progress, Result, Table, TableId, TableKind, UserId,
    ValueType, limits, same_name,
};
use crate::table::{BLANK, Cells, Draft, Rows, Snapshot};

/// Which of these columns is named for a lookup's key: like it, or as `product_id` is for the `id` of `products`.
pub fn key_among<'a>(mut columns: impl Iterator<Item = &'a String> + Clone, lookup: &Table) -> Option<usize> {
    let key = &lookup.column(lookup.roles.key?).ok()?.name;
    let referring =
        same_name(key, "id").then(|| columns.clone().position(|name| names::refers_to(name, &lookup.name)));
    referring.flatten().or_else(|| columns.position(|name| same_name(name, key)))
}

/// The key column of `table` that leads to `lookup`: the one recorded, the one that has so far, or the one named for it.
fn link(table: &Table, lookup: &Table) -> Option<ColumnId> {
    let linked = table.columns.iter().find_map(|column| match column.origin {
        Origin::LookedUp { key, column } if lookup.column(column).is_ok() => Some(key),
        _ => None,
    });
    let stored = Vec::from_iter(table.columns.iter().filter(|column| column.origin == Origin::Stored));
    let is_kin = lookup.recipe.made_from.is_some() || table.recipe.made_from.is_some();
    let named = || {
        key_among(stored.iter().map(|column| &column.name), lookup)
            .filter(|_| !is_kin)
            .map(|at| stored[at].id)
    };
    match table.recipe.links.iter().find(|(to, _)| *to == lookup.id) {
        Some((_, key)) => key.filter(|key| table.column(*key).is_ok()),
        None => linked.or_else(named).filter(|key| table.id != lookup.id && Some(*key) != table.roles.key),
    }
}

/// Records the joins whose two tables are there by now, and attaches all. A guess changes no link.
pub fn record(manifest: &mut Manifest, chosen: &[Join], guessed: &[Join]) -> Result<()> {
    let joins = chosen.iter().map(|join| (join, true)).chain(guessed.iter().map(|join| (join, false)));
    for (join, is_chosen) in joins {
        let lookup = manifest.table_named(&join.lookup).filter(|lookup| lookup.roles.key.is_some());
        let Some((table, lookup)) = manifest.table_named(&join.table).zip(lookup) else { continue };
        let in_files = table.recipe.columns.iter().find(|(name, _)| same_name(name, &join.column));
        let key = in_files.map_or_else(|| find_column(&join.column, table), |(_, id)| Ok(*id));
        let is_settled =
            table.recipe.links.iter().any(|(to, _)| *to == lookup.id) || gets_columns(table, lookup);
        if !is_chosen && (is_settled || key.is_err()) {
            continue;
        }
        let key = if join.column.is_empty() { None } else { Some(key?) };
        let (id, lookup) = (table.id, lookup.clone());
        let table = manifest.table_mut(id)?;
        let is_stale = |role: &LookedUpRole| lookup.column(role.column).is_ok() && Some(role.key) != key;
        if [table.recipe.uid_from, table.recipe.date_from].iter().flatten().any(is_stale) {
            let (table, lookup) = (&table.name, &lookup.name);
            return Err(Error::invalid(format!(
                "{table} takes its uid or date through {lookup}; to change that, replace the table"
            )));
        }
        table.columns.retain_mut(|column| match &mut column.origin {
            Origin::LookedUp { key: own, column } if lookup.column(*column).is_ok() => {
                key.map(|key| *own = key).is_some()
            }
            _ => true,
        });
        table.recipe.links.retain(|(to, _)| *to != lookup.id);
        table.recipe.links.push((lookup.id, key));
    }
    attach(manifest);
    Ok(())
}

fn gets_columns(table: &Table, lookup: &Table) -> bool {
    let is_from_it =
        |own: &Column| matches!(own.origin, Origin::LookedUp { column, .. } if lookup.column(column).is_ok());
    table.columns.iter().any(is_from_it)
}

/// Whether a table reads any column of another, however indirectly.
fn reads(manifest: &Manifest, table: &Table, other: TableId) -> bool {
    let mut sources: Vec<&Table> = table
        .columns
        .iter()
        .filter_map(|column| match column.origin {
            Origin::LookedUp { column, .. } => Some(manifest.column(column).ok()?.0),
            _ => None,
        })
        .collect();
    sources.dedup_by_key(|source| source.id);
    sources.into_iter().any(|source| source.id == other || reads(manifest, source, other))
}

/// Gives each table the columns of the lookups whose key it holds, and every derived column its type.
pub fn attach(manifest: &mut Manifest) {
    let lookups: Vec<TableId> = manifest.tables_of(TableKind::Lookup).map(|table| table.id).collect();
    for _ in 0..limits::MAX_DEPTH {
        let before: Vec<Vec<Column>> = manifest.tables.iter().map(|table| table.columns.clone()).collect();
        let types: HashMap<ColumnId, ValueType> =
            before.iter().flatten().map(|column| (column.id, column.value_type)).collect();
        for index in 0..manifest.tables.len() {
            manifest.tables[index].columns.retain_mut(|column| {
                let value_type = match &column.origin {
                    Origin::Stored => Some(column.value_type),
                    Origin::LookedUp { key, column } => types.get(key).and(types.get(column).copied()),
                    Origin::Computed(formula) => {
                        let type_of = |id| types.get(&id).copied().ok_or(Error::Outdated);
                        // A formula that its columns no longer suit stays, and says so where it is used.
                        let value_type = formula.type_given(&type_of).unwrap_or(column.value_type);
                        formula.columns().iter().all(|id| types.contains_key(id)).then_some(value_type)
                    }
                };
                value_type.map(|value_type| column.value_type = value_type).is_some()
            });
            for lookup in &lookups {
                add_columns(manifest, index, *lookup);
            }
        }
        if manifest.tables.iter().map(|table| &table.columns).eq(&before) {
            break;
        }
    }
    for table in &mut manifest.tables {
        table.roles.amount = table.roles.amount.filter(|amount| table.column(*amount).is_ok());
    }
}

fn add_columns(manifest: &mut Manifest, index: usize, lookup: TableId) -> Option<()> {
    let (table, lookup) = (&manifest.tables[index], manifest.table(lookup).ok()?);
    let key = link(table, lookup).filter(|_| !reads(manifest, lookup, table.id))?;
    let copied = [table.recipe.uid_from, table.recipe.date_from];
    let is_missing = |column: &&Column| {
        let origin = Origin::LookedUp { key, column: column.id };
        Some(column.id) != lookup.roles.key
            && !copied.iter().flatten().any(|role| role.column == column.id)
            && !table.columns.iter().any(|own| own.origin == origin)
    };
    let missing: Vec<_> = lookup
        .columns
        .iter()
        .filter(is_missing)
        .map(|column| (column.id, column.name.clone(), column.value_type))
        .collect();
    let prefix = lookup.name.clone();
    for (column, name, value_type) in missing {
        let id = manifest.new_column_id();
        let table = &mut manifest.tables[index];
        let name = free_name(table, if is_taken(table, &name) { format!("{prefix}_{name}") } else { name });
        table.columns.push(Column::new(id, name, value_type, Origin::LookedUp { key, column }));
    }
    Some(())
}

pub fn is_taken(table: &Table, name: &str) -> bool {
    table.column_named(name).is_some() || same_name(&table.roles.uid, name)
}

pub fn free_name(table: &Table, wanted: String) -> String {
    let mut names = std::iter::once(wanted.clone()).chain((2..).map(|count| format!("{wanted}_{count}")));
    names.find(|name| !is_taken(table, name)).unwrap_or_default()
}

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
            super::checks::blank_placeholders(
                &mut incoming,
                &draft.manifest.table(id)?.recipe.answers.no_uid,
            );
            super::forgotten::sift_incoming(draft, id, &mut incoming)?;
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
    let matched = |bucket: usize| {
        let mut is_known = vec![false; BUCKET_SIZE];
        known.bucket(bucket).places().iter().for_each(|user| is_known[usize::from(*user)] = true);
        own.bucket(bucket).places().iter().filter(|user| is_known[usize::from(**user)]).count() as u64
    };
    Ok(Link {
        table: table.name.clone(),
        column: table.roles.uid.clone(),
        to: users.name.clone(),
        key: users.roles.uid.clone(),
        is_by_uid: true,
        rows: table.rows(),
        unmatched: table.rows() - (0..snapshot.buckets()).map(matched).sum::<u64>(),
    })
}
