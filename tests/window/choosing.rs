//! The quicker ways to a rule: typing at once, searching, samples, past exports and list files.

use eframe::egui::{Key, Modifiers};

use crate::shop::{Shop, USERS, import};
use crate::support::Window;

#[test]
fn a_new_threshold_takes_what_is_typed_next_and_undo_still_works() {
    let mut shop = Shop::open();
    shop.window.add_rule("+ Rule", "Spent in orders");
    shop.window.type_on("900");
    shop.expect_crowd(|user| user.spend() > 900);
    shop.window.clicks(&["+ where", "gmv"]);
    shop.window.type_on("1000");
    shop.expect_crowd(|user| user.orders.iter().any(|order| order.2 > 1_000));
    shop.window.press(Modifiers::COMMAND, Key::Z);
    assert!(!shop.window.shows("gmv is over 1,000"), "{:?}", shop.window.labels());
    shop.window.press(Modifiers::COMMAND, Key::Y);
    shop.expect_crowd(|user| user.orders.iter().any(|order| order.2 > 1_000));
}

#[test]
fn a_value_is_found_in_the_last_of_many_fields() {
    let home = tempfile::tempdir().unwrap();
    let line = |uid: &str, cell: &dyn Fn(usize) -> String| {
        format!("{uid},{}\n", Vec::from_iter((0..260).map(cell)).join(","))
    };
    let text = line("uid", &|at| format!("answer{at}"))
        + &line("ann", &|_| "plain".to_owned())
        + &line("bob", &|at| if at == 259 { "Zanzibar" } else { "plain" }.to_owned());
    let (project, file) = (home.path().join("Wide.crowdlens"), home.path().join("people.csv"));
    std::fs::write(&file, text).unwrap();
    import(&project, &file, &["--kind", "users", "--uid", "uid"]);
    let mut window = Window { pane: "Fields pane", ..Window::open(home.path(), &[project]) };
    window.type_in("Search fields and values", "zanzi");
    window.click("Zanzibar");
    window.expect("Export 1 user…");
    window.type_in("Search fields and values", "plai");
    window.expect("More fields may hold that text");
}

#[test]
fn a_sample_has_its_size_and_changes_only_with_its_name() {
    let mut shop = Shop::open();
    shop.window.add_rule("+ Rule", "A random N");
    shop.window.type_on("40");
    shop.window.expect("Export 40 users…");
    let best = |window: &Window| window.labels().into_iter().find(|label| label.starts_with("Total gmv"));
    let first = best(&shop.window);
    shop.window.type_in("Name of the draw", "B");
    assert_ne!(best(&shop.window), first);
    shop.window.type_in("Name of the draw", "A");
    assert_eq!(best(&shop.window), first);

    shop.window.click("Remove rule 1");
    shop.window.add_rule("+ Rule", "A random N%");
    shop.window.type_on("30");
    let part = shop.window.crowd_size();
    shop.window.clicks(&["Membership: *", "Not in a random"]);
    assert!((80..160).contains(&part) && part + shop.window.crowd_size() == USERS as u64, "{part}");
}

#[test]
fn those_just_exported_can_be_left_out() {
    let mut shop = Shop::open();
    shop.window.clicks(&["Beijing", "Export *", "Export *", "Done"]);
    shop.window.set_crowd("age > 30");
    shop.window.add_rule("+ Exclusion", "Contacted lately");
    shop.expect_crowd(|user| user.age > 30 && user.city != "Beijing");
}

#[test]
fn a_list_is_loaded_from_a_file_and_named_after_it() {
    let mut shop = Shop::open();
    let file = shop.home.path().join("Complaints.csv");
    std::fs::write(&file, "uid,reason\nu003,late\nu010,broken\nstranger,late\n").unwrap();
    shop.window.click("+ List…");
    shop.window.type_in("Or a file with a column of them", file.to_str().unwrap());
    shop.window.enter();
    shop.window.expect("2 of 3 match: 2 users.");
    shop.window.clicks(&["Save the list", "Complaints (list)", "Keep only these"]);
    shop.expect_crowd(|user| ["u003", "u010"].contains(&&*user.uid));
}
