//! Replays the inputs kept from fuzzing, in `inputs/TARGET`.

use crate::parsers;

fn replay(target: &str, parse: fn(&[u8])) {
    let folder =
        std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/durability/inputs").join(target);
    let inputs = Vec::from_iter(std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()));
    assert!(!inputs.is_empty());
    for input in inputs {
        println!("{}", input.display());
        parse(&std::fs::read(input).unwrap());
    }
}

#[test]
fn crowd_text() {
    replay("crowd_text", parsers::crowd_text);
}

#[test]
fn cells() {
    replay("cells", parsers::cells);
}

#[test]
fn files() {
    replay("files", parsers::files);
}

#[test]
fn segments() {
    replay("segments", parsers::segments);
}

#[test]
fn definitions() {
    replay("definitions", parsers::definitions);
}
