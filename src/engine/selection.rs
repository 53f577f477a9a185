//! The rows that a question goes by, within one bucket.

use std::borrow::Cow;
use std::ops::Range;

use crate::bits::{Picks, Place, gathered, kernel};
use crate::table::{Cells, Code, with_codes};

/// Some rows of one bucket, in order. Kernels get them as plain slices.
pub struct Selection<'a> {
    users: &'a [Place],
    range: Range<usize>,
    /// Within the range, once rows have been left out of it, or repeated.
    picks: Option<Picks<'a>>,
}

/// A column's cells on the selected rows: `rows` of `cells`.
pub struct Taken<'a> {
    pub cells: Cow<'a, Cells>,
    pub rows: Range<usize>,
}

impl<'a> Selection<'a> {
    /// `marks` has a bit for each row of the range, and none set beyond.
    pub(super) fn new(users: &'a [Place], range: Range<usize>, marks: Option<Cow<'a, [u64]>>) -> Self {
        Self { users, picks: marks.map(Picks::marked).filter(|picks| picks.len() < range.len()), range }
    }

    pub fn len(&self) -> usize {
        self.picks.as_ref().map_or(self.range.len(), Picks::len)
    }

    pub fn contains(&self, row: usize) -> bool {
        let is_picked =
            |picks: &Picks| picks.positions().binary_search(&((row - self.range.start) as u32)).is_ok();
        self.range.contains(&row) && self.picks.as_ref().is_none_or(is_picked)
    }

    pub fn users(&self) -> Cow<'a, [Place]> {
        let users = &self.users[self.range.clone()];
        self.picks.as_ref().map_or(users.into(), |picks| picks.of(users).into())
    }

    /// The selected rows of the bucket, one by one.
    pub fn rows(&self) -> impl Iterator<Item = usize> {
        let range = if self.picks.is_none() { self.range.clone() } else { 0..0 };
        range.chain(self.picks.iter().flat_map(Picks::positions).map(|at| self.range.start + *at as usize))
    }

    pub fn take<'c>(&self, cells: &'c Cells) -> Taken<'c> {
        match &self.picks {
            None => Taken { cells: Cow::Borrowed(cells), rows: self.range.clone() },
            Some(picks) => cells.picked(self.range.clone(), picks).into(),
        }
    }

    /// A column's cells on the selected rows.
    pub fn values(&self, cells: &Cells) -> Vec<i64> {
        let (Taken { cells, rows }, base) = (self.take(cells), cells.base());
        with_codes!(cells.codes(), |codes| codes[rows].iter().map(|code| code.cell(base)).collect())
    }

    /// How many of the selected rows lie before each of some rising rows of the bucket.
    pub fn before(&self, rows: impl Iterator<Item = usize>) -> Vec<usize> {
        let within = rows.map(|row| row.clamp(self.range.start, self.range.end) - self.range.start);
        match &self.picks {
            None => within.collect(),
            Some(picks) => picks.before_each(within),
        }
    }

    /// Goes on with the rows at these places in the selection, which may repeat.
    pub fn pick(&mut self, indexes: Vec<u32>) {
        let among = self.picks.as_ref().map(|picks| gathered(picks.positions(), &indexes));
        self.picks = Some(Picks::listed(among.unwrap_or(indexes)));
    }
}

impl From<Cells> for Taken<'_> {
    fn from(cells: Cells) -> Self {
        Self { rows: 0..cells.len(), cells: Cow::Owned(cells) }
    }
}

impl Taken<'_> {
    /// Of a run of the selected rows.
    pub fn sum(&self, run: Range<usize>) -> i128 {
        let (filled, codes) =
            with_codes!(self.cells.codes(), |codes| add_codes(&codes[self.rows.clone()][run]));
        i128::from(filled) * i128::from(self.cells.base()) + codes
    }
}

kernel! {
    /// How many are not blank, and their sum. Fewer than 2^32 halves cannot overflow.
    fn add_codes<C: Code>(codes: &[C]) -> (u64, i128) {
        let (mut filled, mut low, mut high) = (0, 0, 0);
        for code in codes.iter().copied().map(C::into) {
            filled += u64::from(code != 0);
            low += code & u64::from(u32::MAX);
            high += code >> 32;
        }
        (filled, (i128::from(high) << 32) + i128::from(low))
    }
}
