//! Changing a table after its import.

use crate::desk::Desk;

fn desk() -> Desk {
    let desk = Desk::with("uid,date,amount,size,note\nu1,2026-01-01,5,38,x\nu2,2026-01-01,6,40.5,y\n");
    desk.import("orders.csv");
    desk
}

#[test]
fn later_files_follow_renamed_and_removed_columns() {
    let desk = desk();
    desk.run("save Big --crowd 'SUM(orders.amount) > 5'");
    desk.run("table orders --rename sales --rename-column amount=gmv --remove-column note --hide size");
    desk.write("later.csv", "uid,date,amount,size,note\nu1,2026-01-02,5,1,z\n");
    desk.import("later.csv");
    assert_eq!(desk.rows("sales"), ["u1|2026-01-01|5|38", "u1|2026-01-02|5|1", "u2|2026-01-01|6|40.5"]);
    assert_eq!(desk.users("crowd('Big') AND SUM(sales.gmv) > 0"), 2);
}

#[test]
fn a_type_changes_both_ways_or_not_at_all() {
    let desk = desk();
    desk.run("table orders --type size=text");
    assert_eq!(desk.users("LATEST(orders.size) LIKE '38'"), 1);
    desk.run("table orders --type size=number");
    assert_eq!(desk.users("SUM(orders.size) = 40.5"), 1);
    desk.refuses("table orders --type note=number", &["\"x\"", "not a number"]);
}

#[test]
fn what_others_rest_on_stays() {
    let desk = desk();
    desk.run("table orders --compute 'area = size * size' --count-only \"note = 'x'\"");
    assert_eq!(desk.users("TRUE"), 1);
    desk.refuses("table orders --remove-column date", &["it is the date"]);
    desk.refuses("table orders --remove-column size", &["area is computed from it"]);
    desk.refuses("table orders --remove-column note", &["rows that count"]);
    desk.refuses("table orders --rename-column note=UID", &["in use"]);
    desk.run("table orders --remove");
    assert_eq!(desk.users("TRUE"), 0);
}

#[test]
fn an_old_file_cannot_bring_back_a_forgotten_user() {
    let desk = desk();
    desk.write("gone.txt", "u2\n");
    desk.run("forget --list gone.txt");
    let summary = desk.import("orders.csv --mode replace");
    assert!(summary["notes"].to_string().contains("1 row of forgotten users"), "{summary}");
    assert_eq!(desk.rows("orders"), ["u1|2026-01-01|5|38|x"]);
}
