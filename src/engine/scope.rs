//! The setting in which questions are answered: one snapshot, as of one date.

use std::any::Any;
use std::hash::Hash;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};

use rayon::prelude::*;

use crate::bits::{Bucket, UserSet};
use crate::model::{Day, Decimal, Error, Progress, Result, ranges};
use crate::plan::{Memo, Planner, Set};
use crate::table::{Key, Snapshot, Weigh};

/// The server of a linked project.
pub trait Remote: Send + Sync {
    /// Those of the sample who are in a top or bottom group of all users.
    fn ranked(&self, scope: &Scope, set: &Set) -> Result<UserSet>;
    /// The answer, on all the data, to one of the questions that go to [`Scope::on_server`].
    fn answer(&self, sample: &Scope, question: &dyn Any) -> Result<Box<dyn Any>>;
}

#[derive(Clone)]
pub struct Scope {
    pub snapshot: Arc<Snapshot>,
    /// `None` only where none was asked for and the project has no dated rows.
    pub as_of: Option<Day>,
    pub progress: Progress,
    /// Tells a measure that is used again later from one used twice in the same breath.
    pub(super) serial: u64,
    /// Its measures are sure to come up again.
    pub(super) is_first_of_many: bool,
    planned: Arc<Memo>,
    /// `None` where nothing may wait for a server.
    pub(crate) remote: Option<Arc<dyn Remote>>,
    /// Whether counts and reports go to the server.
    pub(crate) is_on_server: bool,
}

impl Scope {
    /// `as_of` defaults to the latest date in the data.
    pub fn new(snapshot: Arc<Snapshot>, as_of: Option<Day>, progress: Progress) -> Self {
        static SERIAL: AtomicU64 = AtomicU64::new(0);
        let as_of = as_of.or_else(|| snapshot.manifest.default_as_of());
        let (serial, planned) = (SERIAL.fetch_add(1, Relaxed), Arc::default());
        Self {
            snapshot,
            as_of,
            progress,
            serial,
            is_first_of_many: false,
            planned,
            remote: None,
            is_on_server: false,
        }
    }

    /// In a linked project, counts, card counts and reports are of all the data here. Ask it nothing else.
    pub fn exact(&self) -> Self {
        Self { is_on_server: self.snapshot.manifest.sample().is_some(), ..self.clone() }
    }

    /// The percentage of the users that its answers are about, unless that is all of them.
    pub fn sample(&self) -> Option<Decimal> {
        self.snapshot.manifest.sample().filter(|_| !self.is_on_server)
    }

    pub(crate) fn on_server<T: Any>(&self, question: &dyn Any) -> Result<T> {
        let answer = self.remote()?.answer(&Self { is_on_server: false, ..self.clone() }, question)?;
        Ok(*answer.downcast().expect("a question has one type of answer"))
    }

    pub(super) fn remote(&self) -> Result<&dyn Remote> {
        let unheard =
            || Error::NeedsServer("a sample cannot stand for this, so it needs the server".to_owned());
        self.remote.as_deref().ok_or_else(unheard)
    }

    /// For a crowd that many questions are about to be asked of: its measures are kept at once.
    pub fn first_of_many(&self) -> Self {
        Self { is_first_of_many: true, ..self.clone() }
    }

    /// The same, as of another date.
    pub fn at(&self, as_of: Day) -> Self {
        Self { as_of: Some(as_of), ..self.clone() }
    }

    pub(crate) fn planner(&self) -> Planner<'_> {
        Planner::new(&self.snapshot, self.as_of, &self.planned)
    }

    pub fn needed_as_of(&self) -> Result<Day> {
        ranges::needed_as_of(self.as_of)
    }

    /// `what` is a node of a plan, with whatever else the value was made from. Sets and lanes span all users too.
    pub(crate) fn key(&self, what: impl Hash) -> Key {
        Key::of((Key::of(what), self.snapshot.manifest.uids.len))
    }

    pub(crate) fn cached<T: Weigh + Send + Sync + 'static>(
        &self,
        what: impl Hash,
        make: impl FnOnce() -> Result<T>,
    ) -> Result<Arc<T>> {
        self.progress.check()?;
        self.snapshot.cache().get_or_make(self.key(what), make)
    }

    pub(crate) fn build_set(&self, fill: impl Fn(Bucket, &mut crate::bits::Words) + Sync) -> Result<UserSet> {
        UserSet::build(self.snapshot.buckets(), |bucket, words| {
            self.progress.check().map(|()| fill(bucket, words))
        })
    }

    pub(crate) fn map_buckets<T: Send>(&self, make: impl Fn(Bucket) -> T + Sync) -> Result<Vec<T>> {
        let buckets = Bucket::par_all(self.snapshot.buckets());
        buckets.map(|bucket| self.progress.check().map(|()| make(bucket))).collect()
    }

    /// Visits every bucket, in any order, with one running result per thread.
    pub(crate) fn fold_buckets<T: Send>(
        &self,
        start: impl Fn() -> T + Sync,
        visit: impl Fn(&mut T, Bucket) + Sync,
        merge: impl Fn(&mut T, T) + Sync,
    ) -> Result<T> {
        let (buckets, next) = (self.snapshot.buckets(), AtomicUsize::new(0));
        let work = |_| {
            let mut result = start();
            while let Some(bucket) = Some(next.fetch_add(1, Relaxed)).filter(|bucket| *bucket < buckets) {
                self.progress.check()?;
                visit(&mut result, Bucket(bucket));
            }
            Ok(result)
        };
        let threads = (0..rayon::current_num_threads().min(buckets)).into_par_iter().with_max_len(1);
        let merged = threads.map(work).try_reduce_with(|mut a, b| {
            merge(&mut a, b);
            Ok(a)
        });
        merged.unwrap_or_else(|| Ok(start()))
    }
}
