//! Everyday jobs, by the clicks that come to mind first.

use eframe::egui::{Key, Modifiers};

use crate::projects::{CUSTOMERS, ORDERS, open};

#[test]
fn ticks_on_two_columns_mean_the_same_row() {
    let known = "customer_id,shop_id,cust_type\nann,A,Fresh\nbob,A,Loyal\nbob,B,Fresh\ncat,A,Fresh\n\
                 eve,B,Fresh\neve,A,Lost\ndan,B,Lost\n";
    let mut window = open(&[("customers.csv", CUSTOMERS), ("known.csv", known)], &[]);
    window.clicks(&["Leeds", "shop_id", "A", "cust_type"]);
    assert_eq!(window.find("Fresh").value().unwrap(), "1");
    window.click("Fresh");
    assert_eq!(window.crowd_size(), 1);
    window.click("On any rows: 3 users");
    assert_eq!(window.crowd_size(), 3);
    window.click("On the same row: 1 user");
    assert_eq!(window.crowd_size(), 1);
}

#[test]
fn by_category_counts_the_rows_within_the_dates() {
    let mut window = open(&[("customers.csv", CUSTOMERS), ("orders.csv", ORDERS)], &[]);
    window.clicks(&["Female", "Dates: *", "Last 30 days", "By: *", "category", "Copy or save By"]);
    let copied = window.copied_by("Copy the figures");
    let lines = Vec::from_iter(copied.lines().skip(1).map(|line| Vec::from_iter(line.split('\t').take(3))));
    assert_eq!(lines, [["Food", "1", "70.00"], ["Books", "1", "60.00"]]);
}

#[test]
fn views_by_city_count_each_visitor_of_the_last_week_once() {
    let views = "uid,city,ymd\nann,Leeds,20260301\nann,York,20260312\nann,York,20260313\nbob,York,20260302\n\
                 bob,Leeds,20260315\ncat,York,20260314\n";
    let mut window = open(&[("page_views.csv", views)], &[]);
    window.clicks(&["Dates: *", "Last 7 days", "Copy or save By"]);
    let copied = window.copied_by("Copy the figures");
    let lines = Vec::from_iter(copied.lines().skip(1).map(|line| Vec::from_iter(line.split('\t').take(3))));
    assert_eq!(lines, [["York", "2", "3"], ["Leeds", "1", "1"]]);
    assert!(!window.shows("Repeat buyers"));
}

#[test]
fn ticks_on_two_tags_must_both_hold() {
    let tags = (0..40).map(|user| {
        let (gender, interest) = (["Male", "Female"][user % 2], ["games", "books", "food"][user % 3]);
        format!("u{user},gender,{gender}\nu{user},interest,{interest}\nu{user},age,{}\n", 20 + user)
    });
    let tags = "uid,tag_name,tag_val\n".to_owned() + &String::from_iter(tags);
    let mut window = open(&[("user_tags.csv", &tags)], &[]);
    window.clicks(&["Male", "games"]);
    assert_eq!(window.crowd_size(), 7);
    window.clicks(&["age", "21–30"]);
    assert_eq!(window.crowd_size(), 1);
}

#[test]
fn the_total_of_what_a_rule_asks_for_is_one_click_away() {
    let mut window = open(&[("customers.csv", CUSTOMERS), ("orders.csv", ORDERS)], &[]);
    window.click("+ Rule");
    window.type_in("Search rules", "food");
    window.click("category: Food");
    window.expect("Total gmv: 480.00");
    window.click("As in the rule");
    window.expect("Total gmv: 320.00");
    assert!(!window.shows("As in the rule"));
    window.clicks(&["Did: Bought", "Spent, in all…"]);
    window.type_in("Spent value", "50");
    assert_eq!(window.crowd_size(), 2);
}

#[test]
fn either_product_becomes_both() {
    let mut window = open(&[("customers.csv", CUSTOMERS), ("orders.csv", ORDERS)], &[]);
    window.pane = "Fields pane";
    window.clicks(&["category", "Food", "Books", "Each of them: 2 users"]);
    assert_eq!(window.crowd_size(), 2);
}

#[test]
fn enter_takes_the_rule_that_is_named_as_typed() {
    let mut window = open(&[("customers.csv", CUSTOMERS), ("orders.csv", ORDERS)], &[]);
    window.click("+ Rule");
    window.type_in("Search rules", "Bought");
    window.enter();
    window.expect("Did: Bought");
}

#[test]
fn enter_takes_the_value_that_is_spelled_as_typed() {
    let mut window = open(&[("customers.csv", CUSTOMERS)], &[]);
    window.press(Modifiers::COMMAND, Key::K);
    window.type_on("male");
    window.enter();
    assert_eq!(window.crowd_size(), 2);
}
