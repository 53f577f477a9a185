//! Counts rows, their users and their sums, by any columns together.

use std::sync::Arc;

use foldhash::HashMap;

use super::Scope;
use super::axis::Axis;
use super::groups::{MAX_BITMAPS, add_each};
use super::rows::RowPicker;
use super::selection::{Selection, Taken};
use crate::bits::{BUCKET_SIZE, Bucket, Grouped, Picks, Place, Slot, for_each_pair, users_by_slot, words};
use crate::model::{Error, Result, limits};
use crate::table::{ByBucket, Cells, Code, with_codes};

/// Up to this many combinations get a line each; beyond, those that occur are numbered.
const DENSE_KEYS: u128 = 1 << 20;

pub struct RowTally {
    rows: RowPicker,
    has_rows_without_uid: bool,
    /// For a single column, the users in each slot, where they are known already.
    pub users: Option<Vec<u64>>,
    pub by: Vec<(Arc<ByBucket>, Arc<Axis>)>,
    pub sums: Vec<Arc<ByBucket>>,
}

/// The figures of the combinations that have rows, column by column.
pub struct Tallied {
    pub slots: Vec<Vec<Slot>>,
    pub users: Vec<u64>,
    pub rows: Vec<u64>,
    pub sums: Vec<Vec<i128>>,
}

struct Totals {
    /// The line of each combination that has occurred, where they are too many to have one each.
    lines: Option<HashMap<u128, u32>>,
    users: Vec<u64>,
    rows: Vec<u64>,
    sums: Vec<Vec<i128>>,
}

impl Totals {
    fn resize(&mut self, len: usize) {
        self.users.resize(len, 0);
        self.rows.resize(len, 0);
        self.sums.iter_mut().for_each(|sums| sums.resize(len, 0));
    }

    fn merge(&mut self, other: Self) {
        let (Some(lines), Some(others)) = (&mut self.lines, &other.lines) else {
            add_each(&mut self.users, &other.users);
            add_each(&mut self.rows, &other.rows);
            return self.sums.iter_mut().zip(&other.sums).for_each(|(sums, more)| add_each(sums, more));
        };
        let moves =
            Vec::from_iter(others.iter().map(|(key, from)| (*from as usize, line_of(lines, *key) as usize)));
        let len = lines.len();
        self.resize(len);
        for (from, to) in moves {
            self.users[to] += other.users[from];
            self.rows[to] += other.rows[from];
            self.sums.iter_mut().zip(&other.sums).for_each(|(sums, more)| sums[to] += more[from]);
        }
    }
}

fn line_of(lines: &mut HashMap<u128, u32>, key: u128) -> u32 {
    let next = lines.len() as u32;
    *lines.entry(key).or_insert(next)
}

fn on<T: Copy>(lines: &[usize], figures: &[T]) -> Vec<T> {
    lines.iter().map(|line| figures[*line]).collect()
}

impl RowTally {
    /// Leaves out the rows without a uid.
    pub fn of_users(rows: RowPicker) -> Self {
        Self { rows, has_rows_without_uid: false, users: None, by: Vec::new(), sums: Vec::new() }
    }

    pub fn of_all(rows: RowPicker) -> Self {
        Self { has_rows_without_uid: true, ..Self::of_users(rows) }
    }

    /// In no set order.
    pub fn run(&self, scope: &Scope) -> Result<Tallied> {
        let keys = self.by.iter().try_fold(1_u128, |keys, (_, axis)| keys.checked_mul(axis.len() as u128));
        let keys =
            keys.ok_or_else(|| Error::invalid("these columns have too many combinations; group by fewer"))?;
        let start = || {
            let lines = (keys > DENSE_KEYS).then(HashMap::default);
            let mut totals = Totals {
                lines,
                users: Vec::new(),
                rows: Vec::new(),
                sums: vec![Vec::new(); self.sums.len()],
            };
            totals.resize(if keys > DENSE_KEYS { 0 } else { keys as usize });
            totals
        };
        let mut totals =
            scope.fold_buckets(start, |totals, bucket| self.visit(totals, bucket), Totals::merge)?;
        if self.has_rows_without_uid {
            self.visit(&mut totals, Bucket::NO_UID);
        }
        limits::check("the number of groups", totals.rows.len(), limits::MAX_GROUPS)?;
        let mut keys = Vec::from_iter(0..totals.rows.len() as u128);
        totals.lines.into_iter().flatten().for_each(|(key, line)| keys[line as usize] = key);
        let lines = Vec::from_iter((0..keys.len()).filter(|line| totals.rows[*line] > 0));
        let mut slots = Vec::new();
        for len in self.by.iter().rev().map(|(_, axis)| axis.len() as u128) {
            let next_slot = |line: &usize| {
                let slot = Slot((keys[*line] % len) as u32);
                keys[*line] /= len;
                slot
            };
            slots.insert(0, lines.iter().map(next_slot).collect());
        }
        Ok(Tallied {
            slots,
            users: on(&lines, self.users.as_ref().unwrap_or(&totals.users)),
            rows: on(&lines, &totals.rows),
            sums: totals.sums.iter().map(|sums| on(&lines, sums)).collect(),
        })
    }

