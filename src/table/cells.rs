//! A run of cells, as narrow as their values allow.
//!
//! Every cell is an `i64`: a number in units of its column's last decimal, a date's day, or a
//! text's place among its column's spellings.

use std::ops::{Range, RangeInclusive};

use crate::bits::{Picks, Place, gathered, kernel, words};

/// The one `i64` that is no value.
pub const BLANK: i64 = i64::MIN;

pub trait Code: Copy + Default + Ord + Send + Sync + bytemuck::Pod + Into<u64> {
    fn truncate(code: u64) -> Self;
    fn wrap(codes: Vec<Self>) -> Codes;

    #[inline(always)]
    fn index(self) -> usize {
        self.into() as usize
    }

    /// The cell that this stands for above `base`.
    #[inline(always)]
    fn cell(self, base: i64) -> i64 {
        if self.into() == 0 { BLANK } else { base.wrapping_add_unsigned(self.into()) }
    }
}

macro_rules! code {
    ($($code:ty => $variant:ident),*) => {$(
        impl Code for $code {
            #[inline(always)]
            fn truncate(code: u64) -> Self {
                code as Self
            }

            fn wrap(codes: Vec<Self>) -> Codes {
                Codes::$variant(codes)
            }
        }
    )*};
}
code!(u8 => U8, u16 => U16, u32 => U32, u64 => U64);

#[derive(Clone, Debug)]
pub enum Codes {
    U8(Vec<u8>),
    U16(Vec<u16>),
    U32(Vec<u32>),
    U64(Vec<u64>),
}

/// Compiles `$body` for each width.
macro_rules! with_codes {
    ($codes:expr, |$slice:ident| $body:expr) => {
        match $codes {
            $crate::table::Codes::U8($slice) => $body,
            $crate::table::Codes::U16($slice) => $body,
            $crate::table::Codes::U32($slice) => $body,
            $crate::table::Codes::U64($slice) => $body,
        }
    };
}
pub(crate) use with_codes;

impl Codes {
    /// None yet, in the narrowest type that holds `top`.
    pub fn with_capacity(top: u64, len: usize) -> Self {
        match top {
            0..=0xff => Self::U8(Vec::with_capacity(len)),
            0x100..=0xffff => Self::U16(Vec::with_capacity(len)),
            0x1_0000..=0xffff_ffff => Self::U32(Vec::with_capacity(len)),
            _ => Self::U64(Vec::with_capacity(len)),
        }
    }

    pub fn zeros(top: u64, len: usize) -> Self {
        let mut codes = Self::with_capacity(top, len);
        with_codes!(&mut codes, |codes| codes.resize(len, 0));
        codes
    }

    #[inline(always)]
    pub fn prefetch(&self, rows: Range<usize>) {
        with_codes!(self, |codes| prefetch(codes, rows));
    }

    pub fn bytes(&self) -> usize {
        with_codes!(self, |codes| size_of_val(codes.as_slice()))
    }
}

/// Code 0 is a blank, and any other is the value `base + code`. No code exceeds `top`.
#[derive(Clone, Debug)]
pub struct Cells {
    pub(super) base: i64,
    pub(super) top: u64,
    pub(super) codes: Codes,
}

impl Default for Cells {
    fn default() -> Self {
        Self::blank(0)
    }
}

impl Cells {
    pub fn blank(len: usize) -> Self {
        Self { base: 0, top: 0, codes: Codes::U8(vec![0; len]) }
    }

    fn spanning(span: Option<(i64, i64)>, capacity: usize) -> Self {
        let (base, top) = span.map_or((0, 0), |(low, high)| (low - 1, high.abs_diff(low - 1)));
        Self { base, top, codes: Codes::with_capacity(top, capacity) }
    }

    pub fn from_values(values: &[i64]) -> Self {
        let mut cells = Self::spanning(span_of_values(values), values.len());
        with_codes!(&mut cells.codes, |codes| encode(codes, values, cells.base));
        cells
    }

