//! Spellings that differ only in letter case or in how accents are encoded, and so are one value.

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;
use xxhash_rust::xxh3::xxh3_64;

use super::{ByBucket, TextChunk, Texts, Weigh};
use crate::model::{Result, ValueType, fold_case};

/// The places of each value that has several spellings, in order.
pub struct Twins(Vec<Vec<u32>>);

impl Weigh for Twins {
    fn bytes(&self) -> usize {
        self.0.iter().map(|places| size_of_val(places) + size_of_val(places.as_slice())).sum()
    }
}

/// For each text, a hash of its folded form, with the lowest bit set where that is another text.
fn hashes(chunk: &TextChunk) -> Vec<u64> {
    let folded = chunk.forms(ValueType::TEXT);
    let forms = folded.as_ref().unwrap_or(chunk).iter().zip(chunk.iter());
    forms.map(|(form, text)| xxh3_64(form.as_bytes()) << 1 | u64::from(form != text)).collect()
}

impl Twins {
    /// Of two twins at least one changes by folding, so only those are looked for among the rest.
    pub fn among(texts: &Texts) -> Self {
        let hashes: Vec<Vec<u64>> = texts.chunks.par_iter().map(|chunk| hashes(chunk)).collect();
        let all_changed = || hashes.iter().flatten().copied().filter(|hash| hash & 1 == 1);
        let mut changed = HashSet::with_capacity_and_hasher(all_changed().count(), Default::default());
        let mut shared = HashSet::from_iter(all_changed().filter(|hash| !changed.insert(*hash)));
        let unchanged = hashes.par_iter().flatten_iter().filter(|hash| *hash & 1 == 0).map(|hash| hash | 1);
        shared.extend(unchanged.filter(|hash| changed.contains(hash)).collect::<Vec<_>>());
        let mut by_form = HashMap::<_, Vec<u32>>::default();
        for (hash, place) in hashes.iter().flatten().zip(0..).filter(|_| !shared.is_empty()) {
            if shared.contains(&(hash | 1)) {
                by_form.entry(fold_case(texts.get(place as usize))).or_default().push(place);
            }
        }
        Self(by_form.into_values().filter(|places| places.len() > 1).collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Moves every cell to the commonest of its value's spellings, of which there are so many in all.
    pub fn merge(&self, cells: ByBucket, spellings: u32) -> Result<ByBucket> {
        if self.is_empty() {
            return Ok(cells);
        }
        let (uses, mut moved) = (cells.uses(spellings), Vec::from_iter(0..spellings));
        for places in &self.0 {
            let commonest = places.iter().rev().max_by_key(|place| uses[**place as usize]);
            places.iter().for_each(|place| moved[*place as usize] = *commonest.unwrap_or(place));
        }
        cells.map(|_, cells| Ok(cells.map(|place| moved[place as usize].into())))
    }
}
