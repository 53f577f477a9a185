//! The tabs beside Overview, and the parts of Overview that they share.

mod parts;

use eframe::egui::Ui;
pub use parts::card::{Card, Drawn, abreast, is_pictured};
pub use parts::mark::Mark;
use serde::{Deserialize, Serialize};

use super::view::View;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Tab {
    #[default]
    #[serde(other)]
    Overview,
}

impl Tab {
    /// In the order shown.
    pub const ALL: &[Self] = &[Self::Overview];

    pub fn name(self) -> &'static str {
        match self {
            Self::Overview => "Overview",
        }
    }

    /// Whether the "Measure" chips stand above it.
    pub fn has_measure(self) -> bool {
        true
    }

    /// Whether the "Against" chip stands above it.
    pub fn has_baseline(self) -> bool {
        true
    }
}

/// Saved in the project, and covered by undo.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {}

/// What lasts while a project is open, and is not saved.
#[derive(Default)]
pub struct Analysis {
    saver: parts::saving::Saver,
}

impl Analysis {
    /// The tab's own chips, on the line of the "Against" chip.
    pub fn chips_ui(&mut self, _ui: &mut Ui, _view: &View, _tab: Tab, _settings: &mut Settings) {}

    /// Fills the pane under the tabs and chips. It does its own scrolling.
    pub fn tab_ui(&mut self, _ui: &mut Ui, _view: &View, _tab: Tab, _settings: &mut Settings) {}

    /// Further cards at the end of Overview, inside its scroll area.
    pub fn overview_ui(&mut self, _ui: &mut Ui, _view: &View, _settings: &mut Settings) {}

    /// Called in every pass while a project is open, after the panes.
    pub fn dialogs_ui(&mut self, ui: &mut Ui, view: &View) {
        self.saver.ui(ui, view);
    }
}

/// The baseline's name, unless the crowd is the baseline itself and there is nothing to compare.
fn baseline_name<'a>(view: &'a View) -> Option<&'a str> {
    let is_same = view.crowd == view.baseline || view.crowd.is_true() && view.baseline.is_true();
    (!is_same).then_some(&view.baseline_name)
}
