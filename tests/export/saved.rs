//! Saved exports, segments, and lists of changes.

use std::collections::BTreeSet;
use std::ops::Range;

use crowdlens::model::Day;
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use crate::Shop;

fn users(numbers: Range<u32>, age: impl Fn(u32) -> u32) -> String {
    let rows = numbers.map(|user| format!("u{user},{},u{user}@example.com\n", age(user)));
    "uid,age,email\n".to_owned() + &String::from_iter(rows)
}

fn uids(numbers: impl IntoIterator<Item = u32>) -> Vec<String> {
    numbers.into_iter().map(|user| format!("u{user}")).collect()
}

impl Shop {
    fn update(&self, csv: String) {
        self.write("more.csv", csv);
        self.run("import more.csv --table users --absent keep");
    }
}

#[test]
fn columns_take_the_analysts_headers_and_order() {
    let shop = Shop::of_users("uid,age,known as\nann,30,Annie\n");
    shop.run("export -o a.csv --column 'age AS Age' --column 'uid as \"Customer, id\"' --column 'known as'");
    assert_eq!(shop.read("a.csv"), "Age,\"Customer, id\",known as\n30,ann,Annie\n");
    shop.run("export -o b.csv --column 'uid AS =id'");
    assert_eq!(shop.read("b.csv"), "'=id\nann\n");
    shop.refuses("export -o c.csv --column 'aeg AS Age'", "did you mean");
}

#[test]
fn the_hold_out_stays_the_same_as_the_crowd_grows() {
    let shop = Shop::of_users(&users(0..400, |_| 30));
    shop.run("export -o 'weekly {date}.csv' --hold-out 20% --save Weekly");
    let file = format!("weekly {}.csv", Day::today());
    let first = shop.lines(&file);
    shop.update(users(400..600, |_| 30));
    let run = shop.run("run weekly");
    let second = shop.lines(&file);
    assert!((290..350).contains(&first.len()) && second.len() > first.len() + 130);
    assert_eq!(second[..first.len()], first);
    assert!(!uids(0..400).contains(&second[first.len()]));
    assert_eq!(shop.count("exported('Weekly')"), second.len() as u64);
    assert_eq!(shop.count("held_out('Weekly')"), run["held_out"]);
    assert_eq!(shop.count("exported('Weekly') XOR held_out('Weekly')"), 600);
    assert_eq!(shop.count("exported('1')"), first.len() as u64);
    let listed = &shop.run("exports")["exports"][0];
    assert_eq!([&listed["users"], &listed["users_before"]], [second.len(), first.len()]);
    shop.run("export -o again.csv --hold-out 20% --save WEEKLY");
    assert_eq!(shop.lines("again.csv"), second);
    shop.refuses("report --crowd \"exported('Weakly')\"", "did you mean");
}

#[test]
fn a_list_that_halves_or_doubles_needs_force() {
    let shop = Shop::of_users(&users(0..300, |_| 30));
    shop.run("save Adults --crowd 'age > 17'");
    shop.run("export --crowd \"crowd('Adults')\" -o out.csv --save Out");
    shop.refuses("delete Adults", "the export \"Out\"");
    shop.update(users(0..150, |_| 10));
    shop.refuses("run Out", "from 300 users to 150");
    assert_eq!(shop.lines("out.csv").len(), 300);
    shop.run("run Out --force");
    assert_eq!(shop.lines("out.csv"), uids(150..300));
    shop.update(users(0..150, |_| 40));
    shop.refuses("run Out -o other.csv", "from 150 users to 300");
    assert_eq!(shop.run("campaigns")["campaigns"].as_array().unwrap().len(), 2);
}

#[test]
fn a_run_keeps_a_file_that_the_analyst_has_changed() {
    let shop = Shop::of_users(&users(0..3, |_| 30));
    shop.run("export -o out.csv --save Out");
    shop.write("out.csv", "uid,note\nu0,called\n");
    shop.run("run Out");
    assert_eq!(
        (shop.lines("out.csv"), shop.lines("out (2).csv")),
        (vec!["u0,called".to_owned()], uids(0..3))
    );
}

