//! Nothing that was built is lost, and anything can be found by its name.

use eframe::egui::{Key, Modifiers};

use crate::shop::Shop;

fn find(shop: &mut Shop, words: &str) {
    shop.window.press(Modifiers::COMMAND, Key::K);
    shop.window.type_on(words);
}

#[test]
fn an_unsaved_crowd_waits_as_a_draft_with_its_own_dates() {
    let mut shop = Shop::open();
    shop.window.clicks(&["Beijing", "Dates: all time", "Last 30 days", "Crowd: *", "New crowd"]);
    assert!(shop.window.crowd().is_true() && shop.window.shows("Dates: all time"));
    shop.window.clicks(&["Shanghai", "Crowd: *", "City is Beijing"]);
    shop.expect_crowd(|user| user.city == "Beijing");
    shop.window.expect("Dates: last 30 days");
    shop.window.clicks(&["Crowd: *", "City is Shanghai"]);
    shop.expect_crowd(|user| user.city == "Shanghai");
}

#[test]
fn the_command_box_ticks_values_adds_rules_and_does_things() {
    let mut shop = Shop::open();
    find(&mut shop, "shangh");
    shop.window.enter();
    shop.expect_crowd(|user| user.city == "Shanghai");
    find(&mut shop, "bought");
    shop.window.click("Bought in orders");
    shop.expect_crowd(|user| user.city == "Shanghai" && !user.orders.is_empty());
    find(&mut shop, "lapsed");
    shop.window.expect("Days since");
    shop.window.escape();
    find(&mut shop, "about");
    shop.window.enter();
    shop.window.expect(env!("CARGO_PKG_VERSION"));
}

#[test]
fn a_value_that_is_part_of_an_actions_name_is_ticked() {
    let mut shop = Shop::open();
    find(&mut shop, "fresh");
    shop.window.enter();
    shop.expect_crowd(|user| user.known_at.iter().any(|(_, kind)| *kind == "Fresh"));
}

#[test]
fn the_manual_is_built_in() {
    let mut shop = Shop::open();
    shop.window.press(Modifiers::NONE, Key::F1);
    shop.window.click("Crowd text");
    shop.window.expect("days_since");
}

#[test]
fn enter_confirms_an_export() {
    let mut shop = Shop::open();
    shop.window.clicks(&["Beijing", "Export *"]);
    shop.window.enter();
    shop.window.expect(&format!("Exported {} users.", shop.count(|user| user.city == "Beijing")));
}
