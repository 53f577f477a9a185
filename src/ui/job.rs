//! Work that runs beside the window, which is repainted when it ends.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, mpsc};

use eframe::egui::{Context, Id};

use crate::model::{Error, Progress, Result};

/// Dropping it cancels the work.
pub struct Job<T> {
    progress: Progress,
    result: mpsc::Receiver<Result<T>>,
}

impl<T: Send + 'static> Job<T> {
    pub fn spawn(ctx: &Context, work: impl FnOnce(&Progress) -> Result<T> + Send + 'static) -> Self {
        let (sender, result) = mpsc::channel();
        let progress = Progress::default();
        let (busy, shared) = (Busy::new(ctx), progress.clone());
        std::thread::spawn(move || {
            // Nobody is listening once the job has been dropped.
            sender.send(guarded(|| work(&shared))).ok();
            drop(busy);
        });
        Self { progress, result }
    }

    pub fn progress(&self) -> &Progress {
        &self.progress
    }

    /// The result, once, when there is one.
    pub fn poll(&self) -> Option<Result<T>> {
        self.result.try_recv().ok()
    }

    /// Takes a job that has ended out of its place, and gives its result.
    pub fn finished(place: &mut Option<Self>) -> Option<Result<T>> {
        let result = place.as_ref()?.poll()?;
        *place = None;
        Some(result)
    }
}

impl<T> Drop for Job<T> {
    fn drop(&mut self) {
        self.progress.cancel();
    }
}

/// Turns a panic into an error, so that the window lives on.
pub fn guarded<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        let cause = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref().copied());
        let cause = cause.unwrap_or("no cause given");
        Err(Error::invalid(format!("Crowdlens ran into a fault of its own ({cause}). Your work is safe.")))
    })
}

/// Held by each piece of unfinished work. Letting go of it repaints the window.
pub struct Busy {
    ctx: Context,
    _count: Arc<()>,
}

#[derive(Clone, Default)]
struct BusyCount(Arc<()>);

impl Busy {
    pub fn new(ctx: &Context) -> Self {
        let count = ctx.data_mut(|data| data.get_temp_mut_or_default::<BusyCount>(Id::NULL).0.clone());
        Self { ctx: ctx.clone(), _count: count }
    }

    /// Whether any job, question or save is unfinished.
    pub fn any(ctx: &Context) -> bool {
        ctx.data_mut(|data| Arc::strong_count(&data.get_temp_mut_or_default::<BusyCount>(Id::NULL).0) > 1)
    }
}

impl Drop for Busy {
    fn drop(&mut self) {
        self.ctx.request_repaint();
    }
}
