//! Shares, changes, labels, groups and bands by label alone, and the formula box.

use eframe::egui::{Key, Modifiers};

use crate::shop::{Shop, User, import};

fn spent(user: &User, passes: impl Fn(i32, &str) -> bool) -> u32 {
    user.orders.iter().filter(|(ago, category, _)| passes(*ago, category)).map(|(.., gmv)| gmv).sum()
}

#[test]
fn a_share_asks_for_its_rows_and_leaves_out_those_with_nothing() {
    let mut shop = Shop::open();
    shop.window.add_rule("+ Rule", "Share of…");
    shop.window.clicks(&["category", "3C"]);
    shop.expect_crowd(|user| spent(user, |_, category| category == "3C") * 10 > user.spend() * 3);
    shop.window.expect("share of gmv (on rows where category is 3C) is over 30%");
    shop.window.clicks(&["Share of gmv test: over", "at most"]);
    shop.window.type_in("Share of gmv value", "45");
    shop.expect_crowd(|user| {
        user.spend() > 0 && spent(user, |_, category| category == "3C") * 100 <= user.spend() * 45
    });
}

#[test]
fn the_period_before_follows_the_range_of_a_change() {
    let mut shop = Shop::open();
    shop.window.add_rule("+ Rule", "Change from the period before");
    shop.window.clicks(&["Dates: last 90 days", "Last 30 days"]);
    let before = |user: &User| spent(user, |ago, _| ago >= 30);
    shop.expect_crowd(|user| before(user) > 0 && spent(user, |ago, _| ago < 30) * 2 <= before(user));
    shop.window.add_rule("+ Rule", "Spent in orders");
    shop.window.type_on("500");
    shop.window.clicks(&[
        "Dates: all time",
        "Last 30 days",
        "Dates: last 30 days",
        "The 30 days before that",
    ]);
    shop.expect_crowd(|user| before(user) > 500 && spent(user, |ago, _| ago < 30) * 2 <= before(user));
}

#[test]
fn one_measure_is_set_against_a_percentage_of_another() {
    let mut shop = Shop::open();
    shop.window.add_rule("+ Rule", "One measure against another");
    shop.window.type_on("2000");
    shop.window.clicks(&["Measure: Sum of gmv", "age"]);
    shop.expect_crowd(|user| user.spend() >= 20 * user.age);
}

#[test]
fn rows_are_chosen_by_weekday_and_by_their_place_among_the_orders() {
    let mut shop = Shop::open();
    shop.window.add_rule("+ Rule", "Bought in orders");
    shop.window.clicks(&["+ where", "weekday of ds"]);
    // The last day is a Tuesday.
    shop.expect_crowd(|user| user.orders.iter().any(|(ago, ..)| [2, 3].contains(&(ago % 7))));
    shop.window.expect("weekday of ds is Saturday or Sunday");
    shop.window.clicks(&["weekday of ds values: Saturday", "Saturday"]);
    shop.expect_crowd(|user| user.orders.iter().any(|(ago, ..)| ago % 7 == 2));

    shop.window.set_crowd("TRUE");
    shop.window.add_rule("+ Rule", "Spend on the first order");
    shop.window.type_on("400");
    shop.expect_crowd(|user| {
        user.orders.iter().min_by_key(|(ago, ..)| -ago).is_some_and(|(.., gmv)| *gmv > 400)
    });
}

#[test]
fn a_label_gives_each_user_the_first_that_holds_and_becomes_a_field() {
    let mut shop = Shop::open();
    shop.window.set_crowd("SUM(orders.gmv) > 2000");
    shop.window.click("Save");
    shop.window.type_in("Name", "VIP");
    shop.window.enter();
    shop.window.set_crowd("TRUE");
    shop.window.click("+ Label…");
    shop.window.add_rule("Label 1: + Rule or saved crowd", "In crowd VIP");
    shop.window.click("+ Label");
    shop.window.type_in("Label 2", "Older");
    shop.window.add_rule("Label 2: + Rule or saved crowd", "age");
    shop.window.type_on("50");
    let is_older = |user: &User| user.spend() <= 2000 && user.age > 50;
    shop.window.expect(&format!("{} users", shop.count(is_older)));
    shop.window.type_in("Name", "Tier");
    shop.window.enter();
    shop.window.add_rule("+ Rule", "Tier");
    shop.window.click("Older");
    shop.expect_crowd(is_older);

    shop.window.pane = "";
    shop.window.send(crowdlens::ui::Command::Library(crowdlens::ui::LibraryTask::Edit(
        crowdlens::model::Item::Measure(shop.window.project().snapshot().library.measures[0].id),
    )));
    shop.window.clicks(&["Move up label 2", "Save"]);
    shop.expect_crowd(|user| user.age > 50);
}

#[test]
fn values_are_grouped_and_later_ones_are_pointed_out() {
    let mut shop = Shop::open();
    shop.window.clicks(&["city: Group these values…", "Beijing", "Shanghai", "New group of 2 values"]);
    shop.window.type_on("North");
    shop.window.click("Save");
    shop.window.add_rule("+ Rule", "city group");
    shop.window.click("North");
    let is_north = |user: &User| ["Beijing", "Shanghai"].contains(&user.city);
    shop.expect_crowd(is_north);
    assert!(!shop.window.shows("new value"));

    let file = shop.home.path().join("more.csv");
    std::fs::write(&file, "uid,city,age,email\nu000,Tianjin,30,u000@example.com\n").unwrap();
    import(&shop.home.path().join("Shop.crowdlens"), &file, &["--table", "people"]);
    shop.window.wait_for("1 new value in no group…");
    shop.window.clicks(&[
        "city group: 1 new value in no group…",
        "Tianjin (new)",
        "North: + The ticked",
        "Save",
    ]);
    shop.expect_crowd(|user| is_north(user) || user.uid == "u000");
    assert!(!shop.window.shows("new value"));
}

#[test]
fn bands_are_named_after_their_ranges_and_keep_their_order() {
    let mut shop = Shop::open();
    shop.window.pane = "Fields pane";
    shop.window.clicks(&["age", "age: Make bands…"]);
    shop.window.type_in("Start of band 2", "25");
    shop.window.clicks(&["Save", "age band"]);
    let labels = shop.window.labels();
    let place = |label: &str| {
        labels.iter().position(|own| own == label).unwrap_or_else(|| panic!("{label} in {labels:?}"))
    };
    assert_eq!(place("under 25") + 1, place("25–29"));
    shop.window.click("25–29");
    shop.expect_crowd(|user| (25..30).contains(&user.age));
}

#[test]
fn the_formula_box_completes_previews_and_keeps_a_mistake() {
    let mut shop = Shop::open();
    shop.window.add_rule("+ Rule", "A formula…");
    shop.window.type_on("SUM(gm");
    shop.window.press(Modifiers::NONE, Key::Tab);
    shop.window.type_on(") / aeg ");
    shop.window.expect("did you mean");
    shop.window.type_in("Name", "Per year");
    shop.window.enter();
    assert_eq!(shop.window.find("Formula").value().unwrap(), "SUM(orders.gmv) / aeg ");
    shop.window.type_in("Formula", "SUM(orders.gmv) / age ");
    shop.window.expect(&format!("{:.6}", f64::from(shop.users[0].spend()) / f64::from(shop.users[0].age)));
    shop.window.click("Save");
    shop.window.type_in("Per year value", "40");
    shop.expect_crowd(|user| user.spend() > 40 * user.age);
}
