//! Never-contact, groups, the record of exports, and lift.

use std::collections::BTreeSet;

use crowdlens::model::{Day, Progress, sha256_hex};
use crowdlens::project::Project;
use roaring::RoaringBitmap;

use crate::Shop;

fn numbered(users: std::ops::Range<u32>) -> String {
    users.fold("uid,age\n".to_owned(), |csv, user| csv + &format!("u{user},{}\n", 20 + user % 50))
}

#[test]
fn a_never_contact_user_is_in_no_format() {
    let shop =
        Shop::of_users("uid,email\n11,a@example.com\n22,b@example.com\n33,c@example.com\n44,B@example.com\n");
    shop.write("orders.csv", "uid,date,kind,amount\n11,2026-01-01,sale,5\n22,2026-06-01,complaint,0\n");
    shop.run("import orders.csv --kind activity --uid uid --date date");
    shop.run("save Angry --crowd \"COUNT(orders.*) FILTER (WHERE kind = 'complaint') > 0\"");
    shop.run("never-contact angry");
    // The complaint comes after this date, and counts all the same.
    let export = |flags: &str| {
        let answer = shop.run(&format!("export --as-of 2026-02-01 {flags}"));
        ["never_contact", "shared_address"].map(|key| answer[key].as_u64().unwrap())
    };
    for file in ["out.csv", "out.txt", "out.xlsx", "out.roaring"] {
        assert_eq!(export(&format!("-o {file}")), [2, 1]);
    }
    assert_eq!([shop.read("out.csv"), shop.read("out.txt")], ["uid\n11\n33\n", "11\n33\n"]);
    assert_eq!(
        Vec::from_iter(shop.cells("out.xlsx").iter().map(|row| row[0].to_string())),
        ["uid", "11", "33"]
    );
    let bitmap = std::fs::File::open(shop.path("out.roaring")).unwrap();
    assert_eq!(RoaringBitmap::deserialize_from(bitmap).unwrap(), [11, 33].into());
    for format in ["meta", "google"] {
        assert_eq!(export(&format!("-o ads.csv --format {format} --email email")), [2, 1]);
        assert_eq!(shop.lines("ads.csv"), ["a@example.com", "c@example.com"].map(sha256_hex));
    }
    assert_eq!(shop.run("sql --dialect duckdb")["never_contact"], 2);

    let project = Project::open(&shop.path("shop.crowdlens")).unwrap();
    project.edit(|draft| Ok(draft.library.crowds.pop())).unwrap();
    shop.refuses("export -o later.csv", "never-contact crowd cannot be worked out");
    shop.refuses("sql --dialect postgres", "never-contact crowd cannot be worked out");
}

#[test]
fn users_keep_their_group_as_the_crowd_grows() {
    let shop = Shop::of_users(&numbered(0..2_000));
    let export = |name: &str| {
        let held_out =
            shop.run(&format!("export -o {name}.csv --seed s --groups 2,1 --hold-out 10%"))["held_out"]
                .clone();
        (["A", "B"].map(|group| BTreeSet::from_iter(shop.lines(&format!("{name}-{group}.csv")))), held_out)
    };
    let ([a, b], held_out) = export("first");
    assert!(a.is_disjoint(&b) && (1_130..1_270).contains(&a.len()) && (540..660).contains(&b.len()));
    assert_eq!(held_out, 2_000 - a.len() - b.len());
    assert_eq!(shop.count("split('s', 0%, 90%)"), (a.len() + b.len()) as u64);
    shop.write("more.csv", numbered(2_000..3_000));
    shop.run("import more.csv --table users");
    // The hold-out counts too, or the next campaign would go to it alone.
    assert_eq!(shop.count("contacted(1)"), 2_000);
    let ([grown_a, grown_b], _) = export("second");
    assert!(a.is_subset(&grown_a) && b.is_subset(&grown_b) && grown_a.len() > a.len());
    let sampled = shop.run("export -o some.csv --sample 500 --hold-out 50%");
    assert_eq!(sampled["users"].as_u64().unwrap() + sampled["held_out"].as_u64().unwrap(), 500);
    assert!((210..290).contains(&shop.lines("some.csv").len()));
}

#[test]
fn contact_goes_by_the_clock_and_outlives_an_undone_import() {
    let shop = Shop::of_users(&numbered(0..3));
    shop.write("more.csv", numbered(3..5));
    shop.run("import more.csv --table users");
    shop.run("export -o trial.csv --no-record");
    shop.run("export -o out.csv --crowd \"uid IN ('u1', 'u3')\"");
    let project = Project::open(&shop.path("shop.crowdlens")).unwrap();
    let before = project.previous().unwrap().unwrap();
    project
        .edit(|draft| {
            draft.manifest = before.clone();
            draft.library.campaigns.exports[0].day = Day::today().plus(-5);
            Ok(())
        })
        .unwrap();
    shop.write("other.csv", "uid,age\nnew,1\nu3,1\n");
    shop.run("import other.csv --table users");
    assert_eq!([shop.count("contacted(5)"), shop.count("contacted(14) XOR uid IN ('u1', 'u3')")], [0, 0]);
    shop.run("campaigns --delete out");
    assert_eq!(shop.count("contacted(14)"), 0);
}

