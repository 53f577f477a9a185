//! The tabs beside Overview, and the parts of Overview that they share.

use eframe::egui::Ui;
use serde::{Deserialize, Serialize};

use super::view::View;
use crate::model::Grid;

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
pub struct Analysis {}

impl Analysis {
    /// Fills the pane under the tabs and chips. It does its own scrolling.
    pub fn tab_ui(&mut self, _ui: &mut Ui, _view: &View, _tab: Tab, _settings: &mut Settings) {}

    /// Further cards at the end of Overview, inside its scroll area.
    pub fn overview_ui(&mut self, _ui: &mut Ui, _view: &View, _settings: &mut Settings) {}

    /// The copy and save buttons of a card, at the right end of its title line, laid out from the right.
    /// `card` is where the card was in the last pass, for its picture.
    pub fn card_tools_ui(
        &mut self,
        _ui: &mut Ui,
        _view: &View,
        _title: &str,
        _card: eframe::egui::Rect,
        _figures: &dyn Fn() -> Grid,
    ) {
    }

    /// Called in every pass while a project is open, after the panes.
    pub fn dialogs_ui(&mut self, _ui: &mut Ui, _view: &View) {}
}
