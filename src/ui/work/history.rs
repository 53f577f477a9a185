//! Undo and redo, of the work on show and of changes to saved crowds and measures.

use super::Work;
use crate::model::Library;

const MOST_STEPS: usize = 200;

/// What one undo or redo puts back.
pub struct Step {
    pub work: Work,
    /// The library as it is to become, and as it was left.
    pub library: Option<(Library, Library)>,
}

pub struct History {
    /// The work at the end of the last step.
    settled: Work,
    undo: Vec<Step>,
    redo: Vec<Step>,
}

impl History {
    pub fn new(work: &Work) -> Self {
        Self { settled: work.clone(), undo: Vec::new(), redo: Vec::new() }
    }

    /// Ends a step, if anything has changed since the last.
    pub fn record(&mut self, work: &Work, library: Option<(Library, Library)>) {
        if *work != self.settled || library.is_some() {
            self.undo.push(Step { work: std::mem::replace(&mut self.settled, work.clone()), library });
            self.undo.drain(..self.undo.len().saturating_sub(MOST_STEPS));
            self.redo.clear();
        }
    }

    pub fn can_undo(&self, work: &Work) -> bool {
        !self.undo.is_empty() || *work != self.settled
    }

    pub fn can_redo(&self) -> bool {
        !self.redo.is_empty()
    }

    /// Takes one step back or forward, and returns the change to the library that goes with it.
    pub fn travel(&mut self, work: &mut Work, back: bool) -> Option<(Library, Library)> {
        self.record(work, None);
        let (from, to) =
            if back { (&mut self.undo, &mut self.redo) } else { (&mut self.redo, &mut self.undo) };
        let step = from.pop()?;
        self.settled = step.work.clone();
        let reverse = step.library.clone().map(|(wanted, left)| (left, wanted));
        to.push(Step { work: std::mem::replace(work, step.work), library: reverse });
        step.library
    }
}

/// Puts back only what differs between `wanted` and `left`, so that other programs' edits stay.
pub fn restore(library: &mut Library, wanted: &Library, left: &Library) {
    let current = library.crowds.clone();
    restore_items(&mut library.crowds, &wanted.crowds, &left.crowds, |crowd| crowd.id.0);
    // Taking back a new name must not take back whom a list has matched since.
    for (crowd, now) in library
        .crowds
        .iter_mut()
        .filter_map(|crowd| current.iter().find(|now| now.id == crowd.id).map(|now| (crowd, now)))
    {
        if left.crowd(crowd.id).is_ok_and(|left| left.definition == crowd.definition) {
            crowd.definition = now.definition.clone();
        }
    }
    if wanted.left_out != left.left_out {
        library.left_out = wanted.left_out.clone();
    }
    restore_items(&mut library.measures, &wanted.measures, &left.measures, |named| named.id.0);
    restore_items(&mut library.boards, &wanted.boards, &left.boards, |board| board.id);
}

fn restore_items<T: Clone + PartialEq>(items: &mut Vec<T>, wanted: &[T], left: &[T], id: impl Fn(&T) -> u32) {
    let differing = left.iter().filter(|item| !wanted.contains(item));
    let returning = Vec::from_iter(wanted.iter().filter(|item| !left.contains(item)).cloned());
    let replaced = Vec::from_iter(differing.chain(&returning).map(&id));
    items.retain(|item| !replaced.contains(&id(item)));
    items.extend(returning);
    items.sort_by_key(id);
}
