//! Input past a stated limit is refused by that limit's name, within a gigabyte of memory.

use std::process::Command;
use std::sync::Arc;

use crowdlens::model::limits::MAX_ROW_BYTES;
use parquet::basic::Compression;
use parquet::data_type::{ByteArray, ByteArrayType};
use parquet::file::properties::WriterProperties;
use parquet::file::writer::SerializedFileWriter;

use crate::PROGRAM;
use crate::packing::{gzip, zip};
use crate::program::{PROJECT, Shop, refusal};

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

/// A file whose footer holds only a schema: groups of these names, each within the last, around some columns.
fn parquet_schema(groups: &[&str], columns: usize) -> Vec<u8> {
    let number = |number: usize| {
        (0..4).map(move |digit| (number >> (7 * digit)) as u8 & 0x7f | u8::from(digit < 3) << 7)
    };
    let mut footer = Vec::from_iter([0x15, 2, 0x19, 0xfc].into_iter().chain(number(groups.len() + columns)));
    for (at, name) in groups.iter().enumerate() {
        let children = if at + 1 == groups.len() { columns } else { 1 };
        footer.extend([0x35, 0, 0x18].into_iter().chain(number(name.len())).chain(name.bytes()));
        footer.extend([0x15].into_iter().chain(number(2 * children)).chain([0]));
    }
    footer.extend(b"\x15\x02\x25\x00\x18\x01a\x00".repeat(columns));
    footer.extend(b"\x16\x00\x19\x0c\x00");
    [b"PAR1", &footer[..], &(footer.len() as u32).to_le_bytes(), b"PAR1"].concat()
}

#[test]
fn parquet_that_is_deep_or_wide() {
    refuses("a.parquet", parquet_schema(&["a"; 100_000], 1), "nesting of fields is past the limit of 127");
    refuses("a.parquet", parquet_schema(&["a"], 17_000), "limit of 16384");
    refuses("a.parquet", parquet_schema(&["a", &"b".repeat(1 << 20)], 16_000), "limit of 16 MB");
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

/// A sum that is as shallow as it can be.
fn sum(terms: usize, term: &str) -> String {
    if terms == 1 {
        term.to_owned()
    } else {
        format!("({}+{})", sum(terms / 2, term), sum(terms - terms / 2, term))
    }
}

#[test]
fn formulas_labels_sequences_and_exports() {
    let shop = Shop::imported();
    shop.write("day.csv", crate::january(1, 11_000));
    shop.json("import day.csv --table orders");
    let label = |tiers| {
        format!("\"CASE {} END\"", joined(tiers, " ", |tier| format!("WHEN age={tier} THEN 't{tier}'")))
    };
    let cases = [
        (format!("report --measure {}", sum(501, "age")), "formula is past the limit of 500"),
        (format!("report --measure SUM({})", sum(501, "orders.gmv")), "formula is past the limit of 500"),
        (format!("table orders --compute x={}", sum(501, "gmv")), "formula is past the limit of 500"),
        (format!("report --by {}", label(1_001)), "CASE is past the limit of 1000"),
        (format!("save Tier --measure {}", label(1_001)), "CASE is past the limit of 1000"),
        (format!("report --crowd 'steps(1 DAY{}) > 1'", ", orders".repeat(17)), "limit of 16"),
        ("ladder --orders 4000000000".to_owned(), "limit of 10000"),
        ("predict Soon --days 4000000000".to_owned(), "too little history"),
        (format!("export -o a.csv --save A --segments {}", label(201)), "limit of 200"),
        ("export -o a.csv --save A --groups 27".to_owned(), "limit of 26"),
        ("export -o a.csv --save A --part-rows 1".to_owned(), "limit of 10000"),
    ];
    for (line, limit) in cases {
        let message = capped(&shop, &line);
        assert!(message.contains(limit), "{message}");
    }
}

#[test]
fn definitions_files() {
    let shop = Shop::imported();
    let crowds = |count, rule: fn(usize) -> String| {
        joined(count, "", |at| {
            format!(
                "[[crowd]]\nname='c{at}'\nrule=\"{}\"\n",
                if at == 0 { "TRUE".to_owned() } else { rule(at) }
            )
        })
    };
    let cases = [
        (crowds(1_001, |_| "TRUE".to_owned()), "limit of 1000"),
        (crowds(200, |at| format!("crowd('c{}')", at - 1)), "limit of 256"),
        (format!("[[crowd]]\nname='a'\nentries=[{}]", "'a',".repeat(10_000_000)), "limit of 16000000"),
        (format!("a={}", "[".repeat(100_000)), "does not read as definitions"),
    ];
    for (text, limit) in cases {
        shop.write("a.toml", format!("format=1\n{text}"));
        let message = capped(&shop, "definitions --load a.toml");
        assert!(message.contains(limit), "{message}");
    }
}

#[test]
fn cards_on_a_board() {
    let mut library = crowdlens::model::Library::default();
    let error =
        (0..=200).map(|_| library.pin("Weekly", Default::default())).position(|pinned| pinned.is_err());
    assert_eq!((error, library.boards[0].pins.len()), (Some(200), 200));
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
