//! Keeps users barred through an import that overwrites or removes the rows that barred them.

use std::collections::{BTreeMap, BTreeSet};

use crate::analysis::Scope;
use crate::bits::UserSet;
use crate::contact::{self, AddressBook, Departed, Phones, users_in};
use crate::model::{Progress, Result, Table, TableKind, UserId};
use crate::project::lists;
use crate::table::Draft;

pub fn carry_over(draft: &mut Draft, progress: &Progress) -> Result<()> {
    let (before, after) = (draft.base.clone(), draft.snapshot());
    let tables =
        || after.manifest.tables.iter().filter_map(|now| Some((before.manifest.table(now.id).ok()?, now)));
    if tables().any(|(then, now)| is_overwritten(then, now)) {
        lists::remember_matches(draft)?;
    }
    let bars = before.library.campaigns.never_contact.is_some();
    for (then, now) in tables().filter(|(then, now)| now.kind != TableKind::Lookup && then.runs != now.runs) {
        let may_have_lost = bars && is_overwritten(then, now);
        if !may_have_lost && now.recipe.departed.len == 0 {
            continue;
        }
        let (present, mut departed) = (users_in(&after, now)?, Departed::of(&after, now)?);
        departed.retain(|departed| !present.contains(departed.user));
        let lost = users_in(&before, then)?.without(&present);
        if may_have_lost && !lost.is_empty() {
            departed.extend(barred_among(&Scope::new(before.clone(), None, progress.clone()), lost)?);
        }
        Departed::store(draft, now.id, &departed)?;
    }
    Ok(())
}

fn is_overwritten(then: &Table, now: &Table) -> bool {
    let rows_read: u64 =
        now.recipe.imports.iter().skip(then.recipe.imports.len()).map(|import| import.rows_read).sum();
    then.runs != now.runs && (rows_read == 0 || now.rows() != then.rows() + rows_read)
}

fn barred_among(scope: &Scope, lost: UserSet) -> Result<Vec<Departed>> {
    let barred = contact::maybe_barred(scope, lost)?;
    let mut addresses: BTreeMap<UserId, BTreeSet<String>> =
        barred.iter().map(|user| (user, BTreeSet::new())).collect();
    for book in [
        AddressBook::of_emails(&scope.snapshot)?,
        AddressBook::of_phones(&scope.snapshot, &Phones::default()),
    ] {
        for (user, address) in book.entries_of(&barred)? {
            addresses.entry(user).or_default().insert(address);
        }
    }
    Ok(addresses
        .into_iter()
        .map(|(user, addresses)| Departed { user, addresses: Vec::from_iter(addresses) })
        .collect())
}
