//! The source keeps to the order of folders in `docs/architecture.md`.

use std::path::Path;

#[test]
fn each_folder_imports_only_from_those_above_it() {
    let table = include_str!("../../docs/architecture.md").split("| `src/` |").nth(1).unwrap();
    let rows = table.lines().skip(2).map_while(|row| row.strip_prefix("| `")?.split('`').next());
    let (folders, source) = (Vec::from_iter(rows), Path::new(env!("CARGO_MANIFEST_DIR")).join("src"));
    for file in walkdir::WalkDir::new(&source).min_depth(2).into_iter().map(Result::unwrap) {
        let path = file.path().strip_prefix(&source).unwrap();
        let own = path.iter().next().unwrap().to_str().unwrap();
        if !file.file_type().is_file() || own == "bin" {
            continue;
        }
        let place = folders.iter().position(|folder| *folder == own);
        let allowed = &folders[..=place.unwrap_or_else(|| panic!("the table lacks {own}"))];
        let text = std::fs::read_to_string(file.path()).unwrap();
        let code = text.lines().filter(|line| !line.trim_start().starts_with("//"));
        for named in code.flat_map(|line| line.split("crate::").skip(1)) {
            let imported = named.split(|letter: char| !letter.is_alphabetic()).next().unwrap();
            let is_allowed = allowed.contains(&imported) && (own, imported) != ("ui", "cli");
            assert!(is_allowed, "{} imports crate::{named}", path.display());
        }
    }
}
