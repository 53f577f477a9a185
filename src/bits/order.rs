//! A stable counting sort.

use super::{BUCKET_SIZE, Place};

/// Positions or other things, gathered by a small key and otherwise in their first order.
pub struct Grouped<T = u32> {
    pub items: Vec<T>,
    starts: Vec<u32>,
}

impl Grouped {
    /// The position of each of `by`. Each key must be below `keys`.
    pub fn new<K: Copy>(by: &[K], keys: usize, key: impl Fn(K) -> usize) -> Self {
        Self::of(0.., by, keys, key)
    }
}

impl<T: Copy + Default> Grouped<T> {
    /// Each item goes by the key of the one of `by` beside it.
    pub fn of<K: Copy>(
        items: impl Iterator<Item = T>,
        by: &[K],
        keys: usize,
        key: impl Fn(K) -> usize,
    ) -> Self {
        let mut starts = vec![0_u32; keys + 1];
        by.iter().for_each(|by| starts[key(*by) + 1] += 1);
        for at in 1..starts.len() {
            starts[at] += starts[at - 1];
        }
        Self::at(starts, items, by, key)
    }

    /// The same, where it is known from [`Self::into_starts`] how many each key has.
    pub fn at<K: Copy>(
        mut starts: Vec<u32>,
        items: impl Iterator<Item = T>,
        by: &[K],
        key: impl Fn(K) -> usize,
    ) -> Self {
        let mut sorted = vec![T::default(); by.len()];
        // Places are taken a few at a time, since a store to an address that is not known yet holds up the next load.
        let (mut items, mut places) = (items, [0; 8]);
        let (whole, tail) = by.as_chunks::<8>();
        let mut take = |by: K| {
            let next = &mut starts[key(by)];
            std::mem::replace(next, *next + 1) as usize
        };
        for by in whole {
            places.iter_mut().zip(by).for_each(|(place, by)| *place = take(*by));
            places.iter().zip(&mut items).for_each(|(place, item)| sorted[*place] = item);
        }
        tail.iter().zip(items).for_each(|(by, item)| sorted[take(*by)] = item);
        // Each start has moved on to the next one.
        starts.rotate_right(1);
        starts[0] = 0;
        Self { items: sorted, starts }
    }

    /// Where each key's items begin, and where the last end.
    pub fn into_starts(self) -> Vec<u32> {
        self.starts
    }

    /// The items of each key that has any.
    pub fn runs(&self) -> impl Iterator<Item = &[T]> {
        self.starts
            .windows(2)
            .map(|ends| &self.items[ends[0] as usize..ends[1] as usize])
            .filter(|run| !run.is_empty())
    }

    /// Where a key's items lie in `items`.
    pub fn span(&self, key: impl Into<usize>) -> std::ops::Range<usize> {
        let key = key.into();
        self.starts[key] as usize..self.starts[key + 1] as usize
    }
}

impl Grouped<Place> {
    /// With each item once under each key.
    pub fn deduplicated(mut self) -> Self {
        let (mut last_key, mut kept) = (vec![u32::MAX; BUCKET_SIZE], 0);
        for key in 0..self.starts.len() - 1 {
            let span = self.span(key);
            self.starts[key] = kept as u32;
            for at in span {
                let item = self.items[at];
                self.items[kept] = item;
                kept += usize::from(std::mem::replace(&mut last_key[item], key as u32) != key as u32);
            }
        }
        self.starts.pop();
        self.starts.push(kept as u32);
        self.items.truncate(kept);
        self
    }
}
