//! Removes users from the project's bytes: rows, dictionaries, lists, campaigns, rules and history.

mod eraser;
mod scrub;
mod who;

use foldhash::HashSet;
pub use scrub::mentions_forgotten;
pub use who::{Forget, Found};

use super::{History, Project};
use crate::analysis::Scope;
use crate::contact::{AddressBook, Phones, maybe_barred};
use crate::import::forgotten::chain;
use crate::model::{Error, List, Progress, Result, Shut, Table, TableKind, composed, normal_email};
use crate::table::Draft;
use crate::words::{self, counted};
use eraser::Eraser;
use scrub::Scrubber;

const OTHERS_NAMED: usize = 10;

#[derive(Clone, Debug, Default)]
pub struct Forgetting {
    /// Those that the project knew.
    pub users: u64,
    pub unknown: u64,
    pub rows: u64,
    /// Cells of other users' rows that named them, and are now blank.
    pub cells: u64,
    /// See [`Found::others`].
    pub others: Vec<String>,
}

impl Forgetting {
    pub fn summary(&self) -> String {
        let mut summary =
            format!("Forgot {} and {}.", counted(self.users, "user"), counted(self.rows, "row"));
        if self.cells > 0 {
            summary += &format!(" Emptied {} of other users that named them.", counted(self.cells, "cell"));
        }
        if self.unknown > 0 {
            let unknown = counted(self.unknown, "uid");
            summary += &format!(" Imports will also keep out {unknown} that the project did not hold.");
        }
        summary.extend(others_warning(&self.others).map(|warning| format!(" {warning}")));
        summary
    }
}

pub fn others_warning(others: &[String]) -> Option<String> {
    let mut named = Vec::from_iter(others.iter().take(OTHERS_NAMED).cloned());
    let more = (others.len() - named.len()) as u64;
    named.extend((more > 0).then(|| format!("{} more", words::count(more))));
    (!others.is_empty()).then(|| {
        let named = words::listed(&named, "and");
        format!(
            "The same e-mail address stays on {named}. To forget every account that has it, give the address."
        )
    })
}

impl Project {
    /// There is no undo. Only salted hashes stay, which keep them out of later imports.
    pub fn forget(&self, who: &Forget, progress: &Progress) -> Result<Forgetting> {
        self.with_newest(|snapshot| {
            let scope = Scope::new(snapshot.clone(), None, progress.clone());
            let found = who.find(&scope)?;
            match who {
                Forget::Uids(_) if found.uids.is_empty() => {
                    return Err(Error::invalid("there is nobody to forget"));
                }
                Forget::Crowd(..) if found.uids.is_empty() => return Ok(Forgetting::default()),
                _ => {}
            }
            let mut draft = Draft::new(snapshot.clone());
            keep_out(&mut draft, &scope, &found)?;
            let Found { users, uids, unknown, others, .. } = found;
            let impersonal = snapshot.manifest.tables.iter().flat_map(Table::impersonal_columns).collect();
            let uids = uids.iter().map(|uid| composed(uid).into_owned()).collect();
            let (known, scrubber) = (users.len(), Scrubber { uids, impersonal, ..Scrubber::default() });
            let mut eraser = Eraser::new(draft, users, scrubber);
            // A lookup's forgotten keys lead to rows of the tables that use it.
            let depth = |table: &Table| {
                table.columns.iter().map(|own| chain(&snapshot.manifest, own.id).count()).max()
            };
            let mut tables = Vec::from_iter(&snapshot.manifest.tables);
            tables.sort_by_key(|table| (table.kind != TableKind::Lookup, depth(table)));
            tables.into_iter().try_for_each(|table| eraser.table(table, progress))?;
            eraser.keep_shared_addresses()?;
            eraser.uids()?;
            eraser.lists()?;
            eraser.settings()?;
            let Eraser { draft, scrubber, rows, cells, .. } = eraser;
            self.publish_rewriting(
                draft,
                History::Clear,
                Some(&|workspace| scrubber.scrub(workspace)),
                progress,
            )?;
            Ok(Forgetting { users: known, unknown, rows, cells, others })
        })
    }

    /// Lets exports reach an address again whose owner was barred and then forgotten.
    pub fn allow_address(&self, address: &str) -> Result<()> {
        self.edit(|draft| {
            let phones = Phones::default();
            let books = [AddressBook::empty(&draft.base), AddressBook::of_phones(&draft.base, &phones)];
            let forms = books.iter().flat_map(|book| book.forms(address));
            match forms.filter(|form| draft.library.campaigns.forgotten.reopen(Shut::Contact, form)).count() {
                0 => Err(Error::invalid(format!(
                    "{address} is not barred as the address of someone forgotten"
                ))),
                _ => Ok(()),
            }
        })
    }
}

/// Notes the hashes that keep them out of imports and, if they were barred, out of exports.
fn keep_out(draft: &mut Draft, scope: &Scope, found: &Found) -> Result<()> {
    let barred = lasting_bars(scope, found)?;
    let forgotten = &mut draft.library.campaigns.forgotten;
    found.uids.iter().for_each(|uid| forgotten.insert(uid));
    found.addresses.iter().for_each(|address| forgotten.shut(Shut::Guests, address));
    found.given_addresses.iter().for_each(|address| forgotten.shut(Shut::Accounts, address));
    barred.iter().for_each(|address| forgotten.shut(Shut::Contact, address));
    Ok(())
}

/// The addresses of those who are barred, except where only an entry of a list bars them. That entry stays as a
/// hash, until the list no longer has it.
fn lasting_bars(scope: &Scope, found: &Found) -> Result<Vec<String>> {
    let snapshot = &scope.snapshot;
    let barred = maybe_barred(scope, found.users.clone())?;
    if barred.is_empty() {
        return Ok(Vec::new());
    }
    let (lists, mut unlisted) = (snapshot.library.barring_lists(), Draft::new(snapshot.clone()));
    for (_, list) in
        unlisted.library.lists_mut().filter(|(id, _)| lists.iter().any(|(barring, _)| barring == id))
    {
        *list = List::default();
    }
    let by_rule =
        maybe_barred(&Scope::new(unlisted.snapshot(), None, scope.progress.clone()), barred.clone())?;
    let (phones, mut addresses) = (Phones::default(), Vec::new());
    let mut listed = HashSet::default();
    for (_, values) in lists.iter().filter_map(|(_, list)| list.values.as_ref()) {
        listed.extend(snapshot.texts(values)?.iter().filter_map(normal_email));
    }
    for book in [AddressBook::of_emails(snapshot)?, AddressBook::of_phones(snapshot, &phones)] {
        let is_lasting = |(user, address): &(_, String)| by_rule.contains(*user) || !listed.contains(address);
        addresses
            .extend(book.entries_of(&barred)?.into_iter().filter(is_lasting).map(|(_, address)| address));
    }
    Ok(addresses)
}
