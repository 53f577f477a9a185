//! The pane itself: the search box, and the fields under their tables.

use eframe::egui::{Frame, Margin, ScrollArea, Ui};

use super::field::{line_ui, values_ui};
use super::saved::saved_ui;
use super::section::section_ui;
use super::sections::sections;
use crate::analysis::{Attributes, Field, FindValues, NamedField};
use crate::model::{ColumnId, fold_case};
use crate::ui::view::View;
use crate::ui::widgets;
use crate::ui::work::Workspace;

/// A search unfolds the values of this many fields.
const MOST_HOLDING: usize = 30;
const UNFOLDED_AT_FIRST: usize = 2;
/// A field with more values than this, such as an e-mail address, is not unfolded unasked.
const FEW_VALUES: u32 = 100;

#[derive(Default)]
pub struct Fields {
    search: String,
    pub wants_search: bool,
}

/// Names a field in the saved workspace. The tags of a long table share a column, and differ by name.
type FieldKey = (Option<ColumnId>, String);

fn key(named: &NamedField) -> FieldKey {
    let part = match &named.field {
        Field::OnRows(_, filter) if filter.columns().is_empty() => "rows",
        Field::OnRows(..) => &named.name,
        Field::PerUser(_) if named.column.is_none() => &named.name,
        Field::PerUser(_) => "",
    };
    (named.column, part.to_owned())
}

impl Fields {
    /// Brings a field to the top of the pane, unfolded.
    pub fn reveal(&mut self, named: &NamedField, workspace: &mut Workspace) {
        self.search.clone_from(&named.name);
        let unfolded = workspace.unfolded.get_or_insert_default();
        if !unfolded.contains(&key(named)) {
            unfolded.push(key(named));
        }
    }

    pub fn ui(&mut self, ui: &mut Ui, view: &View, workspace: &mut Workspace) {
        Frame::new().inner_margin(Margin { left: 12, right: 12, top: 12, bottom: 0 }).show(ui, |ui| {
            let search =
                widgets::text_box(ui, &mut self.search, "Search fields and values", ui.available_width());
            if std::mem::take(&mut self.wants_search) {
                search.request_focus();
            }
            widgets::take_first_on_enter(ui, &search, &self.search);
        });
        ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            Frame::new().inner_margin(Margin { left: 12, right: 12, top: 0, bottom: 12 }).show(ui, |ui| {
                ui.spacing_mut().item_spacing.y = 0.0;
                ui.add_space(-6.0);
                self.fields_ui(ui, view, workspace);
                saved_ui(ui, view, &mut workspace.work, &fold_case(self.search.trim()));
            });
        });
    }

    fn fields_ui(&self, ui: &mut Ui, view: &View, workspace: &mut Workspace) {
        let attributes = view.ask("attributes", Attributes);
        attributes.show(ui, |_, _| ());
        let Some(attributes) = attributes.get() else { return };
        let sections = sections(view, attributes);
        let texts =
            || sections.iter().flat_map(|(_, fields)| fields).filter(|named| named.value_type.is_text());

        let search = self.search.trim();
        let hits = (!search.is_empty()).then(|| {
            let (fields, search) = (texts().cloned().collect(), search.to_owned());
            view.ask("field_search", FindValues { fields, search, most_fields: MOST_HOLDING, most_values: 0 })
        });
        let has_few = |named: &&NamedField| (2..=FEW_VALUES).contains(&named.values(view.snapshot));
        let before = workspace.unfolded.clone().unwrap_or_else(|| {
            let mut columns = std::collections::HashSet::new();
            texts()
                .filter(|named| has_few(named) && columns.insert(named.column))
                .take(UNFOLDED_AT_FIRST)
                .map(key)
                .collect()
        });
        let (mut unfolded, mut is_empty) = (before.clone(), true);
        for (title, fields) in &sections {
            let mut title = Some(title);
            for named in fields {
                let is_named = fold_case(&named.name).contains(&*fold_case(search));
                let holds_it = hits
                    .as_ref()
                    .and_then(|hits| hits.get())
                    .is_some_and(|hits| hits.iter().any(|(own, _)| own == named));
                if !is_named && !holds_it {
                    continue;
                }
                title.take().into_iter().for_each(|title| section_ui(ui, title));
                is_empty = false;
                let is_open = !is_named || unfolded.contains(&key(named));
                if line_ui(ui, view, named, is_open) && is_named {
                    unfolded.retain(|other| *other != key(named));
                    unfolded.extend((!is_open).then(|| key(named)));
                }
                if is_open {
                    values_ui(ui, view, named, if is_named { "" } else { search }, &mut workspace.work.sheet);
                }
            }
        }
        let remark = match hits.as_ref().filter(|hits| hits.is_current).and_then(|hits| hits.get()) {
            Some(_) if is_empty => Some("No field or value holds that text."),
            Some(hits) if hits.len() == MOST_HOLDING => {
                Some("More fields may hold that text. Type more of it.")
            }
            _ => None,
        };
        if let Some(remark) = remark {
            ui.add_space(14.0);
            widgets::note(ui, remark);
        }
        if unfolded != before {
            workspace.unfolded = Some(unfolded);
        }
    }
}
