//! Changes the rows of a few buckets, and leaves the segments of all the others as they are.

use std::collections::BTreeSet;

use foldhash::HashSet;
use rayon::prelude::*;

use super::{Draft, Rows, segment};
use crate::bits::{BUCKET_SIZE, Bucket};
use crate::model::{ColumnId, Progress, Result, Run, Segment, TableId};

/// Where more than one bucket in this many is touched, the runs are written afresh.
const FEW: usize = 4;

impl Draft {
    /// The buckets of these rows, if they are few.
    pub(super) fn few_buckets(&self, batches: &[&Rows]) -> Option<BTreeSet<Bucket>> {
        let mut buckets = BTreeSet::new();
        for user in batches.iter().flat_map(|batch| &batch.users) {
            if buckets.insert(Bucket::of(*user)) && !self.are_few(&buckets) {
                return None;
            }
        }
        Some(buckets)
    }

    fn are_few(&self, buckets: &BTreeSet<Bucket>) -> bool {
        buckets.len() * FEW <= (self.manifest.uids.len as usize).div_ceil(BUCKET_SIZE)
    }

    /// Takes out of a table at least the rows that share a user, or a cell of `column`, with one of `new`.
    /// They go back as those of [`Self::take_rows`] do.
    pub fn take_rows_like(
        &mut self,
        id: TableId,
        new: &[&Rows],
        column: ColumnId,
        progress: &Progress,
    ) -> Result<Vec<Rows>> {
        let Some(mut buckets) = self.few_buckets(new) else { return self.take_rows(id, None) };
        let cells = new.iter().filter_map(|rows| rows.column(column));
        let wanted =
            HashSet::from_iter(cells.flat_map(|cells| (0..cells.len()).filter_map(|row| cells.value(row))));
        let (low, high) = (wanted.iter().min().copied(), wanted.iter().max().copied());
        let table = self.manifest.table(id)?;
        let holding = |own: &Segment| {
            let cells = segment::read_column(&*self.blobs, own, table.column(column)?)?;
            let holds = |(_, rows): &(Bucket, std::ops::Range<usize>)| {
                let mut near = vec![0; rows.len().div_ceil(64)];
                cells.mark(rows.clone(), &(low.unwrap_or(1).into()..=high.unwrap_or(0).into()), &mut near);
                crate::bits::words::positions(&near).any(|row| wanted.contains(&cells.get(rows.start + row)))
            };
            Ok(Vec::from_iter(segment::buckets(own).filter(holds).map(|(bucket, _)| bucket)))
        };
        let may_hold = |own: &&Segment| {
            own.block(column).is_some_and(|block| low <= Some(block.max) && Some(block.min) <= high)
        };
        let segments = table.runs.par_iter().flat_map(|run| &run.segments).filter(may_hold);
        buckets.extend(segments.map(holding).collect::<Result<Vec<_>>>()?.into_iter().flatten());
        if self.are_few(&buckets) {
            self.take_buckets(id, &buckets, progress)
        } else {
            self.take_rows(id, None)
        }
    }

    /// Gives a table back the `runs` that [`Self::take_rows`] took all its rows from. `changed` has an entry for each
    /// of their segments in turn: its rows, with their dates as they were, or `None` where it stays as it is.
    pub fn put_back(
        &mut self,
        id: TableId,
        mut runs: Vec<Run>,
        changed: Vec<Option<Rows>>,
        progress: &Progress,
    ) -> Result<()> {
        let (table, mut changed) = (self.manifest.table(id)?, changed.into_iter());
        for run in &mut runs {
            let mut batches = Vec::new();
            run.segments.retain(|_| changed.next().flatten().map(|rows| batches.push(rows)).is_none());
            run.segments.extend(segment::write_run(table, batches, &self.blobs, progress)?.segments);
        }
        runs.retain(|run| !run.segments.is_empty());
        self.manifest.table_mut(id)?.runs = runs;
        Ok(())
    }

    fn take_buckets(
        &mut self,
        id: TableId,
        buckets: &BTreeSet<Bucket>,
        progress: &Progress,
    ) -> Result<Vec<Rows>> {
        let (mut runs, mut taken) = (std::mem::take(&mut self.manifest.table_mut(id)?.runs), Vec::new());
        let table = self.manifest.table(id)?;
        for run in &mut runs {
            let is_touched =
                |own: &mut Segment| segment::buckets(own).any(|(bucket, _)| buckets.contains(&bucket));
            let mut others = Vec::new();
            for own in run.segments.extract_if(.., is_touched) {
                let rows = segment::read_rows(&*self.blobs, table, &own)?;
                let goes = |row: usize| buckets.contains(&Bucket::of(rows.users[row]));
                taken.push(rows.filtered(goes));
                others.push(rows.filtered(|row| !goes(row)));
            }
            run.segments.extend(segment::write_run(table, others, &self.blobs, progress)?.segments);
        }
        runs.retain(|run| !run.segments.is_empty());
        self.manifest.table_mut(id)?.runs = runs;
        Ok(taken)
    }

    /// Puts each row, which is of one of these buckets, into the run that its date belongs to.
    pub(super) fn add_within_runs(
        &mut self,
        id: TableId,
        buckets: &BTreeSet<Bucket>,
        mut batches: Vec<Rows>,
        progress: &Progress,
    ) -> Result<()> {
        let mut all = self.take_buckets(id, buckets, progress)?;
        all.append(&mut batches);
        let table = self.manifest.table(id)?;
        let (date, mut runs) = (table.roles.date, table.runs.clone());
        let starts = Vec::from_iter(runs.iter().skip(1).map(|run| Some(i64::from(run.days(date?)?.0.0))));
        let run_of = |rows: &Rows, row: usize| {
            let day = date.and_then(|date| rows.column(date)?.value(row));
            starts.iter().take_while(|start| day.is_some() && **start <= day).count()
        };
        for index in 0..=starts.len() {
            let own = all.iter().map(|rows| rows.filtered(|row| run_of(rows, row) == index)).collect();
            let written = segment::write_run(table, own, &self.blobs, progress)?;
            match runs.get_mut(index) {
                Some(run) => run.segments.extend(written.segments),
                None => runs.push(written),
            }
        }
        self.manifest.table_mut(id)?.runs = runs;
        Ok(())
    }
}
