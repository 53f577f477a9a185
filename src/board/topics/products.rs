//! Cards that list products.

use serde::{Deserialize, Serialize};

use super::asking::Asking;
use crate::analysis::{
    BoughtWith, Direction, FirstProducts, FirstRank, Listed, Listing, PairRank, ProductShares, Products,
    SharesRank,
};
use crate::board::{Drawing, Exhibit, Look, Role};
use crate::model::{ColumnId, Decimal, Reach, Result, Value};
use crate::words;

/// The column that names products, and the fewest users of one that is listed.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Range {
    pub column: ColumnId,
    pub least: Option<u64>,
    #[serde(default)]
    pub direction: Direction,
}

/// Bars go by the column that the rows are ranked by.
fn drawn_if(is_drawn: bool) -> Role {
    if is_drawn { Role::Drawn } else { Role::Listed }
}

impl Asking<'_> {
    fn products(&self, Range { column, least, direction }: Range) -> Result<(Products, Listing)> {
        let filter = self.focus.rows_of(self.catalog.manifest.column(column)?.0);
        Ok((
            Products { column, filter },
            Listing { least, most: self.most_rows(), search: String::new(), direction },
        ))
    }

    /// With a row for each product.
    fn product_table<T>(
        &self,
        range: Range,
        listed: &Listed<T>,
        product: fn(&T) -> &Value,
    ) -> Result<Exhibit> {
        let (table, column) = self.catalog.manifest.column(range.column)?;
        Ok(Exhibit::new(Drawing::Bars)
            .texts(&column.name, listed.products.iter().map(product))
            .about(self.about_rows(table, Reach::ALL))
            .note(format!("Listed from {} up.", words::users(listed.least)))
            .cut(self.cut_at(listed.products.len())))
    }

    pub(super) fn product_shares(&self, range: Range, rank: SharesRank) -> Result<Exhibit> {
        let ((products, listing), crowd) = (self.products(range)?, self.crowd.clone());
        let baseline = self.baseline.as_ref().unwrap_or(self.crowd).clone();
        let listed = self.scope.ask(&ProductShares { products, crowd, baseline, rank, listing })?.listed;
        let rows = || listed.products.iter();
        let compared = || rows().filter(|_| self.baseline.is_some());
        Ok(self
            .product_table(range, &listed, |row| &row.product)?
            .counts("Users", rows().map(|row| row.users))
            .numbers("Share", Look::Percent, rows().map(|row| row.share))
            .role(Role::Drawn)
            .numbers(self.baseline_name, Look::Percent, compared().map(|row| row.baseline_share))
            .role(Role::Baseline)
            .numbers("Index", Look::Index, compared().map(|row| row.index))
            .numbers("Spend", Look::Plain, rows().map(|row| row.spend))
            .note("Returns are left out.".to_owned()))
    }

    pub(super) fn bought_with(
        &self,
        range: Range,
        product: &Value,
        days: u32,
        rank: PairRank,
    ) -> Result<Exhibit> {
        let ((products, listing), crowd) = (self.products(range)?, self.crowd.clone());
        let answer =
            self.scope.ask(&BoughtWith { products, product: product.clone(), crowd, days, rank, listing })?;
        let rows = || answer.listed.products.iter();
        Ok(self
            .product_table(range, &answer.listed, |row| &row.product)?
            .counts("Same people", rows().map(|row| row.same_people))
            .role(drawn_if(matches!(rank, PairRank::SamePeople | PairRank::Index)))
            .numbers("Share of its buyers", Look::Percent, rows().map(|row| row.share))
            .numbers("Index", Look::Plain, rows().map(|row| row.index?.rounded(0)))
            .numbers("Same order", Look::Plain, rows().map(|row| row.same_order.map(Decimal::from)))
            .role(drawn_if(rank == PairRank::SameOrder))
            .numbers(
                format!("Next, within {}", words::counted(days.into(), "day")),
                Look::Plain,
                rows().map(|row| row.next.map(Decimal::from)),
            )
            .role(drawn_if(rank == PairRank::Next))
            .counts("Not yet", rows().map(|row| answer.buyers - row.same_people))
            .note(format!(
                "Each figure counts some of its {}. The index sets their share against the whole crowd’s, or against everyone’s where the crowd has only its buyers.",
                words::counted(answer.buyers, "buyer")
            )))
    }

    pub(super) fn first_products(&self, range: Range, age: u32, rank: FirstRank) -> Result<Exhibit> {
        let ((products, listing), crowd) = (self.products(range)?, self.crowd.clone());
        let listed = self.scope.ask(&FirstProducts { products, crowd, age, rank, listing })?.listed;
        let rows = || listed.products.iter().map(|(_, newcomers)| newcomers);
        Ok(self
            .product_table(range, &listed, |(product, _)| product)?
            .counts("Customers", rows().map(|row| row.customers))
            .role(Role::Drawn)
            .numbers("Repeat rate", Look::Percent, rows().map(|row| row.repeat_rate))
            .numbers(
                format!("Value at {}", words::counted(age.into(), "day")),
                Look::Mean,
                rows().map(|row| row.value),
            )
            .counts("Ordered again", rows().map(|row| row.repeaters))
            .role(Role::Aside)
            .counts("Reached the age", rows().map(|row| row.aged))
            .role(Role::Aside)
            .note("A first order counts under each of its products.".to_owned()))
    }
}
