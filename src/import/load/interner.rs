//! Numbers texts in order of first appearance.
//!
//! A slot holds a short text itself, and a long one by 95 bits of its hash, so a look-up touches
//! memory once. Look-ups go in batches, which lets that one touch be prefetched.
//! Ids often come in rising or falling order. While they do, each is new or the last again, and no slots are needed.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::hint::select_unpredictable;

use rayon::prelude::*;

use crate::bits::BUCKET_SIZE;
use crate::import::cell::Short;
use crate::model::{Dictionary, Result, ValueType, composed, limits};
use crate::table::{BLANK, Draft};

pub const INLINE_BYTES: usize = 11;
const KEY_BITS: u32 = 96;
const KEY_MASK: u128 = (1 << KEY_BITS) - 1;
const SLOTS: usize = 4;
const PREFETCH_AHEAD: usize = 32;
/// A table of up to this many bits stays in the processor's cache, and needs no prefetching.
const CACHED_BITS: u32 = 12;

/// A text as a slot holds it. The empty text is 0.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Print(u128);

impl Print {
    pub const BLANK: Self = Self(0);

    #[inline(always)]
    pub fn of(text: &str) -> Self {
        let (bytes, len) = (text.as_bytes(), text.len());
        if len > INLINE_BYTES {
            return Self(xxhash_rust::xxh3::xxh3_128(bytes) & KEY_MASK | 1 << (KEY_BITS - 1));
        }
        // Overlapping loads put each byte in its place without a loop.
        let packed = if let (Some(head), Some(tail)) = (bytes.first_chunk(), bytes.last_chunk()) {
            u128::from(u64::from_le_bytes(*head)) | u128::from(u64::from_le_bytes(*tail)) << (8 * (len - 8))
        } else {
            bytes.iter().rev().fold(0, |packed, byte| packed << 8 | u128::from(*byte))
        };
        Self(packed | (len as u128) << 88)
    }

    /// The same as [`Self::of`], for a text of at most [`INLINE_BYTES`].
    #[inline(always)]
    pub fn of_short(text: Short) -> Self {
        Self(u128::from(text.0) | u128::from((text.1 | text.1 >> 32) as u32) << 64)
    }

    /// Its first line among `2^bits`. The high bits are used, so that growing keeps the lines in order.
    #[inline(always)]
    fn line(self, bits: u32) -> usize {
        let mixed = (self.0 as u64 ^ ((self.0 >> 64) as u64).wrapping_mul(0x243f_6a88_85a3_08d3))
            .wrapping_mul(0x9e37_79b9_7f4a_7c15);
        ((mixed ^ mixed >> 32).wrapping_mul(0xd6e8_feb8_6659_fd93) >> (64 - bits)) as usize
    }
}

/// A cache line of slots, filled from the first. Each has a print, and above it the text's number.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
struct Line([u128; SLOTS]);

pub struct Interner {
    lines: Vec<Line>,
    bits: u32,
    /// Slots in use. A text has one for each way in which its accents have been encoded.
    filled: usize,
    /// How each text compares with the one before, while that holds for all. Until then no slot is in use.
    trend: Option<Ordering>,
    text: String,
    ends: Vec<usize>,
}

/// Texts that a batch of look-ups did not find, to be added in their order.
#[derive(Default)]
pub struct Misses {
    /// Each row, and which of the texts it has.
    rows: Vec<(u32, u32)>,
    prints: Vec<Print>,
    text: String,
    ends: Vec<u32>,
}

