//! Tables that are made from another, and again whenever it takes in files: an activity table's orders by their
//! id, for its items to look up; and a long table's tags as the columns of a table of users.

use std::sync::Arc;

use foldhash::HashMap;

use crate::bits::Bucket;
use crate::engine::Scope;
use crate::import::clean::looked_up;
use crate::import::guess::Evidence;
use crate::import::load::Interner;
use crate::import::shape::{columns, lookups};
use crate::import::{guess, names};
use crate::model::{
    Column, ColumnId, Dictionary, Origin, Progress, Result, Table, TableId, TableKind, UserId, ValueType,
    same_name,
};
use crate::table::{BLANK, Cells, Draft, Rows, Snapshot};

/// The commonest tags become columns, each with a cell for every user. The others stay rows.
const MOST_TAGS: usize = 250;
const KEY: ValueType = ValueType::Text { keep_case: true };

/// Gives an activity table a lookup of its rows by one of its columns, unless it has one.
pub fn add_index(draft: &mut Draft, table: &str, key: &str, progress: &Progress) -> Result<()> {
    let name = guess::links::index_name(table);
    let source = draft.manifest.table_named(table).filter(|_| draft.manifest.table_named(&name).is_none());
    let Some((source, key)) = source.and_then(|source| Some((source.id, source.column_named(key)?.clone())))
    else {
        return Ok(());
    };
    let id = add(draft, source, name, TableKind::Lookup);
    let key = column_for(draft, id, &key.name, key.value_type, key.spellings)?;
    draft.manifest.table_mut(id)?.roles.key = Some(key);
    rebuild_all_of(draft, source, progress)
}

fn add(draft: &mut Draft, source: TableId, name: String, kind: TableKind) -> TableId {
    let id = draft.manifest.new_table_id();
    let mut table = Table::new(id, name, kind);
    table.recipe.made_from = Some(source);
    draft.manifest.tables.push(table);
    id
}

pub fn rebuild_all_of(draft: &mut Draft, id: TableId, progress: &Progress) -> Result<()> {
    let source = draft.manifest.table(id)?.clone();
    let name = format!("{}_by_user", source.name);
    let is_first = source.recipe.imports.len() == 1 && draft.manifest.table_named(&name).is_none();
    if source.roles.tag_and_value.is_some() && is_first {
        add(draft, id, name, TableKind::Users);
    }
    let made = draft.manifest.tables.iter().filter(|table| table.recipe.made_from == Some(id));
    for (made, kind) in Vec::from_iter(made.map(|table| (table.id, table.kind))) {
        let snapshot = draft.snapshot();
        draft.manifest.table_mut(made)?.runs.clear();
        let rows = match kind {
            TableKind::Lookup => index(draft, &snapshot, &source, made)?,
            _ => widen(draft, &snapshot, &source, made)?,
        };
        draft.add_rows(made, vec![rows], progress)?;
        draft.drop_unused_texts(made)?;
        if kind == TableKind::Users {
            type_tags(draft, made)?;
        }
        lookups::attach(&mut draft.manifest);
        looked_up::copy_roles_again(draft, made, progress)?;
    }
    Ok(())
}

/// The column that has been made under a name, or else a new one.
fn column_for(
    draft: &mut Draft,
    id: TableId,
    name: &str,
    value_type: ValueType,
    spellings: Dictionary,
) -> Result<ColumnId> {
    let known = draft.manifest.table(id)?.recipe.columns.iter().find(|(own, _)| same_name(own, name));
    let known = known.map(|(_, column)| *column);
    let column = known.unwrap_or_else(|| draft.manifest.new_column_id());
    let table = draft.manifest.table_mut(id)?;
    if known.is_none() {
        table.columns.push(Column::new(
            column,
            lookups::free_name(table, name.to_owned()),
            value_type,
            Origin::Stored,
        ));
        table.recipe.columns.push((name.to_owned(), column));
    }
    for own in table.columns.iter_mut().filter(|own| own.id == column) {
        (own.value_type, own.spellings) = (value_type, spellings.clone());
    }
    Ok(column)
}

fn buckets(snapshot: &Arc<Snapshot>) -> impl Iterator<Item = Bucket> {
    Bucket::all(snapshot.buckets()).chain([Bucket::NO_UID])
}

