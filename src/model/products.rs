//! Products: those that are left out for a whole project, and the rule for two in one order.

use serde::{Deserialize, Serialize};

use super::{
    Aggregate, Column, ColumnId, Comparison, Condition, Error, Expression, Filter, Function, Join, Logic,
    Manifest, Measure, Operator, Result, Rule, Table, TableKind, Test, Value, ValueType, fold_case,
};

/// Postage, samples and the like, which no analysis of products counts.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct LeftOut(pub Vec<(ColumnId, Value)>);

impl LeftOut {
    pub fn set(&mut self, column: ColumnId, value: Value, is_left_out: bool) {
        let name = fold_case(&value.to_string()).into_owned();
        self.0.retain(|(own, known)| *own != column || fold_case(&known.to_string()) != name);
        self.0.extend(is_left_out.then_some((column, value)));
    }

    /// Those that the column can still hold, should its type have changed.
    pub fn of(&self, column: &Column) -> Vec<Value> {
        let fits = |value: &Value| match column.value_type {
            ValueType::Number { .. } => value.as_number().is_some(),
            ValueType::Date => value.as_day().is_some(),
            ValueType::Text { .. } | ValueType::Tags => true,
        };
        self.0
            .iter()
            .filter(|(own, value)| *own == column.id && fits(value))
            .map(|(_, value)| value.clone())
            .collect()
    }

    /// Passes the rows that no other column than `listed` leaves out.
    pub fn filter(&self, table: &Table, listed: ColumnId) -> Filter {
        let others = table.columns.iter().filter(|column| column.id != listed);
        let values =
            others.map(|column| (column.id, self.of(column))).filter(|(_, values)| !values.is_empty());
        Filter::join(
            Join::All,
            values.map(|(column, values)| Filter::cell(column, Test::In(values)).negated()),
        )
    }
}

impl Manifest {
    /// The column that most plainly names what was bought.
    pub fn usual_product_column(&self) -> Option<ColumnId> {
        const NAMES: [&str; 7] = ["description", "name", "title", "product", "item", "商品", "宝贝"];
        let rank = |(table, column): &(&Table, &Column)| {
            let name = fold_case(&column.name);
            (
                table.roles.amount.is_none(),
                NAMES.iter().position(|hint| name.contains(hint)).unwrap_or(NAMES.len()),
            )
        };
        let tables =
            || self.tables_of(TableKind::Activity).filter(|table| table.roles.tag_and_value.is_none());
        let hinted =
            tables().flat_map(|table| table.product_columns().into_iter().map(move |column| (table, column)));
        let any_text = || {
            let table = self.main_activity()?;
            table.listable_columns().find(|column| column.value_type.is_text()).map(|column| column.id)
        };
        hinted.min_by_key(rank).map(|(_, column)| column.id).or_else(any_text)
    }
}

impl Table {
    /// The columns that could say what a row is of: texts, and whole numbers, which may be codes.
    pub fn listable_columns(&self) -> impl Iterator<Item = &Column> {
        let has_role = |id| [self.roles.order, self.roles.amount].contains(&Some(id));
        let names = |column: &Column| column.value_type.is_text() || column.value_type == ValueType::COUNT;
        self.columns.iter().filter(move |column| !column.hidden && !has_role(column.id) && names(column))
    }

    /// Passes those with an order that has a row of each filter: their orders with either are fewer than
    /// those with one and those with the other, added up.
    pub fn in_one_order(&self, filters: [Filter; 2]) -> Result<Rule> {
        let lacking = || Error::invalid(format!("this needs an order id, and {} has none", self.name));
        let orders = Measure::of(self.id, Function::Distinct, self.roles.order.ok_or_else(lacking)?);
        let either = orders.clone().filtered(Logic::Group(Join::Any, filters.to_vec()));
        let [one, other] = filters.map(|filter| orders.clone().filtered(filter));
        Ok(Logic::Leaf(Condition::Versus(one.apply(Operator::Add, other), Comparison::Greater, either)))
    }
}

impl Condition {
    /// What [`Table::in_one_order`] was given.
    pub fn as_in_one_order<'a>(&self, manifest: &'a Manifest) -> Option<(&'a Table, [Filter; 2])> {
        let Self::Versus(Measure::Formula(sum), _, either) = self else { return None };
        let (Expression::Apply(..), Measure::Aggregate { table, aggregate: Aggregate::Of(..), filter }) =
            (&**sum, either)
        else {
            return None;
        };
        let Logic::Group(Join::Any, filters) = filter else { return None };
        let (table, filters) = (manifest.table(*table).ok()?, <[Filter; 2]>::try_from(filters.clone()).ok()?);
        (table.in_one_order(filters.clone()) == Ok(Logic::Leaf(self.clone()))).then_some((table, filters))
    }
}
