//! Input past a stated limit is refused by that limit's name, within a gigabyte of memory.

use std::process::Command;
use std::sync::Arc;

use crowdlens::model::limits::MAX_ROW_BYTES;
use parquet::basic::Compression;
use parquet::data_type::{ByteArray, ByteArrayType};
use parquet::file::properties::WriterProperties;
use parquet::file::writer::SerializedFileWriter;

use crate::packing::{gzip, zip};
use crate::program::{PROGRAM, PROJECT, Shop, refusal};

const EXPANSION: &str = "limit of 200 times its size";

fn capped(shop: &Shop, line: &str) -> String {
    let mut shell = Command::new("sh");
    shell.args(["-c", "ulimit -d 1000000; exec \"$@\"", "sh", PROGRAM]).args(Shop::arguments(line));
    // Each thread's stack counts too.
    refusal(&shell.env("RAYON_NUM_THREADS", "2").current_dir(shop.path("")).output().unwrap())
}

#[track_caller]
fn refuses(name: &str, bytes: impl AsRef<[u8]>, limit: &str) {
    let shop = Shop::empty();
    shop.write(name, bytes);
    let message = capped(&shop, &format!("import {name}"));
    assert!(message.contains(limit), "{message}");
    assert!(!shop.path(PROJECT).exists());
}

fn joined(count: usize, between: &str, part: impl Fn(usize) -> String) -> String {
    Vec::from_iter((0..count).map(part)).join(between)
}

#[test]
fn rows_and_columns_of_text() {
    let cell = "x".repeat(MAX_ROW_BYTES + 1);
    refuses(
        "a.csv",
        format!("uid,note\nu1,{cell}\nu2,b\n"),
        "line 2: a row is longer than the limit of 16 MB",
    );
    refuses("a.csv", format!("uid,note\nu1,\"{cell}{cell}"), "limit of 16 MB (is a quote left open?)");
    refuses("a.csv", format!("uid{}\n", ",a".repeat(16_384)), "columns in a.csv is past the limit of 16384");
    refuses("a.csv", format!("uid,amount\nu1,{}\n", "9".repeat(30)), "18 digits");
}

#[test]
fn gzip_that_expands_hugely() {
    let rows = gzip("u1,1\n".repeat(1 << 20).as_bytes());
    refuses("a.csv.gz", [gzip(b"uid,amount\n"), rows.repeat(1000)].concat(), EXPANSION);
}