#[test]
fn lists_of_changes_keep_a_tool_in_step_and_never_name_the_barred() {
    let shop = Shop::of_users(&users(0..10, |user| 20 + user));
    shop.run("export --crowd 'age < 25' -o new.csv --save In --only new");
    shop.run("export --crowd 'age < 25' -o left.csv --save Out --only left");
    assert_eq!((shop.lines("new.csv"), shop.lines("left.csv")), (uids(0..5), uids([])));
    shop.update(users(3..8, |user| if user < 5 { 60 } else { 18 }));
    shop.run("save Stop --crowd \"uid IN ('u0', 'u7')\"");
    shop.run("never-contact Stop");
    shop.run("run In");
    let said = String::from_utf8(shop.output("run Out").stderr).unwrap();
    // An earlier list of changes may not have been sent yet, so it stays.
    assert_eq!((shop.lines("new.csv"), shop.lines("new (2).csv")), (uids(0..5), uids([5, 6])));
    assert_eq!(shop.lines("left (2).csv"), uids([3, 4]));
    assert!(said.contains("1 more user who"), "{said}");
    assert_eq!(shop.run("run In")["users"], 0);
    assert!(shop.run("campaigns")["campaigns"].as_array().unwrap().iter().all(|own| own["name"] == "In"));
    shop.refuses("export -o held.csv --save Held --only left --hold-out 10%", "names them all");
    shop.refuses("export -o new.csv --save Other", "\"In\" goes to that file");
}

#[test]
fn segments_never_overlap_and_go_by_priority() {
    let random = &mut Xoshiro256PlusPlus::seed_from_u64(16);
    let ages = Vec::from_iter((0..300).map(|_| random.random_range(18..70)));
    let shop = Shop::of_users(&users(0..300, |user| ages[user as usize]));
    for _ in 0..4 {
        let ranges = Vec::from_iter((0..5).map(|_| random.random_range(18..60)).map(|from| from..=from + 12));
        let when = |(at, range): (usize, &std::ops::RangeInclusive<u32>)| {
            format!("WHEN age BETWEEN {} AND {} THEN 'S{at}' ", range.start(), range.end())
        };
        let label =
            format!("--segments \"CASE {}END\"", String::from_iter(ranges.iter().enumerate().map(when)));
        let first = |user: u32| ranges.iter().position(|range| range.contains(&ages[user as usize]));
        let answer = shop.run(&format!("export -o one.csv {label}"));
        let rows = (0..300).filter_map(|user| Some(format!("u{user},S{}", first(user)?)));
        assert_eq!(shop.lines("one.csv"), Vec::from_iter(rows));
        shop.run(&format!("export -o each.csv {label} --file-each --cap S0=10"));
        for (at, range) in ranges.iter().enumerate() {
            let own = uids((0..300).filter(|user| first(*user) == Some(at)));
            let passing = ages.iter().filter(|age| range.contains(age)).count();
            assert_eq!(answer["segments"][at]["lost_to_those_above"], passing - own.len());
            let written = shop.lines(&format!("each-S{at}.csv"));
            assert_eq!(written.len(), if at == 0 { 10 } else { own.len() });
            assert!(written.iter().all(|uid| own.contains(uid)));
        }
    }
    shop.refuses(
        "export -o x.csv --segments \"CASE WHEN age > 1 THEN 'All' END\" --cap Al=5",
        "did you mean",
    );
}

#[test]
fn segments_whose_names_a_file_cannot_hold_get_a_file_each() {
    let shop = Shop::of_users("uid,kind\nann,a/b\nbob,a:b\nbea,a:b\ncyd,\n");
    let answer = shop.run("export -o out.txt --segments kind");
    assert_eq!(
        (shop.read("out-1-a b.txt"), shop.read("out-2-a b.txt")),
        ("bob\nbea\n".into(), "ann\n".into())
    );
    assert_eq!(answer["users"], 3);
}

