//! Next week's export updates the project, and nothing counts twice.

use rand::{RngExt, SeedableRng};

use crate::desk::{CLEAN, CLEAN_ROWS, Desk};

fn changes(summary: &serde_json::Value) -> [u64; 4] {
    ["added", "changed", "unchanged", "removed"].map(|what| summary[what].as_u64().unwrap())
}

#[test]
fn a_file_that_is_in_is_skipped_whatever_its_name() {
    let desk = Desk::with(CLEAN);
    desk.write("copy.csv", CLEAN);
    assert_eq!(desk.import("orders.csv copy.csv --table orders")["skipped_files"][0], "orders.csv");
    let before = std::fs::read(desk.project_path()).unwrap();
    assert_eq!(desk.import("copy.csv --mode append")["files"], 0);
    assert!(std::fs::read(desk.project_path()).unwrap() == before);
    assert_eq!(desk.rows("orders"), CLEAN_ROWS);
}

#[test]
fn users_update_by_uid() {
    let desk = Desk::new();
    desk.write("customers.csv", "uid,city,age\nu1,Oslo,30\nu2,Rome,40\nu3,Bern,50\n");
    desk.import("customers.csv");
    desk.write("later.csv", "score,uid,age\n1.5,u4,20\n,u2,\n,u1,30\n");
    assert_eq!(changes(&desk.import("later.csv --table customers --mode update")), [1, 1, 1, 0]);
    assert_eq!(desk.rows("customers"), ["u1|Oslo|30|", "u2|Rome||", "u3|Bern|50|", "u4||20|1.5"]);
}

#[test]
fn orders_update_by_order_unless_they_look_like_others() {
    let header = "order_id,uid,date,status,amount\n";
    let desk = Desk::with(format!(
        "{header}1,u1,2026-01-01,open,5\n1,u1,2026-01-01,open,6\n2,u2,2026-01-01,open,7\n"
    ));
    desk.import("orders.csv");
    for (rows, cause) in [
        ("2,u3,2026-01-01,open,7", "another uid"),
        ("2,u2,2026-01-02,open,7", "another date"),
        ("2,u2,2026-01-01,open,-7", "opposite sign"),
        ("1,u1,2026-01-01,open,5", "fewer lines"),
    ] {
        desk.write("later.csv", format!("{header}{rows}\n"));
        desk.refuses("import later.csv", &[cause, "--mode update", "--mode append"]);
    }
    assert_eq!(changes(&desk.import("later.csv --mode update")), [0, 0, 1, 1]);
    desk.write("later.csv", format!("{header}2,u2,2026-01-01,paid,7.125\n3,u1,2026-01-01,open,1\n"));
    assert_eq!(changes(&desk.import("later.csv")), [1, 1, 0, 0]);
    assert_eq!(
        desk.rows("orders"),
        ["u1|1|2026-01-01|open|5", "u1|3|2026-01-01|open|1", "u2|2|2026-01-01|paid|7.125"]
    );
}

#[test]
fn other_rows_need_new_dates_or_a_mode() {
    let later = |rows: &str, mode: &str| {
        let desk = Desk::with(CLEAN);
        desk.import("orders.csv");
        desk.write("later.csv", format!("uid,date,amount\n{rows}\n"));
        desk.try_run(&format!("import later.csv {mode}")).map(|_| desk.rows("orders").len())
    };
    assert_eq!(later("u3,2026-06-01,1", ""), Ok(4));
    assert!(later("u3,2026-12-31,1", "").unwrap_err().contains("--mode replace-dates"));
    assert_eq!(later("u3,,1", ""), Ok(4));
    assert_eq!(
        ["append", "replace-dates", "replace"]
            .map(|mode| later("u3,2026-12-31,1", &format!("--mode {mode}"))),
        [Ok(4), Ok(3), Ok(1)]
    );
}

#[test]
fn undated_rows_that_may_be_in_already_need_a_mode() {
    let desk = Desk::with(format!("{CLEAN}u3,,1\n"));
    desk.import("orders.csv");
    desk.write("later.csv", "uid,date,amount\nu3,,2\n");
    desk.refuses("import later.csv", &["without a date", "--mode append"]);
}

