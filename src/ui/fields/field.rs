//! One field: its line, and under it the values or bins to tick.

use eframe::egui::{Align2, Id, Role, Ui, WidgetInfo, vec2};

use super::ticks::Ticks;
use crate::analysis::{ColumnSpan, Facet, Field, NamedField};
use crate::model::{Aggregate, Column, Error, Function, Measure, Roles, Rule, Table, Test, ValueType};
use crate::ui::builder::add_card;
use crate::ui::define::{field_offer_ui, new_values_ui};
use crate::ui::rules::{first_rule, listed_values};
use crate::ui::theme::{self, palette};
use crate::ui::view::View;
use crate::ui::widgets::{self, Button, Look, ValueRow, paint_text};
use crate::ui::work::Sheet;
use crate::ui::{bins, format};
use crate::words::{measure_name, test_label};

const FIRST_SHOWN: usize = 5;
const MORE_SHOWN: usize = 50;
const MOST_BINS: usize = 8;
const INDENT: f32 = 14.0;
/// In a longer table, a folded field says only its type: more would load a column that nobody asked for.
const MOST_ROWS_SUMMED_UP: u64 = 2_000_000;

/// Returns whether it was clicked.
pub fn line_ui(ui: &mut Ui, view: &View, named: &NamedField, is_open: bool) -> bool {
    let colors = palette(ui);
    let is_latest = matches!(
        named.field,
        Field::PerUser(Measure::Aggregate { aggregate: Aggregate::Of(Function::Latest, _), .. })
    );
    let name = format!("{}{}", named.name, if is_latest { " (latest)" } else { "" });
    let row = widgets::row(ui, || WidgetInfo::selected(Role::DisclosureTriangle, true, is_open, &name));
    if ui.is_rect_visible(row.rect) {
        widgets::paint_caret(ui, row.rect.left_center() + vec2(3.5, 0.5), is_open, colors.muted);
        let summary = if is_open { String::new() } else { summary(view, named) };
        let room = row.rect.with_min_x(row.rect.left() + INDENT);
        let right = room.with_min_x(room.center().x);
        let summary =
            paint_text(ui, right, Align2::RIGHT_CENTER, &summary, theme::regular(12.0), colors.muted);
        paint_text(
            ui,
            room.with_max_x(summary.left() - 6.0),
            Align2::LEFT_CENTER,
            &name,
            theme::regular(theme::BODY),
            colors.text,
        );
    }
    if let Some(column) = column_of(view, named) {
        new_values_ui(ui, view, column, |ui, link| indented(ui, link));
    }
    row.clicked() || !is_open && widgets::is_taken_as_first(ui)
}

/// Ticks a value, unless it is ticked.
pub fn tick(sheet: &mut Sheet, view: &View, named: &NamedField, test: &Test) {
    let ticks = Ticks::read(sheet, view.catalog(), &named.field, named.value_type, &[]);
    if !ticks.has(test) {
        ticks.toggle(test, sheet);
    }
}

fn summary(view: &View, named: &NamedField) -> String {
    let Some(column) = named.column else { return "label".to_owned() };
    let is_small =
        view.snapshot.manifest.column(column).is_ok_and(|(table, _)| table.rows() <= MOST_ROWS_SUMMED_UP);
    let place = ("summary", &named.field);
    let found = match (&named.field, named.value_type) {
        _ if !is_small => None,
        (Field::PerUser(Measure::Attribute(column)), ValueType::Number { .. }) => {
            let span = view.ask(place, ColumnSpan(*column));
            span.get().and_then(|span| {
                span.as_ref().map(|(low, high)| format!("{}–{}", format::value(low), format::value(high)))
            })
        }
        (field, value_type) if value_type.is_text() => {
            let facet = Facet { crowd: Rule::TRUE, field: field.clone(), search: String::new(), limit: 0 };
            view.ask(place, facet).get().map(|facet| format::count(facet.matching as u64))
        }
        _ => None,
    };
    found.unwrap_or_else(|| named.value_type.name().to_owned())
}

pub fn values_ui(ui: &mut Ui, view: &View, named: &NamedField, search: &str, sheet: &mut Sheet) {
    let id = Id::unique(("field", &named.field));
    match &named.field {
        Field::PerUser(measure) if !named.value_type.is_text() => {
            bins_ui(ui, view, id, named, measure, sheet)
        }
        field => {
            let table =
                named.column.and_then(|id| view.snapshot.manifest.column(id).ok()).map(|(table, _)| table);
            if let (Field::OnRows(_, filter), Some(Table { roles: Roles { tag_and_value: None, .. }, .. })) =
                (field, table)
            {
                caption_ui(ui, if filter.is_true() { "Users with a row of" } else { "Users who bought" });
            }
            list_ui(ui, view, id, named, search, sheet);
        }
    }
    let measure = if let Field::PerUser(measure) = &named.field { Some(measure) } else { None };
    let is_whole_column = !matches!(&named.field, Field::OnRows(_, filter) if !filter.is_true());
    if is_whole_column && search.is_empty() {
        indented(ui, |ui| {
            ui.add_space(4.0);
            field_offer_ui(ui, view, &named.name, column_of(view, named), measure);
        });
    }
}

fn column_of<'a>(view: &View<'a>, named: &NamedField) -> Option<&'a Column> {
    view.snapshot.manifest.column(named.column?).ok().map(|(_, column)| column)
}

