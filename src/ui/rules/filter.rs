//! A row filter as chips: one for each condition, all of which hold on the same row.

use eframe::egui::{Ui, vec2};

use super::test::date_part_test;
use super::tree::{Switches, core_mut};
use super::{Made, Tested, UID, comparison_ui, first_test, first_value_ui, found_values, test_ui};
use crate::analysis::{Field, NamedField};
use crate::model::{
    Column, ColumnId, Comparison, DateFunction, Day, Filter, Formula, Join, Logic, RowTest, RowValue, Rule,
    Table, Test, Value, ValueType,
};
use crate::ui::theme::{self, palette};
use crate::ui::view::View;
use crate::ui::widgets::{self, Button, Icon, Look};
use crate::words::{Notation, filter_label, formula_label, products_label};

const EDITOR_WIDTH: f32 = 340.0;
const MENU_WIDTH: f32 = 290.0;
/// What a chip's padding and the "+" after it add to its text.
const CHIP_AND_PLUS: f32 = 44.0;

/// Adds the chips to a row that wraps, such as [`widgets::chips`]. Returns whether the filter changed.
pub fn filter_ui(ui: &mut Ui, view: &View, table: &Table, filter: &mut Filter) -> bool {
    filter_chips_ui(ui, view, table, filter, Conditions::Filter, None)
}

/// A row of chips can hold one filter of each kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Conditions {
    Filter,
    /// The rows that a share is of.
    Part,
}

/// After a verb, what was bought stands by itself, behind `before_products`: "on" and "3C".
pub fn filter_chips_ui(
    ui: &mut Ui,
    view: &View,
    table: &Table,
    filter: &mut Filter,
    kind: Conditions,
    mut before_products: Option<&str>,
) -> bool {
    let before = filter.clone().into_conjuncts();
    let (mut parts, mut place) = (before.clone(), 0);
    parts.retain_mut(|part| {
        place += 1;
        let label = match &*part {
            Logic::Off(inner) => format!("off: {}", filter_label(inner, table)),
            part => filter_label(part, table),
        };
        let products = products_label(part, table).zip(before_products);
        // Further on, a bare value would not follow the verb.
        before_products = None;
        if let Some((_, word)) = &products {
            (!word.is_empty()).then(|| widgets::word(ui, word));
        }
        let (spoken, label) = (label.clone(), products.map_or(label, |(products, _)| products));
        // The "+" that follows must not be left alone on a line.
        let width = widgets::text_width(ui, &label, theme::regular(theme::BODY)) + CHIP_AND_PLUS;
        if place == before.len()
            && (ui.available_size_before_wrap().x..ui.max_rect().width()).contains(&width)
        {
            ui.end_row();
        }
        let chip = ui.add(Button::new(Look::Chip, &label).spoken(&spoken));
        let id = ui.make_persistent_id((kind, place));
        let editor = |ui: &mut Ui| {
            let frame = eframe::egui::Frame::new().inner_margin(6);
            let is_kept = frame.show(ui, |ui| node_ui(ui, view, table, part)).inner;
            if !is_kept {
                ui.close();
            }
            is_kept
        };
        widgets::popup(ui, &chip, id, EDITOR_WIDTH, editor).unwrap_or(true)
    });
    let add = Button::new(Look::Quiet, "Only rows where…");
    let (name, first) =
        if kind == Conditions::Part { ("add_to_part", "choose…") } else { ("add_condition", "+ where") };
    let add = if parts.is_empty() { Button::new(Look::Quiet, first) } else { add.only(Icon::Plus) };
    if kind == Conditions::Part {
        // A share of all rows says nothing, so the choice of rows opens by itself.
        let id = ui.make_persistent_id("part_was_empty");
        if parts.is_empty() && ui.data(|data| data.get_temp(id)) != Some(true) {
            widgets::open_menu(ui, ui.make_persistent_id(name));
        }
        ui.data_mut(|data| data.insert_temp(id, parts.is_empty()));
    }
    let added = widgets::menu(ui, add, name, MENU_WIDTH, |ui| new_condition_ui(ui, view, table));
    if let Some(added) = added.flatten() {
        // Text comes with its value chosen. A number or a date has a stand-in, so its editor opens.
        if !matches!(&added.value, Logic::Leaf(RowTest::Return | RowTest::Uid(_)))
            && !matches!(&added.value, Logic::Leaf(RowTest::Cell(id, _)) if table.column(*id).is_ok_and(|column| column.value_type.is_text()))
        {
            let editor = ui.make_persistent_id((kind, place + 1));
            widgets::open_menu(ui, editor);
            widgets::focus_first_value_in(ui, editor);
        }
        added.add_to(&mut parts);
    }
    let is_changed = parts != before;
    if is_changed {
        *filter = Filter::join(Join::All, parts);
    }
    is_changed
}

