//! A table's rows, period by period. They lie in date order, so each period is one run of them.

use std::ops::Range;
use std::sync::Arc;

use super::Scope;
use super::groups::MAX_BITMAPS;
use super::holders::RowHolders;
use super::rows::RowPlan;
use super::selection::Selection;
use crate::bits::{BUCKET_WORDS, Bitmap, Words, words};
use crate::model::{Day, Filter, Result, Table};
use crate::table::{ByBucket, Key};

/// Periods that follow one another.
pub struct Periods {
    days: Arc<ByBucket>,
    /// The first day of each, and the day after the last.
    starts: Vec<Day>,
}

impl Periods {
    pub fn new(scope: &Scope, table: &Table, starts: Vec<Day>) -> Result<Self> {
        Ok(Self { days: scope.snapshot.column(table.needed_date()?)?.cells, starts })
    }

    /// For each period, where its rows lie in the selection.
    pub fn runs(&self, bucket: usize, selection: &Selection) -> Vec<Range<usize>> {
        let before = |day: &Day| selection.before(self.days.bucket(bucket).count_below(day.0.into()));
        Vec::from_iter(self.starts.iter().map(before)).windows(2).map(|ends| ends[0]..ends[1]).collect()
    }
}

/// Who is active in each period. It is kept once the same periods and rows come up again.
pub enum Active {
    Live(Periods, RowPlan),
    Kept(Arc<RowHolders>),
}

impl Active {
    pub fn new(scope: &Scope, table: &Table, filter: &Filter, starts: Vec<Day>) -> Result<Self> {
        let key = Key::of((scope.snapshot.revision(table), scope.as_of, filter, &starts));
        let slots = starts.len().saturating_sub(1);
        let live = || Ok(Self::Live(Periods::new(scope, table, starts)?, scope.rows(table, filter)?));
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
            Ok(RowHolders { slots, buckets })
        });
        kept.map(Self::Kept)
    }

    /// Visits each period in order, with the bucket's users who are active in it.
    pub fn for_each(&self, bucket: usize, mut visit: impl FnMut(usize, &Words)) {
        match self {
            Self::Live(periods, rows) => {
                let selection = rows.select(bucket);
                let users = selection.users();
                for (period, run) in periods.runs(bucket, &selection).into_iter().enumerate() {
                    visit(period, &owners(&users[run]));
                }
            }
            Self::Kept(holders) => {
                for (period, holders) in holders.buckets[bucket].iter().enumerate() {
                    let mut users = [0; BUCKET_WORDS];
                    holders.add_to(&mut users);
                    visit(period, &users);
                }
            }
        }
    }
}

fn owners(users: &[u16]) -> Words {
    let mut owners = [0; BUCKET_WORDS];
    users.iter().for_each(|user| words::insert(&mut owners, usize::from(*user)));
    owners
}
