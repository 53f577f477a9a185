//! Where the window keeps new projects and its own settings.

use std::path::{Path, PathBuf};

use eframe::egui::ThemePreference;
use serde::{Deserialize, Serialize};

pub use crate::model::file_name;
use crate::model::{Error, Result};
use crate::project::EXTENSION;

const MOST_RECENT: usize = 8;

#[derive(Clone, Debug)]
pub struct Places {
    /// The folder for new projects. It need not exist yet.
    pub projects: PathBuf,
    pub settings: PathBuf,
}

impl Places {
    pub fn of_user() -> Self {
        let home = dirs::home_dir().unwrap_or_default();
        Self {
            // OneDrive and iCloud sync Documents and Desktop, and leave the rest of the home folder alone.
            projects: home.join("Crowdlens"),
            settings: dirs::config_dir().unwrap_or(home).join("crowdlens").join("settings.json"),
        }
    }

    /// A path for a new project that no file has yet: "Shop", else "Shop 2" and so on. Makes the folder.
    pub fn fresh_project(&self, name: &str) -> Result<PathBuf> {
        std::fs::create_dir_all(&self.projects).map_err(|error| Error::file(&self.projects, error))?;
        let name = Some(file_name(name)).filter(|name| !name.is_empty()).unwrap_or("Project".to_owned());
        let numbered = (2..10_000).map(|number| format!("{name} {number}"));
        let mut paths = std::iter::once(name.clone())
            .chain(numbered)
            .map(|name| self.projects.join(format!("{name}.{EXTENSION}")));
        paths.find(|path| !path.exists()).ok_or_else(|| Error::file(&self.projects, "no name is free"))
    }
}

/// A project's name, as the window shows it.
pub fn project_name(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Appearance {
    #[default]
    System,
    Light,
    Dark,
}

impl From<Appearance> for ThemePreference {
    fn from(appearance: Appearance) -> Self {
        match appearance {
            Appearance::System => Self::System,
            Appearance::Light => Self::Light,
            Appearance::Dark => Self::Dark,
        }
    }
}

/// Holds no customer data: only paths and looks.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {
    /// Newest first.
    pub recent: Vec<PathBuf>,
    pub appearance: Appearance,
    pub zoom: Option<f32>,
}

impl Settings {
    /// Settings that cannot be read are not worth a message: the defaults serve.
    pub fn load(path: &Path) -> Self {
        std::fs::read(path).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok()).unwrap_or_default()
    }

    pub fn save(&self, path: &Path) -> std::io::Result<()> {
        let folder = path.parent().unwrap_or(path);
        std::fs::create_dir_all(folder)?;
        let file = tempfile::NamedTempFile::new_in(folder)?;
        serde_json::to_writer_pretty(&file, self)?;
        Ok(file.persist(path).map(drop)?)
    }

    pub fn remember(&mut self, project: &Path) {
        let project = std::path::absolute(project).unwrap_or_else(|_| project.to_owned());
        self.recent.retain(|known| *known != project);
        self.recent.insert(0, project);
        self.recent.truncate(MOST_RECENT);
    }
}
