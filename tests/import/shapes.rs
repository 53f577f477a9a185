//! Lookups, tags, long tables and wide ones.

use crate::desk::{Desk, many};

#[test]
fn a_lookup_attaches_before_or_after_and_keeps_unmatched_rows() {
    for files in [["products.csv", "orders.csv"], ["orders.csv", "products.csv"]] {
        let desk = Desk::with("uid,product_id,amount\nu1,1,5\nu2,2.0,6\nu3,9,7\n");
        desk.write("products.csv", "product_id,department\n1,Food\n2,Toys\n");
        let import =
            |file: &&str| desk.import(&file.replace("products.csv", "products.csv --key product_id"));
        let notes = files.each_ref().map(import)[1]["notes"].to_string();
        assert!(notes.contains("1 row unmatched"), "{notes}");
        assert_eq!(desk.rows("orders"), ["u1|1|5|Food", "u2|2|6|Toys", "u3|9|7|"]);
    }
}

#[test]
fn a_lookup_is_recognised_beside_its_orders_and_can_give_the_price() {
    let desk = Desk::with("uid,sku,quantity\nu1,A,2\n");
    desk.write("products.csv", "sku,price\nA,2.50\nB,1\n");
    assert_eq!(desk.import("orders.csv products.csv")["amount"], "5.00");
}

#[test]
fn a_repeated_key_is_asked_about_unless_its_rows_are_the_same() {
    let desk = Desk::new();
    desk.write("products.csv", "sku,name\nB,Strap\nB,Strap\nA,Wax\nA,Polish\n");
    desk.refuses("import products.csv --kind lookup --key sku", &["\"A\" is repeated", "1 row in all"]);
    desk.import("products.csv --kind lookup --key sku --duplicates last");
    assert_eq!(desk.rows("products"), ["|A|Polish", "|B|Strap"]);
}

#[test]
fn uid_and_date_come_through_a_chain_and_follow_it() {
    let desk = Desk::with("order_id,customer_id,placed\no1,c1,2026-01-02\no2,c2,2026-01-03\n");
    desk.write("customers.csv", "customer_id,person,state\nc1,ann,SP\nc2,ann,RJ\n");
    desk.write("payments.csv", "order_id,value\no1,5\no1,6\no2,7\no3,8\n");
    desk.import("orders.csv --kind lookup --key order_id");
    desk.import("customers.csv --kind lookup --key customer_id");
    let summary = desk.import("payments.csv --uid person --date placed --amount value");
    assert_eq!((&summary["users"], &summary["amount_without_uid"]), (&1.into(), &"8".into()));
    assert_eq!(
        desk.users("SUM(payments.value) FILTER (WHERE state = 'SP' AND placed = '2026-01-02') = 11"),
        1
    );

    desk.write("more.csv", "order_id,customer_id,placed\no3,c1,2026-02-01\n");
    desk.import("more.csv --table orders");
    assert_eq!(desk.run("report")["as_of"], "2026-02-01");
    assert_eq!(desk.users("SUM(payments.value) = 26"), 1);
    desk.refuses("table customers --remove", &["payments takes its uid"]);
}

#[test]
fn tags_and_long_tables() {
    let desk = Desk::new();
    desk.write("customers.csv", "uid,Tags\nu1,\"vip, newsletter\"\nu2,VIP\nu3,\n");
    desk.write("traits.csv", "uid,tag,value\nu1,likes,tea\nu1,likes,cats\nu2,age,30\n");
    desk.import("customers.csv traits.csv");
    assert_eq!([desk.users("tags = 'vip'"), desk.users("tags = 'newsletter'")], [2, 1]);
    let project = crowdlens::project::Project::open(&desk.project_path()).unwrap();
    assert!(project.snapshot().manifest.table_named("traits").unwrap().roles.tag_and_value.is_some());
    assert_eq!(desk.users("COUNT(traits.*) FILTER (WHERE tag = 'likes') = 2"), 1);
}

#[test]
fn over_a_thousand_columns() {
    let line = |first: String, cell: &dyn Fn(usize) -> String| {
        first + &(0..1200).map(|column| format!(",{}", cell(column))).collect::<String>()
    };
    let header = line("uid".to_owned(), &|column| format!("a{column}"));
    let desk = Desk::new();
    desk.write(
        "customers.csv",
        format!("{header}\n{}", many(5, |row| line(format!("u{row}"), &|column| (row * column).to_string()))),
    );
    desk.import("customers.csv");
    assert_eq!(desk.users("a1199 > 2398"), 2);
}

#[test]
fn two_rows_for_a_uid_are_reported_with_a_choice() {
    for (choice, expected) in [("first", "u1|30"), ("last", "u1|31")] {
        let desk = Desk::new();
        desk.write("customers.csv", "uid,age\nu1,30\nu2,40\nu1,31\n");
        desk.refuses(
            "import customers.csv",
            &["\"u1\"", "--duplicates first", "--duplicates last", "--kind activity"],
        );
        assert_eq!(desk.import(&format!("customers.csv --duplicates {choice}"))["skipped"], 1);
        assert_eq!(desk.rows("customers"), [expected, "u2|40"]);
    }
}

#[test]
fn a_key_that_is_too_coarse_can_keep_what_its_rows_agree_on() {
    let desk = Desk::new();
    desk.write("kinds.csv", "code,kind,subkind\nA,Books,Fiction\nA,Books,Comics\nB,Bags,Small\n");
    desk.refuses("import kinds.csv --kind lookup --key code", &["differ in subkind,", "--duplicates common"]);
    desk.import("kinds.csv --kind lookup --key code --duplicates common");
    assert_eq!(desk.rows("kinds"), ["|A|Books|", "|B|Bags|Small"]);
}

#[test]
fn a_file_without_the_tables_date_may_be_a_table_of_its_own() {
    let desk = Desk::with("uid,date,gmv\nu1,2026-01-02,5\n");
    desk.import("orders.csv");
    desk.write("people.csv", "uid,born,city\nu1,1990-03-04,Leeds\n");
    desk.refuses("import people.csv --table orders", &["has no column date", "--table orders_2"]);
}
