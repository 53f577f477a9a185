//! Ready-made crowds, fitted to the roles that a project has.

use super::{Facet, Field, Question, Scope};
use crate::model::{
    Aggregate, Comparison, Condition, End, Filter, Function, Join, Logic, Measure, Result, Rule, Size, Table,
    Test, Value, ValueType,
};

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
        let is_new = days_since(Function::Min).map(|days| compare(days, Comparison::Less, 30));
        let has_lapsed = days_since(Function::Max).map(|days| compare(days, Comparison::Greater, 90));
        let all = [
            ("Best customers", "The top 10% by spend", vec![top(10)]),
            ("New customers", "First order in the last 30 days", vec![is_new]),
            ("Repeat buyers", "Two orders or more", vec![Some(compare(orders(), Comparison::AtLeast, 2))]),
            ("One-time buyers", "Exactly one order", vec![Some(compare(orders(), Comparison::Equal, 1))]),
            (
                "Lapsed big spenders",
                "The top 20% by spend, with no order for more than 90 days",
                vec![top(20), has_lapsed],
            ),
        ];
        let fitted = all.into_iter().filter_map(|(name, about, parts)| {
            let rule = Logic::Group(Join::All, parts.into_iter().collect::<Option<_>>()?);
            Some(Starter { name: name.to_owned(), about: about.to_owned(), rule })
        });
        Ok(fitted.chain(bought_one_but_not_another(scope, table)?).collect())
    }
}

/// Takes the two commonest values of the column that is most likely to say what was bought.
fn bought_one_but_not_another(scope: &Scope, table: &Table) -> Result<Option<Starter>> {
    let Some(column) =
        table.product_columns().into_iter().find(|column| column.value_type != ValueType::Tags)
    else {
        return Ok(None);
    };
    let field = Field::OnRows(column.id, Filter::TRUE);
    let found =
        scope.ask(&Facet { crowd: Rule::TRUE, field: field.clone(), search: String::new(), limit: 2 })?;
    let mut values = found.values.into_iter().filter_map(|value| value.group.value);
    let (Some(a), Some(b)) = (values.next(), values.next()) else { return Ok(None) };
    let about = format!("Bought {a} but never {b}; change either on its card");
    let bought = |value| field.rule(&scope.snapshot.manifest, Test::is(Some(value)));
    let rule = Logic::Group(Join::All, vec![bought(a)?, bought(b)?.negated()]);
    Ok(Some(Starter { name: "Bought A but never B".to_owned(), about, rule }))
}
