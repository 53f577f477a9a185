//! Numbers, dates and uids as they are written.

use crate::desk::{Desk, many, read};

/// The cells of one column after the import, in the order given.
#[track_caller]
fn column(name: &str, cells: &[&str], flags: &str) -> Vec<String> {
    let rows = read(file(name, cells), flags);
    rows.iter().map(|row| row.split('|').nth(1).unwrap().to_owned()).collect()
}

fn file(name: &str, cells: &[&str]) -> String {
    format!("uid;{name}\n{}", many(cells.len(), |row| format!("u{row};{}", cells[row])))
}

#[test]
fn numbers() {
    let cells = ["1,234.50", "$12", "(12.00)", "12.00-", "1.2E+3", "NULL", "N/A", "\\N", "-"];
    assert_eq!(column("amount", &cells, ""), ["1234.5", "12", "-12", "-12", "1200", "", "", "", ""]);
    assert_eq!(
        column("amount", &["1.234,50", "1 234,50", "1\u{a0}234,50", "12 €", "1.234"], ""),
        ["1234.5", "1234.5", "1234.5", "12", "1234"]
    );
    let widest = ["9223372036854775807", "-9223372036854775807"];
    assert_eq!(Desk::with(file("points", &widest)).import("orders.csv")["columns"][1]["type"], "number");
    assert_eq!(column("amount", &["１２．５"], ""), ["12.5"]);
    assert_eq!(column("amount", &["¥12", "0.1234565"], ""), ["12", "0.123457"]);
}

#[test]
fn an_unclear_decimal_mark_is_asked_about() {
    Desk::with(file("amount", &["1.234", "5"]))
        .refuses("import orders.csv", &["\"1.234\"", "--decimal point", "--decimal comma"]);
    assert_eq!(column("amount", &["1.234"], "--decimal comma"), ["1234"]);
    assert_eq!(read("uid;amount;tax\nu1;1.234;0,5\n", ""), ["u1|1234|0.5"], "another column tells");
}

#[test]
fn what_only_looks_like_a_number_or_a_blank_stays_text() {
    assert_eq!(column("country", &["NA", "NO"], ""), ["NA", "NO"]);
    assert_eq!(column("area", &["02134", "10001"], ""), ["02134", "10001"]);
    assert_eq!(column("contact", &["+4712345678", "+4712345679"], ""), ["+4712345678", "+4712345679"]);
    assert_eq!(column("children", &["0", "1", "2", "1", "3+"], "")[4], "3+");
    assert_eq!(Desk::with(file("Postcode", &["10001"])).import("orders.csv")["columns"][1]["type"], "text");
}

#[test]
fn a_cell_that_breaks_its_column_is_named() {
    let desk = Desk::with(file("age", &["30", "41", "ten", "25", "60"]));
    desk.refuses("import orders.csv", &["orders.csv, line 4, column age", "\"ten\"", "--type age=text"]);
    desk.import("orders.csv --type age=text");
    Desk::with(file("date", &["2026-02-28", "20260"]))
        .refuses("import orders.csv", &["\"20260\" is not a date"]);
    Desk::with(file("date", &["2026-02-28", "2026-02-30"]))
        .refuses("import orders.csv", &["line 3", "2026-02-30"]);
    Desk::with(file("amount", &["9223372036854775807", "0.5"])).refuses("import orders.csv", &["18 digits"]);
}

#[test]
fn dates() {
    let cells = [
        "2026-12-31T23:59:59-08:00",
        "20261231",
        "31/12/2026",
        "31.12.26 11:30 PM",
        "31 Dec 2026",
        "December 31, 2026",
        "2026年12月31日",
        "46387",
        "1798675200",
        "1798761599999",
    ];
    assert_eq!(column("date", &cells, ""), ["2026-12-31"; 10]);
    for cell in cells.into_iter().filter(|cell| !cell.contains(".26")) {
        assert_eq!(column("date", &[cell], ""), ["2026-12-31"], "{cell}");
    }
    assert_eq!(column("date", &["12/31/26", "01/02/26"], ""), ["2026-12-31", "2026-01-02"]);
    assert_eq!(
        column("birthday", &["15/03/49", "15/03/05"], "--date-order day-first"),
        ["1949-03-15", "2005-03-15"]
    );
    assert_eq!(column("points", &["46387"], ""), ["46387"]);
}

