//! Finds what belongs to forgotten users among a table's rows: when they are forgotten, and in every later file.

use foldhash::HashSet;
use rayon::prelude::*;

use crate::import::load::incoming::{Incoming, cell_of};
use crate::model::{
    Catalog, Column, ColumnId, Decimal, Manifest, Origin, Result, Shut, Table, TableId, TableKind, UserId,
    limits, normal_email, normalize_key, same_name,
};
use crate::table::{BLANK, Draft, Rows, Snapshot, held_spellings};

/// A column of this name holds uids in one table, and anything else in the next.
const VAGUE_NAMES: [&str; 8] = ["id", "key", "code", "no", "nr", "number", "name", "编号"];

/// What [`sift`] took out.
#[derive(Default)]
pub struct Sifted {
    /// Of each batch.
    pub rows: Vec<Rows>,
    /// Cells of other users' rows that named a forgotten one, as "referred by" may, and are now blank.
    pub cells: u64,
    /// The users whose rows went for having the address of someone forgotten.
    accounts: Vec<UserId>,
}

impl Sifted {
    pub fn row_count(&self) -> u64 {
        self.rows.iter().map(|rows| rows.len() as u64).sum()
    }
}

/// The cells of a column that make a row a forgotten user's.
struct Sign {
    column: ColumnId,
    cells: HashSet<i64>,
    only_without_uid: bool,
}

/// Takes the rows and mentions of forgotten users out of rows whose texts are settled.
pub fn sift(
    draft: &mut Draft,
    id: TableId,
    batches: &mut [&mut Rows],
    is_forgotten: impl Fn(UserId) -> bool + Sync,
) -> Result<Sifted> {
    let snapshot = draft.snapshot();
    let (table, forgotten) = (snapshot.manifest.table(id)?, &snapshot.library.campaigns.forgotten);
    let signs = signs(&snapshot, table, batches)?;
    let has_sign = |rows: &Rows, row: usize| {
        let mut signs = signs.iter().filter(|sign| !sign.only_without_uid || rows.users[row] == UserId::NONE);
        signs.any(|sign| sign.cells.contains(&cell_of(rows.column(sign.column), row)))
    };
    let mut with_sign = HashSet::default();
    for rows in batches.iter().filter(|_| !signs.is_empty()) {
        with_sign.extend((0..rows.len()).filter(|row| has_sign(rows, *row)).map(|row| rows.users[row]));
    }
    let take_out = |rows: &mut &mut Rows| {
        let goes = |row: usize| match rows.users[row] {
            UserId::NONE => has_sign(rows, row),
            user => is_forgotten(user) || with_sign.contains(&user),
        };
        let removed = rows.filtered(goes);
        if !removed.is_empty() {
            **rows = rows.filtered(|row| !goes(row));
        }
        removed
    };
    let mut removed: Vec<Rows> = batches.par_iter_mut().map(take_out).collect();
    if let Some(key) = table.roles.key {
        let keys = spelled(&snapshot, table.column(key)?, &Vec::from_iter(&mut removed), |key| {
            Some(Vec::from_iter(forgotten.hashes_of(&normalize_key(key))))
        })?;
        draft
            .manifest
            .table_mut(id)?
            .recipe
            .forgotten_keys
            .extend(keys.into_iter().flat_map(|(_, hashes)| hashes));
    }
    let accounts = with_sign.into_iter().filter(|user| *user != UserId::NONE).collect();
    Ok(Sifted { rows: removed, accounts, cells: blank_mentions(&snapshot, table, batches)? })
}

/// The same for the rows of an import, whose uids are not settled yet.
pub(in crate::import) fn sift_incoming(
    draft: &mut Draft,
    id: TableId,
    incoming: &mut Incoming,
) -> Result<Sifted> {
    let (forgotten, uids) = (&draft.library.campaigns.forgotten, &incoming.uids);
    if forgotten.is_empty() {
        return Ok(Sifted::default());
    }
    let catalog = Catalog { manifest: &draft.manifest, library: &draft.library };
    let is_forgotten: Vec<bool> =
        (0..uids.len()).into_par_iter().map(|number| catalog.keeps_out(uids.get(number))).collect();
    let mut batches = Vec::from_iter(incoming.batches.iter_mut().map(|batch| &mut batch.rows));
    let sifted = sift(draft, id, &mut batches, |user| is_forgotten.get(user.0 as usize) == Some(&true))?;
    let forgotten = &draft.library.campaigns.forgotten;
    let accounts = sifted.accounts.iter().flat_map(|user| forgotten.hashes_of(uids.get(user.0 as usize)));
    draft.manifest.table_mut(id)?.recipe.forgotten_keys.extend(accounts);
    incoming.batches.retain(|batch| !batch.rows.is_empty());
    incoming.has_unused |= sifted.row_count() > 0;
    Ok(sifted)
}

