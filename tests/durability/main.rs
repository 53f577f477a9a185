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

use program::Shop;
use serde_json::Value;

const QUESTIONS: &str =
    "info\nreport --top 9 --by province\nactivity --table orders --by day --by category --sum gmv\n";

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
