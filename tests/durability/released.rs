//! A project of each released format version opens whole, with the answers that it gave then.
//!
//! Never make a fixture again. A new version adds its own, with its commands and their replies.

use std::path::Path;

use serde_json::Value;

use crate::program::{PROJECT, Shop};

/// Later builds may say more, and must say all that was said.
fn says_all(now: &Value, then: &Value) -> bool {
    match (now, then) {
        (Value::Object(now), Value::Object(then)) => {
            then.iter().all(|(key, then)| now.get(key).is_some_and(|now| says_all(now, then)))
        }
        (Value::Array(now), Value::Array(then)) => {
            now.len() == then.len() && now.iter().zip(then).all(|(now, then)| says_all(now, then))
        }
        _ => now == then,
    }
}

fn copy_of(version: i32) -> (Shop, String, String) {
    let fixture =
        Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/durability/fixtures/version-{version}"));
    let (shop, read) =
        (Shop::empty(), |extension| std::fs::read_to_string(fixture.with_extension(extension)).unwrap());
    std::fs::copy(fixture.with_extension("crowdlens"), shop.path(PROJECT)).unwrap();
    (shop, read("commands"), read("replies"))
}

#[test]
fn every_version_gives_the_same_answers() {
    for version in 1..=crowdlens::project::FORMAT_VERSION {
        let (shop, commands, replies) = copy_of(version);
        let now = shop.batch(&commands).unwrap();
        assert_eq!(now.len(), replies.lines().count());
        for ((command, now), then) in commands.lines().zip(now).zip(replies.lines()) {
            assert!(
                now["error"].is_null() && says_all(&now, &serde_json::from_str(then).unwrap()),
                "{command}: {now}"
            );
        }
    }
}

#[test]
fn an_old_file_is_upgraded_by_its_first_change_and_not_before() {
    let (shop, commands, _) = copy_of(1);
    let version = || {
        let db = rusqlite::Connection::open(shop.path(PROJECT)).unwrap();
        db.pragma_query_value(None, "user_version", |row| row.get::<_, i32>(0)).unwrap()
    };
    let reports = Vec::from_iter(commands.lines().filter(|line| line.starts_with("report"))).join("\n");
    let before = shop.batch(&reports).unwrap();
    assert_eq!(version(), 1);
    shop.json("save Later --crowd TRUE");
    assert_eq!((version(), shop.batch(&reports).unwrap()), (crowdlens::project::FORMAT_VERSION, before));
}

#[cfg(feature = "gui")]
#[test]
fn the_window_finds_its_crowd_in_version_1() {
    let (shop, ..) = copy_of(1);
    let project = crowdlens::project::Project::open(&shop.path(PROJECT)).unwrap();
    let workspace: crowdlens::ui::work::Workspace = project.workspace().unwrap().unwrap();
    let crowd =
        crowdlens::model::text::print_rule(&workspace.work.sheet.tree(), project.snapshot().catalog());
    assert!(crowd.contains("gender = 'Male'"), "{crowd}");
}
