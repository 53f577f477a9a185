//! The rows that a question goes by, within one bucket.

use std::borrow::Cow;
use std::ops::Range;

use crate::bits::{Place, kernel, words};
use crate::table::{Cells, Code, looking_ahead, with_codes};

/// Some rows of one bucket, in order. Kernels get them as plain slices.
pub struct Selection<'a> {
    users: &'a [Place],
    range: Range<usize>,
    /// Stands in for the range once rows have been left out of it, or repeated.
    picked: Option<Vec<u32>>,
}

/// A column's cells on the selected rows: `rows` of `cells`.
pub struct Taken<'a> {
    pub cells: Cow<'a, Cells>,
    pub rows: Range<usize>,
}

impl<'a> Selection<'a> {
    pub(super) fn new(users: &'a [Place], range: Range<usize>) -> Self {
        Self { users, range, picked: None }
    }

    pub fn len(&self) -> usize {
        self.picked.as_ref().map_or(self.range.len(), Vec::len)
    }

    pub fn contains(&self, row: usize) -> bool {
        self.picked
            .as_ref()
            .map_or(self.range.contains(&row), |rows| rows.binary_search(&(row as u32)).is_ok())
    }

    pub fn users(&self) -> Cow<'a, [Place]> {
        match &self.picked {
            None => Cow::Borrowed(&self.users[self.range.clone()]),
            Some(rows) => rows.iter().map(|row| self.users[*row as usize]).collect(),
        }
    }

    /// The selected rows of the bucket, one by one.
    pub fn rows(&self) -> impl Iterator<Item = usize> {
        let range = if self.picked.is_none() { self.range.clone() } else { 0..0 };
        range.chain(self.picked.iter().flatten().map(|row| *row as usize))
    }

    /// The rows of the bucket, where they are no plain range.
    pub fn picked(&self) -> Option<&[u32]> {
        self.picked.as_deref()
    }

    pub fn take<'c>(&self, cells: &'c Cells) -> Taken<'c> {
        match &self.picked {
            None => Taken { cells: Cow::Borrowed(cells), rows: self.range.clone() },
            Some(rows) => Taken { cells: Cow::Owned(cells.gather(rows)), rows: 0..rows.len() },
        }
    }

    /// A column's cells on the selected rows.
    pub fn values(&self, cells: &Cells) -> Vec<i64> {
        let base = cells.base();
        with_codes!(cells.codes(), |codes| match &self.picked {
            None => codes[self.range.clone()].iter().map(|code| code.cell(base)).collect(),
            Some(rows) => rows.iter().map(|row| looking_ahead(codes, *row as usize).cell(base)).collect(),
        })
    }

    /// The sum of a column on a run of the selected rows.
    pub fn sum(&self, cells: &Cells, run: Range<usize>) -> i128 {
        let (filled, codes) = with_codes!(cells.codes(), |codes| match &self.picked {
            None => add_codes(codes[self.range.clone()][run].iter().copied()),
            Some(rows) => add_codes(rows[run].iter().map(|row| looking_ahead(codes, *row as usize))),
        });
        i128::from(filled) * i128::from(cells.base()) + codes
    }

    /// How many of the selected rows lie before a row of the bucket.
    pub fn before(&self, row: usize) -> usize {
        match &self.picked {
            None => row.clamp(self.range.start, self.range.end) - self.range.start,
            Some(rows) => rows.partition_point(|picked| (*picked as usize) < row),
        }
    }

    /// Goes on with the rows at these places in the selection, which may repeat.
    pub fn pick(&mut self, mut indexes: Vec<u32>) {
        match &self.picked {
            None => indexes.iter_mut().for_each(|index| *index += self.range.start as u32),
            Some(rows) => indexes.iter_mut().for_each(|index| *index = rows[*index as usize]),
        }
        self.picked = Some(indexes);
    }

    /// Goes on with the rows whose bit is set. The mask has none set beyond the last row.
    pub(super) fn keep(&mut self, mask: &[u64]) {
        let count = words::count(mask) as usize;
        if count == self.len() {
            return;
        }
        let (mut indexes, mut buffer) = (Vec::with_capacity(count), Vec::new());
        let start = if self.picked.is_none() { self.range.start } else { 0 };
        for (part, mask) in mask.chunks(64).enumerate() {
            let first = (start + part * 4096) as u32;
            indexes.extend(words::unpack(mask, &mut buffer).iter().map(|index| first + u32::from(*index)));
        }
        match self.picked {
            None => self.picked = Some(indexes),
            Some(_) => self.pick(indexes),
        }
    }
}

kernel! {
    /// How many are not blank, and their sum. Fewer than 2^32 halves cannot overflow.
    fn add_codes<C: Code, I: Iterator<Item = C>>(codes: I) -> (u64, i128) {
        let (mut filled, mut low, mut high) = (0, 0, 0);
        for code in codes.map(C::into) {
            filled += u64::from(code != 0);
            low += code & u64::from(u32::MAX);
            high += code >> 32;
        }
        (filled, (i128::from(high) << 32) + i128::from(low))
    }
}
