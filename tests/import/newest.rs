//! Which version of a row stands, and which files a folder's table takes.

use crowdlens::project::Project;

use crate::desk::{Desk, rows_of};

const ORDERS: &str = "order_id,uid,date,status,amount\n";
const LINES: &str = "order_id,uid,date,sku,amount\n";

#[test]
fn a_reused_name_replaces_nothing() {
    let desk = Desk::new();
    desk.write("in/orders.csv", "uid,date,amount\nu1,2026-01-01,10\n");
    desk.import("in");
    std::fs::rename(desk.root().join("in/orders.csv"), desk.root().join("in/orders_week1.csv")).unwrap();
    desk.write("in/orders.csv", "uid,date,amount\nu1,2026-01-08,1\n");
    desk.run("refresh");
    desk.import("in/orders_week1.csv");
    assert_eq!(desk.rows("orders"), ["u1|2026-01-01|10", "u1|2026-01-08|1"]);
}

#[test]
fn a_folder_goes_by_age_and_never_by_name() {
    for (older, newer) in [("customers.csv", "customers (1).csv"), ("customers_9.csv", "customers_10.csv")] {
        let desk = Desk::new();
        desk.write_aged(&format!("in/{older}"), "uid,ok\nu1,yes\nu2,yes\n", 7);
        desk.write_aged(&format!("in/{newer}"), "uid,ok\nu1,no\nu2,yes\n", 1);
        desk.import("in --table customers");
        assert_eq!(desk.rows("customers"), ["u1|no", "u2|yes"]);
    }
}

#[test]
fn an_order_that_contradicts_the_dates_is_a_question() {
    let desk = Desk::new();
    desk.write("orders.csv", format!("{ORDERS}1,u1,2026-01-01,paid,100\n"));
    desk.write("orders (1).csv", format!("{ORDERS}1,u1,2026-01-01,paid,90\n2,u2,2026-01-09,paid,5\n"));
    desk.refuses("import 'orders (1).csv' orders.csv", &["Which is newer", "--newest-by dates"]);
    desk.import("'orders (1).csv' orders.csv --newest-by dates --table orders");
    assert_eq!(desk.rows("orders"), ["u1|1|2026-01-01|paid|90", "u2|2|2026-01-09|paid|5"]);
}

#[test]
fn another_shops_later_file_does_not_outdate_an_update() {
    let desk = Desk::new();
    desk.write_aged("in/a.csv", format!("{ORDERS}1,u1,2026-01-02,open,1\n"), 9);
    desk.write_aged("in/b.csv", format!("{ORDERS}7,u2,2026-01-01,paid,1\n8,u2,2026-01-31,paid,1\n"), 1);
    desk.import("in --table orders");
    desk.write_aged("in/c.csv", format!("{ORDERS}1,u1,2026-01-02,paid,1\n"), 5);
    desk.refuses("refresh", &["Which is newer", "--newest-by order"]);
    desk.run("refresh --newest-by order");
    assert_eq!(desk.rows("orders")[0], "u1|1|2026-01-02|paid|1");
}

#[test]
fn an_earlier_version_can_be_imported_again_but_a_refresh_leaves_its_copy() {
    let desk = Desk::new();
    desk.write_aged("in/customers_1.csv", "uid,ok\nu1,no\nu2,yes\n", 9);
    desk.import("in --table customers");
    desk.write_aged("in/customers_2.csv", "uid,ok\nu1,yes\nu2,yes\n", 5);
    desk.run("refresh");
    desk.write("in/customers_3.csv", "uid,ok\nu1,no\nu2,yes\n");
    desk.run("refresh");
    assert_eq!(desk.rows("customers"), ["u1|yes", "u2|yes"]);
    desk.import("in/customers_3.csv");
    assert_eq!(desk.rows("customers"), ["u1|no", "u2|yes"]);
}

