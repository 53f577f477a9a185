//! Takes some of the items of an array, such as a crowd's lanes or the cells of the rows that pass a filter.

use std::borrow::Cow;
use std::cell::OnceCell;

use bytemuck::Pod;

use super::words;

/// How many items ahead are fetched. Picks have gaps, over which the processor does not look ahead by itself.
const AHEAD: usize = 512;

/// Positions in an array, in order.
pub struct Picks<'a> {
    len: usize,
    /// A bit for each item, unless the positions were listed.
    marks: Option<Cow<'a, [u64]>>,
    positions: OnceCell<Vec<u32>>,
}

impl<'a> Picks<'a> {
    pub fn marked(marks: impl Into<Cow<'a, [u64]>>) -> Self {
        let marks = marks.into();
        Self { len: words::count(&marks) as usize, marks: Some(marks), positions: OnceCell::new() }
    }

    pub fn passing<T: Copy>(items: &[T], passes: impl Fn(T) -> bool) -> Self {
        let mut marks = vec![0; items.len().div_ceil(64)];
        words::mark(&mut marks, items, passes);
        Self::marked(marks)
    }

    /// They may repeat.
    pub fn listed(positions: Vec<u32>) -> Self {
        Self { len: positions.len(), marks: None, positions: positions.into() }
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    pub fn positions(&self) -> &[u32] {
        self.positions.get_or_init(|| {
            let (mut positions, mut buffer) = (Vec::with_capacity(self.len), Vec::new());
            for (marks, first) in
                self.marks.iter().flat_map(|marks| marks.chunks(64)).zip((0..).step_by(4096))
            {
                positions.extend(words::unpack(marks, &mut buffer).iter().map(|at| first + u32::from(*at)));
            }
            positions
        })
    }

    /// How many lie before each of some rising positions.
    pub fn before_each(&self, positions: impl Iterator<Item = usize>) -> Vec<usize> {
        let Some(marks) = &self.marks else {
            return positions
                .map(|end| self.positions().partition_point(|at| (*at as usize) < end))
                .collect();
        };
        let (mut last, mut count) = (0, 0);
        let before = |position: usize| {
            count += words::count_between(marks, std::mem::replace(&mut last, position)..position) as usize;
            count
        };
        positions.map(before).collect()
    }

    pub fn of<T: Pod>(&self, items: &[T]) -> Vec<T> {
        // Once most cache lines hold a pick, reading them all costs nothing more.
        let is_dense = self.len * 128 >= size_of_val(items);
        let dense = self.marks.as_deref().filter(|_| is_dense);
        dense
            .and_then(|marks| compressed(items, marks, self.len))
            .unwrap_or_else(|| gathered(items, self.positions()))
    }
}

pub fn gathered<T: Copy>(items: &[T], positions: &[u32]) -> Vec<T> {
    let item = |at: &u32| {
        prefetch_index::prefetch_index(items, *at as usize + AHEAD);
        items[*at as usize]
    };
    positions.iter().map(item).collect()
}

/// `None` unless the processor has one instruction that closes the gaps in a vector, as AVX-512 does.
#[cfg(target_arch = "x86_64")]
fn compressed<T: Pod>(items: &[T], marks: &[u64], len: usize) -> Option<Vec<T>> {
    use fearless_simd::prelude::*;
    use fearless_simd::{Level, mask8x64, mask16x32, mask32x16, u8x64, u16x32, u32x16};

    let simd =
        Level::new().as_avx512().filter(|_| size_of::<T>() <= 4 && align_of::<T>() == size_of::<T>())?;
    let mut picked: Vec<T> = bytemuck::zeroed_vec(len + 64);
    macro_rules! compress {
        ($item:ty, $vector:ident, $mask:ident) => {{
            const LANES: usize = 64 / size_of::<$item>();
            let (items, picked): (&[$item], &mut [$item]) =
                (bytemuck::cast_slice(items), bytemuck::cast_slice_mut(&mut picked));
            let ((whole, tail), mut len) = (items.as_chunks::<64>(), 0);
            let mut last = [0; 64];
            last[..tail.len()].copy_from_slice(tail);
            simd.vectorize(
                #[inline(always)]
                || {
                    for (index, word) in marks.iter().enumerate() {
                        for (part, some) in
                            whole.get(index).unwrap_or(&last).as_chunks::<LANES>().0.iter().enumerate()
                        {
                            prefetch_index::prefetch_index(items, index * 64 + (part + 32) * LANES);
                            let bits = word >> (part * LANES) & u64::MAX >> (64 - LANES);
                            let kept =
                                $vector::from_slice(simd, some).compress($mask::from_bitmask(simd, bits));
                            kept.store_slice(&mut picked[len..len + LANES]);
                            len += bits.count_ones() as usize;
                        }
                    }
                },
            )
        }};
    }
    match size_of::<T>() {
        1 => compress!(u8, u8x64, mask8x64),
        2 => compress!(u16, u16x32, mask16x32),
        _ => compress!(u32, u32x16, mask32x16),
    }
    picked.truncate(len);
    Some(picked)
}

#[cfg(not(target_arch = "x86_64"))]
fn compressed<T: Pod>(_: &[T], _: &[u64], _: usize) -> Option<Vec<T>> {
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn marked_and_listed_picks_take_the_same_items_at_any_width_and_density() {
        for (len, step) in [(0, 1), (63, 1), (64, 2), (4100, 3), (9000, 1), (9000, 200)] {
            let wanted = Vec::from_iter((0..len).filter(|at| (at * at / 7) % step == 0));
            let mut marks = vec![0; (len as usize).div_ceil(64)];
            wanted.iter().for_each(|at| words::insert(&mut marks, *at as usize));
            for picks in [Picks::marked(marks), Picks::listed(wanted.clone())] {
                fn holds<T: Pod + PartialEq>(picks: &Picks, len: u32, item: fn(u32) -> T) -> bool {
                    picks.of(&Vec::from_iter((0..len).map(item))).into_iter().eq(picks
                        .positions()
                        .iter()
                        .copied()
                        .map(item))
                }
                assert_eq!(picks.positions(), wanted);
                assert!(holds(&picks, len, |at| at as u8) && holds(&picks, len, |at| at as u16));
                assert!(holds(&picks, len, |at| !at) && holds(&picks, len, u64::from));
                let ends = [0, len / 3, len / 3, len];
                let expected = ends.map(|end| wanted.iter().filter(|at| **at < end).count());
                assert_eq!(picks.before_each(ends.into_iter().map(|end| end as usize)), expected);
            }
        }
    }
}
