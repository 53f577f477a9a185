//! A column's values put in groups: those still loose on the left, and the groups on the right.

use std::collections::HashSet;

use eframe::egui::Ui;

use super::lines::users_ui;
use crate::analysis::{Facet, FacetValue, Field, on_users_rows};
use crate::model::{
    Column, ColumnId, Filter, Grouping, Rule, Table, TableId, Test, Value, ValueGroup, ValueType,
};
use crate::project::Derived;
use crate::ui::rules::folded;
use crate::ui::view::View;
use crate::ui::widgets::{self, Button, Icon, Look, ValueRow};
use crate::ui::{format, theme};

/// A column with more values shows those that are searched for, and cannot tell which are new.
const MOST_VALUES: usize = 5_000;
const MOST_LISTED: usize = 200;
const MOST_CHIPS: usize = 40;
const HEIGHT: f32 = 300.0;
const OTHERS: &str = "Other";

pub struct GroupsEditor {
    table: TableId,
    own: Option<ColumnId>,
    grouping: Grouping,
    search: String,
    ticked: Vec<Value>,
}

impl GroupsEditor {
    pub fn new(table: &Table, column: &Column) -> Self {
        let others = (!can_stand_among_names(column.value_type)).then(|| OTHERS.to_owned());
        Self::of(
            table.id,
            None,
            Grouping { column: column.id, groups: Vec::new(), others, passed_over: None },
        )
    }

    pub fn of(table: TableId, own: Option<ColumnId>, grouping: Grouping) -> Self {
        Self { table, own, grouping, search: String::new(), ticked: Vec::new() }
    }

    pub fn ui(&mut self, ui: &mut Ui, view: &View) -> Option<Derived> {
        let manifest = &view.snapshot.manifest;
        let (_, column) = manifest.column(self.grouping.column).ok()?;
        let field = Field::OnRows(on_users_rows(manifest, column.id), Filter::TRUE);
        let facet = |search: &str| Facet {
            crowd: Rule::TRUE,
            field: field.clone(),
            search: search.to_owned(),
            limit: MOST_VALUES,
        };
        let (all, found) =
            (view.ask("values to group", facet("")), view.ask("values found to group", facet(&self.search)));
        let about = format!(
            "Tick values of {}, and put them in a group: countries in a region, or spellings under one name.",
            column.name
        );
        widgets::muted(ui, about);
        ui.columns(2, |sides| {
            widgets::text_box(&mut sides[0], &mut self.search, "Search values", f32::INFINITY);
            found.show(&mut sides[0], |ui, found| self.loose_ui(ui, &found.values, column.value_type));
            self.groups_ui(&mut sides[1], view, &field);
        });
        self.others_ui(ui, column.value_type);

        let all = all.get().filter(|_| all.is_current && !self.grouping.groups.is_empty())?;
        let grouped = self.grouped(column.value_type);
        let seen = all
            .values
            .iter()
            .filter_map(|found| found.group.value.as_ref())
            .chain(self.grouping.passed_over.iter().flatten());
        let mut listed = HashSet::new();
        let loose = seen.filter(|value| {
            let key = folded(value, column.value_type);
            !grouped.contains(&key) && listed.insert(key)
        });
        let passed_over = (all.matching <= MOST_VALUES).then(|| loose.cloned().collect());
        Some(Derived::Column(
            self.table,
            self.own,
            Grouping { passed_over, ..self.grouping.clone() }.formula(),
        ))
    }

    fn grouped(&self, value_type: ValueType) -> HashSet<Value> {
        self.grouping
            .groups
            .iter()
            .flat_map(|group| &group.values)
            .map(|value| folded(value, value_type))
            .collect()
    }

    fn loose_ui(&mut self, ui: &mut Ui, found: &[FacetValue], value_type: ValueType) {
        let grouped = self.grouped(value_type);
        let seen = self
            .grouping
            .passed_over
            .as_ref()
            .map(|seen| HashSet::<Value>::from_iter(seen.iter().map(|value| folded(value, value_type))));
        let loose = found.iter().filter_map(|found| {
            let (value, key) = found.group.value.as_ref().map(|value| (value, folded(value, value_type)))?;
            (!grouped.contains(&key))
                .then(|| (value, found.everyone, seen.as_ref().is_some_and(|seen| !seen.contains(&key))))
        });
        let mut loose = Vec::from_iter(loose);
        loose.sort_by_key(|(.., is_new)| !is_new);
        let most = loose.iter().map(|(_, users, _)| *users).max().unwrap_or(0);
        ui.set_min_height(HEIGHT);
        ui.push_id("loose", |ui| {
            widgets::scrolling(ui, HEIGHT - theme::CHIP_HEIGHT - theme::GAP, |ui| {
                ui.spacing_mut().item_spacing.y = 0.0;
                ui.spacing_mut().scroll.floating_allocated_width = 8.0;
                for (value, users, is_new) in loose.iter().take(MOST_LISTED) {
                    let (label, place) = (
                        format::value(value) + if *is_new { " (new)" } else { "" },
                        self.ticked.iter().position(|own| own == *value),
                    );
                    if (ValueRow {
                        label: &label,
                        ticked: place.is_some(),
                        users: Some(*users),
                        most,
                        indent: 0.0,
                    })
                    .show(ui)
                    {
                        match place {
                            Some(place) => drop(self.ticked.remove(place)),
                            None => self.ticked.push((*value).clone()),
                        }
                    }
                }
                if loose.len() > MOST_LISTED {
                    widgets::note(ui, "Search to find the others.");
                }
            });
        });
        if loose.is_empty() {
            widgets::note(
                ui,
                if self.search.trim().is_empty() {
                    "Every value is in a group."
                } else {
                    "No loose value holds that text."
                },
            );
        } else if !self.search.trim().is_empty()
            && ui.add(Button::new(Look::Link, "Tick all that were found").small()).clicked()
        {
            let unticked = Vec::from_iter(
                loose.iter().map(|(value, ..)| (*value).clone()).filter(|value| !self.ticked.contains(value)),
            );
            self.ticked.extend(unticked);
        }
    }

