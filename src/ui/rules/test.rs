//! A test as chips: its operator, then its values.

use eframe::egui::Ui;

use super::operator::{Operator, read_pattern};
use super::range::period_ui;
use super::tested::Tested;
use super::values::values_ui;
use crate::model::{
    Aggregate, Catalog, Comparison, DateFunction, DateRange, Day, Decimal, Expression, Measure, Rule, Test,
    Value, ValueType,
};
use crate::ui::format;
use crate::ui::view::View;
use crate::ui::widgets::{self, Button, Icon, Look, MenuItem, word};
use crate::words::{self, Notation};

pub const UID: ValueType = ValueType::Text { keep_case: true };

/// The test that a new rule starts with.
pub fn first_test(view: &View, value_type: ValueType) -> Test {
    plain_test(value_type, view.as_of)
}

fn plain_test(value_type: ValueType, as_of: Option<Day>) -> Test {
    match value_type {
        ValueType::Number { .. } => Test::Compare(Comparison::Greater, Value::number(0)),
        ValueType::Date => Test::Compare(Comparison::AtMost, first_value(as_of, value_type)),
        _ => Test::In(Vec::new()),
    }
}

/// The test that a new rule on a part of a date starts with.
pub(super) fn date_part_test(function: DateFunction, as_of: Option<Day>) -> Test {
    let today = as_of.unwrap_or_else(Day::today);
    let now = Value::number(function.of(today, today));
    match function {
        DateFunction::Weekday => Test::In([6, 7].map(Value::number).to_vec()),
        DateFunction::Month => Test::In(vec![now]),
        DateFunction::Year | DateFunction::Day => Test::is(Some(now)),
        DateFunction::DaysSince => Test::Compare(Comparison::Greater, Value::number(90)),
        DateFunction::YearsSince => Test::Compare(Comparison::AtLeast, Value::number(1)),
        DateFunction::DaysToAnniversary => Test::Compare(Comparison::Less, Value::number(14)),
    }
}

/// A new rule on a measure, with a threshold that is likely to be near the wanted one.
pub fn first_rule(view: &View, measure: Measure) -> Rule {
    first_rule_on(measure, view.catalog(), view.as_of)
}

pub fn first_rule_on(measure: Measure, catalog: Catalog, as_of: Option<Day>) -> Rule {
    let tenths = |tenths| Value::Number(Decimal::new(tenths, 1));
    let test = match &measure {
        Measure::DaysSince(_) => date_part_test(DateFunction::DaysSince, as_of),
        // "Over 0" rows is the card "has a row".
        Measure::Aggregate { aggregate: Aggregate::Rows | Aggregate::Orders, .. } => {
            Test::Compare(Comparison::AtLeast, Value::number(2))
        }
        Measure::Score(_) => Test::Compare(Comparison::AtLeast, Value::number(4)),
        Measure::Formula(formula) if let Expression::OfDate(function, _) = **formula => {
            date_part_test(function, as_of)
        }
        _ if measure.as_share().is_some() => Test::Compare(Comparison::Greater, tenths(3)),
        _ if measure.as_change(catalog.manifest).is_some() => Test::Compare(Comparison::AtMost, tenths(-5)),
        _ => plain_test(catalog.measure_type(&measure).unwrap_or(ValueType::COUNT), as_of),
    };
    Rule::test(measure, test)
}

fn first_value(as_of: Option<Day>, value_type: ValueType) -> Value {
    match value_type {
        ValueType::Number { .. } => Value::number(0),
        ValueType::Date => Value::Day(as_of.unwrap_or_else(Day::today)),
        _ => Value::text(""),
    }
}

/// The chip between two things that are compared.
pub fn comparison_ui(ui: &mut Ui, value_type: ValueType, comparison: &mut Comparison, negated: &mut bool) {
    use Comparison::{AtLeast, AtMost, Equal, Greater, Less};
    let mut current = (*comparison, *negated);
    let mut options = Vec::from([Greater, AtLeast, Less, AtMost, Equal].map(|option| (option, false)));
    options.extend([(Equal, true), current].into_iter().filter(|(_, negated)| *negated));
    options.dedup();
    let labelled = options
        .into_iter()
        .map(|option| (option, Operator::Compare(option.0).label(option.1, value_type, false)));
    widgets::choice(ui, "Comparison", &mut current, labelled);
    (*comparison, *negated) = current;
}

pub fn test_ui(ui: &mut Ui, view: &View, subject: &Tested, test: &mut Test, negated: &mut bool) {
    let operator = shown_operator(ui, test);
    let chosen = operator_ui(ui, subject, test, (operator, *negated));
    if let Some((chosen, opposite)) = chosen {
        *negated = opposite;
        if chosen != operator {
            *test = chosen.convert(test, first_value(view.as_of, subject.value_type));
        }
    }
    let operator = chosen.map_or(operator, |(chosen, _)| chosen);
    let label = |part: &str| format!("{} {part}", subject.name);
    match test {
        _ if operator == Operator::Among => values_ui(ui, view, subject, test),
        Test::Compare(_, value) => value_ui(ui, &label("value"), value, subject.value_type, subject.notation),
        Test::Between(from, to) => {
            value_ui(ui, &label("from"), from, subject.value_type, subject.notation);
            word(ui, "and");
            value_ui(ui, &label("to"), to, subject.value_type, subject.notation);
        }
        Test::InBin { above, up_to } => {
            let is_open = above.is_none() && up_to.is_none();
            for (words, edge) in
                [("over", above), ("up to", up_to)].into_iter().filter(|(_, edge)| is_open || edge.is_some())
            {
                word(ui, words);
                let shown = edge.as_ref().map_or("any".to_owned(), |edge| subject.notation.value(edge));
                let parse = |text: &str| parse_in(subject.notation, text, subject.value_type);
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
    subject: &Tested,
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

pub fn value_ui(ui: &mut Ui, label: &str, value: &mut Value, value_type: ValueType, notation: Notation) {
    if let Value::Day(day) = value {
        widgets::day_chip(ui, label, day);
    } else if let Notation::Names(names) = notation {
        widgets::choice(
            ui,
            label,
            value,
            (1..=names.len() as u64).map(Value::number).map(|own| (own.clone(), notation.value(&own))),
        );
    } else if let Some(typed) =
        widgets::value_box(ui, label, &notation.value(value), |text| parse_in(notation, text, value_type))
    {
        *value = typed;
    }
}

/// Where percentages are shown, 30 means 30%.
fn parse_in(notation: Notation, text: &str, value_type: ValueType) -> Option<Value> {
    match notation {
        Notation::Percentage => Decimal::from_percent(format::parse_number(text)?).map(Value::Number),
        _ => format::parse_value(text, value_type),
    }
}
