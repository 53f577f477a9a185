//! Text in other encodings than UTF-8 is read as chosen, and never garbled unasked.

use crate::desk::{CLEAN, CLEAN_ROWS, Desk, many, read};

#[test]
fn byte_order_marks() {
    let utf16: Vec<u8> = format!("\u{feff}{CLEAN}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(read(utf16, ""), CLEAN_ROWS);
    assert_eq!(read(format!("\u{feff}{CLEAN}"), ""), CLEAN_ROWS);
}

#[test]
fn another_encoding_is_asked_for_and_remembered() {
    let desk = Desk::with(b"uid,date,city\nu1,2026-01-01,Oslo\nu2,2026-01-01,K\xf6ln\n");
    desk.refuses("import orders.csv", &["orders.csv, line 3", "--encoding windows-1252", "Köln"]);
    desk.import("orders.csv --encoding windows-1252");
    desk.write("later.csv", b"uid,date,city\nu3,2026-01-02,Malm\xf6\n");
    desk.import("later.csv");
    assert_eq!(desk.rows("orders")[1..], ["u2|2026-01-01|Köln", "u3|2026-01-02|Malmö"]);
}

fn western() -> Desk {
    let desk = Desk::with(b"uid,date,city\nu1,2026-01-01,K\xf6ln\n");
    desk.import("orders.csv --encoding windows-1252");
    desk
}

#[test]
fn utf8_is_not_read_in_the_encoding_that_a_table_remembers() {
    let desk = western();
    desk.write("plain.csv", "uid,date,city\nu2,2026-01-02,Oslo\n");
    desk.write("marked.csv", "\u{feff}uid,date,city\nu3,2026-01-03,Århus\n");
    desk.import("plain.csv --table orders");
    desk.import("marked.csv --table orders");
    let ascii = many(20_000, |_| "u4,2026-01-04,Oslo".to_owned());
    desk.write("later.csv", format!("uid,date,city\n{ascii}u5,2026-01-04,Malmö\n"));
    desk.refuses(
        "import later.csv",
        &["later.csv looks like UTF-8", "--encoding utf-8", "Malmö", "--encoding windows-1252", "MalmÃ¶"],
    );
    desk.import("later.csv --encoding utf-8");
    assert_eq!(desk.users("LATEST(orders.city) IN ('Köln', 'Århus', 'Malmö')"), 3);
}

#[test]
fn headings_that_would_be_garbled_still_find_their_table() {
    let desk = Desk::with(encoding_rs::GBK.encode("用户id,日期,金额\nu1,2026-01-01,5\n").0);
    desk.import("orders.csv --encoding gbk");
    desk.write("later.csv", "用户id,日期,金额\nu2,2026-01-02,6\n");
    desk.refuses("import later.csv", &["--encoding utf-8", "--encoding gbk"]);
    assert_eq!(desk.import("later.csv --encoding utf-8")["table_rows"], 2);
}

#[test]
fn a_chosen_encoding_stands_but_not_for_files_of_both_kinds() {
    let desk = western();
    desk.write("in/1.csv", b"uid,date,city\nu2,2026-01-02,Malm\xf6\n");
    desk.write("in/2.csv", "uid,date,city\nu3,2026-01-03,Malmö\n");
    desk.refuses("import in --encoding windows-1252", &["2.csv looks like UTF-8", "1.csv is not"]);
    assert!(desk.import("in/2.csv --encoding windows-1252")["warnings"][0].to_string().contains("UTF-8"));
}

#[test]
fn only_encodings_that_can_read_the_file_are_offered() {
    let desk = Desk::with(encoding_rs::SHIFT_JIS.encode("顧客ID,注文日時,ステータス\n1,2026-01-01,済\n").0);
    let question = desk.try_run("import orders.csv").unwrap_err();
    assert!(question.contains("Japanese: 顧客ID") && !question.contains("Western"), "{question}");
}
