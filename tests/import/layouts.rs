//! What stands around and between the rows of real files.

use crate::desk::{CLEAN, CLEAN_ROWS, Desk, many, read};

#[test]
fn titles_above_the_header() {
    let semicolons = CLEAN.replace(',', ";");
    let files = [
        format!("Sales, by day\n\n{CLEAN}"),
        format!("Sales report,,\nExported:,2026-12-31,\n,,\n{CLEAN}"),
        format!("Shop:,Main street\nDate:,31 December 2026\n{CLEAN}"),
        format!("sep=;\n{semicolons}"),
        format!("Sales, net, in euros\n{semicolons}"),
    ];
    for file in files {
        assert_eq!(read(&file, ""), CLEAN_ROWS, "{file}");
    }
}

#[test]
fn totals_and_notes_at_the_end_are_no_users() {
    for end in [
        "Total,,1229.50",
        "Total sales,,1000",
        "Yhteensä,,1229.50",
        "合计,,1229.5",
        ",Total,1229.50",
        ",,1229.50",
        "\nGrand Total,,\"1,229.50\"\nPrinted on 1 January, by the shop",
        "(3 rows)",
        "Exported by Ann,,",
        "Confidential",
        "Total,3 orders,1229.50",
    ] {
        let desk = Desk::with(format!("{CLEAN}{end}\n"));
        let summary = desk.import("orders.csv");
        assert_eq!(desk.rows("orders"), CLEAN_ROWS, "{end}");
        assert!(summary["notes"][0].as_str().unwrap().starts_with("Left out"), "{summary}");
    }
}

#[test]
fn last_rows_that_only_look_like_notes_are_kept() {
    assert_eq!(read("uid,date,amount\nu1,2026-01-01,5\nTotal,2026-01-01,5\n", "").len(), 2);
    assert_eq!(read("uid,tag,value\n1,total,5\n2,total,6\n", "").len(), 2);
    for uid in ["gid://shop/Customer/", "Juan de la Cruz "] {
        assert_eq!(read(format!("uid,city,age\n{uid}1,Oslo,5\n{uid}2,Rome,6\n{uid}3,,\n"), "").len(), 3);
    }
    assert_eq!(read("customer,city,amount\nAnn Lee,Oslo,5\nBo Ek,,\n", "").len(), 2);
    assert_eq!(read("uid,date,amount\nu1,2026-01-01,5\nu2,2026-01-01,6\n,,7\n", "").len(), 3);
}

#[test]
fn blank_rows_trailing_delimiters_and_line_ends() {
    let files = [
        CLEAN.replace('\n', "\n\n"),
        CLEAN.replace('\n', "\n,,\n"),
        CLEAN.replace('\n', ",,\n"),
        CLEAN.replace('\n', ",\n").replacen(",\n", "\n", 1),
        CLEAN.replace('\n', "\r\n"),
        CLEAN.replace('\n', "\r"),
        CLEAN.replace('\n', "\r\r\n"),
        CLEAN.trim_end().to_owned(),
        CLEAN.replace("u2,", "uid,date,amount\nu2,"),
        CLEAN.lines().map(|line| format!("\"{}\"\n", line.replace(',', "\",\""))).collect(),
        CLEAN.lines().map(|line| format!("\"{}\"\n", line.replace(',', "\", \""))).collect(),
    ];
    for file in files {
        assert_eq!(read(&file, ""), CLEAN_ROWS, "{file:?}");
    }
}

#[test]
fn repeated_and_empty_headings_get_names() {
    let summary = Desk::with("uid,city,City,,amount\nu1,Oslo,Bergen,x,5\n").import("orders.csv");
    let names: Vec<_> = summary["columns"].as_array().unwrap().iter().map(|column| &column["name"]).collect();
    assert_eq!(names, ["uid", "city", "City_2", "column_4", "amount"]);
}

