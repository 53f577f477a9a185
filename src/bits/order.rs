//! A stable counting sort.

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
        let mut starts = vec![0_u32; keys + 2];
        by.iter().for_each(|by| starts[key(*by) + 2] += 1);
        for at in 2..starts.len() {
            starts[at] += starts[at - 1];
        }
        let mut sorted = vec![T::default(); by.len()];
        for (by, item) in by.iter().zip(items) {
            let next = &mut starts[key(*by) + 1];
            sorted[*next as usize] = item;
            *next += 1;
        }
        starts.pop();
        Self { items: sorted, starts }
    }

    /// Where a key's items lie in `items`.
    pub fn span(&self, key: usize) -> std::ops::Range<usize> {
        self.starts[key] as usize..self.starts[key + 1] as usize
    }

    /// Each key that occurs, with its items.
    pub fn groups(&self) -> impl Iterator<Item = (usize, &[T])> {
        let all = (0..self.starts.len() - 1).map(|key| (key, &self.items[self.span(key)]));
        all.filter(|(_, items)| !items.is_empty())
    }
}
