//! The source keeps to the order of folders in `docs/architecture.md`, and its files import one way.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

/// What `cli` and `ui` may name besides themselves.
const OPEN_TO_FRONT_ENDS: [&str; 6] = ["model", "sample", "analysis", "words", "board", "project"];
const ITEM_KEYWORDS: [&str; 7] = ["struct", "enum", "type", "trait", "fn", "const", "static"];

type Module = Vec<String>;

/// Each module's lines of code, less its tests.
fn modules() -> BTreeMap<Module, Vec<String>> {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let files = walkdir::WalkDir::new(&source).min_depth(2).into_iter().map(Result::unwrap);
    let module = |file: walkdir::DirEntry| {
        let path = file.path().strip_prefix(&source).unwrap().with_extension("");
        let names = path.iter().map(|name| name.to_str().unwrap().to_owned()).filter(|name| name != "mod");
        let text = std::fs::read_to_string(file.path()).unwrap();
        let code = text
            .lines()
            .take_while(|line| *line != "#[cfg(test)]")
            .map(|line| line.split("//").next().unwrap());
        (names.collect(), code.map(str::to_owned).collect())
    };
    let code = files.filter(|file| file.path().extension().is_some_and(|ending| ending == "rs"));
    code.map(module).filter(|(module, _): &(Module, _)| module[0] != "bin").collect()
}

/// Every path with `::` in it, with braces multiplied out. What is only exported again is left out.
fn paths(lines: &[String]) -> Vec<Module> {
    let code = lines.join("\n");
    let statements = code
        .split_inclusive(';')
        .filter(|statement| !statement.contains("pub use ") && !statement.contains(") use "));
    let (mut paths, mut open, mut path) = (Vec::new(), Vec::new(), String::new());
    for letter in statements.flat_map(str::chars) {
        match letter {
            _ if letter.is_alphanumeric() || "_:".contains(letter) => path.push(letter),
            '{' if path.ends_with("::") => open.push(path.clone()),
            _ => {
                paths.extend(
                    (path.contains("::") && !path.ends_with("::"))
                        .then(|| path.split("::").map(str::to_owned).collect()),
                );
                open.pop_if(|_| letter == '}');
                path = open.last().cloned().unwrap_or_default();
            }
        }
    }
    paths
}

fn defined_on(line: &str) -> Option<&str> {
    let mut words = line.split(|letter: char| !letter.is_alphanumeric() && letter != '_').take(5);
    words.find(|word| ITEM_KEYWORDS.contains(word)).filter(|_| !line.starts_with(' '))?;
    words.find(|word| *word != "fn")
}

/// For each module, those that define what it names.
fn imports() -> BTreeMap<Module, BTreeSet<Module>> {
    let modules = modules();
    let mut homes: BTreeMap<&str, Vec<&Module>> = BTreeMap::new();
    for (module, lines) in &modules {
        lines
            .iter()
            .filter_map(|line| defined_on(line))
            .for_each(|name| homes.entry(name).or_default().push(module));
    }
    let home = |own: &Module, path: Module| {
        let mut at = own.clone();
        for (step, name) in path.into_iter().enumerate() {
            match name.as_str() {
                "crate" => at.clear(),
                "super" => _ = at.pop(),
                _ if modules.contains_key(&[&at[..], std::slice::from_ref(&name)].concat()) => at.push(name),
                _ if step == 0 => return None,
                _ => {
                    return homes
                        .get(&*name)?
                        .iter()
                        .filter(|home| home.starts_with(&at))
                        .min_by_key(|home| home.len())
                        .copied()
                        .cloned();
                }
            }
        }
        None
    };
    let imported = |(own, lines): (&Module, &Vec<String>)| {
        (
            own.clone(),
            paths(lines).into_iter().filter_map(|path| home(own, path)).filter(|home| home != own).collect(),
        )
    };
    modules.iter().map(imported).collect()
}

#[test]
fn each_folder_imports_only_from_those_above_it() {
    let table = include_str!("../../docs/architecture.md").split("| `src/` |").nth(1).unwrap();
    let folders =
        Vec::from_iter(table.lines().skip(2).map_while(|row| row.strip_prefix("| `")?.split('`').next()));
    for (module, lines) in modules() {
        let own = module[0].as_str();
        let place = folders
            .iter()
            .position(|folder| *folder == own)
            .unwrap_or_else(|| panic!("the table lacks {own}"));
        let allowed = if ["cli", "ui"].contains(&own) { &OPEN_TO_FRONT_ENDS[..] } else { &folders[..place] };
        for named in lines.iter().flat_map(|line| line.split("crate::").skip(1)) {
            let imported = named.split(|letter: char| !letter.is_alphabetic()).next().unwrap();
            assert!(
                imported == own || allowed.contains(&imported),
                "{} imports crate::{named}",
                module.join("/")
            );
        }
    }
}

#[test]
fn no_files_import_each_other_in_a_circle() {
    let mut left = imports();
    let module = |path: &str| Module::from_iter(path.split('/').map(str::to_owned));
    assert!(left[&module("model/rule")].contains(&module("model/logic")), "imports are found");
    loop {
        let is_in_line = |(module, imported): &(&Module, &BTreeSet<Module>)| {
            imported.iter().all(|other| !left.contains_key(other))
                || left.values().all(|others| !others.contains(*module))
        };
        let in_line = Vec::from_iter(left.iter().filter(is_in_line).map(|(module, _)| module.clone()));
        if in_line.is_empty() {
            break;
        }
        left.retain(|module, _| !in_line.contains(module));
    }
    let circles = Vec::from_iter(left.keys().map(|module| module.join("/")));
    assert!(circles.is_empty(), "move what these share to a file of its own: {circles:?}");
}
