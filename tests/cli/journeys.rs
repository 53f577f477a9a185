//! Sequences across time zones, and the commands for journeys and products, on files small enough to check by eye.

use serde_json::{Value, json};

use crate::program::Shop;

/// Ann's order follows her cart by ten minutes, and Bob's, in summer time, comes half an hour before his.
const ZONED_ORDERS: &str = "\
order_id,uid,created_at,sku,gmv
1,ann,2026-01-10 10:10:00 -0500,A,10
2,bob,2026-07-10 10:30:00 -0400,A,20
";
const CARTS: &str = "\
uid,ts,event,sku
ann,2026-01-10T15:00:00Z,cart,a
bob,2026-07-10T15:00:00Z,cart,A
cat,2026-07-10T15:00:00Z,cart,B
";

const LINES: &str = "\
order_id,uid,ds,product,gmv
1,ann,2026-01-01,Tea,10
1,ann,2026-01-01,Pot,30
1,ann,2026-01-01,Postage,5
2,ann,2026-02-10,Cups,20
3,bob,2026-01-20,Tea,10
4,bob,2026-03-31,Pot,30
5,cat,2026-02-01,Cups,20
6,cat,2026-02-03,Cups,-20
";

fn shop(files: &[(&str, &str)]) -> Shop {
    let shop = Shop::empty();
    for (name, text) in files {
        shop.write(name, text);
        shop.json(&format!("import {name} --kind activity --uid uid"));
    }
    shop
}

/// Some keys of each row.
fn rows(list: &Value, keys: &[&str]) -> Value {
    list.as_array()
        .unwrap()
        .iter()
        .map(|row| Value::from_iter(keys.iter().map(|key| row[*key].clone())))
        .collect()
}

#[test]
fn tables_in_different_zones_are_compared_as_instants() {
    let members = |shop: &Shop, crowd: &str| {
        rows(&shop.json(&format!("members --crowd '{crowd}'"))["members"], &["uid"])
    };
    let check = |shop: &Shop| {
        assert_eq!(members(shop, "steps(10 MINUTES, events, orders, SAME sku) = 2"), json!([["ann"]]));
        assert_eq!(members(shop, "steps(30 MINUTES, orders, events) = 2"), json!([["bob"]]));
        assert_eq!(members(shop, "not_followed(events, orders)"), json!([["bob"], ["cat"]]));
    };
    check(&shop(&[("orders.csv", ZONED_ORDERS), ("events.csv", CARTS)]));

    let unzoned = shop(&[("orders.csv", ZONED_ORDERS), ("events.csv", &CARTS.replace('Z', ""))]);
    assert!(
        unzoned
            .failure("report --crowd 'not_followed(events, orders)'")
            .contains("table PROJECT events --zone")
    );
    assert!(unzoned.failure("table events --zone Mars").contains("no time zone"));
    unzoned.json("table events --zone UTC");
    check(&unzoned);
}

#[test]
fn an_order_that_is_dated_at_midnight_follows_its_cart_of_that_day() {
    let orders = "order_id,uid,created_at,gmv\n1,ann,2026-01-10 00:00:00,10\n2,bob,2026-07-09 00:00:00,20\n";
    let shop = shop(&[("orders.csv", orders), ("events.csv", CARTS)]);
    let abandoned = shop.json("members --crowd 'not_followed(events, orders)'");
    assert_eq!(rows(&abandoned["members"], &["uid"]), json!([["bob"], ["cat"]]));
}

#[test]
fn a_funnel_tells_the_open_from_the_dropped() {
    let shop = shop(&[("orders.csv", LINES)]);
    let funnel = shop.json(
        "funnel --step \"orders WHERE gmv > 0\" --step \"LATER orders WHERE gmv > 0\" --within '60 days'",
    );
    let steps = rows(&funnel["steps"], &["users", "median_seconds", "still_open", "dropped_out"]);
    assert_eq!(steps, json!([[3, null, 2, 0], [1, (40 * 86_400).to_string(), 0, 0]]));
    let later =
        shop.json("funnel --step \"orders WHERE product = 'Tea'\" --step 'LATER orders' --within '60 days'");
    assert_eq!(rows(&later["steps"], &["users", "still_open", "dropped_out"]), json!([[2, 0, 1], [1, 0, 0]]));
    assert!(shop.failure("funnel --within '2 hours'").contains("orders has no time of day"));
}

