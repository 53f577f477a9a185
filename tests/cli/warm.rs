//! A program that has answered before says what a fresh one says, whatever was edited and imported in between.

use std::io::{BufRead, BufReader, Write};

use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use serde_json::Value;

use crate::program::Shop;

const QUESTIONS: [&str; 10] = [
    "report --crowd \"crowd('B')\" --measure M --top 3 --by province --by Tier",
    "report --crowd \"crowd('A', '2026-11-20') XOR list('L') XOR contacted(3)\" --measure 'ORDERS(orders.*)' --quantiles 0.5",
    "report --crowd 'SUM(orders.net) > 0.5 * M' --by 'FAVOURITE(orders.aisle)' --as-of 2026-12-05",
    "report --crowd \"top(30%, M) OR sample(3, 'x')\" --by 'rfm_segment(orders.*)'",
    "activity --crowd \"crowd('A')\" --by aisle --by week --sum net",
    "activity --by 'nth_order()' --where 'NOT is_return()'",
    "cross --rows Tier --columns gender --measure M",
    "members --column M --column Tier --sort M",
    "profile --crowd \"crowd('B')\"",
    "rfm",
];

struct Editor<'a> {
    shop: &'a Shop,
    random: StdRng,
    files: usize,
}

impl Editor<'_> {
    fn pick(&mut self, options: &[&'static str]) -> &'static str {
        options.choose(&mut self.random).unwrap()
    }

    fn file(&mut self, head: &str, row: impl Fn(&mut Self, u32) -> String) -> String {
        self.files += 1;
        let (name, first) = (format!("{}.csv", self.files), self.random.random_range(0..20));
        let rows = String::from_iter((first..first + 12).map(|user| row(self, user) + "\n"));
        self.shop.write(&name, format!("{head}\n{rows}"));
        name
    }

    fn edit(&mut self, kind: u32) -> String {
        let number = self.random.random_range(1..60);
        match kind {
            0 => {
                let file = self.file("", |_, _| String::new());
                let rows = format!(
                    "category,aisle\n3C,{}\nBooks,{}\n",
                    self.pick(&["Tech", "Fun"]),
                    self.pick(&["Paper", "fun"])
                );
                self.shop.write(&file, rows);
                format!("import {file} --table aisles --kind lookup --key category")
            }
            1 => format!("table orders --compute 'net = gmv {} {number}'", self.pick(&["-", "*", "/"])),
            2 => format!(
                "save M --measure 'SUM(orders.{}) FILTER (WHERE days_since(ds) < {number})'",
                self.pick(&["gmv", "net"])
            ),
            3 => format!("save A --crowd '{} > {number}'", self.pick(&["age", "M", "AVG(orders.net)"])),
            4 => format!("save B --crowd \"crowd('A') {} age < {number}\"", self.pick(&["OR", "XOR"])),
            5 => format!(
                "save Tier --measure \"CASE WHEN crowd('B') THEN 'B' WHEN M > {number} THEN gender END\""
            ),
            6 => format!("save L --list {}", self.file("uid", |_, user| format!("u{user}"))),
            7 => {
                let row = |own: &mut Self, user| {
                    format!(
                        "u{user},{},Hainan,{}",
                        own.pick(&["Male", "MALE", "female"]),
                        own.random.random_range(18..60)
                    )
                };
                format!("import {} --table customers", self.file("uid,gender,province,age", row))
            }
            8 => format!(
                "table orders --count-only \"{}\"",
                self.pick(&["TRUE", "gmv > 20", "aisle <> 'Fun'", "NOT is_return()"])
            ),
            9 => format!("export -o {}.txt --crowd 'age > {number}'", self.random.random::<u32>()),
            10 => format!("forget --uid u{}", number / 2),
            11 => "undo".to_owned(),
            _ => {
                let row = |own: &mut Self, user| {
                    let (day, gmv) = (own.random.random_range(10..30), own.random.random_range(-20..200));
                    format!(
                        "u{user},2026-{}-{day},{},{gmv}",
                        own.pick(&["11", "12"]),
                        own.pick(&["3C", "3c", "Books", "Toys"])
                    )
                };
                let mode = self.pick(&["append", "append", "replace-dates"]);
                format!("import {} --table orders --mode {mode}", self.file("uid,ds,category,gmv", row))
            }
        }
    }
}

#[test]
fn a_warm_cache_answers_as_a_fresh_one() {
    let shop = Shop::imported();
    let seed = std::env::var("SEED").map_or(2026, |seed| seed.parse().unwrap());
    let mut editor = Editor { shop: &shop, random: StdRng::seed_from_u64(seed), files: 0 };
    let mut warm = shop.command("batch").stderr(std::process::Stdio::null()).spawn().unwrap();
    let (mut input, mut replies) =
        (warm.stdin.take().unwrap(), BufReader::new(warm.stdout.take().unwrap()).lines());
    let mut run = |line: &str| {
        writeln!(input, "{line}").unwrap();
        serde_json::from_str::<Value>(&replies.next().unwrap().unwrap()).unwrap()
    };
    // Everything is defined once, and then anything may change.
    for kind in (0..10).chain([12]) {
        let edit = editor.edit(kind);
        assert_eq!(run(&edit).get("error"), None, "{edit}");
    }
    let (mut answers, mut edits) = (Vec::new(), Vec::new());
    for _ in 0..30 {
        // Some things are kept only once they come up again.
        let [_, found] = [(); 2].map(|()| QUESTIONS.map(&mut run).to_vec());
        assert_eq!(found, shop.batch(&QUESTIONS.join("\n")).unwrap(), "after {edits:#?}");
        assert!(!answers.is_empty() || found.iter().all(|answer| answer.get("error").is_none()), "{found:?}");
        answers.push(found);
        let kind = editor.random.random_range(0..15);
        edits.push(editor.edit(kind));
        run(edits.last().unwrap());
    }
    answers.dedup();
    assert!(answers.len() > 15, "few edits changed anything");
    drop(input);
    warm.wait().unwrap();
}
