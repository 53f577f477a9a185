//! Numbers texts in order of first appearance.
//!
//! A slot holds a short text itself, and a long one by 95 bits of its hash, so a look-up touches
//! memory once. Look-ups go in batches, which lets that one touch be prefetched.

use std::borrow::Cow;
use std::hint::select_unpredictable;

use rayon::prelude::*;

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
    text: String,
    ends: Vec<usize>,
}

/// Texts that a batch of look-ups did not find, to be added in their order.
#[derive(Default)]
pub struct Misses {
    /// For each text, its first row, the row after its last, and where it ends.
    runs: Vec<(u32, u32, u32)>,
    prints: Vec<Print>,
    text: String,
}

impl Misses {
    pub fn push(&mut self, row: usize, print: Print, text: &str) {
        self.text.push_str(text);
        self.runs.push((row as u32, row as u32 + 1, self.text.len() as u32));
        self.prints.push(print);
    }

    /// Takes in a row that has the same text as the one before it, and says whether this is one.
    #[inline(always)]
    pub fn repeat(&mut self, row: usize, print: Print) -> bool {
        let run =
            self.runs.last_mut().filter(|run| run.1 as usize == row && self.prints.last() == Some(&print));
        run.map(|run| run.1 += 1).is_some()
    }

    pub fn is_empty(&self) -> bool {
        self.runs.is_empty()
    }
}

impl Default for Interner {
    fn default() -> Self {
        Self { lines: vec![Line::default(); 1 << 4], bits: 4, filled: 0, text: String::new(), ends: vec![0] }
    }
}

impl Interner {
    pub fn len(&self) -> usize {
        self.ends.len() - 1
    }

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
        let mut start = 0;
        for (index, (&(first, after, end), &print)) in misses.runs.iter().zip(&misses.prints).enumerate() {
            self.prefetch(&misses.prints, index);
            let number = self.number_of(print, &misses.text[start..end as usize]);
            numbers[first as usize..after as usize].fill(number.into());
            start = end as usize;
        }
        limits::check("the number of different uids or values", self.len(), limits::MAX_USERS)
    }

    pub fn intern(&mut self, text: &str) -> u32 {
        self.number_of(Print::of(text), text)
    }

    #[inline(always)]
    fn number_of(&mut self, print: Print, text: &str) -> u32 {
        self.probe(print, print.line(self.bits)).unwrap_or_else(|free| match composed(text) {
            Cow::Borrowed(_) => self.push(free, print, text),
            Cow::Owned(form) => self.number_of_variant(print, text, Print::of(&form)),
        })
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
    fn push(&mut self, free: usize, print: Print, text: &str) -> u32 {
        let number = self.len() as u32;
        self.text.push_str(text);
        self.ends.push(self.text.len());
        self.fill(free, print, number);
        number
    }

    #[inline(always)]
    fn fill(&mut self, free: usize, print: Print, number: u32) {
        self.put(free, print.0 | u128::from(number) << KEY_BITS);
        self.filled += 1;
        // Small tables stay sparse, since there a second probe costs more than the memory.
        if self.filled * if self.bits < 16 { 2 } else { 1 } > self.lines.len() * 5 / 2 {
            self.grow();
        }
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
        &self,
        draft: &Draft,
        dictionary: &mut Dictionary,
        wanted: Option<&[bool]>,
    ) -> Result<Option<Vec<u32>>> {
        if self.len() == 0 || (dictionary.len == 0 && wanted.is_none()) {
            *dictionary = draft.add_texts(dictionary, self.len(), |number| self.get(number))?;
            return Ok(None);
        }
        let snapshot = draft.snapshot();
        let known = (0..dictionary.chunks.len()).into_par_iter().map(|chunk| {
            let prints: Vec<Print> = snapshot
                .chunk_once(dictionary, chunk)?
                .in_form(ValueType::EXACT_TEXT)
                .iter()
                .map(Print::of)
                .collect();
            let numbers =
                self.find_all(&prints).0.into_iter().zip((chunk * crate::bits::BUCKET_SIZE) as u32..);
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
