//! A forgotten user is nowhere in the project, and stays out of it.

use crowdlens::project::Project;

use crate::Shop;

const ZSTD_MAGIC: [u8; 4] = [0x28, 0xb5, 0x2f, 0xfd];
const TRACES: [&str; 5] =
    ["gone4711", "secret@example.com", "former@example.com", "Hidden Lane", "order-9999"];

impl Shop {
    /// Those of `texts` that are in the file's bytes, its records, or any blob once it is decompressed.
    pub fn traces<'a>(&self, texts: &[&'a str]) -> Vec<&'a str> {
        let mut all = std::fs::read(self.path("shop.crowdlens")).unwrap();
        let db = rusqlite::Connection::open(self.path("shop.crowdlens")).unwrap();
        let mut select = db.prepare("SELECT bytes FROM blobs UNION ALL SELECT json FROM records").unwrap();
        for blob in select.query_map([], |row| row.get::<_, Vec<u8>>(0)).unwrap().map(Result::unwrap) {
            for start in memchr::memmem::find_iter(&blob, &ZSTD_MAGIC) {
                let _ =
                    std::io::copy(&mut zstd::Decoder::new(&blob[start..]).unwrap().single_frame(), &mut all);
            }
            all.extend(blob);
        }
        texts.iter().copied().filter(|text| memchr::memmem::find(&all, text.as_bytes()).is_some()).collect()
    }
}

#[test]
fn a_forgotten_user_leaves_no_trace() {
    let shop = Shop::of_users(
        "uid,email,street,referrer\nann1,ann@example.com,High St,gone4711\n\
         gone4711,former@example.com,Hidden Lane,\nbob2,bob@example.com,Low St,ann1\n",
    );
    shop.write(
        "orders.csv",
        "id,uid,date,amount\norder-1,ann1,2026-01-01,5\norder-9999,gone4711,2026-01-02,70\norder-2,bob2,2026-01-03,11\n",
    );
    shop.run("import orders.csv --kind activity --uid uid --date date --amount amount --order id");
    shop.write("moved.csv", "uid,email\ngone4711,secret@example.com\n");
    shop.run("import moved.csv --table users");
    shop.write("mails.csv", "secret@example.com\nbob@example.com\n");
    shop.run("save Mailed --list mails.csv --match email");
    shop.run("save Frozen --crowd TRUE --freeze");
    shop.run("save Named --crowd \"uid IN ('gone4711', 'ann1') OR email = 'SECRET@example.com'\"");
    shop.run("export -o out.csv --crowd \"uid <> 'gone4711' OR TRUE\"");
    let workspace = serde_json::json!({ "note": "ask about gone4711.", "top": "10" });
    Project::open(&shop.path("shop.crowdlens")).unwrap().save_workspace(&workspace).unwrap();
    assert_eq!(shop.traces(&TRACES), TRACES);

    assert_eq!(
        shop.run("forget --uid gone4711"),
        serde_json::json!({ "users": 1, "rows": 2, "unknown": 0, "cells": 1 })
    );
    let is_gone = || {
        assert_eq!(shop.traces(&[&TRACES[..], &["SECRET"]].concat()), [""; 0]);
        let counts = ["TRUE", "list('Mailed')", "list('Frozen')", "crowd('Named')", "contacted(2)"];
        assert_eq!(counts.map(|crowd| shop.count(crowd)), [2, 1, 2, 1, 2]);
        shop.run(
            "export -o out.csv --no-record --column street --column referrer --column 'SUM(orders.amount)'",
        );
        assert_eq!(shop.lines("out.csv"), ["ann1,High St,,5", "bob2,Low St,ann1,11"]);
        shop.run("check");
    };
    is_gone();

    shop.write("old.csv", shop.read("orders.csv") + "order-3,gone4711,2026-01-04,1\n");
    shop.run("import old.csv --table orders --mode replace");
    shop.write("old-users.csv", shop.read("users.csv") + "\n");
    shop.run("import old-users.csv --table users --mode replace");
    shop.write("uids.csv", "uid\ngone4711\nann1\n");
    shop.run("save Again --list uids.csv");
    is_gone();
}

