//! One unchanging state of a project. Its columns load on first use.

use std::sync::{Arc, OnceLock};

use foldhash::HashMap;
use rayon::prelude::*;

use super::{Cache, Key, Pool, Spellings, TextChunk, Texts, codec};
use crate::bits::{BUCKET_SIZE, Bucket};
use crate::model::{
    BlobId, Catalog, Dictionary, Error, Library, Manifest, Result, Segment, Table, TableId, TableKind,
};

/// Each pool's budget grows with the project: a base, and bytes for each row and each user.
const BUDGETS: [(Pool, usize, usize, usize); 3] =
    [(Pool::Lasting, 200 << 20, 16, 32), (Pool::Ranged, 40 << 20, 0, 76), (Pool::Quick, 16 << 20, 0, 12)];

/// Where blobs come from. What it returns has been checked against the id.
pub trait Blobs: Send + Sync {
    fn read(&self, id: BlobId) -> Result<Arc<Vec<u8>>>;
}

struct NoBlobs;

impl Blobs for NoBlobs {
    fn read(&self, _: BlobId) -> Result<Arc<Vec<u8>>> {
        Err(Error::Outdated)
    }
}

pub struct Snapshot {
    pub manifest: Manifest,
    pub library: Library,
    pub(super) blobs: Arc<dyn Blobs>,
    cache: Arc<Cache>,
    rows_revisions: HashMap<TableId, Key>,
    uids_revision: Key,
    revision: OnceLock<Key>,
}

impl Snapshot {
    pub fn new(manifest: Manifest, library: Library, blobs: Arc<dyn Blobs>, cache: Arc<Cache>) -> Arc<Self> {
        let rows: u64 = manifest.tables.iter().map(Table::rows).sum();
        for (pool, base, per_row, per_user) in BUDGETS {
            cache.allow(pool, base + per_row * rows as usize + per_user * manifest.uids.len as usize);
        }
        let stored = manifest.tables.iter().map(|table| (table.id, Key::of((table.id, &table.runs))));
        let (rows_revisions, uids_revision) = (stored.collect(), Key::of(&manifest.uids));
        Arc::new(Self {
            rows_revisions,
            uids_revision,
            revision: OnceLock::new(),
            manifest,
            library,
            blobs,
            cache,
        })
    }

    /// The state before a project's first import.
    pub fn empty() -> Arc<Self> {
        Self::new(Manifest::default(), Library::default(), Arc::new(NoBlobs), Arc::default())
    }

    /// The same, with only the lookups and the segments that hold a bucket's rows.
    pub fn around(&self, bucket: Bucket) -> Arc<Self> {
        let mut manifest = self.manifest.clone();
        let holds = |own: &Segment| own.buckets.iter().any(|(own, _)| *own == Some(bucket.index() as u32));
        for table in manifest.tables.iter_mut().filter(|table| table.kind != TableKind::Lookup) {
            // Whether a table has times of day must stay as it is.
            let timed = table.runs.iter().flat_map(|run| &run.segments).filter(|own| own.times.is_some());
            let timed = timed.min_by_key(|own| (own.is_all_midnight, !holds(own))).cloned();
            for run in &mut table.runs {
                run.segments.retain(|own| holds(own) || Some(own) == timed.as_ref());
            }
        }
        Self::new(manifest, self.library.clone(), self.blobs.clone(), self.cache.clone())
    }