#[test]
fn an_unclear_date_order_is_asked_about_and_remembered() {
    let desk = Desk::with(file("date", &["03/04/2026"]));
    desk.refuses("import orders.csv", &["--date-order day-first", "3 Apr 2026", "--date-order month-first"]);
    desk.import("orders.csv --date-order month-first");
    desk.write("later.csv", file("date", &["05/06/2026"]));
    desk.import("later.csv");
    assert_eq!(desk.rows("orders"), ["u0|2026-03-04", "u0|2026-05-06"]);
    Desk::with(file("date", &["13/04/2026", "04/13/2026"]))
        .refuses("import orders.csv --date-order day-first", &["line 3", "month first"]);
    Desk::with(file("date", &["26/12/01", "26/12/30"]))
        .refuses("import orders.csv", &["--date-order year-first"]);
}

#[test]
fn the_last_cell_of_a_large_file_can_settle_a_column() {
    let start = many(12_000, |row| format!("u{row};03/04/2026;1.234;12345;"));
    let rows = read(format!("uid;date;amount;area;score\n{start}z;03/14/2026;0,5;01234;7.5\n"), "");
    assert_eq!([&rows[0], &rows[12_000]], ["u0|2026-03-04|1234|12345|", "z|2026-03-14|0.5|01234|7.5"]);

    let start = many(12_000, |row| format!("u{row},2026-04-03,{row},"));
    let desk = Desk::with(format!("uid,date,amount,score\n{start}z,04/03/2026,1,7\n"));
    desk.refuses("import orders.csv", &["--date-order"]);
    assert_eq!(desk.import("orders.csv --date-order month-first")["columns"][3]["type"], "number");
}

#[test]
fn far_dates_do_not_become_the_as_of_date_unasked() {
    let desk = Desk::with(file("date", &["2026-01-01", "9999-12-31", "2026-01-05"]));
    desk.refuses("import orders.csv", &["9999-12-31", "--far-dates blank", "--far-dates keep"]);
    desk.import("orders.csv --far-dates blank");
    let report = desk.run("report");
    assert_eq!((&report["as_of"], &report["users"]), (&"2026-01-05".into(), &3.into()));
    Desk::with(file("date", &["2026-01-01", "2026-01-02", "2062-01-03"]))
        .refuses("import orders.csv", &["2062-01-03"]);
}

#[test]
fn uids() {
    let file = "uid,amount\n007,1\n1234567890123456789,1\n17850.0,1\n17850,1\n\"=\"\"00123\"\"\",1\n=\"00123\",1\n'00123,1\n\t00123,1\n4e135,1\nAb,1\nab,1\nA@Example.com,1\n";
    let mut uids: Vec<String> = read(file, "").iter().map(|row| row.replace("|1", "")).collect();
    uids.dedup();
    assert_eq!(uids, ["00123", "007", "1234567890123456789", "17850", "4e135", "Ab", "a@example.com", "ab"]);
    Desk::with("uid,amount\n1,1\n1.23457E+17,1\n")
        .refuses("import orders.csv", &["line 3, column uid", "1.23457E+17", "rounded"]);
}

#[test]
fn a_placeholder_is_offered_as_no_uid() {
    let desk = Desk::with("uid,amount\n0,1\n0,2\n0,3\n7,4\n8,5\n");
    desk.refuses("import orders.csv", &["3 of 5 rows", "--no-uid 0", "--real-uid 0"]);
    let odd = Desk::with("uid,amount\n7,1\n8,2\nnan,3\n");
    odd.refuses("import orders.csv", &["--no-uid nan"]);
    assert_eq!(odd.import("orders.csv --no-uid nan")["users"], 2);
    let summary = desk.import("orders.csv --no-uid 0");
    assert_eq!((&summary["users"], &summary["amount_without_uid"]), (&2.into(), &"6".into()));
    assert_eq!(
        read("uid,amount\n0,1\n0,2\n1,3\n1,4\n", "").len(),
        4,
        "a uid 0 like the others is a customer"
    );
}

#[test]
fn currencies_are_never_added_as_they_are() {
    for file in ["uid,amount\nu1,$10\nu2,5 €\n", "uid,amount,currency\nu1,10,$\nu2,5,eur\n"] {
        let desk = Desk::with(file);
        desk.refuses("import orders.csv", &["$ and EUR", "--currency EUR", "--rate"]);
        assert_eq!(desk.import("orders.csv --currency EUR")["amount"], "5");
        assert_eq!(Desk::with(file).import("orders.csv --currency EUR --rate '$=0.95'")["amount"], "14.50");
    }
    let desk = Desk::with("uid,date,amount\nu1,2026-01-01,£10\n");
    desk.import("orders.csv");
    desk.write("later.csv", "uid,date,amount\nu1,2026-01-02,€10\n");
    desk.refuses("import later.csv", &["GBP and EUR"]);
    desk.import("later.csv --rate EUR=0.8");
    assert_eq!(desk.run("info")["tables"][0]["sum"], "18.0");
}
