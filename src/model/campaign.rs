//! What the project remembers of its exports.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::{BlobId, CrowdId, Day, List};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Campaigns {
    /// Left out of every export. It stays named when that crowd is deleted, so that exports fail.
    pub never_contact: Option<CrowdId>,
    pub forgotten: Forgotten,
}

/// All that is left of forgotten users: enough to know a uid again, and not to list them.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Forgotten {
    salt: String,
    hashes: BTreeSet<String>,
}

impl Forgotten {
    /// `uid` is in the form that [`super::normalize_key`] gives.
    pub fn contains(&self, uid: &str) -> bool {
        !self.is_empty() && self.hashes.contains(&self.hash(uid))
    }

    pub fn insert(&mut self, uid: &str) {
        if self.is_empty() {
            self.salt = format!("{:032x}", rand::random::<u128>());
        }
        self.hashes.insert(self.hash(uid));
    }

    pub fn len(&self) -> usize {
        self.hashes.len()
    }

    pub fn is_empty(&self) -> bool {
        self.hashes.is_empty()
    }

    fn hash(&self, uid: &str) -> String {
        sha256_hex(&[&self.salt, uid].concat())
    }
}

/// In lower case.
pub fn sha256_hex(text: &str) -> String {
    let digits = Sha256::digest(text).into_iter().flat_map(|byte| [byte >> 4, byte & 15]);
    digits.filter_map(|digit| char::from_digit(digit.into(), 16)).collect()
}

impl Campaigns {
    /// The users exported for contact on or after a date.
    pub fn contacted_since(&self, _day: Day) -> Vec<&List> {
        Vec::new()
    }

    pub fn blobs(&self) -> Vec<BlobId> {
        Vec::new()
    }
}
