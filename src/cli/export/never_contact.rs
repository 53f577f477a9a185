//! `never-contact`: the crowd or list that every export leaves out.

use serde_json::json;

use crate::cli::{Output, ProjectPath, Session};
use crate::model::{Progress, Result, Rule};
use crate::words;

/// Name the saved crowd or list that every export leaves out, or show which it is
#[derive(clap::Args)]
#[command(after_help = "Example:\n  crowdlens-cli never-contact shop.crowdlens Unsubscribed")]
pub struct NeverContact {
    #[command(flatten)]
    path: ProjectPath,
    /// A saved crowd or list
    name: Option<String>,
    /// Leave nobody out any more
    #[arg(long, conflicts_with = "name")]
    clear: bool,
}

impl NeverContact {
    pub fn run(self, session: &mut Session) -> Result<Output> {
        let project = session.open(&self.path)?;
        if self.clear || self.name.is_some() {
            project.edit(|draft| {
                let find = |name| draft.library.find_crowd(name).map(|crowd| crowd.id);
                draft.library.campaigns.never_contact = self.name.as_deref().map(find).transpose()?;
                Ok(())
            })?;
        }
        project.ask(None, &Progress::default(), |scope| {
            let library = &scope.snapshot.library;
            let Some(id) = library.campaigns.never_contact else {
                let json = json!({ "never_contact": null, "users": 0 });
                return Ok(Output::new(json, || "Exports leave nobody out.".to_owned()));
            };
            let (name, users) = (&library.crowd(id)?.name, scope.members(&Rule::saved(id))?.len());
            let text = format!("Every export leaves out \"{name}\": {}.", words::counted(users, "user"));
            Ok(Output::new(json!({ "never_contact": name, "users": users }), move || text))
        })
    }
}
