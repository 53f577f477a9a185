//! Cells that break their column are counted and named, and become blank only on request.

use crate::desk::{Desk, many, read};

pub const BOOK: &str = "\
Date,Customer,Amount
2026-09-01,Ann,10
mid Sept,Bo,20
2026-09-03,Cy,tbc
September total,,30
2026-10-01,Di,#REF!
2026-10-02,Ed,40
";

#[test]
fn all_are_counted_at_once_and_each_choice_is_reported() {
    let desk = Desk::with(BOOK);
    let parts = [
        "line 3, column Date: \"mid Sept\" is not a date",
        "3 bad cells: 1 in Date and 2 in Amount",
        "line 6, column Amount: \"#REF!\"",
        "--blank-bad-cells Date --blank-bad-cells Amount",
    ];
    desk.refuses("import orders.csv", &parts);
    desk.refuses("import orders.csv --blank-bad-cells date", &["Amount has 2 bad cells"]);
    desk.refuses("import orders.csv --blank-bad-cells Dtae", &["Dtae", "did you mean"]);
    let summary = desk.import("orders.csv --blank-bad-cells Date --blank-bad-cells Amount");
    assert_eq!(
        summary["notes"][1],
        "Read 2 bad cells of Amount as blank: \"tbc\" on line 4 and \"#REF!\" on line 6."
    );
    assert!(summary["notes"][2].to_string().contains("September total"));
    assert_eq!(
        desk.rows("orders"),
        ["Ann|2026-09-01|10", "Bo||20", "Cy|2026-09-03|", "Di|2026-10-01|", "Ed|2026-10-02|40"]
    );

    assert_eq!(desk.import("orders.csv")["files"], 0, "a file that is in raises no question");
    desk.write("later.csv", "Date,Customer,Amount\n2026-11-01,Ann,tbc\n");
    desk.refuses("import later.csv", &["\"tbc\"", "the only bad cell"]);
}

#[test]
fn a_remark_under_the_total_is_no_customer() {
    let file = "Customer,Amount,Note\nAnn Lee,5,\nBo Ek,7,\nTotal,12,\nChecked by the front desk,,\n";
    assert_eq!(read(file, ""), ["Ann Lee|5|", "Bo Ek|7|"]);
}

#[test]
fn they_are_counted_over_all_of_a_large_file() {
    let amount = |row: usize| if row > 15_000 && row.is_multiple_of(1000) { "?" } else { "2" };
    let desk = Desk::with(format!(
        "uid,date,amount\n{}",
        many(70_000, |row| format!("u{row},2026-01-01,{}", amount(row)))
    ));
    desk.refuses("import orders.csv", &["line 16002", "amount has 54 bad cells"]);
    assert_eq!(desk.import("orders.csv --blank-bad-cells amount")["amount"], ((70_000 - 54) * 2).to_string());
}

#[test]
fn percentages_and_plain_numbers_do_not_mix_unasked() {
    let file = "uid,amount\nu1,10\nu2,15%\nu3,20\n";
    let parts = ["line 3, column amount: \"15%\" is a percentage", "--mixed-percentages amount"];
    Desk::with(file).refuses("import orders.csv", &parts);
    assert_eq!(read(file, "--blank-bad-cells amount"), ["u1|10", "u2|", "u3|20"]);
    let desk = Desk::with(file);
    desk.import("orders.csv --mixed-percentages amount");
    desk.write("later.csv", "uid,amount\nu4,1\nu5,5%\n");
    assert_eq!(desk.import("later.csv --mode append")["amount"], "1.05");

    assert_eq!(read("uid,rate\nu1,15%\nu2,0\nu3,2.5 %\n", ""), ["u1|0.15", "u2|0", "u3|0.025"]);
    let desk = Desk::with("uid,rate\nu1,15%\nu2,20\nu3,5%\n");
    desk.refuses("import orders.csv", &["\"20\" is a plain number", "--type rate=text"]);
    desk.import("orders.csv --type rate=text");
    desk.refuses("table orders --type rate=number", &["both percentages and plain numbers"]);

    let plain = many(30_000, |row| format!("u{row},5"));
    Desk::with(format!("uid,amount\n{plain}z,15%\n"))
        .refuses("import orders.csv", &["line 30002", "\"15%\""]);
}
