//! For one product: what is bought in the same order, by the same people, and next. Only its buyers' rows
//! are read, so nothing grows with the number of pairs.

use super::pairing::{Bond, Pairing};
use super::{Listed, Listing, Products, Shelf, ratio};
use crate::analysis::{Question, Scope, index, percent};
use crate::bits::{Bucket, Slot, UserSet};
use crate::engine::groups::{add_each, count_by};
use crate::engine::holders::RowHolders;
use crate::model::{Catalog, Decimal, Error, Join, Result, Rule, Sequence, SequenceStep, TimeLimit, Value};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct BoughtWith {
    pub products: Products,
    pub product: Value,
    pub crowd: Rule,
    /// How many days after the product count as next.
    pub days: u32,
    pub rank: PairRank,
    pub listing: Listing,
}

#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Hash, clap::ValueEnum, serde::Serialize, serde::Deserialize,
)]
#[serde(rename_all = "snake_case")]
pub enum PairRank {
    SamePeople,
    SameOrder,
    Next,
    #[default]
    Index,
}

#[derive(Clone, Debug, PartialEq)]
pub struct BoughtWithAnswer {
    pub buyers: u64,
    /// Those for whom the product itself came next. `None`, here and below, where the table has no dates.
    pub again: Option<u64>,
    pub listed: Listed<Pair>,
}

/// Of the product's buyers, those who bought another.
#[derive(Clone, Debug, PartialEq)]
pub struct Pair {
    pub product: Value,
    /// At any time.
    pub same_people: u64,
    /// That, in percent, and against the other product's share of the whole crowd; of everyone, where all the crowd are buyers.
    pub share: Option<Decimal>,
    pub index: Option<Decimal>,
    /// `None` where the table has no order ids.
    pub same_order: Option<u64>,
    pub next: Option<u64>,
}

impl BoughtWith {
    /// How many of the members each of the bonds' slots has.
    fn count_bonds(
        &self,
        scope: &Scope,
        shelf: &Shelf,
        own_slots: &[Slot],
        buyers: &UserSet,
        members: &UserSet,
    ) -> Result<Vec<u64>> {
        let (roles, mut planner) = (&shelf.table.roles, scope.planner());
        let orders = roles.order.map(|order| planner.column(order)).transpose()?;
        let clock = roles.date.map(|_| planner.own_times(shelf.table)).transpose()?;
        let times = clock.as_ref().map(|(times, _)| times);
        let pairing = || {
            Ok::<_, Error>(Pairing {
                lines: shelf.lines(scope)?,
                orders: shelf.beside_lines(scope, orders.as_ref())?,
                times: shelf.beside_lines(scope, times)?,
                own_slots: own_slots.to_vec(),
                products: shelf.len(),
                window: clock
                    .as_ref()
                    .map_or(0, |(_, clock)| TimeLimit::days(self.days).millis() / clock.tick()),
            })
        };
        // Once the product comes up again its bonds are kept, and the next crowd reads no lines.
        let (key, slots) = (
            (&shelf.rows, &shelf.cells, &orders, times, &self.product, self.days),
            shelf.len() * Bond::COUNT,
        );
        if RowHolders::can_have(slots) && scope.age(key)? > 0 {
            let make = || {
                let pairing = pairing()?;
                RowHolders::new(scope, slots, |bucket| pairing.bonds(bucket, &buyers.buckets()[bucket]))
            };
            return scope.cached(key, make)?.count(scope, members);
        }
        let (pairing, buyers) = (pairing()?, buyers.clone().joined(Join::All, members));
        let visit = |counts: &mut Vec<u64>, bucket: Bucket| {
            let (slots, _) = pairing.bonds(bucket, &buyers.buckets()[bucket]);
            count_by::<u32>(bytemuck::cast_slice(&slots), counts);
        };
        scope.fold_buckets(|| vec![0; slots], visit, |all, more| add_each(all, &more))
    }
}

impl Question for BoughtWith {
    type Answer = BoughtWithAnswer;

    fn answer(&self, scope: &Scope) -> Result<BoughtWithAnswer> {
        let (shelf, members) = (Shelf::new(scope, &self.products)?, scope.members(&self.crowd)?);
        let buyers = scope.members(&self.products.bought(&self.product, scope.snapshot.catalog())?)?;
        let (own_slots, roles) = (shelf.slots_of(std::slice::from_ref(&self.product)), &shelf.table.roles);
        let counts = self.count_bonds(scope, &shelf, &own_slots, &buyers, &members)?;
        let count = |bond: Bond, product: Slot| counts[bond.slot(product)];
        let buyers = buyers.common(&members);
        // Against a crowd of only its buyers, every index would be 100.
        let usual = if buyers == members.len() { &Rule::TRUE } else { &self.crowd };
        let (sales, size) = (shelf.sales(scope, usual)?, scope.members(usual)?.len());
        let users = |slot: Slot| if own_slots.contains(&slot) { 0 } else { count(Bond::SamePeople, slot) };
        let rank = |slot: Slot| match self.rank {
            PairRank::SamePeople => 0.0,
            PairRank::SameOrder => count(Bond::SameOrder, slot) as f64,
            PairRank::Next => count(Bond::Next, slot) as f64,
            PairRank::Index => ratio(users(slot) as f64, sales.buyers(slot)),
        };
        let describe = |slot: Slot, product| Pair {
            product,
            same_people: users(slot),
            share: percent(users(slot), buyers),
            index: index((users(slot), buyers), (sales.buyers(slot), size)),
            same_order: roles.order.map(|_| count(Bond::SameOrder, slot)),
            next: roles.date.map(|_| count(Bond::Next, slot)),
        };
        let again = roles.date.map(|_| own_slots.iter().map(|slot| count(Bond::Next, *slot)).sum());
        Ok(BoughtWithAnswer {
            buyers,
            again,
            listed: shelf.list(
                &self.listing,
                (self.rank == PairRank::Index).then_some(buyers),
                users,
                rank,
                describe,
            ),
        })
    }
}

impl BoughtWith {
    pub fn same_people_rule(&self, other: &Value, catalog: Catalog) -> Result<Rule> {
        Ok(self.products.bought(&self.product, catalog)?.and(self.products.bought(other, catalog)?))
    }

    pub fn not_yet_rule(&self, other: &Value, catalog: Catalog) -> Result<Rule> {
        Ok(self.products.bought(&self.product, catalog)?.and(self.products.bought(other, catalog)?.negated()))
    }

    pub fn same_order_rule(&self, other: &Value, catalog: Catalog) -> Result<Rule> {
        let rows = |product| self.products.rows_of(product, catalog);
        self.products.table(catalog)?.in_one_order([rows(&self.product)?, rows(other)?])
    }

    pub fn next_rule(&self, other: &Value, catalog: Catalog) -> Result<Rule> {
        let table = self.products.table(catalog)?.id;
        let step =
            |product| self.products.rows_of(product, catalog).map(|rows| SequenceStep::new(table, rows));
        Ok(Sequence::new([step(&self.product)?, step(other)?.later()]).done(2, TimeLimit::days(self.days)))
    }
}
