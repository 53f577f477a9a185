//! The setting that a plan is made in. It keeps plans from growing too deep, and makes each part once.

use std::any::Any;
use std::hash::Hash;
use std::sync::{Mutex, PoisonError};

use foldhash::HashMap;

use crate::model::{Day, Result, limits, ranges};
use crate::table::{Key, Snapshot};

/// Which rows after the as-of date there may be.
#[derive(Clone, Copy, PartialEq, Hash)]
pub enum LaterRows {
    /// Only the project's own, so most tables need no cut-off.
    Known,
    /// Any: a warehouse goes on growing.
    Unknown,
    /// Any, and they count too.
    Counted,
}

/// The parts planned so far for one snapshot, each with how deep it goes.
#[derive(Default)]
pub struct Memo(Mutex<HashMap<Key, Remembered>>);

type Remembered = (Box<dyn Any + Send>, usize);

pub struct Planner<'a> {
    pub(super) snapshot: &'a Snapshot,
    pub(super) as_of: Option<Day>,
    pub(super) later_rows: LaterRows,
    memo: &'a Memo,
    depth: usize,
    deepest: usize,
}

impl<'a> Planner<'a> {
    pub fn new(snapshot: &'a Snapshot, as_of: Option<Day>, memo: &'a Memo) -> Self {
        Self { snapshot, as_of, later_rows: LaterRows::Known, memo, depth: 0, deepest: 0 }
    }

    pub fn expecting(self, later_rows: LaterRows) -> Self {
        Self { later_rows, ..self }
    }

    pub(super) fn needed_as_of(&self) -> Result<Day> {
        ranges::needed_as_of(self.as_of)
    }

    /// Plans a part as of a date of its own, if it has one.
    pub(super) fn on_day<T>(&mut self, day: Option<Day>, plan: impl FnOnce(&mut Self) -> T) -> T {
        let outer = (self.as_of, self.later_rows);
        if day.is_some() {
            self.as_of = day;
            self.later_rows = if outer.1 == LaterRows::Counted { LaterRows::Unknown } else { outer.1 };
        }
        let planned = plan(self);
        (self.as_of, self.later_rows) = outer;
        planned
    }

    /// Groups, saved crowds, top lists and formulas each have a limit, and this one keeps them from
    /// multiplying past the stack. It also ends whatever is made from itself.
    pub(super) fn nested<T>(
        &mut self,
        levels: usize,
        plan: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        self.reach(levels)?;
        self.depth += levels;
        let planned = limits::with_stack(|| plan(self));
        self.depth -= levels;
        planned
    }

    fn reach(&mut self, levels: usize) -> Result<()> {
        self.deepest = self.deepest.max(self.depth + levels);
        let what = "the nesting of groups, saved crowds, top lists and formulas together";
        limits::check(what, self.depth + levels, limits::MAX_NESTING)
    }

    /// Plans `what` only the first time, so that parts which share parts take no longer than they are long.
    pub(super) fn once<T: Clone + Send + 'static>(
        &mut self,
        what: impl Hash,
        plan: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let (key, memo) = (Key::of((what, self.as_of, self.later_rows)), self.memo);
        let known = || memo.0.lock().unwrap_or_else(PoisonError::into_inner);
        let found = known()
            .get(&key)
            .and_then(|(planned, levels)| Some((planned.downcast_ref::<T>()?.clone(), *levels)));
        if let Some((planned, levels)) = found {
            return self.reach(levels).map(|()| planned);
        }
        let beside = std::mem::replace(&mut self.deepest, self.depth);
        let planned = plan(self)?;
        known().insert(key, (Box::new(planned.clone()), self.deepest - self.depth));
        self.deepest = self.deepest.max(beside);
        Ok(planned)
    }
}