impl Misses {
    /// Of the `missing` rows, with a text for each that is unlike the one before it.
    #[inline(always)]
    pub fn new(missing: &[u32], prints: &[Print], write: impl Fn(usize, &mut String)) -> Self {
        let (mut firsts, mut count, mut last) = (vec![0; missing.len()], 0, Print::BLANK);
        // Without a branch, since where a run ends cannot be foreseen.
        let rows = Vec::from_iter(missing.iter().map(|&row| {
            firsts[count] = row;
            count += usize::from(std::mem::replace(&mut last, prints[row as usize]) != last);
            (row, count as u32 - 1)
        }));
        let (firsts, mut text) = (firsts[..count].iter().map(|row| *row as usize), String::new());
        let ends = Vec::from_iter(firsts.clone().map(|row| {
            write(row, &mut text);
            text.len() as u32
        }));
        Self { rows, prints: firsts.map(|row| prints[row]).collect(), text, ends }
    }

    pub fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }
}

impl Default for Interner {
    fn default() -> Self {
        Self {
            lines: vec![Line::default(); 1 << 4],
            bits: 4,
            filled: 0,
            trend: Some(Ordering::Equal),
            text: String::new(),
            ends: vec![0],
        }
    }
}

impl Interner {
    pub fn len(&self) -> usize {
        self.ends.len() - 1
    }

    #[inline]
    pub fn get(&self, number: usize) -> &str {
        &self.text[self.ends[number]..self.ends[number + 1]]
    }

    /// The text's number, or else the line with room for it.
    #[inline(always)]
    fn probe(&self, print: Print, mut at: usize) -> Result<u32, usize> {
        loop {
            // All four are compared, since which of them it is cannot be foreseen.
            let Line(slots) = &self.lines[at];
            let differs = |slot: u128| (slot ^ print.0) as u64 | u64::from(((slot ^ print.0) >> 64) as u32);
            let found =
                |slot: &u128| select_unpredictable(differs(*slot) == 0, (slot >> KEY_BITS) as u32, u32::MAX);
            match slots.iter().map(found).fold(u32::MAX, |a, b| a & b) {
                u32::MAX if slots[SLOTS - 1] == 0 => return Err(at),
                u32::MAX => at = (at + 1) & (self.lines.len() - 1),
                number => return Ok(number),
            }
        }
    }

    #[inline(always)]
    fn put(&mut self, at: usize, slot: u128) {
        let Line(slots) = &mut self.lines[at];
        slots[slots.iter().filter(|slot| **slot != 0).count()] = slot;
    }

    #[inline(always)]
    fn prefetch(&self, prints: &[Print], index: usize) {
        if let Some(ahead) = prints.get(index + PREFETCH_AHEAD).filter(|_| self.bits > CACHED_BITS) {
            prefetch_index::prefetch_index(&self.lines, ahead.line(self.bits));
        }
    }

    /// The number of each, or a blank; and where those are that have none yet.
    pub fn find_all(&self, prints: &[Print]) -> (Vec<i64>, Vec<u32>) {
        let (mut numbers, mut missing) = (vec![BLANK; prints.len()], Vec::new());
        if self.trend.is_some() {
            missing.reserve(prints.len());
            missing.extend((0..).zip(prints).filter(|(_, print)| print.0 != 0).map(|(row, _)| row));
            return (numbers, missing);
        }
        let mut find = |row: usize, found: Result<u32, usize>| match found {
            Ok(number) => numbers[row] = number.into(),
            Err(_) => missing.push(row as u32),
        };
        if self.bits <= CACHED_BITS {
            for (row, &print) in prints.iter().enumerate() {
                if print.0 != 0 {
                    find(row, self.probe(print, print.line(self.bits)));
                }
            }
            return (numbers, missing);
        }
        let mut lines = [0; PREFETCH_AHEAD];
        for index in 0..prints.len() + PREFETCH_AHEAD {
            let line = &mut lines[index % PREFETCH_AHEAD];
            let row = index.wrapping_sub(PREFETCH_AHEAD);
            if let Some(&print) = prints.get(row).filter(|print| print.0 != 0) {
                find(row, self.probe(print, *line));
            }
            if let Some(ahead) = prints.get(index) {
                *line = ahead.line(self.bits);
                prefetch_index::prefetch_index(&self.lines, *line);
            }
        }
        (numbers, missing)
    }

