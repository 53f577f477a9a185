//! Projects of several buckets, segments and runs, where a change or a question reads only some of them.

use crowdlens::analysis::{Scope, StarterKind, Starters};
use crowdlens::model::{Progress, Value};
use crowdlens::project::Project;

use crate::desk::{Desk, many};

#[test]
fn forgetting_rewrites_only_the_segments_that_held_them() {
    // The first bucket fills a segment, and a later day is a run of its own.
    let orders = many(280_000, |row| format!("u{},2026-01-{:02},{}", row / 4, row % 4 + 1, row % 4 + 1));
    let desk = Desk::with(format!("uid,date,amount\n{orders}"));
    desk.import("orders.csv");
    desk.write("later.csv", "uid,date,amount\nu5,2026-02-01,7\nu69999,2026-02-02,100\n");
    desk.import("later.csv --table orders");
    let segments = || {
        let snapshot = Project::open(&desk.project_path()).unwrap().snapshot();
        Vec::from_iter(snapshot.manifest.tables[0].runs.iter().flat_map(|run| run.segments.clone()))
    };
    let before = segments();
    assert_eq!(desk.run("forget --uid u69999")["rows"], 5);
    assert_eq!(Vec::from_iter(before.iter().map(|own| segments().contains(own))), [true, false, false]);
    assert_eq!((desk.users("TRUE"), desk.spend("orders")), (69_999, "699997".to_owned()));
    assert_eq!(desk.sum("SUM(orders.amount) FILTER (WHERE date >= '2026-01-04')"), "280003");
    desk.run("check");
}

#[test]
fn a_starter_names_products_though_the_first_users_have_bought_none() {
    let products = ["Tea", "Tea", "Tea", "Jam", "Jam", "Oil"];
    let orders = many(60, |row| format!("u{},2026-01-01,5,{}", 66_000 + row, products[row % 6]));
    let desk = Desk::with(format!("uid,date,amount,product\n{orders}"));
    desk.write("customers.csv", format!("uid,city\n{}", many(66_100, |row| format!("u{row},Leeds"))));
    desk.import("customers.csv --kind users");
    desk.import("orders.csv");
    let scope =
        Scope::new(Project::open(&desk.project_path()).unwrap().snapshot(), None, Progress::default());
    let last = scope.ask(&Starters).unwrap().pop().unwrap();
    assert_eq!(last.kind, StarterKind::OneButNotAnother(Value::text("Tea"), Value::text("Jam")));
}