/// A workbook with one shared text, and these cells on each of its rows.
fn workbook(shared: &str, rows: usize, cells: impl Fn(usize) -> String) -> Vec<u8> {
    let link = |kind: &str, to: &str| {
        let kind = format!("http://schemas.openxmlformats.org/officeDocument/2006/relationships/{kind}");
        format!(r#"<Relationships><Relationship Id="a" Type="{kind}" Target="{to}"/></Relationships>"#)
    };
    let rows = joined(rows, "", |row| format!(r#"<row r="{}">{}</row>"#, row + 1, cells(row + 1)));
    let book = r#"<workbook xmlns:r="http://schemas.openxmlformats.org/officeDocument/2006/relationships"><sheets><sheet name="S" r:id="a"/></sheets></workbook>"#;
    zip(&[
        ("_rels/.rels", link("officeDocument", "xl/workbook.xml").as_bytes()),
        ("xl/workbook.xml", book.as_bytes()),
        ("xl/_rels/workbook.xml.rels", link("worksheet", "worksheets/1.xml").as_bytes()),
        ("xl/sharedStrings.xml", format!("<sst><si><t>{shared}</t></si></sst>").as_bytes()),
        ("xl/worksheets/1.xml", format!("<worksheet><sheetData>{rows}</sheetData></worksheet>").as_bytes()),
    ])
}

#[test]
fn sheets_that_expand_hugely() {
    let shared = |row| format!(r#"<c r="A{row}" t="s"><v>0</v></c>"#);
    refuses("a.xlsx", workbook(&"x".repeat(1 << 20), 3000, shared), EXPANSION);
    refuses("a.xlsx", workbook("", 15_000, |row| format!(r#"<c r="XFD{row}"><v>1</v></c>"#)), EXPANSION);
    refuses("a.xlsx", workbook("", 1, |_| r#"<c r="ZZZ1"><v>1</v></c>"#.to_owned()), "limit of 16384");

    let content = r#"<office:document-content><office:body><office:spreadsheet><table:table table:name="S">
        <table:table-row table:number-rows-repeated="1000000">
        <table:table-cell table:number-columns-repeated="16000" office:value-type="float" office:value="1"/>
        </table:table-row></table:table></office:spreadsheet></office:body></office:document-content>"#;
    let parts = [
        ("mimetype", &b"application/vnd.oasis.opendocument.spreadsheet"[..]),
        ("META-INF/manifest.xml", b"<manifest:manifest/>"),
        ("content.xml", content.as_bytes()),
    ];
    refuses("a.ods", zip(&parts), "limit of 100000000");
}

#[test]
fn parquet_that_expands_hugely() {
    let schema =
        parquet::schema::parser::parse_message_type("message rows { required binary uid (STRING); }");
    let properties = WriterProperties::builder()
        .set_compression(Compression::SNAPPY)
        .set_dictionary_page_size_limit(1 << 20)
        .set_statistics_enabled(parquet::file::properties::EnabledStatistics::None);
    let mut writer =
        SerializedFileWriter::new(Vec::new(), Arc::new(schema.unwrap()), Arc::new(properties.build()))
            .unwrap();
    let mut group = writer.next_row_group().unwrap();
    let mut column = group.next_column().unwrap().unwrap();
    let values = vec![ByteArray::from(vec![b'x'; 100_000]); 1500];
    column.typed::<ByteArrayType>().write_batch(&values, None, None).unwrap();
    column.close().unwrap();
    group.close().unwrap();
    let mut bytes = writer.into_inner().unwrap();
    refuses("a.parquet", &bytes, "limit of 128 MB");
    // The first page's size, as 2 GB.
    bytes[7..12].copy_from_slice(&[0xfe, 0xff, 0xff, 0xff, 0x0f]);
    refuses("a.parquet", bytes, EXPANSION);
}

#[test]
fn json_that_is_deep_wide_or_sparse() {
    refuses("a.jsonl", format!("{}1{}\n", r#"{"a":"#.repeat(50_000), "}".repeat(50_000)), "limit of 127");
    refuses("a.jsonl", joined(17_000, "\n", |key| format!(r#"{{"k{key}":1}}"#)), "limit of 16384");
    refuses("a.jsonl", joined(20_000, "\n", |row| format!(r#"{{"k{}":1}}"#, row % 16_000)), EXPANSION);
    let keys = joined(2000, ",", |key| format!(r#""k{key}":1"#));
    refuses("a.jsonl", format!(r#"{{"{}":{{{keys}}}}}"#, "k".repeat(1 << 20)), "limit of 16 MB");
}

#[test]
fn questions() {
    let shop = Shop::imported();
    let spend = "report --measure 'SUM(orders.gmv)'";
    let cases = [
        (format!("report --crowd '{}TRUE{}'", "(".repeat(30_000), ")".repeat(30_000)), "limit of 64"),
        (format!("report --crowd '{}'", joined(10_001, " OR ", |_| "age=1".to_owned())), "limit of 10000"),
        (format!("report --crowd 'age > {}'", "9".repeat(39)), "limit of 38"),
        (format!("table orders --compute 'x = {}1'", "gmv+".repeat(20_000)), "limit of 64"),
        (format!("{spend} --top 4000000000"), "limit of 1000000"),
        (format!("{spend} --bins 4000000000"), "limit of 10000"),
        (format!("{spend} --edges {}", joined(10_000, ",", |edge| edge.to_string())), "limit of 10000"),
    ];
    for (line, limit) in cases {
        let message = capped(&shop, &line);
        assert!(message.contains(limit), "{message}");
    }
}

#[test]
fn sums_pass_64_bits_and_products_do_not_wrap() {
    let shop = Shop::empty();
    shop.write("big.csv", format!("uid,ds,gmv\n{}", format!("u1,2026-01-01,{}\n", i64::MAX).repeat(10)));
    let sum = (i128::from(i64::MAX) * 10).to_string();
    assert_eq!(shop.json("import big.csv")["tables"][0]["amount"], sum);
    assert_eq!(shop.json("report --measure 'SUM(big.gmv)'")["measure"]["sum"], sum);
    shop.json("table big --compute 'square = gmv * gmv'");
    assert!(capped(&shop, "report --measure 'SUM(big.square)'").contains("18 digits"));
}
