//! Columns, dictionaries and snapshots in memory, and the drafts that make the next snapshot.

mod cache;
mod cells;
mod codec;
mod column;
pub(crate) mod derived;
mod draft;
mod few_buckets;
mod new_blobs;
mod rows;
mod segment;
mod snapshot;
mod spellings;
mod texts;
mod twins;
mod unused;

pub use cache::{Cache, Key, Pool, Weigh};
pub(crate) use cells::with_codes;
pub use cells::{BLANK, Cells, Code, Codes};
pub use column::{ByBucket, ColumnData};
pub use draft::Draft;
pub use new_blobs::NewBlobs;
pub use rows::Rows;
pub use snapshot::{Blobs, Snapshot, Spelled};
pub use spellings::Spellings;
pub use texts::{TextChunk, Texts};
pub use twins::Twins;
pub use unused::held_spellings;
