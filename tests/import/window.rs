//! The import flow and the Data screen, by label.

use std::time::{Duration, SystemTime};

use crowdlens::ui::Command;
use crowdlens::ui::Screen;
use eframe::egui::Event;

use crate::desk::{CLEAN, CLEAN_ROWS, Desk, rows_of};
use crate::support::Window;

fn opening(desk: &Desk, files: &[&str]) -> Window {
    Window::open(desk.root(), &Vec::from_iter(files.iter().map(|file| desk.root().join(file))))
}

fn on_data_screen(desk: &Desk) -> Window {
    let mut window = opening(desk, &["shop.crowdlens"]);
    window.send(Command::GoTo(Screen::Data));
    window
}

#[test]
fn a_typed_folder_becomes_two_tables_with_a_summary_that_reconciles() {
    let desk = Desk::new();
    desk.write("in/customers.csv", "uid,age\nu1,30\n");
    desk.write("in/orders.csv", "uid,date,Quantity,UnitPrice\nu1,2026-01-01,2,600.25\n,2026-01-02,1,5\n");
    let mut window = opening(&desk, &[]);
    window.click("Open data…");
    window.type_in("Path of a file or folder", "nowhere");
    window.enter();
    window.expect("no such file");
    window.type_in("Path of a file or folder", desk.root().join("in").to_str().unwrap());
    window.clicks(&["Open", "orders"]);
    for text in [
        "gmv = Quantity * UnitPrice",
        "1,205.50",
        "1,200.50 with a uid",
        "5.00 without",
        "gmv: 1,200.50, 5.00",
    ] {
        window.expect(text);
    }
    window.click("Import");
    window.expect("Imported 1 row into customers and 2 rows into orders");
    assert!(desk.root().join("Crowdlens/Orders.crowdlens").exists());
}

#[test]
fn questions_are_answered_and_guesses_corrected_by_mouse() {
    let desk = Desk::with(b"uid,card,date,amount,area\nu1,K\xf6ln1,03/04/2026,5,7\n");
    let mut window = opening(&desk, &["orders.csv"]);
    window.expect("Köln1");
    window.clicks(&[
        "Western European",
        "Day first",
        "Uid: uid",
        "card",
        "Type of area: number",
        "text",
        "Import",
    ]);
    assert_eq!(rows_of(&window.project(), "orders"), ["Köln1|u1|2026-04-03|5|7"]);
    assert!(
        window.project().snapshot().manifest.tables[0].column_named("area").unwrap().value_type.is_text()
    );
}

#[test]
fn cancelled_rows_are_left_out_with_both_totals_in_view() {
    let desk = Desk::with("uid,status,amount\nu1,paid,10\nu2,Cancelled,4\nu3,on hold,1\n");
    let mut window = opening(&desk, &["orders.csv"]);
    window.expect("Rows that count: 11 in 2 rows");
    window.expect("Every row: 15 in 3 rows");
    window.click("Count every row");
    window.expect("orders: 15 in 3 rows");
    window.clicks(&["Leave out cancelled and refunded ones", "on hold (1 in 1 row)"]);
    window.expect("orders: 10 in 1 row that count");
    window.click("Import");
    window.send(Command::GoTo(Screen::Data));
    window.expect("amount 10");
    window.expect("amount 15");
}

#[test]
fn the_questions_of_all_tables_are_on_one_screen_and_the_totals_follow() {
    let desk = Desk::with("uid,date,amount,revenue\nu1,03/04/2026,10,7\nu2,04/04/2026,20,9\n");
    desk.write("customers.csv", "uid,age\nu1,30\nu1,31\n");
    let mut window = opening(&desk, &["orders.csv", "customers.csv"]);
    for text in ["does the day or the month come first", "what the customer paid", "more than one row"] {
        window.expect(text);
    }
    window.click("Import");
    assert!(window.harness.state().project().is_none());
    window.clicks(&["Keep each uid's last row", "Day first", "orders"]);
    window.expect("orders: 30 in 2 rows");
    window.clicks(&["revenue", "Month first"]);
    window.expect("orders: 16 in 2 rows");
    window.click("Import");
    assert_eq!(rows_of(&window.project(), "orders"), ["u1|2026-03-04|10|7", "u2|2026-04-04|20|9"]);
    assert_eq!(rows_of(&window.project(), "customers"), ["u1|31"]);
}

