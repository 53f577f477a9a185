//! Funnels, ladders, cohorts and products: each against the reference, and each mark against its rule.

use std::collections::{BTreeMap, BTreeSet};

use crowdlens::analysis::*;
use crowdlens::model::*;
use crowdlens::table::Draft;
use proptest::option;
use proptest::prelude::*;
use proptest::sample::select;

use crate::config;
use crate::reference::*;
use crate::sequences::{limited_sequence, logged, logged_setting};
use crate::strategies::*;
use crate::world::*;

struct Setting {
    scope: Scope,
    reference: Reference,
    crowd: Rule,
    members: Users,
}

impl Setting {
    fn new(world: &'static World, crowd: Rule, as_of: Option<Day>) -> Self {
        let reference = Reference::new(world, as_of);
        Self { scope: world.scope(as_of), members: reference.members(&crowd), reference, crowd }
    }

    /// A mark must show as many as are expected, and a click on it must give just those.
    #[track_caller]
    fn check(&self, shown: u64, rule: Result<Rule>, expected: &Users) {
        let clicked = self.scope.members(&self.crowd.clone().and(rule.unwrap())).unwrap();
        assert_eq!(
            (shown, &Users::from_iter(clicked.iter().map(|user| user.0))),
            (expected.len() as u64, expected)
        );
    }

    fn table(&self) -> &Table {
        self.scope.snapshot.manifest.table(ORDERS).unwrap()
    }

    /// Each member's rows that pass, from first to latest.
    fn rows(&self, filter: &Filter) -> BTreeMap<u32, Vec<&'static Row>> {
        let mut rows: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for row in self.reference.rows(ORDERS, filter) {
            row.user
                .filter(|user| self.members.contains(user))
                .into_iter()
                .for_each(|user| rows.entry(user).or_default().push(row));
        }
        rows
    }

    /// Each buyer's orders in turn, as their rows.
    fn orders(&self) -> BTreeMap<u32, Vec<Vec<&'static Row>>> {
        let orders = |rows: Vec<&'static Row>| {
            let mut orders: Vec<Vec<&Row>> = Vec::new();
            for row in rows {
                match orders.iter_mut().find(|order| in_one_order(order[0], row)) {
                    Some(order) => order.push(row),
                    None => orders.push(vec![row]),
                }
            }
            orders
        };
        self.rows(&self.table().purchases()).into_iter().map(|(user, rows)| (user, orders(rows))).collect()
    }

    fn first_days(&self) -> BTreeMap<u32, Day> {
        self.rows(&self.table().purchases())
            .into_iter()
            .filter_map(|(user, rows)| Some((user, first_day(&rows)?)))
            .collect()
    }

    /// The buyers of each product.
    fn buyers(&self, products: &Products) -> BTreeMap<Value, Users> {
        let mut buyers: BTreeMap<_, Users> = BTreeMap::new();
        for (user, rows) in self.rows(&products.filter.clone().and(self.table().purchases())) {
            rows.iter()
                .flat_map(|row| named(row, products.column))
                .for_each(|name| _ = buyers.entry(name).or_default().insert(user));
        }
        buyers
    }
}

fn day_of(row: &Row) -> Option<Day> {
    row.cells.get(&DAY).and_then(Value::as_day)
}

fn first_day(rows: &[&Row]) -> Option<Day> {
    rows.iter().filter_map(|row| day_of(row)).min()
}

fn in_one_order(one: &Row, other: &Row) -> bool {
    one.cells.get(&ORDER).is_some_and(|order| other.cells.get(&ORDER) == Some(order))
}

fn spend<'a>(rows: impl IntoIterator<Item = &'a &'static Row>) -> Decimal {
    total(rows.into_iter().filter_map(|row| row.cells.get(&GMV)))
}

fn named(row: &Row, column: ColumnId) -> Vec<Value> {
    keys(row.cells.get(&column), column == LABELS).into_iter().flatten().collect()
}

/// Twice the median.
fn middle_two(mut values: Vec<i64>) -> Option<i64> {
    values.sort_unstable();
    Some(values.get(values.len() / 2)? + values[(values.len() - 1) / 2])
}

fn products() -> impl Strategy<Value = Products> {
    let filter = prop_oneof![Just(Filter::TRUE), filter()];
    (select(vec![CATEGORY, PRODUCT, LABELS, DEPARTMENT]), filter)
        .prop_map(|(column, filter)| Products { column, filter })
}

fn all() -> Listing {
    Listing { least: Some(1), most: usize::MAX, search: String::new(), direction: Default::default() }
}