    /// Places in a bucket. They are never blank, so here code 0 is place 0.
    pub(super) fn from_places(places: Vec<u16>) -> Self {
        Self { base: 0, top: u16::MAX.into(), codes: Codes::U16(places) }
    }

    /// The places that `from_places` was given.
    pub fn places(&self) -> &[Place] {
        if let Codes::U16(places) = &self.codes { bytemuck::cast_slice(places) } else { &[] }
    }

    /// The given rows of each part, one after the other.
    pub fn concat(parts: &[(&Cells, Range<usize>)]) -> Self {
        let bounds = parts.iter().filter_map(|(cells, _)| cells.bounds());
        let span = bounds.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)));
        let mut whole = Self::spanning(span, parts.iter().map(|(_, rows)| rows.len()).sum());
        for (part, rows) in parts {
            let shift = part.base.wrapping_sub(whole.base) as u64;
            with_codes!(&mut whole.codes, |to| {
                with_codes!(&part.codes, |from| append_shifted(to, &from[rows.clone()], shift));
            });
        }
        whole
    }

    pub fn base(&self) -> i64 {
        self.base
    }

    pub fn top(&self) -> u64 {
        self.top
    }

    pub fn codes(&self) -> &Codes {
        &self.codes
    }

    pub fn len(&self) -> usize {
        with_codes!(&self.codes, |codes| codes.len())
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    #[inline(always)]
    pub fn get(&self, row: usize) -> i64 {
        with_codes!(&self.codes, |codes| codes[row].cell(self.base))
    }

    /// Has the processor fetch some rows, which may lie past the end.
    #[inline(always)]
    pub fn prefetch(&self, rows: Range<usize>) {
        self.codes.prefetch(rows);
    }

    /// `None` for a blank.
    #[inline(always)]
    pub fn value(&self, row: usize) -> Option<i64> {
        Some(self.get(row)).filter(|cell| *cell != BLANK)
    }

    pub fn to_values(&self) -> Vec<i64> {
        with_codes!(&self.codes, |codes| codes.iter().map(|code| code.cell(self.base)).collect())
    }

    /// Values that no cell lies outside, known without a look at the cells.
    pub fn bounds(&self) -> Option<(i64, i64)> {
        (self.top > 0).then(|| (self.base + 1, self.base.wrapping_add_unsigned(self.top)))
    }

    /// The lowest and highest value.
    pub fn span(&self) -> Option<(i64, i64)> {
        let (low, high) = with_codes!(&self.codes, |codes| span_of_codes(codes));
        (high > 0).then(|| (low.cell(self.base), high.cell(self.base)))
    }

    pub fn has_blank(&self) -> bool {
        with_codes!(&self.codes, |codes| codes.contains(&0))
    }

    /// With some of its own codes, in another order.
    pub fn reordered(&self, codes: Codes) -> Self {
        Self { codes, ..*self }
    }

    pub fn gather(&self, rows: &[u32]) -> Self {
        self.reordered(with_codes!(&self.codes, |codes| Code::wrap(gathered(codes, rows))))
    }

    /// The picks count from the first of `rows`.
    pub fn picked(&self, rows: Range<usize>, picks: &Picks) -> Self {
        self.reordered(with_codes!(&self.codes, |codes| Code::wrap(picks.of(&codes[rows]))))
    }

    /// Converts each value, perhaps to [`BLANK`]. Blanks stay blank.
    pub fn map(&self, mut convert: impl FnMut(i64) -> i64) -> Self {
        let mut values = self.to_values();
        values.iter_mut().filter(|cell| **cell != BLANK).for_each(|cell| *cell = convert(*cell));
        Self::from_values(&values)
    }

    /// With `decimals` more decimals, unless a value then no longer fits.
    pub fn widened(self, decimals: u8) -> Option<Self> {
        let factor = 10_i64.checked_pow(decimals.into())?;
        let Some((low, high)) = (factor > 1).then(|| self.span()).flatten() else { return Some(self) };
        low.checked_mul(factor).and(high.checked_mul(factor)).map(|_| self.map(|value| value * factor))
    }

    /// Sets the bit, counted from the first of `rows`, of each whose value is in the range.
    pub fn mark(&self, rows: Range<usize>, range: &RangeInclusive<i128>, words: &mut [u64]) {
        fn mark<C: Code>(codes: &[C], low: u64, high: u64, words: &mut [u64]) {
            let (low, high) = (C::truncate(low), C::truncate(high));
            words::mark(words, codes, move |code: C| (low <= code) & (code <= high));
        }
        let code_of = |value: &i128| value.saturating_sub(self.base.into());
        let (low, high) = (code_of(range.start()).max(1), code_of(range.end()).min(self.top.into()));
        if low <= high {
            with_codes!(&self.codes, |codes| mark(&codes[rows], low as u64, high as u64, words));
        }
    }

    /// Likewise for each whose cell, blank or not, passes.
    pub fn mark_where(&self, rows: Range<usize>, passes: impl Fn(i64) -> bool, words: &mut [u64]) {
        with_codes!(&self.codes, |codes| words::mark(words, &codes[rows], |code| passes(
            code.cell(self.base)
        )));
    }

    /// Among cells in rising order, blanks first: how many are blank or below `value`.
    pub fn count_below(&self, value: i128) -> usize {
        let code = value.saturating_sub(self.base.into()).max(1);
        with_codes!(&self.codes, |codes| codes.partition_point(|cell| (cell.index() as i128) < code))
    }

    pub fn as_bytes(&self) -> &[u8] {
        with_codes!(&self.codes, |codes| bytemuck::cast_slice(codes))
    }
}

