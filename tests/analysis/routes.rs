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
    window.expect("Those that the rule names (category is Food) come to 320.00.");
    window.click("Count only those");
    window.expect("Total gmv: 320.00");
    assert!(!window.shows("Count only those"));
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

#[test]
fn a_bar_that_was_taken_from_a_rule_follows_it() {
    let mut window = open(&[("customers.csv", CUSTOMERS), ("orders.csv", ORDERS)], &[]);
    window.set_crowd("COUNT(orders.*) FILTER (WHERE category = 'Food') > 0");
    window.click("Count only those");
    window.expect("Total gmv: 320.00");
    let mut put = |crowd: &str| {
        let rule = crowdlens::model::text::parse_rule(crowd, window.project().snapshot().catalog()).unwrap();
        window.send(crowdlens::ui::Command::change(|workspace| {
            workspace.work.sheet = crowdlens::ui::work::Sheet::of(rule)
        }));
        let lens = window.harness.state().workspace().unwrap().work.lens.clone();
        let snapshot = window.project().snapshot();
        let focus = lens.focus(snapshot.catalog());
        crowdlens::words::filter_label(&focus.filter, focus.table.unwrap())
    };
    assert_eq!(put("COUNT(orders.*) FILTER (WHERE category = 'Books') > 0"), "category is Books");
    assert_eq!(put("TRUE"), "all rows");
    assert_eq!(put("COUNT(orders.*) FILTER (WHERE category = 'Food') > 0"), "all rows");
}

#[test]
fn a_month_is_chosen_by_its_name() {
    let orders = "uid,date,gmv\nu1,2026-01-31,10\nu1,2026-02-01,20\nu2,2026-02-28,30\nu2,2026-03-01,40\n";
    let mut window = open(&[("orders.csv", orders)], &[]);
    window.clicks(&["Dates: *", "Month: *", "Feb 2026"]);
    window.expect("Total gmv: 50");
    window.expect("Dates: 1 – 28 Feb 2026");
}

#[test]
fn weekdays_hours_and_shares_read_as_such() {
    let orders = "uid,date,gmv,category\nu1,2026-03-02 09:30:00,10,Food\nu1,2026-03-03 14:00:00,30,Books\nu2,2026-03-09 09:05:00,5,Food\n";
    let mut window = open(&[("orders.csv", orders)], &[]);
    window.clicks(&["Activity", "Breakdown key 1: *", "weekday*"]);
    window.expect("Monday: 2 users");
    window.clicks(&["Breakdown key 1: *", "hour*"]);
    window.expect("9: 2 users");
    let share = "SUM(orders.gmv) FILTER (WHERE category = 'Food') / SUM(orders.gmv)";
    let share = crowdlens::model::text::parse_measure(share, window.project().snapshot().catalog()).unwrap();
    window.send(crowdlens::ui::Command::Measure(share));
    window.click("Overview");
    window.expect("Mean per user: 62.5%");
}

#[test]
fn a_groups_mean_is_of_its_buyers() {
    let customers = "uid,gender\nu1,Female\nu2,Female\nu3,Female\nu4,Male\n";
    let orders = "uid,date,gmv\nu1,2026-01-31,10\nu2,2026-02-01,20\nu4,2026-02-28,30\n";
    let mut window = open(&[("customers.csv", customers), ("orders.csv", orders)], &[]);
    window.clicks(&["By: *", "gender"]);
    window.expect("Female: 3 users; Share of the crowd 75.0%; Total 30; Mean of the 2 with a value 15.00");
}
