//! Nothing is lost, whatever happens to the program, the disk or the file.
#![allow(clippy::unwrap_used)]

mod damage;
#[cfg(unix)]
mod disks;
mod fuzzed;
mod growth;
mod kills;
#[cfg(target_os = "linux")]
mod limits;
#[cfg(target_os = "linux")]
#[path = "../import/packing.rs"]
mod packing;
mod parsers;
mod privacy;
#[path = "../cli/program.rs"]
mod program;
mod released;
mod sharing;
#[path = "../cli/start.rs"]
mod start;

use crowdlens::model::Pin;
use crowdlens::project::Project;
use program::{PROJECT, Shop};
use serde_json::{Value, json};

#[cfg(unix)]
const PROGRAM: &str = env!("CARGO_BIN_EXE_crowdlens-cli");
const QUESTIONS: &str =
    "info\nreport --top 9 --by province\nactivity --table orders --by day --by category --sum gmv\n";

/// Between them, they read all that [`furnished`] stores.
const LIBRARY_QUESTIONS: &str = "\
crowds
report --by Tier --measure 'SUM(orders.net)'
report --measure Alike --top 3
report --crowd \"exported('Weekly') AND NOT held_out('Weekly')\"
campaigns
exports
never-contact
";

/// A project with one of each thing that can be stored.
fn furnished() -> Shop {
    let shop = Shop::imported();
    let users = (0..300)
        .map(|user| format!("u{user},{},{}\n", ["Male", "Female"][user % 2], 20 + user % 2 * 20 + user % 31));
    shop.write("more.csv", format!("uid,gender,age\n{}", String::from_iter(users)));
    for line in [
        "import more.csv --table customers --absent keep",
        "table orders --compute 'net = gmv * 0.8'",
        "save Young --crowd 'age < 22' --freeze",
        "save Again --crowd 'steps(60 DAYS, orders, LATER orders) = 2'",
        "save Tier --measure \"CASE WHEN crowd('Again') THEN 'Loyal' WHEN age < 40 THEN 'New' ELSE 'Rest' END\"",
        "lookalike Alike --like 'age > 50'",
        "never-contact Young",
        "forget --uid u7",
        "export -o weekly.csv --segments Tier --hold-out 20% --save Weekly",
    ] {
        shop.json(line);
    }
    let pin = Pin { title: "Sales".to_owned(), topic: json!({ "kind": "figures" }), ..Pin::default() };
    Project::open(&shop.path(PROJECT))
        .unwrap()
        .edit(|draft| draft.library.pin("Review", pin.clone()))
        .unwrap();
    shop
}

/// All that the project answers, or why it does not open.
fn state(shop: &Shop) -> Result<Vec<Value>, String> {
    shop.batch(&format!("check\n{QUESTIONS}"))
}

/// Orders of one January day, enough to fill some pages of the file.
fn january(day: u32, rows: u32) -> String {
    let row = |row: u32| {
        format!("user{},2027-01-{day:02},Toys,{}.{day:02}\n", row.wrapping_mul(2_654_435_761), row % 977)
    };
    format!("uid,ds,category,gmv\n{}", String::from_iter((0..rows).map(row)))
}