#[test]
fn links_show_their_matches_and_can_be_changed() {
    let desk = Desk::with("uid,sku,gift,amount\nu1,A1,B2,5\nu2,C3,B2,6\n");
    desk.write("products.csv", "sku,colour\nA1,red\nB2,blue\n");
    let mut window = opening(&desk, &["orders.csv", "products.csv"]);
    window.expect("50% match: 1 of 2 rows");
    window.clicks(&["Link from orders to products: sku", "no link"]);
    assert!(!window.shows("% match"));
    window.clicks(&["Link to: products", "by gift"]);
    window.expect("100% match: 2 of 2 rows");
    window.click("Import");
    assert_eq!(rows_of(&window.project(), "orders"), ["u1|A1|B2|5|blue", "u2|C3|B2|6|blue"]);
}

#[test]
fn any_table_can_be_one_of_tags() {
    let desk = Desk::new();
    desk.write("facts.csv", "uid,what,said\nu1,city,Oslo\nu1,pet,cat\nu2,city,Rome\n");
    let mut window = opening(&desk, &["facts.csv"]);
    window.clicks(&["Kind: many rows*", "a row per user, tag and value", "Import"]);
    assert_eq!(rows_of(&window.project(), "facts_by_user"), ["u1|Oslo|cat", "u2|Rome|"]);
}

#[test]
fn the_names_in_an_archive_are_asked_about_and_then_make_its_tables() {
    let desk = Desk::new();
    desk.write("export.zip", crate::folders::archive_in_gbk());
    let mut window = opening(&desk, &["export.zip"]);
    window.clicks(&["Simplified Chinese", "Import"]);
    assert_eq!(rows_of(&window.project(), "退款"), ["a|2026-01-02|4"]);
}

#[test]
fn pasted_cells_and_rates() {
    let desk = Desk::new();
    let mut window = opening(&desk, &[]);
    window.click("Open data…");
    window.harness.event(Event::Paste("uid\tamount\r\nu1\t10 €\r\nu2\t£10\r\n".to_owned()));
    window.settle();
    window.type_in("GBP rate", "1.2");
    window.clicks(&["Convert", "Import"]);
    assert_eq!(rows_of(&window.project(), "pasted"), ["u1|10|EUR|10", "u2|12|GBP|10"]);
}

#[test]
fn bad_cells_are_marked_and_can_be_read_as_blank() {
    let desk = Desk::with(crate::bad_cells::BOOK);
    let mut window = opening(&desk, &["orders.csv"]);
    window.expect("Bad cell in Date: mid Sept");
    window.expect("Bad cell in Amount: #REF!");
    window.click("Read all 3 as blank");
    window.expect("Read 2 bad cells of Amount as blank");
    window.click("Import");
    assert_eq!(rows_of(&window.project(), "orders").len(), 5);
}

#[test]
fn files_that_change_their_encoding_are_asked_about_and_keep_their_table() {
    let desk = Desk::with(b"uid,date,city\nu1,2026-01-01,K\xf6ln\n");
    desk.import("orders.csv --encoding windows-1252");
    let mut window = on_data_screen(&desk);
    window.send(Command::Import(vec![desk.write("week 2.csv", "uid,date,city\nu2,2026-01-02,Malmö\n")]));
    window.expect("looks like UTF-8");
    window.clicks(&["Unicode", "Import"]);
    window.send(Command::Import(vec![desk.write("week 3.csv", b"uid,date,city\nu3,2026-01-03,\xc5rhus\n")]));
    window.clicks(&["Western European", "Import"]);
    assert_eq!(
        rows_of(&window.project(), "orders"),
        ["u1|2026-01-01|Köln", "u2|2026-01-02|Malmö", "u3|2026-01-03|Århus"]
    );
}