    pub fn catalog(&self) -> Catalog<'_> {
        Catalog { manifest: &self.manifest, library: &self.library }
    }

    pub fn cache(&self) -> &Arc<Cache> {
        &self.cache
    }

    pub fn blob(&self, id: BlobId) -> Result<Arc<Vec<u8>>> {
        self.blobs.read(id)
    }

    pub fn buckets(&self) -> usize {
        (self.manifest.uids.len as usize).div_ceil(BUCKET_SIZE)
    }

    /// Changes with anything at all: for whole answers, which have no plan to name what they read.
    pub fn revision(&self) -> Key {
        *self.revision.get_or_init(|| Key::of(serde_json::to_vec(&(&self.manifest, &self.library)).ok()))
    }

    pub(crate) fn rows_revision(&self, table: &Table) -> Key {
        self.rows_revisions[&table.id]
    }

    pub(crate) fn uids_revision(&self) -> Key {
        self.uids_revision
    }

    /// One chunk of a dictionary, kept for the next use.
    pub fn chunk(&self, dictionary: &Dictionary, index: usize) -> Result<Arc<TextChunk>> {
        self.cache.get_or_make(Key::of(dictionary.chunks.get(index)), || self.read_chunk(dictionary, index))
    }

    /// One chunk of a dictionary, for a single pass over a large one: it is not kept, unless it already is.
    pub fn chunk_once(&self, dictionary: &Dictionary, index: usize) -> Result<Arc<TextChunk>> {
        let kept = self.cache.get(Key::of(dictionary.chunks.get(index)));
        kept.map_or_else(|| self.read_chunk(dictionary, index).map(Arc::new), Ok)
    }

    fn read_chunk(&self, dictionary: &Dictionary, index: usize) -> Result<TextChunk> {
        let id =
            dictionary.chunks.get(index).ok_or_else(|| Error::Damaged("a text is missing".to_owned()))?;
        let len = (dictionary.len as usize).saturating_sub(index * BUCKET_SIZE).min(BUCKET_SIZE);
        codec::decode_texts(&self.blobs.read(*id)?, len)
    }

    pub fn texts(&self, spelled: &impl Spelled) -> Result<Texts> {
        spelled.all(self)
    }

    pub(super) fn read_texts(&self, dictionary: &Dictionary) -> Result<Texts> {
        let chunks = (0..dictionary.chunks.len()).into_par_iter().map(|index| self.chunk(dictionary, index));
        Ok(Texts { chunks: chunks.collect::<Result<_>>()? })
    }

    /// The texts at some places, loading only their chunks.
    pub fn texts_at(&self, dictionary: &Dictionary, places: &[u32]) -> Result<Vec<String>> {
        let mut wanted = Vec::from_iter(places.iter().map(|place| *place as usize / BUCKET_SIZE));
        wanted.sort_unstable();
        wanted.dedup();
        let kept = |index: &usize| self.cache.get::<TextChunk>(Key::of(dictionary.chunks.get(*index)));
        let chunks = match wanted.iter().map(kept).collect::<Option<Vec<_>>>() {
            Some(chunks) => chunks,
            None => {
                // Whoever needs this many chunks will need the rest with their next few questions.
                if wanted.len() * 4 > dictionary.chunks.len() {
                    self.texts(dictionary)?;
                }
                wanted.par_iter().map(|index| self.chunk(dictionary, *index)).collect::<Result<_>>()?
            }
        };
        let text = |place: usize| {
            chunks[wanted.partition_point(|index| *index < place / BUCKET_SIZE)].get(place % BUCKET_SIZE)
        };
        Ok(places.iter().map(|place| text(*place as usize).to_owned()).collect())
    }
}

/// Texts that a snapshot can read.
pub trait Spelled {
    fn all(&self, snapshot: &Snapshot) -> Result<Texts>;
    fn at(&self, snapshot: &Snapshot, places: &[u32]) -> Result<Vec<String>>;
}

impl Spelled for Dictionary {
    fn all(&self, snapshot: &Snapshot) -> Result<Texts> {
        snapshot.read_texts(self)
    }

    fn at(&self, snapshot: &Snapshot, places: &[u32]) -> Result<Vec<String>> {
        snapshot.texts_at(self, places)
    }
}

impl Spelled for Spellings {
    fn all(&self, snapshot: &Snapshot) -> Result<Texts> {
        self.as_made().map_or_else(|| self.as_stored().all(snapshot), |texts| Ok(texts.clone()))
    }

    fn at(&self, snapshot: &Snapshot, places: &[u32]) -> Result<Vec<String>> {
        let Some(texts) = self.as_made() else { return self.as_stored().at(snapshot, places) };
        Ok(places.iter().map(|place| texts.get(*place as usize).to_owned()).collect())
    }
}
