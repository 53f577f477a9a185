//! The funnel that a project opens on.

use super::{Facet, Field, Question, Scope};
use crate::model::{
    Column, Filter, Result, Rule, Sequence, SequenceStep, Table, TableKind, TimeLimit, ValueType, fold_case,
};

/// How the names of a log's column of kinds go.
const KIND_NAMES: [&str; 8] = ["event", "behavio", "action", "type", "step", "行为", "事件", "类型"];
const MOST_KINDS: u32 = 200;
/// What shops call each stage of buying, the likeliest first.
const STAGES: [&[&str]; 4] = [
    &[
        "view_item",
        "view",
        "product_viewed",
        "product_view",
        "pv",
        "page_view",
        "pageview",
        "click",
        "浏览",
        "点击",
    ],
    &["add_to_cart", "cart", "addtocart", "product_added", "product_added_to_cart", "加购", "加入购物车"],
    &["begin_checkout", "checkout", "checkout_started", "started_checkout", "下单"],
    &[
        "purchase",
        "buy",
        "transaction",
        "order",
        "order_completed",
        "checkout_completed",
        "pay",
        "购买",
        "支付",
    ],
];

/// The stages of buying in an event log, or else its commonest events. With only orders, the first three.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct UsualFunnel;

impl Question for UsualFunnel {
    /// `None` where no table has dates.
    type Answer = Option<(Sequence, TimeLimit)>;

    fn answer(&self, scope: &Scope) -> Result<Self::Answer> {
        let manifest = &scope.snapshot.manifest;
        let mut tables = Vec::from_iter(
            manifest.tables_of(TableKind::Activity).filter(|table| table.roles.date.is_some()),
        );
        tables.sort_by_key(|table| table.roles.amount.is_some());
        for table in &tables {
            for column in kind_columns(scope, table) {
                if let Some(sequence) = of_events(scope, table, column)? {
                    return Ok(Some((sequence, TimeLimit::days(7))));
                }
            }
        }
        let orders = tables.iter().find(|table| table.roles.amount.is_some()).or(tables.first());
        Ok(orders.map(|table| {
            let order = table.any_step();
            (Sequence::new([order.clone(), order.clone().later(), order.later()]), TimeLimit::days(90))
        }))
    }
}

fn kind_columns<'a>(scope: &Scope, table: &'a Table) -> Vec<&'a Column> {
    let hint = |column: &Column| KIND_NAMES.iter().position(|name| fold_case(&column.name).contains(name));
    let is_short = |column: &Column| {
        column.value_type == ValueType::TEXT && scope.snapshot.values_in(column.id) <= MOST_KINDS
    };
    let mut columns =
        Vec::from_iter(table.listable_columns().filter(|column| hint(column).is_some() && is_short(column)));
    columns.sort_by_key(|column| hint(column));
    columns
}

fn of_events(scope: &Scope, table: &Table, column: &Column) -> Result<Option<Sequence>> {
    let field = Field::OnRows(column.id, Filter::TRUE);
    let kinds =
        scope.ask(&Facet { crowd: Rule::TRUE, field, search: String::new(), limit: MOST_KINDS as usize })?;
    let kinds = Vec::from_iter(kinds.values.into_iter().filter_map(|kind| {
        Some((fold_case(&kind.group.value?.to_string()).replace([' ', '-'], "_"), kind.group.test))
    }));
    let named = |names: &&[&str]| names.iter().find_map(|name| kinds.iter().find(|(kind, _)| kind == name));
    let mut steps = Vec::from_iter(STAGES.iter().filter_map(named));
    // The types in a table of orders are kinds of sale, which follow no order.
    if steps.len() < 2 && table.roles.amount.is_none() {
        steps = kinds.iter().take(STAGES.len()).collect();
    }
    let steps =
        steps.into_iter().map(|(_, test)| SequenceStep::new(table.id, Filter::cell(column.id, test.clone())));
    Ok(Some(Sequence::new(steps)).filter(|sequence| sequence.steps.len() > 1))
}
