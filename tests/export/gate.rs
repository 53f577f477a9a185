//! A bar is on the person, and lasts.

use crowdlens::model::sha256_hex;

use crate::Shop;

impl Shop {
    fn bar(&self, crowd: &str) {
        self.run(&format!("save Never --crowd {}", shlex::try_quote(crowd).unwrap()));
        self.run("never-contact Never");
    }

    /// The uids of an export, with spaces between them.
    fn exported(&self, flags: &str) -> String {
        self.run(&format!("export -o out.csv --no-record {flags}"));
        Vec::from_iter(self.lines("out.csv").iter().filter_map(|line| line.split(',').next())).join(" ")
    }
}

#[test]
fn an_opt_out_holds_on_a_row_that_does_not_count() {
    let shop = Shop::empty();
    shop.write(
        "orders.csv",
        "uid,date,status,agrees,amount\na,2026-01-01,paid,yes,10\na,2026-02-01,refunded,no,20\nb,2026-02-02,paid,yes,5\n",
    );
    shop.run("import orders.csv --count-only \"status <> 'refunded'\"");
    shop.bar("LATEST(orders.agrees) = 'no'");
    assert_eq!(shop.exported(""), "b");
}

#[test]
fn a_shared_address_links_one_step_and_a_placeholder_links_nobody() {
    let walk_ins = String::from_iter((0..11).map(|number| format!("w{number},none@shop.example,,\n")));
    let shop = Shop::of_users(&format!(
        "uid,email,work_email,phone\na,an.n+x@gmail.com,,+447700900123\nb,Ann@googlemail.com,b@example.com,\n\
         c,b@example.com,,\nd,d@example.com,,+44 7700 900123\n{walk_ins}"
    ));
    shop.bar("uid IN ('a', 'w0')");
    assert_eq!(shop.exported("--crowd \"uid < 'w2'\""), "c d w1 w10");
    assert_eq!(shop.exported("--crowd \"uid < 'w'\" --column phone"), "c");
}

#[test]
fn whom_a_list_has_matched_stays_barred_until_taken_off_it() {
    let shop = Shop::of_users("uid,email\na,a@example.com\nb,b@example.com\n");
    shop.write("gone.csv", "email\na@example.com\nc@example.com\n");
    shop.run("save Gone --list gone.csv --match email");
    shop.run("never-contact Gone");
    for rows in ["c,c@example.com\n", "a,a2@example.com\nb,b@example.com\nc,c2@example.com\n"] {
        shop.write("users.csv", format!("uid,email\n{rows}"));
        shop.run("import users.csv");
    }
    shop.run("save Gone --list gone.csv --match email");
    assert_eq!(shop.exported(""), "b");
    shop.refuses("export -o gone.csv", "gone.csv");

    shop.write("gone.csv", "email\nc@example.com\n");
    shop.run("save Gone --list gone.csv --match email");
    assert_eq!(shop.exported(""), "a b");
}

#[test]
fn a_barred_user_whose_row_is_removed_stays_barred() {
    let shop = Shop::of_users("uid,ok\na,no\nb,yes\nc,yes\n");
    shop.write("orders.csv", "uid,date,amount\na,2026-01-01,1\n");
    shop.run("import orders.csv");
    shop.bar("ok = 'no'");
    shop.write("users.csv", "uid,ok\nb,yes\nc,yes\n");
    shop.run("import users.csv --absent remove");
    assert_eq!((shop.count("TRUE"), shop.exported("")), (3, "b c".to_owned()));
    shop.write("users.csv", "uid,ok\na,yes\n");
    shop.run("import users.csv");
    assert_eq!(shop.exported(""), "a b c");
}

#[test]
fn the_address_of_someone_barred_and_forgotten_stays_barred_until_allowed() {
    let shop = Shop::of_users(
        "uid,email,ok\nann01,a@example.com,no\nann02,A@example.com,yes\nbob03,b@example.com,yes\n",
    );
    shop.bar("ok = 'no'");
    shop.run("forget --uid ann01");
    assert_eq!(shop.exported(""), "bob03");
    shop.run("never-contact --allow a@example.com");
    assert_eq!(shop.exported(""), "ann02 bob03");
}

