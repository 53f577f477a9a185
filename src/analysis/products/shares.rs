//! What a crowd buys more than a baseline does.

use std::sync::Arc;

use super::{Listed, Listing, Products, Shelf, ratio};
use crate::analysis::{Question, Scope, index, percent};
use crate::bits::{Bucket, Slot};
use crate::engine::lines::Heads;
use crate::model::{Decimal, Result, Rule, Value};
use crate::table::{Code, Weigh, with_codes};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ProductShares {
    pub products: Products,
    pub crowd: Rule,
    pub baseline: Rule,
    pub rank: SharesRank,
    pub listing: Listing,
}

#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Hash, clap::ValueEnum, serde::Serialize, serde::Deserialize,
)]
#[serde(rename_all = "snake_case")]
pub enum SharesRank {
    #[default]
    Index,
    Users,
    Spend,
    Baseline,
}

#[derive(Clone, Debug, PartialEq)]
pub struct ProductSharesAnswer {
    pub users: u64,
    pub baseline_users: u64,
    pub listed: Listed<ProductShare>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct ProductShare {
    pub product: Value,
    pub users: u64,
    pub baseline_users: u64,
    /// In percent, as is the baseline's.
    pub share: Option<Decimal>,
    pub baseline_share: Option<Decimal>,
    pub index: Option<Decimal>,
    pub spend: Option<Decimal>,
}

/// A crowd's figures for one product.
#[derive(Clone, Copy, Default)]
pub(super) struct Sales {
    pub buyers: Heads,
    units: i128,
}

impl Weigh for Vec<Sales> {
    fn bytes(&self) -> usize {
        size_of_val(self.as_slice())
    }
}

impl Shelf<'_> {
    /// In each slot.
    pub(super) fn sales(&self, scope: &Scope, crowd: &Rule) -> Result<Arc<Vec<Sales>>> {
        let mut planner = scope.planner();
        let amounts = self.table.roles.amount.map(|amount| planner.column(amount)).transpose()?;
        let crowd = planner.users(crowd)?;
        scope.cached((&self.rows, &self.cells, &amounts, &crowd), || {
            let (lines, members) = (self.lines(scope)?, scope.users(&crowd)?);
            // With no amounts, the sums are of the column itself, and nobody reads them.
            let amounts =
                scope.beside_lines(&self.rows, &self.cells, amounts.as_ref().unwrap_or(&self.cells))?;
            let visit = |sales: &mut Vec<Sales>, bucket: Bucket| {
                let base = amounts[bucket].base();
                with_codes!(amounts[bucket].codes(), |codes| {
                    lines.for_each_with(bucket, &members, codes, |user, lines, codes| {
                        for (line, code) in lines.iter().zip(codes) {
                            let sales = &mut sales[line.slot];
                            sales.buyers.add(bucket, user);
                            sales.units += if code.index() == 0 { 0 } else { i128::from(code.cell(base)) };
                        }
                    })
                });
            };
            scope.fold_buckets(
                || vec![Sales::default(); self.len()],
                visit,
                |all, more| {
                    for (sales, more) in all.iter_mut().zip(more) {
                        sales.buyers.count += more.buyers.count;
                        sales.units += more.units;
                    }
                },
            )
        })
    }
}

impl Question for ProductShares {
    type Answer = ProductSharesAnswer;

    fn answer(&self, scope: &Scope) -> Result<ProductSharesAnswer> {
        let shelf = Shelf::new(scope, &self.products)?;
        let (size, baseline_size) = (scope.members(&self.crowd)?.len(), scope.members(&self.baseline)?.len());
        let (ours, theirs) = (shelf.sales(scope, &self.crowd)?, shelf.sales(scope, &self.baseline)?);
        let amount = shelf.table.roles.amount.map(|amount| shelf.table.column(amount)).transpose()?;
        let counts = |slot: Slot| (u64::from(ours[slot].buyers.count), u64::from(theirs[slot].buyers.count));
        let rank = |slot: Slot| match self.rank {
            // What nobody in the baseline buys sets the crowd apart most of all.
            SharesRank::Index if counts(slot).1 == 0 => f64::INFINITY,
            SharesRank::Index => ratio(counts(slot).0 as f64, counts(slot).1),
            SharesRank::Baseline => counts(slot).1 as f64,
            SharesRank::Spend if amount.is_some() => ours[slot].units as f64,
            SharesRank::Users | SharesRank::Spend => 0.0,
        };
        let describe = |slot: Slot, product| {
            let (users, baseline_users) = counts(slot);
            ProductShare {
                product,
                users,
                baseline_users,
                share: percent(users, size),
                baseline_share: percent(baseline_users, baseline_size),
                index: index((users, size), (baseline_users, baseline_size)),
                spend: amount.map(|amount| Decimal::new(ours[slot].units, amount.value_type.scale())),
            }
        };
        let among = (self.rank == SharesRank::Index).then_some(size);
        let listed = shelf.list(&self.listing, among, |slot| counts(slot).0, rank, describe);
        Ok(ProductSharesAnswer { users: size, baseline_users: baseline_size, listed })
    }
}
