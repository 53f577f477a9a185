//! The file's size follows the data that it holds.

use crowdlens::model::sha256_hex;

use crate::program::{PROJECT, Shop};

/// Texts that do not compress.
fn noise(seed: u32, row: u32) -> String {
    sha256_hex(&format!("{seed} {row}"))
}

#[test]
fn a_campaign_keeps_no_copy_of_the_uids() {
    let shop = Shop::empty();
    let rows = String::from_iter((0..4_000).map(|row| format!("{},Leeds\n", noise(0, row))));
    shop.write("customers.csv", format!("uid,city\n{rows}"));
    shop.json("import customers.csv");
    let before = shop.read(PROJECT).len();
    for day in 0..12 {
        shop.write("customers.csv", format!("uid,city\nnew{day},York\n"));
        shop.json("import customers.csv");
        shop.json(&format!("export -o out.csv --crowd \"uid = 'new{day}'\" --campaign day{day}"));
    }
    assert!(shop.read(PROJECT).len() < before * 3);
    assert_eq!(shop.json("report --crowd contacted(1)")["users"], 12);
}

#[test]
fn overwritten_texts_leave() {
    let shop = Shop::empty();
    let sizes = Vec::from_iter((0..8).map(|week| {
        let rows = String::from_iter((0..2_000).map(|row| format!("u{row},{}\n", noise(week, row))));
        shop.write("customers.csv", format!("uid,link\n{rows}"));
        shop.json("import customers.csv");
        shop.read(PROJECT).len()
    }));
    assert!(sizes[7] < sizes[1] * 5 / 4, "{sizes:?}");
}
