//! The right pane: the bar that all its tabs obey, the tabs, and the one on show.

use eframe::egui::{Stroke, Ui};

use super::lens_bar::lens_bar_ui;
use crate::ui::analysis::Analysis;
use crate::ui::theme::{self, palette};
use crate::ui::view::View;
use crate::ui::widgets;
use crate::ui::work::{Tab, Workspace};

pub fn results_ui(ui: &mut Ui, view: &View, workspace: &mut Workspace, analysis: &mut Analysis) {
    ui.spacing_mut().item_spacing.y = theme::GAP;
    ui.add_space(4.0);
    lens_bar_ui(ui, view, &mut workspace.work);
    tabs_ui(ui, &mut workspace.tab);
    ui.add_space(2.0);
    let tab = workspace.tab;
    ui.push_id(tab, |ui| analysis.tab_ui(ui, view, tab, &mut workspace.work));
}

fn tabs_ui(ui: &mut Ui, current: &mut Tab) {
    let line = Stroke::new(1.0, palette(ui).border);
    ui.painter().hline(ui.max_rect().x_range(), ui.cursor().top() + 31.5, line);
    ui.horizontal_top(|ui| {
        ui.spacing_mut().item_spacing.x = 22.0;
        for &tab in Tab::ALL {
            if widgets::tab(ui, tab.name(), tab == *current).clicked() {
                *current = tab;
            }
        }
    });
}
