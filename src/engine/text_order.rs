//! Puts texts in alphabetical order.

use std::sync::Arc;

use rayon::prelude::*;

use super::Scope;
use crate::model::{Result, ValueType};
use crate::table::{Spellings, Texts, Weigh};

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
}

/// By their form, and then as they are written. Their first bytes are sorted as numbers, which settles most.
pub fn alphabetical(
    texts: &Texts,
    value_type: ValueType,
    places: impl IntoParallelIterator<Item = u32>,
) -> Vec<u32> {
    const LEADING: usize = 20;
    let keyed = places.into_par_iter().map(|place| {
        let (form, mut key) =
            (value_type.form_of(texts.get(place as usize)), [0; LEADING + size_of::<u32>()]);
        key[..form.len().min(LEADING)].copy_from_slice(&form.as_bytes()[..form.len().min(LEADING)]);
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
