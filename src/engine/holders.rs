//! For a column of rows: who has a row with each value. Counting a crowd then reads no rows.

use std::sync::Arc;

use super::Scope;
use super::groups::{MAX_BITMAPS, add_each};
use crate::bits::{Bitmap, Bucket, Grouped, Place, Slot, UserSet, users_by_slot, words};
use crate::model::Result;
use crate::plan::{Cells, Rows};
use crate::table::Weigh;

/// With more values than this, the lists' starts would outweigh their users, unless those have many rows.
const MAX_LISTS: usize = 1 << 15;

pub struct RowHolders {
    slots: usize,
    buckets: Vec<Holders>,
}

/// One bucket's users in each slot of the column's axis.
enum Holders {
    Bitmaps(Vec<Bitmap>),
    Lists(Grouped<Place>),
}

impl Weigh for RowHolders {
    fn bytes(&self) -> usize {
        let bytes = |holders: &Holders| match holders {
            Holders::Bitmaps(bitmaps) => bitmaps.iter().map(Bitmap::bytes).sum(),
            Holders::Lists(lists) => size_of_val(lists.items.as_slice()) + self.slots * size_of::<u32>(),
        };
        self.buckets.iter().map(bytes).sum()
    }
}

impl Scope {
    /// Like [`Self::row_holders`], but `None` the first time that they come up.
    pub(crate) fn row_holders_again(&self, rows: &Rows, cells: &Cells) -> Result<Option<Arc<RowHolders>>> {
        if self.age((rows, cells))? == 0 { Ok(None) } else { self.row_holders(rows, cells) }
    }

    /// `None` where the values are too many.
    pub(crate) fn row_holders(&self, rows: &Rows, cells: &Cells) -> Result<Option<Arc<RowHolders>>> {
        let axis = self.cells_axis(cells)?;
        let row_count = || self.row_users(rows.stored).map(|users| users.all().map(|own| own.len()).sum());
        let fits =
            RowHolders::can_have(axis.len()) || axis.len() * self.snapshot.buckets() * 2 <= row_count()?;
        let make = || {
            let (rows, cells) = (self.row_picker(rows)?, self.cells(cells)?);
            RowHolders::new(self, axis.len(), |bucket| {
                let mut selection = rows.select(bucket);
                (axis.row_slots(&mut selection, cells.bucket(bucket)).0, selection.users().into_owned())
            })
        };
        fits.then(|| self.cached((rows, cells), make)).transpose()
    }
}

impl Holders {
    fn new(slots: &[Slot], users: &[Place], len: usize) -> Self {
        if len > MAX_BITMAPS {
            return Self::Lists(Grouped::of(users.iter().copied(), slots, len, Slot::index).deduplicated());
        }
        Self::Bitmaps(users_by_slot(slots, users, len).iter().map(Bitmap::new).collect())
    }
}

impl RowHolders {
    pub fn can_have(slots: usize) -> bool {
        slots <= MAX_LISTS
    }

    /// `held` gives some slots, and beside each a user of the bucket who is in it.
    pub fn new(
        scope: &Scope,
        slots: usize,
        held: impl Fn(Bucket) -> (Vec<Slot>, Vec<Place>) + Sync,
    ) -> Result<Self> {
        let holders = |bucket| {
            let (held, users) = held(bucket);
            Holders::new(&held, &users, slots)
        };
        Ok(Self { slots, buckets: scope.map_buckets(holders)? })
    }

    /// How many members each slot has.
    pub fn count(&self, scope: &Scope, members: &UserSet) -> Result<Vec<u64>> {
        let visit = |counts: &mut Vec<u64>, bucket: Bucket| {
            let members = &members.buckets()[bucket];
            match &self.buckets[bucket] {
                _ if words::is_empty(members) => {}
                Holders::Bitmaps(bitmaps) => {
                    counts
                        .iter_mut()
                        .zip(bitmaps)
                        .for_each(|(count, holders)| *count += holders.count_among(members));
                }
                Holders::Lists(lists) => {
                    let mut is_member = vec![0; lists.items.len().div_ceil(64)];
                    words::mark_members(&mut is_member, &lists.items, members);
                    for (slot, count) in counts.iter_mut().enumerate() {
                        *count += words::count_between(&is_member, lists.span(slot));
                    }
                }
            }
        };
        scope.fold_buckets(|| vec![0; self.slots], visit, |all, more| add_each(all, &more))
    }
}
