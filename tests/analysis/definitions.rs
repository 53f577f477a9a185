//! Definitions are handed from one window to another.

use eframe::egui::{Key, Modifiers};

use crate::projects::{CUSTOMERS, ORDERS, open, tiny};

#[test]
fn a_file_is_previewed_asks_for_a_missing_column_and_can_be_undone() {
    let mut first = tiny();
    let path = first.path("crowds.toml");
    first.clicks(&["Project*", "Save definitions…"]);
    first.type_in("Path to save to", path.to_str().unwrap());
    first.click("Save the file");
    first.expect("Saved 2 definitions");

    let customers = CUSTOMERS.replacen("gender", "sex", 1);
    let mut second =
        open(&[("customers.csv", &customers), ("orders.csv", ORDERS)], &[("Readers", "age > 50")]);
    let before = second.project().snapshot().library.crowds.clone();
    second.clicks(&["Project*", "Load definitions…"]);
    second.type_in("File of definitions", path.to_str().unwrap());
    second.clicks(&["Look inside", "Load"]);
    assert!(second.labels().iter().any(|label| label.eq_ignore_ascii_case("Will be replaced")));
    assert_eq!(second.project().snapshot().library.crowds, before);
    second.clicks(&["customers.gender: *", "sex", "Load"]);
    second.expect("Loaded: 1 added, 1 replaced");
    second.set_crowd("crowd('Women') AND crowd('Readers')");
    assert_eq!(second.crowd_size(), 2);
    (0..2).for_each(|_| second.press(Modifiers::COMMAND, Key::Z));
    assert_eq!(second.project().snapshot().library.crowds, before);
}
