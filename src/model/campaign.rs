//! What the project remembers of its exports.

use std::collections::BTreeSet;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::export::SavedExport;
use super::{BlobId, CrowdId, Day, Error, Forgotten, Frozen, Result, Rule, same_name};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Campaigns {
    /// Left out of every export. It stays named when that crowd is deleted, so that exports fail.
    pub never_contact: Option<CrowdId>,
    /// The crowd of those who have not agreed, once they have been made a part of it.
    pub refusers: Option<CrowdId>,
    /// Oldest first.
    pub exports: Vec<Campaign>,
    pub saved: Vec<SavedExport>,
    /// The highest number at the last deletion, so that none is given out twice.
    used_numbers: u32,
    pub forgotten: Forgotten,
    /// Every file that has been exported or saved, recorded as a campaign or not.
    pub written: Vec<Written>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Written {
    pub path: PathBuf,
    /// Of its bytes, and of its first line. Format version 1 kept neither.
    pub fingerprint: Option<BlobId>,
    pub heading: Option<BlobId>,
    /// The same for the files of all runs of an export to one name.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub series: Option<BlobId>,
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
    /// Whether that was the latest date in the data. Format version 1 did not say.
    #[serde(default)]
    pub is_as_of_latest: bool,
    pub crowd: Rule,
    pub seed: String,
    pub groups: Vec<CampaignGroup>,
    /// Each with its users of all groups.
    #[serde(default)]
    pub segments: Vec<(String, Frozen)>,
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

impl Campaign {
    /// The first day whose orders can be its doing. With the as-of date moved back, it is a trial on the past.
    pub fn first_new_day(&self) -> Day {
        match self.as_of {
            Some(as_of) if !self.is_as_of_latest => as_of.plus(1),
            as_of => as_of.map_or(self.day, |as_of| as_of.max(self.day)).plus(1),
        }
    }

    /// How many were exported, or else held out.
    pub fn users(&self, held_out: bool) -> u64 {
        self.groups.iter().filter(|group| group.held_out == held_out).map(|group| group.users).sum()
    }
}

impl Campaigns {
    pub fn export(&self, number: u32) -> Result<&Campaign> {
        let found = self.exports.iter().find(|campaign| campaign.number == number);
        found.ok_or_else(|| Error::invalid("this campaign has been deleted"))
    }

    /// Its users then no longer count as contacted.
    pub fn delete(&mut self, number: u32) {
        self.used_numbers = self.next_number() - 1;
        self.exports.retain(|campaign| campaign.number != number);
    }

    pub fn next_number(&self) -> u32 {
        self.exports.last().map_or(0, |last| last.number).max(self.used_numbers) + 1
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

    /// The users of the campaigns on or after a date. A hold-out is among them, so that later campaigns
    /// treat it as they do the groups that it is compared with.
    pub fn contacted_since(&self, day: Day) -> impl Iterator<Item = &Frozen> {
        let campaigns = self.exports.iter().filter(move |campaign| campaign.day >= day);
        campaigns.flat_map(|campaign| &campaign.groups).map(|group| &group.members)
    }

    /// The groups that `exported(…)` and `held_out(…)` mean: of every campaign of a name, or of the one of a number.
    pub fn groups_of(&self, name: &str, held_out: bool, group: Option<&str>) -> Result<Vec<&CampaignGroup>> {
        let mut campaigns = Vec::from_iter(self.exports.iter().filter(|own| same_name(&own.name, name)));
        if campaigns.is_empty() && self.saved_named(name).is_none_or(|saved| !saved.runs.is_empty()) {
            campaigns.push(self.named(name)?);
        }
        let groups = campaigns.into_iter().flat_map(|own| &own.groups).filter(|own| own.held_out == held_out);
        let groups = Vec::from_iter(groups.filter(|own| group.is_none_or(|name| same_name(&own.name, name))));
        match group {
            Some(group) if groups.is_empty() => {
                Err(Error::invalid(format!("\"{name}\" has no group {group}")))
            }
            _ => Ok(groups),
        }
    }

    pub fn saved_named(&self, name: &str) -> Option<&SavedExport> {
        self.saved.iter().find(|saved| same_name(&saved.name, name.trim()))
    }

    /// The same, or else an error that suggests the nearest name.
    pub fn find_saved(&self, name: &str) -> Result<&SavedExport> {
        let known = self.saved.iter().map(|saved| &*saved.name);
        self.saved_named(name).ok_or_else(|| super::text::no_such("saved export", name, known))
    }

    pub fn check_no_rival(&self, export: &SavedExport) -> Result<()> {
        let is_rival = |own: &&SavedExport| {
            !same_name(&own.name, &export.name)
                && own.folder == export.folder
                && same_name(&own.file, &export.file)
        };
        if let Some(rival) = self.saved.iter().find(is_rival) {
            return Err(Error::invalid(format!("the saved export \"{}\" goes to that file", rival.name)));
        }
        Ok(())
    }

    /// In place of the one of its name, whose runs it takes over.
    pub fn save(&mut self, export: SavedExport) -> Result<&mut SavedExport> {
        self.check_no_rival(&export)?;
        let at = self.saved.iter().position(|own| same_name(&own.name, &export.name)).unwrap_or_else(|| {
            self.saved.push(SavedExport::default());
            self.saved.len() - 1
        });
        let SavedExport { runs, last, .. } = std::mem::take(&mut self.saved[at]);
        self.saved[at] = SavedExport { runs, last, ..export };
        Ok(&mut self.saved[at])
    }

    /// Its campaigns stay.
    pub fn delete_saved(&mut self, name: &str) {
        self.saved.retain(|saved| !same_name(&saved.name, name.trim()));
    }

    pub fn members_mut(&mut self) -> impl Iterator<Item = &mut Frozen> {
        let recorded = self.exports.iter_mut().flat_map(|Campaign { groups, segments, .. }| {
            groups.iter_mut().map(|group| &mut group.members).chain(segments.iter_mut().map(|(_, own)| own))
        });
        recorded.chain(self.saved.iter_mut().flat_map(|saved| &mut saved.last))
    }

    pub fn blobs(&self) -> Vec<BlobId> {
        let recorded = self.exports.iter().flat_map(|Campaign { groups, segments, .. }| {
            groups.iter().map(|group| &group.members).chain(segments.iter().map(|(_, own)| own))
        });
        let frozen = recorded.chain(self.saved.iter().flat_map(|saved| &saved.last));
        let blobs = frozen
            .flat_map(|frozen| frozen.uids.iter().flat_map(|uids| &uids.chunks).chain([&frozen.picked]));
        Vec::from_iter(BTreeSet::from_iter(blobs.copied()))
    }
}
