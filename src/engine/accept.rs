//! Turns a test into the cells that pass it. After this, texts and dates are just numbers.

use std::ops::{Range, RangeBounds, RangeInclusive};

use rayon::prelude::*;

use super::Scope;
use super::like::Pattern;
use super::spellings::HasSpellings;
use crate::bits::{UserSet, words};
use crate::model::limits::MAX_SCALE;
use crate::model::{Decimal, Result, ValueType, split_tags};
use crate::plan::{Formula, Passed, Passing, TextTest};
use crate::table::{BLANK, Cells};

/// Up to this many ranges, a vector pass for each beats one look-up per cell.
const FEW_RANGES: usize = 4;
const MAX_TABLE: i128 = 1 << 26;

pub struct Accept {
    pub blank: bool,
    /// Sorted, apart, and none empty.
    pub ranges: Vec<RangeInclusive<i128>>,
    /// For many ranges: a bit for each value from the first on.
    table: Vec<u64>,
}

impl Accept {
    pub fn new(blank: bool, ranges: impl IntoIterator<Item = RangeInclusive<i128>>) -> Self {
        let mut sorted: Vec<_> = ranges.into_iter().filter(|range| !range.is_empty()).collect();
        sorted.sort_unstable_by_key(|range| *range.start());
        sorted.dedup_by(|next, kept| {
            let touches = *next.start() <= kept.end() + 1;
            if touches {
                *kept = *kept.start()..=*kept.end().max(next.end());
            }
            touches
        });
        let mut table = Vec::new();
        if let [first, .., last] = sorted.as_slice()
            && sorted.len() > FEW_RANGES
            && last.end() - first.start() < MAX_TABLE
        {
            table.resize((last.end() - first.start()) as usize / 64 + 1, 0);
            let values = sorted.iter().cloned().flatten();
            values.for_each(|value| words::insert(&mut table, (value - first.start()) as usize));
        }
        Self { blank, ranges: sorted, table }
    }

    pub fn within(range: RangeInclusive<i128>) -> Self {
        Self::new(false, [range])
    }

    /// The ranges, where they are few enough to take one at a time.
    pub fn few_ranges(&self) -> Option<&[RangeInclusive<i128>]> {
        Some(self.ranges.as_slice()).filter(|ranges| ranges.len() <= FEW_RANGES)
    }

    #[inline]
    pub fn contains(&self, value: i128) -> bool {
        if self.table.is_empty() {
            let next = self.ranges.partition_point(|range| *range.end() < value);
            return self.ranges.get(next).is_some_and(|range| range.contains(&value));
        }
        let offset = value.wrapping_sub(*self.ranges[0].start()) as u128;
        offset < self.table.len() as u128 * 64 && words::contains(&self.table, offset as usize)
    }

    /// Sets the bit, counted from the first of `rows`, of each that passes.
    pub fn mark(&self, cells: &Cells, rows: Range<usize>, words: &mut [u64]) {
        match self.few_ranges().filter(|_| !self.blank) {
            Some(ranges) => ranges.iter().for_each(|range| cells.mark(rows.clone(), range, words)),
            None => cells.mark_where(
                rows,
                |cell| if cell == BLANK { self.blank } else { self.contains(cell.into()) },
                words,
            ),
        }
    }
}

impl Scope {
    pub(crate) fn accept<Input: HasSpellings>(
        &self,
        passing: &Passing,
        of: &Formula<Input>,
    ) -> Result<Accept> {
        let value_type = of.value_type;
        let test = match &passing.values {
            Passed::Ranges(ranges) if value_type.is_number() => {
                let units = |millionths: &i128| Decimal::new(*millionths, MAX_SCALE);
                let scale = value_type.scale();
                let own = ranges.iter().map(|range| {
                    units(range.start()).ceil_units(scale)..=units(range.end()).floor_units(scale)
                });
                return Ok(Accept::new(passing.blank, own));
            }
            Passed::Ranges(days) => return Ok(Accept::new(passing.blank, days.iter().cloned())),
            Passed::Text(TextTest::OneOf(none)) if none.is_empty() => {
                return Ok(Accept::new(passing.blank, []));
            }
            Passed::Text(test) => test,
        };
        let (passes, texts) = (text_test(test), self.snapshot.texts(&self.spellings(of)?)?);
        let places = texts.par_iter().positions(|text| match value_type {
            ValueType::Tags => split_tags(text).any(|tag| passes(&value_type.form_of(tag))),
            _ => passes(&value_type.form_of(text)),
        });
        Ok(Accept::new(passing.blank, places.map(|place| place as i128..=place as i128).collect::<Vec<_>>()))
    }

    /// The users, in everyone or not, whose uid passes.
    pub(super) fn uids_passing(&self, passing: &Passing) -> Result<UserSet> {
        match &passing.values {
            Passed::Text(test) => self.uids_where(&text_test(test)),
            Passed::Ranges(_) => Ok(UserSet::empty(self.snapshot.buckets())),
        }
    }

    pub(crate) fn uids_where(&self, passes: &(dyn Fn(&str) -> bool + Sync)) -> Result<UserSet> {
        UserSet::build(self.snapshot.buckets(), |bucket, words| {
            self.progress.check()?;
            let uids = self.snapshot.chunk(&self.snapshot.manifest.uids, bucket.index())?;
            let places = uids.iter().enumerate().filter(|(_, uid)| passes(uid));
            places.for_each(|(place, _)| words::insert(words, place));
            Ok(())
        })
    }
}

fn text_test(test: &TextTest) -> Box<dyn Fn(&str) -> bool + Sync + '_> {
    match test {
        TextTest::OneOf(values) if let [only] = &values[..] => Box::new(move |text| text == only),
        TextTest::OneOf(values) => {
            let values = foldhash::HashSet::from_iter(values.iter().map(String::as_str));
            Box::new(move |text| values.contains(text))
        }
        TextTest::Within(low, high) => {
            let bounds = (low.as_ref().map(String::as_str), high.as_ref().map(String::as_str));
            Box::new(move |text| RangeBounds::<str>::contains(&bounds, text))
        }
        TextTest::Like(pattern) => {
            let pattern = Pattern::new(pattern);
            Box::new(move |text| pattern.matches(text))
        }
    }
}
