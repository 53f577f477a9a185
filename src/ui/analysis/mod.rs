//! The tabs of the right pane, a folder each, and the parts that they share.

mod activity;
mod compare;
mod journeys;
mod members;
mod overview;
pub(super) mod parts;
mod products;
mod profile;
mod rfm;
mod scores;
mod settings;

pub use parts::table::grid_ui;
pub use settings::Settings;

use eframe::egui::Ui;

use super::view::View;
use super::widgets;
use super::work::{Tab, Work};
use parts::card::{Card, Drawn, abreast};
use parts::controls::scrolled;
use parts::mark::Mark;
use parts::picture::is_pictured;

/// What lasts while a project is open, and is not saved.
#[derive(Default)]
pub struct Analysis {
    members: members::MembersTab,
    saver: parts::saving::Saver,
    learning: Option<scores::Learning>,
}

impl Analysis {
    /// Fills the pane under the tabs. It does its own scrolling.
    pub fn tab_ui(&mut self, ui: &mut Ui, view: &View, tab: Tab, work: &mut Work) {
        match tab {
            Tab::Profile => widgets::chips(ui, |ui| profile::chips_ui(ui, &mut work.analysis.cross)),
            Tab::Activity => activity::chips_ui(ui, view),
            Tab::Products => products::chips_ui(ui, view, &mut work.analysis.products),
            Tab::Members => widgets::chips(ui, |ui| self.members.search_ui(ui)),
            Tab::Overview | Tab::Journeys | Tab::Value | Tab::Compare => {}
        }
        let settings = &mut work.analysis;
        match tab {
            Tab::Overview => scrolled(ui, |ui| overview::ui(ui, view, &mut work.overview)),
            Tab::Profile => scrolled(ui, |ui| profile::ui(ui, view, &mut settings.cross)),
            Tab::Activity => scrolled(ui, |ui| activity::ui(ui, view, &mut settings.activity)),
            Tab::Value => {
                _ = ui.push_id(settings.score, |ui| scrolled(ui, |ui| self.value_ui(ui, view, work)))
            }
            Tab::Journeys => scrolled(ui, |ui| journeys::ui(ui, view, settings)),
            Tab::Products => scrolled(ui, |ui| products::ui(ui, view, &mut settings.products)),
            Tab::Compare => scrolled(ui, |ui| compare::ui(ui, view, &mut settings.compare)),
            Tab::Members => self.members.ui(ui, view, &mut settings.members),
        }
    }

    fn value_ui(&mut self, ui: &mut Ui, view: &View, work: &mut Work) {
        if !scores::page_ui(ui, view, work, &mut self.learning) {
            scores::list_ui(ui, view, &mut work.analysis.score, &mut self.learning);
            widgets::chips(ui, |ui| rfm::chips_ui(ui, view, &mut work.analysis.rfm));
            rfm::ui(ui, view, &mut work.analysis.rfm);
        }
    }

    /// Called in every pass while a project is open, after the panes.
    pub fn dialogs_ui(&mut self, ui: &mut Ui, view: &View) {
        self.saver.ui(ui, view);
        self.learning.take_if(|learning| !learning.ui(ui, view));
    }
}
