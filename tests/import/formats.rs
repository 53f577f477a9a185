//! Each format and encoding gives the rows of a clean CSV file.

use std::sync::Arc;

use crowdlens::model::recipe::Reading;
use crowdlens::model::{Error, Progress};
use crowdlens::project::Project;
use crowdlens::project::importing::{Choices, Source, first_column};
use parquet::data_type::{ByteArrayType, DoubleType, Int64Type};
use rust_xlsxwriter::{ExcelDateTime, Format, Workbook};

use crate::desk::{CLEAN, CLEAN_ROWS, Desk, read};
use crate::packing::{gzip, zip};

#[test]
fn any_delimiter() {
    for delimiter in [",", ";", "\t", "|", " | ", " "] {
        assert_eq!(read(CLEAN.replace(',', delimiter), ""), CLEAN_ROWS, "{delimiter:?}");
    }
}

#[test]
fn aligned_columns_with_blanks_and_spaces() {
    let text = "\
uid   date        city         amount
----  ----------  ---------  --------
u1    2026-12-30  New York   1,234.50
u2    2026-12-31                   12
u3    2026-12-31  Oslo
";
    assert_eq!(read(text, ""), ["u1|2026-12-30|New York|1234.5", "u2|2026-12-31||12", "u3|2026-12-31|Oslo|"]);
}

#[test]
fn gzip_and_zip() {
    let desk = Desk::new();
    desk.write("orders.csv.gz", gzip(CLEAN.as_bytes()));
    desk.import("orders.csv.gz");
    assert_eq!(desk.rows("orders"), CLEAN_ROWS);

    let entries = [
        ("__MACOSX/._orders.csv", &b"\0\x05"[..]),
        ("in/orders.csv", CLEAN.as_bytes()),
        ("customers.csv", b"uid,age\nu1,30\n"),
    ];
    desk.write("all.zip", zip(&entries));
    desk.import("all.zip");
    assert_eq!(desk.rows("orders"), CLEAN_ROWS, "the same contents are skipped, however they are packed");
    assert_eq!(desk.rows("customers"), ["u1|30"]);

    let whole = gzip(crate::desk::many(5000, |row| format!("u{row},2026-01-01,{row}")).as_bytes());
    desk.write("cut.csv.gz", &whole[..whole.len() / 2]);
    desk.refuses("import cut.csv.gz", &["cut.csv.gz", "cannot be read to its end"]);
}

#[test]
fn json_lines() {
    let lines = r#"{"uid": 9007199254740993, "date": "2026-12-30", "amount": 1.234}

{"date": "2026-12-31", "uid": "u2", "amount": null, "address": {"city": "Oslo"}, "tags": ["a", "b"]}"#;
    assert_eq!(read(lines, ""), ["9007199254740993|2026-12-30|1.234||", "u2|2026-12-31||Oslo|a, b"]);
    Desk::with("{\"uid\": 1}\n{\"uid\": \n").refuses("import orders.csv", &["line 2", "JSON"]);
}

fn workbook(uid: impl rust_xlsxwriter::IntoExcelData) -> Vec<u8> {
    let mut book = Workbook::new();
    book.add_worksheet().set_name("Cover").unwrap().write(0, 0, "Sales report").unwrap();
    let sheet = book.add_worksheet().set_name("Orders").unwrap();
    let day = Format::new().set_num_format("dd/mm/yyyy");
    sheet.write(0, 1, "December").unwrap().write_row(2, 1, ["uid", "date", "amount"]).unwrap();
    sheet.write(3, 1, uid).unwrap().write(3, 3, 0.1 + 0.2).unwrap();
    sheet.write_with_format(3, 2, ExcelDateTime::from_ymd(2026, 3, 4).unwrap(), &day).unwrap();
    sheet.write_row(4, 1, ["007", "2026-03-05", "1.234,5"]).unwrap();
    sheet.write(5, 1, "Total").unwrap().write(5, 3, 1234.8).unwrap();
    book.add_worksheet()
        .set_name("Returns")
        .unwrap()
        .write_row(0, 0, ["uid", "reason"])
        .unwrap()
        .write_row(1, 0, ["u9", "late"])
        .unwrap();
    book.save_to_buffer().unwrap()
}

#[test]
fn xlsx_with_a_choice_of_sheet() {
    assert_eq!(read(workbook(17850.0), ""), ["007|2026-03-05|1234.5", "17850|2026-03-04|0.3"]);
    assert_eq!(read(workbook(1.0), "--sheet returns"), ["u9|late"]);
    Desk::with(workbook(1.0))
        .refuses("import orders.csv --sheet Sales", &["no sheet named", "--sheet Orders"]);
    Desk::with(workbook(1_234_567_890_123_456_789.0))
        .refuses("import orders.csv", &["row 4, column uid", "rounded"]);
}

