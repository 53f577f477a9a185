//! Ready-made crowds, fitted to the roles that a project has.

use super::{Facet, Field, Question, Scope};
use crate::bits::Bucket;
use crate::model::{
    Aggregate, Comparison, Condition, Deed, End, Function, Join, Logic, Measure, Result, Rule, Size, Table,
    Test, Value, ValueType,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Starters;

#[derive(Clone, Debug, PartialEq)]
pub struct Starter {
    pub kind: StarterKind,
    /// What the rows that it goes by are.
    pub deed: Deed,
    /// Always an `AND` group.
    pub rule: Rule,
}

#[derive(Clone, Debug, PartialEq)]
pub enum StarterKind {
    TopTenth,
    New { days: u32 },
    Repeat,
    OneTime,
    Lapsed { days: u32, is_top_fifth: bool },
    OneButNotAnother(Value, Value),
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
        let times = |comparison, times| (deed != Deed::Listed).then(|| compare(orders(), comparison, times));
        let lapsed = StarterKind::Lapsed { days: lapsed_days, is_top_fifth: top(20).is_some() };
        let all = [
            (StarterKind::TopTenth, vec![top(10)]),
            (StarterKind::New { days: new_days }, vec![is_new]),
            (StarterKind::Repeat, vec![times(Comparison::AtLeast, 2)]),
            (StarterKind::OneTime, vec![times(Comparison::Equal, 1)]),
            (lapsed, top(20).into_iter().map(Some).chain([has_lapsed]).collect()),
        ];
        let fitted = all.into_iter().filter_map(|(kind, parts)| {
            let rule = Logic::Group(Join::All, parts.into_iter().collect::<Option<_>>()?);
            Some(Starter { kind, deed, rule })
        });
        Ok(fitted.chain(bought_one_but_not_another(scope, table)?).collect())
    }
}

/// Takes the two commonest values of the column that is most likely to say what was bought. One bucket of recent
/// buyers tells those well enough, and a project's first figures wait for it.
fn bought_one_but_not_another(scope: &Scope, table: &Table) -> Result<Option<Starter>> {
    let Some(column) = table.product_columns().into_iter().find(|column| {
        column.value_type != ValueType::Tags && table.is_product(column.id) && Deed::of(table) == Deed::Bought
    }) else {
        return Ok(None);
    };
    let field = Field::of_rows(table, column);
    let latest = table.runs.iter().rev().flat_map(|run| &run.segments).flat_map(|own| &own.buckets);
    let bucket = Bucket(latest.filter_map(|(bucket, _)| *bucket).next().unwrap_or(0) as usize);
    let near = Scope::new(scope.snapshot.around(bucket), scope.as_of, scope.progress.clone());
    let found =
        near.ask(&Facet { crowd: Rule::TRUE, field: field.clone(), search: String::new(), limit: 2 })?;
    let mut values = found.values.into_iter().filter_map(|value| value.group.value);
    let (Some(a), Some(b)) = (values.next(), values.next()) else { return Ok(None) };
    let kind = StarterKind::OneButNotAnother(a.clone(), b.clone());
    let bought = |value| field.rule(&scope.snapshot.manifest, Test::is(Some(value)));
    let rule = Logic::Group(Join::All, vec![bought(a)?, bought(b)?.negated()]);
    Ok(Some(Starter { kind, deed: Deed::Bought, rule }))
}
