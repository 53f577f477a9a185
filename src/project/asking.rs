//! Asks questions of an open project.

use super::Project;
use crate::analysis::Scope;
use crate::model::{Day, Progress, Result};

impl Project {
    /// Runs `work` on the newest state, so that all its answers belong together.
    /// `as_of` defaults to the latest date in the data.
    pub fn ask<T: Send>(
        &self,
        as_of: Option<Day>,
        progress: &Progress,
        work: impl Fn(&Scope) -> Result<T> + Sync,
    ) -> Result<T> {
        self.with_newest(|snapshot| {
            let scope = self.scope(snapshot, as_of, progress.clone());
            if scope.sample().is_some() {
                // A wait for the server must not take a thread from the pool.
                return work(&scope);
            }
            // From inside the pool, each pass over the buckets starts without waking a thread.
            rayon::scope(|_| work(&scope))
        })
    }
}
