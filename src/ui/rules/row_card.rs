//! The rule "has a row that passes all of these", taken apart so that ticks can be added to it.

use crate::model::{
    Aggregate, ColumnId, Condition, Filter, Join, Logic, Measure, RowTest, Rule, Table, TableId, Test,
};

use super::listed_values;

#[derive(Clone, Debug, PartialEq)]
pub struct RowCard {
    pub table: TableId,
    pub parts: Vec<Filter>,
}

impl RowCard {
    pub fn read(rule: &Rule) -> Option<Self> {
        let Logic::Leaf(Condition::Measure(Measure::Aggregate { table, filter, .. }, _)) = rule else {
            return None;
        };
        let card = Self { table: *table, parts: filter.clone().into_conjuncts() };
        (card.rule() == *rule).then_some(card)
    }

    /// Those of `rules` that are on this table, each with its place.
    pub fn all_on(table: &Table, rules: &[Rule]) -> Vec<(usize, Self)> {
        let cards = rules.iter().enumerate().filter_map(|(place, rule)| Some((place, Self::read(rule)?)));
        cards.filter(|(_, card)| card.table == table.id && table.roles.tag_and_value.is_none()).collect()
    }

    pub fn filter(&self) -> Filter {
        Filter::join(Join::All, self.parts.clone())
    }

    pub fn rule(&self) -> Rule {
        Rule::has_rows(Measure::aggregate(self.table, Aggregate::Rows).filtered(self.filter()))
    }
}

/// The column and the ticked values, where a condition is a list of them, the blank perhaps among them.
pub fn ticks_in(part: &Filter) -> Option<(ColumnId, Vec<Test>)> {
    match part {
        Logic::Leaf(RowTest::Cell(column, Test::Blank)) => Some((*column, vec![Test::Blank])),
        Logic::Leaf(RowTest::Cell(column, test)) => {
            Some((*column, listed_values(test)?.iter().map(|value| Test::is(Some(value.clone()))).collect()))
        }
        Logic::Group(Join::Any, parts) => {
            let (columns, ticks): (Vec<_>, Vec<_>) = parts.iter().map(ticks_in).collect::<Option<_>>()?;
            let column = *columns.first()?;
            columns.iter().all(|other| *other == column).then(|| (column, ticks.concat()))
        }
        _ => None,
    }
}