fn signs(snapshot: &Snapshot, table: &Table, batches: &[&mut Rows]) -> Result<Vec<Sign>> {
    let (manifest, forgotten) = (&snapshot.manifest, &snapshot.library.campaigns.forgotten);
    let mut signs = Vec::new();
    let mut look_for = |column: &Column, only_without_uid, passes: &(dyn Fn(&str) -> bool + Sync)| {
        let cells = cells_where(snapshot, column, batches, passes)?;
        signs.extend((!cells.is_empty()).then_some(Sign { column: column.id, cells, only_without_uid }));
        Result::<()>::Ok(())
    };
    let is_lookup = table.kind == TableKind::Lookup;
    for column in table.columns.iter().filter(|column| is_lookup && holds_uids(manifest, column)) {
        look_for(column, false, &|uid| forgotten.contains(&normalize_key(uid)))?;
    }
    for (key, lookup) in links(manifest, table) {
        let keys = &lookup.recipe.forgotten_keys;
        if !keys.is_empty() {
            look_for(table.column(key)?, true, &|key| {
                forgotten.hashes_of(&normalize_key(key)).any(|hash| keys.contains(&hash))
            })?;
        }
    }
    let has_guests = !is_lookup && batches.iter().any(|rows| rows.users.contains(&UserId::NONE));
    for (what, applies) in [(Shut::Accounts, true), (Shut::Guests, has_guests)] {
        let is_shut =
            |text: &str| normal_email(text).is_some_and(|address| forgotten.is_shut(what, &address));
        let applies = applies && forgotten.address_hashes(what).next().is_some();
        for column in table.own_columns().filter(|column| applies && column.value_type.is_text()) {
            look_for(column, what == Shut::Guests, &is_shut)?;
        }
    }
    Ok(signs)
}

fn blank_mentions(snapshot: &Snapshot, table: &Table, batches: &mut [&mut Rows]) -> Result<u64> {
    let (forgotten, impersonal) = (&snapshot.library.campaigns.forgotten, table.impersonal_columns());
    let mut blanked = 0;
    for column in table.columns.iter().filter(|column| column.value_type.is_text()) {
        let is_impersonal = impersonal.contains(&column.id);
        let named =
            cells_where(snapshot, column, batches, &|text| forgotten.is_named_by(text, is_impersonal))?;
        let columns = batches.iter_mut().flat_map(|rows| &mut rows.columns);
        for (_, cells) in columns.filter(|(id, _)| *id == column.id && !named.is_empty()) {
            blanked += cells.to_values().iter().filter(|cell| named.contains(cell)).count() as u64;
            *cells = cells.map(|cell| if named.contains(&cell) { BLANK } else { cell });
        }
    }
    Ok(blanked)
}

fn cells_where(
    snapshot: &Snapshot,
    column: &Column,
    batches: &[&mut Rows],
    passes: &(dyn Fn(&str) -> bool + Sync),
) -> Result<HashSet<i64>> {
    let passing = spelled(snapshot, column, batches, |text| passes(text).then_some(()))?;
    Ok(passing.into_iter().map(|(cell, ())| cell).collect())
}

/// What `pick` makes of the text of each different cell that a stored column has among the rows.
pub fn spelled<T: Send>(
    snapshot: &Snapshot,
    column: &Column,
    batches: &[&mut Rows],
    pick: impl Fn(&str) -> Option<T> + Sync,
) -> Result<Vec<(i64, T)>> {
    let cells = batches.par_iter().filter_map(|rows| rows.column(column.id));
    if !column.value_type.is_text() {
        let text = |cell: i64| Decimal::new(cell.into(), column.value_type.scale()).trimmed(0).to_string();
        let different: HashSet<i64> =
            cells.flat_map_iter(|cells| HashSet::from_iter(cells.to_values())).collect();
        let different = different.into_par_iter().filter(|cell| *cell != BLANK);
        return Ok(different.filter_map(|cell| Some((cell, pick(&text(cell))?))).collect());
    }
    let is_there = held_spellings(column, cells);
    let texts = snapshot.texts(&column.spellings)?;
    let there = texts.par_iter().enumerate().filter(|(place, _)| is_there[*place]);
    Ok(there.filter_map(|(place, text)| Some((place as i64, pick(text)?))).collect())
}

/// Whether a lookup's column gives some table its uids, or is named as they are.
fn holds_uids(manifest: &Manifest, column: &Column) -> bool {
    let is_vague = VAGUE_NAMES.iter().any(|vague| same_name(vague, &column.name));
    manifest.tables.iter().any(|table| {
        let source = table.recipe.uid_from.and_then(|from| chain(manifest, from.column).last());
        (same_name(&table.roles.uid, &column.name) && !is_vague) || source == Some(column.id)
    })
}

/// Each key column of a table, with the lookup that it leads to.
fn links<'a>(manifest: &'a Manifest, table: &Table) -> Vec<(ColumnId, &'a Table)> {
    let looked_up = table.columns.iter().filter_map(|column| match column.origin {
        Origin::LookedUp { key, column } => Some((key, column)),
        _ => None,
    });
    let all = looked_up.chain(table.recipe.uid_from.map(|from| (from.key, from.column)));
    let mut links =
        Vec::from_iter(all.filter_map(|(key, column)| Some((key, manifest.column(column).ok()?.0))));
    links.dedup_by_key(|(key, lookup)| (*key, lookup.id));
    links
}

/// A column, and each that it is looked up from in turn.
pub fn chain(manifest: &Manifest, column: ColumnId) -> impl Iterator<Item = ColumnId> {
    let source = |column: &ColumnId| match manifest.column(*column).ok()?.1.origin {
        Origin::LookedUp { column, .. } => Some(column),
        _ => None,
    };
    std::iter::successors(Some(column), source).take(limits::MAX_DEPTH)
}
