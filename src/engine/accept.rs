//! Turns a test into the cells that pass it. After this, texts and dates are just numbers.

use std::borrow::Cow;
use std::ops::{Range, RangeInclusive};

use rayon::prelude::*;

use super::Scope;
use super::like::Pattern;
use crate::bits::{UserSet, words};
use crate::model::ranges::{counted_back, not_a_date};
use crate::model::{Comparison, Day, Dictionary, Result, Test, Value, ValueType, fold_case, split_tags};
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

    /// From a test on the days since a date, to the test on that date.
    pub fn counted_back_from(self, as_of: Day) -> Self {
        Self::new(self.blank, self.ranges.iter().map(|range| counted_back(range, as_of)))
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
    pub(crate) fn accept(
        &self,
        test: &Test,
        value_type: ValueType,
        spellings: &Dictionary,
    ) -> Result<Accept> {
        if *test == Test::Blank {
            return Ok(Accept::new(true, []));
        }
        if !value_type.is_text() {
            return Ok(Accept::new(false, test.ranges(value_type, self.as_of)?));
        }
        let keep_case = value_type == ValueType::Text { keep_case: true };
        let form = |text| if keep_case { Cow::Borrowed(text) } else { fold_case(text) };
        let passes =
            text_test(test, |text| if keep_case { text.to_owned() } else { fold_case(text).into_owned() })?;
        let texts = self.snapshot.texts(spellings)?;
        let passing = texts.par_iter().positions(|text| match value_type {
            ValueType::Tags => split_tags(text).any(|tag| passes(&form(tag))),
            _ => passes(&form(text)),
        });
        Ok(Accept::new(false, passing.map(|place| place as i128..=place as i128).collect::<Vec<_>>()))
    }

    /// The users, in everyone or not, whose uid passes.
    pub(crate) fn uids_passing(&self, test: &Test) -> Result<UserSet> {
        self.uids_where(&text_test(test, |constant| test.as_uid(constant))?)
    }

    pub(crate) fn uids_where(&self, passes: &(dyn Fn(&str) -> bool + Sync)) -> Result<UserSet> {
        UserSet::build(self.snapshot.buckets(), |bucket, words| {
            self.progress.check()?;
            let uids = self.snapshot.chunk(&self.snapshot.manifest.uids, bucket)?;
            let places = uids.iter().enumerate().filter(|(_, uid)| passes(uid));
            places.for_each(|(place, _)| words::insert(words, place));
            Ok(())
        })
    }
}

type TextTest = Box<dyn Fn(&str) -> bool + Sync>;

/// A test on texts that have been put in the same `form` as it gives the constants.
fn text_test(test: &Test, form: impl Fn(&str) -> String) -> Result<TextTest> {
    test.check_for_text()?;
    let constant = |value: &Value| form(value.to_string().trim());
    Ok(match test {
        Test::Compare(comparison, value) => {
            let (comparison, value) = (*comparison, constant(value));
            Box::new(move |text| match comparison {
                Comparison::Equal => *text == *value,
                Comparison::Less => *text < *value,
                Comparison::AtMost => *text <= *value,
                Comparison::Greater => *text > *value,
                Comparison::AtLeast => *text >= *value,
            })
        }
        Test::Between(low, high) => {
            let (low, high) = (constant(low), constant(high));
            Box::new(move |text| *low <= *text && *text <= *high)
        }
        Test::InBin { above, up_to } => {
            let (above, up_to) = (above.as_ref().map(constant), up_to.as_ref().map(constant));
            Box::new(move |text| {
                above.as_deref() < Some(text) && up_to.as_deref().is_none_or(|up_to| text <= up_to)
            })
        }
        Test::In(values) => {
            let values: foldhash::HashSet<String> = values.iter().map(constant).collect();
            Box::new(move |text| values.contains(text))
        }
        Test::Like(pattern) => {
            let pattern = Pattern::new(&form(pattern));
            Box::new(move |text| pattern.matches(text))
        }
        Test::Blank => Box::new(|_| false),
        Test::InPeriod(..) => return Err(not_a_date()),
    })
}