    fn groups_ui(&mut self, ui: &mut Ui, view: &View, field: &Field) {
        let label = match self.ticked.len() {
            0 => "New group".to_owned(),
            count => format!("New group of {}", format::counted(count as u64, "value")),
        };
        if ui
            .add_enabled(!self.ticked.is_empty(), Button::new(Look::Plain, &label).icon(Icon::Plus))
            .clicked()
        {
            let values = std::mem::take(&mut self.ticked);
            self.grouping.groups.push(ValueGroup { name: values[0].to_string(), values });
            widgets::focus_first_value_in(ui, group_id(self.grouping.groups.len() - 1));
            self.search.clear();
        }
        let mut at = 0;
        ui.push_id("groups", |ui| {
            widgets::scrolling(ui, HEIGHT, |ui| {
                self.grouping.groups.retain_mut(|group| {
                    let scope = eframe::egui::UiBuilder::new().scope_id(group_id(at));
                    ui.scope_builder(scope, |ui| {
                        widgets::card(ui, |ui| group_ui(ui, view, field, (at, group), &mut self.ticked))
                    });
                    at += 1;
                    !group.values.is_empty()
                });
            });
        });
    }

    fn others_ui(&mut self, ui: &mut Ui, value_type: ValueType) {
        widgets::chips(ui, |ui| {
            widgets::word(ui, "Values in no group");
            let mut are_named = self.grouping.others.is_some();
            let options = [(false, "stay as they are"), (true, "go under")].into_iter();
            if widgets::choice(
                ui,
                "Others",
                &mut are_named,
                options.filter(|(named, _)| *named || can_stand_among_names(value_type)),
            ) {
                self.grouping.others = are_named.then(|| OTHERS.to_owned());
            }
            if let Some(name) = &mut self.grouping.others {
                name_ui(ui, "Name for the others", name);
            }
        });
    }
}

fn can_stand_among_names(value_type: ValueType) -> bool {
    matches!(value_type, ValueType::Text { .. })
}

fn group_id(at: usize) -> eframe::egui::Id {
    eframe::egui::Id::unique(("group of values", at))
}

fn name_ui(ui: &mut Ui, label: &str, name: &mut String) {
    if let Some(typed) = widgets::value_box(ui, label, name, |text| {
        Some(text.trim().to_owned()).filter(|text| !text.is_empty())
    }) {
        *name = typed;
    }
}

fn group_ui(
    ui: &mut Ui,
    view: &View,
    field: &Field,
    (at, group): (usize, &mut ValueGroup),
    ticked: &mut Vec<Value>,
) {
    let holders = field.rule(&view.snapshot.manifest, Test::In(group.values.clone())).unwrap_or_default();
    let tools = |ui: &mut Ui| {
        let is_removed = widgets::icon_button(ui, Icon::X, &format!("Remove group {}", at + 1)).clicked();
        users_ui(ui, view, ("group", at), holders);
        is_removed
    };
    if widgets::sides(ui, |ui| name_ui(ui, &format!("Name of group {}", at + 1), &mut group.name), tools).1 {
        group.values.clear();
    }
    widgets::chips(ui, |ui| {
        let mut shown = 0;
        group.values.retain(|value| {
            shown += 1;
            let label = format::value(value);
            shown > MOST_CHIPS
                || !ui
                    .add(Button::new(Look::Chip, &label).small().named("Take out"))
                    .on_hover_text("Take it out")
                    .clicked()
        });
        if shown > MOST_CHIPS {
            widgets::note(ui, format!("and {} more", format::count((shown - MOST_CHIPS) as u64)));
        }
        if !ticked.is_empty()
            && ui.add(Button::new(Look::Link, "+ The ticked").small().named(&group.name)).clicked()
        {
            group.values.append(ticked);
        }
    });
}
