//! Whom a request to forget is about.

use std::collections::BTreeSet;

use foldhash::HashSet;

use crate::analysis::Scope;
use crate::bits::UserSet;
use crate::contact::{AddressBook, on_all_rows};
use crate::model::{
    Day, Error, Join, MOST_ACCOUNTS_OF_AN_ADDRESS, Result, Rule, UserId, composed, normal_email,
    normalize_key,
};
use crate::project::lists::stored_matches;
use crate::table::Snapshot;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Forget {
    /// Uids, or e-mail addresses for every account that has one. Those that the project has not seen never enter it.
    Uids(Vec<String>),
    Crowd(Box<Rule>, Option<Day>),
}

pub struct Found {
    pub users: UserSet,
    /// Theirs, and all that were given.
    pub uids: HashSet<String>,
    /// How many of those given mean nobody in the project, and have not been forgotten before.
    pub unknown: u64,
    /// The e-mail addresses that were given, and all that the users have, in normal form and without placeholders.
    pub given_addresses: Vec<String>,
    pub addresses: BTreeSet<String>,
    /// The uids of other accounts with one of those addresses, which stay.
    pub others: Vec<String>,
}

/// The uids that a list has matched by one of these addresses, which they may no longer have.
fn former_holders(snapshot: &Snapshot, addresses: &HashSet<String>) -> Result<Vec<String>> {
    let mut uids = Vec::new();
    for list in snapshot.library.lists().filter(|list| list.values.is_some() && !addresses.is_empty()) {
        let is_given = |entry: &str| normal_email(entry).is_some_and(|address| addresses.contains(&address));
        uids.extend(
            stored_matches(snapshot, list)?
                .into_iter()
                .filter(|(_, entry)| is_given(entry))
                .map(|(uid, _)| uid),
        );
    }
    Ok(uids)
}

impl Forget {
    pub fn find(&self, scope: &Scope) -> Result<Found> {
        let (snapshot, book) = (&scope.snapshot, AddressBook::of_emails(&scope.snapshot)?);
        let (mut uids, mut users) = self.named(scope)?;
        let known = HashSet::from_iter(scope.uids(&Vec::from_iter(users.iter()))?);
        let given = HashSet::from_iter(uids.iter().filter_map(|uid| normal_email(uid)));
        let holders =
            if given.is_empty() { Default::default() } else { book.holders(|own| given.contains(own))? };
        let (mut unknown, mut given_addresses, mut holding) = (0, Vec::new(), Vec::new());
        for uid in &uids {
            let address = normal_email(uid);
            let accounts = address.as_ref().and_then(|address| holders.get(address));
            match accounts.filter(|accounts| accounts.len() > MOST_ACCOUNTS_OF_AN_ADDRESS) {
                Some(_) if known.contains(uid) => continue,
                Some(accounts) => {
                    let count = accounts.len();
                    return Err(Error::invalid(format!(
                        "{uid} is on {count} accounts, so it is no one person's; forget them by uid"
                    )));
                }
                None => given_addresses.extend(address),
            }
            holding.extend(accounts.into_iter().flatten().copied());
            let is_news = !known.contains(uid) && !snapshot.library.campaigns.forgotten.contains(uid);
            unknown += u64::from(is_news && accounts.is_none());
        }
        let (_, formerly) = Self::Uids(former_holders(snapshot, &given)?).named(scope)?;
        unknown = unknown.saturating_sub(
            formerly.clone().without(&UserSet::of(snapshot.buckets(), holding.clone())).len(),
        );
        users =
            users.joined(Join::Any, &UserSet::of(snapshot.buckets(), holding)).joined(Join::Any, &formerly);
        uids.extend(scope.uids(&Vec::from_iter(users.iter()))?);
        // An older project may hold a uid twice, with its accents encoded in two ways.
        let accented = uids.iter().filter(|uid| !uid.is_ascii()).cloned().collect();
        users = users.joined(Join::Any, &Self::Uids(accented).named(scope)?.1);
        let theirs = HashSet::from_iter(book.entries_of(&users)?.into_iter().map(|(_, address)| address));
        let mut holders =
            if theirs.is_empty() { Default::default() } else { book.holders(|own| theirs.contains(own))? };
        holders.retain(|_, accounts| accounts.len() <= MOST_ACCOUNTS_OF_AN_ADDRESS);
        let others =
            BTreeSet::from_iter(holders.values().flatten().copied().filter(|user| !users.contains(*user)));
        let addresses = holders.into_keys().chain(given_addresses.iter().cloned()).collect();
        Ok(Found {
            users,
            uids,
            unknown,
            given_addresses,
            addresses,
            others: scope.uids(&Vec::from_iter(others))?,
        })
    }

    /// The texts that were given, and the users whom they or the crowd name.
    fn named(&self, scope: &Scope) -> Result<(HashSet<String>, UserSet)> {
        match self {
            Self::Uids(uids) if uids.is_empty() => {
                Ok((HashSet::default(), UserSet::empty(scope.snapshot.buckets())))
            }
            Self::Uids(uids) => {
                let uids =
                    uids.iter().map(|uid| normalize_key(uid).into_owned()).filter(|uid| !uid.is_empty());
                let (uids, known) =
                    (HashSet::from_iter(uids), scope.snapshot.texts(&scope.snapshot.manifest.uids)?);
                let mut unknown = HashSet::from_iter(uids.iter().map(|uid| composed(uid)));
                let named = Vec::from_iter(
                    (0..).zip(known.iter()).filter(|(_, uid)| unknown.contains(&composed(uid))),
                );
                named.iter().for_each(|(_, uid)| _ = unknown.remove(&composed(uid)));
                // A user's uid is as the project spells it.
                let given = uids.iter().map(String::as_str).filter(|uid| unknown.contains(&composed(uid)));
                let texts = given.chain(named.iter().map(|(_, uid)| *uid)).map(str::to_owned).collect();
                Ok((texts, UserSet::of(scope.snapshot.buckets(), named.iter().map(|(id, _)| UserId(*id)))))
            }
            Self::Crowd(..) if scope.sample().is_some() => Err(Error::invalid(
                "a linked project holds only a sample of a crowd; forget its users by their uids or addresses",
            )),
            Self::Crowd(rule, as_of) => {
                let scope = as_of.map_or_else(|| scope.clone(), |day| scope.at(day));
                let mut users = UserSet::clone(&*scope.members(rule)?);
                // An account none of whose rows count is in no crowd, so it is judged on the rows that it has.
                if let Some(all_rows) = on_all_rows(&scope) {
                    let uncounted = UserSet::clone(&*all_rows.members(rule)?).without(&*scope.everyone()?);
                    users = users.joined(Join::Any, &uncounted);
                }
                Ok((HashSet::default(), users))
            }
        }
    }
}
