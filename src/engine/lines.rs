//! A table's rows user by user, each with its value of one column. They are kept, so that the next crowd,
//! or the buyers of the next product, read only their own.

use std::sync::Arc;

use super::Scope;
use crate::bits::{BUCKET_SIZE, Bucket, Grouped, Place, Slot, UserSet, words};
use crate::model::Result;
use crate::plan::{Cells, Rows};
use crate::table::{self, Weigh};

#[derive(Clone, Copy, Default)]
pub struct Line {
    /// In the column's axis. A row with several tags is a line for each.
    pub slot: Slot,
    /// In its bucket.
    pub row: u32,
}

/// For each bucket, each user's lines in time order.
pub struct Lines(Vec<Grouped<Line>>);

impl Weigh for Lines {
    fn bytes(&self) -> usize {
        self.0.iter().map(|lines| size_of_val(lines.items.as_slice()) + BUCKET_SIZE * size_of::<u32>()).sum()
    }
}

impl Weigh for Vec<table::Cells> {
    fn bytes(&self) -> usize {
        self.iter().map(|cells| cells.as_bytes().len()).sum()
    }
}

impl Scope {
    pub(crate) fn lines(&self, rows: &Rows, cells: &Cells) -> Result<Arc<Lines>> {
        self.cached((rows, cells), || {
            let (rows, axis, cells) = (self.row_picker(rows)?, self.cells_axis(cells)?, self.cells(cells)?);
            let of_bucket = |bucket| {
                let mut selection = rows.select(bucket);
                let (slots, _) = axis.row_slots(&mut selection, cells.bucket(bucket));
                let lines =
                    slots.into_iter().zip(selection.rows()).map(|(slot, row)| Line { slot, row: row as u32 });
                Grouped::of(lines, &selection.users(), BUCKET_SIZE, Place::index)
            };
            self.map_buckets(of_bucket).map(Lines)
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
            let rows = |bucket: Bucket| Vec::from_iter(lines.0[bucket].items.iter().map(|line| line.row));
            self.map_buckets(|bucket| other.bucket(bucket).gather(&rows(bucket)))
        })
    }
}

impl Lines {
    /// Visits each member of a bucket who has lines, by their place.
    #[inline]
    pub fn for_each(&self, bucket: Bucket, members: &UserSet, mut visit: impl FnMut(Place, &[Line])) {
        self.for_each_with(bucket, members, &self.0[bucket].items, |place, lines, _| visit(place, lines));
    }

    /// The same, with their part of something that has an item for each line.
    #[inline]
    pub fn for_each_with<T>(
        &self,
        bucket: Bucket,
        members: &UserSet,
        beside: &[T],
        mut visit: impl FnMut(Place, &[Line], &[T]),
    ) {
        let lines = &self.0[bucket];
        words::for_each(&members.buckets()[bucket], |place| {
            let own = lines.span(place);
            if !own.is_empty() {
                visit(Place::at(place), &lines.items[own.clone()], &beside[own]);
            }
        });
    }
}

/// Counts users who come one after the other, each of them once.
#[derive(Clone, Copy, Default)]
pub struct Heads {
    pub count: u32,
    /// The latest user's id, plus one.
    latest: u32,
}

impl Heads {
    /// Returns whether the user is new to it.
    #[inline(always)]
    pub fn add(&mut self, bucket: Bucket, place: Place) -> bool {
        let user = bucket.user(place).0 + 1;
        let is_new = std::mem::replace(&mut self.latest, user) != user;
        self.count += u32::from(is_new);
        is_new
    }
}