/// Returns false once it is removed.
fn node_ui(ui: &mut Ui, view: &View, table: &Table, node: &mut Filter) -> bool {
    ui.spacing_mut().item_spacing = vec2(12.0, 4.0);
    let mut switches = Switches::of(node);
    let mut is_kept = true;
    match core_mut(node) {
        deep if ui.available_width() < EDITOR_WIDTH / 2.0 => drop(ui.label(filter_label(deep, table))),
        Logic::Group(join, parts) => {
            widgets::chips(ui, |ui| {
                widgets::word(ui, "The row matches");
                join_ui(ui, join, &mut switches.negated, parts.len());
                widgets::word(ui, "of these");
            });
            let mut place = 0;
            parts.retain_mut(|part| {
                place += 1;
                ui.push_id(place, |ui| widgets::card(ui, |ui| node_ui(ui, view, table, part)).inner).inner
            });
            is_kept = place == 0 || !parts.is_empty();
        }
        Logic::Leaf(leaf) => widgets::chips(ui, |ui| leaf_ui(ui, view, table, leaf, &mut switches.negated)),
        Logic::Not(_) | Logic::Off(_) => {}
    }
    let mut added = None;
    ui.horizontal(|ui| {
        let is_group = matches!(core_mut(node), Logic::Group(..));
        let add = Button::new(Look::Link, if is_group { "+ Condition" } else { "+ Or" }).small();
        added = widgets::menu(ui, add, "add", MENU_WIDTH, |ui| new_condition_ui(ui, view, table)).flatten();
        switches.off ^= ui
            .add(Button::new(Look::Link, if switches.off { "Switch on" } else { "Switch off" }).small())
            .clicked();
        is_kept &= !ui.add(Button::new(Look::Link, "Remove").small()).clicked();
    });
    switches.apply(node);
    match (added, core_mut(node)) {
        (Some(added), Logic::Group(_, parts)) => added.add_to(parts),
        (Some(added), _) => *node = Logic::Group(Join::Any, vec![std::mem::take(node), added.value]),
        (None, _) => {}
    }
    is_kept
}

fn leaf_ui(ui: &mut Ui, view: &View, table: &Table, leaf: &mut RowTest, negated: &mut bool) {
    let column = |id| {
        table.column(id).map_or(("(removed)", ValueType::TEXT), |column| (&column.name, column.value_type))
    };
    let notation =
        if let RowTest::Formula(formula, _) = leaf { Notation::of_formula(formula) } else { Notation::Plain };
    let (name, value_type, field, test) = match leaf {
        RowTest::Cell(id, test) => {
            (column(*id).0.to_owned(), column(*id).1, Some(Field::OnRows(*id, Filter::TRUE)), test)
        }
        RowTest::DaysSince(id, test) => {
            (format!("days since {}", column(*id).0), ValueType::COUNT, None, test)
        }
        RowTest::Formula(formula, test) => (
            formula_label(formula, table),
            table.formula_type(formula).unwrap_or(ValueType::COUNT),
            None,
            test,
        ),
        RowTest::Versus(left, comparison, right) => {
            side_ui(ui, "Column", table, left, None);
            let value_type = table.formula_type(left).unwrap_or(ValueType::COUNT);
            comparison_ui(ui, value_type, comparison, negated);
            return side_ui(ui, "Other column", table, right, Some(value_type));
        }
        RowTest::Uid(test) => ("uid".to_owned(), UID, None, test),
        RowTest::Return => {
            widgets::word(ui, "The order");
            widgets::choice(ui, "Return", negated, [(false, "is a return"), (true, "is not a return")]);
            return;
        }
    };
    widgets::word_in(ui, &name, theme::bold(theme::BODY), palette(ui).text);
    test_ui(
        ui,
        view,
        &Tested { name: &name, value_type, notation, field, among: &Rule::default },
        test,
        negated,
    );
}

/// One side of a comparison, which can become any column that is comparable.
fn side_ui(ui: &mut Ui, name: &str, table: &Table, side: &mut Formula, like: Option<ValueType>) {
    let suits = |column: &&Column| {
        !column.hidden && like.unwrap_or(column.value_type).check_comparable(column.value_type).is_ok()
    };
    let mut options =
        Vec::from_iter(table.columns.iter().filter(suits).map(|column| Formula::column(column.id)));
    options.extend((!options.contains(side)).then(|| side.clone()));
    widgets::choice(
        ui,
        name,
        side,
        options.into_iter().map(|option| (option.clone(), formula_label(&option, table))),
    );
}

