//! Lets campaigns share the project's uid dictionary, so that each costs only a bitmap.

use foldhash::HashMap;

use crate::bits::BUCKET_SIZE;
use crate::model::{Dictionary, Result};
use crate::table::{Draft, Snapshot};

/// Only a campaign whose users an undone import has taken away keeps a dictionary of its own.
pub fn share(draft: &mut Draft) -> Result<()> {
    let (then, now) = (&draft.base.manifest.uids, &draft.manifest.uids);
    if now.len < then.len {
        draft
            .library
            .campaigns
            .members_mut()
            .for_each(|members| _ = members.uids.get_or_insert(then.clone()));
    }
    if draft.library.campaigns.members_mut().all(|members| members.uids.is_none()) {
        return Ok(());
    }
    let (snapshot, mut shared) = (draft.snapshot(), HashMap::<Dictionary, u32>::default());
    for members in draft.library.campaigns.members_mut() {
        let Some(own) = &members.uids else { continue };
        if !shared.contains_key(own) {
            shared.insert(own.clone(), common_start(&snapshot, own, now)?);
        }
        if snapshot.bitmap(members.picked)?.max().is_none_or(|last| last < shared[own]) {
            members.uids = None;
        }
    }
    Ok(())
}

/// How many texts two dictionaries begin alike with.
fn common_start(snapshot: &Snapshot, a: &Dictionary, b: &Dictionary) -> Result<u32> {
    let Some(index) = a.chunks.iter().zip(&b.chunks).position(|(a, b)| a != b) else {
        return Ok(a.len.min(b.len));
    };
    let (a, b) = (snapshot.chunk_once(a, index)?, snapshot.chunk_once(b, index)?);
    Ok((index * BUCKET_SIZE + a.iter().zip(b.iter()).take_while(|(a, b)| a == b).count()) as u32)
}
