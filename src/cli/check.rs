//! `check` and `copy`: the care of a project file.

use std::path::PathBuf;

use serde_json::json;

use super::output::warn;
use super::session::ProjectPath;
use super::{Output, Session};
use crate::model::Result;

/// Read the whole project against its checksums
#[derive(clap::Args)]
#[command(after_help = "Example:\n  crowdlens-cli check shop.crowdlens")]
pub struct Check {
    #[command(flatten)]
    path: ProjectPath,
}

impl Check {
    pub fn run(self, session: &mut Session) -> Result<Output> {
        session.open(&self.path)?.check()?;
        Ok(Output::new(json!({ "ok": true }), || "The project is whole.".to_owned()))
    }
}

/// Save a copy of the project, safely even while it is in use
#[derive(clap::Args)]
#[command(after_help = "Example:\n  crowdlens-cli copy shop.crowdlens backup.crowdlens")]
pub struct Copy {
    #[command(flatten)]
    path: ProjectPath,
    /// The new file, which must not exist yet
    to: PathBuf,
}

impl Copy {
    pub fn run(self, session: &mut Session) -> Result<Output> {
        if self.to.exists() {
            return Err(crate::model::Error::file(&self.to, "it exists already; choose another name"));
        }
        session.open(&self.path)?.save_copy(&self.to)?;
        crate::project::sync_warning(&self.to).iter().for_each(warn);
        let to = self.to.display().to_string();
        Ok(Output::new(json!({ "copy": to }), move || format!("Saved a copy as {to}")))
    }
}