#[test]
fn a_short_uid_takes_nothing_else_with_it() {
    let shop = Shop::empty();
    shop.write("orders.csv", "order_id,customer,shop\n1,2,A1\n2,1,A1\n3,3,1\n");
    shop.write("payments.csv", "order_id,date,amount\n1,2026-01-01,10\n2,2026-01-02,20\n3,2026-01-03,40\n");
    shop.run("import orders.csv --kind lookup --key order_id");
    shop.run("import payments.csv --kind activity --uid customer --date date --amount amount");
    shop.run("save One --crowd \"uid = '1' OR LATEST(payments.shop) = '1'\"");
    assert_eq!(shop.run("forget --uid 1")["rows"], 2);
    shop.run("export -o out.csv --column 'SUM(payments.amount)' --column shop");
    assert_eq!(shop.lines("out.csv"), ["2,10,A1", "3,40,1"]);
    assert_eq!(shop.count("crowd('One')"), 1);
}

#[test]
fn a_name_that_is_also_a_country_leaves_only_its_own_column() {
    let shop = Shop::of_users("uid,name,country\nc1,Jordan,Peru\nc2,Sam,Jordan\nc3,Kim,Jordan\n");
    shop.run("save Country --crowd \"country = 'Jordan'\"");
    shop.run("save Name --crowd \"name IN ('JORDAN', 'Sam')\"");
    shop.run("forget --uid c1");
    assert_eq!([shop.count("crowd('Country')"), shop.count("crowd('Name')")], [2, 1]);
    assert_eq!(shop.traces(&["JORDAN", "Jordan"]), ["Jordan"]);
}

#[test]
fn products_that_are_numbered_or_spelled_like_a_uid_stay() {
    let shop = Shop::empty();
    shop.write("customers.csv", "id,city\n1,Lima\nA1001,Oslo\n3,Rome\n");
    shop.write("products.csv", "id,sku,category\n1,A1001,Toys\n2,B2002,Books\n");
    shop.write("orders.csv", "customer_id,date,sku,amount\n1,2026-01-01,B2002,5\n3,2026-01-02,A1001,7\n");
    shop.run("import customers.csv --kind users --uid id");
    shop.run("import orders.csv --kind activity --uid customer_id");
    shop.run("import products.csv --kind lookup --key sku");
    shop.run("save Sold --crowd \"LATEST(orders.sku) = 'A1001'\"");
    assert_eq!(shop.run("forget --uid 1 --uid A1001")["rows"], 3);
    shop.write("more.csv", "customer_id,date,sku,amount\n4,2026-01-03,A1001,7\n");
    shop.run("import more.csv --table orders");
    assert_eq!([shop.count("LATEST(orders.category) = 'Toys'"), shop.count("crowd('Sold')")], [2, 2]);
}

#[test]
fn patterns_and_bounds_go_on_deciding_for_the_others() {
    let shop = Shop::of_users("uid,age\nstaff1,1\nstaff10,2\nstaff11,3\nzoe,4\n");
    shop.run("save Staff --crowd \"uid LIKE 'staff1%'\"");
    shop.run("save Later --crowd \"uid > 'staff1'\"");
    shop.run("forget --uid staff1");
    assert_eq!([shop.count("crowd('Staff')"), shop.count("crowd('Later')")], [2, 3]);
}

#[test]
fn a_uid_inside_a_name_goes() {
    let shop = Shop::of_users("uid,age\nC-0042,1\nC-0043,2\n");
    shop.run("export --crowd \"uid = 'C-0042'\" -o request_C-0042.csv");
    shop.run("save 'C-0042 complaint' --crowd \"uid = 'C-0042'\"");
    shop.run("forget --uid C-0042");
    assert_eq!(shop.traces(&["C-0042", ") complaint"]), [") complaint"]);
}

#[test]
fn whoever_unsubscribed_stays_unsubscribed() {
    let shop =
        Shop::of_users("uid,email\nann01,ann@example.com\nbob02,bob@example.com\ncyd03,cyd@example.com\n");
    shop.write("gone.csv", "ann@example.com\n");
    shop.run("save Gone --list gone.csv --match email");
    shop.run("never-contact Gone");
    shop.run("forget --uid ann01 --uid bob02");
    assert_eq!(shop.traces(&["ann01", "ann@example.com"]), [""; 0]);

    shop.write("back.csv", "uid,email\nann09,Ann@example.com\nbob09,bob@example.com\n");
    shop.run("import back.csv --table users");
    shop.run("export -o out.csv");
    assert_eq!(shop.lines("out.csv"), ["cyd03", "bob09"]);
    let snapshot = Project::open(&shop.path("shop.crowdlens")).unwrap().snapshot();
    let sql = shop.run("sql --dialect duckdb")["sql"].to_string();
    let is_left_out =
        |uid| snapshot.library.campaigns.forgotten.hashes_of(uid).any(|hash| sql.contains(&hash));
    assert_eq!(["ann01", "bob02"].map(is_left_out), [true, true]);

    shop.write("gone.csv", "cyd@example.com\n");
    shop.run("save Gone --list gone.csv --match email");
    shop.run("export -o out.csv");
    assert_eq!(shop.lines("out.csv"), ["ann09", "bob09"]);
}

