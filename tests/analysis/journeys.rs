//! The Journeys and Products tabs, and the cards for sequences.

use crowdlens::model::text::print_rule;
use eframe::egui::{Key, Modifiers};

use crate::marks::try_marks;
use crate::projects::{CUSTOMERS, ORDERS, Opened, open};

/// Ann buys what she put in her cart. Bob left his long ago, and Cat hers on the last day.
const EVENTS: &str = "\
customer_id,time,event,category
ann,2026-02-05 09:00:00,view,Books
ann,2026-02-05 09:10:00,cart,Books
ann,2026-02-05 09:20:00,purchase,Books
bob,2026-02-01 10:00:00,view,Food
bob,2026-02-01 10:30:00,cart,Books
cat,2026-03-15 08:00:00,view,Food
cat,2026-03-15 08:20:00,cart,Food
fay,2026-02-20 12:00:00,view,Food
";

fn shop(tab: &str) -> Opened {
    let mut window =
        open(&[("customers.csv", CUSTOMERS), ("orders.csv", ORDERS), ("events.csv", EVENTS)], &[]);
    window.click(tab);
    window
}

fn crowd_text(window: &Opened) -> String {
    print_rule(&window.crowd(), window.project().snapshot().catalog())
}

#[test]
fn the_funnel_opens_on_the_stages_of_buying_and_each_part_is_a_crowd() {
    let mut window = shop("Journeys");
    for shown in [
        "2. cart: 3 users",
        "20 minutes",
        "Still open after 2. cart: 1 user",
        "Dropped out after 2. cart: 1 user",
    ] {
        window.expect(shown);
    }
    try_marks(&mut window, &["2. cart", "Still open", "Dropped out"], true);
    window.clicks(&["Shared column: *", "with the same category"]);
    window.expect("2. cart: 2 users");
    window.clicks(&["Split: *", "gender"]);
    window.expect("gender Female, 2. cart: 2 users");
    try_marks(&mut window, &["gender "], true);
}

#[test]
fn the_ladder_and_the_cohorts_are_crowds() {
    let mut window = shop("Journeys");
    window.expect("Second order: 2 users");
    window.clicks(&["Ages: *", "over months"]);
    window.expect("Cohort Jan 2026, month 1: 3 users; Spend per customer 83.33");
    try_marks(&mut window, &["Second order", "Cohort "], true);
    window.clicks(&["Cohorts by: *", "gender"]);
    try_marks(&mut window, &["Cohort Male"], true);
    window.find("Copy or save Retention").scroll_to_me();
    window.settle();
    window.clicks(&["Cohorts: *", "by first month", "Retention as: *", "spend"]);
    window.expect("Began in Jan 2026, active in Feb 2026: 1 user; Spend 90");
}

#[test]
fn products_lead_to_crowds_and_can_be_left_out() {
    let mut window = shop("Products");
    window.clicks(&["Least size: *", "from 1 user up", "Product: *", "Books"]);
    try_marks(&mut window, &["Bought Food", "Also bought", "Bought it again", "Began with"], true);
    for (choice, card) in [
        ("Keep the 1 who have not yet bought it", "Did not buy"),
        ("Keep the 1 who had both in one order", "Bought in one order"),
    ] {
        window.clicks(&["Also bought Food*", choice]);
        assert_eq!(window.crowd_size(), 1);
        window.expect(card);
        window.press(Modifiers::COMMAND, Key::Z);
    }
    window.click("Keep the 1 who have not yet bought it (Also bought Food)");
    assert_eq!(window.crowd_size(), 1);
    window.press(Modifiers::COMMAND, Key::Z);
    window.clicks(&["Bought Food*", "Leave this product out of the tab"]);
    window.wait_for("leaving out Food");
    assert!(!window.shows("Bought Food"));
    window.press(Modifiers::COMMAND, Key::Z);
    window.wait_for("Bought Food");
}

#[test]
fn cards_say_then_and_not_since() {
    let mut window = shop("Overview");
    window.add_rule("+ Rule", "Did one thing, and not another since");
    assert_eq!(window.crowd_size(), 1);
    window.press(Modifiers::COMMAND, Key::Z);

    window.add_rule("+ Rule", "Did one thing, then another");
    assert_eq!(window.crowd_size(), 3);
    window.clicks(&["+ Step", "Step 3: *", "bought", "+ Step"]);
    let bought = "orders WHERE NOT is_return()";
    let steps = format!("events WHERE event = 'view', events WHERE event = 'cart', {bought}, LATER {bought}");
    assert_eq!((crowd_text(&window), window.crowd_size()), (format!("steps(7 DAYS, {steps}) >= 4"), 1));
}

#[test]
fn a_zone_is_asked_for_once() {
    let orders = "order_id,customer_id,created_at,gmv\n1,ann,2026-02-05 04:15:00 -0500,10\n";
    let mut window = open(&[("orders.csv", orders), ("events.csv", EVENTS)], &[]);
    window.set_crowd("steps(10 MINUTES, events WHERE event = 'cart', orders) = 2");
    window.clicks(&["Time zone: *", "UTC"]);
    window.wait_for("Export 1 user");
    assert!(!window.shows("which time zone?"));
}

#[test]
fn a_second_click_turns_the_order_of_products_round() {
    let mut window = shop("Products");
    let mut after_a_click = || {
        window.click("Sort by Spend");
        Vec::from_iter(window.labels().into_iter().filter(|label| label.contains("Share of the crowd")))
    };
    let (falling, rising) = (after_a_click(), after_a_click());
    assert!(falling.len() > 1);
    assert!(falling.iter().eq(rising.iter().rev()), "{falling:?} {rising:?}");
}

#[test]
fn a_step_finds_a_value_without_its_column() {
    let mut window = shop("Journeys");
    window.click("Only rows where…");
    window.type_in("Search", "boo");
    window.click("category: Books");
    window.expect("2. cart: 1 user");
}
