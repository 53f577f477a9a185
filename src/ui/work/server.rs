//! The questions that go to the server of a linked project, and when they may.

use std::cell::{Cell, RefCell};
use std::time::{Duration, Instant};

use eframe::egui::{Context, Id};

use super::answers::{Answer, Answers};
use crate::model::{Error, Progress, Result};
use crate::project::Key;

/// How long the analyst must leave a question alone before the server hears of it.
const PAUSE: Duration = Duration::from_millis(600);
const TICK: Duration = Duration::from_millis(20);

pub struct ServerAnswers {
    answers: Answers,
    waits_for_click: Cell<bool>,
    /// Holds until the work changes.
    is_clicked: Cell<bool>,
    /// Nothing more is asked while it stands.
    failure: RefCell<Option<Error>>,
    /// Whether a question is waiting for a click: in this pass, and in the last.
    is_withheld: [Cell<bool>; 2],
}

impl ServerAnswers {
    pub fn new(ctx: &Context) -> Self {
        let (waits_for_click, is_clicked, failure, is_withheld) = Default::default();
        Self { answers: Answers::of_server(ctx), waits_for_click, is_clicked, failure, is_withheld }
    }

    /// Called in every pass that wants the answer. An error is not the answer's, but stands for all of them.
    pub fn ask<T: Send + Sync + 'static>(
        &self,
        is_ready: bool,
        id: Id,
        key: Key,
        work: impl FnOnce(Progress) -> Result<T> + Send + 'static,
    ) -> Answer<T> {
        let due = Instant::now() + if self.is_clicked.get() { Duration::ZERO } else { PAUSE };
        let mut answer = self.answers.ask_if(is_ready && self.may_ask(), id, key, move |progress| {
            while Instant::now() < due {
                progress.check()?;
                std::thread::sleep(TICK);
            }
            work(progress)
        });
        match answer.error.take().filter(|_| answer.is_current) {
            Some(error) => {
                self.answers.start_over();
                self.failure.replace(Some(error));
                answer.is_current = false;
            }
            None if !answer.is_current && is_ready && !self.may_ask() => self.is_withheld[0].set(true),
            None => {}
        }
        answer
    }

    pub fn may_ask(&self) -> bool {
        self.failure.borrow().is_none() && (self.is_clicked.get() || !self.waits_for_click.get())
    }

    /// Asks for all that is on show, also after a failure.
    pub fn ask_now(&self) {
        self.failure.take();
        self.is_clicked.set(true);
    }

    /// Until the work changes, or [`Self::ask_now`].
    pub fn stop(&self) {
        self.answers.start_over();
        self.failure.replace(Some(Error::Cancelled));
    }

    /// After a login.
    pub fn forget_failure(&self) {
        self.failure.take();
    }

    pub fn failure(&self) -> Option<Error> {
        self.failure.borrow().clone()
    }

    pub fn is_working(&self) -> bool {
        self.answers.is_working()
    }

    pub fn is_waiting(&self) -> bool {
        self.is_withheld[1].get()
    }

    /// Called after the screens, and so before any of them asks about what has changed.
    pub(super) fn end_pass(&self, ctx: &Context, waits_for_click: bool, has_changed: bool) {
        self.answers.end_pass();
        self.waits_for_click.set(waits_for_click);
        if self.is_withheld[1].replace(self.is_withheld[0].take()) != self.is_waiting() {
            ctx.request_repaint();
        }
        if has_changed {
            self.is_clicked.set(false);
            // Another question may fare better, but not without a login.
            self.failure.borrow_mut().take_if(|error| !error.needs_login());
        }
    }
}
