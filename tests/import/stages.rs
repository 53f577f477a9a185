//! Each stage of the importer uses only earlier ones.

use std::path::Path;

const STAGES: [&str; 11] =
    ["cell", "terms", "names", "source", "read", "guess", "load", "shape", "clean", "merge", "run"];

#[test]
fn no_stage_uses_a_later_one() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src/import");
    for (at, stage) in STAGES.iter().enumerate() {
        for file in std::fs::read_dir(root.join(stage)).unwrap().map(|entry| entry.unwrap().path()) {
            let text = std::fs::read_to_string(&file).unwrap();
            for path in text.split("crate::import::").skip(1) {
                let list = path.strip_prefix('{').and_then(|rest| rest.split('}').next());
                for item in list.map_or(vec![path], |list| list.split(',').collect()) {
                    let used = item.trim().split(|c: char| !c.is_alphanumeric()).next().unwrap();
                    assert!(STAGES[..=at].contains(&used), "{} uses {used}", file.display());
                }
            }
        }
    }
}