    /// Adds what was missing, and writes each one's number on its row.
    pub fn add(&mut self, misses: &Misses, numbers: &mut [i64]) -> Result<()> {
        let (mut found, mut start) = (Vec::with_capacity(misses.ends.len()), 0);
        for (index, (&end, &print)) in misses.ends.iter().zip(&misses.prints).enumerate() {
            self.prefetch(&misses.prints, index);
            found.push(self.number_of(print, &misses.text[start..end as usize]));
            start = end as usize;
        }
        misses.rows.iter().for_each(|(row, text)| numbers[*row as usize] = found[*text as usize].into());
        limits::check("the number of different uids or values", self.len(), limits::MAX_USERS)
    }

    pub fn intern(&mut self, text: &str) -> u32 {
        self.number_of(Print::of(text), text)
    }

    #[inline(always)]
    fn number_of(&mut self, print: Print, text: &str) -> u32 {
        if let Some(number) = self.follow_trend(text) {
            return number;
        }
        match self.probe(print, print.line(self.bits)) {
            Ok(number) => number,
            Err(free) => match composed(text) {
                Cow::Borrowed(_) => self.push(free, print, text),
                Cow::Owned(form) => self.number_of_variant(print, text, Print::of(&form)),
            },
        }
    }

    /// `None` once the texts have no trend. Shorter ones count as lower, as numbers do.
    #[inline(always)]
    fn follow_trend(&mut self, text: &str) -> Option<u32> {
        let trend = self.trend?;
        if let Cow::Borrowed(_) = composed(text) {
            let Some(number) = self.len().checked_sub(1) else { return Some(self.append(text)) };
            let last = &self.text.as_bytes()[self.ends[number]..];
            match text.len().cmp(&last.len()).then_with(|| text.as_bytes().cmp(last)) {
                Ordering::Equal => return Some(number as u32),
                step if step == trend || trend.is_eq() => {
                    self.trend = Some(step);
                    return Some(self.append(text));
                }
                _ => {}
            }
        }
        self.end_trend();
        None
    }

    /// Gives every text its slot.
    #[cold]
    fn end_trend(&mut self) {
        if self.trend.take().is_none() {
            return;
        }
        while self.is_crowded(self.len()) {
            self.bits += 1;
        }
        self.lines = vec![Line::default(); 1 << self.bits];
        for first in (0..self.len()).step_by(BUCKET_SIZE) {
            let numbers = first..self.len().min(first + BUCKET_SIZE);
            let prints = Vec::from_iter(numbers.map(|number| Print::of(self.get(number))));
            for (index, &print) in prints.iter().enumerate() {
                self.prefetch(&prints, index);
                if let Err(free) = self.probe(print, print.line(self.bits)) {
                    self.fill(free, print, (first + index) as u32);
                }
            }
        }
    }

    /// A text that is not composed has the number of its composed form, and the first spelling is kept.
    #[cold]
    fn number_of_variant(&mut self, print: Print, text: &str, form: Print) -> u32 {
        let number =
            self.probe(form, form.line(self.bits)).unwrap_or_else(|free| self.push(free, form, text));
        if let Err(free) = self.probe(print, print.line(self.bits)) {
            self.fill(free, print, number);
        }
        number
    }

    #[inline(always)]
    fn append(&mut self, text: &str) -> u32 {
        self.text.push_str(text);
        self.ends.push(self.text.len());
        self.len() as u32 - 1
    }

    #[inline(always)]
    fn push(&mut self, free: usize, print: Print, text: &str) -> u32 {
        let number = self.append(text);
        self.fill(free, print, number);
        number
    }

    #[inline(always)]
    fn fill(&mut self, free: usize, print: Print, number: u32) {
        self.put(free, print.0 | u128::from(number) << KEY_BITS);
        self.filled += 1;
        if self.is_crowded(self.filled) {
            self.grow();
        }
    }

