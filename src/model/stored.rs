//! Where a table's rows and texts are stored.

use serde::{Deserialize, Serialize};

use super::{BlobId, ColumnId, Day};

/// Texts by their place, in chunks of 65,536.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Dictionary {
    pub len: u32,
    pub chunks: Vec<BlobId>,
}

/// Rows that were written together. A table's runs follow one another in date order.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Run {
    pub segments: Vec<Segment>,
}

/// A run's rows in some buckets: bucket by bucket, and within one by date, time and source row.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Segment {
    /// Each bucket and its number of rows. Rows without a uid have no bucket.
    pub buckets: Vec<(Option<u32>, u32)>,
    /// Each row's user, as a place in its bucket.
    pub users: BlobId,
    /// Milliseconds since midnight, where the files had them.
    pub times: Option<BlobId>,
    /// All of those are 0, as where a program writes plain dates with `00:00:00`.
    #[serde(default)]
    pub is_all_midnight: bool,
    /// A column that has no block is blank here.
    pub blocks: Vec<Block>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Block {
    pub column: ColumnId,
    pub blob: BlobId,
    /// The column's decimals when this was written; it may have gained more since.
    pub scale: u8,
    pub min: i64,
    pub max: i64,
}

impl Run {
    pub fn rows(&self) -> u64 {
        self.segments.iter().map(|segment| segment.rows() as u64).sum()
    }

    pub fn days(&self, date: ColumnId) -> Option<(Day, Day)> {
        let blocks = self.segments.iter().filter_map(|segment| segment.block(date));
        let (first, last) =
            blocks.map(|block| (block.min, block.max)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))?;
        Some((Day(first as i32), Day(last as i32)))
    }
}

impl Segment {
    pub fn rows(&self) -> usize {
        self.buckets.iter().map(|(_, rows)| *rows as usize).sum()
    }

    pub fn block(&self, column: ColumnId) -> Option<&Block> {
        self.blocks.iter().find(|block| block.column == column)
    }
}

/// Some of the uids that the project had on one day, at the cost of a bit each.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Frozen {
    /// The dictionary of that day, where an undone import has taken some of them out of the project's.
    pub uids: Option<Dictionary>,
    /// A Roaring bitmap of places in that dictionary, or else of user ids.
    pub picked: BlobId,
}
