//! Stable ids. Stored rules hold these and never names, so renaming breaks nothing.

use serde::{Deserialize, Serialize};

macro_rules! id {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        pub struct $name(pub u32);
    };
}

id!(TableId);
id!(
    /// Unique in the whole project, not only in its table.
    ColumnId
);
id!(
    /// A saved crowd or a list.
    CrowdId
);
id!(MeasureId);
id!(
    /// A uid's place in the dictionary: dense, and in order of first appearance.
    UserId
);

impl UserId {
    /// Stands on rows that have no uid, and on every row of a lookup table.
    pub const NONE: Self = Self(u32::MAX);
}

/// The hash of a stored block of bytes: its name and its checksum in one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct BlobId(pub u128);

impl BlobId {
    pub fn of(bytes: &[u8]) -> Self {
        Self(xxhash_rust::xxh3::xxh3_128(bytes))
    }
}

impl From<BlobId> for String {
    fn from(id: BlobId) -> Self {
        format!("{:032x}", id.0)
    }
}

impl TryFrom<String> for BlobId {
    type Error = std::num::ParseIntError;

    fn try_from(hex: String) -> Result<Self, Self::Error> {
        u128::from_str_radix(&hex, 16).map(Self)
    }
}
