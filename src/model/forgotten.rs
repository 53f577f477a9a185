//! All that is left of forgotten users: enough to know a uid again, and not to list them.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::{accent_spellings, fold_case, normal_email, normalize_key};

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default)]
pub struct Forgotten {
    salt: String,
    /// Of uids.
    pub(super) hashes: BTreeSet<String>,
    /// Of addresses in normal form.
    addresses: BTreeSet<(Shut, String)>,
}

/// What is kept out by the address of someone forgotten.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Shut {
    /// Rows that have it and no uid, out of imports.
    Guests,
    /// Every account that has it, out of imports and SQL.
    Accounts,
    /// Every account that has it, out of exports: its owner was barred.
    Contact,
}

/// Starts an entry of a list that is only the hash of what it was.
const STAND_IN: &str = "(forgotten) ";

impl Forgotten {
    /// `uid` is in the form that [`super::normalize_key`] gives.
    pub fn contains(&self, uid: &str) -> bool {
        !self.is_empty() && self.hashes_of(uid).any(|hash| self.hashes.contains(&hash))
    }

    /// Whether a cell of another user's row, such as "referred by", can only be a forgotten uid.
    pub fn is_named_by(&self, cell: &str, is_impersonal: bool) -> bool {
        !self.is_empty() && could_name_a_user(cell, is_impersonal) && self.contains(&normalize_key(cell))
    }

    pub fn insert(&mut self, uid: &str) {
        if self.is_empty() {
            self.salt = format!("{:032x}", rand::random::<u128>());
        }
        let hashes = Vec::from_iter(self.hashes_of(uid));
        self.hashes.extend(hashes);
    }

    /// Follows an [`Self::insert`], which chooses the salt.
    pub fn shut(&mut self, what: Shut, address: &str) {
        let hashes = Vec::from_iter(self.hashes_of(address));
        self.addresses.extend(hashes.into_iter().map(|hash| (what, hash)));
    }

    /// Returns whether it was shut.
    pub fn reopen(&mut self, what: Shut, address: &str) -> bool {
        let hashes = Vec::from_iter(self.hashes_of(address));
        hashes.into_iter().fold(false, |was_shut, hash| self.addresses.remove(&(what, hash)) | was_shut)
    }

    pub fn is_shut(&self, what: Shut, address: &str) -> bool {
        !self.addresses.is_empty()
            && self.hashes_of(address).any(|hash| self.addresses.contains(&(what, hash)))
    }

    pub fn address_hashes(&self, what: Shut) -> impl Iterator<Item = &str> {
        self.addresses.iter().filter(move |(own, _)| *own == what).map(|(_, hash)| hash.as_str())
    }

    pub fn uid_hashes(&self) -> impl Iterator<Item = &str> {
        self.hashes.iter().map(String::as_str)
    }

    pub fn is_empty(&self) -> bool {
        self.hashes.is_empty()
    }

    /// Whether a list's entry is the uid or the address of someone forgotten.
    pub fn knows(&self, entry: &str) -> bool {
        let is_theirs = |address: String| self.is_shut(Shut::Guests, &address);
        self.contains(entry) || (!self.addresses.is_empty() && normal_email(entry).is_some_and(is_theirs))
    }

    /// They take the place of a value on a list that must go on matching: as written, and in normal form.
    pub fn stand_ins(&self, entry: &str) -> impl Iterator<Item = String> {
        let folded = fold_case(entry).into_owned();
        let normal = normal_email(entry).filter(|normal| *normal != folded);
        let hashes =
            [folded].into_iter().chain(normal).flat_map(|form| Vec::from_iter(self.hashes_of(&form)));
        hashes.map(|hash| format!("{STAND_IN}{hash}"))
    }

    /// The hash in a list's entry, where it is one of the [`Self::stand_ins`].
    pub fn hash_in(entry: &str) -> Option<&str> {
        entry.strip_prefix(STAND_IN)
    }

    pub fn salt(&self) -> &str {
        &self.salt
    }

    /// One for each way to encode its accents.
    pub fn hashes_of(&self, text: &str) -> impl Iterator<Item = String> {
        accent_spellings(text).map(|spelling| self.hash(&spelling))
    }

    fn hash(&self, uid: &str) -> String {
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
    const PAIRS: [[u8; 2]; 256] = {
        let (mut pairs, mut byte, digits) = ([[0; 2]; 256], 0, b"0123456789abcdef");
        while byte < 256 {
            pairs[byte] = [digits[byte >> 4], digits[byte & 15]];
            byte += 1;
        }
        pairs
    };
    let pairs = Vec::from_iter(Sha256::digest(text).iter().map(|byte| PAIRS[usize::from(*byte)]));
    String::from_utf8(pairs.into_flattened()).unwrap_or_default()
}
