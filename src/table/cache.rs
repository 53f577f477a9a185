//! A memory budget for loaded columns and for all that is computed from them.

use std::any::{Any, TypeId};
use std::hash::Hash;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use foldhash::HashMap;

use crate::bits::UserSet;
use crate::model::{Result, limits};

/// What an entry costs beyond its own bytes; it also bounds their number.
const ENTRY_BYTES: usize = 4096;

/// Look-ups of other ranged measures after which one counts as left behind: those of a few screens.
const STALE_AFTER: u64 = 32;

/// Each has a budget of its own, so that what comes in floods pushes out only its like, and reuses its memory.
#[derive(Clone, Copy)]
pub enum Pool {
    /// It borrows what the others leave of theirs.
    Lasting,
    /// Measures over a range of dates, of which an analyst tries one after the other.
    Ranged,
    /// Quickly remade, as the sets of a drag are.
    Quick,
}

pub trait Weigh {
    const POOL: Pool = Pool::Lasting;

    fn bytes(&self) -> usize;
}

impl Weigh for UserSet {
    const POOL: Pool = Pool::Quick;

    fn bytes(&self) -> usize {
        self.bytes()
    }
}

/// A hash of all that a value was made from, so no entry is ever out of date.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Key(u128);

impl Key {
    /// The type is part of the key, so that unlike things never meet, however alike their bytes.
    pub fn of<T: Hash>(parts: T) -> Self {
        let mut hasher = xxhash_rust::xxh3::Xxh3Default::new();
        std::any::type_name::<T>().trim_start_matches('&').hash(&mut hasher);
        parts.hash(&mut hasher);
        Self(hasher.digest128())
    }
}

type Shared = Arc<dyn Any + Send + Sync>;

/// Drops what has gone unused for longest. No lock is held while a value is made.
#[derive(Default)]
pub struct Cache {
    pools: [Mutex<State>; 3],
    /// The last few of each type that is kept briefly, the latest last.
    recent: Mutex<HashMap<TypeId, Vec<(Key, Shared)>>>,
}

#[derive(Default)]
struct State {
    entries: HashMap<(TypeId, Key), Entry>,
    bytes: usize,
    budget: usize,
    clock: u64,
}

struct Entry {
    value: Shared,
    bytes: usize,
    used: u64,
}

impl Cache {
    fn state(&self, pool: Pool) -> MutexGuard<'_, State> {
        self.pools[pool as usize].lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn allow(&self, pool: Pool, budget: usize) {
        let mut state = self.state(pool);
        state.budget = state.budget.max(budget);
    }

    pub fn get<T: Weigh + Any + Send + Sync>(&self, key: Key) -> Option<Arc<T>> {
        self.get_in(T::POOL, key)
    }

    pub fn get_in<T: Any + Send + Sync>(&self, pool: Pool, key: Key) -> Option<Arc<T>> {
        let mut state = self.state(pool);
        state.clock += 1;
        let now = state.clock;
        let entry = state.entries.get_mut(&(TypeId::of::<T>(), key))?;
        entry.used = now;
        entry.value.clone().downcast().ok()
    }

    pub fn get_or_make<T: Weigh + Any + Send + Sync>(
        &self,
        key: Key,
        make: impl FnOnce() -> Result<T>,
    ) -> Result<Arc<T>> {
        self.get_or_make_in(T::POOL, key, make)
    }

    pub fn get_or_make_in<T: Weigh + Any + Send + Sync>(
        &self,
        pool: Pool,
        key: Key,
        make: impl FnOnce() -> Result<T>,
    ) -> Result<Arc<T>> {
        if let Some(value) = self.get_in(pool, key) {
            return Ok(value);
        }
        if let Pool::Ranged = pool {
            self.state(pool).drop_stale();
        }
        let value = Arc::new(limits::with_stack(make)?);
        let bytes = value.bytes() + ENTRY_BYTES;
        let budget = self.budget(pool);
        let mut state = self.state(pool);
        state.make_room(bytes, budget);
        let entry = Entry { value: value.clone(), bytes, used: state.clock };
        state.bytes += bytes;
        state.bytes -= state.entries.insert((TypeId::of::<T>(), key), entry).map_or(0, |twin| twin.bytes);
        drop(state);
        if !matches!(pool, Pool::Lasting) {
            let budget = self.budget(Pool::Lasting);
            self.state(Pool::Lasting).make_room(0, budget);
        }
        Ok(value)
    }

    /// Keeps only the last `most` of its type: for what the questions of one screen share, and what
    /// takes less time to make again than fresh memory takes to get.
    pub fn get_or_make_briefly<T: Any + Send + Sync>(
        &self,
        key: Key,
        most: usize,
        make: impl FnOnce() -> Result<T>,
    ) -> Result<Arc<T>> {
        if let Some(value) = self.get_recent(key) {
            return Ok(value);
        }
        let value = Arc::new(limits::with_stack(make)?);
        let mut recent = self.recent.lock().unwrap_or_else(PoisonError::into_inner);
        let recent = recent.entry(TypeId::of::<T>()).or_default();
        recent.push((key, value.clone()));
        recent.drain(..recent.len().saturating_sub(most));
        Ok(value)
    }

    pub fn get_recent<T: Any + Send + Sync>(&self, key: Key) -> Option<Arc<T>> {
        let mut recent = self.recent.lock().unwrap_or_else(PoisonError::into_inner);
        let recent = recent.get_mut(&TypeId::of::<T>())?;
        let place = recent.iter().position(|(known, _)| *known == key)?;
        recent[place..].rotate_left(1);
        recent.last()?.1.clone().downcast().ok()
    }