#[test]
fn the_preview_shows_numbers_without_a_binary_tail() {
    let desk = Desk::with("uid,amount\nu1,60.599999999999994\nu2,1.50\n");
    opening(&desk, &["orders.csv"]).expect("amount: 60.6, 1.50");
}

#[test]
fn cancel_leaves_nothing() {
    let desk = Desk::with(CLEAN);
    let mut window = opening(&desk, &["orders.csv"]);
    window.click("Cancel");
    assert!(window.harness.state().project().is_none() && !desk.root().join("Crowdlens").exists());
}

#[test]
fn a_dropped_file_shows_what_it_changes_and_can_be_undone() {
    let desk = Desk::with(CLEAN);
    desk.import("orders.csv");
    let mut window = on_data_screen(&desk);
    window.send(Command::Import(vec![
        desk.write("later.csv", "uid,date,amount\nu2,2026-12-31,1\nu3,2027-01-01,2\n"),
    ]));
    window.click("Replace the dates that come again");
    window.expect("1 added");
    window.expect("1 changed");
    window.click("Import");
    window.wait_for("amount 1,244.50");
    window.clicks(&["Undo the last import…", "Undo the import"]);
    window.wait_for("amount 1,229.50");
    assert_eq!(rows_of(&window.project(), "orders"), CLEAN_ROWS);
}

#[test]
fn the_data_screen_renames_retypes_hides_and_removes() {
    let desk = Desk::with("uid,amount,size,note\nu1,5,38,x\n");
    desk.import("orders.csv");
    let mut window = on_data_screen(&desk);
    window.click("Rename size…");
    window.type_in("New name", "fit");
    window.clicks(&["Rename", "Type of fit: number", "text", "Hide fit", "Remove note…", "Remove"]);
    let snapshot = window.project().snapshot();
    let columns = snapshot.manifest.tables[0]
        .columns
        .iter()
        .map(|column| (column.name.as_str(), column.value_type.name(), column.hidden));
    assert_eq!(Vec::from_iter(columns), [("amount", "number", false), ("fit", "text", true)]);
    window.clicks(&["Remove table…", "Remove"]);
    window.expect("no tables");
}

#[test]
fn a_folder_refreshes_by_hand_and_by_itself_but_never_with_a_half_written_file() {
    let desk = Desk::new();
    let write = |name: &str, rows: &str, age: u64| {
        let file =
            std::fs::File::options().append(true).open(desk.write(name, format!("uid,date,amount\n{rows}")));
        file.unwrap().set_modified(SystemTime::now() - Duration::from_secs(age)).unwrap();
    };
    write("orders/a.csv", "u1,2026-01-01,1\n", 0);
    desk.import("orders");
    let mut window = on_data_screen(&desk);
    window.click("Refresh");
    window.expect("no new or changed files");
    write("orders/b.csv", "u1,2026-01-02,2\n", 0);
    window.clicks(&["Refresh", "Import"]);
    write("orders/c.csv", "u1,2026-01-03,4\n", 60);
    write("orders/stalled.csv", "u1,2026-01-04,8", 60);
    window.click("Refresh by itself*");
    window.wait_for("amount 7");
    assert_eq!(rows_of(&window.project(), "orders").len(), 3);
}

#[test]
fn a_question_that_a_refresh_left_waits_on_the_data_screen() {
    let desk = crate::newest::with_a_question_waiting();
    let mut window = on_data_screen(&desk);
    window.expect("customers.csv lacked 1 user");
    window.click("Yes, remove them");
    window.expect("are removed");
    assert_eq!(rows_of(&window.project(), "customers"), ["u1|10", "u2|2"]);
}
