//! Cells that are worked out on loading: formulas, lookups and merged spellings.

use std::borrow::Cow;

use foldhash::HashMap;

use super::{BLANK, ByBucket, Cells, ColumnData, NO_UID, Snapshot, Texts};
use crate::model::{
    Column, ColumnId, Day, Decimal, Error, Formula, Result, Table, ValueType, fold_case, normalize_key,
};

pub fn compute(
    snapshot: &Snapshot,
    table: &Table,
    column: &Column,
    formula: &Formula,
    depth: usize,
) -> Result<ByBucket> {
    let load = |id| Ok((id, snapshot.written_column(table.column(id)?.id, depth)?));
    let inputs: Vec<(ColumnId, ColumnData)> =
        formula.columns().into_iter().map(load).collect::<Result<_>>()?;
    if inputs.iter().any(|(_, input)| input.value_type.is_text()) {
        return Err(Error::invalid(format!("{} is computed from a column that holds text", column.name)));
    }
    let too_large =
        || Error::invalid(format!("a value of {} is too large: a number has at most 18 digits", column.name));
    snapshot.row_users(table)?.map(|bucket, users| {
        let inputs =
            inputs.iter().map(|(id, input)| (*id, input.cells.bucket(bucket), input.value_type.scale()));
        let inputs = Vec::from_iter(inputs);
        let cell_at = |row: usize| {
            let input = |wanted: ColumnId| {
                let (_, cells, scale) = inputs.iter().find(|(id, ..)| *id == wanted)?;
                Some(Decimal::new(cells.value(row)?.into(), *scale))
            };
            let Some(result) = formula.evaluate(&input).map_err(|_| too_large())? else { return Ok(BLANK) };
            let units =
                result.rounded(column.value_type.scale()).and_then(|cell| i64::try_from(cell.units()).ok());
            units.filter(|units| *units != BLANK).ok_or_else(too_large)
        };
        Ok(Cells::from_values(&(0..users.len()).map(cell_at).collect::<Result<Vec<_>>>()?))
    })
}

/// Keys match by their spelling, so that `42` in a number column finds `42` in a text one.
fn spell_key<'a>(value_type: ValueType, texts: &'a Texts, cell: i64) -> Cow<'a, str> {
    match value_type {
        ValueType::Number { scale } => Decimal::new(cell.into(), scale).trimmed(0).to_string().into(),
        ValueType::Date => Day(cell as i32).to_string().into(),
        ValueType::Text { .. } | ValueType::Tags => normalize_key(texts.get(cell as usize)),
    }
}

pub fn look_up(snapshot: &Snapshot, key: ColumnId, column: ColumnId, depth: usize) -> Result<ByBucket> {
    let (lookup, _) = snapshot.manifest.column(column)?;
    let own_key = lookup.roles.key.ok_or_else(|| Error::invalid(format!("{} has no key", lookup.name)))?;
    let (own_keys, found) =
        (snapshot.written_column(own_key, depth)?, snapshot.written_column(column, depth)?);
    let own_texts = snapshot.texts(&own_keys.spellings)?;
    let (key_cells, found) = (own_keys.cells.bucket(NO_UID), found.cells.bucket(NO_UID));
    let entry =
        |row| Some((spell_key(own_keys.value_type, &own_texts, key_cells.value(row)?), found.get(row)));
    let by_key: HashMap<Cow<str>, i64> = (0..key_cells.len()).filter_map(entry).collect();

    let keys = snapshot.written_column(key, depth)?;
    let texts = snapshot.texts(&keys.spellings)?;
    let find = |cell| by_key.get(&*spell_key(keys.value_type, &texts, cell)).copied().unwrap_or(BLANK);
    let by_place: Vec<i64> = (0..texts.len() as i64).map(find).collect();
    keys.cells.map(|_, cells| {
        let mut known = HashMap::default();
        Ok(cells.map(|cell| match by_place.get(cell as usize) {
            Some(found) => *found,
            None => *known.entry(cell).or_insert_with(|| find(cell)),
        }))
    })
}

/// Moves every cell to the commonest of the spellings that differ from it only in letter case.
pub fn merge_spellings(cells: ByBucket, spellings: &Texts) -> Result<ByBucket> {
    let mut first_of = HashMap::default();
    let places = spellings.iter().enumerate();
    let firsts: Vec<usize> =
        places.map(|(place, text)| *first_of.entry(fold_case(text)).or_insert(place)).collect();
    if first_of.len() == firsts.len() {
        return Ok(cells);
    }
    let mut uses = vec![0_u64; firsts.len()];
    for place in cells.all().flat_map(Cells::to_values).filter(|place| *place != BLANK) {
        uses[place as usize] += 1;
    }
    let mut commonest = firsts.clone();
    for (place, &first) in firsts.iter().enumerate() {
        if uses[place] > uses[commonest[first]] {
            commonest[first] = place;
        }
    }
    cells.map(|_, cells| Ok(cells.map(|place| commonest[firsts[place as usize]] as i64)))
}