#[test]
fn other_products_may_be_other_lines_of_the_order() {
    let desk = Desk::with(format!("{LINES}1,u1,2026-01-01,A,100\n"));
    desk.import("orders.csv");
    desk.write("rest.csv", format!("{LINES}1,u1,2026-01-01,B,5\n"));
    desk.refuses("import rest.csv --table orders", &["other products", "--join-orders", "--mode update"]);
    desk.import("rest.csv --table orders --join-orders");
    assert_eq!(desk.rows("orders"), ["u1|1|2026-01-01|A|100", "u1|1|2026-01-01|B|5"]);
    desk.write("whole.csv", format!("{LINES}1,u1,2026-01-01,A,90\n1,u1,2026-01-01,C,7\n"));
    desk.import("whole.csv --table orders");
    assert_eq!(desk.rows("orders"), ["u1|1|2026-01-01|A|90", "u1|1|2026-01-01|C|7"]);
}

#[test]
fn the_absent_are_asked_about_once_and_only_for_whole_exports() {
    let desk = Desk::new();
    desk.write("customers.csv", "uid,name,spent\nu1,A,1\nu2,B,2\nu3,C,3\nu4,D,4\nu5,E,5\n,Guest,5\n");
    desk.import("customers.csv");
    desk.write("customers.csv", "uid,name,spent\nu1,A,1\nu2,B,2\nu3,C,3\nu4,D,4\n,Guest,7\n");
    desk.refuses("import customers.csv", &["lacks 1 row", "u5", "--absent remove", "--absent keep"]);
    desk.import("customers.csv --absent remove");
    desk.write("customers.csv", "uid,name,spent\nu1,A,9\n");
    desk.import("customers.csv");
    assert_eq!(desk.rows("customers"), ["u1|A|9", "u2|B|2", "u3|C|3", "u4|D|4", "|Guest|7"]);
    desk.write("customers.csv", "uid,name,spent\nu1,A,9\nu2,B,2\nu3,C,3\n");
    desk.import("customers.csv");
    assert_eq!(desk.rows("customers"), ["u1|A|9", "u2|B|2", "u3|C|3"]);
}

/// A table whose last refresh lacked u3.
pub fn with_a_question_waiting() -> Desk {
    let desk = Desk::new();
    desk.write_aged("in/customers.csv", "uid,age\nu1,1\nu2,2\nu3,3\n", 7);
    desk.import("in");
    desk.write("in/customers.csv", "uid,age\nu1,10\nu2,2\n");
    desk.run("refresh");
    desk
}

#[test]
fn an_unattended_refresh_updates_and_leaves_the_question_waiting() {
    let desk = with_a_question_waiting();
    assert_eq!(desk.rows("customers"), ["u1|10", "u2|2", "u3|3"]);
    desk.run("refresh --absent remove");
    assert_eq!(desk.rows("customers"), ["u1|10", "u2|2"]);
}

#[test]
fn the_order_of_arrival_changes_no_value() {
    let desk = Desk::new();
    desk.write("customers.csv", "uid,labels,account\nu1,vip,12345\nu2,stop,22345\nu3,,32345\nu4,vip,42345\n");
    desk.import("customers.csv");
    desk.write(
        "customers.csv",
        "uid,labels,account\nu1,\"vip, stop\",00345\nu2,\"stop, trade\",22345\nu3,stop,32345\nu4,\"vip, trade\",42345\n",
    );
    desk.import("customers.csv");
    assert_eq!([desk.users("labels = 'stop'"), desk.users("account = '00345'")], [3, 1]);
}

#[test]
fn our_own_export_is_no_source_even_under_another_name() {
    let desk = Desk::new();
    desk.write_aged("customers.csv", "uid,ok\nu1,yes\nu2,yes\n", 7);
    desk.import(".");
    desk.run("export -o sent.csv --column ok");
    desk.write_aged("customers.csv", "uid,ok\nu1,no\nu2,yes\n", 1);
    std::fs::write(desk.root().join("sent again.csv"), std::fs::read(desk.root().join("sent.csv")).unwrap())
        .unwrap();
    desk.run("refresh");
    desk.import(".");
    assert_eq!(desk.rows("customers"), ["u1|no", "u2|yes"]);
    assert_eq!(Project::open(&desk.project_path()).unwrap().snapshot().manifest.tables.len(), 1);
}

