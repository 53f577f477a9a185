//! The import flow: choose files, check the preview, import, read the summary.

use std::path::PathBuf;

use eframe::egui::Ui;

use super::view::Shell;
use super::widgets;

#[derive(Default)]
pub struct Importer {
    paths: Option<Vec<PathBuf>>,
}

impl Importer {
    /// Begins with these files and folders, or with none by asking for some.
    pub fn open(&mut self, paths: Vec<PathBuf>) {
        self.paths = Some(paths);
    }

    /// Called in every pass, with or without an open project.
    pub fn ui(&mut self, ui: &mut Ui, _shell: &Shell) {
        self.paths.take_if(|_| !widgets::modal(ui, "Import", 560.0, |_| {}));
    }
}
