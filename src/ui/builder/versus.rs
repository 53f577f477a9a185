//! The card that sets one measure against another, or against a percentage of it.

use eframe::egui::Ui;

use crate::model::{Comparison, Decimal, Measure, Operator, UserFormula, Value, ValueType};
use crate::ui::rules::{comparison_ui, measure_ui, value_ui};
use crate::ui::view::View;
use crate::ui::widgets::{self, word};
use crate::words::Notation;

/// A measure as a number times another.
fn factored(measure: &Measure) -> (Decimal, Measure) {
    if let UserFormula::Apply(left, Operator::Multiply, right) = UserFormula::from(measure.clone())
        && let (UserFormula::Number(factor), other) | (other, UserFormula::Number(factor)) = (*left, *right)
    {
        return (factor, other.into());
    }
    (1.into(), measure.clone())
}

pub fn versus_ui(
    ui: &mut Ui,
    view: &View,
    left: &mut Measure,
    (comparison, negated): (&mut Comparison, &mut bool),
    right: &mut Measure,
) {
    measure_ui(ui, view, left);
    ui.end_row();
    let value_type = view.catalog().measure_type(left).unwrap_or(ValueType::COUNT);
    comparison_ui(ui, value_type, comparison, negated);
    let before = factored(right);
    let (mut factor, mut other) = (Value::Number(before.0), before.1.clone());
    if value_type.is_number() {
        value_ui(ui, "Percentage of the other measure", &mut factor, value_type, Notation::Percentage);
        word(ui, "of");
    }
    widgets::within(ui, "other", |ui| measure_ui(ui, view, &mut other));
    let factor = factor.as_number().filter(|_| value_type.is_number()).unwrap_or(1.into());
    if (factor, &other) != (before.0, &before.1) {
        *right = if factor == 1.into() {
            other
        } else {
            UserFormula::Number(factor).apply(Operator::Multiply, other.into()).into()
        };
    }
}
