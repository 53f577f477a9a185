//! Clicking a mark gives the count that it displayed.

use eframe::egui::{Key, Modifiers};

use crate::projects::{Opened, sample};

const CROWD: &str = "age < 45 AND NOT channel = 'Store'";

/// The labels that start so and count users, each with its count: "Gold: 1,234 users; …".
fn marks(window: &Opened, start: &str) -> Vec<(String, u64)> {
    let count = |label: &str| {
        let (users, noun) = label.split(';').next()?.rsplit_once(": ")?.1.split_once(' ')?;
        users.replace(',', "").parse().ok().filter(|_| noun.starts_with("user"))
    };
    let labels = window.labels().into_iter().filter(|label| label.starts_with(start));
    labels.filter_map(|label| Some((label.clone(), count(&label)?))).collect()
}

/// Of each kind of mark, keeps the middle one and the last, and leaves out the last. `are_members` is false for marks that count
/// users outside the crowd too.
#[track_caller]
pub fn try_marks(window: &mut Opened, kinds: &[&str], are_members: bool) {
    let (crowd, size) = (window.crowd(), window.crowd_size());
    for kind in kinds {
        let mut found = marks(window, kind);
        found.retain(|(_, users)| *users > 0);
        assert!(!found.is_empty(), "no mark starts with {kind:?} among {:#?}", window.labels());
        let mut places = vec![found.len() / 2, found.len() - 1];
        places.dedup();
        for at in places {
            let (label, users) = &found[at];
            let choices = [("Keep only th*", *users), ("Leave out th*", size.wrapping_sub(*users))];
            for (choice, expected) in
                choices.into_iter().take(if are_members && at == found.len() - 1 { 2 } else { 1 })
            {
                // Stacked marks share their middle, so the click goes to the mark itself.
                window.find(label).scroll_to_me();
                window.harness.run_steps(3);
                window.find(label).click_accesskit();
                window.settle();
                window.find(choice).click();
                window.settle();
                assert_eq!(window.crowd_size(), expected, "{choice} on {label}");
                if window.crowd() != crowd {
                    window.press(Modifiers::COMMAND, Key::Z);
                }
                assert_eq!(window.crowd(), crowd);
            }
        }
    }
}

fn on_tab(tab: &str) -> Opened {
    let mut window = sample();
    window.set_crowd(CROWD);
    window.click(tab);
    window
}

#[test]
fn overview() {
    try_marks(&mut on_tab("Overview"), &["App", "3. ", "Buyers", "Repeat buyers", "Top 1", "Top 50%"], true);
}

#[test]
fn profile() {
    let mut window = on_tab("Profile");
    try_marks(&mut window, &["gender ", "age ", "joined ", "category "], true);
    window.clicks(&["Cross-table", "Columns: *", "province"]);
    try_marks(
        &mut window,
        &["gender Male: ", "gender Female, province", "gender (blank), ", "province "],
        true,
    );
}

#[test]
fn what_sets_them_apart() {
    let mut window = sample();
    window.set_crowd("province = 'Beijing'");
    window.click("Profile");
    // Once among the differences and once among the attributes; the crowd's own rule only there.
    assert_eq!((marks(&window, "city Beijing").len(), marks(&window, "province Beijing").len()), (2, 1));
    try_marks(&mut window, &["category Books"], true);
}

#[test]
fn trend() {
    let mut window = on_tab("Activity");
    window.clicks(&["Dates: *", "Last 90 days"]);
    try_marks(&mut window, &["Active", "Week of", "New in", "Returning in"], true);
}

#[test]
fn breakdown_and_retention() {
    let mut window = on_tab("Activity");
    window.clicks(&["Dates: *", "Last 90 days", "And by", "month"]);
    try_marks(&mut window, &["Food, "], true);
    window.click("Journeys");
    window.find("Copy or save Retention").scroll_to_me();
    window.settle();
    try_marks(&mut window, &["Began in"], true);
}

#[test]
fn rfm() {
    let mut window = on_tab("Value");
    try_marks(&mut window, &["R1 F", "R5 F", "Champions", "At risk", "No order"], true);
    window.clicks(&["Second score: *", "money"]);
    window.type_in("Spend cut point 1", "0");
    window.enter();
    try_marks(&mut window, &["R3 M", "Hibernating"], true);
}

#[test]
fn compare() {
    let mut window = on_tab("Compare");
    try_marks(&mut window, &["This crowd only", "This crowd and ", "All three", "Lately", "South"], false);
    window.clicks(&["Add a crowd", "South", "Crowd to follow: *", "Lately"]);
    try_marks(&mut window, &["All four", "Left", "Stayed", "Entered"], false);
}

#[test]
fn following_a_crowd_that_has_no_name_saves_it() {
    let mut window = sample();
    window.set_crowd("days_since(MAX(orders.order_date)) < 20");
    window.click("Compare");
    let (label, left) = marks(&window, "Left").remove(0);
    window.clicks(&[&label, "Keep only th*"]);
    assert!(left > 0 && window.crowd_size() == left);
    window.expect("Saved the crowd as “Followed crowd 1”");
}