#[test]
fn files_of_one_import_may_share_days_but_not_rows() {
    let desk = Desk::with(CLEAN);
    desk.write("north.csv", "uid,date,amount\nu7,2026-12-31,3\n");
    desk.write("overlap.csv", "uid,date,amount\nu2,2026-12-31,-12\nu2,2027-01-01,1\n");
    desk.refuses("import orders.csv overlap.csv", &["the same rows dated 2026-12-31"]);
    desk.write("a.csv", "uid,date\nu1,2026-01-01\nu2,2026-01-01\nu3,2026-01-01\n");
    desk.write("b.csv", "uid,date\nu2,2026-01-01\nu3,2026-01-01\nu4,2026-01-01\n");
    desk.refuses("import a.csv b.csv", &["the same rows dated 2026-01-01"]);
    assert_eq!(desk.import("orders.csv north.csv --table orders")["rows"], 4);

    let desk = Desk::with("order_id,uid,amount\n1,u1,5\n");
    desk.write("rest.csv", "order_id,uid,amount\n1,u1,6\n1,u1,7\n");
    desk.refuses("import orders.csv rest.csv", &["other lines", "--mode append"]);
}

#[test]
fn a_missing_column_is_named_and_can_be_pointed_at() {
    let desk = Desk::with(CLEAN);
    desk.import("orders.csv");
    desk.write("later.csv", "uid,date\nu3,2027-01-01\n");
    desk.refuses("import later.csv --table orders", &["later.csv", "amount"]);
    desk.write("later.csv", "buyer,day,paid\nu3,2027-01-01,4\n");
    desk.refuses("import later.csv --table orders", &["no column uid", "--uid buyer"]);
    desk.import("later.csv --table orders --uid buyer --date day --amount paid");
    assert_eq!(desk.rows("orders")[3], "u3|2027-01-01|4");
}

#[test]
fn in_one_go_day_by_day_and_in_overlapping_parts_agree() {
    let mut random = rand::rngs::Xoshiro256PlusPlus::seed_from_u64(7);
    let mut line = |day: usize, order: usize| {
        let uid = if (day + order).is_multiple_of(7) {
            String::new()
        } else {
            format!("u{}", (day * 5 + order * 3) % 23)
        };
        format!(
            "{day}-{order},{uid},2026-03-{day:02},{},{}.{}\n",
            random.random_range(1..4),
            random.random_range(0..50),
            random.random_range(0..day * day * day)
        )
    };
    let days: Vec<String> = (1..=12).map(|day| (0..20).map(|row| line(day, row / 3)).collect()).collect();
    let import = |spans: &[std::ops::Range<usize>], flags: &str| {
        let desk = Desk::new();
        for span in spans {
            desk.write(
                "orders.csv",
                format!("invoice,uid,date,quantity,price\n{}", days[span.clone()].concat()),
            );
            desk.import(&format!("orders.csv {flags}"));
        }
        (desk.rows("orders"), desk.run("report --measure 'SUM(orders.gmv)' --top 30"))
    };
    let whole = import(std::slice::from_ref(&(0..12)), "");
    assert_eq!(whole.0.len(), 240);
    assert_eq!(import(&Vec::from_iter((0..12).map(|day| day..day + 1)), ""), whole);
    assert_eq!(import(&[0..6, 3..10, 8..12, 2..5], "--mode replace-dates"), whole);
    assert_eq!(import(&[0..6, 3..10, 8..12], ""), whole);
}

#[test]
fn refresh_takes_new_and_changed_files_and_undo_takes_them_back() {
    let desk = Desk::new();
    desk.write("orders/a.csv", "uid,date,amount\nu1,2026-01-01,1\nu1,2026-01-02,1\n");
    desk.import("orders");
    assert_eq!(desk.run("refresh")["tables"], serde_json::json!([]));
    desk.write("orders/a.csv", "uid,date,amount\nu1,2026-01-01,2.5\n");
    desk.write("orders/b.csv", "uid,date,amount\nu2,2026-01-03,3\n");
    desk.write("orders/c.csv.part", "uid,date,amount\nu3,2026-01-04,");
    desk.write("orders/staff.csv", "name,room\nAnn,1\n");
    desk.refuses("refresh", &["a.csv has rows dated 2026-01-01", "--mode replace-dates"]);
    desk.run("refresh --mode replace-dates");
    assert_eq!(desk.rows("orders"), ["u1|2026-01-01|2.5", "u1|2026-01-02|1", "u2|2026-01-03|3"]);
    desk.run("undo");
    assert_eq!(desk.rows("orders"), ["u1|2026-01-01|1", "u1|2026-01-02|1"]);
    desk.refuses("undo", &["no import to undo"]);
}

