//! Members: the crowd's users one by one, a search for any uid, and all about one user.

mod list;
mod scroller;
mod user;

use eframe::egui::{CursorIcon, Margin, Rect, Role, Sense, TextEdit, Ui, vec2};

use super::parts::controls::footnote;
use super::parts::table::{Cell, Columns, Head, describe_row};
use super::settings::MembersSettings;
use crate::analysis::{Attributes, Field, FindUsers, Scope, UserValues};
use crate::model::{Aggregate, Function, Measure, Result, UserId, Value};
use crate::ui::view::View;
use crate::ui::{theme, widgets};
use crate::words::{Notation, measure_label};

const USUAL_ATTRIBUTES: usize = 3;
const SEARCH: &str = "Search any uid";
const MOST_FOUND: usize = 50;

/// A user, and their uid.
type User = (UserId, String);

#[derive(Default)]
pub struct MembersTab {
    search: String,
    /// Enter was pressed, which opens the first user found.
    opens_first: bool,
    opened: Option<User>,
    list: list::List,
}

impl MembersTab {
    pub fn search_ui(&mut self, ui: &mut Ui) {
        // As low as a chip, so that the cards start where they do on the other tabs.
        let edit = TextEdit::singleline(&mut self.search)
            .id_salt(SEARCH)
            .hint_text(SEARCH)
            .margin(Margin::symmetric(8, 3));
        let response = ui.add_sized([240.0, theme::CHIP_HEIGHT], edit).accessible_name(SEARCH);
        if response.changed() {
            (self.opened, self.opens_first) = (None, false);
        }
        self.opens_first |= widgets::entered(&response);
        if !self.search.is_empty() && widgets::icon_button(ui, widgets::Icon::X, "Clear the search").clicked()
        {
            (self.search, self.opened) = (String::new(), None);
        }
    }

    pub fn ui(&mut self, ui: &mut Ui, view: &View, settings: &mut MembersSettings) {
        if self.opened.is_some() {
            return super::scrolled(ui, |ui| _ = self.opened.take_if(|opened| !user::ui(ui, view, opened)));
        }
        let usual = || {
            let usual = view.ask_with("member columns", view.focus.bare_measure.clone(), usual_columns);
            usual.get().cloned().or_else(|| usual.show(ui, |_, usual| usual.clone()))
        };
        let Some(columns) = settings.columns.clone().or_else(usual) else { return };
        if self.search.trim().is_empty() {
            self.opened = self.list.ui(ui, view, columns, settings);
        } else {
            super::scrolled(ui, |ui| _ = widgets::card(ui, |ui| self.found_ui(ui, view, columns)));
        }
    }

    fn found_ui(&mut self, ui: &mut Ui, view: &View, mut columns: Vec<Measure>) {
        columns.retain(|column| view.catalog().measure_type(column).is_ok());
        columns.iter_mut().for_each(|column| *column = view.focus.narrow(column).0);
        let question = FindUsers { search: self.search.clone(), limit: MOST_FOUND };
        let found = view.ask_with("found users", (question, columns), |scope, (question, measures)| {
            let found = scope.ask(question)?;
            let users = found.iter().map(|(user, _)| *user).collect();
            Ok((found, scope.ask(&UserValues { users, measures: measures.clone() })?, measures.clone()))
        });
        if found.is_current && std::mem::take(&mut self.opens_first) {
            self.opened = found.get().and_then(|(users, ..)| users.first().cloned());
        }
        widgets::strong(ui, "Found among everyone");
        found.show(ui, |ui, (users, values, measures)| {
            if users.is_empty() {
                return footnote(ui, format!("No uid holds “{}”.", self.search.trim()));
            }
            let labels = measures.iter().map(|measure| measure_label(measure, view.catalog()));
            let heads =
                Vec::from_iter(std::iter::once(Head::from("uid").whole()).chain(labels.map(Head::from)));
            let rows = Vec::from_iter(
                users.iter().enumerate().map(|(at, (_, uid))| cells(view, uid, measures, values, at)),
            );
            let columns =
                Columns::of(ui, &heads, rows.iter().map(Vec::as_slice)).fitted(ui.available_width());
            super::parts::table::sideways(ui, "found", columns.width(), |ui| {
                ui.spacing_mut().item_spacing.y = 0.0;
                columns.heads_ui(ui, &heads);
                for (user, cells) in users.iter().zip(&rows) {
                    let (_, line) = ui.allocate_space(vec2(columns.width(), theme::ROW_HEIGHT));
                    self.opened = user_row_ui(ui, &columns, line, user, cells).or(self.opened.take());
                }
            });
            if users.len() == MOST_FOUND {
                footnote(ui, format!("The first {MOST_FOUND}. Type more of the uid to narrow them down."));
            }
        });
    }
}

/// A few attributes, the measure, and the number and last date of orders.
fn usual_columns(scope: &Scope, measure: &Option<Measure>) -> Result<Vec<Measure>> {
    let uids = scope.snapshot.manifest.uids.len;
    let attributes = scope.ask(&Attributes)?.into_iter().filter_map(|named| match &named.field {
        Field::PerUser(attribute)
            if !named.value_type.is_text() || named.values(&scope.snapshot) <= uids / 2 =>
        {
            Some(attribute.clone())
        }
        _ => None,
    });
    let mut columns = Vec::from_iter(attributes.take(USUAL_ATTRIBUTES));
    let orders = scope.snapshot.manifest.main_activity().into_iter().flat_map(|table| {
        let count = table.roles.amount.map(|_| Measure::aggregate(table.id, Aggregate::Orders));
        count.into_iter().chain(table.roles.date.map(|date| Measure::of(table.id, Function::Max, date)))
    });
    for column in measure.iter().cloned().chain(orders) {
        if !columns.contains(&column) {
            columns.push(column);
        }
    }
    Ok(columns)
}

/// The uid, then the user's value in each column.
fn cells(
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
fn user_row_ui(ui: &Ui, columns: &Columns, line: Rect, user: &User, cells: &[Cell]) -> Option<User> {
    let response = ui.interact(line, ui.make_persistent_id(user.0), Sense::click());
    describe_row(&response, Role::Button, cells);
    columns.offer_exact(&response, cells);
    columns.paint_row(ui, line, cells, response.hovered() || response.has_focus());
    response.on_hover_cursor(CursorIcon::PointingHand).clicked().then(|| user.clone())
}
