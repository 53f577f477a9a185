//! One user as a row of a list.

use eframe::egui::{CursorIcon, Rect, Role, Sense, Ui};

use crate::model::{Measure, UserId, Value};
use crate::ui::analysis::parts::table::{Cell, Columns, describe_row};
use crate::ui::view::View;
use crate::words::Notation;

/// A user, and their uid.
pub type User = (UserId, String);

/// The uid, then the user's value in each column.
pub fn cells(
    view: &View,
    uid: &str,
    measures: &[Measure],
    values: &[Vec<Option<Value>>],
    at: usize,
) -> Vec<Cell> {
    let is_text = |measure| view.catalog().measure_type(measure).is_ok_and(|found| found.is_text());
    let cells = measures.iter().zip(values).map(|(measure, values)| {
        Cell::noted(values[at].as_ref(), is_text(measure), Notation::of_measure(measure, view.catalog()))
    });
    std::iter::once(Cell::Text(uid.to_owned())).chain(cells).collect()
}

/// Returns the user once the row is clicked.
pub fn user_row_ui(ui: &Ui, columns: &Columns, line: Rect, user: &User, cells: &[Cell]) -> Option<User> {
    let response = ui.interact(line, ui.make_persistent_id(user.0), Sense::click());
    describe_row(&response, Role::Button, cells);
    columns.offer_exact(&response, cells);
    columns.paint_row(ui, line, cells, response.hovered() || response.has_focus());
    response.on_hover_cursor(CursorIcon::PointingHand).clicked().then(|| user.clone())
}
