//! A table's rows, period by period. They lie in date order, so each period is one run of them.

use std::ops::Range;
use std::sync::Arc;

use super::Scope;
use super::groups::MAX_BITMAPS;
use super::rows::RowPicker;
use super::selection::Selection;
use crate::bits::{Bitmap, Bucket, Words, words};
use crate::model::{Day, Result};
use crate::plan::{Cells, Rows};
use crate::table::{ByBucket, Weigh};

/// Periods that follow one another.
pub struct Periods {
    days: Arc<ByBucket>,
    /// The first day of each, and the day after the last.
    starts: Vec<Day>,
}

impl Periods {
    /// `date` is the table's own.
    pub fn new(scope: &Scope, date: &Cells, starts: Vec<Day>) -> Result<Self> {
        Ok(Self { days: scope.cells(date)?, starts })
    }

    /// For each period, where its rows lie in the selection.
    pub fn runs(&self, bucket: Bucket, selection: &Selection) -> Vec<Range<usize>> {
        let firsts = self.starts.iter().map(|day| self.days.bucket(bucket).count_below(day.0.into()));
        selection.before(firsts).windows(2).map(|ends| ends[0]..ends[1]).collect()
    }
}

/// Who is active in each period. It is kept once the same periods and rows come up again.
pub enum Active {
    Live(Periods, RowPicker),
    Kept(Arc<Kept>),
}

/// For each bucket, a bitmap for each period.
pub struct Kept(Vec<Vec<Bitmap>>);

impl Weigh for Kept {
    fn bytes(&self) -> usize {
        self.0.iter().flatten().map(Bitmap::bytes).sum()
    }
}

impl Active {
    pub fn new(scope: &Scope, rows: &Rows, date: &Cells, starts: Vec<Day>) -> Result<Self> {
        let key = (rows, date, &starts);
        let slots = starts.len().saturating_sub(1);
        let live = || Ok(Self::Live(Periods::new(scope, date, starts.clone())?, scope.row_picker(rows)?));
        if slots > MAX_BITMAPS || scope.age(key)? == 0 {
            return live();
        }
        let kept = scope.cached(key, || {
            let live = live()?;
            let buckets = scope.map_buckets(|bucket| {
                let mut bitmaps = Vec::with_capacity(slots);
                live.for_each(bucket, |_, users| bitmaps.push(Bitmap::new(users)));
                bitmaps
            })?;
            Ok(Kept(buckets))
        });
        kept.map(Self::Kept)
    }

    /// Visits each period in order, with the bucket's users who are active in it.
    pub fn for_each(&self, bucket: Bucket, mut visit: impl FnMut(usize, &Words)) {
        match self {
            Self::Live(periods, rows) => {
                let selection = rows.select(bucket);
                let users = selection.users();
                for (period, run) in periods.runs(bucket, &selection).into_iter().enumerate() {
                    visit(period, &words::of_places(&users[run]));
                }
            }
            Self::Kept(kept) => {
                for (period, active) in kept.0[bucket].iter().enumerate() {
                    visit(period, &active.words());
                }
            }
        }
    }
}
