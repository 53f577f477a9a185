//! For a column of rows with few values: who has a row with each. Counting a crowd then reads no rows.

use std::sync::Arc;

use super::Scope;
use super::groups::add_each;
use crate::bits::{BUCKET_WORDS, Bitmap, UserSet, words};
use crate::model::{ColumnId, Filter, Result, Table};
use crate::table::{Key, Weigh};

pub struct RowHolders {
    pub(super) slots: usize,
    /// For each bucket, a bitmap for each slot of the column's axis, or for each period.
    pub(super) buckets: Vec<Vec<Bitmap>>,
}

impl Weigh for RowHolders {
    fn bytes(&self) -> usize {
        self.buckets.iter().flatten().map(Bitmap::bytes).sum()
    }
}

impl Scope {
    pub(in crate::query) fn row_holders(
        &self,
        table: &Table,
        column: ColumnId,
        filter: &Filter,
    ) -> Result<Arc<RowHolders>> {
        self.cached(Key::of((self.snapshot.revision(table), self.as_of, column, filter)), || {
            let (rows, axis, cells) =
                (self.rows(table, filter)?, self.column_axis(column)?, self.snapshot.column(column)?.cells);
            let buckets = self.map_buckets(|bucket| {
                let (mut selection, mut holders) = (rows.select(bucket), vec![[0; BUCKET_WORDS]; axis.len()]);
                let (slots, _) = axis.row_slots(&mut selection, cells.bucket(bucket));
                for (slot, user) in slots.iter().zip(&*selection.users()) {
                    words::insert(&mut holders[*slot as usize], usize::from(*user));
                }
                holders.iter().map(Bitmap::new).collect()
            })?;
            Ok(RowHolders { slots: axis.len(), buckets })
        })
    }
}

impl RowHolders {
    /// How many members each slot has.
    pub fn count(&self, scope: &Scope, members: &UserSet) -> Result<Vec<u64>> {
        let visit = |counts: &mut Vec<u64>, bucket: usize| {
            let pairs = counts.iter_mut().zip(&self.buckets[bucket]);
            pairs.for_each(|(count, holders)| *count += holders.count_among(&members.buckets()[bucket]));
        };
        scope.fold_buckets(|| vec![0; self.slots], visit, |all, more| add_each(all, &more))
    }
}
