//! The less usual ways in which programs write text, JSON and Parquet.

use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use parquet::data_type::Int64Type;
use parquet::file::metadata::KeyValue;
use parquet::file::properties::WriterProperties;
use parquet::file::writer::SerializedFileWriter;
use polars_arrow_format::ipc;

use crate::desk::{CLEAN_ROWS, Desk, many, read};

#[test]
fn one_space_parts_two_figures() {
    let text =
        " customer_id  date units  dollar_value\n 00001 20260302  1      10\n 00001 20260303  2   47.19\n";
    assert_eq!(read(text, ""), ["00001|2026-03-02|1|10", "00001|2026-03-03|2|47.19"]);
    let timed = "uid  order date\nu1   2026-03-02 10:00\nu2   2026-03-03 11:00\n";
    assert_eq!(read(timed, ""), ["u1|2026-03-02", "u2|2026-03-03"]);
}

#[test]
fn a_backslash_escapes_a_quote_only_where_nothing_else_makes_sense() {
    let text = r#""uid","item","amount"
"u1","Frame 8\", oak","5"
"u2","C:\","6"
"u3","\"Big\" mug \\","7"
"#;
    assert_eq!(read(text, ""), [r#"u1|Frame 8", oak|5"#, r"u2|C:\|6", r#"u3|"Big" mug \\|7"#]);
}

#[test]
fn backticks_and_two_lines_of_totals() {
    let text =
        "uid,state,note,amount\n`u1,`SUCCESS,`,`10\n`u2,`SUCCESS,`tea,`5.5\n总交易单数,总金额\n`2,`15.5\n";
    assert_eq!(read(text, ""), ["u1|SUCCESS||10", "u2|SUCCESS|tea|5.5"]);
}

#[test]
fn a_date_may_have_only_its_hour() {
    assert_eq!(
        read("uid,time\nu1,2026-03-02 09\nu1,2026-03-25 14\n", ""),
        ["u1|2026-03-02", "u1|2026-03-25"]
    );
}

#[test]
fn tags_in_brackets_need_no_quotes() {
    let desk = Desk::with("uid,interests\nu1,[Shoes]\nu2,\"[Bags, Shoes]\"\nu3,[]\n");
    desk.import("orders.csv");
    assert_eq!(desk.users("LATEST(orders.interests) = 'Shoes'"), 2);
}

#[test]
fn json_lists() {
    let rows = r#"[
      {"uid": "u1", "date": "2026-12-30", "amount": 1234.50},
      {"uid": "u2", "date": "2026-12-31", "amount": -12},
      {"uid": "u1", "date": "2026-01-02", "amount": 7}
    ]"#;
    assert_eq!(read(rows, ""), CLEAN_ROWS);
    let answer = format!(r#"{{"count": 3, "meta": {{"pages": [{{}}]}}, "data": {rows}, "errors": []}}"#);
    assert_eq!(read(&answer, ""), CLEAN_ROWS);
    assert_eq!(read(answer.replace('\n', ""), ""), CLEAN_ROWS);
    Desk::with(&rows[..rows.len() - 1]).refuses("import orders.csv", &["not one whole JSON list"]);

    let long = many(20_000, |row| format!(r#"{{"uid": "u{row}", "amount": 2}},"#)).replace('\n', "");
    let summary = Desk::with(format!("[{}]", long.trim_end_matches(','))).import("orders.csv");
    assert_eq!(summary["amount"], "40000");
}

/// Columns of whole numbers.
pub fn parquet(fields: &str, columns: &[&[i64]], footer: Option<KeyValue>) -> Vec<u8> {
    let schema =
        parquet::schema::parser::parse_message_type(&format!("message rows {{ {fields} }}")).unwrap();
    let properties = WriterProperties::builder().set_key_value_metadata(footer.map(|entry| vec![entry]));
    let mut writer =
        SerializedFileWriter::new(Vec::new(), Arc::new(schema), Arc::new(properties.build())).unwrap();
    let mut group = writer.next_row_group().unwrap();
    for values in columns {
        let mut column = group.next_column().unwrap().unwrap();
        column.typed::<Int64Type>().write_batch(values, None, None).unwrap();
        column.close().unwrap();
    }
    group.close().unwrap();
    writer.into_inner().unwrap()
}

#[test]
fn a_parquet_timestamp_has_the_day_of_its_own_zone() {
    let timestamp = ipc::Timestamp { unit: ipc::TimeUnit::Millisecond, timezone: Some("+08:00".to_owned()) };
    let field = ipc::Field {
        name: Some("date".to_owned()),
        type_: Some(ipc::Type::Timestamp(Box::new(timestamp))),
        ..Default::default()
    };
    let schema = ipc::Schema { fields: Some(vec![field]), ..Default::default() };
    let message =
        ipc::Message { header: Some(ipc::MessageHeader::Schema(Box::new(schema))), ..Default::default() };
    let footer = BASE64_STANDARD.encode(ipc::planus::Builder::new().finish(message, None));
    // Half past five in the evening of 31 January, in UTC.
    let file = |footer| {
        parquet(
            "required int64 uid; required int64 date (TIMESTAMP(MILLIS,true));",
            &[&[1], &[1_769_880_600_000]],
            footer,
        )
    };
    let zoned = file(Some(KeyValue::new("ARROW:schema".to_owned(), footer)));
    let desk = Desk::new();
    desk.write("visits.parquet", &zoned);
    desk.import("visits.parquet --kind activity");
    let project = crowdlens::project::Project::open(&desk.project_path()).unwrap();
    let zone = crowdlens::model::Zone::Named("+08:00".to_owned());
    assert_eq!(project.snapshot().manifest.tables[0].recipe.zone, Some(zone));
    assert_eq!(read(zoned, ""), ["1|2026-02-01"]);
    assert_eq!(read(file(None), ""), ["1|2026-01-31"]);
}
