//! "Fit to a size…": the threshold that gives a wanted number of users.

use eframe::egui::{Frame, Ui};

use super::structure::{is_required, others};
use crate::analysis::FitSize;
use crate::model::{Comparison, Condition, End, Logic, Measure, Rule, Test};
use crate::ui::format;
use crate::ui::view::View;
use crate::ui::widgets::{self, Button, Look};
use crate::ui::work::Sheet;
use crate::words::test_label;

/// Shown only on a threshold that every member must pass.
pub fn fit_ui(ui: &mut Ui, view: &View, sheet: &Sheet, path: &[usize], rule: &mut Rule) {
    let is_offered = is_required(sheet, path) && !super::behaviour::is_one_card(rule);
    let Logic::Leaf(Condition::Measure(measure, test)) = rule else { return };
    let end = match test {
        Test::Compare(Comparison::Greater | Comparison::AtLeast, _) => End::Top,
        Test::Compare(Comparison::Less | Comparison::AtMost, _) => End::Bottom,
        _ => return,
    };
    if !is_offered
        || matches!(measure, Measure::Steps(..))
        || !view.catalog().measure_type(measure).is_ok_and(|value_type| !value_type.is_text())
    {
        return;
    }
    widgets::menu(ui, Button::new(Look::Quiet, "Fit to a size…").small(), "fit", 280.0, |ui| {
        if ui.is_sizing_pass() {
            widgets::focus_first_value_in(ui, ui.layer_id().id);
        }
        Frame::new().inner_margin(6).show(ui, |ui| {
            ui.spacing_mut().item_spacing.y = 6.0;
            let id = ui.make_persistent_id("size");
            let mut size = ui.data(|data| data.get_temp(id)).unwrap_or(1_000);
            widgets::chips(ui, |ui| {
                widgets::word(ui, "I want about");
                widgets::count_box(ui, "Wanted users", &mut size, 1..=u64::MAX);
                widgets::word(ui, "users");
            });
            ui.data_mut(|data| data.insert_temp(id, size));
            let answer =
                view.ask("fit", FitSize { among: others(sheet, path), measure: measure.clone(), end, size });
            answer.show(ui, |ui, fit| {
                let Some(fit) = fit else { return drop(widgets::muted(ui, "Nobody here has a value.")) };
                let threshold = widgets::sentence(test_label(&fit.test, false).trim_start_matches("is "));
                widgets::muted(
                    ui,
                    format!("{threshold} gives {}. Users who tie stay together.", format::users(fit.users)),
                );
                let button = Button::new(Look::Primary, "Use this threshold");
                if widgets::dialog_buttons(ui, |ui| ui.add_enabled(answer.is_current, button)).clicked() {
                    *test = fit.test.clone();
                    ui.close();
                }
            });
        });
    });
}
