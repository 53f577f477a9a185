//! What the project remembers of its exports.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::{BlobId, CrowdId, Day, Dictionary, Error, Result, Rule, same_name};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Campaigns {
    /// Left out of every export. It stays named when that crowd is deleted, so that exports fail.
    pub never_contact: Option<CrowdId>,
    /// Oldest first.
    pub exports: Vec<Campaign>,
    pub forgotten: Forgotten,
}

/// The record of one export.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Campaign {
    /// Counts up from 1.
    pub number: u32,
    pub name: String,
    /// By the clock.
    pub day: Day,
    pub as_of: Option<Day>,
    pub crowd: Rule,
    pub seed: String,
    pub groups: Vec<CampaignGroup>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CampaignGroup {
    /// Empty for the only group that was exported.
    pub name: String,
    pub held_out: bool,
    /// Its size on the day.
    pub users: u64,
    pub members: Frozen,
}

/// Some of the uids that the project had on one day. The dictionary shares its chunks with the
/// project's, so freezing millions of users costs a bit each.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Frozen {
    pub uids: Dictionary,
    /// A Roaring bitmap of places in `uids`.
    pub picked: BlobId,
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

    /// Whether a cell of another user's row, such as "referred by", can only be a forgotten uid.
    pub fn is_named_by(&self, cell: &str) -> bool {
        !self.is_empty() && is_distinctive(cell) && self.contains(&super::normalize_key(cell))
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

/// Whether a text could not also be a plain word, a figure or a short code, as `Beijing`, `1000` and `3C` could.
pub fn is_distinctive(text: &str) -> bool {
    let is_mixed = text.contains(char::is_alphabetic) && text.contains(char::is_numeric);
    text.contains('@') || (is_mixed && text.len() >= 5)
}

/// In lower case.
pub fn sha256_hex(text: &str) -> String {
    let digits = Sha256::digest(text).into_iter().flat_map(|byte| [byte >> 4, byte & 15]);
    digits.filter_map(|digit| char::from_digit(digit.into(), 16)).collect()
}

impl Campaign {
    /// The first day that the project's figures did not cover when it was exported.
    pub fn first_new_day(&self) -> Day {
        self.as_of.map_or(self.day, |as_of| as_of.plus(1))
    }

    /// How many were exported, or else held out.
    pub fn users(&self, held_out: bool) -> u64 {
        self.groups.iter().filter(|group| group.held_out == held_out).map(|group| group.users).sum()
    }
}

impl CampaignGroup {
    pub fn label(&self) -> String {
        match self.name.as_str() {
            _ if self.held_out => "Hold-out".to_owned(),
            "" => "Exported".to_owned(),
            name => format!("Group {name}"),
        }
    }
}

impl Campaigns {
    pub fn export(&self, number: u32) -> Result<&Campaign> {
        let found = self.exports.iter().find(|campaign| campaign.number == number);
        found.ok_or_else(|| Error::invalid("this campaign has been deleted"))
    }

    /// Its users then no longer count as contacted.
    pub fn delete(&mut self, number: u32) {
        self.exports.retain(|campaign| campaign.number != number);
    }

    /// The one with this number, or else the latest with this name.
    pub fn named(&self, name: &str) -> Result<&Campaign> {
        let by_number = name.parse().ok().and_then(|number| self.export(number).ok());
        let found =
            by_number.or_else(|| self.exports.iter().rfind(|campaign| same_name(&campaign.name, name)));
        found.ok_or_else(|| {
            super::text::no_such("campaign", name, self.exports.iter().map(|known| &*known.name))
        })
    }

    /// The users exported for contact on or after a date.
    pub fn contacted_since(&self, day: Day) -> impl Iterator<Item = &Frozen> {
        let groups = self
            .exports
            .iter()
            .filter(move |campaign| campaign.day >= day)
            .flat_map(|campaign| &campaign.groups);
        groups.filter(|group| !group.held_out).map(|group| &group.members)
    }

    pub fn blobs(&self) -> Vec<BlobId> {
        let frozen = self.exports.iter().flat_map(|campaign| &campaign.groups).map(|group| &group.members);
        let blobs = frozen.flat_map(|frozen| frozen.uids.chunks.iter().chain([&frozen.picked]));
        Vec::from_iter(BTreeSet::from_iter(blobs.copied()))
    }
}
