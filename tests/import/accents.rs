//! An accent may be part of its letter or follow it, as macOS writes it. Both spell one text.

use crowdlens::analysis::{Members, Scope, SortBy};
use crowdlens::model::{End, Measure, Progress, Rule, fold_case};
use crowdlens::project::Project;

use crate::desk::Desk;

const SPLIT: &str = "Jose\u{301}";
const JOINED: &str = "Jos\u{e9}";

fn shop() -> Desk {
    let desk = Desk::new();
    let customers = format!(
        "uid,re\u{301}gion,email\n{SPLIT},Que\u{301}bec,e\u{301}@example.com\nann,QU\u{c9}BEC,\u{e9}@example.com\n\
         bob,Qu\u{e9}bec,bob@example.com\ncy,Quebec,cy@example.com\n"
    );
    desk.write("customers.csv", customers);
    let orders = format!(
        "uid,date,amount,order_id,product\n{JOINED},1 fe\u{301}vrier 2026,10,\u{e9}1,th\u{e9}\n\
         {SPLIT},1 f\u{e9}vrier 2026,5,e\u{301}1,the\u{301}\nbob,2 mars 2026,7,b2,the\n"
    );
    desk.write("orders.csv", orders);
    desk.write("products.csv", "product,kind\nthe\u{301},Drink\nthe,Word\n");
    desk.import("customers.csv --kind users");
    desk.import("orders.csv --order order_id");
    desk.import("products.csv --kind lookup --key product");
    desk
}

fn exported(desk: &Desk, flags: &str) -> String {
    desk.run(&format!("export -o out.txt --force {flags}"));
    std::fs::read_to_string(desk.root().join("out.txt")).unwrap()
}

#[test]
fn values_and_names_match_in_either_spelling() {
    let desk = shop();
    for crowd in [
        "r\u{e9}gion = 'qu\u{e9}bec'",
        "re\u{301}gion = 'Que\u{301}bec'",
        "r\u{e9}gion LIKE 'qu_bec' AND uid <> 'cy'",
    ] {
        assert_eq!(desk.users(crowd), 3, "{crowd}");
    }
    assert_eq!(desk.users("r\u{e9}gion LIKE 'que%'"), 1);
    assert_eq!(desk.run("activity --table orders --by product")["groups"].as_array().unwrap().len(), 2);
    assert_eq!(desk.sum("SUM(orders.amount) FILTER (WHERE kind = 'Drink')"), "15");
    assert_eq!(desk.sum("ORDERS(orders.*)"), "2");
}

#[test]
fn a_uid_is_one_user_who_is_exported_as_first_written() {
    let desk = shop();
    assert_eq!(desk.users("TRUE"), 4);
    for uid in [SPLIT, JOINED] {
        desk.write("list.txt", format!("{uid}\n"));
        desk.run("save Listed --list list.txt");
        for crowd in [&format!("uid = '{uid}'"), "list('Listed')", "SUM(orders.amount) = 15"] {
            assert_eq!(exported(&desk, &format!("--crowd \"{crowd}\"")), format!("{SPLIT}\n"));
        }
        desk.run(&format!("user {uid}"));
    }
}

#[test]
fn the_forgotten_stay_out_in_either_spelling() {
    let desk = shop();
    assert_eq!(desk.run(&format!("forget --uid {JOINED}"))["users"], 1);
    desk.write("more.csv", format!("uid,email\n{JOINED},x@example.com\ndee,d@example.com\n"));
    desk.import("more.csv --table customers");
    assert_eq!(exported(&desk, ""), "ann\nbob\ncy\ndee\n");
}

/// Vietnamese keyboards write one accent as part of the letter, and the next after it.
const THREE_WAYS: [&str; 3] = ["Vi\u{1ec7}t01", "Vie\u{323}\u{302}t01", "Vi\u{ea}\u{323}t01"];

#[test]
fn a_uid_of_two_accents_is_barred_and_forgotten_in_any_spelling() {
    for (stored, other) in THREE_WAYS.into_iter().flat_map(|stored| THREE_WAYS.map(|other| (stored, other))) {
        let desk = Desk::with(format!("uid,city\n{stored},Hue\nbob,Hue\n"));
        desk.import("orders.csv --kind users");
        desk.write("list.txt", format!("{other}\n"));
        desk.run("save Listed --list list.txt");
        desk.run(&format!("save Named --crowd \"uid = '{other}'\""));
        desk.run("never-contact Listed");
        assert!(desk.run("sql --crowd TRUE --dialect postgres").to_string().contains(stored));

        desk.run(&format!("forget --uid {}", THREE_WAYS[0]));
        let file = std::fs::read(desk.project_path()).unwrap();
        assert!(!THREE_WAYS.iter().any(|uid| memchr::memmem::find(&file, uid.as_bytes()).is_some()));
        desk.write("more.csv", format!("uid,city\n{other},Hue\ndee,Hue\n"));
        desk.import("more.csv --table orders");
        assert_eq!(exported(&desk, ""), "bob\ndee\n");
    }
}

#[test]
fn a_barred_address_is_barred_in_either_spelling() {
    let desk = shop();
    desk.run("save Barred --crowd \"uid = 'ann'\"");
    desk.run("never-contact Barred");
    assert_eq!(exported(&desk, ""), "bob\ncy\n");
}

/// A first page is selected, and later ones come from the whole order.
#[test]
fn members_sort_alike_the_first_time_and_again() {
    let starts = ["abcdefge\u{301}", "abcdefgf", "ABCDEFG\u{c9}", "abcdefgh", "b", "Abcdefgh"];
    let note = |row: usize| format!("{}{}", starts[row % 6], row * 7 % 40);
    let desk =
        Desk::with(format!("uid,note\n{}", crate::desk::many(200, |row| format!("u{row},{}", note(row)))));
    desk.import("orders.csv --kind users");
    let project = Project::open(&desk.project_path()).unwrap();
    let column = project.snapshot().manifest.tables[0].columns[0].id;
    for end in [End::Bottom, End::Top] {
        let mut expected = Vec::from_iter(0..200);
        expected.sort_by(|a, b| {
            let order = fold_case(&note(*a)).cmp(&fold_case(&note(*b)));
            if end == End::Top { order.reverse() } else { order }
        });
        let expected = Vec::from_iter(expected[5..45].iter().map(|row| format!("u{row}")));
        let order = Some((SortBy::Measure(Measure::Attribute(column)), end));
        let page = Members { crowd: Rule::TRUE, columns: Vec::new(), order, rows: 5..45 };
        let snapshot = Project::open(&desk.project_path()).unwrap().snapshot();
        for _ in 0..2 {
            assert_eq!(
                Scope::new(snapshot.clone(), None, Progress::default()).ask(&page).unwrap().uids,
                expected
            );
        }
    }
}
