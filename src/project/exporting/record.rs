//! Records an export as a campaign, and as a run of a saved export.

use roaring::RoaringBitmap;

use super::Export;
use super::files::add_written;
use crate::analysis::Scope;
use crate::bits::UserSet;
use crate::export::Selection;
use crate::model::export::{Run, SavedExport};
use crate::model::{Campaign, CampaignGroup, Day, Error, Frozen, Result, Written};
use crate::project::Project;
use crate::table::Draft;

impl Project {
    /// Gives the campaign's number.
    pub(super) fn record(
        &self,
        scope: &Scope,
        export: &Export,
        selection: &Selection,
        files: &[Written],
    ) -> Result<Option<u32>> {
        let recorded = self.edit(|draft| {
            check_none_forgotten(scope, draft)?;
            keep_uids(draft, scope)?;
            add_written(&mut draft.library.campaigns, files);
            if let Some(saved) = &export.saved {
                draft.library.campaigns.check_no_rival(saved)?;
            }
            let Some(name) = &export.campaign else { return Ok(None) };
            let groups = Vec::from_iter(selection.groups.iter().map(|group| {
                let (name, held_out, users) = (group.name.clone(), group.held_out, group.users.len());
                CampaignGroup { name, held_out, users, members: freeze(draft, scope, &group.users) }
            }));
            let segments =
                selection.segments.iter().map(|own| (own.name.clone(), freeze(draft, scope, &own.users)));
            let (segments, number) = (segments.collect(), draft.library.campaigns.next_number());
            draft.library.campaigns.exports.push(Campaign {
                number,
                name: name.trim().to_owned(),
                day: Day::today(),
                as_of: selection.as_of,
                is_as_of_latest: selection.as_of >= draft.manifest.default_as_of(),
                crowd: export.request.crowd.clone(),
                seed: selection.seed.clone(),
                groups,
                segments,
            });
            Ok(Some(number))
        });
        recorded.map_err(|error| {
            Error::invalid(format!("nothing was exported, since it could not be recorded: {error}"))
        })
    }

    /// Comes after the files, so that the next list of changes repeats whatever a kill kept from being written.
    pub(super) fn record_run(&self, scope: &Scope, saved: &SavedExport, selection: &Selection) -> Result<()> {
        let recorded = self.edit(|draft| {
            check_none_forgotten(scope, draft)?;
            keep_uids(draft, scope)?;
            let (users, held_out, whole) = (selection.users(), selection.held_out(), selection.whole.len());
            let run = Run { day: Day::today(), as_of: selection.as_of, users, held_out, whole };
            let list = freeze(draft, scope, &selection.whole);
            draft.library.campaigns.save(saved.clone())?.add_run(run, list);
            Ok(())
        });
        recorded.map_err(|error| {
            Error::invalid(format!("the files are written, but not the record of this run: {error}"))
        })
    }

    pub fn delete_campaign(&self, number: u32) -> Result<()> {
        self.edit(|draft| {
            draft.library.campaigns.delete(number);
            Ok(())
        })
    }
}

/// Those that a server has sent are not among the project's own.
fn keep_uids(draft: &Draft, scope: &Scope) -> Result<()> {
    for chunk in scope.snapshot.manifest.uids.chunks.iter().filter(|_| draft.manifest.sample().is_some()) {
        draft.blobs.add(scope.snapshot.blob(*chunk)?.to_vec());
    }
    Ok(())
}

fn check_none_forgotten(scope: &Scope, draft: &Draft) -> Result<()> {
    if scope.snapshot.library.campaigns.forgotten != draft.library.campaigns.forgotten {
        return Err(Error::invalid("users were forgotten in the meantime"));
    }
    Ok(())
}

fn freeze(draft: &mut Draft, scope: &Scope, users: &UserSet) -> Frozen {
    let bits = users.buckets().as_flattened().iter().flat_map(|word| word.to_le_bytes());
    let picked = draft.add_bitmap(RoaringBitmap::from_lsb0_bytes(0, &Vec::from_iter(bits)));
    Frozen { uids: Some(scope.snapshot.manifest.uids.clone()), picked }
}
