//! A disk that is full or read-only.

use std::fs::Permissions;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::os::unix::process::CommandExt;
use std::process::Command;

use crate::program::{PROJECT, Shop, refusal};
use crate::{PROGRAM, january, state};

/// Runs a line where no file may grow past `bytes`.
fn without_room(shop: &Shop, bytes: usize, line: &str) -> String {
    let script = format!("trap '' XFSZ; ulimit -f {}; exec \"$@\"", bytes / 512);
    let mut shell = Command::new("sh");
    refusal(
        &shell
            .args(["-c", &script, "sh", PROGRAM])
            .args(Shop::arguments(line))
            .current_dir(shop.path(""))
            .output()
            .unwrap(),
    )
}

fn files(shop: &Shop) -> usize {
    std::fs::read_dir(shop.path("")).unwrap().count()
}

#[test]
fn a_full_disk_leaves_the_project_as_it_was() {
    let shop = Shop::imported();
    shop.write("day.csv", january(1, 30_000));
    let (before, count) = (state(&shop), files(&shop));
    let message = without_room(&shop, shop.read(PROJECT).len() + 20_000, "import day.csv --table orders");
    assert!(message.contains(PROJECT) && message.contains("full"), "{message}");
    assert!(without_room(&shop, 20_000, "copy copy.crowdlens").contains("copy.crowdlens"));
    assert_eq!((state(&shop), files(&shop)), (before, count));
}

#[test]
fn a_full_disk_leaves_no_half_project_and_no_half_export() {
    let shop = Shop::empty();
    shop.write("day.csv", january(1, 30_000));
    assert!(without_room(&shop, 100_000, "import day.csv").contains("full"));
    assert_eq!(files(&shop), 3);
    shop.json("import day.csv");
    assert!(without_room(&shop, 200_000, "export -o out.csv").contains("out.csv"));
    assert_eq!(files(&shop), 4);
}

#[test]
fn a_read_only_folder_answers_and_refuses_changes() {
    let shop = Shop::imported();
    // Permissions do not bind root, and another user may not reach the program where it is.
    std::fs::hard_link(PROGRAM, shop.path("program"))
        .or_else(|_| std::fs::copy(PROGRAM, shop.path("program")).map(drop))
        .unwrap();
    let is_root = shop.path("").metadata().unwrap().uid() == 0;
    let run = |line| {
        let mut command = Command::new(shop.path("program"));
        if is_root {
            command.uid(65_534);
        }
        command.args(Shop::arguments(line)).current_dir(shop.path("")).output().unwrap()
    };
    let before = shop.read(PROJECT);
    std::fs::set_permissions(shop.path(PROJECT), Permissions::from_mode(0o666)).unwrap();
    std::fs::set_permissions(shop.path(""), Permissions::from_mode(0o555)).unwrap();
    let (report, save) = (run("report"), run("save A --crowd TRUE"));
    std::fs::set_permissions(shop.path(""), Permissions::from_mode(0o755)).unwrap();
    assert!(report.status.success());
    assert!(refusal(&save).contains("read-only"), "{}", refusal(&save));
    assert!(before == shop.read(PROJECT));
}
