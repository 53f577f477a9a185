//! Folders and archives as warehouses and shops write them.

use crate::desk::{Desk, read};
use crate::packing::zip;

/// With 订单.csv and 退款.csv, named as Windows in China names them.
pub fn archive_in_gbk() -> Vec<u8> {
    let mut bytes = zip(&[
        ("ORDS.csv", b"uid,date,amount\na,2026-01-01,10\n"),
        ("RFDS.csv", b"uid,date,amount\na,2026-01-02,4\n"),
    ]);
    for (plain, name) in [(b"ORDS", b"\xb6\xa9\xb5\xa5"), (b"RFDS", b"\xcd\xcb\xbf\xee")] {
        while let Some(at) = bytes.windows(4).position(|window| window == plain) {
            bytes[at..at + 4].copy_from_slice(name);
        }
    }
    bytes
}

#[test]
fn folders_are_columns_and_tell_like_files_apart() {
    let desk = Desk::new();
    for day in ["01", "02"] {
        desk.write(&format!("lake/orders/dt=2026-01-{day}/shop=A%2FB/part-00000"), "uid,amount\na,10\n");
    }
    desk.write("lake/orders/_SUCCESS", "");
    desk.write("lake/orders/_temporary/0/part-00001.csv", "uid,amount\nb,99\n");
    desk.write("lake/refunds/dt=2026-01-03/shop=A/part-00000", "uid,amount\na,4\n");
    assert!(desk.run("import lake").to_string().contains("_temporary"));
    assert_eq!(desk.rows("orders"), ["a|10|2026-01-01|A/B", "a|10|2026-01-02|A/B"]);
    assert_eq!(desk.rows("refunds"), ["a|4|2026-01-03|A"]);
}

#[test]
fn other_endings_are_read_or_named() {
    let desk = Desk::new();
    desk.write("orders/000000_0", "uid,date,amount\nc,2026-01-03,7\n");
    desk.write("orders/a.csv", "uid,date,amount\na,2026-01-01,10\n");
    desk.write("orders/b.json", r#"[{"uid": "b", "date": "2026-01-02", "amount": 5}]"#);
    desk.write("orders/settings.json", r#"{"theme": "dark"}"#);
    desk.write("orders/more.dat", "uid,date,amount\nd,2026-01-04,1\n");
    let answer = desk.run("import orders").to_string();
    assert!(answer.contains("more.dat") && answer.contains("Left out settings.json"), "{answer}");
    assert_eq!(desk.spend("orders"), "22");
}

#[test]
fn a_delta_table_is_refused() {
    let desk = Desk::new();
    desk.write("orders/part-0.csv", "uid,amount\na,1\n");
    desk.write("orders/_delta_log/00000.json", "{}");
    desk.refuses("import orders", &["Delta table", "plain Parquet"]);
}

#[test]
fn names_in_no_known_encoding_are_asked_about() {
    let desk = Desk::new();
    desk.write("export.zip", archive_in_gbk());
    desk.refuses("import export.zip", &["--name-encoding gbk", "订单.csv"]);
    desk.run("import export.zip --name-encoding gbk");
    assert_eq!([desk.spend("订单"), desk.spend("退款")], ["10", "4"]);
}

#[test]
fn mailchimps_file_names_become_a_column() {
    let file = |address: &str| format!("Email Address,MEMBER_RATING,LEID\n{address}@example.com,2,1\n");
    let desk = Desk::new();
    desk.write(
        "export.zip",
        zip(&[
            ("subscribed_members_9c.csv", file("a").as_bytes()),
            ("unsubscribed_members_9c.csv", file("b").as_bytes()),
        ]),
    );
    desk.import("export.zip");
    assert_eq!([desk.users("TRUE"), desk.users("Status = 'unsubscribed'")], [2, 1]);
}

#[test]
fn unix_times_are_read_in_the_zone_chosen() {
    let file = "uid,ts\nu1,1769875200\n";
    assert_eq!(read(file, ""), ["u1|2026-01-31"]);
    assert_eq!(read(file, "--zone Asia/Shanghai"), ["u1|2026-02-01"]);
    Desk::with(file).refuses("import orders.csv --zone Atlantis", &["no time zone"]);
}
