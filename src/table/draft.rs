//! The next state of a project, built in memory. Nothing changes until it is published.

use std::sync::{Arc, Mutex};

use rayon::prelude::*;
use roaring::RoaringBitmap;

use super::new_blobs::NewBlobs;
use super::{Blobs, Rows, Snapshot, TextChunk, codec, segment};
use crate::bits::BUCKET_SIZE;
use crate::model::{
    BlobId, Day, Dictionary, Error, Library, Manifest, Origin, Progress, Result, Run, TableId, limits,
};

impl Snapshot {
    /// The inverse of [`Draft::add_bitmap`].
    pub fn bitmap(&self, id: BlobId) -> Result<RoaringBitmap> {
        let bitmap = RoaringBitmap::deserialize_from(self.blobs.read(id)?.as_slice());
        bitmap.map_err(|_| Error::Damaged("a set of users cannot be read".to_owned()))
    }
}

/// Tables, columns and saved crowds change by editing the public fields; rows and dictionaries
/// through the methods.
pub struct Draft {
    pub base: Arc<Snapshot>,
    pub manifest: Manifest,
    pub library: Library,
    pub blobs: Arc<NewBlobs>,
}

impl Draft {
    pub fn new(base: Arc<Snapshot>) -> Self {
        let blobs = Arc::new(NewBlobs { added: Mutex::default(), stored: base.blobs.clone() });
        Self { manifest: base.manifest.clone(), library: base.library.clone(), blobs, base }
    }

    /// The project as it would be, for questions to be asked of.
    pub fn snapshot(&self) -> Arc<Snapshot> {
        Snapshot::new(
            self.manifest.clone(),
            self.library.clone(),
            self.blobs.clone(),
            self.base.cache().clone(),
        )
    }

    /// `dictionary` with `count` more texts at its end. The caller knows that they are new to it.
    pub fn add_texts<'a>(
        &self,
        dictionary: &Dictionary,
        count: usize,
        text_at: impl Fn(usize) -> &'a str + Sync,
    ) -> Result<Dictionary> {
        if count == 0 {
            return Ok(dictionary.clone());
        }
        let (old_len, len) = (dictionary.len as usize, dictionary.len as usize + count);
        limits::check("the number of different uids or values", len, limits::MAX_USERS)?;
        let (whole, rest) = dictionary.chunks.split_at(old_len / BUCKET_SIZE);
        let partial =
            rest.first().map(|id| codec::decode_texts(&self.blobs.read(*id)?, old_len % BUCKET_SIZE));
        let partial = partial.transpose()?;
        let write = |index: usize| {
            let texts =
                (index * BUCKET_SIZE..len.min((index + 1) * BUCKET_SIZE)).map(|place| match &partial {
                    Some(partial) if place < old_len => partial.get(place % BUCKET_SIZE),
                    _ => text_at(place - old_len),
                });
            let longest = texts.clone().map(str::len).max().unwrap_or(0);
            limits::check("the size of a cell in bytes", longest, limits::MAX_ROW_BYTES)?;
            let too_long = || Error::Limit {
                what: "the size of 65,536 values of a column".to_owned(),
                limit: u32::MAX.into(),
            };
            Ok(self.blobs.add(codec::encode_texts(&TextChunk::new(texts).ok_or_else(too_long)?)))
        };
        let added: Vec<_> =
            (whole.len()..len.div_ceil(BUCKET_SIZE)).into_par_iter().map(write).collect::<Result<_>>()?;
        Ok(Dictionary { len: len as u32, chunks: [whole, &added].concat() })
    }

    /// A dictionary of just these texts.
    pub fn add_list(&self, texts: &[impl AsRef<str> + Sync]) -> Result<Dictionary> {
        self.add_texts(&Dictionary::default(), texts.len(), |place| texts[place].as_ref())
    }

    pub fn add_bitmap(&self, mut bitmap: RoaringBitmap) -> BlobId {
        let mut bytes = Vec::new();
        bitmap.optimize();
        bitmap.serialize_into(&mut bytes).expect("a vector takes any bytes");
        self.blobs.add(bytes)
    }

    /// Takes out of a table at least its rows dated `since` or later, or with `None` all of them.
    /// Giving them back to [`Self::add_rows`], ahead of newer rows, keeps their order.
    pub fn take_rows(&mut self, table: TableId, since: Option<Day>) -> Result<Vec<Rows>> {
        let kept = self.runs_before(table, since)?;
        self.take_runs(table, kept)
    }

    /// Adds rows of any dates, as later in the source than those that the table has.
    pub fn add_rows(&mut self, id: TableId, mut batches: Vec<Rows>, progress: &Progress) -> Result<()> {
        batches.retain(|batch| !batch.is_empty());
        if batches.is_empty() {
            return Ok(());
        }
        let table = self.manifest.table(id)?;
        let mut kept = table.runs.len();
        if let Some(date) = table.roles.date.filter(|_| kept > 0) {
            // Undated rows come before all others.
            let first_day = |batch: &Rows| batch.column(date).filter(|days| !days.has_blank())?.span();
            let since =
                batches.iter().map(|batch| first_day(batch).map(|(first, _)| Day(first as i32))).min();
            kept = self.runs_before(id, since.flatten())?;
        }
        if kept < table.runs.len()
            && let Some(buckets) = self.few_buckets(&Vec::from_iter(&batches))
        {
            return self.add_within_runs(id, &buckets, batches, progress);
        }
        // Each run is over twice the size of the next, so a year of daily imports leaves a handful.
        let mut size = table.runs[kept..].iter().map(Run::rows).sum::<u64>()
            + batches.iter().map(Rows::len).sum::<usize>() as u64;
        while kept > 0 && table.runs[kept - 1].rows() <= size * 2 {
            kept -= 1;
            size += table.runs[kept].rows();
        }
        let mut all = self.take_runs(id, kept)?;
        all.append(&mut batches);
        let run = segment::write_run(self.manifest.table(id)?, all, &self.blobs, progress)?;
        self.manifest.table_mut(id)?.runs.push(run);
        Ok(())
    }

    /// Lets go of the cells of columns that are gone, and keeps the id counters from going back.
    pub fn tidy(&mut self) {
        self.manifest.last_id = self.manifest.last_id.max(self.base.manifest.last_id);
        self.library.last_id = self.library.last_id.max(self.base.library.last_id);
        for table in &mut self.manifest.tables {
            let stored = table.columns.iter().filter(|column| column.origin == Origin::Stored);
            let stored: foldhash::HashSet<_> = stored.map(|column| column.id).collect();
            for segment in table.runs.iter_mut().flat_map(|run| &mut run.segments) {
                segment.blocks.retain(|block| stored.contains(&block.column));
            }
        }
    }

    /// How many of a table's runs end before a date.
    fn runs_before(&self, table: TableId, day: Option<Day>) -> Result<usize> {
        let table = self.manifest.table(table)?;
        let (Some(date), Some(day)) = (table.roles.date, day) else { return Ok(0) };
        Ok(table.runs.iter().take_while(|run| run.days(date).is_none_or(|(_, last)| last < day)).count())
    }

    fn take_runs(&mut self, id: TableId, kept: usize) -> Result<Vec<Rows>> {
        let runs = self.manifest.table_mut(id)?.runs.split_off(kept);
        let (table, blobs) = (self.manifest.table(id)?, &*self.blobs);
        let segments = Vec::from_iter(runs.iter().flat_map(|run| &run.segments));
        segments.par_iter().map(|segment| segment::read_rows(blobs, table, segment)).collect()
    }
}
