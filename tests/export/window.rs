//! The dialogs, by their labels.

use crowdlens::model::Day;

use crate::Shop;
use crate::support::Window;

fn open(shop: &Shop) -> Window {
    Window::open(shop.0.path(), &[shop.path("shop.crowdlens")])
}

fn three_users() -> Shop {
    Shop::of_users("uid,age,email\nann01,30,a@example.com\nbob02,20,b@example.com\ncyd03,41,\n")
}

#[test]
fn two_clicks_export_the_crowd_and_never_replace_a_file_unasked() {
    let shop = three_users();
    let mut window = open(&shop);
    window.set_crowd("age >= 30");
    window.clicks(&["Export 2 users…", "Export 2 users"]);
    window.expect("Exported 2 users.");
    let name =
        shop.files().into_iter().find(|file| file.ends_with(&format!("{}.csv", Day::today()))).unwrap();
    assert_eq!(shop.read(&name), "uid\nann01\ncyd03\n");

    window.clicks(&["Done", "Export 2 users…", "+ Column", "age"]);
    window.expect("cyd03, 41");
    window.type_in("File", &name);
    window.click("Export 2 users");
    window.expect("already a file of this name");
    assert_eq!(shop.read(&name), "uid\nann01\ncyd03\n");
    window.click("Replace the file");
    assert_eq!(shop.read(&name), "uid,age\nann01,30\ncyd03,41\n");
}

#[test]
fn a_hashed_list_leaves_out_who_is_never_contacted() {
    let shop = three_users();
    shop.run("save Young --crowd 'age < 25'");
    let mut window = open(&shop);
    window.clicks(&[
        "Export 3 users…",
        "Never contact: no list chosen",
        "Young",
        "Format: CSV",
        "Customer list for Meta",
    ]);
    window.expect("Left out: 1 user on the never-contact list.");
    window.expect("Left out: 1 user with no usable address.");
    window.type_in("File", "ads.csv");
    window.click("Export 1 user");
    assert_eq!(shop.lines("ads.csv"), [crowdlens::model::sha256_hex("a@example.com")]);
}

#[test]
fn the_clipboard_gets_the_same_users() {
    let shop = three_users();
    shop.run("save Young --crowd 'age < 25'");
    shop.run("never-contact Young");
    let mut window = open(&shop);
    window.click("Export…");
    window.find("Copy to clipboard").click();
    let copied = std::iter::repeat_n((), 10_000).find_map(|()| {
        window.harness.step();
        window.harness.output().platform_output.commands.iter().find_map(|command| match command {
            eframe::egui::OutputCommand::CopyText(text) => Some(text.clone()),
            _ => None,
        })
    });
    assert_eq!(copied.unwrap(), "uid\nann01\ncyd03\n");
}

#[test]
fn a_campaign_shows_its_results() {
    let shop = Shop::sample();
    shop.run("export -o spring.csv --as-of 2026-11-30 --hold-out 20%");
    let mut window = open(&shop);
    window.clicks(&["Project: shop", "Campaigns…"]);
    window.expect("Hold-out, ");
    window.expect("a lift of");
    assert!(window.copied_by("Copy the figures").contains("\nHold-out\t"));
    window.clicks(&["Delete this record…", "Delete"]);
    window.expect("Nothing has been exported yet");
}

#[test]
fn forgetting_also_clears_the_rules_on_screen() {
    let shop = three_users();
    let mut window = open(&shop);
    window.set_crowd("uid IN ('bob02', 'ann01')");
    window.clicks(&["Project: shop", "Forget users…"]);
    window.type_in("Uids or addresses, one a line", "bob02");
    window.clicks(&["I understand that this cannot be undone", "Forget 1 user"]);
    window.expect("Forgot 1 user and 1 row.");
    window.click("Done");
    window.expect("Export 1 user…");
    drop(window);
    assert_eq!(shop.traces(&["bob02", "b@example.com", "ann01"]), ["ann01"]);
}

#[test]
fn the_crowd_menu_gives_sql_for_each_warehouse() {
    let shop = three_users();
    let mut window = open(&shop);
    window.set_crowd("age > 25");
    window.clicks(&["Crowd menu", "Copy as SQL…", "Warehouse: PostgreSQL", "ClickHouse"]);
    window.expect("toDecimal256");
    window.click("Copy");
    window.expect("Copied the query for ClickHouse");
}

