//! An order's lines nearly always lie side by side. Its first that passes a filter can then stand for it, and
//! counting orders reads no ids.

use std::ops::Range;
use std::sync::Arc;

use super::Scope;
use crate::bits::{Bucket, Place, words};
use crate::model::Result;
use crate::plan::{self, Stored};
use crate::table::{Cells, Code, Weigh, with_codes};

/// Ids that lie further apart than this are not worth a bit each.
const WIDEST_SPAN: u64 = 1 << 28;

/// For each bucket, the rows that go on with the order of the row before; `None` where an order's lines lie apart.
pub struct OrderRuns(Vec<Option<Vec<u64>>>);

impl Weigh for OrderRuns {
    fn bytes(&self) -> usize {
        self.0.iter().flatten().map(|marks| size_of_val(marks.as_slice())).sum()
    }
}

impl Scope {
    pub(super) fn order_runs(&self, rows: Stored, ids: &plan::Cells) -> Result<Arc<OrderRuns>> {
        self.cached((rows, ids), || {
            let (users, ids) = (self.row_users(rows)?, self.cells(ids)?);
            self.map_buckets(|bucket| continuing(users.bucket(bucket).places(), ids.bucket(bucket)))
                .map(OrderRuns)
        })
    }
}

fn continuing(users: &[Place], ids: &Cells) -> Option<Vec<u64>> {
    let mut seen = (ids.top() < WIDEST_SPAN).then(|| vec![0; ids.top() as usize / 64 + 1])?;
    let (mut marks, mut last, mut is_apart) =
        (vec![0; users.len().div_ceil(64)], (Place::default(), 0), false);
    with_codes!(ids.codes(), |codes| {
        for (row, (user, id)) in users.iter().zip(codes.iter().map(|code| code.index())).enumerate() {
            let goes_on = (last.0 == *user) & (last.1 == id) & (id != 0);
            marks[row / 64] |= u64::from(goes_on) << (row % 64);
            is_apart |= !goes_on & (id != 0) & words::contains(&seen, id);
            words::insert(&mut seen, id);
            last = (*user, id);
        }
    });
    (!is_apart).then_some(marks)
}

impl OrderRuns {
    /// Of the `marked` rows, only the first of each order.
    pub fn firsts(
        &self,
        bucket: Bucket,
        marked: impl FnOnce() -> (Range<usize>, Vec<u64>),
    ) -> Option<(Range<usize>, Vec<u64>)> {
        let all = self.0.get(bucket.index())?.as_ref()?;
        let ((rows, mut marks), mut carry) = (marked(), 0);
        let word = |index: usize| u128::from(all.get(rows.start / 64 + index).copied().unwrap_or(0));
        for (index, marks) in marks.iter_mut().enumerate() {
            let goes_on = ((word(index + 1) << 64 | word(index)) >> (rows.start % 64)) as u64;
            // Adding carries a bit from the row after a marked one to the end of its order.
            let after = (*marks << 1 | carry) & goes_on;
            let counted = (after.wrapping_add(goes_on) ^ goes_on | after) & goes_on;
            carry = (*marks | counted) >> 63;
            *marks &= !counted;
        }
        Some((rows, marks))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_marked_line_stands_for_its_order() {
        let ids = Vec::from_iter((0..500_i64).map(|row| row * row / 3000));
        let runs = OrderRuns(vec![continuing(&[Place(7); 500], &Cells::from_values(&ids))]);
        for (start, step) in [(0, 1), (3, 2), (70, 7), (129, 50)] {
            let mut marks = vec![0; (500_usize - start).div_ceil(64)];
            (0..500 - start).step_by(step).for_each(|at| words::insert(&mut marks, at));
            let mut expected = Vec::from_iter(words::positions(&marks));
            expected.dedup_by_key(|at| ids[start + *at]);
            let (_, firsts) = runs.firsts(Bucket(0), || (start..500, marks)).unwrap();
            assert_eq!(Vec::from_iter(words::positions(&firsts)), expected);
        }
        assert_eq!(continuing(&[Place(7); 3], &Cells::from_values(&[1, 2, 1])), None);
    }
}