kernel! {
    fn span_of_values(values: &[i64]) -> Option<(i64, i64)> {
        // One less than a blank wraps around to the highest number, so blanks never win.
        let (mut below_low, mut high) = (i64::MAX, BLANK);
        for &value in values {
            (below_low, high) = (below_low.min(value.wrapping_sub(1)), high.max(value));
        }
        (high != BLANK).then(|| (below_low + 1, high))
    }

    fn span_of_codes<C: Code>(codes: &[C]) -> (u64, u64) {
        let (mut below_low, mut high) = (C::truncate(u64::MAX), C::truncate(0));
        for &code in codes {
            (below_low, high) = (below_low.min(C::truncate(code.into().wrapping_sub(1))), high.max(code));
        }
        (below_low.into().wrapping_add(1), high.into())
    }

    fn encode<C: Code>(codes: &mut Vec<C>, values: &[i64], base: i64) {
        codes.resize(values.len(), C::truncate(0));
        for (code, &value) in codes.iter_mut().zip(values) {
            *code = C::truncate(if value == BLANK { 0 } else { value.wrapping_sub(base) as u64 });
        }
    }
}

/// One of each cache line.
#[inline(always)]
fn prefetch<C>(codes: &[C], rows: Range<usize>) {
    rows.step_by(64 / size_of::<C>()).for_each(|row| prefetch_index::prefetch_index(codes, row));
}

fn append_shifted<To: Code, From: Code>(to: &mut Vec<To>, from: &[From], shift: u64) {
    let shifted = |code: u64| if code == 0 { 0 } else { code.wrapping_add(shift) };
    to.extend(from.iter().map(|code| To::truncate(shifted((*code).into()))));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keeps_the_whole_range_of_values_and_blanks() {
        let parts = [vec![5, BLANK, 260], vec![BLANK], vec![i64::MAX, -i64::MAX, 0], vec![]];
        let cells = parts.each_ref().map(|values| Cells::from_values(values));
        let whole = Cells::concat(&cells.each_ref().map(|cells| (cells, 0..cells.len())));
        assert_eq!(whole.to_values(), parts.concat());
        assert_eq!(whole.span(), Some((-i64::MAX, i64::MAX)));
        assert_eq!(whole.gather(&[2, 1, 0]).span(), Some((5, 260)));
        assert!(whole.widened(1).is_none());
    }
}
