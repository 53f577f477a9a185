//! The worker that answers questions. Each place on screen has one question at a time, and the newest wins.

use std::any::Any;
use std::collections::{HashMap, VecDeque};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};

use eframe::egui::{Context, Id, Ui};

use crate::model::{Error, Progress, Result};
use crate::project::Key;
use crate::ui::job::{Busy, guarded};
use crate::ui::widgets::{self, Tone};

/// Seconds before an old answer is dimmed. Most new ones come sooner, and dimming them would flicker.
const PATIENCE: f64 = 0.2;
/// Passes for which an answer outlives its place on screen, so that going back to a tab shows it at once.
const KEPT_PASSES: u64 = 10_000;

type Erased = Arc<dyn Any + Send + Sync>;

/// The newest answer that a place has, which may be to an earlier question.
pub struct Answer<T> {
    pub value: Option<Arc<T>>,
    pub error: Option<Error>,
    /// Whether it answers the question just asked.
    pub is_current: bool,
    /// In a linked project: whether the server gave it, on all the data.
    pub is_exact: bool,
    is_overdue: bool,
}

impl<T> Answer<T> {
    pub fn get(&self) -> Option<&T> {
        self.value.as_deref()
    }

    /// Dims the rest of `ui` while this answer is out of date.
    pub fn dim(&self, ui: &mut Ui) {
        if self.is_overdue {
            ui.multiply_opacity(0.45);
        }
    }

    /// Draws the answer, dimmed if it is out of date; or else its error, or a word that it is on its way.
    pub fn show<R>(&self, ui: &mut Ui, draw: impl FnOnce(&mut Ui, &T) -> R) -> Option<R> {
        let shown = ui.scope(|ui| {
            self.dim(ui);
            if let Some(error) = &self.error {
                widgets::notice(ui, Tone::Error, error);
            } else if self.value.is_none() && self.is_overdue {
                widgets::muted(ui, "Working it out…");
            }
            self.get().map(|value| draw(ui, value))
        });
        shown.inner
    }
}

#[derive(Default)]
struct Place {
    wanted: Option<Key>,
    answered: Option<(Key, Result<Erased>)>,
    waiting_since: Option<f64>,
    last_pass: u64,
}

struct Question {
    place: Id,
    key: Key,
    work: Box<dyn FnOnce(Progress) -> Result<Erased> + Send>,
    busy: Busy,
}

#[derive(Default)]
struct State {
    places: HashMap<Id, Place>,
    queue: VecDeque<Question>,
    running: Option<(Id, Progress)>,
    answered: u64,
    is_closed: bool,
}

#[derive(Default)]
struct Shared {
    state: Mutex<State>,
    wake: Condvar,
    /// Its work is mostly to wait for a server, which must not take a thread from the pool.
    is_remote: bool,
}

impl Shared {
    fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn serve(&self) {
        let is_idle = |state: &mut State| state.queue.is_empty() && !state.is_closed;
        while !self.wake.wait_while(self.lock(), is_idle).unwrap_or_else(PoisonError::into_inner).is_closed {
            // From inside the pool, each question starts without waking a thread.
            if self.is_remote { self.answer_all() } else { rayon::scope(|_| self.answer_all()) }
        }
    }

    fn answer_all(&self) {
        loop {
            let mut state = self.lock();
            let Some(Question { place, key, work, busy }) = state.queue.pop_front() else { return };
            let progress = Progress::default();
            state.running = Some((place, progress.clone()));
            drop(state);

            let result = guarded(|| work(progress.clone()));
            let mut state = self.lock();
            (state.running, state.answered) = (None, state.answered + 1);
            if let Some(place) = state.places.get_mut(&place).filter(|_| progress.check().is_ok()) {
                place.answered = Some((key, result));
            }
            drop((state, busy));
        }
    }
}

pub struct Answers {
    ctx: Context,
    shared: Arc<Shared>,
}

impl Answers {
    pub fn new(ctx: &Context) -> Self {
        Self::start(ctx, false)
    }

    pub(super) fn of_server(ctx: &Context) -> Self {
        Self::start(ctx, true)
    }

    fn start(ctx: &Context, is_remote: bool) -> Self {
        let shared = Arc::new(Shared { is_remote, ..Shared::default() });
        let worker = shared.clone();
        std::thread::spawn(move || worker.serve());
        Self { ctx: ctx.clone(), shared }
    }

