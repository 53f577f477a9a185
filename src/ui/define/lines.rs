//! The lines that the editors of labels, groups and bands share.

use eframe::egui::{AsIdSalt, Sides, Ui};

use crate::analysis::Count;
use crate::model::Rule;
use crate::ui::view::View;
use crate::ui::{format, theme, widgets};

/// A line as high as a text box, with things at both ends.
pub fn line_ui<L, R>(
    ui: &mut Ui,
    left: impl FnOnce(&mut Ui) -> L,
    right: impl FnOnce(&mut Ui) -> R,
) -> (L, R) {
    Sides::new().height(theme::BUTTON_HEIGHT).shrink_left().show(ui, left, right)
}

/// A count at the end of a line, in users.
pub fn users_ui(ui: &mut Ui, view: &View, place: impl AsIdSalt, rule: Rule) {
    let users = view.ask(("defined", place), Count(rule));
    widgets::muted(ui, users.get().map(|users| format::users(*users)).unwrap_or_default());
}
