//! Crowds built by label alone, against plain filters over the same rows.

use eframe::egui::{Key, Modifiers, vec2};

use crate::shop::{STEPS, Shop, User};

fn did(user: &User, week: Option<u32>, step: &str) -> bool {
    user.course.iter().any(|(when, what)| *what == step && week.is_none_or(|week| week == *when))
}

#[test]
fn conditions_on_one_card_hold_on_the_same_row() {
    let mut shop = Shop::open();
    shop.window.click("Beijing");
    shop.window.add_rule("+ Rule", "Listed in known_at");
    shop.window.clicks(&["+ where", "shop", "A"]);
    shop.window.escape();
    shop.window.clicks(&["Only rows where…", "type", "Fresh"]);
    shop.expect_crowd(|user| user.city == "Beijing" && user.known_at.contains(&("A", "Fresh")));
}

#[test]
fn visiting_without_buying_is_not_the_same_as_not_visiting() {
    let mut shop = Shop::open();
    shop.window.click("Beijing");
    shop.window.add_rule("+ Rule", "Bought in visits");
    shop.window.clicks(&["Did: Bought", "Came, and spent nothing"]);
    shop.window.clicks(&["Dates: all time", "Last 7 days", "+ where", "shop", "A"]);
    let paid = |user: &User| {
        Vec::from_iter(
            user.visits.iter().filter(|(ago, shop, _)| *ago < 7 && *shop == "A").map(|visit| visit.2),
        )
    };
    shop.expect_crowd(|user| user.city == "Beijing" && paid(user).iter().max() == Some(&0));
    shop.window.clicks(&["Did: Came, and spent nothing", "Not listed in"]);
    shop.expect_crowd(|user| user.city == "Beijing" && paid(user).is_empty());
    shop.window.clicks(&["Did: Not listed in", "A number of times…"]);
    shop.expect_crowd(|user| user.city == "Beijing" && paid(user).len() >= 2);
}

#[test]
fn watched_week_one_but_did_not_hand_it_in() {
    let mut shop = Shop::open();
    for (rule, step) in [("Listed in course", "watched"), ("Not listed in course", "handed in")] {
        shop.window.add_rule("+ Rule", rule);
        shop.window.clicks(&["+ where", "week", "week 1"]);
        shop.window.escape();
        shop.window.clicks(&["Only rows where…", "step", step]);
        shop.window.escape();
    }
    shop.expect_crowd(|user| did(user, Some(1), "watched") && !did(user, Some(1), "handed in"));
}

#[test]
fn all_any_or_none_of_four_things() {
    let mut shop = Shop::open();
    for step in &STEPS[..4] {
        shop.window.add_rule("+ Rule", "In course, by step…");
        shop.window.click(step);
        shop.window.escape();
    }
    let done = |user: &User| STEPS[..4].iter().filter(|step| did(user, None, step)).count();
    shop.expect_crowd(|user| done(user) == 4);
    shop.window.clicks(&["Match: all", "any"]);
    shop.expect_crowd(|user| done(user) > 0);
    shop.window.clicks(&["Match: any", "none"]);
    shop.expect_crowd(|user| done(user) == 0);
    shop.window.clicks(&["Remove rule 4", "Remove rule 3", "Match: none", "exactly one"]);
    shop.expect_crowd(|user| did(user, None, STEPS[0]) != did(user, None, STEPS[1]));
}

