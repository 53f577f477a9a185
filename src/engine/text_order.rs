//! Puts texts in alphabetical order.

use std::sync::Arc;

use rayon::prelude::*;

use super::Scope;
use crate::bits::BUCKET_SIZE;
use crate::model::{End, Result, ValueType};
use crate::table::{Spellings, TextChunk, Texts, Weigh};

/// A column's spellings in alphabetical order.
pub struct TextOrder {
    pub places: Vec<u32>,
    pub ranks: Vec<u32>,
}

impl Weigh for TextOrder {
    fn bytes(&self) -> usize {
        8 * self.places.len()
    }
}

impl Scope {
    pub(crate) fn text_order(&self, value_type: ValueType, spellings: &Spellings) -> Result<Arc<TextOrder>> {
        self.cached((value_type, spellings), || {
            let places = alphabetical(&self.snapshot.texts(spellings)?, value_type, 0..spellings.len);
            let mut ranks = vec![0; places.len()];
            places.iter().zip(0..).for_each(|(place, rank)| ranks[*place as usize] = rank);
            Ok(TextOrder { places, ranks })
        })
    }

    /// Ranks that hold for at least the `count` spellings at one end, among those that are `held`. The others share one.
    pub(crate) fn ranks_at_end(
        &self,
        value_type: ValueType,
        spellings: &Spellings,
        held: &[bool],
        end: End,
        count: usize,
    ) -> Result<Vec<u32>> {
        let (texts, flip) = (self.snapshot.texts(spellings)?, if end == End::Top { u64::MAX } else { 0 });
        let nearest_in = |(index, (chunk, held)): (usize, (&Arc<TextChunk>, &[bool]))| {
            let places =
                chunk.iter().zip((index * BUCKET_SIZE) as u32..).zip(held).filter(|(_, is_held)| **is_held);
            lowest(places.map(|((text, place), _)| (lead(text, value_type) ^ flip, place)).collect(), count)
        };
        let chunks = texts.chunks.par_iter().zip(held.par_chunks(BUCKET_SIZE)).enumerate();
        let nearest = lowest(chunks.flat_map_iter(nearest_in).collect(), count);
        let places = alphabetical(&texts, value_type, nearest.into_par_iter().map(|(_, place)| place));
        let mut ranks = vec![if end == End::Top { 0 } else { places.len() as u32 + 1 }; texts.len()];
        places.iter().zip(1..).for_each(|(place, rank)| ranks[*place as usize] = rank);
        Ok(ranks)
    }
}

/// The `count` places with the lowest keys, and all that tie with them.
fn lowest(mut keyed: Vec<(u64, u32)>, count: usize) -> Vec<(u64, u32)> {
    if count < keyed.len() {
        let last = keyed.select_nth_unstable_by_key(count, |(key, _)| *key).1.0;
        keyed.retain(|(key, _)| *key <= last);
    }
    keyed
}

/// The first bytes of a text's form, as a number that sorts as they do.
fn lead(text: &str, value_type: ValueType) -> u64 {
    // The byte after them could start an accent of the last.
    match text.as_bytes().first_chunk::<9>().filter(|start| start.is_ascii()) {
        Some([start @ .., _]) if value_type == ValueType::EXACT_TEXT => u64::from_be_bytes(*start),
        Some([start @ .., _]) => {
            const ONES: u64 = u64::MAX / 0xff;
            let word = u64::from_be_bytes(*start);
            // The highest bit of a byte, once it reaches the letter.
            let from = |letter: u8| word + ONES * u64::from(0x80 - letter);
            word | (from(b'A') & !from(b'Z' + 1) & (ONES * 0x80)) >> 2
        }
        None => u64::from_be_bytes(leading(&value_type.form_of(text))),
    }
}

/// With zeros after a short one.
fn leading<const BYTES: usize>(form: &str) -> [u8; BYTES] {
    let (mut bytes, len) = ([0; BYTES], form.len().min(BYTES));
    bytes[..len].copy_from_slice(&form.as_bytes()[..len]);
    bytes
}

/// By their form, and then as they are written. Their first bytes are sorted as numbers, which settles most.
pub fn alphabetical(
    texts: &Texts,
    value_type: ValueType,
    places: impl IntoParallelIterator<Item = u32>,
) -> Vec<u32> {
    const LEADING: usize = 20;
    let keyed = places.into_par_iter().map(|place| {
        let mut key: [u8; LEADING + size_of::<u32>()] =
            leading(&value_type.form_of(texts.get(place as usize)));
        key[LEADING..].copy_from_slice(&place.to_be_bytes());
        let word = |at: usize| u64::from_be_bytes(key.as_chunks().0[at]);
        (word(0), word(1), word(2))
    });
    let mut keyed: Vec<_> = keyed.collect();
    keyed.par_sort_unstable();
    let runs = keyed.par_chunk_by_mut(|a, b| (a.0, a.1, a.2 >> 32) == (b.0, b.1, b.2 >> 32));
    runs.filter(|tied| tied.len() > 1).for_each(|tied| {
        tied.par_sort_by_cached_key(|key| {
            let text = texts.get(key.2 as u32 as usize);
            (value_type.form_of(text), text)
        });
    });
    keyed.iter().map(|key| key.2 as u32).collect()
}
