//! Numbers texts in order of first appearance.
//!
//! A slot holds a short text itself, and a long one by 95 bits of its hash, so a look-up touches
//! memory once. Look-ups go in batches, which lets that one touch be prefetched.

use rayon::prelude::*;

use crate::model::{Dictionary, Result, limits};
use crate::table::{BLANK, Draft};

const INLINE_BYTES: usize = 11;
const KEY_BITS: u32 = 96;
const KEY_MASK: u128 = (1 << KEY_BITS) - 1;
const PREFETCH_AHEAD: usize = 24;

/// A text as a slot holds it. The empty text is 0.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Print(u128);

impl Print {
    pub const BLANK: Self = Self(0);

    #[inline(always)]
    pub fn of(text: &str) -> Self {
        let (bytes, len) = (text.as_bytes(), text.len());
        // Overlapping loads cover every byte, which with the length tells the text.
        let packed = if len > INLINE_BYTES {
            return Self(xxhash_rust::xxh3::xxh3_128(bytes) & KEY_MASK | 1 << (KEY_BITS - 1));
        } else if let (Some(head), Some(tail)) = (bytes.first_chunk(), bytes.last_chunk()) {
            u128::from(u64::from_le_bytes(*head)) | u128::from(u64::from_le_bytes(*tail) >> 40) << 64
        } else if let (Some(head), Some(tail)) = (bytes.first_chunk(), bytes.last_chunk()) {
            u128::from(u32::from_le_bytes(*head)) | u128::from(u32::from_le_bytes(*tail)) << 32
        } else if len > 0 {
            u128::from(u32::from_le_bytes([bytes[0], bytes[len / 2], bytes[len - 1], 0]))
        } else {
            0
        };
        Self(packed | (len as u128) << 88)
    }

    /// Its first slot among `2^bits`. The high bits are used, so that growing keeps the slots in order.
    #[inline(always)]
    fn slot(self, bits: u32) -> usize {
        let mixed = u128::from(self.0 as u64 ^ 0x243f_6a88_85a3_08d3)
            * u128::from((self.0 >> 64) as u64 ^ 0x9e37_79b9_7f4a_7c15);
        (((mixed >> 64) as u64 ^ mixed as u64).wrapping_mul(0xd6e8_feb8_6659_fd93) >> (64 - bits)) as usize
    }
}

pub struct Interner {
    /// A print, and above it the text's number.
    slots: Vec<u128>,
    bits: u32,
    text: String,
    ends: Vec<usize>,
}

/// Texts that a batch of look-ups did not find, to be added in their order.
#[derive(Default)]
pub struct Misses {
    rows: Vec<(u32, u32)>,
    prints: Vec<Print>,
    text: String,
}

impl Misses {
    pub fn push(&mut self, row: usize, print: Print, text: &str) {
        self.text.push_str(text);
        self.rows.push((row as u32, self.text.len() as u32));
        self.prints.push(print);
    }

    pub fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }
}

impl Default for Interner {
    fn default() -> Self {
        Self { slots: vec![0; 1 << 6], bits: 6, text: String::new(), ends: vec![0] }
    }
}

impl Interner {
    pub fn len(&self) -> usize {
        self.ends.len() - 1
    }

    pub fn get(&self, number: usize) -> &str {
        &self.text[self.ends[number]..self.ends[number + 1]]
    }

    /// The text's number, or else the free slot for it.
    #[inline(always)]
    fn probe(&self, print: Print) -> Result<u32, usize> {
        let mut at = print.slot(self.bits);
        loop {
            match self.slots[at] {
                0 => return Err(at),
                slot if slot & KEY_MASK == print.0 => return Ok((slot >> KEY_BITS) as u32),
                _ => at = (at + 1) & (self.slots.len() - 1),
            }
        }
    }

    #[inline(always)]
    fn prefetch(&self, prints: &[Print], index: usize) {
        if let Some(ahead) = prints.get(index + PREFETCH_AHEAD).filter(|_| self.bits > 14) {
            prefetch_index::prefetch_index(&self.slots, ahead.slot(self.bits));
        }
    }

    /// The number of each, and a blank for those that are empty or that `missing` is told of.
    #[inline(always)]
    pub fn find_all(&self, prints: &[Print], mut missing: impl FnMut(usize)) -> Vec<i64> {
        let find = |(index, &print): (usize, &Print)| {
            self.prefetch(prints, index);
            if print == Print::BLANK {
                return BLANK;
            }
            self.probe(print).map(i64::from).unwrap_or_else(|_| {
                missing(index);
                BLANK
            })
        };
        prints.iter().enumerate().map(find).collect()
    }

    /// Adds what was missing, and writes each one's number on its row.
    pub fn add(&mut self, misses: &Misses, numbers: &mut [i64]) -> Result<()> {
        let mut start = 0;
        for (index, (&(row, end), &print)) in misses.rows.iter().zip(&misses.prints).enumerate() {
            self.prefetch(&misses.prints, index);
            numbers[row as usize] = self.number_of(print, &misses.text[start..end as usize]).into();
            start = end as usize;
        }
        limits::check("the number of different uids or values", self.len(), limits::MAX_USERS)
    }

    pub fn intern(&mut self, text: &str) -> u32 {
        self.number_of(Print::of(text), text)
    }

    #[inline(always)]
    fn number_of(&mut self, print: Print, text: &str) -> u32 {
        self.probe(print).unwrap_or_else(|free| {
            let number = self.len() as u32;
            self.slots[free] = print.0 | u128::from(number) << KEY_BITS;
            self.text.push_str(text);
            self.ends.push(self.text.len());
            // Small tables stay sparse, since there a second probe costs more than the memory.
            if self.len() * if self.bits < 16 { 24 } else { 6 } > self.slots.len() * 4 {
                self.grow();
            }
            number
        })
    }

    #[cold]
    fn grow(&mut self) {
        self.bits += 1;
        for slot in
            std::mem::replace(&mut self.slots, vec![0; 1 << self.bits]).into_iter().filter(|slot| *slot != 0)
        {
            if let Err(free) = self.probe(Print(slot & KEY_MASK)) {
                self.slots[free] = slot;
            }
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
            let prints: Vec<Print> = snapshot.read_chunk(dictionary, chunk)?.iter().map(Print::of).collect();
            let numbers =
                self.find_all(&prints, drop).into_iter().zip((chunk * crate::bits::BUCKET_SIZE) as u32..);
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
            assert!(texts.iter().zip(0..).all(|(text, number)| interner.intern(text) == number));
        }
    }
}