#[test]
fn big_recent_spenders_less_a_list() {
    let mut shop = Shop::open();
    let is_listed = |user: &User| user.age.is_multiple_of(3);
    let addresses =
        shop.users.iter().filter(|user| is_listed(user)).map(|user| format!("{}@Example.com\n", user.uid));
    let pasted = String::from_iter(addresses) + "stranger@example.com";
    shop.window.click("+ List…");
    shop.window.type_in("Name", "Unsubscribed");
    shop.window.type_in("Paste uids or e-mail addresses, one a line", &pasted);
    shop.window.expect("Match on: email");
    shop.window.expect("match when they arrive: stranger@example.com.");
    shop.window.click("Save the list");

    shop.window.add_rule("+ Rule", "Spent in orders");
    shop.window.clicks(&["Dates: all time", "Last 30 days", "+ where", "category", "3C"]);
    shop.window.type_in("Spent value", "1,000");
    shop.window.add_rule("+ Exclusion", "In list Unsubscribed");
    let spent = |user: &User| {
        user.orders
            .iter()
            .filter(|(ago, category, _)| *ago < 30 && *category == "3C")
            .map(|order| order.2)
            .sum::<u32>()
    };
    shop.expect_crowd(|user| spent(user) > 1_000 && !is_listed(user));
    shop.window.expect(&format!("{} left", shop.count(|user| spent(user) > 1_000)));
    shop.window.expect(&format!("removes {}", shop.count(|user| spent(user) > 1_000 && is_listed(user))));
    shop.window.expect("from 1 to 30 Jun 2026");
    shop.window.click("Count only those");
    let total =
        shop.users.iter().filter(|user| spent(user) > 1_000 && !is_listed(user)).map(spent).sum::<u32>();
    shop.window.expect(&format!("Total gmv: {}.00", crowdlens::ui::format::count(total.into())));
}

#[test]
fn ticks_make_one_rule_and_counts_ignore_their_own_field() {
    let mut shop = Shop::open();
    shop.window.clicks(&["深圳", "(blank)"]);
    shop.expect_crowd(|user| ["深圳", ""].contains(&user.city));
    assert_eq!(
        shop.window.find("Beijing").value(),
        Some(shop.count(|user| user.city == "Beijing").to_string())
    );
    shop.window.clicks(&["(blank)", "age", "21–30", "31–40"]);
    shop.expect_crowd(|user| user.city == "深圳" && (21..=40).contains(&user.age));
    let in_beijing = shop.count(|user| user.city == "Beijing" && (21..=40).contains(&user.age));
    assert_eq!(shop.window.find("Beijing").value(), Some(in_beijing.to_string()));
}

#[test]
fn a_drag_of_the_slider_is_one_step_to_undo() {
    let mut shop = Shop::open();
    shop.window.set_crowd("SUM(orders.gmv) > 500");
    let (before, handle) = (shop.window.crowd(), shop.window.find("Threshold").rect().center());
    shop.window.drag(handle, handle + vec2(90.0, 0.0));
    let threshold: u32 = shop.window.find("Spent value").value().unwrap().replace(',', "").parse().unwrap();
    assert!(threshold > 500);
    shop.expect_crowd(|user| user.spend() > threshold);
    let after = shop.window.crowd();
    shop.window.press(Modifiers::COMMAND, Key::Z);
    assert_eq!(shop.window.crowd(), before);
    shop.window.click("Redo");
    assert_eq!(shop.window.crowd(), after);
    shop.window.find("Threshold").focus();
    shop.window.settle();
    shop.window.press(Modifiers::NONE, Key::ArrowLeft);
    assert_ne!(shop.window.crowd(), after);
}

#[test]
fn cards_are_dragged_switched_off_and_blamed() {
    let mut shop = Shop::open();
    shop.window.set_crowd("city = 'Beijing' AND age > 200 AND age > 30");
    shop.window.expect("Nobody is left after this rule.");
    shop.window.click("Switch off rule 2");
    shop.expect_crowd(|user| user.city == "Beijing" && user.age > 30);
    let (from, to) =
        (shop.window.find("Drag rule 1").rect().center(), shop.window.find("+ Exclusion").rect().center());
    shop.window.drag(from, to);
    shop.expect_crowd(|user| user.city != "Beijing" && user.age > 30);
}

#[test]
fn fit_to_a_size_and_top_lists() {
    let mut shop = Shop::open();
    let mut spends = Vec::from_iter(shop.users.iter().map(User::spend));
    spends.sort_by(|a, b| b.cmp(a));
    shop.window.set_crowd("SUM(orders.gmv) > 5");
    shop.window.click("Fit to a size…");
    shop.window.type_in("Wanted users", "25");
    shop.window.click("Use this threshold");
    shop.expect_crowd(|user| user.spend() >= spends[24]);
    shop.window.click("Remove rule 1");
    shop.window.click("+ Rule");
    shop.window.type_in("Search rules", "top n%");
    shop.window.enter();
    let tenth = shop.count(|user| !user.orders.is_empty()).div_ceil(10);
    shop.expect_crowd(|user| user.spend() >= spends[tenth - 1]);
}