    fn visit(&self, totals: &mut Totals, bucket: Bucket) {
        // The caller refuses the answer; there is no use in growing it.
        if totals.rows.len() > limits::MAX_GROUPS {
            return;
        }
        let mut selection = self.rows.select(bucket);
        let lines = self.lines(totals, &mut selection, bucket);
        if bucket != Bucket::NO_UID && self.users.is_none() {
            count_users(&lines, &selection.users(), &mut totals.users);
        }
        let mut rows = Some(totals.rows.as_mut_slice());
        for (sums, column) in totals.sums.iter_mut().zip(&self.sums) {
            add_cells(&lines, &selection.take(column.bucket(bucket)), sums, rows.take());
        }
        if let Some(rows) = rows {
            lines.iter().for_each(|line| rows[*line as usize] += 1);
        }
    }

    /// Where in the totals each selected row counts.
    fn lines(&self, totals: &mut Totals, selection: &mut Selection, bucket: Bucket) -> Vec<u32> {
        let mut columns: Vec<Vec<u32>> = Vec::new();
        for (cells, axis) in &self.by {
            let (slots, repeated) = axis.row_slots(selection, cells.bucket(bucket));
            if let Some(indexes) = repeated {
                columns.iter_mut().for_each(|column| {
                    *column = indexes.iter().map(|index| column[*index as usize]).collect()
                });
            }
            columns.push(bytemuck::cast_vec(slots));
        }
        let mut columns = columns.into_iter().zip(self.by.iter().map(|(_, axis)| axis.len()));
        let Some(known) = &mut totals.lines else {
            let mut lines = columns.next().map_or_else(|| vec![0; selection.len()], |(slots, _)| slots);
            for (slots, len) in columns {
                lines.iter_mut().zip(slots).for_each(|(line, slot)| *line = *line * len as u32 + slot);
            }
            return lines;
        };
        let columns = Vec::from_iter(columns);
        let key = |row: usize| {
            columns.iter().fold(0, |key, (slots, len)| key * *len as u128 + u128::from(slots[row]))
        };
        let lines = (0..selection.len()).map(|row| line_of(known, key(row))).collect();
        let len = known.len();
        totals.resize(len);
        lines
    }
}

/// Adds each row's cell to its line's sum and, where given, one to its count of rows.
pub fn add_cells<L: Code>(lines: &[L], taken: &Taken, sums: &mut [i128], rows: Option<&mut [u64]>) {
    with_codes!(taken.cells.codes(), |codes| add_codes(
        lines,
        &codes[taken.rows.clone()],
        &taken.cells,
        sums,
        rows
    ));
}

#[inline(never)]
fn add_codes<L: Code, C: Code>(
    lines: &[L],
    codes: &[C],
    cells: &Cells,
    sums: &mut [i128],
    mut rows: Option<&mut [u64]>,
) {
    // Every row gets the base below, so blanks give it back.
    let (base, len) = (i128::from(cells.base()), sums.len());
    let blanks = Picks::passing(codes, |code| code.index() == 0);
    blanks.positions().iter().for_each(|row| sums[lines[*row as usize].index()] -= base);
    let mut add = |line: usize, count: u64, codes: u64| {
        sums[line] += i128::from(codes) + base * i128::from(count);
        rows.iter_mut().for_each(|rows| rows[line] += count);
    };
    // One add carries a row's code in its low bits and its count above them, for as many rows as both have room for.
    let count_bits = cells.top().leading_zeros().min(u64::BITS - 1) / 2;
    let most = (1 << count_bits) - 1;
    if lines.len().min(most) <= len {
        return lines.iter().zip(codes).for_each(|(line, code)| add(line.index(), 1, (*code).into()));
    }
    let one = 1_u64 << (u64::BITS - count_bits);
    for (lines, codes) in lines.chunks(most).zip(codes.chunks(most)) {
        let mut packed = vec![0_u64; len];
        for_each_pair(lines, codes, |line, code| packed[line.index()] += one + code.into());
        for (line, total) in packed.into_iter().enumerate() {
            add(line, total >> one.ilog2(), total & (one - 1));
        }
    }
}

/// Adds one bucket's distinct users to each line's count.
fn count_users(lines: &[u32], users: &[Place], counts: &mut [u64]) {
    if counts.len() <= MAX_BITMAPS && counts.len() * 64 < lines.len() {
        let seen = users_by_slot(bytemuck::cast_slice(lines), users, counts.len());
        return counts.iter_mut().zip(&seen).for_each(|(count, seen)| *count += words::count(seen));
    }
    // User by user, so that a line's last user tells whether this one is new to it.
    let mut last_user = vec![0_u32; counts.len()];
    let rows = lines.iter().copied().zip(users.iter().copied());
    for (line, user) in Grouped::of(rows, users, BUCKET_SIZE, Place::index).items {
        let (line, user) = (line as usize, u32::from(user.0) + 1);
        counts[line] += u64::from(std::mem::replace(&mut last_user[line], user) != user);
    }
}