#[test]
fn only_a_list_that_bars_goes_on_matching() {
    for (column, entry) in [("card", "555001"), ("login", "annb")] {
        for (never, exported) in [("list('L')", &["bob02"][..]), ("NOT list('L')", &[])] {
            let shop = Shop::of_users("uid,card,login\nann01,555001,AnnB\nbob02,7,Bob\n");
            shop.write("list.csv", format!("{entry}\n"));
            shop.run(&format!("save L --list list.csv --match {column}"));
            shop.run(&format!("save Never --crowd \"{never}\""));
            shop.run("never-contact Never");
            shop.run("forget --uid ann01");
            shop.write("back.csv", "uid,card,login\nann09,555001,AnnB\n");
            shop.run("import back.csv --table users");
            shop.run("export -o out.csv");
            assert_eq!(shop.lines("out.csv"), exported, "{column} {never}");
        }
    }
}

#[test]
fn an_import_that_began_earlier_does_not_bring_them_back() {
    use crowdlens::model::{Error, Progress};
    use crowdlens::project::importing::{Choices, Source, group, prepare};

    let (shop, progress) = (Shop::of_users("uid,age\na,1\n"), Progress::default());
    shop.write("more.csv", "uid,age\nb,2\n");
    let project = Project::open(&shop.path("shop.crowdlens")).unwrap();
    let sources = Source::list(&[shop.path("more.csv")]).unwrap();
    let parts = group(&project.snapshot().manifest, sources, &Choices::default());
    let prepared = prepare(project.snapshot(), &parts, &progress, |_, _| {}).unwrap();
    shop.run("forget --uid b");
    assert_eq!(project.publish_import(prepared, &progress), Err(Error::Outdated));
}

#[test]
fn an_address_takes_every_account_and_a_uid_names_the_others() {
    let shop = Shop::empty();
    shop.write(
        "orders.csv",
        "order_id,customer_id,email,date,amount,status\n1,C0001,ann@example.com,2026-01-01,1,paid\n\
         2,C0002,bob@example.com,2026-01-02,2,paid\n3,,Bob@example.com,2026-01-03,4,paid\n\
         4,C0009,bob@example.com,2026-01-04,8,cancelled\n",
    );
    shop.run("import orders.csv --count-only \"status <> 'cancelled'\"");
    let first = shop.run("forget --uid C0002");
    assert_eq!((&first["rows"], &first["other_accounts"]), (&2.into(), &serde_json::json!(["C0009"])));
    assert_eq!(shop.run("forget --uid C0002")["users"], 0);
    assert_eq!(shop.run("forget --uid bob@example.com")["users"], 1);

    shop.write("later.csv", shop.read("orders.csv") + "5,C0010,bob@example.com,2026-01-05,16,paid\n");
    shop.run("import later.csv --table orders");
    assert_eq!(shop.traces(&["ob@example.com", "C0002", "C0009", "C0010", "C0001"]), ["C0001"]);
}

#[test]
fn rows_that_reach_a_forgotten_user_through_a_lookup_stay_out() {
    let shop = Shop::empty();
    shop.write("orders.csv", "order_id,customer_id,ordered_at\nO1,C0001,2026-01-01\nO2,C0002,2026-01-02\n");
    shop.write("payments.csv", "order_id,holder,payment_value\nO1,First Holder,10\nO2,Second Holder,20\n");
    shop.run("import orders.csv --kind lookup --key order_id");
    shop.run("import payments.csv --uid customer_id --date ordered_at");
    shop.run("forget --uid C0001");
    shop.write("orders.csv", shop.read("orders.csv") + "O3,C0002,2026-01-03\n");
    shop.write("payments.csv", shop.read("payments.csv") + "O3,Second Holder,5\n");
    shop.run("import orders.csv");
    shop.run("import payments.csv");
    assert_eq!(shop.traces(&["First Holder", "Second Holder"]), ["Second Holder"]);
    assert_eq!(shop.count("SUM(payments.payment_value) = 25"), 1);
}
