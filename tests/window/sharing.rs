//! Two windows, or a window and a script, on one project.

use crowdlens::model::{Definition, Progress, Rule};
use crowdlens::project::Project;
use crowdlens::project::forgetting::Forget;

use crate::shop::Shop;
use crate::support::Window;

fn two_windows() -> (Shop, Window) {
    let shop = Shop::open();
    let other = Window::open(shop.home.path(), &[shop.window.project().path().to_owned()]);
    (shop, other)
}

fn saved_rules(window: &Window) -> Vec<Rule> {
    let snapshot = window.project().refresh().unwrap();
    let rules = snapshot.library.crowds.iter().filter_map(|saved| match &saved.definition {
        Definition::Rule(rule) => Some(rule.clone()),
        Definition::List(_) => None,
    });
    rules.collect()
}

#[test]
fn neither_windows_unsaved_crowd_is_lost() {
    let (mut shop, mut other) = two_windows();
    shop.window.set_crowd("city = 'Beijing' AND age > 30");
    other.click("Profile");
    other.expect("crowd is kept as “From another window 1”");
    other.set_crowd("city = 'Shanghai'");
    let (path, last) = (other.project().path().to_owned(), other.crowd());
    drop(other);

    shop.window = Window::open(shop.home.path(), &[path]);
    assert_eq!(shop.window.crowd(), last);
    shop.window.clicks(&["From another window 1", "Open"]);
    shop.expect_crowd(|user| user.city == "Beijing" && user.age > 30);
}

#[test]
fn taking_turns_keeps_only_the_latest_crowd_of_the_other_window() {
    let (mut shop, mut other) = two_windows();
    for age in [20, 30, 40] {
        shop.window.set_crowd(&format!("age > {age}"));
        other.set_crowd(&format!("age < {age}"));
        assert_eq!(saved_rules(&other), [shop.window.crowd()]);
    }
}

#[test]
fn a_kept_crowd_stays_once_it_is_used_and_a_saved_one_is_not_kept_again() {
    let (mut shop, mut other) = two_windows();
    shop.window.set_crowd("age > 20");
    let first = shop.window.crowd();
    other.set_crowd("age < 50");
    other.clicks(&["From another window 1", "Keep only these", "Save"]);
    other.type_in("Name", "Both");
    other.enter();
    other.set_crowd("age < 50 AND crowd('From another window 1')");
    shop.window.set_crowd("age > 60");
    assert_eq!(saved_rules(&other), [first, other.crowd()]);
}

#[test]
fn a_user_whom_a_script_forgot_is_not_saved_again_by_the_window() {
    let mut shop = Shop::open();
    shop.window.set_crowd("uid IN ('u007', 'u008', 'u009')");
    let script = Project::open(shop.window.project().path()).unwrap();
    script.forget(&Forget::Uids(vec!["u007".to_owned()]), &Progress::default()).unwrap();
    shop.window.click("Profile");
    shop.window.expect("Some users have been forgotten");
    shop.expect_crowd(|user| ["u008", "u009"].contains(&&*user.uid));
    let stored = script.workspace::<serde_json::Value>().unwrap().unwrap().to_string();
    assert!(stored.contains("u008") && !stored.contains("u007"), "{stored}");
    assert_eq!(saved_rules(&shop.window), []);
}

#[test]
fn forgetting_someone_else_leaves_each_window_its_crowd() {
    let (mut shop, mut other) = two_windows();
    other.set_crowd("age < 30");
    other.project().forget(&Forget::Uids(vec!["u007".to_owned()]), &Progress::default()).unwrap();
    shop.window.set_crowd("city = 'Beijing'");
    shop.expect_crowd(|user| user.city == "Beijing" && user.uid != "u007");
    assert_eq!(saved_rules(&shop.window), [other.crowd()]);
}