/// The first row of each key, with its uid. Its money stays behind, so that no item seems to be worth its order.
fn index(draft: &mut Draft, snapshot: &Arc<Snapshot>, source: &Table, id: TableId) -> Result<Rows> {
    let made = draft.manifest.table(id)?.clone();
    let in_files = |column: &Column| source.recipe.name_of(column.id).unwrap_or(&column.name).to_owned();
    let key_name = made.roles.key.and_then(|key| made.recipe.name_of(key)).unwrap_or_default();
    let stored = || source.columns.iter().filter(|column| column.origin == Origin::Stored);
    let Some(key) = stored().find(|column| same_name(&in_files(column), key_name)) else {
        return Ok(Rows::default());
    };
    let (keys, users) = (snapshot.written_column(key.id)?.cells, snapshot.row_users(source)?);
    let (mut seen, mut firsts) = (foldhash::HashSet::default(), Vec::new());
    for bucket in buckets(snapshot) {
        let keys = keys.bucket(bucket);
        let is_first = |row: &usize| keys.value(*row).is_some_and(|key| seen.insert(key));
        firsts.extend((0..keys.len()).filter(is_first).map(|row| (bucket, row)));
    }
    let uid = |&(bucket, row): &(Bucket, usize)| match bucket {
        Bucket::NO_UID => BLANK,
        _ => bucket.user(users.bucket(bucket).places()[row]).0.into(),
    };
    let uids = column_for(draft, id, &source.roles.uid, KEY, snapshot.manifest.uids.clone())?;
    let mut columns = vec![(uids, Cells::from_values(&Vec::from_iter(firsts.iter().map(uid))))];
    for column in stored() {
        let is_money = column.value_type.is_number()
            && (names::money(&column.name).is_some()
                || names::quantity_rank(&column.name).is_some()
                || source.roles.amount == Some(column.id));
        if !is_money && !made.recipe.left_out.contains(&in_files(column)) {
            let cells = snapshot.written_column(column.id)?.cells;
            let values = Vec::from_iter(firsts.iter().map(|(bucket, row)| cells.bucket(*bucket).get(*row)));
            let copy = column_for(draft, id, &in_files(column), column.value_type, column.spellings.clone())?;
            columns.push((copy, Cells::from_values(&values)));
        }
    }
    Ok(Rows { users: vec![UserId::NONE; firsts.len()], times: None, columns })
}

/// A row for each user, and a column of text for each tag. Of dated values, those of the latest day stand.
fn widen(draft: &mut Draft, snapshot: &Arc<Snapshot>, source: &Table, id: TableId) -> Result<Rows> {
    let Some((tag, value)) = source.roles.tag_and_value else { return Ok(Rows::default()) };
    let (tags, values) = (
        Scope::new(snapshot.clone(), None, Progress::default()).column(tag)?,
        snapshot.written_column(value)?,
    );
    let (tag_names, texts) = (snapshot.texts(&tags.spellings)?, snapshot.texts(&values.spellings)?);
    let (users, dates) = (
        snapshot.row_users(source)?,
        source.roles.date.map(|date| snapshot.written_column(date)).transpose()?,
    );
    let (mut row_of, mut all_users) = (HashMap::default(), Vec::new());
    let mut by_tag: Vec<Vec<(u32, i64, u32)>> = vec![Vec::new(); tag_names.len()];
    for bucket in Bucket::all(snapshot.buckets()) {
        for (row, place) in users.bucket(bucket).places().iter().enumerate() {
            let user = bucket.user(*place);
            let at = *row_of.entry(user).or_insert_with(|| {
                all_users.push(user);
                all_users.len() as u32 - 1
            });
            let day = dates.as_ref().map_or(BLANK, |dates| dates.cells.bucket(bucket).get(row));
            if let Some((tag, value)) =
                tags.cells.bucket(bucket).value(row).zip(values.cells.bucket(bucket).value(row))
            {
                by_tag[tag as usize].push((at, day, value as u32));
            }
        }
    }
    draft.manifest.table_mut(id)?.roles.uid = source.roles.uid.clone();
    let recipe = draft.manifest.table(id)?.recipe.clone();
    let made = Vec::from_iter(recipe.columns.iter().map(|(name, _)| name.clone()));
    let is_among =
        |tag: usize, names: &[String]| names.iter().any(|name| same_name(name, tag_names.get(tag)));
    let mut kept = Vec::from_iter(
        (0..by_tag.len()).filter(|tag| !by_tag[*tag].is_empty() && !is_among(*tag, &recipe.left_out)),
    );
    kept.sort_by_key(|tag| (!is_among(*tag, &made), std::cmp::Reverse(by_tag[*tag].len())));
    kept.truncate(MOST_TAGS);
    kept.sort_unstable();
    let mut columns = Vec::new();
    for tag in kept {
        let mut held = std::mem::take(&mut by_tag[tag]);
        held.sort_unstable();
        held.dedup();
        let (mut interner, mut cells, mut is_list) =
            (Interner::default(), vec![BLANK; all_users.len()], false);
        for own in held.chunk_by(|a, b| a.0 == b.0) {
            let latest = own.iter().filter(|(_, day, _)| *day == own[own.len() - 1].1);
            let latest = Vec::from_iter(latest.map(|(.., value)| texts.get(*value as usize)));
            is_list |= latest.len() > 1;
            cells[own[0].0 as usize] = interner.intern(&latest.join(", ")).into();
        }
        let mut spellings = Dictionary::default();
        interner.settle(draft, &mut spellings, None)?;
        let value_type = if is_list { ValueType::Tags } else { ValueType::TEXT };
        columns.push((
            column_for(draft, id, tag_names.get(tag), value_type, spellings)?,
            Cells::from_values(&cells),
        ));
    }
    Ok(Rows { users: all_users, times: None, columns })
}

/// Gives each tag the type that its values suggest. One whose values do not all fit stays text.
fn type_tags(draft: &mut Draft, id: TableId) -> Result<()> {
    for column in draft.manifest.table(id)?.columns.clone() {
        if column.origin != Origin::Stored || column.value_type != ValueType::TEXT {
            continue;
        }
        let mut evidence = Evidence::default();
        draft.snapshot().texts(&column.spellings)?.iter().for_each(|text| evidence.see(text));
        let before = draft.manifest.clone();
        if columns::convert(draft, id, column.id, guess::value_type(&column.name, &evidence)).is_err() {
            draft.manifest = before;
        }
    }
    Ok(())
}