/// The chip that says how a group's parts are joined.
pub fn join_ui(ui: &mut Ui, join: &mut Join, negated: &mut bool, parts: usize) {
    let (odd, even) =
        if parts <= 2 { ("exactly one", "both or neither") } else { ("an odd number", "an even number") };
    let options = [
        ((Join::All, false), "all"),
        ((Join::Any, false), "any"),
        ((Join::Any, true), "none"),
        ((Join::Odd, false), odd),
        ((Join::All, true), "not all"),
        ((Join::Odd, true), even),
    ];
    let mut current = (*join, *negated);
    widgets::choice(ui, "Match", &mut current, options);
    (*join, *negated) = current;
}

#[derive(Clone, PartialEq)]
enum Choice {
    Column(ColumnId),
    Uid,
    Ready(Box<RowTest>),
}

/// The conditions that start with a likely value: on parts of dates, on the order of orders, and so on.
fn ready_conditions(table: &Table, as_of: Option<Day>) -> Vec<(RowTest, String)> {
    let at_most = |bound: i32| Test::Compare(Comparison::AtMost, Value::number(bound));
    let (mut tested, columns) = (Vec::new(), || table.columns.iter().filter(|column| !column.hidden));
    for date in columns().filter(|column| column.value_type == ValueType::Date) {
        let part = |function| Formula::OfDate(function, Formula::column(date.id).into());
        tested.push((part(DateFunction::DaysSince), at_most(30)));
        let parts = [DateFunction::Weekday, DateFunction::Month, DateFunction::Day, DateFunction::Year];
        tested.extend(parts.map(|function| (part(function), date_part_test(function, as_of))));
    }
    tested.extend(table.timed_date().map(|date| (Formula::Term(RowValue::Hour(date)), at_most(11))));
    if table.roles.date.is_some() {
        tested.push((Formula::Term(RowValue::NthOrder), Test::is(Some(Value::number(1)))));
        tested.push((
            Formula::Term(RowValue::DaysSinceFirstOrder),
            Test::Between(Value::number(0), Value::number(89)),
        ));
    }
    let labelled = |(formula, test): (Formula, Test)| {
        (RowTest::of(formula.clone(), test), formula_label(&formula, table))
    };
    let mut ready = Vec::from_iter(tested.into_iter().map(labelled));
    ready.extend(table.roles.amount.map(|_| (RowTest::Return, "is a return".to_owned())));
    let mut numbers =
        columns().filter(|column| column.value_type.is_number()).map(|column| Formula::column(column.id));
    let versus = numbers
        .next()
        .zip(numbers.next())
        .map(|(left, right)| RowTest::Versus(left, Comparison::Greater, right));
    ready.extend(versus.map(|versus| (versus, "one column against another".to_owned())));
    ready
}

/// A text column takes a second step, its value, so that no condition is ever half made.
fn new_condition_ui(ui: &mut Ui, view: &View, table: &Table) -> Option<Made<Filter>> {
    let choice = widgets::two_steps(ui, |ui| {
        let columns = || table.columns.iter().filter(|column| !column.hidden);
        let mut options =
            Vec::from_iter(columns().map(|column| (Choice::Column(column.id), column.name.clone())));
        options.push((Choice::Uid, "uid".to_owned()));
        options.extend(
            ready_conditions(table, view.as_of)
                .into_iter()
                .map(|(ready, label)| (Choice::Ready(ready.into()), label)),
        );
        widgets::option_list_finding(ui, &options, |search| {
            let fields =
                table.listable_columns().map(|column| NamedField::new(column, Field::of_rows(table, column)));
            let ready = |(named, test, label): (NamedField, _, _)| {
                Some((Choice::Ready(RowTest::Cell(named.column?, test).into()), label))
            };
            found_values(view, fields, search).into_iter().filter_map(ready).collect()
        })
    })?;
    let mut ticked = |name, value_type, field| {
        first_value_ui(
            ui,
            view,
            &Tested { name, value_type, notation: Notation::Plain, field, among: &Rule::default },
        )
    };
    let leaf = match choice {
        Choice::Column(id) => {
            let Column { name, value_type, .. } = table.column(id).ok()?;
            if value_type.is_text() {
                let made = ticked(name, *value_type, Some(Field::OnRows(id, Filter::TRUE)))?;
                return Some(made.map(|test| Filter::cell(id, test)));
            }
            RowTest::Cell(id, first_test(view, *value_type))
        }
        Choice::Uid => return Some(ticked("uid", UID, None)?.map(|test| Logic::Leaf(RowTest::Uid(test)))),
        Choice::Ready(ready) => *ready,
    };
    ui.close();
    Some(Made::once(Logic::Leaf(leaf)))
}
