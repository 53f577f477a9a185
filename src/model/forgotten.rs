//! All that is left of forgotten users: enough to know a uid again, and not to list them.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Forgotten {
    salt: String,
    hashes: BTreeSet<String>,
}

/// Starts an entry of a list that is only the hash of what it was.
const STAND_IN: &str = "(forgotten) ";

impl Forgotten {
    /// `uid` is in the form that [`super::normalize_key`] gives.
    pub fn contains(&self, uid: &str) -> bool {
        !self.is_empty() && self.hashes.contains(&self.hash(uid))
    }

    /// Whether a cell of another user's row, such as "referred by", can only be a forgotten uid.
    pub fn is_named_by(&self, cell: &str, is_impersonal: bool) -> bool {
        !self.is_empty()
            && could_name_a_user(cell, is_impersonal)
            && self.contains(&super::normalize_key(cell))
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

    /// Takes the place of an entry on a never-contact list, which must go on matching.
    pub fn stand_in(&self, entry: &str) -> String {
        format!("{STAND_IN}{}", self.hash(entry))
    }

    /// The hash in a list's entry, where it is a [`Self::stand_in`].
    pub fn hash_in(entry: &str) -> Option<&str> {
        entry.strip_prefix(STAND_IN)
    }

    pub fn salt(&self) -> &str {
        &self.salt
    }

    pub fn hash(&self, uid: &str) -> String {
        sha256_hex(&[&self.salt, uid].concat())
    }
}

/// Whether a text could not also be a plain word, a figure or a short code, as `Beijing`, `1000` and `3C` could.
pub fn is_distinctive(text: &str) -> bool {
    let is_mixed = text.contains(char::is_alphabetic) && text.contains(char::is_numeric);
    text.contains('@') || (is_mixed && text.len() >= 5)
}

/// For a cell of another user's row. See [`super::Table::impersonal_columns`].
pub fn could_name_a_user(cell: &str, is_impersonal: bool) -> bool {
    if is_impersonal { cell.contains('@') } else { is_distinctive(cell) }
}

/// In lower case.
pub fn sha256_hex(text: &str) -> String {
    let digits = Sha256::digest(text).into_iter().flat_map(|byte| [byte >> 4, byte & 15]);
    digits.filter_map(|digit| char::from_digit(digit.into(), 16)).collect()
}
