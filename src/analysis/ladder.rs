//! The order ladder: how many reach a second, third and later order, how soon, and what those are worth.

use foldhash::HashMap;

use super::{Question, Scope, median, percent};
use crate::bits::{BUCKET_SIZE, Bucket, Picks, Place, words};
use crate::engine::amounts::UserAmounts;
use crate::engine::groups::count_by;
use crate::engine::selection::Selection;
use crate::model::{
    Aggregate, Comparison, Decimal, Filter, Formula, Function, Measure, Operator, Result, RowValue, Rule,
    Table, TableId, Test, Value, limits,
};
use crate::table::{BLANK, Cells, Code, Weigh, with_codes};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Ladder {
    pub table: TableId,
    pub crowd: Rule,
    pub rungs: usize,
    /// How many days after the order before count as soon.
    pub soon: u32,
}

#[derive(Clone, Debug, PartialEq)]
pub struct LadderAnswer {
    /// From the first order, for as long as anyone gets there.
    pub rungs: Vec<Rung>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Rung {
    pub users: u64,
    /// In percent, as is the next.
    pub of_first: Option<Decimal>,
    pub of_previous: Option<Decimal>,
    /// Between the dates of this order and of the one before.
    pub median_days: Option<Decimal>,
    pub soon: u64,
    pub order_value: Option<Decimal>,
}

/// One bucket's first, second or later orders.
struct RungOrders {
    amounts: UserAmounts,
    /// Beside each, the days since the order before; blank where a date is lacking.
    gaps: Cells,
}

impl Weigh for Vec<Vec<RungOrders>> {
    fn bytes(&self) -> usize {
        self.iter().flatten().map(|rung| rung.amounts.bytes() + rung.gaps.as_bytes().len()).sum()
    }
}

/// `places` has the place of each row's order among its user's, from 1.
fn rungs_of(rows: &Selection, places: &Cells, dates: &Cells, amounts: Option<&Cells>) -> Vec<RungOrders> {
    let (users, places) = (rows.users(), rows.values(places));
    let mut starts = vec![0_usize; BUCKET_SIZE + 1];
    for (user, place) in users.iter().zip(&places) {
        let orders = &mut starts[user.index() + 1];
        *orders = (*orders).max(*place as usize);
    }
    (1..starts.len()).for_each(|user| starts[user] += starts[user - 1]);
    let orders = || users.iter().zip(&places).map(|(user, place)| starts[*user] + *place as usize - 1);
    let (mut days, mut totals) = (vec![BLANK; starts[BUCKET_SIZE]], vec![0; starts[BUCKET_SIZE]]);
    // Rows lie in date order, so going backwards leaves each order with its earliest.
    let dated = orders().zip(rows.values(dates)).rev().filter(|(_, day)| *day != BLANK);
    dated.for_each(|(order, day)| days[order] = day);
    for (order, amount) in orders().zip(amounts.map_or(Vec::new(), |amounts| rows.values(amounts))) {
        totals[order] += if amount == BLANK { 0 } else { i128::from(amount) };
    }
    let (mut climbers, mut rungs) = (Vec::from_iter(Place::all()), Vec::new());
    loop {
        let order = |user: Place| starts[user] + rungs.len();
        let has_more = |user: Place| order(user) < starts[user.index() + 1];
        climbers = Picks::passing(&climbers, has_more).of(&climbers);
        if climbers.is_empty() {
            return rungs;
        }
        let gap = |user: &Place| {
            let (day, before) =
                (days[order(*user)], if rungs.is_empty() { BLANK } else { days[order(*user) - 1] });
            if day == BLANK || before == BLANK { BLANK } else { day - before }
        };
        let gaps = Cells::from_values(&Vec::from_iter(climbers.iter().map(gap)));
        rungs.push(RungOrders { amounts: UserAmounts::new(&climbers, |user| totals[order(user)]), gaps });
    }
}

impl RungOrders {
    fn add_to(&self, totals: &mut RungTotals, is_member: &[u8; BUCKET_SIZE]) {
        let (own, amount) = self.amounts.of_members(is_member);
        totals.amount += amount;
        let gaps = self.gaps.picked(0..self.gaps.len(), &own);
        let mut add = |gap: i64, users: u64| *totals.gaps.entry(gap).or_default() += users;
        if gaps.top() >= own.len() as u64 {
            return gaps.to_values().into_iter().for_each(|gap| add(gap, 1));
        }
        let mut counts = vec![0; gaps.top() as usize + 1];
        with_codes!(gaps.codes(), |codes| count_by(codes, &mut counts));
        let counts = counts.into_iter().zip(0_u64..).filter(|(users, _)| *users > 0);
        counts.for_each(|(users, code)| add(code.cell(gaps.base()), users));
    }
}

#[derive(Clone, Default)]
struct RungTotals {
    amount: i128,
    /// The users at each number of days.
    gaps: HashMap<i64, u64>,
}

impl RungTotals {
    fn users(&self) -> u64 {
        self.gaps.values().sum()
    }