#[test]
fn lift_is_given_by_segment_and_groups_are_crowds() {
    let shop = Shop::of_users(&users(0..200, |user| 20 + user % 2 * 30));
    let orders = (0..200).step_by(2).map(|user| format!("u{user},2026-02-05,10.00\n"));
    shop.write("orders.csv", "uid,date,amount\nu1,2026-01-01,5.00\n".to_owned() + &String::from_iter(orders));
    shop.run("import orders.csv --kind activity --uid uid --date date --amount amount");
    let label = "\"CASE WHEN age < 30 THEN 'Young' ELSE 'Old' END\"";
    shop.run(&format!("export --as-of 2026-01-31 -o s.csv --segments {label} --groups 2 --hold-out 30%"));
    let lift = shop.run("lift s");
    let [young, old] = [0, 1].map(|at| &lift["segments"][at]["groups"]);
    let in_b = shop.lines("s-B.csv");
    assert_eq!(young[1]["buyers"], in_b.iter().filter(|row| row.ends_with("Young")).count());
    assert_eq!([&young[2]["users"], &old[2]["buyers"]], [shop.count("held_out('s') AND age < 30"), 0]);
    assert_eq!(shop.count("exported('s', 'B')"), BTreeSet::from_iter(in_b).len() as u64);
}

#[test]
fn a_forgotten_user_leaves_the_last_list_too() {
    let shop = Shop::of_users(&users(0..4, |_| 20));
    shop.run("export --crowd 'age < 25' -o left.csv --save Out --only left");
    shop.update(users(0..2, |_| 60));
    shop.run("forget --uid u0");
    let said = String::from_utf8(shop.output("run Out -o gone.csv").stderr).unwrap();
    assert!(said.contains("1 more user who"), "{said}");
    assert_eq!(shop.lines("gone.csv"), uids([1]));
    shop.run("check");
}

/// Its users come from the folder `in`.
pub fn shop_with_a_folder() -> Shop {
    let shop = Shop::empty();
    std::fs::create_dir(shop.path("in")).unwrap();
    shop.write("in/users.csv", users(0..4, |_| 30));
    shop.run("import in --kind users --table users");
    shop
}

#[test]
fn files_that_wait_in_a_tables_folder_stop_an_export() {
    let shop = shop_with_a_folder();
    shop.run("export --crowd 'age > 17' -o in/out.csv --column age --column email --save Out");
    // Neither its own export nor a copy is news.
    shop.write("in/users copy.csv", shop.read("in/users.csv"));
    shop.run("run Out");
    shop.write("in/users.csv", users(0..4, |user| user * 10));
    shop.refuses("run Out", "the folder of users has new or changed files");
    shop.refuses("export -o other.csv", "run `refresh` first");
    assert_eq!(shop.run("run Out --force")["users"], 4);
    shop.run("refresh");
    assert_eq!(shop.run("run Out")["users"], 2);
    std::fs::rename(shop.path("in"), shop.path("away")).unwrap();
    shop.run("export -o other.csv");
}

#[test]
fn a_run_leaves_no_file_of_a_segment_or_a_part_that_has_gone() {
    let shop = Shop::of_users("uid,city\na,Bath\nb,Hull\nc,York\n");
    let lists = |start| Vec::from_iter(shop.files().into_iter().filter(|file| file.starts_with(start)));
    shop.run("export -o m.csv --segments city --file-each --save Cities");
    shop.run("export -o m-all.csv");
    shop.write("m-York.csv", "uid,note\nc,called\n");
    shop.update("uid,city\nb,Bath\nc,Bath\n".to_owned());
    assert_eq!(shop.run("run Cities")["removed"].as_array().unwrap().len(), 1);
    assert_eq!(lists("m-"), ["m-Bath.csv", "m-York.csv", "m-all.csv"]);

    shop.run("export -o p.csv --part-rows 1");
    shop.run("export -o p.csv --part-rows 2");
    assert_eq!(lists("p-"), ["p-1-of-2.csv", "p-2-of-2.csv"]);
}

#[test]
fn no_change_to_a_crowds_draws_changes_who_is_held_out() {
    let shop = Shop::of_users(&users(0..400, |_| 30));
    shop.run("save All --crowd TRUE");
    shop.run("export --crowd \"crowd('All')\" -o a.csv --hold-out 30% --save Plain");
    shop.run("save All --crowd \"split('Plain', 0%, 80%) AND split('Drawn', 0%, 90%)\"");
    shop.refuses("run Plain", "give the draw another name");
    shop.run("export --crowd \"crowd('All')\" -o b.csv --hold-out 30% --save Drawn");
    shop.run("save All --crowd TRUE");
    for name in ["Plain", "Drawn"] {
        assert!(shop.run(&format!("run {name}"))["held_out"].as_u64().unwrap() > 90);
        assert_eq!(shop.count(&format!("exported('{name}') AND held_out('{name}')")), 0);
    }
}
