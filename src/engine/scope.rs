//! The setting in which questions are answered: one snapshot, as of one date.

use std::hash::Hash;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};

use rayon::prelude::*;

use crate::analysis::Question;
use crate::bits::{UserSet, words};
use crate::model::{Day, Filter, Join, Progress, Result, TableKind, ranges};
use crate::table::{Key, Snapshot, Weigh};

/// How many answers of one kind are kept for [`Scope::recall`].
const RECALLED: usize = 8;

#[derive(Clone)]
pub struct Scope {
    pub snapshot: Arc<Snapshot>,
    /// `None` only where none was asked for and the project has no dated rows.
    pub as_of: Option<Day>,
    pub progress: Progress,
    /// Tells a measure that is used again later from one used twice in the same breath.
    pub(super) serial: u64,
    /// See [`crate::model::Rule::nested_in`].
    pub(super) depth: usize,
}

impl Scope {
    /// `as_of` defaults to the latest date in the data.
    pub fn new(snapshot: Arc<Snapshot>, as_of: Option<Day>, progress: Progress) -> Self {
        static SERIAL: AtomicU64 = AtomicU64::new(0);
        let as_of = as_of.or_else(|| snapshot.manifest.latest_day());
        Self { snapshot, as_of, progress, serial: SERIAL.fetch_add(1, Relaxed), depth: 0 }
    }

    /// The same, as of another date.
    pub fn at(&self, as_of: Day) -> Self {
        Self { as_of: Some(as_of), ..self.clone() }
    }

    pub fn ask<Q: Question>(&self, question: &Q) -> Result<Q::Answer> {
        question.answer(self)
    }

    /// For a question that comes up again and again, as those about a baseline do.
    pub fn recall<Q>(&self, question: &Q) -> Result<Q::Answer>
    where
        Q: Question<Answer: Clone + Send + Sync + 'static> + Hash,
    {
        let key = self.rule_key((std::any::type_name::<Q>(), question));
        let answer = self.snapshot.cache().get_or_make_briefly(key, RECALLED, || self.ask(question))?;
        Ok(Arc::unwrap_or_clone(answer))
    }

    pub fn needed_as_of(&self) -> Result<Day> {
        ranges::needed_as_of(self.as_of)
    }

    /// Each uid with a row that counts.
    pub fn everyone(&self) -> Result<Arc<UserSet>> {
        self.cached(self.data_key("everyone"), || {
            let (manifest, buckets) = (&self.snapshot.manifest, self.snapshot.buckets());
            let mut everyone = UserSet::empty(buckets);
            // Users tables come first: they often cover all, and then no other need be loaded.
            for table in manifest.tables_of(TableKind::Users).chain(manifest.tables_of(TableKind::Activity)) {
                if everyone.len() == u64::from(manifest.uids.len) {
                    break;
                }
                everyone = everyone.joined(Join::Any, &self.owners(&self.rows(table, &Filter::TRUE)?)?);
            }
            Ok(everyone)
        })
    }

    /// The users who have one of these rows.
    pub(crate) fn owners(&self, rows: &super::rows::RowPlan) -> Result<UserSet> {
        self.build_set(|bucket, words| {
            rows.select(bucket).users().iter().for_each(|place| words::insert(words, usize::from(*place)))
        })
    }

    /// A key for something that may depend on any table.
    pub(crate) fn data_key(&self, what: impl Hash) -> Key {
        let revisions = self.snapshot.manifest.tables.iter().map(|table| self.snapshot.revision(table));
        Key::of((Vec::from_iter(revisions), self.snapshot.manifest.uids.len, self.as_of, what))
    }

    pub(crate) fn cached<T: Weigh + Send + Sync + 'static>(
        &self,
        key: Key,
        make: impl FnOnce() -> Result<T>,
    ) -> Result<Arc<T>> {
        self.progress.check()?;
        self.snapshot.cache().get_or_make(key, make)
    }

    pub(crate) fn build_set(&self, fill: impl Fn(usize, &mut crate::bits::Words) + Sync) -> Result<UserSet> {
        UserSet::build(self.snapshot.buckets(), |bucket, words| {
            self.progress.check().map(|()| fill(bucket, words))
        })
    }

    pub(crate) fn map_buckets<T: Send>(&self, make: impl Fn(usize) -> T + Sync) -> Result<Vec<T>> {
        let buckets = (0..self.snapshot.buckets()).into_par_iter();
        buckets.map(|bucket| self.progress.check().map(|()| make(bucket))).collect()
    }

    /// Visits every bucket, in any order, with one running result per thread.
    pub(crate) fn fold_buckets<T: Send>(
        &self,
        start: impl Fn() -> T + Sync,
        visit: impl Fn(&mut T, usize) + Sync,
        merge: impl Fn(&mut T, T) + Sync,
    ) -> Result<T> {
        let (buckets, next) = (self.snapshot.buckets(), AtomicUsize::new(0));
        let work = |_| {
            let mut result = start();
            while let Some(bucket) = Some(next.fetch_add(1, Relaxed)).filter(|bucket| *bucket < buckets) {
                self.progress.check()?;
                visit(&mut result, bucket);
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