#[test]
fn orders_and_cohorts() {
    let shop = shop(&[("orders.csv", LINES)]);
    let ladder = rows(&shop.json("ladder")["orders"], &["users", "median_days", "users_within"]);
    assert_eq!(ladder, json!([[3, null, null], [2, "55", 1]]));
    let cohorts = rows(&shop.json("cohorts")["cohorts"], &["cohort", "customers", "spend"]);
    let (january, february) = ("2026-01-01", "2026-02-01");
    assert_eq!(
        cohorts,
        json!([
            [january, 2, "55"],
            [january, 2, "75"],
            [january, 2, "105"],
            [february, 1, "0"],
            [february, 1, "0"]
        ])
    );
    assert_eq!(
        rows(&shop.json("retention --spend")["cohorts"], &["spend"]),
        json!([["55"], ["20"], ["30"], ["0"], ["0"]])
    );
}

#[test]
fn a_best_seller_leads_by_spend_however_few_bought_it() {
    let teas = String::from_iter((0..6).map(|user| format!("T{user},u{user},2026-01-05,Tea,10.00\n")));
    let lines = format!("order_id,uid,ds,product,gmv\n{teas}L1,u0,2026-01-06,Lamp,900.00\n");
    let shop = shop(&[("orders.csv", &lines)]);
    let listed = |sort: &str| rows(&shop.json(&format!("products --sort {sort}"))["products"], &["product"]);
    assert_eq!(listed("spend"), json!([["Lamp"], ["Tea"]]));
    assert_eq!(listed("index"), json!([["Tea"]]));
}

#[test]
fn products_leave_out_what_the_project_does() {
    let shop = shop(&[("orders.csv", LINES)]);
    let with_tea = || {
        rows(
            &shop.json("bought-with tea --least 1 --sort same-people")["products"],
            &["product", "same_people", "same_order", "next"],
        )
    };
    assert_eq!(with_tea(), json!([["Pot", 2, 1, 0], ["Cups", 1, 0, 1], ["Postage", 1, 1, 0]]));
    assert_eq!(shop.json("leave-out postage")["products_left_out"], 1);
    assert_eq!(with_tea(), json!([["Pot", 2, 1, 0], ["Cups", 1, 0, 1]]));
    let first = rows(
        &shop.json("first-products --least 1 --days 45")["products"],
        &["product", "customers", "repeat_buyers", "value"],
    );
    assert_eq!(
        first,
        json!([["Tea", 2, 2, "37.500000"], ["Cups", 1, 0, "0.000000"], ["Pot", 1, 1, "65.000000"]])
    );
    let more = rows(
        &shop.json("products --crowd \"uid = 'bob'\" --least 1")["products"],
        &["product", "index", "spend"],
    );
    assert_eq!(more, json!([["Pot", "150.00", "30"], ["Tea", "150.00", "10"]]));
    assert_eq!(shop.json("leave-out POSTAGE --undo")["products_left_out"], 0);
}

#[test]
fn the_sample_has_patterns_to_find_and_the_manuals_examples_run_on_it() {
    let shop = Shop::empty();
    let files = Vec::from_iter(
        crowdlens::sample::all_files().inspect(|(name, bytes)| shop.write(name, bytes)).map(|(name, _)| name),
    );
    shop.json(&format!("import {}", files.join(" ")));
    assert_eq!(
        rows(&shop.json("funnel")["steps"], &["step"]),
        json!([["view"], ["cart"], ["checkout"], ["purchase"]])
    );
    assert_eq!(shop.json("bought-with Phone --sort same-order")["products"][0]["product"], "Phone case");
    let formula = "COUNT(items.*) FILTER (WHERE product = 'Formula') > 0";
    let traits =
        shop.json(&format!("profile --crowd \"{formula}\" --field product"))["what_sets_them_apart"].clone();
    assert_eq!(traits[0]["value"], "Nappies");

    let rules = include_str!("../../docs/journeys.md")
        .split("```sql\n")
        .skip(1)
        .flat_map(|block| block.split("```").next().unwrap().lines());
    for rule in rules {
        assert!(shop.json(&format!("report --crowd \"{rule}\""))["users"].as_u64() > Some(0), "{rule}");
    }
    for command in "funnel ladder cohorts products bought-with first-products leave-out".split(' ') {
        let help = shop.text(&format!("{command} --help"));
        let example = help.lines().find_map(|line| line.trim().strip_prefix("crowdlens-cli ")).unwrap();
        assert!(shop.json(&example.replacen(" shop.crowdlens", "", 1)).is_object());
    }
}
