//! A known history, exported in random overlapping pieces under careless names and taken in any order.
//! After each step the table holds the newest version of every row that it was given, or the import has asked.
//!
//! `SEED=7 cargo test --test import history` tries other cases.

use std::collections::BTreeMap;

use rand::rngs::Xoshiro256PlusPlus as Random;
use rand::seq::{IndexedRandom, SliceRandom};
use rand::{RngExt, SeedableRng};

use crate::desk::Desk;

const DAYS: u64 = 12;
const CASES: u64 = 12;
const NAMES: [&str; 7] =
    ["shop", "shop (1)", "shop (10)", "shop_9", "shop_10", "shop 25-01-2026", "shop 01-02-2026"];

/// One export: the day on which it was made, and each row's identity and cells on that day.
struct Piece {
    made: u64,
    rows: Vec<(usize, String)>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Shape {
    Lines,
    Orders,
    WithoutIds,
    Users,
}

struct Sale {
    order: u64,
    day: u64,
    line: u64,
    user: u64,
    amount: usize,
}

impl Shape {
    fn header(self) -> &'static str {
        match self {
            Self::Lines => "uid,order_id,date,sku,status,amount",
            Self::Orders => "uid,order_id,date,status,amount",
            Self::WithoutIds => "uid,date,amount",
            Self::Users => "uid,newsletter,visits",
        }
    }

    fn flags(self) -> &'static str {
        if self == Self::Users { "--table shop --absent keep" } else { "--table shop" }
    }

    fn sales(self, random: &mut Random) -> Vec<Sale> {
        let mut sales = Vec::new();
        for order in 0..DAYS * 3 {
            let user = random.random_range(0..9);
            for line in 0..if self == Self::Lines { random.random_range(1..3) } else { 1 } {
                sales.push(Sale { order, day: 1 + order / 3, line, user, amount: 1 + sales.len() });
            }
        }
        sales
    }

    /// As the shop knew them on the day `made`. It may begin and end inside a day or an order.
    fn piece(self, sales: &[Sale], made: u64, random: &mut Random) -> Piece {
        let cells = |Sale { order, day, line, user, amount }: &Sale| {
            let (date, status) = (format!("2026-03-{day:02}"), if made < day + 3 { "open" } else { "paid" });
            match self {
                Self::Lines => format!("u{user},O{order},{date},P{line},{status},{amount}"),
                Self::Orders => format!("u{user},O{order},{date},{status},{amount}"),
                Self::WithoutIds => format!("u{user},{date},{amount}"),
                Self::Users => format!("u{order},{},{made}", ["yes", "no"][((order + made) % 2) as usize]),
            }
        };
        let end = sales.partition_point(|sale| sale.day <= made) - random.random_range(0..2);
        let start = if random.random_bool(0.3) { 0 } else { random.random_range(0..end - 1) };
        Piece { made, rows: (start..end).map(|row| (row, cells(&sales[row]))).collect() }
    }
}

/// How many steps went through, and how many asked.
fn play(shape: Shape, seed: u64) -> [u32; 2] {
    let (desk, mut random) = (Desk::new(), Random::seed_from_u64(seed));
    let (sales, mut days) = (shape.sales(&mut random), Vec::from_iter(1..=DAYS));
    days.shuffle(&mut random);
    days.truncate(7);
    // Users have no dates, so for them the order given and the files' ages are all that can tell.
    if shape == Shape::Users || random.random_bool(0.5) {
        days.sort_unstable();
    }
    let mut pieces = Vec::from_iter(days.iter().map(|made| shape.piece(&sales, *made, &mut random)));
    let (mut newest, mut outcomes) = (BTreeMap::<usize, (u64, String)>::new(), [0, 0]);
    while !pieces.is_empty() {
        let given = Vec::from_iter(pieces.drain(..random.random_range(1..=pieces.len().min(2))));
        let by_folder = newest.is_empty() || random.random_bool(0.5);
        let folder = if by_folder { "in" } else { "downloads" };
        let names = Vec::from_iter(NAMES.sample(&mut random, 2).map(|name| format!("{folder}/{name}.csv")));
        for (piece, name) in given.iter().zip(&names) {
            let rows = String::from_iter(piece.rows.iter().map(|(_, cells)| format!("{cells}\n")));
            // A file that was copied or mailed looks younger than it is.
            let is_copied = shape != Shape::Users && random.random_bool(0.2);
            desk.write_aged(
                name,
                format!("{}\n{rows}", shape.header()),
                if is_copied { 0 } else { 40 - piece.made },
            );
        }
        let names = &names[..given.len()];
        let command = match by_folder {
            true if newest.is_empty() => format!("import in {}", shape.flags()),
            true => "refresh".to_owned(),
            false => format!(
                "import {} {}",
                shlex::try_join(names.iter().map(|name| &**name)).unwrap(),
                shape.flags()
            ),
        };
        let outcome = desk.try_run(&command);
        let spans = given.iter().map(|piece| (piece.made, piece.rows[0].0, piece.rows.len()));
        println!(
            "{command}: {names:?} (day, first row, rows) {:?}: {}",
            Vec::from_iter(spans),
            outcome.is_ok()
        );
        outcomes[usize::from(outcome.is_err())] += 1;
        if let Err(question) = outcome {
            assert!(
                question.contains("--mode") || question.contains("--newest-by"),
                "{shape:?} {seed}: {question}"
            );
            names.iter().for_each(|name| std::fs::remove_file(desk.root().join(name)).unwrap());
        } else {
            for Piece { made, rows } in given {
                for (row, cells) in rows {
                    let version = (made, cells.replace(',', "|"));
                    newest
                        .entry(row)
                        .and_modify(|held| *held = held.clone().max(version.clone()))
                        .or_insert(version);
                }
            }
        }
        if !newest.is_empty() {
            let mut expected = Vec::from_iter(newest.values().map(|(_, cells)| cells.clone()));
            expected.sort();
            assert_eq!(desk.rows("shop"), expected, "{shape:?}, seed {seed}, after {command}");
        }
    }
    outcomes
}

fn holds(shape: Shape) {
    let first = std::env::var("SEED").map_or(2026, |seed| seed.parse::<u64>().unwrap()) * CASES;
    let outcomes = Vec::from_iter((first..first + CASES).map(|seed| play(shape, seed)));
    let [taken, asked] = [0, 1].map(|kind| outcomes.iter().map(|counts| counts[kind]).sum::<u32>());
    assert!(taken > asked, "{taken} steps went through, and {asked} asked");
}

#[test]
fn order_lines() {
    holds(Shape::Lines);
}

#[test]
fn orders_without_products() {
    holds(Shape::Orders);
}

#[test]
fn rows_without_ids() {
    holds(Shape::WithoutIds);
}

#[test]
fn users() {
    holds(Shape::Users);
}