#[test]
fn values_are_pasted_or_matched_by_their_text() {
    let mut shop = Shop::open();
    shop.window.add_rule("+ Rule", "uid");
    shop.window.click("Paste many values…");
    shop.window.type_in("One value a line", "u001\nu007\n u399 \n");
    shop.window.click("Add 3 values");
    shop.expect_crowd(|user| ["u001", "u007", "u399"].contains(&&*user.uid));
    shop.window.clicks(&["uid test: is any of", "starts with"]);
    shop.window.type_in("uid text", "u02");
    shop.expect_crowd(|user| user.uid.starts_with("u02"));
}

#[test]
fn text_and_cards_agree_and_drawing_changes_nothing() {
    let mut shop = Shop::open();
    shop.window.click("Text");
    for text in [
        "NOT (city IS NULL OR email LIKE '%7@example.com') OR uid IN ('u001', 'u002')",
        "age BETWEEN 25 AND 34 XOR days_since(MAX(orders.ds)) > 9 XOR LATEST(orders.category) <> '3C'",
        "SUM(orders.gmv) FILTER (WHERE (category = '3C' OR gmv < 9) AND in_period(ds, 'month', -1)) > 0",
        "top(50, SUM(orders.gmv), city = 'Beijing') AND NOT COUNT(visits.*) > 0 AND email LIKE 'u_1%m'",
    ] {
        shop.window.type_in("Crowd text", text);
        let (project, shown) = (shop.window.project(), shop.window.crowd());
        let typed = crowdlens::model::text::parse_rule(text, project.snapshot().catalog()).unwrap();
        assert_eq!(shown, typed, "{text}");
    }
    shop.window.type_in("Crowd text", "citty = 'Beijing'");
    shop.window.expect("did you mean");
    shop.window.type_in("Crowd text", "age > 30");
    shop.window.click("Beijing");
    assert_eq!(shop.window.find("Crowd text").value().unwrap(), "age > 30 AND city = 'Beijing'");
}

#[test]
fn groups_nested_to_the_limit_are_drawn_and_counted() {
    let mut shop = Shop::open();
    let nest = |inner, depth: u32| {
        format!("age > {} {} ({inner})", 20 + depth % 2 * 40, ["AND", "OR"][depth as usize % 2])
    };
    shop.window.set_crowd(&(0..60).fold("city = 'Beijing'".to_owned(), nest));
    shop.expect_crowd(|user| user.age > 60 || user.age > 20 && user.city == "Beijing");
    let before = shop.window.crowd();
    shop.window.click("Change…");
    shop.window.type_in("age value", "33");
    assert_ne!(shop.window.crowd(), before);
}

#[test]
fn a_rule_on_a_removed_column_is_an_error_on_its_card() {
    let mut shop = Shop::open();
    shop.window.set_crowd("age > 30 AND city = 'Beijing'");
    shop.window.send(crowdlens::ui::Command::edit(|draft| {
        draft.manifest.tables[0].columns.retain(|column| column.name != "age");
        Ok(Vec::new())
    }));
    shop.window.expect("no longer in the project");
    shop.window.find("Export…");
    shop.window.click("Remove rule 1");
    shop.expect_crowd(|user| user.city == "Beijing");
}

#[test]
fn a_rule_is_added_by_keyboard_alone() {
    let mut shop = Shop::open();
    shop.window.press(Modifiers::COMMAND, Key::F);
    for _ in 0..20 {
        if !shop.window.find("Beijing").is_focused() {
            shop.window.harness.key_press(Key::Tab);
            shop.window.harness.run_steps(2);
        }
    }
    shop.window.press(Modifiers::NONE, Key::Space);
    shop.expect_crowd(|user| user.city == "Beijing");
    shop.window.find("city test: is").focus();
    shop.window.settle();
    for key in [Key::Space, Key::Tab, Key::Tab, Key::Enter] {
        shop.window.press(Modifiers::NONE, key);
    }
    shop.expect_crowd(|user| user.city != "Beijing");
    assert!(shop.window.find("city test: is not").is_focused());
}
