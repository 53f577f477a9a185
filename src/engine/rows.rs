//! Selects a table's rows: a date range by binary search, and the rest of a filter by masks.

use std::ops::{Range, RangeInclusive};
use std::sync::{Arc, OnceLock};

use super::Scope;
use super::accept::Accept;
use super::selection::Selection;
use crate::bits::{Bucket, Place, UserSet, Words, words};
use crate::model::{Join, Logic, Result};
use crate::plan::{Check, OfRow, Rows, Stored, Users};
use crate::table::ByBucket;

/// A crowd's and its baseline's, with and without a range of dates.
const RECENT_CROWD_ROWS: usize = 4;

enum Leaf {
    Cells(Arc<ByBucket>, Accept),
    /// The users who pass, and whether a row without one does.
    Users(Arc<UserSet>, bool),
}

pub struct RowPicker {
    users: Arc<ByBucket>,
    /// The date column, the first day if undated rows are out too, and the last day.
    days: Option<(Arc<ByBucket>, Option<i128>, i128)>,
    rest: Logic<Leaf>,
    crowd: Option<Arc<CrowdRows>>,
}

/// Which of the rows that pass a filter are a crowd's. The first question to reach a bucket works it out.
struct CrowdRows {
    members: Arc<UserSet>,
    masks: Vec<OnceLock<Vec<u64>>>,
}

impl Scope {
    pub(crate) fn row_picker(&self, rows: &Rows) -> Result<RowPicker> {
        let days = rows.days.as_ref().map(|days| Ok((self.cells(&days.date)?, days.first, days.last)));
        let rest = rows.rest.try_map(&mut |check| self.row_leaf(rows.stored, check).map(Logic::Leaf))?;
        Ok(RowPicker { users: self.row_users(rows.stored)?, days: days.transpose()?, rest, crowd: None })
    }

    /// Those of the rows that are a crowd's.
    pub(crate) fn rows_among(&self, rows: &Rows, crowd: &Users) -> Result<RowPicker> {
        let make = || {
            let masks = vec![OnceLock::new(); self.snapshot.buckets()];
            Ok(CrowdRows { members: self.users(crowd)?, masks })
        };
        let crowd = (!crowd.rule.is_true()).then(|| {
            self.snapshot.cache().get_or_make_briefly(self.key((rows, crowd)), RECENT_CROWD_ROWS, make)
        });
        Ok(RowPicker { crowd: crowd.transpose()?, ..self.row_picker(rows)? })
    }

    /// The users who have one of these rows.
    pub(crate) fn owners(&self, rows: &RowPicker) -> Result<UserSet> {
        self.build_set(|bucket, words| *words = words::of_places(&rows.select(bucket).users()))
    }

    fn row_leaf(&self, rows: Stored, check: &Check<OfRow>) -> Result<Leaf> {
        Ok(match check {
            Check::Passes(cells, passing) => Leaf::Cells(self.cells(cells)?, self.accept(passing, cells)?),
            Check::Versus(..) => Leaf::Cells(self.cells(&rows.marks(check))?, Accept::within(1..=1)),
            Check::In(set) => Leaf::Users(self.set(set)?, set.holds_rows_without_uid()),
        })
    }
}

