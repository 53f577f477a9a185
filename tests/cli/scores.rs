//! `predict` and `lookalike`, on generated shops whose patterns are known.

use std::collections::HashMap;

use crowdlens::model::Day;
use rand::rngs::StdRng;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use serde_json::{Value, json};

use crate::program::Shop;

const USERS: usize = 1_200;
const DAYS: i32 = 240;
const CATEGORIES: [&str; 3] = ["Books", "Food", "Toys"];

#[derive(Clone, Copy)]
struct Order {
    user: usize,
    day: i32,
    category: &'static str,
    amount: u32,
}

fn date(day: i32) -> Day {
    "2026-01-01".parse::<Day>().unwrap().plus(day)
}

/// A user's chance of an order on any one day.
fn rate(user: usize) -> f64 {
    [0.002, 0.01, 0.03, 0.08][user % 4]
}

/// Each user has a rate of their own, and every third one mostly buys books.
fn orders() -> Vec<Order> {
    let mut random = StdRng::seed_from_u64(18);
    let mut orders = Vec::new();
    for (day, user) in (0..DAYS).flat_map(|day| (0..USERS).map(move |user| (day, user))) {
        if random.random_bool(rate(user)) {
            let is_book = random.random_bool(if user % 3 == 0 { 0.8 } else { 0.03 });
            let category = CATEGORIES[if is_book { 0 } else { random.random_range(1..3) }];
            orders.push(Order { user, day, category, amount: random.random_range(10..90) });
        }
    }
    orders
}

fn shop_of(orders: &[Order]) -> Shop {
    let shop = Shop::empty();
    let line =
        |order: &Order| format!("u{},{},{},{}\n", order.user, date(order.day), order.category, order.amount);
    shop.write("orders.csv", format!("uid,ds,category,gmv\n{}", String::from_iter(orders.iter().map(line))));
    shop.json("import orders.csv");
    shop
}

/// `tier` tells each user's rate. Book lovers are mostly in the north, and `area` restates `region`.
fn add_customers(shop: &Shop) {
    let mut random = StdRng::seed_from_u64(3);
    let line = |user: usize| {
        let is_north = random.random_bool(if user.is_multiple_of(3) { 0.8 } else { 0.1 });
        let (region, gender) =
            (if is_north { "North" } else { "South" }, ["Female", "Male"][random.random_range(0..2)]);
        format!("u{user},tier {},{region},{region} {},{gender}\n", user % 4, random.random_range(0..4))
    };
    shop.write(
        "customers.csv",
        format!("uid,tier,region,area,gender\n{}", String::from_iter((0..USERS).map(line))),
    );
    shop.json("import customers.csv --kind users");
}

fn number(json: &Value) -> f64 {
    json.as_str().unwrap().parse().unwrap()
}

fn scores(shop: &Shop, name: &str, more: &str) -> HashMap<usize, f64> {
    let report = shop.json(&format!("report --measure \"measure('{name}')\" --top {USERS} {more}"));
    assert_eq!(report["predicted"], true);
    let pair = |top: &Value| (top["uid"].as_str().unwrap()[1..].parse().unwrap(), number(&top["value"]));
    report["top"].as_array().unwrap().iter().map(pair).collect()
}

fn mean(scores: &HashMap<usize, f64>, of: impl Fn(usize) -> bool) -> f64 {
    let own = Vec::from_iter(scores.iter().filter(|(user, _)| of(**user)).map(|(_, score)| *score));
    own.iter().sum::<f64>() / own.len() as f64
}

#[test]
fn a_score_as_of_a_date_owes_nothing_to_later_rows() {
    let mut all = orders();
    // Later rows bring new users, a new commonest category and far larger amounts, and come first in the file.
    let later = (0..3_000).map(|at| Order {
        user: at % 2_000,
        day: 201 + at as i32 % 30,
        category: "Art",
        amount: 900_000,
    });
    all.splice(0..0, later);
    let known = Vec::from_iter(all.iter().copied().filter(|order| order.day <= 200));
    let [with, without] = [&all, &known].map(|orders| shop_of(orders));
    let as_of = format!("--as-of {}", date(200));
    for goal in ["", "--spend --where \"category = 'Books'\""] {
        let learn = format!("predict p --days 30 {goal} {as_of}");
        assert_eq!(with.json(&learn), without.json(&learn));
        let found = scores(&with, "p", &as_of);
        assert_eq!(found, scores(&without, "p", &as_of));
        assert_eq!(
            found.len(),
            known.iter().map(|order| order.user).collect::<std::collections::HashSet<_>>().len()
        );
    }
}

#[test]
fn a_planted_pattern_is_found_and_the_chances_are_near_the_true_ones() {
    let shop = shop_of(&orders());
    let learnt = shop.json("predict p --days 30");
    assert!(number(&learnt["area"]) > 0.75, "{learnt}");
    let direction = |start: &str| {
        let mut reasons = learnt["reasons"].as_array().unwrap().iter();
        reasons.find(|reason| reason["reason"].as_str().unwrap().starts_with(start)).unwrap()["direction"]
            .clone()
    };
    assert_eq!(["more orders", "a longer wait"].map(direction), ["raises", "lowers"]);
    assert_eq!(learnt["simple_ranking"]["is_as_good"], true, "only the rate of orders tells anything");
    let chances = scores(&shop, "p", "");
    for kind in [1, 2, 3] {
        let truth = 1.0 - (1.0 - rate(kind)).powi(30);
        assert!((mean(&chances, |user| user % 4 == kind) - truth).abs() < 0.07, "{kind}");
    }

    shop.json("predict books --days 30 --spend --where \"category = 'Books'\"");
    let spends = scores(&shop, "books", "");
    let [lovers, others] =
        [true, false].map(|loves| mean(&spends, |user| user % 4 == 3 && (user % 3 == 0) == loves));
    let truth = 30.0 * rate(3) * 0.8 * 49.5;
    assert!((lovers / truth - 1.0).abs() < 0.2 && others < truth / 10.0, "{lovers} and {others}");

    shop.json("predict risk --days 30 --lapse");
    let risks = scores(&shop, "risk", "");
    assert_eq!(json!(risks.len()), shop.json("report --crowd 'COUNT(DISTINCT orders.ds) >= 3'")["users"]);
    assert!(mean(&risks, |user| user % 4 == 1) > 0.5 && mean(&risks, |user| user % 4 == 3) < 0.2);
}

