//! Sorting and scrolling the members, and looking one up.

use eframe::egui::{Key, Modifiers, vec2};

use crate::projects::{Opened, sample, tiny};

/// The number and uid of each row in view.
fn rows(window: &Opened) -> Vec<(u64, String)> {
    let row = |label: &String| {
        let mut cells = label.split(", ");
        let number = cells.next()?.replace(',', "").parse().ok()?;
        Some((number, cells.next()?.to_owned()))
    };
    window.labels().iter().filter_map(row).collect()
}

fn uids(window: &Opened) -> Vec<String> {
    rows(window).into_iter().map(|(_, uid)| uid).collect()
}

#[test]
fn sorting_turns_round_and_keeps_blanks_last() {
    let mut window = tiny();
    window.click("Members");
    assert_eq!(uids(&window), ["dan", "ann", "cat", "bob", "eve", "fay"]);
    window.click("Sort by Sum of gmv");
    assert_eq!(uids(&window), ["eve", "bob", "cat", "ann", "dan", "fay"]);
    window.click("Sort by uid");
    assert_eq!(uids(&window), ["ann", "bob", "cat", "dan", "eve", "fay"]);
}

#[test]
fn columns_are_added_and_removed() {
    let mut window = tiny();
    window.clicks(&["Members", "Columns", "Remove gender", "Add a column", "Sum of quantity"]);
    window.expect("2, ann, Leeds, 31, 120.00, 3, 6 Feb 2026, 8");
}

#[test]
fn scrolling_reaches_every_row() {
    let mut window = sample();
    window.clicks(&["Members", "Sort by uid"]);
    let is_in_step =
        |window: &Opened| rows(window).iter().all(|(number, uid)| *uid == format!("C{number:04}"));
    window.press(Modifiers::NONE, Key::End);
    assert!(is_in_step(&window) && rows(&window).last().unwrap().0 == 3_000);
    let bar = window.find("Scroll the members").rect();
    window.drag(bar.center_bottom() - vec2(0.0, 5.0), bar.center());
    assert!(is_in_step(&window) && (1_400..1_600).contains(&rows(&window)[0].0), "{:?}", rows(&window));
    let last = rows(&window).pop().unwrap();
    window.press(Modifiers::NONE, Key::PageDown);
    assert!(is_in_step(&window) && rows(&window)[..4].contains(&last));
    window.set_crowd("age > 0");
    assert_eq!(rows(&window)[0].0, 1);
}

#[test]
fn a_search_tells_why_a_user_is_not_in_the_crowd() {
    let mut window = tiny();
    window.set_crowd("city = 'Leeds' AND SUM(orders.gmv) > 100");
    window.click("Members");
    window.type_in("Search any uid", "BO");
    window.enter();
    for text in [
        "Not in this crowd",
        "Passes: city is Leeds",
        "Fails: spent over 100",
        "their value: 75.00",
        "A9, 15 Mar 2026, Books",
    ] {
        window.expect(text);
    }
    window.click("Keep only this user");
    assert_eq!(window.crowd_size(), 1);
    window.expect("In this crowd");
}

#[test]
fn a_member_can_be_left_out() {
    let mut window = tiny();
    window.clicks(&["Members", "1, dan*", "Leave out this user", "Back to the list"]);
    assert_eq!(uids(&window), ["ann", "cat", "bob", "eve", "fay"]);
}
