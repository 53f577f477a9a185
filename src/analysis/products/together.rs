//! For one product: what is bought in the same order, by the same people, and next. Only its buyers' rows
//! are read, so nothing grows with the number of pairs.

use std::sync::Arc;

use super::{Listed, Listing, Products, Shelf, ratio};
use crate::analysis::{Question, Scope, index, percent};
use crate::bits::{Bucket, Place, Slot};
use crate::engine::lines::{Heads, Line};
use crate::model::{Catalog, Decimal, Join, Result, Rule, Sequence, SequenceStep, TimeLimit, Value};
use crate::table::BLANK;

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
    /// That, in percent, and against the other product's share of the whole crowd.
    pub share: Option<Decimal>,
    pub index: Option<Decimal>,
    /// `None` where the table has no order ids.
    pub same_order: Option<u64>,
    pub next: Option<u64>,
}

#[derive(Clone, Copy, Default)]
struct PairHeads {
    same_people: Heads,
    same_order: Heads,
    next: Heads,
}

/// Goes through the lines of one bucket's buyers.
struct Pairing<'a> {
    bucket: Bucket,
    own_slots: &'a [Slot],
    window: i64,
}

impl Pairing<'_> {
    /// `orders` and `times` have a cell for each line, or else none at all.
    fn add(
        &self,
        user: Place,
        lines: &[Line],
        [orders, times]: [&[i64]; 2],
        own_orders: &mut Vec<i64>,
        heads: &mut [PairHeads],
    ) {
        let is_own = |line: &Line| self.own_slots.iter().fold(false, |is, own| is | (*own == line.slot));
        own_orders.clear();
        own_orders.extend(
            lines
                .iter()
                .zip(orders)
                .filter(|(line, order)| is_own(line) && **order != BLANK)
                .map(|(_, order)| order),
        );
        own_orders.sort_unstable();
        // The product's latest time so far, and its latest before that.
        let (mut latest, mut earlier) = (BLANK, BLANK);
        for (at, line) in lines.iter().enumerate() {
            let (heads, time) = (&mut heads[line.slot], times.get(at).copied().unwrap_or(BLANK));
            heads.same_people.add(self.bucket, user);
            if orders.get(at).is_some_and(|order| own_orders.binary_search(order).is_ok()) {
                heads.same_order.add(self.bucket, user);
            }
            let before = if latest < time { latest } else { earlier };
            if before != BLANK && time - before <= self.window {
                heads.next.add(self.bucket, user);
            }
            if is_own(line) && latest < time {
                (earlier, latest) = (latest, time);
            }
        }
    }
}

impl Question for BoughtWith {
    type Answer = BoughtWithAnswer;

    fn answer(&self, scope: &Scope) -> Result<BoughtWithAnswer> {
        let (shelf, members) = (Shelf::new(scope, &self.products)?, scope.members(&self.crowd)?);
        let buyers = scope.members(&self.products.bought(&self.product, scope.snapshot.catalog())?)?;
        let buyers = Arc::unwrap_or_clone(buyers).joined(Join::All, &members);
        let (lines, own_slots) = (shelf.lines(scope)?, shelf.slots_of(std::slice::from_ref(&self.product)));
        let orders = shelf.table.roles.order.map(|order| scope.column(order)).transpose()?;
        let clock = shelf.table.roles.date.map(|_| scope.planner().own_times(shelf.table)).transpose()?;
        let times = clock.as_ref().map(|(times, _)| scope.cells(times)).transpose()?;
        let window = clock.map_or(0, |(_, clock)| TimeLimit::days(self.days).millis() / clock.tick());
        let visit = |heads: &mut Vec<PairHeads>, bucket: Bucket| {
            let orders = orders.as_ref().map(|orders| orders.cells.bucket(bucket));
            let times = times.as_ref().map(|times| times.bucket(bucket));
            // Fetched in a loop of their own, the cells are waited for together.
            let mut rows = Vec::new();
            lines.for_each(bucket, &buyers, |_, lines| {
                rows.extend(lines.iter().map(|line| line.row as usize))
            });
            let cells = [orders, times].map(|cells| {
                cells.map_or(Vec::new(), |cells| rows.iter().map(|row| cells.get(*row)).collect())
            });
            let (pairing, mut own_orders, mut first) =
                (Pairing { bucket, own_slots: &own_slots, window }, Vec::new(), 0);
            lines.for_each(bucket, &buyers, |user, lines| {
                let cells =
                    cells.each_ref().map(|cells| cells.get(first..first + lines.len()).unwrap_or_default());
                pairing.add(user, lines, cells, &mut own_orders, heads);
                first += lines.len();
            });
        };
        let heads = scope.fold_buckets(
            || vec![PairHeads::default(); shelf.len()],
            visit,
            |all, more| {
                for (heads, more) in all.iter_mut().zip(more) {
                    heads.same_people.count += more.same_people.count;
                    heads.same_order.count += more.same_order.count;
                    heads.next.count += more.next.count;
                }
            },
        )?;

        let (sales, size, buyers) = (shelf.sales(scope, &self.crowd)?, members.len(), buyers.len());
        let users =
            |slot: Slot| if own_slots.contains(&slot) { 0 } else { heads[slot].same_people.count.into() };
        let rank = |slot: Slot| match self.rank {
            PairRank::SamePeople => 0.0,
            PairRank::SameOrder => heads[slot].same_order.count.into(),
            PairRank::Next => heads[slot].next.count.into(),
            PairRank::Index => ratio(users(slot) as f64, sales[slot].buyers.count.into()),
        };
        let describe = |slot: Slot, product| Pair {
            product,
            same_people: users(slot),
            share: percent(users(slot), buyers),
            index: index((users(slot), buyers), (sales[slot].buyers.count.into(), size)),
            same_order: orders.as_ref().map(|_| heads[slot].same_order.count.into()),
            next: times.as_ref().map(|_| heads[slot].next.count.into()),
        };
        let again =
            times.as_ref().map(|_| own_slots.iter().map(|slot| u64::from(heads[*slot].next.count)).sum());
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
