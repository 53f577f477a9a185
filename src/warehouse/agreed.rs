//! The connections that the analyst has agreed to, kept on their computer and not in any project. A project that
//! has come from elsewhere is therefore in none of them.

use std::io::Write;
use std::path::{Path, PathBuf};

use crate::model::database::DatabaseUrl;
use crate::model::{Error, Result, sha256_hex};

/// A file with a line for each project and address, as their hash.
#[derive(Clone, Debug)]
pub struct Agreed(PathBuf);

impl Agreed {
    pub fn in_folder(settings: &Path) -> Self {
        Self(settings.join("agreed-connections.txt"))
    }

    pub fn of_user() -> Self {
        Self::in_folder(&dirs::config_dir().or_else(dirs::home_dir).unwrap_or_default().join("crowdlens"))
    }

    pub fn has(&self, project: &Path, url: &DatabaseUrl) -> bool {
        let wanted = entry(project, url);
        std::fs::read_to_string(&self.0).is_ok_and(|lines| lines.lines().any(|line| line == wanted))
    }

    pub fn add(&self, project: &Path, url: &DatabaseUrl) -> Result<()> {
        if self.has(project, url) {
            return Ok(());
        }
        std::fs::create_dir_all(self.0.with_file_name(""))
            .and_then(|()| std::fs::File::options().append(true).create(true).open(&self.0))
            .and_then(|mut file| file.write_all(format!("{}\n", entry(project, url)).as_bytes()))
            .map_err(|error| Error::file(&self.0, error))
    }
}

fn entry(project: &Path, url: &DatabaseUrl) -> String {
    let project = project.canonicalize().unwrap_or_else(|_| project.to_owned());
    sha256_hex(&format!("{url} {}", project.display()))
}