#[test]
fn shuffled_orders_hold_no_pattern_and_no_score_is_saved() {
    for seed in 0..3 {
        let (mut orders, mut random) = (orders(), StdRng::seed_from_u64(seed));
        // Each day's orders go to other users, so nobody keeps a rate of their own.
        for day in orders.chunk_by_mut(|a, b| a.day == b.day) {
            let mut users = Vec::from_iter(0..USERS);
            users.shuffle(&mut random);
            day.iter_mut().for_each(|order| order.user = users[order.user]);
        }
        let shop = shop_of(&orders);
        assert!(
            shop.failure(["predict p --days 30", "predict p --days 30 --spend"][seed as usize % 2])
                .contains("no pattern")
        );
        assert!(shop.failure("lookalike p --like \"uid LIKE '%7'\"").contains("no pattern"));
        assert!(shop.failure("report --measure \"measure('p')\"").contains("measure"));
    }
}

#[test]
fn what_cannot_be_learnt_says_why() {
    let shop = shop_of(&orders());
    assert!(shop.failure("predict p --days 120").contains("too little history"));
    assert!(shop.failure("predict p --days 4000000000").contains("96 days at most"));
    assert!(shop.failure("predict p --days 0").contains("at least 1 day"));
    assert!(shop.failure("predict p --days 30 --as-of 2020-01-01").contains("too little history"));
    assert!(shop.failure("predict p --days 30 --where 'gmv > 1000'").contains("too few buyers"));
    assert!(shop.failure("lookalike p --like \"uid = 'u1'\"").contains("too few users"));
    shop.json("save spend --measure 'SUM(orders.gmv)'");
    assert!(shop.failure("predict spend --days 30").contains("no score"));
}

#[test]
fn a_prediction_goes_by_a_users_column_only_when_it_is_chosen() {
    let shop = shop_of(&orders());
    let before = shop.json("predict p --days 30");
    add_customers(&shop);
    assert_eq!(shop.json("predict p --days 30"), before);
    assert_eq!(shop.json("predict p --days 30 --with tier")["attributes"], json!(["tier"]));
}

#[test]
fn events_take_part_in_a_prediction() {
    let (orders, mut random) = (orders(), StdRng::seed_from_u64(5));
    let shop = shop_of(&orders);
    let before = number(&shop.json("predict p --days 10")["area"]);
    let line = |order: &Order| {
        let (cart, view) = (date(order.day - random.random_range(1..10)), date(random.random_range(0..DAYS)));
        format!("u{},{cart},cart\nu{},{view},view\n", order.user, random.random_range(0..USERS))
    };
    shop.write("events.csv", format!("uid,ts,event\n{}", String::from_iter(orders.iter().map(line))));
    shop.json("import events.csv");
    let learnt = shop.json("predict p --days 10");
    assert!(number(&learnt["area"]) > before + 0.03, "{before}, then {learnt}");
    assert!(learnt["reasons"].to_string().contains("event is cart"));
}

#[test]
fn a_lookalike_leaves_out_what_defines_or_restates_its_seed() {
    let shop = shop_of(&orders());
    add_customers(&shop);
    let learnt = shop.json("lookalike north --like \"region = 'North'\"");
    assert_eq!(learnt["left_out"], json!(["region", "area"]));
    assert!(learnt["reasons"][0]["reason"].as_str().unwrap().contains("Books"));
    assert!((0.6..0.85).contains(&number(&learnt["area"])), "{learnt}");
    let likeness = scores(&shop, "north", "--crowd \"region = 'South'\"");
    assert!(mean(&likeness, |user| user % 3 == 0) > mean(&likeness, |user| user % 3 != 0) + 0.15);

    shop.json("save Readers --crowd \"ORDERS(orders.*) FILTER (WHERE category = 'Books') > 1\"");
    let goes_by =
        |more: &str| shop.json(&format!("lookalike readers --like Readers {more}"))["attributes"].to_string();
    assert!(goes_by("").contains("region") && !goes_by("--without region").contains("region"));
}

#[test]
fn a_score_follows_new_data_and_is_marked_wherever_it_goes() {
    let shop = shop_of(&orders());
    shop.json("predict p --days 30");
    let before = scores(&shop, "p", "");
    let quiet = *before.keys().filter(|user| *user % 4 == 0).min().unwrap();
    let lines = (0..5).map(|day| format!("u{quiet},{},Food,20\n", date(DAYS + day)));
    shop.write("more.csv", format!("uid,ds,category,gmv\n{}", String::from_iter(lines)));
    shop.json("import more.csv --table orders");
    assert!(scores(&shop, "p", "")[&quiet] > before[&quiet] + 0.1);
    assert!(shop.text("info").contains("Predicted, as learnt from rows up to 28 Aug 2026"));
    shop.json("save percent --measure \"measure('p') * 100\"");
    shop.json("export --column \"measure('percent')\" -o out.csv");
    assert!(String::from_utf8(shop.read("out.csv")).unwrap().contains("percent (predicted)"));
}