proptest! {
    #![proptest_config(config(40))]

    #[test]
    fn funnels((sequence, limit) in limited_sequence(), (zoned, as_of) in logged_setting(), crowd in large_crowd(), by in attribute()) {
        let setting = Setting::new(logged(zoned), crowd.clone(), as_of);
        let (funnel, manifest) = (Funnel { crowd, sequence, limit }, &setting.scope.snapshot.manifest);
        let mut chains = setting.reference.chains(&funnel.sequence, limit);
        chains.retain(|(user, _)| setting.members.contains(user));
        let of_length = |length: usize| chains.iter().filter(move |(_, times)| times.len() == length);
        let reached = |step: usize| Users::from_iter(of_length(step + 1).map(|(user, _)| *user));
        let answer = setting.scope.ask(&funnel).unwrap();
        for (at, step) in answer.steps.iter().enumerate() {
            setting.check(step.users, Ok(funnel.reached_rule(at)), &reached(at));
            let first_wait = |user: u32| {
                let own = of_length(at + 1).filter(|chain| chain.0 == user && at > 0);
                own.map(|(_, times)| (times[at], times[at] - times[at - 1])).min().map(|(_, wait)| wait)
            };
            prop_assert_eq!(step.wait.map(|wait| wait * 2), middle_two(reached(at).into_iter().filter_map(first_wait).collect()));
            if at + 1 == answer.steps.len() {
                continue;
            }
            let stopped = &reached(at) - &reached(at + 1);
            let open = setting.reference.members(&funnel.crowd.clone().and(funnel.open_rule(at, manifest).unwrap()));
            setting.check(step.open, funnel.open_rule(at, manifest), &open);
            setting.check(step.dropped, funnel.dropped_rule(at, manifest), &(&stopped - &open));
            if !zoned && limit.unit != TimeUnit::Minute {
                let end = i64::from(setting.reference.as_of.0 + 1) * MILLIS_PER_DAY;
                let running = of_length(at + 1).filter(|(_, times)| times[0] + limit.millis() >= end);
                prop_assert_eq!(open, &Users::from_iter(running.map(|(user, _)| *user)) & &stopped);
            }
        }
        for group in setting.scope.ask(&FunnelSplit { funnel: funnel.clone(), by, most: 3 }).unwrap().groups {
            let own = setting.reference.members(&group.rule);
            prop_assert_eq!(group.users, Vec::from_iter((0..answer.steps.len()).map(|at| (&reached(at) & &own).len() as u64)));
        }
    }

    #[test]
    fn ladders(crowd in large_crowd(), as_of in as_of(), soon in 0_u32..30) {
        let setting = Setting::new(&SPARSE, crowd.clone(), as_of);
        let (ladder, orders) = (Ladder { table: ORDERS, crowd, rungs: 5, soon }, setting.orders());
        let answer = setting.scope.ask(&ladder).unwrap();
        prop_assert_eq!(answer.rungs.len(), orders.values().map(Vec::len).max().unwrap_or(0).min(5));
        for (at, rung) in answer.rungs.iter().enumerate() {
            let reached = || orders.iter().filter(|(_, own)| own.len() > at);
            setting.check(rung.users, Ok(ladder.reached_rule(at)), &reached().map(|(user, _)| *user).collect());
            prop_assert_eq!(rung.order_value, mean(spend(reached().flat_map(|(_, own)| &own[at])), reached().count()));
            let gap = |own: &[Vec<&Row>]| Some(i64::from(first_day(&own[at])?.0 - first_day(&own[at.checked_sub(1)?])?.0));
            let gaps = Vec::from_iter(reached().filter_map(|(user, own)| Some((*user, gap(own)?))));
            let median = middle_two(gaps.iter().map(|(_, days)| *days).collect());
            prop_assert_eq!(rung.median_days, median.map(|twice| Decimal::new(i128::from(twice) * 5, 1)));
            let quick = gaps.iter().filter(|(_, days)| *days <= soon.into());
            setting.check(rung.soon, ladder.soon_rule(setting.table(), at), &quick.map(|(user, _)| *user).collect());
        }
    }

    #[test]
    fn cohorts(crowd in large_crowd(), as_of in as_of(), period in select(vec![Period::Week, Period::Month]), by in option::of(attribute())) {
        let setting = Setting::new(&SPARSE, crowd.clone(), as_of);
        let question = CohortValue { table: ORDERS, crowd, period, by, most: 3 };
        let (answer, rows, firsts) = (setting.scope.ask(&question).unwrap(), setting.rows(&Filter::TRUE), setting.first_days());
        let last_ended = period.number(setting.reference.as_of.min(FIRST_DAY.plus(DAYS - 1)).plus(1)) - 1;
        for cohort in &answer.cohorts {
            let own = setting.reference.members(&cohort.rule);
            let aged = |age: usize| firsts.iter().filter(move |(_, first)| period.number(**first) + age as i32 <= last_ended);
            let aged = |age| Users::from_iter(aged(age).map(|(user, _)| *user).filter(|user| own.contains(user)));
            prop_assert!(aged(cohort.ages.len()).is_empty());
            for (age, figures) in cohort.ages.iter().enumerate() {
                setting.check(figures.customers, question.rule(setting.table(), &answer, cohort, age), &aged(age));
                let is_early = |row: &&&Row| {
                    day_of(row).is_some_and(|day| (0..=age as i32).contains(&(period.number(day) - period.number(firsts[&row.user.unwrap()]))))
                };
                prop_assert_eq!(figures.spend, spend(aged(age).iter().flat_map(|user| &rows[user]).filter(is_early)));
            }
        }
        if question.by.is_none() {
            let began = firsts.values().filter(|first| period.number(**first) <= last_ended).count();
            prop_assert_eq!(answer.cohorts.iter().map(|cohort| cohort.ages[0].customers).sum::<u64>(), began as u64);
        }
    }

    #[test]
    fn retained_spend(crowd in large_crowd(), as_of in as_of(), filter in filter()) {
        let setting = Setting::new(&SPARSE, crowd.clone(), as_of);
        let (rows, period) = (setting.rows(&filter), Period::Month);
        let answer = setting.scope.ask(&RetainedSpend(Retention { table: ORDERS, crowd, filter, period })).unwrap();
        let place = |day: Option<Day>| day.map(|day| (period.number(day) - period.number(FIRST_DAY)) as usize);
        for (first, cohort) in answer.iter().enumerate() {
            let own = || rows.values().filter(|own| place(first_day(own)) == Some(first)).flatten();
            let expected = (first..answer.len()).map(|now| spend(own().filter(|row| place(day_of(row)) == Some(now))));
            prop_assert_eq!(cohort, &Vec::from_iter(expected));
        }
    }

    #[test]
    fn what_a_crowd_buys(crowd in large_crowd(), as_of in as_of(), products in products()) {
        let setting = Setting::new(&SPARSE, crowd.clone(), as_of);
        let (buyers, everyone) = (setting.buyers(&products), Setting::new(&SPARSE, Rule::TRUE, as_of).buyers(&products));
        let rows = setting.rows(&products.filter.clone().and(setting.table().purchases()));
        let question = ProductShares { products: products.clone(), crowd, baseline: Rule::TRUE, rank: SharesRank::Index, listing: all() };
        let listed = setting.scope.ask(&question).unwrap().listed.products;
        prop_assert!(listed.len() == buyers.len() && listed.is_sorted_by(|a, b| a.index >= b.index));
        for row in &listed {
            let name = plain(&row.product);
            setting.check(row.users, products.bought(&row.product, setting.scope.snapshot.catalog()), &buyers[&name]);
            let own = rows.values().flatten().filter(|row| named(row, products.column).contains(&name));
            prop_assert_eq!((row.baseline_users, row.spend), (everyone[&name].len() as u64, Some(spend(own))));
        }
        let listing = Listing { least: Some(4), most: 3, search: String::new(), direction: Default::default() };
        let first = setting.scope.ask(&ProductShares { listing, ..question }).unwrap().listed.products;
        prop_assert_eq!(first, Vec::from_iter(listed.into_iter().filter(|row| row.users >= 4).take(3)));
    }

    #[test]
    fn what_is_bought_with_a_product(crowd in large_crowd(), as_of in as_of(), products in products(), which in 0..50_usize, days in 0_u32..40) {
        let setting = Setting::new(&SPARSE, crowd.clone(), as_of);
        let (buyers, catalog) = (setting.buyers(&products), setting.scope.snapshot.catalog());
        let Some((product, own)) = buyers.iter().cycle().nth(which) else { return Ok(()) };
        let (rows, column) = (setting.rows(&products.filter.clone().and(setting.table().purchases())), products.column);
        let with_pair = |other: &Value, holds: &dyn Fn(&Row, &Row) -> bool| {
            let of = |user: &u32, name: &Value| Vec::from_iter(rows[user].iter().filter(|row| named(row, column).contains(name)));
            Users::from_iter(own.iter().copied().filter(|user| of(user, product).iter().any(|a| of(user, other).iter().any(|b| holds(a, b)))))
        };
        let time = |row: &Row| day_of(row).map(|day| i64::from(day.0) * MILLIS_PER_DAY + row.time.max(0));
        let is_next = |a: &Row, b: &Row| time(a).zip(time(b)).is_some_and(|(a, b)| a < b && b - a <= i64::from(days) * MILLIS_PER_DAY);
        let question = BoughtWith { products, product: product.clone(), crowd, days, rank: PairRank::Next, listing: all() };
        let answer = setting.scope.ask(&question).unwrap();
        prop_assert_eq!(answer.listed.matching + 1, buyers.values().filter(|others| !others.is_disjoint(own)).count());
        setting.check(answer.again.unwrap(), question.next_rule(product, catalog), &with_pair(product, &is_next));
        let of_everyone = BoughtWith { crowd: Rule::TRUE, ..question.clone() };
        let of_buyers = BoughtWith { crowd: question.products.bought(product, catalog).unwrap(), ..question.clone() };
        prop_assert_eq!(setting.scope.ask(&of_buyers).unwrap(), setting.scope.ask(&of_everyone).unwrap());
        for pair in answer.listed.products.iter().step_by(3) {
            let (other, name) = (&pair.product, &plain(&pair.product));
            setting.check(pair.same_people, question.same_people_rule(other, catalog), &(own & &buyers[name]));
            setting.check(answer.buyers - pair.same_people, question.not_yet_rule(other, catalog), &(own - &buyers[name]));
            setting.check(pair.same_order.unwrap(), question.same_order_rule(other, catalog), &with_pair(name, &in_one_order));
            setting.check(pair.next.unwrap(), question.next_rule(other, catalog), &with_pair(name, &is_next));
        }
    }

    #[test]
    fn first_products(crowd in large_crowd(), as_of in as_of(), column in select(vec![CATEGORY, LABELS]), age in 1_u32..60) {
        let setting = Setting::new(&SPARSE, crowd.clone(), as_of);
        let (orders, firsts, rows) = (setting.orders(), setting.first_days(), setting.rows(&Filter::TRUE));
        let products = Products { column, filter: Filter::TRUE };
        let question = FirstProducts { products, crowd, age, rank: FirstRank::Value, listing: all() };
        let (answer, catalog) = (setting.scope.ask(&question).unwrap(), setting.scope.snapshot.catalog());
        let in_first = |user: &u32| BTreeSet::from_iter(orders[user][0].iter().flat_map(|row| named(row, column)));
        prop_assert_eq!(answer.all.customers, orders.len() as u64);
        prop_assert_eq!(answer.listed.matching, BTreeSet::from_iter(orders.keys().flat_map(in_first)).len());
        for (product, figures) in &answer.listed.products {
            let brought = || orders.keys().copied().filter(|user| in_first(user).contains(&plain(product)));
            setting.check(figures.customers, question.customers_rule(product, catalog), &brought().collect());
            let repeaters = brought().filter(|user| orders[user].len() > 1).collect();
            setting.check(figures.repeaters, question.repeaters_rule(product, catalog), &repeaters);
            let has_aged = |user: &u32| firsts.get(user).is_some_and(|first| first.plus(age as i32 - 1) <= setting.reference.as_of);
            let aged = Users::from_iter(brought().filter(has_aged));
            setting.check(figures.aged, question.aged_rule(product, catalog), &aged);
            let is_early = |row: &&&Row| day_of(row).is_some_and(|day| (0..age as i32).contains(&(day.0 - firsts[&row.user.unwrap()].0)));
            prop_assert_eq!(figures.value, mean(spend(aged.iter().flat_map(|user| &rows[user]).filter(is_early)), aged.len()));
        }
    }
}

#[test]
fn a_product_that_is_left_out_counts_under_no_column() {
    let mut draft = Draft::new(SPARSE.snapshot.clone());
    draft.library.left_out.set(CATEGORY, Value::text("BOOKS"), true);
    let scope = Scope::new(draft.snapshot(), None, Progress::default());
    let shares = |scope: &Scope, column, filter| {
        let products = Products { column, filter };
        let question = ProductShares {
            products,
            crowd: Rule::TRUE,
            baseline: Rule::TRUE,
            rank: SharesRank::Users,
            listing: all(),
        };
        scope.ask(&question).unwrap().listed.products
    };
    let no_books = Filter::cell(CATEGORY, Test::is(Some(Value::text("Books")))).negated();
    for column in [CATEGORY, DEPARTMENT] {
        assert_eq!(
            shares(&scope, column, Filter::TRUE),
            shares(&SPARSE.scope(None), column, no_books.clone())
        );
        assert_ne!(shares(&scope, column, Filter::TRUE), shares(&SPARSE.scope(None), column, Filter::TRUE));
    }
}
