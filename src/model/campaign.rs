//! What the project remembers of its exports.

use serde::{Deserialize, Serialize};

use super::{BlobId, Day, List};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Campaigns {}

impl Campaigns {
    /// The users exported for contact on or after a date.
    pub fn contacted_since(&self, _day: Day) -> Vec<&List> {
        Vec::new()
    }

    pub fn blobs(&self) -> Vec<BlobId> {
        Vec::new()
    }
}
