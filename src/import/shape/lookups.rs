//! Keeps looked-up columns in step with the lookup tables.

use foldhash::HashMap;

use crate::import::names;
use crate::import::terms::Join;
use crate::model::recipe::LookedUpRole;
use crate::model::text::find_column;
use crate::model::{
    Column, ColumnId, Error, Manifest, Origin, Result, Table, TableId, TableKind, ValueType, limits,
    same_name,
};

/// Which of these columns is named for a lookup's key: like it, or as `product_id` is for the `id` of `products`.
pub fn key_among<'a>(mut columns: impl Iterator<Item = &'a String> + Clone, lookup: &Table) -> Option<usize> {
    let key = &lookup.column(lookup.roles.key?).ok()?.name;
    let referring =
        same_name(key, "id").then(|| columns.clone().position(|name| names::refers_to(name, &lookup.name)));
    referring.flatten().or_else(|| columns.position(|name| same_name(name, key)))
}

/// The key column of `table` that leads to `lookup`: the one recorded, the one that has so far, or the one named for it.
pub fn link(table: &Table, lookup: &Table) -> Option<ColumnId> {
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
        if !is_chosen && (is_settled || (key.is_err() && !join.column.is_empty())) {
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
pub fn reads(manifest: &Manifest, table: &Table, other: TableId) -> bool {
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
