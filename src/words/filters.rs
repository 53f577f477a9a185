//! Filters and formulas on rows in words.

use super::Notation;
use super::formulas::FormulaWording;
use super::logic::Wording;
use super::tests::{noted_test_phrase, test_phrase, versus_phrase};
use crate::model::text::REMOVED;
use crate::model::{ColumnId, Day, Filter, Formula, RowTest, RowValue, Table, ValueType};

/// "weekday of order_date", "Quantity × UnitPrice".
pub fn formula_label(formula: &Formula, table: &Table) -> String {
    let name = |id: ColumnId| table.column(id).map_or(REMOVED, |column| &column.name);
    let term = |term: &RowValue| match term {
        RowValue::Column(column) => name(*column).to_owned(),
        RowValue::Hour(column) => format!("hour of {}", name(*column)),
        RowValue::NthOrder => "order number".to_owned(),
        RowValue::DaysSinceFirstOrder => "days since first order".to_owned(),
    };
    FormulaWording { term: &term, condition: &|filter| filter_label(filter, table) }.phrase(formula)
}

/// "category is 3C".
pub fn filter_label(filter: &Filter, table: &Table) -> String {
    filter_phrase(filter, table, None)
}

pub(super) fn filter_phrase(filter: &Filter, table: &Table, as_of: Option<Day>) -> String {
    if filter.is_true() {
        return "all rows".to_owned();
    }
    let name = |id: ColumnId| table.column(id).map_or(REMOVED, |column| &column.name);
    let leaf = |leaf: &RowTest, negated: bool| match leaf {
        RowTest::Cell(column, test) => format!("{} {}", name(*column), test_phrase(test, negated, as_of)),
        RowTest::DaysSince(column, test) => {
            format!("days since {} {}", name(*column), test_phrase(test, negated, as_of))
        }
        RowTest::Formula(formula, test) => {
            format!(
                "{} {}",
                formula_label(formula, table),
                noted_test_phrase(test, negated, as_of, Notation::of_formula(formula))
            )
        }
        RowTest::Versus(left, comparison, right) => {
            let is_number = table.formula_type(left).is_ok_and(ValueType::is_number);
            let (left, right) = (formula_label(left, table), formula_label(right, table));
            versus_phrase(&left, (*comparison, negated, is_number), &right)
        }
        RowTest::Uid(test) => format!("uid {}", test_phrase(test, negated, as_of)),
        RowTest::Return => format!("it is {}a return", if negated { "not " } else { "" }),
    };
    Wording { leaf: &leaf, always: "anything", never: "nothing", odd: "" }.phrase(filter, false)
}