#[test]
fn lift_compares_the_treated_with_the_hold_out() {
    let shop = Shop::of_users(&numbered(0..400));
    shop.write("orders.csv", "uid,date,amount\nu1,2026-01-31,999.00\n");
    shop.run("import orders.csv --kind activity --uid uid --date date --amount amount");
    shop.run("export -o spring.csv --hold-out 50%");
    let treated = shop.lines("spring.csv");
    let control =
        Vec::from_iter((0..400).map(|user| format!("u{user}")).filter(|uid| !treated.contains(uid)));
    let orders = treated[..80].iter().chain(&control[..40]).map(|uid| format!("{uid},2026-02-05,10.00\n"));
    shop.write("february.csv", "uid,date,amount\n".to_owned() + &String::from_iter(orders));
    shop.run("import february.csv --table orders");
    // February's orders came long before the export, so by default they are not its doing.
    let tomorrow = crowdlens::words::day(Day::today().plus(1));
    shop.refuses("lift spring", &format!("no orders from {tomorrow} on yet, since that day has not come"));
    let groups = shop.run("lift spring --from 2026-02-01")["groups"].clone();
    assert_eq!([&groups[0]["buyers"], &groups[1]["buyers"]], [80, 40]);
    assert_eq!(groups[0]["spend"], "800.00");

    let [(ours, our_error), (theirs, their_error)] =
        [(80.0, treated.len()), (40.0, control.len())].map(|(buyers, users)| {
            let share = buyers / users as f64;
            (10.0 * share, 100.0 * share * (1.0 - share) / (users - 1) as f64)
        });
    let figure = |name: &str, end: &str| groups[0][name][end].as_f64().unwrap();
    // Student's t for about 390 degrees of freedom.
    let margin = 1.966 * (our_error + their_error).sqrt();
    assert!((figure("extra_spend_per_user", "low") - (ours - theirs - margin)).abs() < 1e-3);
    assert!((figure("lift", "value") - (ours / theirs - 1.0)).abs() < 1e-9);
    for ratio in ["low", "high"].map(|end| figure("lift", end) + 1.0) {
        let t = (ours - ratio * theirs).abs() / (our_error + ratio * ratio * their_error).sqrt();
        assert!((t - 1.966).abs() < 2e-3);
    }
}

#[test]
fn a_cancelled_export_leaves_nothing() {
    use crowdlens::project::exporting::{Destination, Export};
    let shop = Shop::of_users(&numbered(0..10));
    let (project, progress) = (Project::open(&shop.path("shop.crowdlens")).unwrap(), Progress::default());
    let destination = Destination::File(shop.path("out.csv"));
    progress.cancel();
    let export = Export { campaign: Some("x".to_owned()), ..Export::new(Default::default(), destination) };
    assert!(project.export(&export, &progress).is_err());
    assert_eq!(shop.files(), ["shop.crowdlens", "users.csv"]);
}

#[test]
fn an_old_as_of_date_gets_a_warning() {
    let shop = Shop::of_users(&numbered(0..1));
    let warns = |days: i32| {
        let output = shop.output(&format!("export -o out.csv --as-of {}", Day::today().plus(-days)));
        String::from_utf8_lossy(&output.stderr).contains("days old")
    };
    assert_eq!([warns(6), warns(8)], [false, true]);
}

#[test]
fn never_contact_holds_for_a_user_whose_rows_no_longer_count() {
    let shop = Shop::empty();
    shop.write("orders.csv", "uid,ds\na,2026-01-05\nb,2026-01-06\nb,2026-12-31\n");
    shop.run("import orders.csv --kind activity --uid uid --date ds --count-only 'days_since(ds) < 90'");
    shop.write("list.txt", "a\n");
    shop.run("save Never --list list.txt");
    shop.run("never-contact Never");
    shop.run("export --as-of 2026-01-31 -o out.txt");
    assert_eq!(shop.read("out.txt"), "b\n");
    let warns = || String::from_utf8_lossy(&shop.output("export -o out.txt").stderr).contains("holds nobody");
    assert!(!warns());
    shop.run("save Never --crowd FALSE");
    assert!(warns());
}

#[test]
fn a_crowd_drawn_under_the_exports_seed_is_still_split() {
    let shop = Shop::of_users(&numbered(0..2_000));
    shop.run("save Drawn --crowd \"sample(500, 'spring')\"");
    shop.run("export --crowd \"crowd('Drawn')\" -o spring.csv --groups 2 --hold-out 20%");
    for file in ["spring-A.csv", "spring-B.csv"] {
        assert!((160..240).contains(&shop.lines(file).len()), "{file}");
    }
}

#[test]
fn never_contact_holds_whatever_the_columns_type() {
    let shop = Shop::of_users("uid,email,age\na,Ann@X.com,5\nb,bob@x.com,100\n");
    shop.run("table users --type email=exact-text");
    shop.write("gone.csv", "Ann@X.com\n");
    assert_eq!(shop.run("save Gone --list gone.csv --match email")["unmatched"], 0);
    shop.run("never-contact Gone");
    shop.run("export -o out.csv");
    assert_eq!(shop.lines("out.csv"), ["b"]);

    shop.run("save Minors --crowd 'age < 18'");
    shop.run("never-contact Minors");
    shop.run("table users --type age=text");
    shop.refuses("export -o later.csv", "never-contact");
    shop.refuses("sql --dialect duckdb", "never-contact");
}

#[test]
fn no_campaign_number_is_given_out_twice() {
    let shop = Shop::of_users("uid\na\n");
    shop.run("export -o one.csv");
    shop.run("campaigns --delete 1");
    assert_eq!(shop.run("export -o two.csv")["campaign"], 2);
}
