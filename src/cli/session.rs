//! Keeps a project open from one command of a batch to the next.

use std::path::PathBuf;
use std::sync::Arc;

use crate::model::Result;
use crate::project::Project;

#[derive(Default)]
pub struct Session {
    pub project: Option<Arc<Project>>,
}

impl Session {
    pub fn open(&mut self, path: &ProjectPath) -> Result<Arc<Project>> {
        match &self.project {
            Some(project) => Ok(project.clone()),
            None => Ok(self.keep(Project::open(&path.project)?)),
        }
    }

    pub fn keep(&mut self, project: Project) -> Arc<Project> {
        super::login::allow_agreed(&project);
        self.project.insert(project.into()).clone()
    }
}

/// The first argument of every command.
#[derive(clap::Args)]
pub struct ProjectPath {
    /// The project file, such as shop.crowdlens
    #[arg(value_name = "PROJECT")]
    pub project: PathBuf,
}
