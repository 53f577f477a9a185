//! Saved crowds and named measures.

use crate::shop::Shop;

fn save_as(shop: &mut Shop, crowd: &str, name: &str) {
    shop.window.set_crowd(crowd);
    shop.window.click("Save");
    shop.window.type_in("Name", name);
    shop.window.enter();
}

#[test]
fn a_saved_crowd_survives_renaming_and_its_deletion_is_shown_and_undone() {
    let mut shop = Shop::open();
    save_as(&mut shop, "age > 40", "Older");
    save_as(&mut shop, "crowd('Older') AND city = 'Beijing'", "Older in Beijing");
    shop.window.clicks(&["Older", "Name and notes…"]);
    shop.window.type_in("Name", "Over forty");
    shop.window.enter();
    shop.window.expect("Saved crowd: Over forty");
    shop.expect_crowd(|user| user.age > 40 && user.city == "Beijing");

    shop.window.clicks(&["Over forty", "Delete…"]);
    shop.window.expect("It is used by “Older in Beijing”");
    shop.window.click("Delete");
    shop.window.expect("has been deleted");
    shop.window.find("Export…");
    shop.window.click("Undo");
    shop.expect_crowd(|user| user.age > 40 && user.city == "Beijing");
}

#[test]
fn a_crowd_cannot_be_made_from_itself() {
    let mut shop = Shop::open();
    save_as(&mut shop, "age > 40", "Older");
    let before = shop.window.project().snapshot().library.clone();
    shop.window.clicks(&["Older", "Keep only these", "Save"]);
    shop.window.expect("\"Older\" cannot be made from itself");
    assert_eq!(shop.window.project().snapshot().library, before);
}

#[test]
fn a_frozen_list_stays_while_a_crowd_can_be_read_as_of_another_date() {
    let mut shop = Shop::open();
    save_as(&mut shop, "SUM(orders.gmv) > 1000", "Big");
    shop.window.clicks(&["Crowd menu", "Freeze as a list…"]);
    shop.window.type_in("Name", "Big in June");
    shop.window.enter();
    shop.window.set_crowd("list('Big in June') AND NOT crowd('Big')");
    shop.window.clicks(&["as of…", "10 Jun 2026"]);
    let earlier = |orders: &[(i32, &str, u32)]| {
        orders.iter().filter(|order| order.0 >= 20).map(|order| order.2).sum::<u32>()
    };
    shop.expect_crowd(|user| user.spend() > 1_000 && earlier(&user.orders) <= 1_000);
}

#[test]
fn a_named_measure_can_be_picked_for_a_rule() {
    let mut shop = Shop::open();
    shop.window.clicks(&["Dates: all time", "Last 30 days", "Measure: Sum of gmv", "Name this measure…"]);
    shop.window.type_in("Name", "Spend, 30 days");
    shop.window.enter();
    shop.window.clicks(&["+ Rule", "Spend, 30 days"]);
    shop.expect_crowd(|user| user.orders.iter().any(|order| order.0 < 30));
}
