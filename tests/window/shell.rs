//! Starting, opening, saving and closing.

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