    /// Drops all but the last few of a type from its pool, so that their memory serves the next one.
    pub fn keep_latest<T: Weigh + Any>(&self, most: usize) {
        self.state(T::POOL).keep_latest(most, |own| own == TypeId::of::<T>());
    }

    /// Drops what earlier drags and ranges have left, but for a screen's worth.
    pub fn shed(&self) {
        self.state(Pool::Ranged).keep_latest(2, |_| true);
        self.state(Pool::Quick).keep_latest(16, |_| true);
    }

    /// The bytes that can be added to the columns and their like before anything is dropped.
    pub fn room(&self) -> usize {
        self.budget(Pool::Lasting).saturating_sub(self.state(Pool::Lasting).bytes)
    }

    fn budget(&self, pool: Pool) -> usize {
        let lenders = if let Pool::Lasting = pool { &[Pool::Ranged, Pool::Quick][..] } else { &[] };
        let spare = lenders
            .iter()
            .map(|pool| self.state(*pool))
            .map(|state| state.budget.saturating_sub(state.bytes));
        spare.sum::<usize>() + self.state(pool).budget
    }

    pub fn bytes(&self) -> usize {
        [Pool::Lasting, Pool::Ranged, Pool::Quick].map(|pool| self.state(pool).bytes).iter().sum()
    }
}

impl State {
    /// Their memory then serves the next value, which is much quicker than getting more from the system.
    fn drop_stale(&mut self) {
        let stale = self.entries.extract_if(|_, entry| entry.used + STALE_AFTER < self.clock);
        self.bytes -= stale.map(|(_, entry)| entry.bytes).sum::<usize>();
    }

    fn keep_latest(&mut self, most: usize, is_meant: impl Fn(TypeId) -> bool) {
        let meant = self.entries.iter().filter(|((own, _), _)| is_meant(*own));
        let mut by_age = Vec::from_iter(meant.map(|(key, entry)| (entry.used, *key)));
        by_age.sort_unstable_by_key(|(used, _)| *used);
        for (_, key) in &by_age[..by_age.len().saturating_sub(most)] {
            self.bytes -= self.entries.remove(key).map_or(0, |entry| entry.bytes);
        }
    }

    fn make_room(&mut self, needed: usize, budget: usize) {
        if self.bytes + needed <= budget {
            return;
        }
        let mut by_age: Vec<_> = self.entries.iter().map(|(key, entry)| (entry.used, *key)).collect();
        by_age.sort_unstable_by_key(|(used, _)| *used);
        // A little more than is needed, so that the next entry does not sort again.
        let target = (budget - budget / 32).saturating_sub(needed);
        for (_, key) in by_age {
            if self.bytes <= target {
                break;
            }
            self.bytes -= self.entries.remove(&key).map_or(0, |entry| entry.bytes);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_range_that_was_left_behind_makes_way_before_the_budget_is_reached() {
        let cache = Cache::default();
        cache.allow(Pool::Ranged, 1 << 30);
        for number in 0..STALE_AFTER {
            cache.get_or_make_in(Pool::Ranged, Key::of(number), || Ok(UserSet::empty(1))).unwrap();
            assert!(cache.get_in::<UserSet>(Pool::Ranged, Key::of(0_u64)).is_some());
        }
        let is_kept = |number: u64| cache.get_in::<UserSet>(Pool::Ranged, Key::of(number)).is_some();
        assert_eq!([1, STALE_AFTER - 9].map(is_kept), [false, true]);
    }

    #[test]
    fn what_lasts_borrows_the_room_that_ranges_leave_and_gives_it_back() {
        let (cache, each) = (Cache::default(), UserSet::empty(4).bytes() + ENTRY_BYTES);
        [Pool::Lasting, Pool::Ranged].into_iter().for_each(|pool| cache.allow(pool, 10 * each));
        let fill = |pool| {
            for number in 0..20 {
                cache.get_or_make_in(pool, Key::of(number), || Ok(UserSet::empty(4))).unwrap();
                assert!(cache.bytes() <= 20 * each);
            }
        };
        let kept =
            |pool| (0..20).filter(|number| cache.get_in::<UserSet>(pool, Key::of(*number)).is_some()).count();
        fill(Pool::Lasting);
        assert_eq!((kept(Pool::Lasting), cache.room()), (20, 0));
        fill(Pool::Ranged);
        assert!(kept(Pool::Ranged) >= 9 && kept(Pool::Lasting) >= 9);
    }

    #[test]
    fn only_the_last_used_of_a_type_are_kept() {
        let cache = Cache::default();
        cache.allow(Pool::Quick, 1 << 20);
        cache.get_or_make_in(Pool::Quick, Key::of(0), || Ok(Vec::<crate::table::Cells>::new())).unwrap();
        for number in [1, 2, 3, 1] {
            cache.get_or_make(Key::of(number), || Ok(UserSet::empty(1))).unwrap();
        }
        cache.keep_latest::<UserSet>(2);
        assert_eq!(
            [1, 2, 3].map(|number| cache.get::<UserSet>(Key::of(number)).is_some()),
            [true, false, true]
        );
        assert_eq!(cache.bytes(), 2 * UserSet::empty(1).bytes() + 3 * ENTRY_BYTES);
    }

    #[test]
    fn stays_within_its_budget_and_keeps_what_is_in_use() {
        let cache = Cache::default();
        cache.allow(Pool::Quick, 1 << 20);
        for number in 0..1000 {
            cache.get_or_make(Key::of(number), || Ok(UserSet::empty(4))).unwrap();
            assert!(cache.get::<UserSet>(Key::of(0)).is_some());
            assert!(cache.bytes() <= 1 << 20);
        }
        assert!(cache.get::<UserSet>(Key::of(1)).is_none());
    }
}
