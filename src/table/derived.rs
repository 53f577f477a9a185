//! Cells that are worked out from others on loading: lookups, and hashes to match by.

use std::borrow::Cow;

use foldhash::HashMap;

use super::{BLANK, ByBucket, ColumnData, Snapshot, Texts};
use crate::bits::Bucket;
use crate::model::{Day, Decimal, Result, ValueType, composed, normalize_key};

/// Keys match by their spelling, so that `42` in a number column finds `42` in a text one.
fn spell_key<'a>(value_type: ValueType, texts: &'a Texts, cell: i64) -> Cow<'a, str> {
    match value_type {
        ValueType::Number { scale } => Decimal::new(cell.into(), scale).trimmed(0).to_string().into(),
        ValueType::Date => Day(cell as i32).to_string().into(),
        ValueType::Text { .. } | ValueType::Tags => match composed(texts.get(cell as usize)) {
            Cow::Borrowed(text) => normalize_key(text),
            Cow::Owned(text) => normalize_key(&text).into_owned().into(),
        },
    }
}

/// For each of `keys`, the cell of `found` on the lookup table's row that has it among `own_keys`.
pub fn look_up(
    snapshot: &Snapshot,
    keys: &ColumnData,
    own_keys: &ColumnData,
    found: &ByBucket,
) -> Result<ByBucket> {
    let own_texts = snapshot.texts(&own_keys.spellings)?;
    let (key_cells, found) = (own_keys.cells.bucket(Bucket::NO_UID), found.bucket(Bucket::NO_UID));
    let entry =
        |row| Some((spell_key(own_keys.value_type, &own_texts, key_cells.value(row)?), found.get(row)));
    let by_key: HashMap<Cow<str>, i64> = (0..key_cells.len()).filter_map(entry).collect();

    map_spellings(snapshot, keys, |key| by_key.get(key).copied().unwrap_or(BLANK))
}

/// For each cell, 63 bits of a hash of its spelling, by which columns of any two tables can be matched.
pub fn hash_spellings(snapshot: &Snapshot, keys: &ColumnData, keeps_case: bool) -> Result<ByBucket> {
    let form = ValueType::Text { keep_case: keeps_case };
    map_spellings(snapshot, keys, |key| {
        (xxhash_rust::xxh3::xxh3_64(form.form_of(key).as_bytes()) >> 1) as i64
    })
}

fn map_spellings(
    snapshot: &Snapshot,
    keys: &ColumnData,
    convert: impl Fn(&str) -> i64 + Sync,
) -> Result<ByBucket> {
    let texts = snapshot.texts(&keys.spellings)?;
    let find = |cell| convert(&spell_key(keys.value_type, &texts, cell));
    let by_place: Vec<i64> = (0..texts.len() as i64).map(find).collect();
    keys.cells.map(|_, cells| {
        let mut known = HashMap::default();
        Ok(cells.map(|cell| match by_place.get(cell as usize) {
            Some(found) => *found,
            None => *known.entry(cell).or_insert_with(|| find(cell)),
        }))
    })
}
