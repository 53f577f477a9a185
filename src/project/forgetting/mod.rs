//! Removes users from the project's bytes: rows, dictionaries, lists, campaigns, rules and history.

mod eraser;
mod scrub;

use foldhash::HashSet;
pub use scrub::{Scrubber, mentions_forgotten};

use super::{History, Project};
use crate::analysis::Scope;
use crate::bits::UserSet;
use crate::model::{CrowdId, Day, Definition, Error, Progress, Result, Rule, Table, UserId, normalize_key};
use crate::table::Draft;
use crate::words::counted;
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
            uids.iter().for_each(|uid| draft.library.campaigns.forgotten.insert(uid));
            let impersonal = snapshot.manifest.tables.iter().flat_map(Table::impersonal_columns).collect();
            let scrubber = Scrubber { uids, impersonal, ..Scrubber::default() };
            let mut eraser = Eraser::new(draft, users, scrubber);
            let mut rows = 0;
            for table in &snapshot.manifest.tables {
                rows += eraser.table(table, progress)?;
            }
            eraser.keep_shared_addresses()?;
            eraser.uids()?;
            eraser.lists(&barring_lists(&scope)?)?;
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

/// The lists that keep their members from being contacted. One of those who opted in does the opposite.
fn barring_lists(scope: &Scope) -> Result<Vec<CrowdId>> {
    let never = match scope.never_contact() {
        Ok(never) => Some(never),
        // Forgetting must not wait for that crowd to be mended.
        Err(Error::Invalid(_)) => None,
        Err(error) => return Err(error),
    };
    let (library, mut barring) = (&scope.snapshot.library, Vec::new());
    for crowd in library.crowds.iter().filter(|crowd| library.decides_never_contact(crowd.id)) {
        if let Definition::List(_) = crowd.definition {
            let is_within = |never: &UserSet| {
                scope
                    .members(&Rule::saved(crowd.id))
                    .is_ok_and(|members| members.common(never) == members.len())
            };
            barring.extend(never.as_ref().is_none_or(is_within).then_some(crowd.id));
        }
    }
    Ok(barring)
}
