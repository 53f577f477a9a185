//! What each format holds, and where an export may go.

use calamine::Data;
use crowdlens::analysis::Scope;
use crowdlens::model::{Grid, sha256_hex};
use crowdlens::project::Project;
use crowdlens::project::exporting::Gate;
use roaring::{RoaringBitmap, RoaringTreemap};

use crate::Shop;

#[test]
fn a_plain_export_is_uids_in_order_of_entry() {
    let shop = Shop::of_users("uid,age\nb,30\n007,20\na,41\n");
    shop.run("export --crowd 'age >= 30' -o out.csv");
    assert_eq!(shop.read("out.csv"), "uid\nb\na\n");
    shop.run("export --crowd FALSE -o out.csv");
    assert_eq!(shop.read("out.csv"), "uid\n");
    shop.run("export -o out.txt");
    assert_eq!(shop.read("out.txt"), "b\n007\na\n");
    shop.run("export -o part.csv --part-rows 2 --column age");
    assert_eq!(
        [shop.read("part-1-of-2.csv"), shop.read("part-2-of-2.csv")],
        ["uid,age\nb,30\n007,20\n", "uid,age\na,41\n"]
    );
}

#[test]
fn text_stays_text_in_a_spreadsheet() {
    let shop = Shop::of_users(
        "uid,note,balance,joined\n007,=1+1,-2.50,2026-01-02\n1234567890123456789,\"北京, é\",3.00,\n",
    );
    let columns = "--column note --column balance --column joined";
    assert_eq!(shop.run(&format!("export -o out.csv {columns}"))["escaped_cells"], 1);
    assert_eq!(
        shop.read("out.csv"),
        "\u{feff}uid,note,balance,joined\n007,'=1+1,-2.50,2026-01-02\n1234567890123456789,\"北京, é\",3.00,\n"
    );
    shop.run(&format!("export -o out.xlsx {columns}"));
    let (cells, text) = (shop.cells("out.xlsx"), |text: &str| Data::String(text.to_owned()));
    assert_eq!(cells[1][..3], [text("007"), text("=1+1"), Data::Float(-2.5)]);
    assert!(matches!(cells[1][3], Data::DateTime(date) if date.as_f64() == 46_024.0));
    assert_eq!(cells[2], [text("1234567890123456789"), text("北京, é"), Data::Float(3.0), Data::Empty]);
}

#[test]
fn a_late_accent_still_gets_the_mark() {
    let shop = Shop::of_users("uid\na\n");
    let names = (0..20_000).map(|row| if row == 19_999 { "é".to_owned() } else { row.to_string() });
    let project = Project::open(&shop.path("shop.crowdlens")).unwrap();
    let scope = Scope::new(project.snapshot(), None, Default::default());
    let table = Gate::clear(&scope, Grid::default().texts("name", names)).unwrap();
    project.save_grid(&table, &shop.path("out.csv")).unwrap();
    let saved = shop.read("out.csv");
    assert!(saved.starts_with("\u{feff}name\n0\n1\n") && saved.ends_with("\n19998\né\n"));
    assert_eq!(saved.lines().count(), 20_001);
}

#[test]
fn odd_uids_load_back_as_the_same_users() {
    let odd = [
        "\"a,b\"",
        "=cmd",
        "-5",
        "+1-2",
        "@x",
        "a;b",
        "\"q\"\"q\"",
        "007",
        "Total",
        "é",
        "＝1",
        "NULL?",
        "uid",
    ];
    let rows = String::from_iter(odd.iter().map(|uid| format!("{uid},1\n")));
    let shop = Shop::of_users(&format!("uid,odd\nplain,0\n{rows}7,0\n"));
    for file in ["out.csv", "out.txt", "out.xlsx"] {
        shop.run(&format!("export --crowd 'odd = 1' -o {file}"));
        shop.run(&format!("save back --list {file}"));
        assert_eq!((shop.count("list('back')"), shop.count("list('back') XOR odd = 1")), (13, 0), "{file}");
    }
}

