//! `never-contact`: the crowd or list that every export leaves out.

use serde_json::json;

use crate::cli::session::ProjectPath;
use crate::cli::{Output, Session};
use crate::model::{Error, Progress, Result};
use crate::project::exporting::{Consent, barred, choose_never_contact};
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
    /// Also leave out all who have not agreed, going by the data's consent column
    #[arg(long, conflicts_with = "clear")]
    no_consent: bool,
    /// Lift the bar on the address of someone who was barred and then forgotten
    #[arg(long, value_name = "ADDRESS")]
    allow: Vec<String>,
}

impl NeverContact {
    pub fn run(self, session: &mut Session) -> Result<Output> {
        let project = session.open(&self.path)?;
        if self.clear || self.name.is_some() {
            project.edit(|draft| {
                let find = |name| draft.library.find_crowd(name).map(|crowd| crowd.id);
                let chosen = self.name.as_deref().map(find).transpose()?;
                choose_never_contact(&mut draft.library, chosen);
                Ok(())
            })?;
        }
        if self.no_consent {
            project.edit(|draft| {
                let consent = Consent::find(&draft.base)?;
                consent
                    .ok_or_else(|| {
                        Error::invalid("no column says who has agreed; save a crowd, and name it here")
                    })?
                    .bar(&mut draft.library);
                Ok(())
            })?;
        }
        self.allow.iter().try_for_each(|address| project.allow_address(address))?;
        project.ask(None, &Progress::default(), |scope| {
            let library = &scope.snapshot.library;
            let Some(id) = library.campaigns.never_contact else {
                let json = json!({ "never_contact": null, "users": 0 });
                return Ok(Output::new(json, || "Exports leave nobody out.".to_owned()));
            };
            let (name, users) = (&library.crowd(id)?.name, barred(scope)?.len());
            let text = format!("Every export leaves out \"{name}\": {}.", words::counted(users, "user"));
            Ok(Output::new(json!({ "never_contact": name, "users": users }), move || text))
        })
    }
}