#[test]
fn cells_that_read_like_headings_are_no_header() {
    assert_eq!(read("k,via\nu1,email\nu2,store\n", "--uid k"), ["u1|email", "u2|store"]);
    assert_eq!(read("shopper,town\nAnn,Oslo\nuser,city\nBo,Rome\n", "--uid shopper").len(), 3);
}

#[test]
fn no_header() {
    assert_eq!(read(CLEAN.split_once('\n').unwrap().1, ""), CLEAN_ROWS);
    assert_eq!(read("u1,Oslo\nu2,Bergen\n", ""), ["u1|Oslo", "u2|Bergen"]);
    assert_eq!(read("uid,2025,2026\nu1,5,6\n", ""), ["u1|5|6"]);
}

#[test]
fn quotes_and_line_breaks_in_cells() {
    let file =
        "uid,note\nu1,12\" pizza\nu2,\"a, \"\"b\"\"\nc\"\nu3,\"\"\nu4,\"{\"\"x\"\": [1, 2]}\"\nu5,ʤ\"\n";
    assert_eq!(read(file, ""), ["u1|12\" pizza", "u2|a, \"b\"\nc", "u3|", "u4|{\"x\": [1, 2]}", "u5|ʤ\""]);
}

#[test]
fn a_quote_left_open_swallows_nothing() {
    Desk::with("uid,note\nu1,a\nu2,\"b\nu3,c\n").refuses("import orders.csv", &["line 3", "quote"]);
    Desk::with("uid,note\nu1,\"a\nu2,\"b\"\nu3,c\n").refuses("import orders.csv", &["line 2", "quote"]);
}

#[test]
fn rows_of_another_width_stop_the_import() {
    Desk::with(CLEAN.replace("1234.50", "1,234.50")).refuses("import orders.csv", &["line 2", "more cells"]);
    let desk = Desk::with(format!("{CLEAN}u3,2026-01-05"));
    desk.refuses("import orders.csv", &["line 5", "--pad-short-rows"]);
    desk.import("orders.csv --pad-short-rows");
    assert_eq!(desk.rows("orders")[3], "u3|2026-01-05|");
}

#[test]
fn pieces_of_a_large_file_never_split_a_row() {
    let row = |row: usize| format!("u{},\"line\r\nu0,{row},\"\"{}\",1\r", 30_000 - row, "x".repeat(row % 90));
    let file = format!("uid,note,amount\r\n{}", many(30_000, row));
    let desk = Desk::with(&file);
    let summary = desk.import("orders.csv");
    assert_eq!(
        (&summary["rows"], &summary["users"], &summary["amount"]),
        (&30_000.into(), &30_000.into(), &"30000".into())
    );
    let top = desk.run("report --measure 'SUM(orders.amount)' --top 2");
    assert_eq!(
        [&top["top"][0]["uid"], &top["top"][1]["uid"]],
        ["u30000", "u29999"],
        "ties go by first appearance"
    );
    Desk::with(file + "u1,x,oops\r\n")
        .refuses("import orders.csv", &["line 60002, column amount", "\"oops\""]);
}

#[test]
fn a_name_that_ends_in_total_is_no_subtotal() {
    let rows = |middle: &str| {
        read(format!("customer,city,amount\nAcme,Oslo,10\n{middle}\nBeta,Rome,30\n"), "").len()
    };
    assert_eq!(
        ["Acme Total,,10", "Q1 Total,,10", "Groupe Total,,20", "Groupe Total,Paris,20"].map(rows),
        [2, 2, 3, 3]
    );
    assert_eq!(read("customer,amount\nAcme,10\nBeta,30\nGroupe Total,20\n", "").len(), 3);
}

#[test]
fn sums_typed_beside_the_table_stop_nothing() {
    let desk = Desk::with("uid,amount,\na,1,Sum of amount\nb,2,3\nc,3,7\nd,4,10\ne,5,\n");
    desk.run("import orders.csv");
    assert_eq!(desk.users("TRUE"), 5);
}
