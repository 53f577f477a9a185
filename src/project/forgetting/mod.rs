//! Removes users from the project's bytes: rows, dictionaries, lists, campaigns, rules and history.

mod eraser;
mod scrub;

use foldhash::HashSet;
pub use scrub::{Scrubber, mentions_forgotten};

use super::{History, Project};
use crate::bits::UserSet;
use crate::model::text::words::counted;
use crate::model::{Day, Definition, Error, Join, Progress, Result, Rule, Table, UserId, normalize_key};
use crate::query::Scope;
use crate::table::Draft;
use eraser::Eraser;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Forget {
    /// Also those that the project has not seen yet, which then never enter it.
    Uids(Vec<String>),
    Crowd(Box<Rule>, Option<Day>),
}

#[derive(Clone, Debug, Default)]
pub struct Forgetting {
    /// Those that the project knew.
    pub users: u64,
    pub unknown: u64,
    pub rows: u64,
    /// Cells of other users' rows that named them, and are now blank.
    pub cells: u64,
    /// For rules that are still in memory.
    pub scrubber: Scrubber,
}

impl Forgetting {
    pub fn summary(&self) -> String {
        let mut summary =
            format!("Forgot {} and {}.", counted(self.users, "user"), counted(self.rows, "row"));
        if self.cells > 0 {
            summary += &format!(" Emptied {} of other users that named them.", counted(self.cells, "cell"));
        }
        if self.unknown > 0 {
            summary += &format!(
                " Imports will also keep out {} that the project did not hold.",
                counted(self.unknown, "uid")
            );
        }
        summary
    }
}

impl Forget {
    /// The uids, and those of them that the project knows.
    pub fn find(&self, scope: &Scope) -> Result<(HashSet<String>, UserSet)> {
        let uids: HashSet<String> = match self {
            Self::Uids(uids) => {
                uids.iter().map(|uid| normalize_key(uid).into_owned()).filter(|uid| !uid.is_empty()).collect()
            }
            Self::Crowd(rule, as_of) => {
                let members = as_of.map_or_else(|| scope.clone(), |day| scope.at(day)).members(rule)?;
                scope.uids(&Vec::from_iter(members.iter()))?.into_iter().collect()
            }
        };
        let known = scope.snapshot.texts(&scope.snapshot.manifest.uids)?;
        let users = (0..).zip(known.iter()).filter(|(_, uid)| uids.contains(*uid)).map(|(id, _)| UserId(id));
        let users = UserSet::of(scope.snapshot.buckets(), users);
        Ok((uids, users))
    }
}

impl Project {
    /// There is no undo. Only a salted hash of each uid stays, which keeps it out of later imports.
    pub fn forget(&self, who: &Forget, progress: &Progress) -> Result<Forgetting> {
        self.with_newest(|snapshot| {
            let scope = Scope::new(snapshot.clone(), None, progress.clone());
            let (uids, users) = who.find(&scope)?;
            if uids.is_empty() {
                return Err(Error::invalid("there is nobody to forget"));
            }
            let (known, unknown) = (users.len(), uids.len() as u64 - users.len());
            let mut draft = Draft::new(snapshot.clone());
            let forgotten = &mut draft.library.campaigns.forgotten;
            uids.iter().for_each(|uid| forgotten.insert(uid));
            for uid in barred_uids(&scope, &uids, &users)? {
                forgotten.barred_uids.insert(forgotten.hash(&uid));
            }
            let impersonal = snapshot.manifest.tables.iter().flat_map(Table::impersonal_columns).collect();
            let scrubber = Scrubber { uids, impersonal, ..Scrubber::default() };
            let mut eraser = Eraser::new(draft, users, scrubber);
            let mut rows = 0;
            for table in &snapshot.manifest.tables {
                rows += eraser.table(table, progress)?;
            }
            eraser.keep_shared_addresses()?;
            eraser.uids()?;
            eraser.lists()?;
            let Eraser { mut draft, scrubber, cells, .. } = eraser;
            let forgotten = std::mem::take(&mut draft.library.campaigns.forgotten);
            scrubber.scrub(&mut draft.library)?;
            draft.library.campaigns.forgotten = forgotten;
            for (crowd, before) in draft.library.crowds.iter_mut().zip(&snapshot.library.crowds) {
                // Two that were named after their users must still differ.
                if crowd.name != before.name {
                    crowd.name += &format!(" {}", crowd.id.0);
                }
            }
            for table in &mut draft.manifest.tables {
                scrubber.scrub(&mut table.counted)?;
                scrubber.scrub(&mut table.recipe.imports)?;
                table.recipe.answers.real_uids.retain(|uid| !scrubber.uids.contains(uid));
            }

            self.publish(draft, History::Clear, progress)?;
            if let Some(mut workspace) = self.workspace::<serde_json::Value>()? {
                scrubber.scrub(&mut workspace)?;
                self.save_workspace(&workspace)?;
            }
            Ok(Forgetting { users: known, unknown, rows, cells, scrubber })
        })
    }
}

/// Those of the uids who are never to be contacted, whether the project holds their rows or not.
fn barred_uids(scope: &Scope, uids: &HashSet<String>, users: &UserSet) -> Result<Vec<String>> {
    let never = match scope.never_contact() {
        Ok(never) => never.joined(Join::All, users),
        // Forgetting must not wait for that crowd to be mended, so all of them are taken to be in it.
        Err(Error::Invalid(_)) => return Ok(uids.iter().cloned().collect()),
        Err(error) => return Err(error),
    };
    let (mut barred, library) = (scope.uids(&Vec::from_iter(never.iter()))?, &scope.snapshot.library);
    for crowd in library.crowds.iter().filter(|crowd| library.decides_never_contact(crowd.id)) {
        let Definition::List(list) = &crowd.definition else { continue };
        barred.extend(
            scope.snapshot.texts(&list.uids)?.iter().filter(|uid| uids.contains(*uid)).map(str::to_owned),
        );
    }
    Ok(barred)
}
