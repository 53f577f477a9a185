//! Starting, opening, saving and closing.

use crowdlens::model::Rule;
use crowdlens::project::Project;

use crate::shop::{Shop, import};
use crate::support::Window;

#[test]
fn a_file_that_is_no_project_is_named_and_left_alone() {
    let home = tempfile::tempdir().unwrap();
    let path = home.path().join("notes.crowdlens");
    std::fs::write(&path, "only some notes, and certainly not a project").unwrap();
    let mut window = Window::open(home.path(), &[]);
    window.click("Open a project…");
    window.expect("This system has no file dialog");
    window.type_in("Path of the project", path.to_str().unwrap());
    window.click("Open");
    window.expect("notes.crowdlens is not a Crowdlens project");
    assert_eq!(std::fs::read_to_string(&path).unwrap(), "only some notes, and certainly not a project");
}

#[test]
fn the_sample_opens_and_its_work_is_there_on_reopening() {
    let home = tempfile::tempdir().unwrap();
    let mut window = Window::open(home.path(), &[]);
    window.clicks(&["Try the sample", "Male"]);
    window.expect("Total gmv: ");
    let crowd = window.crowd();
    assert!(!crowd.is_true());
    drop(window);
    let mut window = Window::open(home.path(), &[]);
    window.click("Sample shop");
    assert_eq!(window.crowd(), crowd);
}

#[test]
fn what_another_program_saves_appears_by_itself_and_survives_undo() {
    let mut shop = Shop::open();
    shop.window.clicks(&["Beijing", "Save"]);
    shop.window.type_in("Name", "Mine");
    shop.window.enter();
    let (path, file) = (shop.window.project().path().to_owned(), shop.home.path().join("more.csv"));
    std::fs::write(&file, "uid,city,age,email\nnewcomer,Beijing,33,new@example.com\n").unwrap();
    import(&path, &file, &["--table", "people"]);
    Project::open(&path).unwrap().save_crowd("Theirs", &Rule::TRUE).unwrap();
    shop.window.wait_for("Theirs");
    shop.window.expect(&format!("Export {} users…", shop.count(|user| user.city == "Beijing") + 1));
    shop.window.click("Undo");
    assert!(
        shop.window.shows("Theirs") && shop.window.project().snapshot().library.crowd_named("Mine").is_none()
    );
}

#[test]
fn a_copy_holds_the_work_and_replaces_no_file() {
    let mut shop = Shop::open();
    shop.window.clicks(&["Beijing", "Project: Shop", "Save a copy…"]);
    shop.window.type_in("Path to save to", shop.home.path().join("Shop").to_str().unwrap());
    shop.window.enter();
    shop.window.expect("there is already a file of that name");
    shop.window.type_in("Path to save to", shop.home.path().join("Backup").to_str().unwrap());
    shop.window.enter();
    let copy = Window::open(shop.home.path(), &[shop.home.path().join("Backup.crowdlens")]);
    assert_eq!(copy.crowd(), shop.window.crowd());
}

/// SQLite refuses to write to a file that has been moved from under it, whoever runs the test.
#[cfg(unix)]
#[test]
fn a_failed_autosave_is_shown_and_the_work_can_be_saved_elsewhere() {
    let mut shop = Shop::open();
    std::fs::rename(shop.window.project().path(), shop.home.path().join("moved")).unwrap();
    shop.window.click("Beijing");
    shop.window.expect("Your work could not be saved");
    shop.window.clicks(&["Save elsewhere…", "Save there", "Shanghai"]);
    assert!(!shop.window.shows("could not be saved"));
    shop.window = Window::open(shop.home.path(), &[shop.home.path().join("Shop copy.crowdlens")]);
    shop.expect_crowd(|user| ["Beijing", "Shanghai"].contains(&user.city));
}

#[test]
fn an_idle_window_asks_for_no_repaint() {
    let mut shop = Shop::open();
    shop.window.set_crowd("city = 'Beijing' AND SUM(orders.gmv) > 100");
    shop.window.harness.run_steps(40);
    assert!(
        !shop.window.harness.ctx.has_requested_repaint(),
        "{:?}",
        shop.window.harness.ctx.repaint_causes()
    );
}
