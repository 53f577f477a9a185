//! UV, PV and sums of a table's rows, by period and by any columns together.

use std::ops::Range;
use std::sync::Arc;

use super::{Group, Question, Report, Scope};
use crate::bits::{Grouped, Slot};
use crate::engine::axis::Axis;
use crate::engine::tally::{RowTally, Tallied};
use crate::model::{
    Aggregate, Column, ColumnId, Day, Decimal, Error, Filter, Formula, Function, Measure, Period, Result,
    Rule, Table, TableId,
};
use crate::table::ByBucket;

/// Rows without a uid are left out.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Activity {
    pub table: TableId,
    pub crowd: Rule,
    pub filter: Filter,
    /// With none, there is one group of all rows.
    pub by: Vec<GroupBy>,
    pub sums: Vec<ColumnId>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum GroupBy {
    Column(ColumnId),
    /// Of the table's own date.
    Period(Period),
    Formula(Formula),
}

#[derive(Clone, Debug, PartialEq)]
pub struct ActivityGroup {
    pub key: Vec<Group>,
    /// UV: each user once.
    pub users: u64,
    /// PV.
    pub rows: u64,
    pub sums: Vec<Decimal>,
}

impl GroupBy {
    /// What a group's test applies to.
    pub fn formula(&self, table: &Table) -> Result<Formula> {
        match self {
            Self::Column(column) => Ok(Formula::column(*column)),
            Self::Period(_) => table.needed_date().map(Formula::column),
            Self::Formula(formula) => Ok(formula.clone()),
        }
    }

    pub(super) fn axis(&self, scope: &Scope, table: &Table) -> Result<(Arc<ByBucket>, Arc<Axis>)> {
        let cells = scope.planner().cells(table, &self.formula(table)?)?;
        let axis = match self {
            Self::Column(_) | Self::Formula(_) => scope.cells_axis(&cells)?,
            Self::Period(period) => {
                let (first, last) = table.days().unwrap_or((Day(0), Day(0)));
                Arc::new(Axis::of_periods(*period, first, last))
            }
        };
        Ok((scope.cells(&cells)?, axis))
    }
}

impl Question for Activity {
    /// Sorted by key, blanks last; only groups that have rows.
    type Answer = Vec<ActivityGroup>;

    fn answer(&self, scope: &Scope) -> Result<Self::Answer> {
        let table = scope.snapshot.manifest.table(self.table)?;
        if self.by.is_empty() {
            return self.total(scope, table).map(Vec::from_iter);
        }
        self.table(scope)?.all(scope)
    }
}

impl Activity {
    /// The same groups, for when they may be millions. There must be something to group by.
    pub fn table(&self, scope: &Scope) -> Result<ActivityTable> {
        let table = scope.snapshot.manifest.table(self.table)?;
        let mut tally = RowTally::of_users(scope.rows_of(&self.crowd, table, &self.filter)?);
        let mut planner = scope.planner();
        if let [by @ (GroupBy::Column(_) | GroupBy::Formula(_))] = &self.by[..]
            && let Some(holders) = scope.row_holders_again(
                &planner.rows(table, &self.filter)?,
                &planner.cells(table, &by.formula(table)?)?,
            )?
        {
            tally.users = Some(holders.count(scope, &*scope.members(&self.crowd)?)?);
        }
        ActivityTable::new(scope, table, tally, &self.by, &self.sums)
    }

    /// From each user's figures, which serve the next crowd too.
    fn total(&self, scope: &Scope, table: &Table) -> Result<Option<ActivityGroup>> {
        let added_up = |aggregate| {
            let measure = Some(Measure::aggregate(table.id, aggregate).filtered(self.filter.clone()));
            let figures =
                scope.ask(&Report { crowd: self.crowd.clone(), measure, ..Report::default() })?.measure;
            Ok(figures.map_or((0, Decimal::ZERO), |figures| (figures.users, figures.sum.unwrap_or_default())))
        };
        let sum = |column: &ColumnId| {
            summed_scale(table, *column)?;
            added_up(Aggregate::Of(Function::Sum, *column)).map(|(_, sum)| sum)
        };
        let sums = self.sums.iter().map(sum).collect::<Result<_>>()?;
        let (users, rows) = added_up(Aggregate::Rows)?;
        Ok((users > 0).then(|| ActivityGroup { key: Vec::new(), users, rows: rows.units() as u64, sums }))
    }
}

/// The decimals of a column that is to be added up.
pub(super) fn summed_scale(table: &Table, column: ColumnId) -> Result<u8> {
    let Column { name, value_type, .. } = table.column(column)?;
    let no_sum =
        || Error::invalid(format!("{name} is a {} column, and only numbers have a sum", value_type.name()));
    value_type.is_number().then(|| value_type.scale()).ok_or_else(no_sum)
}

/// Groups as bare numbers, which take a few bytes each until they are spelled out.
pub struct ActivityTable {
    axes: Vec<Arc<Axis>>,
    scales: Vec<u8>,
    tallied: Tallied,
    /// Its lines, by key.
    order: Vec<u32>,
}

impl ActivityTable {
    pub(super) fn new(
        scope: &Scope,
        table: &Table,
        mut tally: RowTally,
        by: &[GroupBy],
        sums: &[ColumnId],
    ) -> Result<Self> {
        let mut scales = Vec::new();
        for column in sums {
            scales.push(summed_scale(table, *column)?);
            tally.sums.push(scope.column(*column)?.cells);
        }
        tally.by = by.iter().map(|by| by.axis(scope, table)).collect::<Result<_>>()?;
        let (tallied, axes) = (tally.run(scope)?, Vec::from_iter(tally.by.into_iter().map(|(_, axis)| axis)));
        let mut order = Vec::from_iter(0..tallied.rows.len() as u32);
        for (axis, slots) in axes.iter().zip(&tallied.slots).rev() {
            let ranks = axis.ranks(scope, slots)?;
            let ranks = Vec::from_iter(order.iter().map(|line| ranks[*line as usize]));
            order = Grouped::of(order.into_iter(), &ranks, axis.len(), |rank| rank as usize).items;
        }
        Ok(Self { axes, scales, tallied, order })
    }

    pub fn len(&self) -> usize {
        self.order.len()
    }

    pub fn is_empty(&self) -> bool {
        self.order.is_empty()
    }

    pub fn groups(&self, scope: &Scope, range: Range<usize>) -> Result<Vec<ActivityGroup>> {
        let (Tallied { slots, users, rows, sums }, lines) = (&self.tallied, &self.order[range]);
        let column = |(axis, slots): (&Arc<Axis>, &Vec<Slot>)| {
            Ok(axis
                .groups(scope, &Vec::from_iter(lines.iter().map(|line| slots[*line as usize])))?
                .into_iter())
        };
        let mut keys = self.axes.iter().zip(slots).map(column).collect::<Result<Vec<_>>>()?;
        let group = |line: usize| {
            let mut key = Vec::with_capacity(keys.len());
            key.extend(keys.iter_mut().filter_map(Iterator::next));
            let sums = sums.iter().zip(&self.scales).map(|(units, scale)| Decimal::new(units[line], *scale));
            ActivityGroup { key, users: users[line], rows: rows[line], sums: sums.collect() }
        };
        Ok(lines.iter().map(|line| *line as usize).map(group).collect())
    }

    pub(super) fn all(&self, scope: &Scope) -> Result<Vec<ActivityGroup>> {
        self.groups(scope, 0..self.len())
    }
}
