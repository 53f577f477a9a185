//! One memory budget for loaded columns and for all that is computed from them.

use std::any::{Any, TypeId};
use std::hash::Hash;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use foldhash::HashMap;

use crate::bits::UserSet;
use crate::model::Result;

/// What an entry costs beyond its own bytes; it also bounds their number.
const ENTRY_BYTES: usize = 4096;

/// The share of the budget that quickly remade values may take: one part in this many.
const QUICK_SHARE: usize = 12;

pub trait Weigh {
    /// Quickly remade values come in floods, as from a drag, and must not push the others out.
    const QUICKLY_REMADE: bool = false;

    fn bytes(&self) -> usize;
}

impl Weigh for UserSet {
    const QUICKLY_REMADE: bool = true;

    fn bytes(&self) -> usize {
        self.bytes()
    }
}

/// A hash of all that a value was made from, so no entry is ever out of date.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Key(u128);

impl Key {
    pub fn of(parts: impl Hash) -> Self {
        let mut hasher = xxhash_rust::xxh3::Xxh3Default::new();
        parts.hash(&mut hasher);
        Self(hasher.digest128())
    }
}

type Shared = Arc<dyn Any + Send + Sync>;

/// Drops what has gone unused for longest. No lock is held while a value is made.
#[derive(Default)]
pub struct Cache {
    pools: [Mutex<State>; 2],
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
    fn state(&self, quickly_remade: bool) -> MutexGuard<'_, State> {
        self.pools[usize::from(quickly_remade)].lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn allow(&self, budget: usize) {
        for (quickly_remade, share) in [(true, budget / QUICK_SHARE), (false, budget - budget / QUICK_SHARE)]
        {
            let mut state = self.state(quickly_remade);
            state.budget = state.budget.max(share);
        }
    }

    pub fn get<T: Weigh + Any + Send + Sync>(&self, key: Key) -> Option<Arc<T>> {
        let mut state = self.state(T::QUICKLY_REMADE);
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
        if let Some(value) = self.get(key) {
            return Ok(value);
        }
        let value = Arc::new(make()?);
        let bytes = value.bytes() + ENTRY_BYTES;
        let mut state = self.state(T::QUICKLY_REMADE);
        state.make_room(bytes);
        let entry = Entry { value: value.clone(), bytes, used: state.clock };
        state.bytes += bytes;
        state.bytes -= state.entries.insert((TypeId::of::<T>(), key), entry).map_or(0, |twin| twin.bytes);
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
        let value = Arc::new(make()?);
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

    pub fn bytes(&self) -> usize {
        self.state(true).bytes + self.state(false).bytes
    }
}

impl State {
    fn make_room(&mut self, needed: usize) {
        if self.bytes + needed <= self.budget {
            return;
        }
        let mut by_age: Vec<_> = self.entries.iter().map(|(key, entry)| (entry.used, *key)).collect();
        by_age.sort_unstable_by_key(|(used, _)| *used);
        // A little more than is needed, so that the next entry does not sort again.
        let target = (self.budget - self.budget / 32).saturating_sub(needed);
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
    fn stays_within_its_budget_and_keeps_what_is_in_use() {
        let cache = Cache::default();
        cache.allow(1 << 20);
        for number in 0..1000 {
            cache.get_or_make(Key::of(number), || Ok(UserSet::empty(4))).unwrap();
            assert!(cache.get::<UserSet>(Key::of(0)).is_some());
            assert!(cache.bytes() <= 1 << 20);
        }
        assert!(cache.get::<UserSet>(Key::of(1)).is_none());
    }
}
