//! What is asked, all at once; what is only said; and what is never asked.

use crate::desk::{Desk, many};
use crate::roles::guessed;

#[test]
fn rivals_are_asked_about_with_their_totals_unless_a_flag_or_the_table_has_said() {
    let desk = Desk::with("uid,date,amount,revenue\nu1,2026-01-01,10,7\nu2,2026-01-01,20,9\n");
    desk.refuses("import orders.csv", &["--amount amount", ": 30", "--amount revenue", ": 16"]);
    desk.import("orders.csv --amount revenue");
    desk.write("orders.csv", "uid,date,amount,revenue\nu1,2026-01-02,10,1\n");
    assert_eq!(desk.import("orders.csv")["amount"], "1");
    let alike = Desk::with("uid,amount,revenue\nu1,10,10\nu2,20,20\n");
    assert_eq!(alike.import("orders.csv")["amount"], "30");
    let uids = Desk::with("customer_id,member_id,amount\na,x,1\nb,x,2\nc,y,3\n");
    uids.refuses("import orders.csv", &["--uid customer_id", "3 users", "--uid member_id", "2 users"]);
}

#[test]
fn the_command_line_lists_every_question() {
    let desk = Desk::with(b"uid,date,amount,revenue,city\nu1,03/04/2026,10,7,K\xf6ln\nu2,04/04/2026,tbc,9,Bonn\nu3,05/04/2026,5,1,Bonn\n");
    desk.write("customers.csv", "uid,age\nu1,30\nu1,31\n");
    let flags = [
        "--encoding windows-1252",
        "--date-order day-first",
        "--blank-bad-cells amount",
        "--amount revenue",
        "--duplicates last",
    ];
    desk.refuses("import orders.csv customers.csv", &[&flags[..], &["5 things"]].concat());
    desk.run(&format!("import orders.csv customers.csv {}", flags.join(" ")));
    assert_eq!(desk.spend("orders"), "17");
}

#[test]
fn a_missing_amount_or_date_is_said_with_its_candidates() {
    let warnings =
        Desk::with("uid,birthday,figure\nu1,1990-01-02,5.5\n").import("orders.csv")["warnings"].to_string();
    assert!(
        warnings.contains("no dates. If that is birthday") && warnings.contains("If that is figure"),
        "{warnings}"
    );
    let log = "9001,310000,40,pv,1772442307\n9006,310977,41,buy,1772530927\n9001,311954,42,cart,1772619547\n";
    assert_eq!(guessed("log.csv", log), "activity: column_1, column_5, -, -");
}

#[test]
fn ids_and_codes_are_values_to_tick_and_stop_nothing() {
    let rows = many(20, |row| format!("u{row},{}.0,{row},1", row % 2));
    let desk = Desk::with(format!("uid,store_id,house,amount\n{rows}u20,1,SN,1\nu21,1,12 bis,1\n"));
    let columns = desk.import("orders.csv")["columns"].clone();
    assert_eq!([&columns[1]["type"], &columns[2]["type"]], ["text", "text"]);
    assert_eq!(desk.users("COUNT(orders.*) FILTER (WHERE store_id = 1) > 0"), 12);
}

#[test]
fn a_rounded_order_id_is_done_without() {
    let rows = many(20_000, |row| format!("u{row},A{row},1"));
    let desk = Desk::with(format!("uid,Invoice Number,amount\n{rows}u1,1.23457E+17,5\n"));
    desk.refuses("import orders.csv --order 'Invoice Number'", &["rounded", "--order ''"]);
    let summary = desk.import("orders.csv");
    assert!(summary["roles"]["order"].is_null() && summary["amount"] == "20005", "{summary}");
}

#[test]
fn a_table_that_ends_late_moves_the_as_of_date_only_when_told() {
    for files in [["orders.csv", "visits.csv"], ["visits.csv", "orders.csv"]] {
        let desk = Desk::with("uid,date,amount\nu1,2026-01-31,5\n");
        desk.write("visits.csv", "uid,date\nu1,2026-01-02\nu1,2026-09-30\n");
        desk.import(files[0]);
        assert!(desk.import(files[1])["warnings"].to_string().contains("--moves-as-of yes"));
        assert_eq!(desk.run("report")["as_of"], "2026-01-31");
        desk.import("visits.csv --moves-as-of yes");
        assert_eq!(desk.run("report")["as_of"], "2026-09-30");
    }
}

#[test]
fn a_renamed_column_of_consent_leaves_no_stale_yes() {
    let desk = Desk::new();
    desk.write_aged("customers.csv", "uid,city,accepts_marketing\nu1,Oslo,yes\n", 7);
    desk.import("customers.csv");
    desk.write("customers.csv", "uid,city,accepts_email_marketing\nu1,Oslo,no\n");
    let flag = "--same-column accepts_email_marketing=accepts_marketing";
    desk.refuses("import customers.csv", &[flag]);
    desk.import(&format!("customers.csv {flag}"));
    assert_eq!(desk.rows("customers"), ["u1|Oslo|no"]);
}

#[test]
fn a_column_of_numbers_widens_to_tags() {
    let desk = Desk::new();
    desk.write("customers.csv", "uid,tag\nu1,5\n");
    desk.import("customers.csv");
    desk.write("customers.csv", "uid,tag\nu2,5|b\n");
    desk.import("customers.csv --absent keep");
    assert_eq!(desk.users("tag = '5'"), 2);
}

#[test]
fn a_list_is_read_by_its_column_of_addresses() {
    let desk = Desk::with("email,amount\na@example.com,5\nb@example.com,6\n");
    desk.import("orders.csv");
    desk.write("left.csv", "Date,Email Address,Reason\n2026-01-02,b@example.com,moved\n");
    desk.run("save Left --list left.csv");
    assert_eq!(desk.users("crowd('Left') AND SUM(orders.amount) = 6"), 1);
}
