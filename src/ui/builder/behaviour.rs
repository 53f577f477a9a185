//! The card for what users did: has a row, has none, or has rows that sum to zero.

use eframe::egui::Ui;

use crate::model::{
    Aggregate, ColumnId, Comparison, Condition, Filter, Function, Join, Logic, Measure, Rule, Table, TableId,
    TableKind, Test, Value,
};
use crate::ui::rules::rows_ui;
use crate::ui::view::View;
use crate::ui::widgets::{self, word};

#[derive(Clone, Copy, PartialEq)]
pub enum Did {
    Any,
    /// Turns the card into a count with a threshold.
    Times,
    /// Has rows, and this column sums to zero on them: came, and bought nothing.
    SumsToZero(ColumnId),
}

impl Did {
    pub fn rule(self, table: TableId, filter: Filter) -> Rule {
        let rows = Measure::Aggregate { table, aggregate: Aggregate::Rows, filter: filter.clone() };
        match self {
            Self::Any => Rule::has_rows(rows),
            Self::Times => Rule::test(rows, Test::Compare(Comparison::AtLeast, Value::number(2))),
            Self::SumsToZero(column) => {
                let sum =
                    Measure::Aggregate { table, aggregate: Aggregate::Of(Function::Sum, column), filter };
                Logic::Group(
                    Join::All,
                    vec![Rule::has_rows(rows), Rule::test(sum, Test::is(Some(Value::number(0))))],
                )
            }
        }
    }

    pub fn sums_to_zero(table: &Table) -> Option<Self> {
        let number = table.columns.iter().find(|column| column.value_type.is_number());
        table.roles.amount.or(number.map(|column| column.id)).map(Self::SumsToZero)
    }
}

fn read(rule: &Rule) -> Option<(Did, TableId, &Filter)> {
    let last = if let Logic::Group(_, parts) = rule { parts.last()? } else { rule };
    let Logic::Leaf(Condition::Measure(Measure::Aggregate { table, aggregate, filter }, _)) = last else {
        return None;
    };
    let did = if let Aggregate::Of(_, column) = aggregate { Did::SumsToZero(*column) } else { Did::Any };
    (did.rule(*table, filter.clone()) == *rule).then_some((did, *table, filter))
}

/// Whether a group is really one of these cards.
pub fn is_one_card(rule: &Rule) -> bool {
    read(rule).is_some()
}

/// Returns false, and shows nothing, for any other kind of rule.
pub fn behaviour_ui(ui: &mut Ui, view: &View, rule: &mut Rule, negated: &mut bool) -> bool {
    // A count that passes through "over 0" under the analyst's hand stays a count.
    let id = ui.make_persistent_id("was_other");
    let is_held = ui.dragged_id().is_some() || ui.text_edit_focused();
    let stays_other = is_held && ui.data(|data| data.get_temp(id)) == Some(true);
    let found = read(rule).filter(|(did, ..)| !(stays_other && *did == Did::Any));
    ui.data_mut(|data| data.insert_temp(id, found.is_none()));
    let Some((did, table_id, filter)) = found else { return false };

    let manifest = &view.snapshot.manifest;
    let table = manifest.table(table_id).ok();
    let mut rows = Measure::Aggregate { table: table_id, aggregate: Aggregate::Rows, filter: filter.clone() };
    let mut chosen = (did, *negated);
    widgets::chips(ui, |ui| {
        let zero = Some(did).filter(|did| *did != Did::Any).or(table.and_then(Did::sums_to_zero));
        let mut options = vec![
            ((Did::Any, false), "Has a row"),
            ((Did::Any, true), "Has no row"),
            ((Did::Times, false), "Has a number of rows…"),
        ];
        options.extend(zero.map(|zero| ((zero, false), "Has rows that sum to zero")));
        options.extend(
            zero.filter(|zero| chosen == (*zero, true))
                .map(|zero| ((zero, true), "Has no rows, or a sum other than zero")),
        );
        widgets::choice(ui, "Did", &mut chosen, options);
        word(ui, "in");
        let mut other = table_id;
        let tables =
            manifest.tables.iter().filter(|table| table.kind == TableKind::Activity || table.id == table_id);
        if widgets::choice(ui, "Table", &mut other, tables.map(|table| (table.id, &table.name))) {
            rows = Measure::aggregate(other, Aggregate::Rows);
            let zero = manifest.table(other).ok().and_then(Did::sums_to_zero);
            chosen.0 = zero.filter(|_| did != Did::Any).unwrap_or(Did::Any);
        }
        rows_ui(ui, view, &mut rows);
        if let (Did::SumsToZero(column), Some(table)) = (&mut chosen.0, table) {
            word(ui, "summing");
            let numbers = table.columns.iter().filter(|column| column.value_type.is_number());
            widgets::choice(ui, "Column", column, numbers.map(|column| (column.id, &column.name)));
        }
    });
    match chosen {
        (Did::Any, true) => drop(widgets::note(ui, "Users with no such row at all.")),
        (Did::SumsToZero(_), false) => {
            drop(widgets::note(ui, "They came, and it adds up to nothing. Users with no such row are out."))
        }
        _ => {}
    }
    if let Measure::Aggregate { table, filter, .. } = rows {
        (*rule, *negated) = (chosen.0.rule(table, filter), chosen.1);
    }
    true
}
