//! Exports a crowd's users, and records it as a campaign.

use std::path::PathBuf;

use roaring::RoaringBitmap;

use super::files::{add_written, target, written};
use crate::analysis::Scope;
use crate::export::{Part, Request, Selection, Staged, users_text, write_users};
use crate::model::{Campaign, CampaignGroup, Day, Error, Frozen, Progress, Result, Written};
use crate::project::Project;
use crate::words::counted;

/// Parts that wait without a name. Further ones are closed, as a program may hold only so many files open.
const OPEN_FILES: usize = 100;

#[derive(Clone, Debug, PartialEq)]
pub enum Destination {
    File(PathBuf),
    /// Fails with [`Error::FileExists`] where it would replace a file.
    NewFile(PathBuf),
    /// Text for the clipboard.
    Text,
}

#[derive(Clone, Debug)]
pub struct Export {
    pub request: Request,
    pub as_of: Option<Day>,
    pub destination: Destination,
    /// The name to record it under. Without one, nobody counts as contacted.
    pub campaign: Option<String>,
}

#[derive(Clone)]
pub struct Exported {
    pub selection: Selection,
    /// Each file and its number of users.
    pub files: Vec<(PathBuf, u64)>,
    pub text: String,
    /// Cells that got an apostrophe.
    pub escaped: u64,
    /// The number of its record.
    pub campaign: Option<u32>,
}

impl Exported {
    /// What the analyst should know besides the number of users, a sentence each.
    pub fn remarks(&self) -> Vec<String> {
        let escaped =
            format!("An apostrophe keeps {} from running as a formula.", counted(self.escaped, "cell"));
        self.selection.remarks().into_iter().chain((self.escaped > 0).then_some(escaped)).collect()
    }
}

impl Project {
    /// The record is saved before the files appear, so that nobody is contacted off the record.
    pub fn export(&self, export: &Export, progress: &Progress) -> Result<Exported> {
        let Export { request, as_of, destination, campaign } = export;
        if campaign.is_none() && request.hold_out.units() != 0 {
            return Err(Error::invalid("a hold-out needs the export to be recorded"));
        }
        let (mut exported, waiting, scope) = self.ask(*as_of, progress, |scope| {
            let selection = Selection::new(scope, request)?;
            progress.start(selection.users());
            let mut exported =
                Exported { selection, files: Vec::new(), text: String::new(), escaped: 0, campaign: None };
            let mut waiting = Vec::new();
            let (Destination::File(path) | Destination::NewFile(path)) = destination else {
                exported.text = users_text(scope, request, &exported.selection)?;
                return Ok((exported, waiting, scope.clone()));
            };
            target(path, scope.snapshot.catalog())?;
            let parts = Part::all(&exported.selection, request.part_rows, path)?;
            if let (Destination::NewFile(_), Some(part)) =
                (destination, parts.iter().find(|part| part.path.exists()))
            {
                return Err(Error::FileExists(part.path.clone()));
            }
            for part in parts {
                let (target, failed) =
                    (target(&part.path, scope.snapshot.catalog())?, |error| Error::file(&part.path, error));
                let mut staged = Staged::beside(&target).map_err(failed)?;
                exported.escaped += write_users(scope, request, &part, &mut staged)?;
                let file = written(&mut staged, &part.path)?;
                if waiting.len() >= OPEN_FILES {
                    staged.close().map_err(failed)?;
                }
                waiting.push(((staged, target), file));
                exported.files.push((part.path, part.size));
            }
            Ok((exported, waiting, scope.clone()))
        })?;
        progress.check()?;
        let (staged, files): (Vec<_>, Vec<_>) = waiting.into_iter().unzip();
        match campaign {
            Some(name) => {
                exported.campaign = Some(self.record(&scope, name, request, &exported.selection, &files)?)
            }
            None if files.is_empty() => {}
            None => self.note_written(&files)?,
        }
        if let Err(error) = Staged::place_all(staged) {
            exported.campaign.map(|number| self.delete_campaign(number)).transpose()?;
            return Err(error);
        }
        Ok(exported)
    }

    fn record(
        &self,
        scope: &Scope,
        name: &str,
        request: &Request,
        selection: &Selection,
        files: &[Written],
    ) -> Result<u32> {
        let recorded = self.edit(|draft| {
            let (then, now) = (&scope.snapshot.library.campaigns, &draft.library.campaigns);
            if then.forgotten != now.forgotten {
                return Err(Error::invalid("users were forgotten in the meantime"));
            }
            let mut groups = Vec::new();
            for group in &selection.groups {
                let bits = group.users.buckets().as_flattened().iter().flat_map(|word| word.to_le_bytes());
                let picked = draft.add_bitmap(RoaringBitmap::from_lsb0_bytes(0, &Vec::from_iter(bits)));
                let members = Frozen { uids: Some(scope.snapshot.manifest.uids.clone()), picked };
                let (name, held_out, users) = (group.name.clone(), group.held_out, group.users.len());
                groups.push(CampaignGroup { name, held_out, users, members });
            }
            add_written(&mut draft.library.campaigns, files);
            let number = draft.library.campaigns.next_number();
            draft.library.campaigns.exports.push(Campaign {
                number,
                name: name.trim().to_owned(),
                day: Day::today(),
                as_of: selection.as_of,
                is_as_of_latest: selection.as_of >= scope.snapshot.manifest.latest_day(),
                crowd: request.crowd.clone(),
                seed: request.seed.clone(),
                groups,
            });
            Ok(number)
        });
        recorded.map_err(|error| {
            Error::invalid(format!("nothing was exported, since it could not be recorded: {error}"))
        })
    }

    pub fn delete_campaign(&self, number: u32) -> Result<()> {
        self.edit(|draft| {
            draft.library.campaigns.delete(number);
            Ok(())
        })
    }
}
