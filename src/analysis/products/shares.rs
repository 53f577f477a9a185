//! What a crowd buys more than a baseline does.

use std::sync::Arc;

use super::{Listed, Listing, Products, Shelf, ratio};
use crate::analysis::{Question, Scope, index, percent};
use crate::bits::{Bucket, Slot};
use crate::engine::groups::{add_each, count_by};
use crate::engine::lines::Line;
use crate::engine::tally::add_cells;
use crate::model::{Decimal, Result, Rule, Value};
use crate::table::{Weigh, with_codes};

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

/// A crowd's lines and their amounts, for each code of a [`Line`].
pub(super) struct Sales {
    lines: Vec<u64>,
    units: Vec<i128>,
}

impl Sales {
    pub fn buyers(&self, slot: Slot) -> u64 {
        self.lines[Line::first_in(slot).0]
    }

    fn units(&self, slot: Slot) -> i128 {
        self.units.as_chunks::<2>().0[slot].iter().sum()
    }
}

impl Weigh for Sales {
    fn bytes(&self) -> usize {
        size_of_val(&*self.lines) + size_of_val(&*self.units)
    }
}

impl Shelf<'_> {
    pub(super) fn sales(&self, scope: &Scope, crowd: &Rule) -> Result<Arc<Sales>> {
        let mut planner = scope.planner();
        let amounts = self.table.roles.amount.map(|amount| planner.column(amount)).transpose()?;
        let crowd = planner.users(crowd)?;
        scope.cached((&self.rows, &self.cells, &amounts, &crowd), || {
            let (lines, members) = (self.lines(scope)?, scope.users(&crowd)?);
            let amounts = self.beside_lines(scope, amounts.as_ref())?;
            let visit = |sales: &mut Sales, bucket: Bucket| {
                let (lines, members) = (&lines[bucket], &members.buckets()[bucket]);
                let own = lines.picks(members);
                with_codes!(&lines.codes, |codes| match &amounts {
                    Some(amounts) => add_cells(
                        &own.of(codes),
                        &amounts[bucket].picked(0..lines.len(), &own).into(),
                        &mut sales.units,
                        Some(&mut sales.lines)
                    ),
                    None => count_by(&own.of(codes), &mut sales.lines),
                });
            };
            let start = || Sales { lines: vec![0; 2 * self.len()], units: vec![0; 2 * self.len()] };
            scope.fold_buckets(start, visit, |all, more| {
                add_each(&mut all.lines, &more.lines);
                add_each(&mut all.units, &more.units);
            })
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
        let counts = |slot: Slot| (ours.buyers(slot), theirs.buyers(slot));
        let rank = |slot: Slot| match self.rank {
            // What nobody in the baseline buys sets the crowd apart most of all.
            SharesRank::Index if counts(slot).1 == 0 => f64::INFINITY,
            SharesRank::Index => ratio(counts(slot).0 as f64, counts(slot).1),
            SharesRank::Baseline => counts(slot).1 as f64,
            SharesRank::Spend if amount.is_some() => ours.units(slot) as f64,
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
                spend: amount.map(|amount| Decimal::new(ours.units(slot), amount.value_type.scale())),
            }
        };
        let among = (self.rank == SharesRank::Index).then_some(size);
        let listed = shelf.list(&self.listing, among, |slot| counts(slot).0, rank, describe);
        Ok(ProductSharesAnswer { users: size, baseline_users: baseline_size, listed })
    }
}
