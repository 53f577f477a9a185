//! Saving the workspace in a file that others write to as well. A project holds one workspace, so the crowd
//! that another window left there becomes a saved crowd before this window's takes its place.

use super::Workspace;
use crate::model::{CrowdId, Definition, Forgotten, Library, Result};
use crate::project::Project;
use crate::project::forgetting::mentions_forgotten;
use crate::ui::command::Command;
use crate::ui::format::unused_name;

const NAME: &str = "From another window";
/// They also mark the crowd as one that nobody has made their own yet.
const NOTES: &str = "Kept because two windows had this project open.";

/// What this window last knew the file to hold.
pub struct Known {
    workspace: Workspace,
    forgotten: Forgotten,
}

impl Known {
    pub fn new(project: &Project, workspace: Workspace) -> Self {
        Self { workspace, forgotten: project.snapshot().library.campaigns.forgotten.clone() }
    }

    /// Returns the commands that are to follow.
    pub fn save(&mut self, project: &Project, ours: &Workspace) -> Result<Vec<Command>> {
        let mut then = Vec::new();
        let workspace = project.with_newest(|snapshot| {
            // A workspace that cannot be read was reported on opening, and holds nothing to keep.
            let stored = project.workspace::<Workspace>().ok().flatten();
            let forgotten = &snapshot.library.campaigns.forgotten;
            let left = stored.clone().unwrap_or_default();
            // Ours may still name the forgotten, and must not bring them back into the file.
            if *forgotten != self.forgotten && left != *ours && mentions_forgotten(&(ours, &left), forgotten)
            {
                then.extend(take_over(left.clone()));
                return Ok(left);
            }
            let is_news =
                |stored: &&Workspace| stored.work != self.workspace.work && stored.work != ours.work;
            if let Some(theirs) = stored.as_ref().filter(is_news) {
                let kept = project.edit(|draft| Ok(self.keep(&mut draft.library, theirs, ours)))?;
                then.extend(kept.map(|name| {
                    Command::Notify(format!("Another window’s unsaved crowd is kept as “{name}”."))
                }));
            }
            let mut drafts = left.work.drafts;
            drafts.retain(|draft| {
                !self.workspace.work.drafts.contains(draft) && !ours.work.drafts.contains(draft)
            });
            if !drafts.is_empty() {
                then.push(Command::change(|workspace| workspace.work.drafts.extend(drafts)));
            }
            project.replace_workspace(stored.as_ref(), ours).map(|()| ours.clone())
        })?;
        *self = Self::new(project, workspace);
        Ok(then)
    }

    /// Returns the name under which their crowd was saved, if it had to be.
    fn keep(&self, library: &mut Library, theirs: &Workspace, ours: &Workspace) -> Option<String> {
        // What they kept of this window's is out of date now, so taking turns piles nothing up.
        let is_stale = |id: CrowdId| !theirs.work.refers_to(id) && !ours.work.refers_to(id);
        let mut stale =
            library.crowds.iter().filter(|saved| saved.notes == NOTES && saved.name.starts_with(NAME));
        let stale = stale.find(|saved| self.workspace.work.sheet.is(saved) && is_stale(saved.id));
        if let Some(id) = stale.map(|saved| saved.id) {
            // It stays where a saved crowd depends on it.
            library.delete_unused(id).ok();
        }
        let sheet = &theirs.work.sheet;
        let is_safe = sheet.is_empty() || *sheet == ours.work.sheet;
        if is_safe || library.crowds.iter().any(|saved| sheet.is(saved)) {
            return None;
        }
        let name = unused_name(library, NAME);
        library.save_crowd(&name, Definition::Rule(sheet.rule()));
        NOTES.clone_into(&mut library.crowds.last_mut()?.notes);
        Some(name)
    }
}

fn take_over(stored: Workspace) -> [Command; 3] {
    let news = "Some users have been forgotten, so the crowd no longer names them.";
    [
        Command::change(|workspace| *workspace = stored),
        Command::ForgetHistory,
        Command::Notify(news.to_owned()),
    ]
}
