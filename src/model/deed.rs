//! What the rows of an activity table are.

use super::{Table, fold_case};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Deed {
    Bought,
    Visited,
    /// Any other dated rows.
    Active,
    Listed,
}

impl Deed {
    pub fn of(table: &Table) -> Self {
        const VISITS: [&str; 7] = ["visit", "view", "session", "page", "traffic", "访问", "浏览"];
        let name = fold_case(&table.name).replace("review", "");
        match () {
            () if table.roles.amount.is_some() => Self::Bought,
            () if VISITS.iter().any(|hint| name.contains(hint)) => Self::Visited,
            () if table.roles.order.is_some() || name.contains("order") || name.contains("订单") => {
                Self::Bought
            }
            () if table.roles.date.is_some() => Self::Active,
            () => Self::Listed,
        }
    }
}