#[test]
fn names_keep_files_with_the_same_columns_apart() {
    let desk = Desk::with(CLEAN);
    for name in ["refunds.csv", "watched.csv", "handed_in.csv"] {
        desk.write(name, format!("uid,date,amount\n{name},2027-01-01,1\n"));
    }
    desk.refuses("import watched.csv handed_in.csv", &["--table watched", "--separate"]);
    desk.import("orders.csv");
    assert_eq!(desk.import("refunds.csv")["table"], "refunds");
    desk.refuses("import watched.csv", &["Does it belong", "--separate"]);
    desk.import("watched.csv handed_in.csv --separate");
    assert_eq!(["orders", "watched", "handed_in"].map(|table| desk.rows(table).len()), [3, 1, 1]);
}

#[test]
fn a_remembered_decimal_comma_is_not_forced_on_another_programs_file() {
    let desk = Desk::with("uid;date;amount\nu1;2026-01-01;1,5\n");
    desk.import("orders.csv");
    desk.write("later.csv", "uid,date,amount\nu1,2026-01-02,1.250\n");
    desk.refuses("import later.csv", &["--decimal point"]);
    desk.write("later.csv", "uid;date;amount\nu1;2026-01-02;1.250\n");
    assert_eq!(desk.import("later.csv")["amount"], "1250.0");
}

#[test]
fn replacing_a_table_takes_away_the_columns_that_the_file_lacks() {
    let desk = Desk::new();
    desk.write("customers.csv", "uid,age,unsubscribed\nu1,30,yes\n");
    desk.import("customers.csv");
    desk.write("customers.csv", "uid,age\nu1,31\n");
    desk.import("customers.csv --mode replace");
    desk.refuses("report --crowd \"unsubscribed = 'yes'\"", &["unsubscribed"]);
}

#[test]
fn undo_keeps_the_names_and_the_rows_that_count_chosen_since() {
    let desk = Desk::with(CLEAN);
    desk.import("orders.csv");
    desk.write("later.csv", "uid,date,amount\nu3,2027-01-01,1\n");
    desk.import("later.csv");
    desk.run("table orders --rename-column amount=gmv --count-only 'gmv > 0'");
    desk.run("undo");
    assert_eq!([desk.users("TRUE"), desk.users("SUM(orders.gmv) > 0")], [1, 1]);
}

#[test]
fn a_few_changed_or_late_orders_of_a_large_table_take_their_place_in_date_order() {
    let header = "order_id,uid,date,amount\n";
    let desk = Desk::with(
        (0..460_000).fold(header.to_owned(), |text, n| text + &format!("o{n},u{n},2026-03-01,1\n")),
    );
    desk.import("orders.csv --kind activity --order order_id");
    let import = |name: &str, rows: &str| {
        desk.write(name, [header, rows].concat());
        desk.import(&format!("{name} --table orders --mode update"))
    };
    import("may.csv", "m1,u1,2026-05-01,20\nm2,u400000,2026-05-02,30\n");
    // One moves to a user of another bucket, and past that user's later order.
    assert_eq!(import("changed.csv", "o1,u400000,2026-06-01,400\n")["changed"], 1);
    import("late.csv", "l1,u400000,2026-01-01,5000\nl2,u400000,2026-04-01,60000\n");
    assert_eq!(desk.sum("SUM(orders.amount)"), "525449");
    assert_eq!(
        desk.sum("SUM(orders.amount) FILTER (WHERE date BETWEEN '2026-03-02' AND '2026-05-31')"),
        "60050"
    );
    let rows = desk.run("user u400000")["tables"]["orders"].as_array().unwrap().clone();
    assert_eq!(Vec::from_iter(rows.iter().map(|row| &row["order_id"])), ["o1", "m2", "l2", "o400000", "l1"]);
    assert_eq!(desk.users("uid = 'u1' AND SUM(orders.amount) = 20"), 1);
}
