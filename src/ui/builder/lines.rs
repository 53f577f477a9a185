//! Rules as plain lines of chips, for a dialog.

use eframe::egui::{Align, Layout, Ui, vec2};

use super::{behaviour, conditions, new_rule};
use crate::model::{Logic, Rule};
use crate::ui::rules::tree::{Switches, core_mut};
use crate::ui::theme;
use crate::ui::view::View;
use crate::ui::widgets::{self, Button, Icon, Look};
use crate::words::rule_label;

/// All of them must hold. `name` tells these from other lines, and `among` gives the users whose counts stand beside values.
pub fn rule_lines_ui(ui: &mut Ui, view: &View, rules: &mut Vec<Rule>, name: &str, among: &dyn Fn() -> Rule) {
    let mut number = 0;
    rules.retain_mut(|rule| {
        number += 1;
        let line = |ui: &mut Ui| {
            let room = vec2(ui.available_width() - theme::CHIP_HEIGHT - theme::GAP, 0.0);
            ui.allocate_ui_with_layout(room, Layout::top_down(Align::Min), |ui| {
                ui.set_width(room.x);
                line_ui(ui, view, rule, among);
            });
            !widgets::icon_button(ui, Icon::X, &format!("Remove rule {number} of {name}")).clicked()
        };
        ui.scope_builder(eframe::egui::UiBuilder::new().scope_id(line_id(name, number)), |ui| {
            ui.horizontal_top(line).inner
        })
        .inner
    });
    let add = Button::new(Look::Link, if rules.is_empty() { "+ Rule or saved crowd" } else { "+ And" })
        .small()
        .named(name);
    if let Some(rule) =
        widgets::menu(ui, add, "add", 300.0, |ui| new_rule::menu_ui(ui, view, among, false)).flatten()
    {
        if !rule.is_again {
            widgets::focus_first_value_in(ui, line_id(name, rules.len() + 1));
        }
        rule.add_to(rules);
    }
}

fn line_id(name: &str, number: usize) -> eframe::egui::Id {
    eframe::egui::Id::unique(("rule line", name, number))
}

fn line_ui(ui: &mut Ui, view: &View, rule: &mut Rule, among: &dyn Fn() -> Rule) {
    let mut switches = Switches::of(rule);
    let core = core_mut(rule);
    if switches.off || matches!(core, Logic::Group(..)) && !behaviour::is_one_card(core) {
        ui.label(rule_label(rule, view.catalog(), view.as_of));
        return;
    }
    conditions::sentence_ui(ui, view, core, &mut switches.negated, among);
    switches.apply(rule);
}
