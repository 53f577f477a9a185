//! The users who are barred in their own right.

use std::sync::Arc;

use rayon::prelude::*;

use crate::bits::UserSet;
use crate::engine::Scope;
use crate::model::recipe::departed_user;
use crate::model::{Error, Filter, Join, Result, Rule, Table, TableId, UserId};
use crate::table::{Draft, Key, Snapshot};

/// Those for whom the never-contact rule holds on the rows that count or on all rows, wherever the as-of date
/// stands, and those for whom it held until their rows were removed.
pub fn barred(scope: &Scope) -> Result<UserSet> {
    let snapshot = &scope.snapshot;
    let later_accounts = later_accounts(snapshot)?;
    let Some(id) = snapshot.library.campaigns.never_contact else { return Ok(later_accounts) };
    let departed = Departed::all(snapshot)?.into_iter().map(|departed| departed.user);
    let mut barred = UserSet::of(snapshot.buckets(), departed).joined(Join::Any, &later_accounts);
    let latest = snapshot.manifest.latest_day().map_or_else(|| scope.clone(), |latest| scope.at(latest));
    for scope in on_all_rows(&latest).into_iter().chain([latest]) {
        barred = barred.joined(Join::Any, &*scope.members(&Rule::saved(id)).map_err(undecidable)?);
    }
    Ok(barred)
}

/// Those who came with the address of someone forgotten, and had rows already or in another table.
fn later_accounts(snapshot: &Snapshot) -> Result<UserSet> {
    let (catalog, uids) = (snapshot.catalog(), &snapshot.manifest.uids);
    let hashes = Vec::from_iter(catalog.later_accounts());
    let found = snapshot.cache().get_or_make(Key::of((&hashes, uids)), || {
        let uids = if hashes.is_empty() { Default::default() } else { snapshot.texts(uids)? };
        let kept_out = uids.par_iter().enumerate().filter(|(_, uid)| catalog.keeps_out(uid));
        let users: Vec<UserId> = kept_out.map(|(user, _)| UserId(user as u32)).collect();
        Ok(UserSet::of(snapshot.buckets(), users))
    });
    found.map(Arc::unwrap_or_clone)
}

/// Those of `users` who are barred. Where the rule needs mending, which an import or a forgetting does not wait for,
/// that is all of them.
pub fn maybe_barred(scope: &Scope, users: UserSet) -> Result<UserSet> {
    match barred(scope) {
        Ok(barred) => Ok(users.joined(Join::All, &barred)),
        Err(error) if error.needs_mending() => Ok(users),
        Err(error) => Err(error),
    }
}

/// The same scope with every row counting; `None` where they all do already.
pub fn on_all_rows(scope: &Scope) -> Option<Scope> {
    scope.snapshot.manifest.tables.iter().any(|table| !table.counted.is_true()).then(|| {
        let mut draft = Draft::new(scope.snapshot.clone());
        draft.manifest.tables.iter_mut().for_each(|table| table.counted = Filter::TRUE);
        Scope::new(draft.snapshot(), scope.as_of, scope.progress.clone())
    })
}

pub fn undecidable(error: Error) -> Error {
    match error {
        _ if error.needs_mending() => Error::invalid(format!(
            "nothing is exported while the never-contact crowd cannot be worked out: {error}"
        )),
        other => other,
    }
}

/// A barred user whom a table has lost. They stay barred until it has a row of theirs again.
pub struct Departed {
    pub user: UserId,
    /// E-mail addresses and phone numbers, in normal form.
    pub addresses: Vec<String>,
}

impl Departed {
    pub fn all(snapshot: &Snapshot) -> Result<Vec<Self>> {
        let of_tables = snapshot.manifest.tables.iter().map(|table| Self::of(snapshot, table));
        Ok(of_tables.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
    }

    pub fn of(snapshot: &Snapshot, table: &Table) -> Result<Vec<Self>> {
        let read = |entry: &str| {
            let user = departed_user(entry).filter(|user| user.0 < snapshot.manifest.uids.len)?;
            Some(Self { user, addresses: entry.split(' ').skip(1).map(str::to_owned).collect() })
        };
        let damaged = || Error::Damaged("a barred user cannot be read".to_owned());
        snapshot.texts(&table.recipe.departed)?.iter().map(|entry| read(entry).ok_or_else(damaged)).collect()
    }

    pub fn store(draft: &mut Draft, table: TableId, all: &[Self]) -> Result<()> {
        let entry =
            |own: &Self| own.addresses.iter().fold(own.user.0.to_string(), |entry, more| entry + " " + more);
        let entries = Vec::from_iter(all.iter().map(entry));
        draft.manifest.table_mut(table)?.recipe.departed = draft.add_list(&entries)?;
        Ok(())
    }
}
