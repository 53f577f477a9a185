//! The manual's recipes, click by click.

use eframe::egui::{Key, Modifiers};

use crate::support::Window;

#[test]
fn each_gives_the_users_that_it_says() {
    let home = tempfile::tempdir().unwrap();
    let mut window = Window::open(home.path(), &[]);
    window.clicks(&["Try the sample", "Lapsed big spenders*", "Export 106 users…"]);
    window.click("Segments, groups, hold-out and more…");
    window.type_in("Hold-out", "10");
    window.enter();
    window.expect("held out for comparison");
    window.clicks(&["Cancel", "Export 106 users…", "Save it, to run again", "Each run: *"]);
    window.clicks(&["only who is new since the last run", "Export 106 users"]);
    window.expect("Exported 106 users.");
    window.click("Done");

    window.press(Modifiers::COMMAND, Key::N);
    window.add_rule("+ Rule", "Did one thing, and not another since");
    assert_eq!(window.crowd_size(), 157);

    window.press(Modifiers::COMMAND, Key::N);
    window.clicks(&["Products", "Product: *"]);
    window.type_on("Phone");
    window.enter();
    window.clicks(&["Also bought Phone case*", "Keep the 288 who have not yet bought it"]);
    assert_eq!(window.crowd_size(), 288);

    window.clicks(&["Exports", "Run all"]);
    window.wait_for("(2).csv");
}