fn rows_ui(ui: &mut Ui, ticks: &Ticks, rows: Vec<(String, Test, Option<u64>)>) -> Option<Test> {
    // Long names need the room more than the bars do.
    let has_bars = rows.iter().all(|(label, ..)| label.chars().count() as f32 * 12.0 < ui.available_width());
    let most = rows.iter().filter_map(|(.., users)| *users).max().filter(|_| has_bars).unwrap_or(0);
    let mut clicked = None;
    for (label, test, users) in rows {
        if (ValueRow { label: &label, ticked: ticks.has(&test), users, most, indent: INDENT }).show(ui) {
            clicked = Some(test);
        }
    }
    clicked
}

fn indented<R>(ui: &mut Ui, contents: impl FnOnce(&mut Ui) -> R) -> R {
    let shown = ui.horizontal(|ui| {
        ui.add_space(INDENT - 4.0);
        ui.style_mut().wrap_mode = Some(eframe::egui::TextWrapMode::Truncate);
        contents(ui)
    });
    shown.inner
}

/// The cause is spelled out once, on its card or among the figures, and not under every field.
fn failure_ui(ui: &mut Ui, error: &Option<Error>) -> bool {
    let Some(error) = error else { return false };
    indented(ui, |ui| {
        widgets::note(ui, "No counts until the error is mended").on_hover_text(widgets::sentence(error))
    });
    true
}

fn caption_ui(ui: &mut Ui, text: &str) {
    indented(ui, |ui| {
        ui.add_space(4.0);
        widgets::note(ui, text);
    });
}

fn quiet_button(ui: &mut Ui, text: &str) -> bool {
    ui.add(Button::new(Look::Quiet, text).small()).clicked()
}

fn list_ui(ui: &mut Ui, view: &View, id: Id, named: &NamedField, search: &str, sheet: &mut Sheet) {
    let ticks = Ticks::read(sheet, view.catalog(), &named.field, named.value_type, &[]);
    let mut shown = ui.data(|data| data.get_temp(id)).unwrap_or(FIRST_SHOWN);
    // More than are shown, so that a ticked value further down has its count.
    let limit = shown + MORE_SHOWN;
    let answer = view.ask(
        id,
        Facet { crowd: ticks.others(sheet), field: ticks.counted(), search: search.to_owned(), limit },
    );
    if failure_ui(ui, &answer.error) {
        return;
    }
    let clicked = answer.show(ui, |ui, facet| {
        let shown_now = if facet.matching == shown + 1 || !search.is_empty() && facet.matching <= limit {
            facet.matching
        } else {
            shown
        };
        let listed = facet.values.iter().enumerate();
        let listed = listed.filter(|(place, found)| {
            *place < shown_now || found.group.value.is_none() || ticks.has(&found.group.test)
        });
        let label = |found: &crate::analysis::FacetValue| format::value_or_blank(found.group.value.as_ref());
        let mut rows = Vec::from_iter(
            listed.map(|(_, found)| (label(found), found.group.test.clone(), Some(found.users))),
        );
        let more =
            facet.matching.saturating_sub(rows.iter().filter(|(_, test, _)| *test != Test::Blank).count());
        let unlisted = ticks
            .ticked
            .iter()
            .filter(|test| search.is_empty() && !rows.iter().any(|(_, row, _)| ticks.is_same(row, test)));
        let unlisted = unlisted.take(FIRST_SHOWN).map(|test| {
            let label = listed_values(test)
                .and_then(<[_]>::first)
                .map_or_else(|| test_label(test, false), format::value);
            (label, test.clone(), None)
        });
        rows.extend(Vec::from_iter(unlisted));
        let clicked = rows_ui(ui, &ticks, rows);
        if more > 0 || shown > FIRST_SHOWN {
            indented(ui, |ui| {
                if more > 0 && quiet_button(ui, &format!("{} more…", format::count(more as u64))) {
                    shown += MORE_SHOWN;
                }
                if shown > FIRST_SHOWN && quiet_button(ui, "Fewer") {
                    shown = FIRST_SHOWN;
                }
            });
        }
        clicked
    });
    ui.data_mut(|data| data.insert_temp(id, shown));
    if let Some(test) = clicked.flatten() {
        ticks.toggle(&test, sheet);
    }
}

fn bins_ui(ui: &mut Ui, view: &View, id: Id, named: &NamedField, measure: &Measure, sheet: &mut Sheet) {
    let catalog = view.catalog();
    let value_type = catalog.measure_type(measure).unwrap_or(named.value_type);
    let others = |bins: &[_]| Ticks::read(sheet, catalog, &named.field, value_type, bins).others(sheet);
    let answer = bins::steady_histogram(view, id, measure, MOST_BINS, others);
    if failure_ui(ui, &answer.error) {
        return;
    }
    let is_attribute = matches!(measure, Measure::Attribute(_));
    if !is_attribute {
        caption_ui(ui, &measure_name(measure, catalog));
    }
    answer.show(ui, |ui, report| {
        let ticks = Ticks::read(sheet, catalog, &named.field, value_type, &report.histogram);
        let mut rows = Vec::from_iter(
            report.histogram.iter().map(|bin| (bins::label(bin, value_type), bin.test(), Some(bin.users))),
        );
        let without = report.users - report.measure.as_ref().map_or(0, |figures| figures.users);
        if without > 0 || ticks.has(&Test::Blank) {
            rows.push((
                if is_attribute { format::BLANK } else { "(none)" }.to_owned(),
                Test::Blank,
                Some(without),
            ));
        }
        if let Some(test) = rows_ui(ui, &ticks, rows) {
            ticks.toggle(&test, sheet);
        }
    });
    if indented(ui, |ui| {
        ui.add_space(4.0);
        ui.add(Button::new(Look::Link, "Set a threshold…").small()).clicked()
    }) {
        add_card(ui, sheet, first_rule(view, measure.clone()));
    }
}
