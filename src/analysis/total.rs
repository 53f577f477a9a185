//! The rows, users and amount of some of a table's rows.

use super::Scope;
use crate::bits::Bucket;
use crate::model::{ColumnId, Decimal, Filter, Result, Table};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Total {
    pub rows: u64,
    pub users: u64,
    /// `None` where there is no amount column.
    pub amount: Option<Decimal>,
}

/// The rows that count and pass `filter` but have no uid.
pub(super) fn without_uid(
    scope: &Scope,
    table: &Table,
    filter: &Filter,
    amount: Option<ColumnId>,
) -> Result<Total> {
    let rows = scope.rows(table, filter)?;
    let selection = rows.select(Bucket::NO_UID);
    let sum = |column| {
        let data = scope.column(column)?;
        let units = selection.take(data.cells.bucket(Bucket::NO_UID)).sum(0..selection.len());
        Ok::<_, crate::model::Error>(Decimal::new(units, data.value_type.scale()))
    };
    Ok(Total { rows: selection.len() as u64, users: 0, amount: amount.map(sum).transpose()? })
}
