//! First products: the customers that each brought, how many came back, and what they were worth.

use std::hint::select_unpredictable;

use super::{Listed, Listing, Products, Shelf, ratio};
use crate::analysis::cohorts::first_order_day;
use crate::analysis::ladder::order_number;
use crate::analysis::{Question, Scope, percent};
use crate::bits::{Bucket, Lane, Slot, with_lanes, words};
use crate::engine::groups::add_each;
use crate::engine::lines::Line;
use crate::model::{
    Aggregate, Catalog, Comparison, Decimal, Filter, Formula, Measure, Result, RowValue, Rule, Table, Test,
    Value,
};
use crate::table::{Code, with_codes};

/// A first order counts under each of its products.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct FirstProducts {
    /// Its filter chooses among the rows of first orders.
    pub products: Products,
    pub crowd: Rule,
    /// How many days, from that of the first order on, a customer's value is taken over.
    pub age: u32,
    pub rank: FirstRank,
    pub listing: Listing,
}

#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Hash, clap::ValueEnum, serde::Serialize, serde::Deserialize,
)]
#[serde(rename_all = "snake_case")]
pub enum FirstRank {
    #[default]
    Customers,
    Repeat,
    Value,
}

#[derive(Clone, Debug, PartialEq)]
pub struct FirstProductsAnswer {
    /// Over all products, with each customer once.
    pub all: Newcomers,
    pub listed: Listed<(Value, Newcomers)>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Newcomers {
    pub customers: u64,
    /// Those with a second order, and the same in percent.
    pub repeaters: u64,
    pub repeat_rate: Option<Decimal>,
    /// Those who have reached the age, and their mean spend up to it, net of returns.
    pub aged: u64,
    pub value: Option<Decimal>,
}

#[derive(Clone, Copy, Default)]
struct Totals {
    customers: u32,
    repeaters: u32,
    aged: u32,
    units: i128,
}

impl std::ops::AddAssign for Totals {
    #[inline(always)]
    fn add_assign(&mut self, more: Self) {
        self.customers += more.customers;
        self.repeaters += more.repeaters;
        self.aged += more.aged;
        self.units += more.units;
    }
}

impl Question for FirstProducts {
    type Answer = FirstProductsAnswer;

    fn answer(&self, scope: &Scope) -> Result<FirstProductsAnswer> {
        let (shelf, members) = (Shelf::new(scope, &self.in_first_orders())?, scope.members(&self.crowd)?);
        let (repeaters, aged) =
            (scope.members(&repeated(shelf.table))?, scope.members(&self.has_aged(shelf.table)?)?);
        let days = Test::Between(Value::number(0), Value::number(i64::from(self.age) - 1));
        let early = Filter::test(Formula::Term(RowValue::DaysSinceFirstOrder), days);
        let spend = shelf.table.spend().map(|spend| scope.resolve(&spend.filtered(early))).transpose()?;
        let (lines, values) =
            (shelf.lines(scope)?, spend.as_ref().map(|spend| scope.sliced(&spend.plan)).transpose()?);
        let all_products = Slot(shelf.len() as u32);
        let visit = |totals: &mut Vec<Totals>, bucket: Bucket| {
            let (repeaters, aged) = (&repeaters.buckets()[bucket], &aged.buckets()[bucket]);
            let (lanes, mut all) =
                (values.as_ref().map(|values| values.buckets[bucket].lanes()), Totals::default());
            with_codes!(&lines[bucket].codes, |codes| for (user, own) in
                lines[bucket].spans(&members.buckets()[bucket])
            {
                let (repeats, has_aged) = (words::contains(repeaters, user), words::contains(aged, user));
                let value = lanes.map_or(0, |lanes| with_lanes!(lanes, |lanes| lanes[user].value()));
                let units = select_unpredictable(has_aged, value, 0);
                let customer =
                    Totals { customers: 1, repeaters: repeats.into(), aged: has_aged.into(), units };
                all += customer;
                let firsts = codes[own].iter().map(|code| Line(code.index())).filter(|line| line.is_first());
                firsts.for_each(|line| totals[line.slot()] += customer);
            });
            totals[all_products] += all;
        };
        let start = || vec![Totals::default(); shelf.len() + 1];
        let totals = scope.fold_buckets(start, visit, |all, more| add_each(all, &more))?;

        let customers = |slot: Slot| u64::from(totals[slot].customers);
        let newcomers = |slot: Slot| {
            let Totals { repeaters, aged, units, .. } = totals[slot];
            Newcomers {
                customers: customers(slot),
                repeaters: repeaters.into(),
                repeat_rate: percent(repeaters, customers(slot)),
                aged: aged.into(),
                value: spend.as_ref().and_then(|spend| spend.number(units).mean_of(aged.into())),
            }
        };
        let rank = |slot: Slot| match self.rank {
            FirstRank::Customers => 0.0,
            FirstRank::Repeat => ratio(totals[slot].repeaters.into(), customers(slot)),
            FirstRank::Value => ratio(totals[slot].units as f64, totals[slot].aged.into()),
        };
        // Each customer has one first order, so a product's share of them is far below its share of buyers.
        let among = (self.rank != FirstRank::Customers).then_some(customers(all_products) / 10);
        let listed =
            shelf.list(&self.listing, among, customers, rank, |slot, product| (product, newcomers(slot)));
        Ok(FirstProductsAnswer { all: newcomers(all_products), listed })
    }
}

fn repeated(table: &Table) -> Rule {
    Rule::test(
        Measure::aggregate(table.id, Aggregate::Orders),
        Test::Compare(Comparison::AtLeast, Value::number(2)),
    )
}

impl FirstProducts {
    fn in_first_orders(&self) -> Products {
        Products { filter: order_number(1).and(self.products.filter.clone()), ..self.products }
    }

    fn has_aged(&self, table: &Table) -> Result<Rule> {
        let days = Test::Compare(Comparison::AtLeast, Value::number(i64::from(self.age) - 1));
        Ok(Rule::test(Measure::DaysSince(Box::new(first_order_day(table)?)), days))
    }

    pub fn customers_rule(&self, product: &Value, catalog: Catalog) -> Result<Rule> {
        self.in_first_orders().bought(product, catalog)
    }

    pub fn repeaters_rule(&self, product: &Value, catalog: Catalog) -> Result<Rule> {
        Ok(self.customers_rule(product, catalog)?.and(repeated(self.products.table(catalog)?)))
    }

    pub fn aged_rule(&self, product: &Value, catalog: Catalog) -> Result<Rule> {
        Ok(self.customers_rule(product, catalog)?.and(self.has_aged(self.products.table(catalog)?)?))
    }
}
