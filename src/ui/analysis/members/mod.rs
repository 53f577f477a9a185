//! Members: the crowd's users one by one, a search for any uid, and all about one user.

mod list;
mod row;
mod scroller;
mod user;

use eframe::egui::{Margin, TextEdit, Ui, vec2};

use super::parts::controls::{footnote, scrolled};
use super::parts::table::{Columns, Head};
use super::settings::MembersSettings;
use crate::analysis::{FindUsers, FoundUsers, UsualColumns};
use crate::model::Measure;
use crate::ui::view::View;
use crate::ui::{theme, widgets};
use crate::words::measure_label;
use row::{User, cells, user_row_ui};

const SEARCH: &str = "Search any uid";
const MOST_FOUND: usize = 50;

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
            return scrolled(ui, |ui| _ = self.opened.take_if(|opened| !user::ui(ui, view, opened)));
        }
        let usual = || {
            let usual = view.ask("member columns", UsualColumns(view.focus.bare_measure.clone()));
            usual.get().cloned().or_else(|| usual.show(ui, |_, usual| usual.clone()))
        };
        let Some(columns) = settings.columns.clone().or_else(usual) else { return };
        if self.search.trim().is_empty() {
            self.opened = self.list.ui(ui, view, columns, settings);
        } else {
            scrolled(ui, |ui| _ = widgets::card(ui, |ui| self.found_ui(ui, view, columns)));
        }
    }

    fn found_ui(&mut self, ui: &mut Ui, view: &View, mut columns: Vec<Measure>) {
        columns.retain(|column| view.catalog().measure_type(column).is_ok());
        columns.iter_mut().for_each(|column| *column = view.focus.narrow(column).0);
        let question = FindUsers { search: self.search.clone(), limit: MOST_FOUND };
        let found = view.ask("found users", FoundUsers { search: question, measures: columns });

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
