//! The card for what users did: bought or visited, did not, or came and spent nothing.

use eframe::egui::Ui;

use crate::model::{
    Aggregate, ColumnId, Comparison, Condition, Deed, Filter, Function, Join, Logic, Measure, Rule, Table,
    TableId, TableKind, Test, Value,
};
use crate::ui::rules::deed_rows_ui;
use crate::ui::view::View;
use crate::ui::widgets::{self, word};
use crate::words;

#[derive(Clone, Copy, PartialEq)]
pub enum Did {
    Any,
    /// Turns the card into a count with a threshold.
    Times,
    /// Turns it into the sum of this column, the amount, with a threshold.
    Spent(ColumnId),
    /// Has rows, and this column sums to zero on them: came, and bought nothing.
    SumsToZero(ColumnId),
}

impl Did {
    pub fn rule(self, table: TableId, filter: Filter) -> Rule {
        let rows = Measure::Aggregate { table, aggregate: Aggregate::Rows, filter: filter.clone() };
        match self {
            Self::Any => Rule::has_rows(rows),
            Self::Times => Rule::test(rows, Test::Compare(Comparison::AtLeast, Value::number(2))),
            Self::Spent(column) => {
                let spend = Measure::of(table, Function::Sum, column).filtered(filter);
                Rule::test(spend, Test::Compare(Comparison::Greater, Value::number(0)))
            }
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

    pub fn label(self, table: &Table, negated: bool) -> String {
        let is_amount = |column| table.roles.amount == Some(column);
        String::from(match (self, negated) {
            (Self::Any, _) => Deed::of(table).verb(negated),
            (Self::Spent(_), _) => "Spent, in all…",
            (Self::Times, _) => "A number of times…",
            (Self::SumsToZero(column), false) if is_amount(column) => "Came, and spent nothing",
            (Self::SumsToZero(column), true) if is_amount(column) => "Spent something, or never came",
            (Self::SumsToZero(_), false) => "Has rows that sum to zero",
            (Self::SumsToZero(_), true) => "Has no rows, or a sum other than zero",
        })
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
    let Some((did, table_id, found_filter)) = found else { return false };

    let manifest = &view.snapshot.manifest;
    let Ok(table) = manifest.table(table_id) else { return false };
    // The verb says that returns are left out, so no chip need.
    let (was_bought, filter) = table.without_purchases(found_filter);
    let unedited = filter.clone();
    let mut rows = Measure::Aggregate { table: table_id, aggregate: Aggregate::Rows, filter };
    let mut chosen = (did, *negated, was_bought);
    widgets::chips(ui, |ui| {
        widgets::choice(ui, "Did", &mut chosen, verbs(table, (did, *negated, was_bought)));
        let is_plain = did == Did::Any && !was_bought && !table.purchases().is_true();
        let ends_in_table = did == Did::Any && (is_plain || Deed::of(table).names_its_table());
        let (mut other, tables) = (table_id, Vec::from_iter(manifest.tables_of(TableKind::Activity)));
        if ends_in_table || !words::in_table(table, view.catalog()).is_empty() {
            (!ends_in_table).then(|| word(ui, "in"));
            widgets::choice(ui, "Table", &mut other, tables.iter().map(|table| (table.id, &table.name)));
        }
        if other != table_id {
            rows = Measure::aggregate(other, Aggregate::Rows);
            let zero = manifest.table(other).ok().and_then(Did::sums_to_zero);
            chosen.0 = zero.filter(|_| did != Did::Any).unwrap_or(Did::Any);
        }
        deed_rows_ui(ui, view, &mut rows, was_bought.then_some(""));
        if let Did::SumsToZero(column) = &mut chosen.0 {
            let numbers = Vec::from_iter(table.columns.iter().filter(|column| column.value_type.is_number()));
            if numbers.len() > 1 || table.roles.amount != Some(*column) {
                word(ui, "summing");
                widgets::choice(ui, "Column", column, numbers.iter().map(|column| (column.id, &column.name)));
            }
        }
    });
    if table.roles.amount.is_some_and(|amount| unedited.columns().contains(&amount)) {
        widgets::note(
            ui,
            "That amount is of a single row. For a user’s total, choose “Spent, in all…” first.",
        );
    }
    if let (Did::SumsToZero(_), false, _) = chosen {
        widgets::note(ui, "They came, and it adds up to nothing. Users with no such row are out.");
    }
    if let Measure::Aggregate { table: id, filter, .. } = rows
        && (chosen != (did, *negated, was_bought) || (id, &filter) != (table_id, &unedited))
    {
        let purchases = manifest.table(id).ok().filter(|_| chosen.2).map(Table::purchases);
        (*rule, *negated) = (chosen.0.rule(id, purchases.unwrap_or_default().and(filter)), chosen.1);
    }
    true
}

/// What was done, whether that is negated, and whether only purchases count.
type Verb = (Did, bool, bool);

fn verbs(table: &Table, current: Verb) -> Vec<(Verb, String)> {
    let sells = !table.purchases().is_true();
    let zero = Some(current.0).filter(|did| *did != Did::Any).or(Did::sums_to_zero(table));
    let mut verbs = vec![(Did::Any, false, sells), (Did::Any, true, sells), (Did::Times, false, sells)];
    verbs.extend(table.roles.amount.map(|amount| (Did::Spent(amount), false, false)));
    verbs.extend([false, true].map(|negated| (Did::Any, negated, false)).into_iter().filter(|_| sells));
    verbs.extend(zero.map(|zero| (zero, false, false)));
    verbs.extend(Some(current).filter(|current| !verbs.contains(current)));
    let label = |verb @ (did, negated, is_bought): Verb| match did == Did::Any && sells && !is_bought {
        true => (verb, Deed::Listed.verb(negated).to_owned()),
        false => (verb, did.label(table, negated)),
    };
    verbs.into_iter().map(label).collect()
}
