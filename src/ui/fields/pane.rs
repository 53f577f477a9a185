//! The pane itself: the search box, and the fields under their tables.

use eframe::egui::{Frame, Margin, ScrollArea, Ui};
use rayon::prelude::*;

use super::field::{activity_field, line_ui, values_ui};
use super::saved::saved_ui;
use crate::analysis::{Attributes, Facet, Field, NamedField, Scope};
use crate::model::{ColumnId, Origin, Result, Rule, TableKind, fold_case};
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
        Field::OnRows(_, filter) if filter.is_true() => "rows",
        Field::OnRows(..) => &named.name,
        Field::PerUser(_) if named.column.is_none() => &named.name,
        Field::PerUser(_) => "",
    };
    (named.column, part.to_owned())
}

impl Fields {
    pub fn ui(&mut self, ui: &mut Ui, view: &View, workspace: &mut Workspace) {
        Frame::new().inner_margin(Margin { left: 12, right: 12, top: 12, bottom: 0 }).show(ui, |ui| {
            let search =
                widgets::text_box(ui, &mut self.search, "Search fields and values", ui.available_width());
            if std::mem::take(&mut self.wants_search) {
                search.request_focus();
            }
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
        let manifest = &view.snapshot.manifest;
        let tables =
            manifest.tables_of(TableKind::Activity).filter(|table| table.roles.tag_and_value.is_none());
        let activity = Vec::from_iter(tables.map(|table| {
            let columns = table.columns.iter().filter(|column| !column.hidden);
            let mut fields = Vec::from_iter(columns.map(|column| activity_field(table, column)));
            fields.sort_by_key(|named| {
                let is = |role| role == named.column;
                let is_empty = named.column.and_then(|id| table.column(id).ok()).is_some_and(|column| {
                    column.origin == Origin::Stored
                        && column.value_type.is_text()
                        && column.spellings.len == 0
                });
                (!is(table.roles.amount), !is(table.roles.date), is_empty, is(table.roles.order))
            });
            (table.name.as_str(), fields)
        }));
        let sections = Vec::from_iter(
            [("Users", attributes)].into_iter().chain(activity.iter().map(|(name, fields)| (*name, fields))),
        );
        let texts =
            || sections.iter().flat_map(|(_, fields)| *fields).filter(|named| named.value_type.is_text());

        let search = self.search.trim();
        let hits = (!search.is_empty()).then(|| {
            let fields = texts().map(|named| (named.column, named.field.clone()));
            view.ask_with("field_search", (Vec::from_iter(fields), search.to_owned()), fields_holding)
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
            for named in *fields {
                let is_named = fold_case(&named.name).contains(&*fold_case(search));
                let holds_it =
                    hits.as_ref().and_then(|hits| hits.get()).is_some_and(|hits| hits.contains(&named.field));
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

pub fn section_ui(ui: &mut Ui, title: &str) {
    ui.add_space(14.0);
    widgets::section(ui, title);
    ui.add_space(6.0);
}

fn fields_holding(
    scope: &Scope,
    (fields, search): &(Vec<(Option<ColumnId>, Field)>, String),
) -> Result<Vec<Field>> {
    let (mut holding, folded) = (Vec::new(), fold_case(search));
    for (column, field) in fields {
        scope.progress.check()?;
        // Its spellings rule most columns out, and cost far less to load than its cells.
        let spellings = column.map(|column| scope.snapshot.spellings(column)).transpose()?;
        let holds = |text: &str| fold_case(text).contains(&*folded);
        if let Some(spellings) = spellings.filter(|spellings| spellings.len > 0)
            && !scope.snapshot.texts(spellings)?.par_iter().any(holds)
        {
            continue;
        }
        let facet = Facet { crowd: Rule::TRUE, field: field.clone(), search: search.clone(), limit: 0 };
        holding.extend((scope.ask(&facet)?.matching > 0).then(|| field.clone()));
        if holding.len() == MOST_HOLDING {
            break;
        }
    }
    Ok(holding)
}