#[test]
fn a_copied_folder_refreshes_from_its_own_files() {
    let (first, copy) = (Desk::new(), Desk::new());
    first.write("in/orders_1.csv", "uid,date,amount\nu1,2026-01-01,10\n");
    first.import("in --table orders");
    for name in ["in/orders_1.csv", "shop.crowdlens"] {
        copy.write(name, std::fs::read(first.root().join(name)).unwrap());
    }
    first.write("in/orders_2.csv", "uid,date,amount\nu2,2026-01-02,1\n");
    copy.write("in/orders_2.csv", "uid,date,amount\nu3,2026-01-02,5\n");
    copy.run("refresh");
    assert_eq!(
        rows_of(&Project::open(&copy.project_path()).unwrap(), "orders"),
        ["u1|2026-01-01|10", "u3|2026-01-02|5"]
    );
    copy.refuses("export -o in/orders_1.csv", &["orders_1.csv"]);
}

#[test]
fn a_file_much_older_than_the_table_overrules_nothing_unasked() {
    let desk = Desk::new();
    desk.write("customers.csv", "uid,ok\nu1,no\nu2,yes\nu3,yes\n");
    desk.import("customers.csv");
    desk.write_aged("old.csv", "uid,ok\nu1,yes\n", 30);
    desk.refuses("import old.csv --table customers", &["Which is newer", "--newest-by age"]);
}

#[test]
fn the_same_files_in_another_order_or_with_an_answer_are_taken_again() {
    let desk = Desk::new();
    desk.write("a.csv", "uid,ok\nu1,no\nu2,yes\n");
    desk.write("b.csv", "uid,ok\nu1,yes\nu2,yes\nu3,yes\n");
    desk.import("a.csv b.csv --table customers");
    desk.import("b.csv a.csv --table customers --mode update");
    assert_eq!(desk.rows("customers"), ["u1|no", "u2|yes", "u3|yes"]);
    desk.import("a.csv --table customers --absent remove");
    assert_eq!(desk.rows("customers"), ["u1|no", "u2|yes"]);
}

#[test]
fn another_shops_older_customers_are_not_taken_for_gone() {
    let desk = Desk::new();
    desk.write("customers.csv", "uid,joined\nu1,2026-03-01\nu2,2026-03-01\n");
    desk.import("customers.csv --absent remove");
    desk.write("north.csv", "uid,joined\nn1,2026-01-01\nn2,2026-01-01\n");
    assert_eq!(desk.import("north.csv --table customers")["added"], 2);
}

#[test]
fn overlapping_files_are_known_though_a_column_or_a_status_differs() {
    let first = "uid,date,amount,status\nu1,2026-01-01,5,paid\nu2,2026-01-02,7,open\n";
    for second in [
        "uid,date,amount,status\nu2,2026-01-02,7,paid\nu2,2026-01-04,1,open\n",
        "uid,date,amount,status,channel\nu2,2026-01-02,7,open,web\nu2,2026-01-04,1,open,web\n",
    ] {
        let desk = Desk::new();
        desk.write_aged("in/a.csv", first, 2);
        desk.write("in/b.csv", second);
        desk.refuses("import in --table orders", &["dated 2026-01-02", "--mode replace-dates"]);
        assert_eq!(desk.import("in --table orders --mode replace-dates")["table_rows"], 3);
    }
}

#[test]
fn a_real_file_under_an_old_exports_name_is_taken() {
    let desk = Desk::new();
    desk.write("in/orders.csv", "uid,date,amount\nu1,2026-01-01,5\n");
    desk.import("in");
    desk.run("export -o in/export.csv");
    desk.write("in/export.csv", "uid,date,amount\nu2,2026-01-08,5\n");
    desk.run("refresh");
    assert_eq!(desk.rows("orders").len(), 2);
}
