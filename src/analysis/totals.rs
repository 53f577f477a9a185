//! A table's totals, split so that they reconcile with its files.

use super::ActivityTable;
use super::total::without_uid;
use super::{ActivityGroup, GroupBy, Question, Scope, Total};
use crate::engine::rows::RowPicker;
use crate::engine::tally::RowTally;
use crate::model::{ColumnId, Decimal, Filter, Result, TableId};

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

impl Question for Totals {
    type Answer = TotalsAnswer;

    fn answer(&self, scope: &Scope) -> Result<TotalsAnswer> {
        let table = scope.snapshot.manifest.table(self.0)?;
        let total = |rows: RowPicker| {
            let groups =
                ActivityTable::new(scope, table, RowTally::of_all(rows), &[], table.roles.amount.as_slice())?
                    .all(scope)?;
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

/// Every stored row by a column, such as a status: counted or not, with a uid or without.
/// The one sum is the table's amount, where it has one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TotalsBy(pub ColumnId);

impl Question for TotalsBy {
    type Answer = Vec<ActivityGroup>;

    fn answer(&self, scope: &Scope) -> Result<Self::Answer> {
        let (table, _) = scope.snapshot.manifest.column(self.0)?;
        let tally = RowTally::of_all(scope.any_rows(table, &Filter::TRUE)?);
        ActivityTable::new(scope, table, tally, &[GroupBy::Column(self.0)], table.roles.amount.as_slice())?
            .all(scope)
    }
}