#[test]
fn those_who_have_not_agreed_are_counted_and_can_be_barred() {
    let shop = Shop::of_users("uid,unsubscribed\na,yes\nb,no\nc,\n");
    assert_eq!(shop.run("export -o out.csv")["not_agreed"], 1);
    shop.run("never-contact --no-consent");
    assert_eq!(shop.exported(""), "b c");
}

#[test]
fn masked_addresses_are_unusable() {
    let shop = Shop::of_users("uid,phone,email\na,138****8000,a***@example.com\nb,,b@example.com\n");
    shop.run("export -o ads.csv --format meta --email email --phone phone --country CN");
    assert_eq!(shop.lines("ads.csv"), [sha256_hex("b@example.com") + ","]);
}

#[test]
fn no_part_of_a_cell_runs_whatever_it_is_split_on() {
    let shop = Shop::of_users("uid,name\na,x;=1+1;\nb,\"y\n@2,-x|+z\t=3\"\n");
    shop.run("export -o out.csv --column name");
    assert_eq!(shop.read("out.csv"), "uid,name\na,\"x;'=1+1;\"\nb,\"y\n'@2,'-x|'+z\t'=3\"\n");
}

#[test]
fn several_files_appear_together_or_not_at_all() {
    let shop = Shop::of_users("uid\na\nb\n");
    std::fs::create_dir(shop.path("out-2-of-2.csv")).unwrap();
    shop.refuses("export -o out.csv --part-rows 1", "out-2-of-2.csv");
    assert_eq!(shop.count("contacted(1)"), 0);
}

#[test]
fn another_never_contact_list_frees_nobody_who_has_not_agreed() {
    let shop = Shop::of_users("uid,accepts_marketing\na,no\nb,yes\nc,yes\n");
    shop.run("never-contact --no-consent");
    shop.bar("uid = 'b'");
    assert_eq!(shop.exported(""), "c");
    shop.run("never-contact --clear");
    shop.run("never-contact Never");
    assert_eq!(shop.exported(""), "a c");
}

#[test]
fn a_list_of_addresses_finds_its_column_and_can_be_added_to() {
    let shop = Shop::of_users(
        "uid,Shop Customer Email\na,a@example.com\nb,b@example.com\nc,c@example.com\nd,d@example.com\n",
    );
    shop.write("week1.csv", "email\na@example.com\n");
    shop.write("week2.csv", "email\nb@example.com\n");
    shop.run("save Gone --list week1.csv");
    assert_eq!(shop.run("save Gone --list week2.csv --add")["entries"], 2);
    shop.run("never-contact Gone");
    shop.write(
        "users.csv",
        "uid,Shop Customer Email\na,a2@example.com\nc,\"B <b@example.com>;c@example.com\"\n",
    );
    shop.run("import users.csv");
    assert_eq!(shop.exported(""), "d");
    assert_eq!(shop.run("forget --uid a@example.com")["users"], 1);
}

#[test]
fn a_later_account_with_a_forgotten_address_leaves_by_no_table() {
    let shop = Shop::of_users("uid,email\nann01,a@example.com\nbob02,b@example.com\n");
    shop.run("forget --uid a@example.com");
    shop.write("orders.csv", "uid,date,amount\nann09,2026-01-01,5\n");
    shop.run("import orders.csv");
    shop.write("users.csv", "uid,email\nann09,a@example.com\n");
    shop.run("import users.csv");
    assert_eq!(shop.exported(""), "bob02");
    shop.write("orders.csv", "uid,date,amount\nann09,2026-01-02,5\nbob02,2026-01-02,1\n");
    assert_eq!(shop.run("import orders.csv")["tables"][0]["added"], 1);
}

#[test]
fn an_older_file_does_not_bring_back_a_barred_user_who_was_removed() {
    let shop = Shop::empty();
    std::fs::create_dir(shop.path("in")).unwrap();
    shop.write("in/users.csv", "uid,ok\na,no\nb,yes\n");
    shop.run("import in");
    shop.bar("ok = 'no'");
    shop.write("new.csv", "uid,ok\nb,yes\n");
    shop.run("import new.csv --table users --mode replace");
    shop.write("in/users-old.csv", "uid,ok\na,yes\nb,yes\n");
    let old = std::fs::File::options().write(true).open(shop.path("in/users-old.csv")).unwrap();
    old.set_modified(std::time::UNIX_EPOCH + std::time::Duration::from_secs(1_000_000_000)).unwrap();
    shop.run("refresh");
    assert_eq!(shop.exported(""), "b");
}
