//! The rows of a users or lookup table that have no uid or key. One restates another that has the same cells
//! or, in a whole export, the same texts.

use std::collections::VecDeque;
use std::ops::Range;

use foldhash::{HashMap, HashSet};

use super::absent::Coverage;
use super::layer::Layer;
use super::recency::Recency;
use super::{cell, hash_of_cells, row_hash};
use crate::import::load::incoming::Incoming;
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
    let (mut start, mut standing) = (0, Standing::default());
    while let Some(file) = all.get(start).map(|guest| guest.file) {
        let own = start..start + all[start..].partition_point(|guest| guest.file == file);
        if let Some(file) = file {
            let ways = if coverage.is_whole[file] { 2 } else { 1 };
            pair(&mut all, own.clone(), &mut standing, ways, |held| {
                recency.likely_newer(file, held.map_or(Layer::WHOLE_TABLE, Layer::File))
            });
        }
        start = own.end;
        for at in own.filter(|at| all[*at].stands) {
            (0..).zip(all[at].hashes).for_each(|hash| standing.entry(hash).or_default().push_back(at));
        }
    }
    Guests { all, removed: 0 }
}

/// The places of the guests so far, by the number of a way and their hash in it. Some may have ceased to stand.
type Standing = HashMap<(usize, u64), VecDeque<usize>>;

/// Of each pair that matches by one of the first `ways` of their hashes, only the newer goes on standing.
fn pair(
    all: &mut [Guest],
    own: Range<usize>,
    standing: &mut Standing,
    ways: usize,
    is_newer_than: impl Fn(Option<usize>) -> bool,
) {
    let (mut single, mut paired, mut taken) = (Vec::from_iter(own), HashSet::default(), Vec::new());
    for way in 0..ways {
        single.retain(|&at| {
            let key = (way, all[at].hashes[way]);
            let Some(earlier) = standing.get_mut(&key) else { return true };
            let popped = std::iter::from_fn(|| earlier.pop_front()).filter(|held| all[*held].stands);
            let Some(held) =
                popped.inspect(|held| taken.push((key, *held))).find(|held| paired.insert(*held))
            else {
                return true;
            };
            let (stands, is_absent) =
                (is_newer_than(all[held].file), all[held].is_absent && all[at].is_absent);
            (all[at].stands, all[held].stands, all[held].is_absent) = (stands, !stands, is_absent);
            false
        });
    }
    for (key, held) in taken.into_iter().rev().filter(|(_, held)| all[*held].stands) {
        standing.entry(key).or_default().push_front(held);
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
