//! The rules on offer whose measures are worked out from others.

use super::offer::{Choice, Offer};
use crate::analysis::NamedField;
use crate::model::{
    Comparison, Condition, DateFunction, Filter, Formula, Function, Logic, Measure, Operator, RowValue, Rule,
    Table, Test, Value,
};
use crate::ui::command::{Define, LibraryTask};
use crate::ui::rules::{change_from_before, date_part, first_rule};
use crate::ui::view::View;

pub fn worked_out(view: &View) -> Vec<Offer> {
    let (catalog, mut offers) = (view.catalog(), Vec::new());
    let table = catalog.manifest.main_activity();
    if let Some(spend) = table.map(Table::main_measure) {
        let share = first_rule(view, spend.clone().share(Filter::TRUE));
        offers.push(Offer::rule("Share of…", share).also("percent part mostly wallet"));
        let change = change_from_before(&spend, catalog, view.as_of).map(|change| first_rule(view, change));
        offers.extend(change.map(|rule| {
            Offer::rule("Change from the period before", rule).also("halved dropped fell grew growth decline")
        }));
    }
    let versus =
        catalog.manifest.main_measure().map(|own| Condition::Versus(own.clone(), Comparison::AtLeast, own));
    offers.extend(versus.map(|versus| {
        Offer::rule("One measure against another", Logic::Leaf(versus)).also("compare ratio than")
    }));
    offers.extend(table.into_iter().flat_map(|table| on_first_orders(view, table)));
    let labels = catalog
        .ready_labels()
        .into_iter()
        .filter(|label| matches!(label, Measure::Segment(_) | Measure::Aggregate { .. }));
    let labels = labels.filter_map(|label| NamedField::of_measure(label, catalog));
    offers.extend(
        labels.map(|named| Offer::new(format!("{}…", named.name), Choice::Text(named)).also("favorite")),
    );
    let dialog = |define| Choice::Dialog(LibraryTask::Define(define));
    offers.push(Offer::new("New label…", dialog(Define::Label)).also("tier segment"));
    offers.push(Offer::new("A formula…", dialog(Define::MeasureByFormula(true))).also("calculate computed"));
    offers
}

fn on_first_orders(view: &View, table: &Table) -> Vec<Offer> {
    let Some(date) = table.roles.date else { return Vec::new() };
    let nth = |nth: i32| Filter::test(Formula::Term(RowValue::NthOrder), Test::is(Some(Value::number(nth))));
    let day_of = |order| Measure::of(table.id, Function::Min, date).filtered(nth(order));
    let soon = Test::Compare(Comparison::AtMost, Value::number(60));
    let rules = [
        ("Spend on the first order", table.spend().map(|spend| first_rule(view, spend.filtered(nth(1))))),
        (
            "Days from first to second order",
            Some(Rule::test(day_of(2).apply(Operator::Subtract, day_of(1)), soon)),
        ),
        (
            "Anniversary of the first order",
            Some(first_rule(view, date_part(DateFunction::DaysToAnniversary, day_of(1)))),
        ),
    ];
    rules.into_iter().filter_map(|(label, rule)| Some(Offer::rule(label, rule?).also("nth"))).collect()
}
