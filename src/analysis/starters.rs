//! Ready-made crowds, fitted to the roles that a project has.

use super::{Facet, Field, Question, Scope};
use crate::model::{
    Aggregate, Comparison, Condition, End, Function, Join, Logic, Measure, Result, Rule, Size, Table, Test,
    Value, ValueType,
};
use crate::words::Deed;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Starters;

#[derive(Clone, Debug, PartialEq)]
pub struct Starter {
    pub name: String,
    /// One line on who they are.
    pub about: String,
    /// Always an `AND` group.
    pub rule: Rule,
}

impl Question for Starters {
    type Answer = Vec<Starter>;

    fn answer(&self, scope: &Scope) -> Result<Vec<Starter>> {
        let Some(table) = scope.snapshot.manifest.main_activity() else { return Ok(Vec::new()) };
        let compare = |measure, comparison, number: u32| {
            Rule::test(measure, Test::Compare(comparison, Value::number(number)))
        };
        let orders = || Measure::aggregate(table.id, Aggregate::Orders);
        let days_since = |function| {
            let purchases = Measure::of(table.id, function, table.roles.date?).filtered(table.purchases());
            Some(Measure::DaysSince(Box::new(purchases)))
        };
        let top = |percent: u32| {
            let (size, among) = (Size::Percent(percent.into()), Box::new(Rule::TRUE));
            table.spend().map(|measure| Logic::Leaf(Condition::Rank { end: End::Top, size, measure, among }))
        };
        // A shop with a month of data has nobody who is 90 days gone, and everybody would be new.
        let history = table.days().map_or(0, |(first, last)| last.0.abs_diff(first.0));
        let fitting = |spans: &[u32]| spans.iter().copied().find(|days| days * 2 <= history);
        let (new_days, lapsed_days) = (fitting(&[30, 7]), fitting(&[90, 30, 7]));
        let is_new =
            days_since(Function::Min).zip(new_days).map(|(days, n)| compare(days, Comparison::Less, n));
        let has_lapsed =
            days_since(Function::Max).zip(lapsed_days).map(|(days, n)| compare(days, Comparison::Greater, n));
        let (deed, new_days, lapsed_days) =
            (Deed::of(table), new_days.unwrap_or(0), lapsed_days.unwrap_or(0));
        let (noun, doer) = (deed.noun(), deed.doer());
        let people = if deed == Deed::Bought { "customer" } else { doer };
        let times = |comparison, times| (deed != Deed::Listed).then(|| compare(orders(), comparison, times));
        let lapsed = match top(20) {
            Some(big) => (
                "Lapsed big spenders".to_owned(),
                format!("Top 20% by spend, no order for over {lapsed_days} days"),
                vec![Some(big), has_lapsed],
            ),
            None => (
                format!("Lapsed {people}s"),
                format!("No {noun} for more than {lapsed_days} days"),
                vec![has_lapsed],
            ),
        };
        let all = [
            ("Best customers".to_owned(), "The top 10% by spend".to_owned(), vec![top(10)]),
            (format!("New {people}s"), format!("First {noun} in the last {new_days} days"), vec![is_new]),
            (format!("Repeat {doer}s"), format!("Two {noun}s or more"), vec![times(Comparison::AtLeast, 2)]),
            (format!("One-time {doer}s"), format!("Exactly one {noun}"), vec![times(Comparison::Equal, 1)]),
            lapsed,
        ];
        let fitted = all.into_iter().filter_map(|(name, about, parts)| {
            let rule = Logic::Group(Join::All, parts.into_iter().collect::<Option<_>>()?);
            Some(Starter { name, about, rule })
        });
        Ok(fitted.chain(bought_one_but_not_another(scope, table)?).collect())
    }
}

/// Takes the two commonest values of the column that is most likely to say what was bought.
fn bought_one_but_not_another(scope: &Scope, table: &Table) -> Result<Option<Starter>> {
    let Some(column) = table.product_columns().into_iter().find(|column| {
        column.value_type != ValueType::Tags && table.is_product(column.id) && Deed::of(table) == Deed::Bought
    }) else {
        return Ok(None);
    };
    let field = Field::of_rows(table, column);
    let found =
        scope.ask(&Facet { crowd: Rule::TRUE, field: field.clone(), search: String::new(), limit: 2 })?;
    let mut values = found.values.into_iter().filter_map(|value| value.group.value);
    let (Some(a), Some(b)) = (values.next(), values.next()) else { return Ok(None) };
    let about = format!("Such as {a} but never {b}");
    let bought = |value| field.rule(&scope.snapshot.manifest, Test::is(Some(value)));
    let rule = Logic::Group(Join::All, vec![bought(a)?, bought(b)?.negated()]);
    Ok(Some(Starter { name: "Bought A but never B".to_owned(), about, rule }))
}
