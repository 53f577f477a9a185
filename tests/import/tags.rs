//! The tags of a long table are attributes like any other.

use crate::desk::Desk;

#[test]
fn tags_have_types_and_may_have_several_values() {
    let desk = Desk::new();
    desk.write("facts.csv", "uid,k,v\nu1,gender,Male\nu1,age,31\nu1,likes,games\nu1,likes,books\nu2,gender,Male\nu2,age,9\nu2,likes,books\nu3,Gender,Female\nu3,likes,games\n");
    desk.import("facts.csv");
    assert_eq!(desk.users("gender = 'Male' AND likes = 'games'"), 1);
    assert_eq!([desk.users("age > 10"), desk.users("gender IS NOT NULL")], [1, 3]);
    assert_eq!(desk.users("COUNT(facts.*) FILTER (WHERE k = 'likes' AND v = 'books') > 0"), 2);
    desk.refuses("import facts.csv --table facts_by_user", &["made from facts"]);
}

#[test]
fn the_latest_value_stands_and_any_headings_will_do() {
    let desk = Desk::new();
    desk.write("facts.csv", "uid,date,said,about\nu1,2026-01-01,Oslo,city\nu2,2026-01-01,Oslo,city\n");
    desk.import("facts.csv --kind tags --tag about");
    desk.run("save Oslo --crowd \"city = 'Oslo'\"");
    desk.write("facts.csv", "uid,date,said,about\nu1,2026-01-02,Rome,city\n");
    desk.import("facts.csv");
    assert_eq!([desk.users("crowd('Oslo')"), desk.users("city = 'Rome'")], [1, 1]);
    desk.run("table facts --remove");
    assert_eq!(desk.users("TRUE"), 0);
}
