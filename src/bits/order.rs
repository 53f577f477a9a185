//! A stable counting sort.

/// Positions, gathered by a small key and otherwise in their first order.
pub struct Grouped {
    pub positions: Vec<u32>,
    starts: Vec<u32>,
}

impl Grouped {
    /// Each key must be below `keys`.
    pub fn new<T: Copy>(items: &[T], keys: usize, key: impl Fn(T) -> usize) -> Self {
        let mut starts = vec![0_u32; keys + 2];
        items.iter().for_each(|item| starts[key(*item) + 2] += 1);
        for at in 2..starts.len() {
            starts[at] += starts[at - 1];
        }
        let mut positions = vec![0; items.len()];
        for (position, item) in items.iter().enumerate() {
            let next = &mut starts[key(*item) + 1];
            positions[*next as usize] = position as u32;
            *next += 1;
        }
        starts.pop();
        Self { positions, starts }
    }

    /// Where a key's positions lie in `positions`.
    pub fn span(&self, key: usize) -> std::ops::Range<usize> {
        self.starts[key] as usize..self.starts[key + 1] as usize
    }

    /// Each key that occurs, with its positions.
    pub fn groups(&self) -> impl Iterator<Item = (usize, &[u32])> {
        let all = (0..self.starts.len() - 1).map(|key| (key, &self.positions[self.span(key)]));
        all.filter(|(_, positions)| !positions.is_empty())
    }
}