    /// Small tables stay sparse, since there a second probe costs more than the memory.
    #[inline(always)]
    fn is_crowded(&self, slots: usize) -> bool {
        slots * if self.bits < 16 { 2 } else { 1 } > (5 << self.bits) / 2
    }

    #[cold]
    fn grow(&mut self) {
        self.bits += 1;
        let old = std::mem::replace(&mut self.lines, vec![Line::default(); 1 << self.bits]);
        for slot in old.iter().flat_map(|line| line.0).filter(|slot| *slot != 0) {
            let mut at = Print(slot & KEY_MASK).line(self.bits);
            while self.lines[at].0[SLOTS - 1] != 0 {
                at = (at + 1) & (self.lines.len() - 1);
            }
            self.put(at, slot);
        }
    }

    /// Adds to a dictionary the wanted texts that it lacks. Returns each text's place in it, unless
    /// that is its number. The dictionary streams past, so a small import into a large one is quick.
    pub fn settle(
        mut self,
        draft: &Draft,
        dictionary: &mut Dictionary,
        wanted: Option<&[bool]>,
    ) -> Result<Option<Vec<u32>>> {
        if self.len() == 0 || (dictionary.len == 0 && wanted.is_none()) {
            *dictionary = draft.add_texts(dictionary, self.len(), |number| self.get(number))?;
            return Ok(None);
        }
        self.end_trend();
        let snapshot = draft.snapshot();
        let known = (0..dictionary.chunks.len()).into_par_iter().map(|chunk| {
            let prints: Vec<Print> = snapshot
                .chunk_once(dictionary, chunk)?
                .in_form(ValueType::EXACT_TEXT)
                .iter()
                .map(Print::of)
                .collect();
            let numbers = self.find_all(&prints).0.into_iter().zip((chunk * BUCKET_SIZE) as u32..);
            Ok(numbers
                .filter(|(number, _)| *number != BLANK)
                .map(|(number, place)| (number as u32, place))
                .collect())
        });
        let mut places = vec![u32::MAX; self.len()];
        for (number, place) in known.collect::<Result<Vec<Vec<_>>>>()?.into_iter().flatten() {
            places[number as usize] = place;
        }
        let is_new =
            |number: &usize| places[*number] == u32::MAX && wanted.is_none_or(|wanted| wanted[*number]);
        let new: Vec<usize> = (0..self.len()).filter(is_new).collect();
        new.iter().zip(dictionary.len..).for_each(|(number, place)| places[*number] = place);
        *dictionary = draft.add_texts(dictionary, new.len(), |index| self.get(new[index]))?;
        Ok(Some(places))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn texts_keep_their_numbers_when_their_trend_ends() {
        let rising = Vec::from_iter((0..70_000).map(|number| format!("o{number}")));
        for texts in [rising.clone(), rising.into_iter().rev().collect()] {
            let mut interner = Interner::default();
            for is_first_round in [true, false] {
                assert!(
                    texts
                        .iter()
                        .zip(0..)
                        .all(|(text, number)| [(); 2].map(|()| interner.intern(text)) == [number; 2])
                );
                assert_eq!(interner.trend.is_some(), is_first_round);
            }
        }
    }

    #[test]
    fn texts_that_differ_in_any_byte_get_their_own_numbers() {
        let mut texts = Vec::new();
        for len in 1..30 {
            texts.push("a".repeat(len));
            texts.extend((0..len).map(|at| format!("{}b{}", "a".repeat(at), "a".repeat(len - at - 1))));
        }
        let mut interner = Interner::default();
        for _ in 0..2 {
            let short =
                |text: &String| Print::of_short(Short::at(format!("{text:x<16}").as_bytes(), text.len()));
            assert!(texts.iter().all(|text| text.len() > INLINE_BYTES || short(text) == Print::of(text)));
            assert!(texts.iter().zip(0..).all(|(text, number)| interner.intern(text) == number));
        }
    }
}
