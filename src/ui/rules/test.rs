//! A test as chips: its operator, then its values.

use eframe::egui::Ui;

use super::operator::{Operator, read_pattern};
use super::range::period_ui;
use super::values::values_ui;
use crate::analysis::Field;
use crate::model::{Aggregate, Comparison, DateRange, Day, Measure, Rule, Test, Value, ValueType};
use crate::ui::format;
use crate::ui::view::View;
use crate::ui::widgets::{self, Button, Icon, Look, MenuItem, word};
use crate::words;

pub const UID: ValueType = ValueType::Text { keep_case: true };

/// What is being tested.
pub struct Subject<'a> {
    /// Names the chips for screen readers.
    pub name: &'a str,
    pub value_type: ValueType,
    /// Where its values come from, if they can be listed.
    pub field: Option<Field>,
    /// Whose counts stand beside the values. Worked out only when a list is open.
    pub among: &'a dyn Fn() -> Rule,
}

/// The test that a new rule starts with.
pub fn first_test(view: &View, value_type: ValueType) -> Test {
    match value_type {
        ValueType::Number { .. } => Test::Compare(Comparison::Greater, Value::number(0)),
        ValueType::Date => Test::Compare(Comparison::AtMost, first_value(view, value_type)),
        _ => Test::In(Vec::new()),
    }
}

/// A new rule on a measure, with a threshold that is likely to be near the wanted one.
pub fn first_rule(view: &View, measure: Measure) -> Rule {
    let test = match &measure {
        Measure::DaysSince(_) => Test::Compare(Comparison::Greater, Value::number(90)),
        // "Over 0" rows is the card "has a row".
        Measure::Aggregate { aggregate: Aggregate::Rows | Aggregate::Orders, .. } => {
            Test::Compare(Comparison::AtLeast, Value::number(2))
        }
        _ => first_test(view, view.catalog().measure_type(&measure).unwrap_or(ValueType::COUNT)),
    };
    Rule::test(measure, test)
}

fn first_value(view: &View, value_type: ValueType) -> Value {
    match value_type {
        ValueType::Number { .. } => Value::number(0),
        ValueType::Date => Value::Day(view.as_of.unwrap_or_else(Day::today)),
        _ => Value::text(""),
    }
}

pub fn test_ui(ui: &mut Ui, view: &View, subject: &Subject, test: &mut Test, negated: &mut bool) {
    let operator = shown_operator(ui, test);
    let chosen = operator_ui(ui, subject, test, (operator, *negated));
    if let Some((chosen, opposite)) = chosen {
        *negated = opposite;
        if chosen != operator {
            *test = chosen.convert(test, first_value(view, subject.value_type));
        }
    }
    let operator = chosen.map_or(operator, |(chosen, _)| chosen);
    let label = |part: &str| format!("{} {part}", subject.name);
    match test {
        _ if operator == Operator::Among => values_ui(ui, view, subject, test),
        Test::Compare(_, value) => value_ui(ui, &label("value"), value, subject.value_type),
        Test::Between(from, to) => {
            value_ui(ui, &label("from"), from, subject.value_type);
            word(ui, "and");
            value_ui(ui, &label("to"), to, subject.value_type);
        }
        Test::InBin { above, up_to } => {
            let is_open = above.is_none() && up_to.is_none();
            for (words, edge) in
                [("over", above), ("up to", up_to)].into_iter().filter(|(_, edge)| is_open || edge.is_some())
            {
                word(ui, words);
                let shown = edge.as_ref().map_or("any".to_owned(), format::value);
                let parse = |text: &str| format::parse_value(text, subject.value_type);
                *edge = widgets::value_box(ui, &label(words), &shown, parse).or(edge.take());
            }
        }
        Test::InPeriod(period, offset) => {
            let text = words::range_label(DateRange::Period(*period, *offset));
            let chosen =
                widgets::chip_menu(ui, &label("period"), &text, |ui| period_ui(ui, Some((*period, *offset))));
            (*period, *offset) = chosen.flatten().unwrap_or((*period, *offset));
        }
        Test::Like(pattern) => {
            let text = if operator == Operator::Pattern { pattern.clone() } else { read_pattern(pattern).1 };
            if let Some(typed) =
                widgets::value_box(ui, &label("text"), &text, |text| Some(operator.like(text)))
            {
                *test = typed;
            }
            if operator == Operator::Pattern {
                widgets::note(ui, "% is any text, _ any letter");
            }
        }
        Test::Blank | Test::In(_) => {}
    }
    let id = ui.make_persistent_id("operator");
    if let Test::Like(pattern) = test {
        ui.data_mut(|data| data.insert_temp(id, (pattern.clone(), operator)));
    }
}

/// A pattern can read as several operators while it is being typed; the chosen one stays.
fn shown_operator(ui: &Ui, test: &Test) -> Operator {
    let id = ui.make_persistent_id("operator");
    let kept = ui.data(|data| data.get_temp::<(String, Operator)>(id));
    let kept = kept.filter(|(pattern, _)| matches!(test, Test::Like(now) if now == pattern));
    kept.map_or_else(|| Operator::of(test), |(_, operator)| operator)
}

fn operator_ui(
    ui: &mut Ui,
    subject: &Subject,
    test: &Test,
    current: (Operator, bool),
) -> Option<(Operator, bool)> {
    let is_many = matches!(test, Test::In(values) if values.len() > 1);
    let label = |(operator, negated): (Operator, bool)| operator.label(negated, subject.value_type, is_many);
    let menu = |ui: &mut Ui| {
        let (usual, rare) = Operator::offered(subject.value_type);
        let item = |ui: &mut Ui, option| {
            MenuItem::new(&label(option)).ticked(option == current).show(ui).then_some(option)
        };
        let mut chosen = usual.into_iter().filter_map(|option| item(ui, option)).last();
        widgets::menu_separator(ui);
        let more = Button::new(Look::Quiet, "More").caret();
        let rare = |ui: &mut Ui| rare.into_iter().filter_map(|operator| item(ui, (operator, false))).last();
        chosen = chosen.or(widgets::menu(ui, more, "more", widgets::MENU_WIDTH, rare).flatten());
        let opposite = (current.0, !current.1);
        if MenuItem::new("The opposite").icon(Icon::ArrowLeftRight).detail(&label(opposite)).show(ui) {
            chosen = Some(opposite);
        }
        chosen.inspect(|_| ui.close())
    };
    widgets::chip_menu(ui, &format!("{} test", subject.name), &label(current), menu).flatten()
}

fn value_ui(ui: &mut Ui, label: &str, value: &mut Value, value_type: ValueType) {
    if let Value::Day(day) = value {
        widgets::day_chip(ui, label, day);
    } else if let Some(typed) =
        widgets::value_box(ui, label, &format::value(value), |text| format::parse_value(text, value_type))
    {
        *value = typed;
    }
}