#[test]
fn one_click_bars_those_who_have_not_agreed() {
    let shop = Shop::of_users("uid,Accepts Email Marketing\nann01,yes\nbob02,no\ncyd03,\n");
    let mut window = open(&shop);
    window.click("Export 3 users…");
    window.expect("2 have not agreed");
    window.click("Never contact those who have not agreed");
    assert_eq!(window.copied_by("Copy to clipboard"), "uid\nann01\n");
    window.settle();
    assert_eq!(shop.count("contacted(1)"), 0);
}

#[test]
fn next_weeks_segments_and_board_are_on_disk_in_four_clicks() {
    let shop = Shop::sample();
    let tiers =
        [5000, 2000, 1000, 300].map(|least| format!("WHEN SUM(orders.gmv) > {least} THEN 'Over {least}' "));
    shop.run(&format!("save Tier --measure \"CASE {}ELSE 'Rest' END\"", tiers.concat()));
    let mut window = open(&shop);
    window.clicks(&["Copy or save Distribution", "Pin to a board…"]);
    window.enter();
    window.clicks(&["Export 3,000 users…", "Segments, groups*", "Segments: none", "Tier"]);
    let (rich, richest) = (shop.count("SUM(orders.gmv) > 2000"), shop.count("SUM(orders.gmv) > 5000"));
    window.expect(&format!("Over 2000 takes {} and loses {richest}", rich - richest));
    window.type_in("Cap of Rest", "50");
    window.clicks(&["Column: uid"]);
    window.type_in("Header", "id");
    window.escape();
    window.clicks(&["Save it, to run again", "Export *", "Done"]);
    let name = format!("Everyone {}.csv", Day::today());
    let count = |segment: &str| shop.lines(&name).iter().filter(|row| row.ends_with(segment)).count() as u64;
    assert!(shop.read(&name).starts_with("id,segment\n"));
    assert_eq!([count("Over 5000"), count("Rest")], [richest, 50]);

    let orders = shop.read("orders.csv");
    let week = format!("{}\nN1,N0001,2027-01-02,3C,S01,1,9000.00\n", orders.lines().next().unwrap());
    shop.write("orders-2027-01.csv", week);
    window.send(crowdlens::ui::Command::Import(vec![shop.path("orders-2027-01.csv")]));
    window.clicks(&["Import", "Exports", "Run all"]);
    assert_eq!(count("Over 5000"), richest + 1);
    for ending in [".html", ".xlsx"] {
        assert!(shop.files().iter().any(|file| file.ends_with(ending)), "{:#?}", window.labels());
    }
    let board = window.project().snapshot().library.boards[0].clone();
    shop.run(&format!("run '{}' -o director.xlsx", board.name));
    assert!(shop.cells("director.xlsx").concat().iter().any(|cell| cell.to_string() == board.pins[0].title));
}

#[test]
fn a_run_asks_before_its_list_halves() {
    let shop = Shop::sample();
    shop.run("save Some --crowd 'age > 30'");
    shop.run("export --crowd \"crowd('Some')\" -o some.csv --save Mailing --hold-out 10%");
    shop.run("save Some --crowd 'age > 50'");
    let (before, mut window) = (shop.read("some.csv"), open(&shop));
    window.clicks(&["Exports", "Run Mailing"]);
    window.expect("so nothing was written");
    assert_eq!(shop.read("some.csv"), before);
    window.click("Run it all the same");
    let held_out = shop.count("held_out('2')");
    assert_eq!(shop.lines("some.csv").len() as u64 + held_out, shop.count("age > 50"));
    window.clicks(&["Campaigns and their results…", "Hold-out"]);
    assert_eq!(window.crowd_size(), held_out);
}

#[test]
fn files_that_wait_are_imported_or_passed_over_from_the_dialog() {
    let shop = crate::saved::shop_with_a_folder();
    shop.write("in/more.csv", "uid,age,email\nnew,50,\n");
    let mut window = open(&shop);
    window.clicks(&["Export 4 users…", "Export 4 users"]);
    window.expect("have not been imported");
    window.click("Export without them");
    window.expect("Exported 4 users.");
    window.clicks(&["Done", "Export 4 users…", "Export 4 users", "Import them…", "Import"]);
    window.click("Export 5 users");
    window.expect("Exported 5 users.");
}
