//! The dialogs that hand crowds, measures and labels on to another project.

mod loading;
mod writing;

use eframe::egui::Ui;

use super::view::View;

pub enum Handing {
    Writing(writing::Writing),
    Loading(loading::Loading),
}

impl Handing {
    pub fn writing() -> Self {
        Self::Writing(writing::Writing::new())
    }

    pub fn loading() -> Self {
        Self::Loading(loading::Loading::new())
    }

    /// Returns false once it is closed.
    pub fn ui(&mut self, ui: &Ui, view: &View) -> bool {
        match self {
            Self::Writing(dialog) => dialog.ui(ui, view),
            Self::Loading(dialog) => dialog.ui(ui, view),
        }
    }
}
