//! A table's totals, split so that they reconcile with its files.

use super::activity::grouped;
use super::{ActivityGroup, GroupBy, Question, Scope};
use crate::engine::rows::RowPicker;
use crate::engine::tally::RowTally;
use crate::model::{ColumnId, Decimal, Filter, Result, Table, TableId};
use crate::table::NO_UID;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Totals(pub TableId);

#[derive(Clone, Debug, PartialEq)]
pub struct TotalsAnswer {
    /// Every stored row.
    pub all: Total,
    /// The rows that count, with a uid or without.
    pub counted: Total,
    /// The part of `counted` that belongs to no crowd.
    pub without_uid: Total,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Total {
    pub rows: u64,
    pub users: u64,
    /// `None` where there is no amount column.
    pub amount: Option<Decimal>,
}

impl Question for Totals {
    type Answer = TotalsAnswer;

    fn answer(&self, scope: &Scope) -> Result<TotalsAnswer> {
        let table = scope.snapshot.manifest.table(self.0)?;
        let total = |rows: RowPicker| {
            let groups = grouped(scope, table, RowTally::of_all(rows), &[], table.roles.amount.as_slice())?;
            let nothing = Total { amount: table.roles.amount.map(|_| Decimal::ZERO), ..Total::default() };
            Ok::<_, crate::model::Error>(groups.first().map_or(nothing, |all| Total {
                rows: all.rows,
                users: all.users,
                amount: all.sums.first().copied(),
            }))
        };
        let all = total(scope.any_rows(table, &Filter::TRUE)?)?;
        let all_count =
            table.counted.is_true() && table.days().is_none_or(|(_, last)| Some(last) <= scope.as_of);
        let counted = if all_count { all } else { total(scope.rows(table, &Filter::TRUE)?)? };
        Ok(TotalsAnswer {
            all,
            counted,
            without_uid: without_uid(scope, table, &Filter::TRUE, table.roles.amount)?,
        })
    }
}

/// The rows that count and pass `filter` but have no uid.
pub(super) fn without_uid(
    scope: &Scope,
    table: &Table,
    filter: &Filter,
    amount: Option<ColumnId>,
) -> Result<Total> {
    let rows = scope.rows(table, filter)?;
    let selection = rows.select(NO_UID);
    let sum = |column| {
        let data = scope.column(column)?;
        let units = selection.sum(data.cells.bucket(NO_UID), 0..selection.len());
        Ok::<_, crate::model::Error>(Decimal::new(units, data.value_type.scale()))
    };
    Ok(Total { rows: selection.len() as u64, users: 0, amount: amount.map(sum).transpose()? })
}

/// Every stored row by a column, such as a status: counted or not, with a uid or without.
/// The one sum is the table's amount, where it has one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TotalsBy(pub ColumnId);

impl Question for TotalsBy {
    type Answer = Vec<ActivityGroup>;

    fn answer(&self, scope: &Scope) -> Result<Self::Answer> {
        let (table, _) = scope.snapshot.manifest.column(self.0)?;
        let tally = RowTally::of_all(scope.any_rows(table, &Filter::TRUE)?);
        grouped(scope, table, tally, &[GroupBy::Column(self.0)], table.roles.amount.as_slice())
    }
}