#[test]
fn xls() {
    assert_eq!(read(include_bytes!("clean.xls"), ""), CLEAN_ROWS);
}

/// Its columns are read side by side, and must not disturb one another's place in the file.
#[test]
fn a_wide_parquet_file_of_many_pages() {
    use parquet::file::{properties::WriterProperties, writer::SerializedFileWriter};
    let fields = String::from_iter((1..12).map(|column| format!("required int64 n{column};")));
    let schema = parquet::schema::parser::parse_message_type(&format!(
        "message rows {{ required int64 uid; {fields} }}"
    ));
    let pages =
        WriterProperties::builder().set_write_batch_size(20).set_data_page_row_count_limit(20).build();
    let mut writer =
        SerializedFileWriter::new(Vec::new(), Arc::new(schema.unwrap()), Arc::new(pages)).unwrap();
    let mut group = writer.next_row_group().unwrap();
    for factor in 1..=12 {
        let mut column = group.next_column().unwrap().unwrap();
        column
            .typed::<Int64Type>()
            .write_batch(&Vec::from_iter((1..=5000).map(|row| row * factor)), None, None)
            .unwrap();
        column.close().unwrap();
    }
    group.close().unwrap();
    let desk = Desk::new();
    desk.write("wide.parquet", writer.into_inner().unwrap());
    desk.import("wide.parquet --kind users");
    assert_eq!(desk.run("report --measure n11")["measure"]["sum"], (12 * 5000 * 5001 / 2).to_string());
}

#[test]
fn parquet_texts_read_the_same_in_every_encoding() {
    use parquet::basic::Encoding;
    use parquet::file::properties::{WriterProperties, WriterVersion};
    let note = |row: usize| format!("n\u{e9}{}", "x".repeat(row % 7 * 25));
    let uids = Vec::from_iter((0..9000).map(|row| format!("u{row}").as_str().into()));
    let (depths, notes) =
        (Vec::from_iter((0..9000).map(|row| i16::from(row % 3 > 0))), (0..9000).filter(|row| row % 3 > 0));
    let notes = Vec::from_iter(notes.map(|row| note(row).as_str().into()));
    let mut expected = Vec::from_iter(
        (0..9000).map(|row| format!("u{row}|{}", if row % 3 > 0 { note(row) } else { String::new() })),
    );
    expected.sort();
    let schema = "message rows { required binary uid (STRING); optional binary note (STRING); }";
    let schema = Arc::new(parquet::schema::parser::parse_message_type(schema).unwrap());
    for version in [WriterVersion::PARQUET_1_0, WriterVersion::PARQUET_2_0] {
        for (has_dictionary, encoding) in
            [(true, Encoding::PLAIN), (false, Encoding::PLAIN), (false, Encoding::DELTA_BYTE_ARRAY)]
        {
            // The uids outgrow their dictionary.
            let pages =
                WriterProperties::builder().set_writer_version(version).set_dictionary_page_size_limit(5000);
            let pages = pages.set_dictionary_enabled(has_dictionary).set_encoding(encoding);
            let pages = pages.set_write_batch_size(100).set_data_page_row_count_limit(700).build();
            let mut writer =
                parquet::file::writer::SerializedFileWriter::new(Vec::new(), schema.clone(), Arc::new(pages))
                    .unwrap();
            let mut group = writer.next_row_group().unwrap();
            for (values, depths) in [(&uids, None), (&notes, Some(&depths[..]))] {
                let mut column = group.next_column().unwrap().unwrap();
                column.typed::<ByteArrayType>().write_batch(values, depths, None).unwrap();
                column.close().unwrap();
            }
            group.close().unwrap();
            assert!(read(writer.into_inner().unwrap(), "--kind users") == expected, "{version:?} {encoding}");
        }
    }
}

