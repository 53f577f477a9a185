//! The rows of a users or lookup table that have no uid or key. One restates another that has the same cells
//! or, in a whole export, the same texts.

use foldhash::HashMap;

use super::absent::Coverage;
use super::recency::{Layer, Recency};
use super::{cell, hash_of_cells, row_hash};
use crate::import::incoming::Incoming;
use crate::model::{ColumnId, Table, UserId};
use crate::table::{BLANK, Rows};

struct Guest {
    /// `None` in the table.
    file: Option<usize>,
    /// Which batch of the table's or of the import's, and which row of it.
    place: (usize, usize),
    /// Of all its cells, and of its texts.
    hashes: [u64; 2],
    stands: bool,
    is_absent: bool,
}

/// The table's first, in their order.
pub struct Guests {
    all: Vec<Guest>,
    /// Those of the table's that went for being absent.
    pub removed: u64,
}

pub fn match_up(
    table: &Table,
    key: Option<ColumnId>,
    old: &[Rows],
    incoming: &Incoming,
    coverage: &Coverage,
    recency: &Recency,
) -> Guests {
    let is_text = |id| table.column(id).is_ok_and(|column| column.value_type.is_text());
    let of_table = old.iter().map(|rows| (None, rows)).enumerate();
    let of_files = incoming.batches.iter().map(|batch| (Some(batch.file), &batch.rows)).enumerate();
    let mut all = Vec::new();
    for (batch, (file, rows)) in of_table.chain(of_files) {
        let keyless =
            (0..rows.len()).filter(|row| rows.users[*row] == UserId::NONE && cell(rows, key, *row) == BLANK);
        all.extend(keyless.map(|row| Guest {
            file,
            place: (batch, row),
            hashes: [row_hash(rows, row), hash_of_cells(rows, row, is_text)],
            stands: true,
            is_absent: coverage.outdates(file),
        }));
    }
    let mut start = all.partition_point(|guest| guest.file.is_none());
    while let Some(file) = all.get(start).and_then(|guest| guest.file) {
        let (earlier, rest) = all.split_at_mut(start);
        let count = rest.partition_point(|guest| guest.file == Some(file));
        let ways = if coverage.is_whole[file] { 2 } else { 1 };
        pair(earlier, &mut rest[..count], ways, |held| {
            recency.likely_newer(file, held.map_or(Layer::WHOLE_TABLE, Layer::File))
        });
        start += count;
    }
    Guests { all, removed: 0 }
}

/// Of each pair that matches by one of the first `ways` of their hashes, only the newer goes on standing.
fn pair(
    earlier: &mut [Guest],
    own: &mut [Guest],
    ways: usize,
    is_newer_than: impl Fn(Option<usize>) -> bool,
) {
    let mut single = Vec::from_iter(earlier.iter_mut().filter(|guest| guest.stands));
    let mut own = Vec::from_iter(own);
    for way in 0..ways {
        let mut by_hash: HashMap<u64, Vec<&mut Guest>> = HashMap::default();
        single.drain(..).rev().for_each(|guest| by_hash.entry(guest.hashes[way]).or_default().push(guest));
        own.retain_mut(|guest| {
            let Some(held) = by_hash.get_mut(&guest.hashes[way]).and_then(Vec::pop) else { return true };
            guest.stands = is_newer_than(held.file);
            (held.stands, held.is_absent) = (!guest.stands, held.is_absent && guest.is_absent);
            false
        });
        single.extend(by_hash.into_values().flatten());
        single.sort_by_key(|guest| (guest.file, guest.place));
    }
}

impl Guests {
    pub fn absent(&self) -> u64 {
        self.all.iter().filter(|guest| guest.stands && guest.is_absent).count() as u64
    }

    pub fn remove_absent(&mut self) {
        for guest in self.all.iter_mut().filter(|guest| guest.stands && guest.is_absent) {
            guest.stands = false;
            self.removed += u64::from(guest.file.is_none());
        }
    }

    pub fn new_rows(&self, incoming: &Incoming) -> Vec<Rows> {
        let new = Vec::from_iter(self.all.iter().filter(|guest| guest.stands && guest.file.is_some()));
        let gather = |guests: &[&Guest]| {
            let rows = Vec::from_iter(guests.iter().map(|guest| guest.place.1 as u32));
            incoming.batches[guests[0].place.0].rows.gather(&rows)
        };
        new.chunk_by(|a, b| a.place.0 == b.place.0).map(gather).collect()
    }

    /// Whether each of the table's goes.
    pub fn old_fates(&self) -> impl Iterator<Item = bool> {
        self.all.iter().take_while(|guest| guest.file.is_none()).map(|guest| !guest.stands)
    }
}