    /// Called in every pass. The work is queued only when `key` differs from the last one at this place.
    pub fn ask<T: Send + Sync + 'static>(
        &self,
        id: Id,
        key: Key,
        work: impl FnOnce(Progress) -> Result<T> + Send + 'static,
    ) -> Answer<T> {
        self.ask_if(true, id, key, work)
    }

    /// Unless it `may_ask`, a new question only ends the work on the last one.
    pub(super) fn ask_if<T: Send + Sync + 'static>(
        &self,
        may_ask: bool,
        id: Id,
        key: Key,
        work: impl FnOnce(Progress) -> Result<T> + Send + 'static,
    ) -> Answer<T> {
        let (now, pass) = (self.ctx.time(), self.ctx.cumulative_pass_nr());
        let is_dragging = self.ctx.dragged_id().is_some() && !self.shared.is_remote;
        let mut state = self.shared.lock();
        let State { places, queue, running, .. } = &mut *state;
        let place = places.entry(id).or_default();
        place.last_pass = pass;
        let has_it =
            self.shared.is_remote && matches!(place.answered, Some((answered, Ok(_))) if answered == key);
        if place.wanted != Some(key) && (has_it || !may_ask) {
            place.wanted = None;
            queue.retain(|queued| queued.place != id);
            running.iter().filter(|(place, _)| *place == id).for_each(|(_, progress)| progress.cancel());
        } else if place.wanted.replace(key) != Some(key) {
            // A drag asks anew in every frame. Were each to cancel the last, no figure would follow it.
            if let Some((_, progress)) = running.as_ref().filter(|(place, _)| *place == id && !is_dragging) {
                progress.cancel();
            }
            let work = Box::new(|progress| Ok(Arc::new(work(progress)?) as Erased));
            let question = Question { place: id, key, work, busy: Busy::new(&self.ctx) };
            match queue.iter_mut().find(|queued| queued.place == id) {
                Some(queued) => *queued = question,
                None => queue.push_back(question),
            }
            self.shared.wake.notify_one();
        }

        let is_current = place.answered.as_ref().is_some_and(|(answered, _)| *answered == key);
        place.waiting_since = (!is_current).then(|| place.waiting_since.unwrap_or(now));
        let patience_left = place.waiting_since.map(|since| since + PATIENCE - now);
        if let Some(left) = patience_left.filter(|left| *left > 0.0) {
            self.ctx.request_repaint_after_secs(left as f32);
        }
        let result = place.answered.as_ref().map(|(_, result)| result.clone());
        Answer {
            value: result.clone().and_then(|result| result.ok()?.downcast().ok()),
            error: result.and_then(Result::err),
            is_current,
            is_exact: false,
            is_overdue: !is_dragging && patience_left.is_some_and(|left| left <= 0.0),
        }
    }

    /// Gives up all work, and has each question that has failed or not been answered asked again.
    pub(super) fn start_over(&self) {
        let mut state = self.shared.lock();
        state.queue.clear();
        state.running.iter().for_each(|(_, progress)| progress.cancel());
        for place in state.places.values_mut() {
            place.wanted = None;
            place.answered.take_if(|(_, result)| result.is_err());
        }
    }

    pub fn so_far(&self) -> u64 {
        self.shared.lock().answered
    }

    pub fn is_working(&self) -> bool {
        let state = self.shared.lock();
        state.running.is_some() || !state.queue.is_empty()
    }

    /// Gives up the questions of places that were not drawn in this pass.
    pub fn end_pass(&self) {
        let pass = self.ctx.cumulative_pass_nr();
        let mut state = self.shared.lock();
        let State { places, queue, running, .. } = &mut *state;
        places.retain(|_, place| place.last_pass + KEPT_PASSES > pass);
        let mut give_up = |id: &Id| {
            let hidden = places.get_mut(id).filter(|place| place.last_pass != pass);
            hidden.map(|place| (place.wanted, place.waiting_since) = (None, None)).is_some()
        };
        queue.retain(|question| !give_up(&question.place));
        if let Some((_, progress)) = running.as_ref().filter(|(id, _)| give_up(id)) {
            progress.cancel();
        }
    }
}

impl Drop for Answers {
    fn drop(&mut self) {
        let mut state = self.shared.lock();
        state.is_closed = true;
        state.queue.clear();
        state.running.iter().for_each(|(_, progress)| progress.cancel());
        self.shared.wake.notify_one();
    }
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc;

    use super::*;

    fn settled<T>(ask: impl Fn() -> Answer<T>) -> Answer<T> {
        std::iter::repeat_with(ask)
            .inspect(|_| std::thread::yield_now())
            .find(|answer| answer.is_current)
            .unwrap()
    }

    #[test]
    fn the_newest_question_cancels_the_older_and_the_last_answer_stays() {
        let answers = Answers::new(&Context::default());
        settled(|| answers.ask(Id::NULL, Key::of(1), |_| Ok(1)));
        let (started, has_started) = mpsc::channel();
        let endless = answers.ask::<i32>(Id::NULL, Key::of(2), move |progress| {
            started.send(()).unwrap();
            loop {
                progress.check()?;
            }
        });
        assert_eq!((endless.get(), endless.is_current), (Some(&1), false));
        has_started.recv().unwrap();
        assert_eq!(settled(|| answers.ask(Id::NULL, Key::of(3), |_| Ok(3))).get(), Some(&3));
    }

    #[test]
    fn a_panic_is_an_error_and_the_worker_lives_on() {
        let answers = Answers::new(&Context::default());
        let failed = settled(|| answers.ask::<i32>(Id::NULL, Key::of(1), |_| panic!("out of range")));
        assert!(failed.error.unwrap().to_string().contains("out of range"));
        assert_eq!(settled(|| answers.ask(Id::NULL, Key::of(2), |_| Ok(2))).get(), Some(&2));
    }
}