#[test]
fn a_json_key_may_first_appear_on_the_last_line() {
    let filler = "x".repeat(1000);
    let lines = crate::desk::many(6000, |row| format!(r#"{{"uid":"u{row}","note":"{filler}"}}"#));
    for flags in ["", "--type points=number"] {
        let desk = Desk::with(format!("{lines}{{\"uid\":\"last\",\"points\":7}}\n"));
        desk.import(&format!("orders.csv --kind users {flags}"));
        assert_eq!((desk.users("TRUE"), desk.sum("points")), (6001, "7".to_owned()));
    }
}

#[test]
fn ods() {
    let text = |text: &str| {
        format!(r#"<table:table-cell office:value-type="string"><text:p>{text}</text:p></table:table-cell>"#)
    };
    let content = format!(
        r#"<office:document-content><office:body><office:spreadsheet><table:table table:name="Orders"><table:table-row>{}</table:table-row><table:table-row>{}<table:table-cell office:value-type="date" office:date-value="2026-03-04"/><table:table-cell office:value-type="float" office:value="12.5"/></table:table-row></table:table></office:spreadsheet></office:body></office:document-content>"#,
        ["uid", "date", "amount"].map(text).concat(),
        text("u1")
    );
    let parts = [
        ("mimetype", &b"application/vnd.oasis.opendocument.spreadsheet"[..]),
        ("META-INF/manifest.xml", b"<manifest:manifest/>"),
        ("content.xml", content.as_bytes()),
    ];
    assert_eq!(read(zip(&parts), ""), ["u1|2026-03-04|12.5"]);
}

#[test]
fn parquet() {
    let schema = "message rows { required int64 uid; optional int64 date (TIMESTAMP(NANOS,false)); required int64 amount (DECIMAL(12,3));
        required double weight; optional group tags (LIST) { repeated group list { required binary element (STRING); } } }";
    let schema = Arc::new(parquet::schema::parser::parse_message_type(schema).unwrap());
    let mut writer =
        parquet::file::writer::SerializedFileWriter::new(Vec::new(), schema, Arc::default()).unwrap();
    let mut group = writer.next_row_group().unwrap();
    macro_rules! column {
        ($type:ty, $($batch:expr),*) => {
            let mut column = group.next_column().unwrap().unwrap();
            column.typed::<$type>().write_batch($($batch),*).unwrap();
            column.close().unwrap();
        };
    }
    column!(Int64Type, &[i64::MAX, 2], None, None);
    column!(Int64Type, &[1_798_761_599_999_000_000], Some(&[1, 0]), None);
    column!(Int64Type, &[1234, -5], None, None);
    column!(DoubleType, &[0.1 + 0.2, 2.0], None, None);
    column!(ByteArrayType, &["a".into(), "b".into()], Some(&[2, 2, 0]), Some(&[0, 1, 0]));
    group.close().unwrap();
    let bytes = writer.into_inner().unwrap();
    let expected = ["2||-0.005|2|", "9223372036854775807|2026-12-31|1.234|0.3|a, b"];
    assert_eq!(read(&bytes, ""), expected);
    assert_eq!(read(gzip(&bytes), ""), expected);
    Desk::with(&bytes[..bytes.len() - 9]).refuses("import orders.csv", &["damaged"]);
}

#[test]
fn what_is_no_table_is_refused_by_name() {
    Desk::with("").refuses("import orders.csv", &["orders.csv is empty"]);
    Desk::with("uid,date,amount\n").refuses("import orders.csv", &["no rows"]);
    Desk::with("<html><table>").refuses("import orders.csv", &["web page"]);
    Desk::with(b"PK\x03\x04 and no more").refuses("import orders.csv", &["damaged"]);
    Desk::new().refuses("import missing.csv", &["missing.csv", "no such file"]);
    let desk = Desk::with(CLEAN);
    desk.write("shop.crowdlens", "not a project");
    desk.refuses("import orders.csv", &["not a Crowdlens project"]);
}

#[test]
fn a_cancelled_changed_or_vanished_source_leaves_no_project() {
    let desk = Desk::with(CLEAN);
    let sources = Source::list(&[desk.root().join("orders.csv")]).unwrap();
    let import = |progress: &Progress| {
        Project::import_at(&desk.project_path(), &sources, &Choices::default(), progress).err().unwrap()
    };
    let cancelled = Progress::default();
    cancelled.cancel();
    assert_eq!(import(&cancelled), Error::Cancelled);
    let path = desk.write("orders.csv", format!("{CLEAN}u3,2026-01-01,5\n"));
    assert!(import(&Progress::default()).to_string().contains("changed while"));
    std::fs::remove_file(path).unwrap();
    assert!(import(&Progress::default()).to_string().contains("no such file"));
    assert!(!desk.project_path().exists());
}

#[test]
fn a_list_is_the_first_column() {
    let list =
        |text: &str| first_column(&Source::from_bytes("list", text.as_bytes()), &Reading::default()).unwrap();
    assert_eq!(list("Email;Name\nA@example.com;Ann\n\n'007;Bo\n"), ["A@example.com", "007"]);
    assert_eq!(list("u2,email\nu3,phone\n"), ["u2", "u3"]);
    assert_eq!(list("ann lee\nbo ek\n"), ["ann lee", "bo ek"]);
    assert_eq!(list("uid\nTotal\n\"a,b\"\n---\n"), ["Total", "a,b", "---"]);
}