impl RowPicker {
    pub fn select(&self, bucket: Bucket) -> Selection<'_> {
        let range = self.dated(bucket);
        let marks = match self.crowd.as_deref() {
            Some(CrowdRows { members, masks }) => {
                let make = || self.among(&members.buckets()[bucket], bucket, &range);
                Some(masks[bucket].get_or_init(make).into())
            }
            None => (!self.rest.is_true()).then(|| self.passing(bucket, &range).into()),
        };
        Selection::new(self.users(bucket), range, marks)
    }

    /// Drops its range of dates, though not that rows must have one.
    pub fn take_any_date(&mut self) {
        if let Some((_, first, last)) = &mut self.days {
            (*first, *last) = (Some(i64::MIN.into()), i64::MAX.into());
        }
    }

    /// Of all the bucket's rows.
    pub fn users(&self, bucket: Bucket) -> &[Place] {
        self.users.bucket(bucket).places()
    }

    /// A run of anyone's rows, with a bit set for each that passes; only on some `days`, where they are given.
    pub fn marked(&self, bucket: Bucket, days: Option<RangeInclusive<i128>>) -> (Range<usize>, Vec<u64>) {
        let mut range = self.dated(bucket);
        if let Some(((dates, ..), days)) = self.days.as_ref().zip(days) {
            let [start, end] =
                [*days.start(), days.end() + 1].map(|day| dates.bucket(bucket).count_below(day));
            range = start.clamp(range.start, range.end)..end.clamp(range.start, range.end);
        }
        (range.clone(), self.passing(bucket, &range))
    }

    /// The rows that lie in its range of dates.
    pub fn dated(&self, bucket: Bucket) -> Range<usize> {
        self.days.as_ref().map_or(0..self.users.bucket(bucket).len(), |(days, first, last)| {
            let days = days.bucket(bucket);
            let start = first.map_or(0, |first| days.count_below(first));
            start..days.count_below(last + 1).max(start)
        })
    }

    /// A bit for each of some rows, set where it passes all but the dates.
    pub fn passing(&self, bucket: Bucket, range: &Range<usize>) -> Vec<u64> {
        let mut mask = self.mask(&self.rest, bucket, range);
        words::truncate(&mut mask, range.len());
        mask
    }

    fn among(&self, members: &Words, bucket: Bucket, range: &Range<usize>) -> Vec<u64> {
        let (mut mask, users) = (self.passing(bucket, range), &self.users(bucket)[range.clone()]);
        if words::count(&mask) < range.len() as u64 / 4 {
            words::retain(&mut mask, |row| words::contains(members, users[row]));
        } else {
            let mut own = vec![0; mask.len()];
            words::mark_members(&mut own, users, members);
            words::combine(&mut mask, Join::All, &own);
        }
        mask
    }

    fn mask(&self, filter: &Logic<Leaf>, bucket: Bucket, rows: &Range<usize>) -> Vec<u64> {
        let mut mask = vec![0; rows.len().div_ceil(64)];
        match filter {
            Logic::Leaf(Leaf::Cells(cells, accept)) => {
                accept.mark(cells.bucket(bucket), rows.clone(), &mut mask)
            }
            Logic::Leaf(Leaf::Users(passing, blank)) => match passing.bucket(bucket) {
                Some(passing) => {
                    words::mark_members(&mut mask, &self.users.bucket(bucket).places()[rows.clone()], passing)
                }
                None => mask.fill(if *blank { u64::MAX } else { 0 }),
            },
            Logic::Not(inner) => {
                mask = self.mask(inner, bucket, rows).into_iter().map(|word| !word).collect()
            }
            Logic::Off(_) => mask.fill(u64::MAX),
            Logic::Group(join, parts) => {
                mask.fill(if *join == Join::All { u64::MAX } else { 0 });
                for (number, part) in parts.iter().enumerate() {
                    match part
                        .as_cells_test()
                        .filter(|_| *join == Join::All && number > 0 && is_sparse(&mask))
                    {
                        Some((cells, accept, passes)) => {
                            let cells = cells.bucket(bucket);
                            words::truncate(&mut mask, rows.len());
                            words::retain(&mut mask, |row| {
                                accept.holds(cells.get(rows.start + row)) == passes
                            });
                        }
                        None => words::combine(&mut mask, *join, &self.mask(part, bucket, rows)),
                    }
                }
            }
        }
        mask
    }
}

/// With this few rows left, looking at each beats a pass over all.
fn is_sparse(mask: &[u64]) -> bool {
    words::count(mask) < mask.len() as u64 / 2
}

impl Logic<Leaf> {
    /// The cells, the test, and whether they are to pass it.
    fn as_cells_test(&self) -> Option<(&ByBucket, &Accept, bool)> {
        match self {
            Self::Leaf(Leaf::Cells(cells, accept)) => Some((cells, accept, true)),
            Self::Not(inner) => inner.as_cells_test().map(|(cells, accept, passes)| (cells, accept, !passes)),
            _ => None,
        }
    }
}
