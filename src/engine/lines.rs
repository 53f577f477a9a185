//! A table's rows user by user, each with its value of one column. They are kept, so that the next crowd,
//! or the buyers of the next product, read only their own.

use std::ops::Range;
use std::sync::Arc;

use super::Scope;
use super::selection::Selection;
use crate::bits::{BUCKET_SIZE, Bucket, Grouped, Picks, Place, Slot, Words, words};
use crate::model::Result;
use crate::plan::{Cells, Rows};
use crate::table::{self, Code, Codes, Weigh, with_codes};

/// One bucket's rows, each user's in time order. A row with several tags is a line for each.
pub struct Lines {
    /// Where each user's begin, and where the last end.
    starts: Vec<u32>,
    /// A [`Line`] for each.
    pub codes: Codes,
}

/// Twice its slot in the column's axis, plus one where it is its user's first line in that slot.
#[derive(Clone, Copy)]
pub struct Line(pub usize);

impl Line {
    pub fn first_in(slot: Slot) -> Self {
        Self(slot.index() * 2 + 1)
    }

    pub fn slot(self) -> Slot {
        Slot(self.0 as u32 / 2)
    }

    pub fn is_first(self) -> bool {
        self.0 % 2 == 1
    }
}

impl Weigh for Vec<Lines> {
    fn bytes(&self) -> usize {
        self.iter().map(|lines| size_of_val(&*lines.starts) + lines.codes.bytes()).sum()
    }
}

impl Weigh for Vec<table::Cells> {
    fn bytes(&self) -> usize {
        self.iter().map(|cells| cells.as_bytes().len()).sum()
    }
}

impl Scope {
    pub(crate) fn lines(&self, rows: &Rows, cells: &Cells) -> Result<Arc<Vec<Lines>>> {
        self.cached((rows, cells), || {
            let len = self.cells_axis(cells)?.len();
            self.map_lines(rows, cells, |_, selection, slots| Lines::new(&selection.users(), &slots, len))
        })
    }

    /// For each bucket, the cell of `other` on each of those lines, so that reading them jumps nowhere.
    pub(crate) fn beside_lines(
        &self,
        rows: &Rows,
        cells: &Cells,
        other: &Cells,
    ) -> Result<Arc<Vec<table::Cells>>> {
        self.cached((rows, cells, other), || {
            let (lines, other) = (self.lines(rows, cells)?, self.cells(other)?);
            self.map_lines(rows, cells, |bucket, selection, _| {
                let (taken, users) = (selection.take(other.bucket(bucket)), selection.users());
                let codes = with_codes!(taken.cells.codes(), |codes| {
                    let codes = codes[taken.rows.clone()].iter().copied();
                    Code::wrap(Grouped::at(lines[bucket].starts.clone(), codes, &users, Place::index).items)
                });
                taken.cells.reordered(codes)
            })
        })
    }

    /// `make` gets a bucket's lines in the order of their rows, and the slot of each.
    fn map_lines<T: Send>(
        &self,
        rows: &Rows,
        cells: &Cells,
        make: impl Fn(Bucket, &Selection, Vec<Slot>) -> T + Sync,
    ) -> Result<Vec<T>> {
        let (rows, axis, cells) = (self.row_picker(rows)?, self.cells_axis(cells)?, self.cells(cells)?);
        self.map_buckets(|bucket| {
            let mut selection = rows.select(bucket);
            let (slots, _) = axis.row_slots(&mut selection, cells.bucket(bucket));
            make(bucket, &selection, slots)
        })
    }
}

impl Lines {
    fn new(users: &[Place], slots: &[Slot], len: usize) -> Self {
        let lines =
            Grouped::of(slots.iter().copied().zip(users.iter().copied()), users, BUCKET_SIZE, Place::index);
        let (mut last_user, mut codes) =
            (vec![u32::MAX; len], Codes::with_capacity(2 * len as u64, users.len()));
        let mut line = |&(slot, user): &(Slot, Place)| {
            2 * u64::from(slot.0)
                + u64::from(std::mem::replace(&mut last_user[slot], user.0.into()) != u32::from(user.0))
        };
        fn fill<C: Code>(codes: &mut Vec<C>, lines: impl Iterator<Item = u64>) {
            codes.extend(lines.map(C::truncate));
        }
        with_codes!(&mut codes, |codes| fill(codes, lines.items.iter().map(&mut line)));
        Self { starts: lines.into_starts(), codes }
    }

    pub fn len(&self) -> usize {
        self.starts[BUCKET_SIZE] as usize
    }

    /// Each member who has lines, and where those lie.
    pub fn spans(&self, members: &Words) -> Vec<(Place, Range<usize>)> {
        let span =
            |user: &Place| (*user, self.starts[*user] as usize..self.starts[user.index() + 1] as usize);
        let mut spans = Vec::from_iter(words::places(members, &mut Vec::new()).iter().map(span));
        spans.retain(|(_, lines)| !lines.is_empty());
        spans
    }

    /// The lines of some members.
    pub fn picks(&self, members: &Words) -> Picks<'static> {
        let mut carry = 0;
        let turns = Vec::from_iter(
            members
                .iter()
                .chain([&0])
                .map(|word| word ^ (word << 1 | std::mem::replace(&mut carry, word >> 63))),
        );
        let mut marks = vec![0; self.len() / 64 + 1];
        for start in Picks::marked(turns).of(&self.starts) {
            marks[start as usize / 64] ^= 1 << (start % 64);
        }
        words::fill_between(&mut marks);
        Picks::marked(marks)
    }
}
