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

use eframe::egui::{Color32, ScrollArea, Ui};
use parts::card::{Card, Drawn, abreast, is_pictured};
use parts::mark::Mark;
pub use parts::table::grid_ui;
use serde::{Deserialize, Serialize};
pub use settings::Settings;

use super::theme::{self, palette};
use super::view::View;
use super::widgets;
use super::work::Work;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Tab {
    Profile,
    Activity,
    Journeys,
    Products,
    #[serde(rename = "rfm")]
    Value,
    Compare,
    Members,
    #[default]
    #[serde(other)]
    Overview,
}

impl Tab {
    /// In the order shown.
    pub const ALL: &[Self] = &[
        Self::Overview,
        Self::Profile,
        Self::Activity,
        Self::Journeys,
        Self::Products,
        Self::Value,
        Self::Compare,
        Self::Members,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Overview => "Overview",
            Self::Profile => "Profile",
            Self::Activity => "Activity",
            Self::Journeys => "Journeys",
            Self::Products => "Products",
            Self::Value => "Value",
            Self::Compare => "Compare",
            Self::Members => "Members",
        }
    }
}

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

/// Scrolls cards, with the bar in the pane's margin.
pub(super) fn scrolled(ui: &mut Ui, cards: impl FnOnce(&mut Ui)) {
    const MARGIN: f32 = 14.0;
    let width = ui.available_width();
    let room = ui.available_rect_before_wrap();
    let mut wider =
        ui.new_child(eframe::egui::UiBuilder::new().max_rect(room.with_max_x(room.right() + MARGIN)));
    ScrollArea::vertical().auto_shrink(false).show(&mut wider, |ui| {
        ui.set_max_width(width);
        ui.spacing_mut().item_spacing = eframe::egui::Vec2::splat(theme::GAP);
        cards(ui);
        ui.add_space(theme::GAP);
    });
}

/// The baseline's name, unless the crowd is the baseline itself and there is nothing to compare.
fn baseline_name<'a>(view: &'a View) -> Option<&'a str> {
    view.other_baseline().map(|_| &*view.baseline_name)
}

/// For a chart of the crowd beside the baseline; empty where there is none.
fn legend<'a>(ui: &Ui, view: &'a View) -> Vec<(&'a str, Color32)> {
    let colors = palette(ui);
    baseline_name(view)
        .map_or(Vec::new(), |name| vec![("This crowd", colors.accent), (name, colors.baseline)])
}

/// The baseline's name as it stands before a figure.
fn in_a_line<'a>(view: &'a View) -> &'a str {
    if view.baseline.is_true() { "everyone" } else { &view.baseline_name }
}
