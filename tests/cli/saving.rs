//! `save`, and saved crowds in other commands.

use serde_json::json;

use crate::program::Shop;

#[test]
fn a_crowd_follows_the_data_and_a_frozen_one_does_not() {
    let shop = Shop::imported();
    assert_eq!(shop.json("save Big --crowd 'SUM(orders.gmv) > 1000'")["users"], 1);
    shop.json("save Then --crowd \"crowd('Big')\" --freeze");
    shop.write("january.csv", "uid,ds,category,gmv\neve,2027-01-01,3C,5000\n");
    shop.json("import january.csv --table orders");
    assert_eq!(
        shop.json("report --crowd \"crowd('Big') AND NOT list('Then')\" --top 9")["top"],
        json!([{ "uid": "eve", "value": "5000.00" }])
    );
    assert_eq!(shop.json("report --crowd \"crowd('Big', '2026-12-31')\"")["users"], 1);
}

#[test]
fn saving_replaces_a_crowd_and_refuses_a_cycle() {
    let shop = Shop::imported();
    shop.json("save A --crowd 'age > 30'");
    shop.json("save B --crowd \"NOT crowd('A')\"");
    shop.json("save a --crowd 'age > 40'");
    assert!(shop.failure("save A --crowd \"crowd('B')\"").contains("made from itself"));
    assert_eq!(
        shop.json("crowds")["crowds"],
        json!([{ "crowd": "A", "users": 1 }, { "crowd": "B", "users": 4 }])
    );
    assert!(shop.failure("delete A").contains("\"B\""));
    shop.json("delete B");
    assert!(shop.failure("report --crowd \"crowd('B')\"").contains("B"));
}

#[test]
fn a_list_file_may_have_a_header_or_none() {
    let shop = Shop::imported();
    for text in ["uid,note\nann,x\nzoe,y\n", "ann\nzoe\n", "\u{feff}Customer ID\r\n ann \r\n\r\nzoe"] {
        shop.write("list.csv", text);
        let saved = shop.json("save L --list list.csv");
        assert_eq!(
            [&saved["users"], &saved["unmatched"], &saved["unmatched_examples"]],
            [&json!(1), &json!(1), &json!(["zoe"])]
        );
    }
    shop.write("new.csv", "uid,gender,province,age\nzoe,Female,Hainan,50\n");
    shop.json("import new.csv --table customers");
    assert_eq!(shop.json("report --crowd \"list('L')\"")["users"], 2);
}

#[test]
fn a_list_matches_on_another_column() {
    let shop = Shop::imported();
    shop.write("list.csv", "province\nBEIJING\nTibet\n");
    assert_eq!(shop.json("save North --list list.csv --match province")["users"], 2);
}

#[test]
fn a_named_measure_stands_for_its_definition() {
    let shop = Shop::imported();
    shop.json("save 'Book spend' --measure \"SUM(orders.gmv) FILTER (WHERE category = 'Books')\"");
    assert_eq!(shop.json("report --measure \"measure('Book spend')\"")["measure"]["sum"], "400.00");
}