    fn within(&self, days: i64) -> u64 {
        self.gaps.iter().filter(|(gap, _)| **gap != BLANK && **gap <= days).map(|(_, users)| users).sum()
    }

    fn median_days(&self) -> Option<Decimal> {
        let mut gaps = Vec::from_iter(self.gaps.keys().copied().filter(|gap| *gap != BLANK));
        gaps.sort_unstable();
        let (dated, at) = (self.within(i64::MAX), |place: u64| {
            gaps[gaps.partition_point(|gap| self.within(*gap) <= place)]
        });
        median(&mut [at(dated.checked_sub(1)? / 2), at(dated / 2)])
    }
}

impl Question for Ladder {
    type Answer = LadderAnswer;

    fn answer(&self, scope: &Scope) -> Result<LadderAnswer> {
        limits::check("the number of orders in a ladder", self.rungs, limits::MAX_BINS)?;
        let (table, members) = (scope.snapshot.manifest.table(self.table)?, scope.members(&self.crowd)?);
        let mut planner = scope.planner();
        let (places, dates) = (planner.cells(table, &nth_order())?, planner.column(table.needed_date()?)?);
        let amounts = table.roles.amount.map(|amount| planner.column(amount)).transpose()?;
        let wanted = Test::Compare(Comparison::AtMost, Value::number(self.rungs as u64));
        let rows = planner.rows(table, &Filter::test(nth_order(), wanted))?;
        let buckets = scope.cached((&rows, &dates, &amounts), || {
            let (rows, places, dates) =
                (scope.row_picker(&rows)?, scope.cells(&places)?, scope.cells(&dates)?);
            let amounts = amounts.as_ref().map(|amounts| scope.cells(amounts)).transpose()?;
            scope.map_buckets(|bucket| {
                let amounts = amounts.as_ref().map(|amounts| amounts.bucket(bucket));
                rungs_of(&rows.select(bucket), places.bucket(bucket), dates.bucket(bucket), amounts)
            })
        })?;
        let visit = |totals: &mut Vec<RungTotals>, bucket: Bucket| {
            let is_member = words::bytes_of(&members.buckets()[bucket]);
            buckets[bucket].iter().zip(totals).for_each(|(rung, totals)| rung.add_to(totals, &is_member));
        };
        let totals = scope.fold_buckets(
            || vec![RungTotals::default(); self.rungs],
            visit,
            |all, more| {
                for (rung, more) in all.iter_mut().zip(more) {
                    rung.amount += more.amount;
                    more.gaps
                        .into_iter()
                        .for_each(|(gap, users)| *rung.gaps.entry(gap).or_default() += users);
                }
            },
        )?;
        let counts = Vec::from_iter(totals.iter().map(RungTotals::users).take_while(|users| *users > 0));
        let scale = amounts.map(|amounts| amounts.value_type.scale());
        let rung = |(at, (users, totals)): (usize, (&u64, &RungTotals))| Rung {
            users: *users,
            of_first: percent(*users, counts[0]),
            of_previous: at.checked_sub(1).and_then(|before| percent(*users, counts[before])),
            median_days: totals.median_days(),
            soon: totals.within(self.soon.into()),
            order_value: scale.and_then(|scale| Decimal::new(totals.amount, scale).mean_of(*users)),
        };
        Ok(LadderAnswer { rungs: counts.iter().zip(&totals).enumerate().map(rung).collect() })
    }
}

fn nth_order() -> Formula {
    Formula::Term(RowValue::NthOrder)
}

/// Passes the rows of each user's first, second or later order.
pub(super) fn order_number(number: usize) -> Filter {
    Filter::test(nth_order(), Test::is(Some(Value::number(number as u64))))
}

/// Each rule takes a rung's place, from 0.
impl Ladder {
    pub fn reached_rule(&self, rung: usize) -> Rule {
        self.orders_rule(Comparison::AtLeast, rung)
    }

    pub fn stopped_rule(&self, rung: usize) -> Rule {
        self.orders_rule(Comparison::Equal, rung)
    }

    pub fn soon_rule(&self, table: &Table, rung: usize) -> Result<Rule> {
        let date = Measure::of(table.id, Function::Min, table.needed_date()?);
        let [day, before] = [rung + 1, rung].map(|number| date.clone().filtered(order_number(number)));
        Ok(Rule::test(
            day.apply(Operator::Subtract, before),
            Test::Compare(Comparison::AtMost, Value::number(self.soon)),
        ))
    }

    fn orders_rule(&self, comparison: Comparison, rung: usize) -> Rule {
        Rule::test(
            Measure::aggregate(self.table, Aggregate::Orders),
            Test::Compare(comparison, Value::number(rung as u64 + 1)),
        )
    }
}
