//! Turns a test into the cells that pass it. After this, texts and dates are just numbers.

use std::ops::{Range, RangeBounds, RangeInclusive};
use std::sync::Arc;

use rayon::prelude::*;

use super::Scope;
use super::like::Pattern;
use super::spellings::HasSpellings;
use crate::bits::{BUCKET_WORDS, UserSet, words};
use crate::model::limits::MAX_SCALE;
use crate::model::{Decimal, Result, ValueType, split_tags};
use crate::plan::{Formula, Passed, Passing, TextTest};
use crate::table::{BLANK, Cells, Spellings, TextChunk, Texts};

/// Up to this many ranges, a vector pass for each beats one look-up per cell.
const FEW_RANGES: usize = 4;
const MAX_TABLE: i128 = 1 << 26;

pub struct Accept {
    pub blank: bool,
    /// Sorted, apart, and none empty.
    ranges: Vec<RangeInclusive<i128>>,
    /// For many ranges, and in their stead: a bit for each value from `first` on.
    table: Vec<u64>,
    first: i128,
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
        Self { blank, first: sorted.first().map_or(0, |first| *first.start()), ranges: sorted, table }
    }

    /// The values whose bit is set.
    fn marked(blank: bool, table: Vec<u64>) -> Self {
        let with_before = table.iter().chain([&0]).zip([&0].into_iter().chain(&table));
        let changes = Vec::from_iter(with_before.map(|(word, before)| word ^ (word << 1 | before >> 63)));
        if words::count(&changes) > 2 * FEW_RANGES as u64 {
            return Self { blank, ranges: Vec::new(), table, first: 0 };
        }
        let ends = Vec::from_iter(words::positions(&changes).map(|end| end as i128));
        Self::new(blank, ends.as_chunks().0.iter().map(|[first, after]| *first..=after - 1))
    }

    pub fn within(range: RangeInclusive<i128>) -> Self {
        Self::new(false, [range])
    }

    /// The ranges, where they are few enough to take one at a time.
    pub fn few_ranges(&self) -> Option<&[RangeInclusive<i128>]> {
        Some(self.ranges.as_slice()).filter(|ranges| ranges.len() <= FEW_RANGES && self.table.is_empty())
    }

    #[inline]
    pub fn contains(&self, value: i128) -> bool {
        if self.table.is_empty() {
            let next = self.ranges.partition_point(|range| *range.end() < value);
            return self.ranges.get(next).is_some_and(|range| range.contains(&value));
        }
        let offset = value.wrapping_sub(self.first) as u128;
        offset < self.table.len() as u128 * 64 && words::contains(&self.table, offset as usize)
    }

    #[inline]
    pub fn holds(&self, cell: i64) -> bool {
        if cell == BLANK { self.blank } else { self.contains(cell.into()) }
    }

    /// Sets the bit, counted from the first of `rows`, of each that passes.
    pub fn mark(&self, cells: &Cells, rows: Range<usize>, words: &mut [u64]) {
        match self.few_ranges().filter(|_| !self.blank) {
            Some(ranges) => ranges.iter().for_each(|range| cells.mark(rows.clone(), range, words)),
            None => cells.mark_where(rows, |cell| self.holds(cell), words),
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
            Passed::Text(test) => test,
        };
        Ok(Accept::marked(passing.blank, self.spellings_passing(test, value_type, &self.spellings(of)?)?))
    }

    /// A bit for each spelling, set where it passes.
    pub(crate) fn spellings_passing(
        &self,
        test: &TextTest,
        value_type: ValueType,
        spellings: &Spellings,
    ) -> Result<Vec<u64>> {
        let mut marks = vec![0; (spellings.len as usize).div_ceil(64)];
        if !matches!(test, TextTest::OneOf(none) if none.is_empty()) {
            let (forms, test) = (self.forms(value_type, spellings)?, Matcher::new(test, value_type));
            marks
                .par_chunks_mut(BUCKET_WORDS)
                .zip(&forms.chunks)
                .for_each(|(marks, forms)| test.mark(forms, marks));
        }
        Ok(marks)
    }

    /// Each spelling as it compares. The folded ones are kept, for a search that is typed letter by letter.
    pub(crate) fn forms(&self, value_type: ValueType, spellings: &Spellings) -> Result<Texts> {
        let form = if value_type == ValueType::EXACT_TEXT { value_type } else { ValueType::TEXT };
        let chunks = || self.snapshot.texts(spellings).map(|texts| texts.chunks.into_par_iter());
        let make = || Ok(Texts { chunks: chunks()?.map(|chunk| chunk.in_form(form)).collect() });
        if form == ValueType::EXACT_TEXT {
            make()
        } else {
            self.cached(spellings, make).map(Arc::unwrap_or_clone)
        }
    }

    /// The users, in everyone or not, whose uid passes.
    pub(super) fn uids_passing(&self, passing: &Passing) -> Result<UserSet> {
        let Passed::Text(test) = &passing.values else { return Ok(UserSet::empty(self.snapshot.buckets())) };
        let test = Matcher::new(test, ValueType::Text { keep_case: true });
        UserSet::build(self.snapshot.buckets(), |bucket, words| {
            self.progress.check()?;
            self.snapshot
                .chunk(&self.snapshot.manifest.uids, bucket.index())
                .map(|uids| test.mark(&uids.in_form(ValueType::EXACT_TEXT), words))
        })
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

/// A test on texts that are in the form that they compare in.
struct Matcher<'a> {
    /// What each text that passes holds. A search for it spares the others a closer look.
    part: String,
    /// `None` where holding that is enough.
    passes: Option<Passes<'a>>,
}

type Passes<'a> = Box<dyn Fn(&str) -> bool + Sync + 'a>;

impl<'a> Matcher<'a> {
    fn new(test: &'a TextTest, value_type: ValueType) -> Self {
        let (part, is_enough) = match test {
            TextTest::Like(pattern) => Pattern::new(pattern).longest_part(),
            TextTest::OneOf(values) if let [only] = &values[..] => (only.clone(), false),
            _ => (String::new(), false),
        };
        let passes = text_test(test);
        let passes: Option<Passes> = match value_type {
            ValueType::Tags => Some(Box::new(move |text| split_tags(text).any(&passes))),
            _ => (!is_enough).then_some(passes),
        };
        Self { part, passes }
    }

    fn mark(&self, texts: &TextChunk, marks: &mut [u64]) {
        texts.for_each_holding(&self.part, |place| {
            if self.passes.as_ref().is_none_or(|passes| passes(texts.get(place))) {
                words::insert(marks, place);
            }
        });
    }
}

fn text_test(test: &TextTest) -> Passes<'_> {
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
