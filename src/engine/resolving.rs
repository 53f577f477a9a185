//! The way in for stored rules, measures and columns: each is planned, and the plan is run.

use std::sync::Arc;

use super::Scope;
use super::axis::Axis;
use super::crowd::Crowd;
use super::rows::RowPicker;
use crate::bits::UserSet;
use crate::model::{
    ColumnId, Day, Decimal, Error, Filter, Measure, Progress, Result, Rule, Table, Test, Value, ValueType,
};
use crate::plan::{Measured, Step, Values};
use crate::table::{ColumnData, Snapshot, Spellings};

/// A measure, planned and checked, with nothing computed yet.
pub struct Resolved {
    pub value_type: ValueType,
    pub spellings: Spellings,
    /// Blank for users who have no value.
    pub plan: Values,
    compared: Values,
}

impl Scope {
    /// Each uid with a row that counts.
    pub fn everyone(&self) -> Result<Arc<UserSet>> {
        self.owners_of_any(&self.planner().everyone()?)
    }

    /// The users of everyone who pass a rule.
    pub fn members(&self, rule: &Rule) -> Result<Arc<UserSet>> {
        self.users(&self.planner().users(rule)?)
    }

    /// The same for a single pass, which is quicker if it works out each bucket as it gets there.
    pub(crate) fn crowd(&self, rule: &Rule) -> Result<Crowd> {
        self.by_bucket(&self.planner().users(rule)?)
    }

    pub(crate) fn resolve(&self, measure: &Measure) -> Result<Resolved> {
        let Measured { shown, compared } = self.planner().measure(measure)?;
        Ok(Resolved {
            value_type: shown.value_type,
            spellings: self.spellings(&shown)?,
            plan: shown,
            compared,
        })
    }

    /// The rows that count and pass `filter`.
    pub(crate) fn rows(&self, table: &Table, filter: &Filter) -> Result<RowPicker> {
        self.row_picker(&self.planner().rows(table, filter)?)
    }

    /// Those of them that are a crowd's.
    pub(crate) fn rows_of(&self, crowd: &Rule, table: &Table, filter: &Filter) -> Result<RowPicker> {
        let mut planner = self.planner();
        self.rows_among(&planner.rows(table, filter)?, &planner.users(crowd)?)
    }

    /// The rows that pass `filter`, whether they count or not.
    pub(crate) fn any_rows(&self, table: &Table, filter: &Filter) -> Result<RowPicker> {
        self.row_picker(&self.planner().any_rows(table, filter)?)
    }

    /// A column as questions see it: where case is ignored, each value has just one spelling.
    pub fn column(&self, id: ColumnId) -> Result<ColumnData> {
        self.column_data(&self.planner().column(id)?)
    }

    /// A slot for each value of a column.
    pub(crate) fn column_axis(&self, id: ColumnId) -> Result<Arc<Axis>> {
        self.cells_axis(&self.planner().column(id)?)
    }
}

impl Snapshot {
    /// A column with every text as it was written, as of the latest date.
    pub fn written_column(self: &Arc<Self>, id: ColumnId) -> Result<ColumnData> {
        let scope = Scope::new(self.clone(), None, Progress::default());
        scope.column_data(&scope.planner().written_column(id)?)
    }
}

impl Resolved {
    pub fn values(&self, scope: &Scope, units: &[Option<i128>]) -> Result<Vec<Option<Value>>> {
        scope.snapshot.values(self.value_type, &self.spellings, units)
    }

    /// A number or a date.
    pub fn value(&self, units: i128) -> Value {
        match self.value_type {
            ValueType::Date => Value::Day(Day(units as i32)),
            _ => Value::Number(self.number(units)),
        }
    }

    pub fn number(&self, units: i128) -> Decimal {
        Decimal::new(units, self.value_type.scale())
    }

    /// Whether users who have no value may pass a test for one value, as a sum of no rows equals 0.
    pub fn takes_in_blanks(&self, test: &Test) -> bool {
        match (&self.compared.step, test) {
            (_, Test::Blank | Test::InBin { .. }) => false,
            (Step::OrZero(_), _) => *test == Test::is(Some(Value::number(0))),
            _ => self.compared != self.plan,
        }
    }

    pub fn numeric(self) -> Result<Self> {
        if !self.value_type.is_number() {
            let kind = self.value_type.name();
            return Err(Error::invalid(format!(
                "this needs a measure that is a number, and this one is {kind}"
            )));
        }
        Ok(self)
    }

    /// Refuses text, for work that orders or adds values.
    pub fn ordered(self) -> Result<Self> {
        if self.value_type.is_text() {
            return Err(Error::invalid(
                "this needs a measure that is a number or a date, and this one is text",
            ));
        }
        Ok(self)
    }
}