#[test]
fn the_platforms_published_digests_come_out() {
    let shop = Shop::of_users(
        "uid,email,phone\na,John_Smith@gmail.com,(650)555-1212\nb,ALEXZ@example.com,+1-800-555-0100\nc,none,12\nd,d@example.com,\n",
    );
    let addresses = "--email email --phone phone --country US";
    assert_eq!(shop.run(&format!("export -o meta.csv --format meta {addresses}"))["no_address"], 1);
    shop.run(&format!("export -o google.csv --format google {addresses}"));
    assert!(shop.read("meta.csv").starts_with(
        "email,phone\n62a14e44f765419d10fea99367361a727c12365e2520f32218d505ed9aa0f62f,\
         e323ec626319ca94ee8bff2e4c87cf613be6ea19919ed1364124e16807ab3176\n"
    ));
    assert!(shop.read("google.csv").starts_with("Email,Phone\n"));
    assert_eq!(
        shop.lines("google.csv")[1..],
        [
            "509e933019bb285a134a9334b8bb679dff79d0ce023d529af4bd744d47b4fd8a,\
             fb4f73a6ec5fdb7077d564cdd22c3554b43ce49168550c3b12c547b78c517b30"
                .to_owned(),
            sha256_hex("d@example.com") + ",",
        ]
    );
    shop.refuses("export -o x.csv --format meta", "--email");
    shop.refuses("export -o x.csv --email email", "Meta and Google");
}

#[test]
fn bitmaps_hold_the_uids_themselves() {
    let shop = Shop::of_users("uid,kind\n70000,1\n0,1\n5000000000,2\n007,3\n");
    let bytes = |file| std::fs::read(shop.path(file)).unwrap();
    shop.run("export --crowd 'kind = 1' -o narrow.bin --format roaring");
    assert_eq!(RoaringBitmap::deserialize_from(&bytes("narrow.bin")[..]).unwrap(), [0, 70_000].into());
    shop.run("export --crowd 'kind < 3' -o wide.bin --format roaring");
    assert_eq!(
        RoaringTreemap::deserialize_from(&bytes("wide.bin")[..]).unwrap(),
        [0, 70_000, 5_000_000_000].into()
    );
    shop.run("save narrow --list narrow.bin");
    shop.run("save wide --list wide.bin");
    assert_eq!([shop.count("list('narrow')"), shop.count("list('wide')")], [2, 3]);
    shop.refuses("export -o all.roaring", "\"007\" is not one");
    shop.write("cut.bin", &bytes("wide.bin")[..30]);
    shop.refuses("save cut --list cut.bin", "damaged");
    let mut all = Vec::new();
    RoaringBitmap::full().serialize_into(&mut all).unwrap();
    shop.write("all.bin", all);
    shop.refuses("save all --list all.bin", "limit");
}

#[test]
fn the_project_and_its_sources_are_never_replaced() {
    let shop = Shop::of_users("uid,age\na,1\n");
    shop.refuses("export -o shop.crowdlens", "project");
    shop.refuses("export -o shop.crowdlens-journal", "project");
    shop.refuses("export -o ./users.csv", "imported from this file");
    shop.refuses("export -o missing/out.csv", "missing");
    shop.refuses("export -o .", "folder");
    #[cfg(unix)]
    shop.refuses("export -o /dev/stdout", "this is a device");
    #[cfg(unix)]
    for (target, why) in [("shop.crowdlens", "project"), ("users.csv", "imported")] {
        std::os::unix::fs::symlink(shop.path(target), shop.path(&format!("{why}.csv"))).unwrap();
        shop.refuses(&format!("export -o {why}.csv"), why);
    }
    assert_eq!(shop.read("users.csv"), "uid,age\na,1\n");
    assert_eq!(shop.run("campaigns")["campaigns"], serde_json::json!([]));
}

#[test]
fn parts_meet_exactly_across_a_large_project() {
    let uid = |user: u32| if user == 69_000 { "=odd".to_owned() } else { format!("u{user}") };
    let shop = Shop::of_users(
        &(0..70_000)
            .fold("uid,kind\n".to_owned(), |csv, user| csv + &format!("{},{}\n", uid(user), user % 7)),
    );
    let exported = shop.run("export --crowd 'kind > 0' -o part.csv --part-rows 25000");
    assert_eq!([&exported["files"][2]["users"], &exported["escaped_cells"]], [10_000, 1]);
    let parts = [1, 2, 3].map(|part| shop.lines(&format!("part-{part}-of-3.csv")));
    assert_eq!(parts.each_ref().map(Vec::len), [25_000, 25_000, 10_000]);
    let expected = (0..70_000).filter(|user| user % 7 > 0).map(|user| uid(user).replace('=', "'="));
    assert!(parts.concat().into_iter().eq(expected));
}

#[test]
fn a_text_file_that_starts_with_the_uid_uid_loads_back() {
    let shop = Shop::of_users("id,uid,age\n1,a,1\n");
    shop.write("more.csv", "customer,score\nuid,5\n");
    shop.run("import more.csv --kind users --uid customer --table more --real-uid uid");
    shop.run("export -o out.txt --crowd 'score = 5'");
    assert_eq!(shop.run("save Back --list out.txt")["users"], 1);
}
