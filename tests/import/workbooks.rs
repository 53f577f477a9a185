//! A workbook is read as Excel shows it.

use rust_xlsxwriter::{Format, Workbook};

use crate::desk::{Desk, read};
use crate::packing::zip;

/// A workbook of one sheet, in which style 1 is a date. A cell that starts with `<` is its own XML.
pub fn sheet(properties: &str, rows: &[&[&str]]) -> Vec<u8> {
    let cell = |cell: &&str| match cell.starts_with('<') {
        true => (*cell).to_owned(),
        false if cell.parse::<f64>().is_ok() => format!("<c><v>{cell}</v></c>"),
        false => format!(r#"<c t="inlineStr"><is><t>{cell}</t></is></c>"#),
    };
    let rows = String::from_iter(
        rows.iter().map(|row| format!("<row>{}</row>", String::from_iter(row.iter().map(cell)))),
    );
    let link = |kind: &str, target: &str| {
        let kind = format!("http://schemas.openxmlformats.org/officeDocument/2006/relationships/{kind}");
        format!(r#"<Relationships><Relationship Id="rId1" Type="{kind}" Target="{target}"/></Relationships>"#)
    };
    let parts = [
        ("_rels/.rels", link("officeDocument", "xl/workbook.xml")),
        ("xl/_rels/workbook.xml.rels", link("worksheet", "worksheets/sheet1.xml")),
        (
            "xl/workbook.xml",
            format!(
                r#"<workbook><workbookPr {properties}/><sheets><sheet name="Orders" r:id="rId1"/></sheets></workbook>"#
            ),
        ),
        (
            "xl/styles.xml",
            r#"<styleSheet><cellXfs><xf numFmtId="0"/><xf numFmtId="14"/></cellXfs></styleSheet>"#.to_owned(),
        ),
        ("xl/worksheets/sheet1.xml", format!("<worksheet><sheetData>{rows}</sheetData></worksheet>")),
    ];
    zip(&parts.each_ref().map(|(name, xml)| (*name, xml.as_bytes())))
}

#[test]
fn a_merged_cell_is_on_all_its_rows_and_a_merged_number_counts_once() {
    let mut book = Workbook::new();
    let sheet = book.add_worksheet();
    sheet.write_row(0, 0, ["order_id", "uid", "item", "amount", "shipping"]).unwrap();
    for column in [0, 1, 4] {
        sheet.merge_range(1, column, 2, column, "", &Format::new()).unwrap();
    }
    sheet.write(1, 0, 501).unwrap().write(1, 1, 7).unwrap().write(1, 4, 4.5).unwrap();
    sheet.write(1, 2, "Wax").unwrap().write(1, 3, 10).unwrap();
    sheet.write(2, 2, "Strap").unwrap().write(2, 3, 20).unwrap();
    sheet.write(3, 0, 502).unwrap().write(3, 2, "Wax").unwrap().write(3, 3, 10).unwrap();
    let rows = read(book.save_to_buffer().unwrap(), "");
    assert_eq!(rows, ["7|501|Strap|20|", "7|501|Wax|10|4.5", "|502|Wax|10|"]);
}

#[test]
fn an_error_is_nobody() {
    let error = r#"<c t="e"><v>#REF!</v></c>"#;
    let desk = Desk::with(sheet("", &[&["uid", "amount"], &["a", "10"], &[error, "20"], &[error, "5"]]));
    assert_eq!(desk.import("orders.csv")["amount_without_uid"], "25");
    assert_eq!(desk.users("TRUE"), 1);
}

#[test]
fn a_uid_has_the_zeros_that_its_format_shows() {
    let (mut book, padded) = (Workbook::new(), Format::new().set_num_format("00000"));
    let sheet = book.add_worksheet().write_row(0, 0, ["uid", "amount"]).unwrap();
    sheet.write_with_format(1, 0, 7, &padded).unwrap().write(1, 1, 10).unwrap();
    sheet.write_with_format(2, 0, 42, &padded).unwrap().write(2, 1, 20).unwrap();
    assert_eq!(read(book.save_to_buffer().unwrap(), ""), ["00007|10", "00042|20"]);
}

#[test]
fn dates_that_lost_their_format_count_from_the_workbooks_own_first_day() {
    let formatted = r#"<c s="1"><v>44622</v></c>"#;
    let book =
        sheet(r#"date1904="1""#, &[&["uid", "date"], &["a", "44621"], &["b", formatted], &["c", "44623"]]);
    assert_eq!(read(book, ""), ["a|2026-03-02", "b|2026-03-03", "c|2026-03-04"]);
}

#[test]
fn sheets_that_continue_a_table_are_read_with_it() {
    let mut book = Workbook::new();
    for (name, row) in [("Jan", ["a", "2026-01-01", "10"]), ("Feb", ["b", "2026-02-01", "500"])] {
        let sheet = book.add_worksheet().set_name(name).unwrap();
        sheet.write_row(0, 0, ["uid", "date", "amount"]).unwrap().write_row(1, 0, row).unwrap();
    }
    book.add_worksheet().set_name("Notes").unwrap().write(0, 0, "By Ann").unwrap();
    let desk = Desk::with(book.save_to_buffer().unwrap());
    let summary = desk.import("orders.csv");
    assert!(
        summary["notes"].to_string().contains("Read the sheets Jan and Feb, and not Notes."),
        "{summary}"
    );
    assert_eq!(summary["amount"], "510");
    assert_eq!(desk.import("orders.csv")["files"], 0);
}

#[test]
fn an_amount_that_was_never_worked_out_is_asked_about() {
    let desk = Desk::with(sheet("", &[&["uid", "amount"], &["a", "10"], &["b", "<c><f>2*3</f></c>"]]));
    desk.refuses("import orders.csv", &["1 formula with no stored result", "--blank-bad-cells amount"]);
    assert_eq!(desk.import("orders.csv --blank-bad-cells amount")["amount"], "10");
}

#[test]
fn dates_that_a_spreadsheet_has_half_swapped_are_asked_about() {
    let third_of_february = r#"<c s="1"><v>46056</v></c>"#;
    let book = sheet("", &[&["uid", "date"], &["a", third_of_february], &["b", "25/03/2026"]]);
    Desk::with(&book).refuses("import orders.csv", &["--swap-dates yes"]);
    assert_eq!(read(&book, "--swap-dates yes"), ["a|2026-03-02", "b|2026-03-25"]);
    assert_eq!(read(&book, "--swap-dates no"), ["a|2026-02-03", "b|2026-03-25"]);
}
