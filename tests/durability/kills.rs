//! The program is killed at seeded moments.

use std::process::Child;
use std::time::{Duration, Instant};

use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};

use crate::program::{PROJECT, Shop};
use crate::{LIBRARY_QUESTIONS, furnished, january, state};

const KILLS: usize = 40;

fn wait_until(child: &mut Child, done: impl Fn() -> bool) {
    while !done() && child.try_wait().unwrap().is_none() {
        std::thread::yield_now();
    }
}

/// Kills `line` again and again. What `observe` sees must be as before it, or as after.
fn survives<T: PartialEq + std::fmt::Debug>(shop: &Shop, line: &str, observe: impl Fn() -> T) {
    let (project, journal) =
        (std::fs::read(shop.path(PROJECT)).ok(), shop.path(&format!("{PROJECT}-journal")));
    let outputs = ["out.csv", "out.html"].map(|name| shop.path(name));
    let (before, started) = (observe(), Instant::now());
    shop.text(line);
    let (whole_run, after) = (started.elapsed(), observe());
    assert_ne!(before, after);

    let (mut random, mut cut_short) = (StdRng::seed_from_u64(line.len() as u64), 0);
    for kill in 0..KILLS {
        for file in outputs.iter().chain([&shop.path(PROJECT), &journal]).filter(|file| file.exists()) {
            std::fs::remove_file(file).unwrap();
        }
        project.iter().for_each(|bytes| shop.write(PROJECT, bytes));
        let (mut child, mut delay) =
            (shop.command(line).spawn().unwrap(), whole_run.mul_f64(random.random()));
        // The commit is a sliver of the run, so every other kill is aimed at it.
        if kill % 2 == 1 {
            wait_until(&mut child, || journal.exists() || outputs.iter().any(|file| file.exists()));
            delay = Duration::from_micros(random.random_range(0..3000));
        }
        let deadline = Instant::now() + delay;
        wait_until(&mut child, || Instant::now() >= deadline);
        child.kill().unwrap();
        cut_short += usize::from(!child.wait().unwrap().success());
        let found = observe();
        assert!(found == before || found == after, "kill {kill} of `{line}` left {found:?}");
    }
    assert!(cut_short > 0, "no kill came in time");
}

#[test]
fn a_first_import() {
    let shop = Shop::empty();
    // With no file and with an empty one alike, there is no project yet.
    let replies = || {
        Vec::from_iter(
            state(&shop).unwrap().into_iter().map(|reply| reply["error"].is_null().then_some(reply)),
        )
    };
    survives(&shop, "import orders.csv", replies);
}

#[test]
fn a_later_import() {
    let shop = Shop::imported();
    shop.write("day.csv", january(1, 3));
    survives(&shop, "import day.csv --table orders", || state(&shop).unwrap());
}

#[test]
fn an_import_that_merges_runs() {
    let shop = Shop::imported();
    shop.write("day.csv", january(1, 3000));
    shop.json("import day.csv --table orders");
    shop.write("day.csv", january(2, 3000));
    survives(&shop, "import day.csv --table orders", || state(&shop).unwrap());
}

#[test]
fn a_save() {
    let shop = Shop::imported();
    shop.json("save Old --crowd 'age < 30' --freeze");
    survives(&shop, "save Old --crowd 'age > 20' --freeze", || state(&shop).unwrap());
}

#[test]
fn an_export() {
    let shop = Shop::imported();
    shop.write("day.csv", january(1, 3000));
    shop.json("import day.csv --table orders");
    survives(&shop, "export -o out.csv", || {
        assert_eq!(shop.json("check")["ok"], true);
        std::fs::read(shop.path("out.csv")).ok()
    });
}

fn library(shop: &Shop) -> Vec<serde_json::Value> {
    shop.batch(&format!("check\n{LIBRARY_QUESTIONS}")).unwrap()
}

#[test]
fn a_score() {
    let shop = furnished();
    survives(&shop, "lookalike Alike --like 'age < 40'", || library(&shop));
}

#[test]
fn a_file_of_definitions() {
    let shop = furnished();
    shop.write(
        "more.toml",
        "format=1\n[[measure]]\nname='Tier'\nformula='1'\n[[crowd]]\nname='Few'\nentries=['ann']",
    );
    survives(&shop, "definitions --load more.toml", || library(&shop));
}

#[test]
fn a_forgetting() {
    let shop = furnished();
    survives(&shop, "forget --crowd 'age > 60'", || library(&shop));
}

#[test]
fn a_board() {
    let shop = furnished();
    survives(&shop, "run Review -o out.html", || (library(&shop), std::fs::read(shop.path("out.html")).ok()));
}

/// Whoever is new is in its file, or else in the next one.
#[test]
fn a_list_of_changes() {
    let shop = Shop::imported();
    shop.json("export -o first.csv --save New --only new");
    shop.write("day.csv", january(1, 300));
    shop.json("import day.csv --table orders");
    survives(&shop, "run New -o out.csv", || {
        let (file, runs) = (std::fs::read(shop.path("out.csv")).ok(), shop.json("exports"));
        assert!(file.is_some() || runs["exports"][0]["users"] == 5, "{runs}");
        assert!(file.is_none() || shop.json("report --crowd \"exported('New')\"")["users"] == 305);
        file
    });
}
