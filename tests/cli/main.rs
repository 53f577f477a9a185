//! The questions of the command line, through the real program.
#![allow(clippy::unwrap_used)]

mod definitions;
mod formulas;
mod journeys;
mod manual;
mod program;
mod saving;
mod scores;
mod start;
mod warm;

use program::{PROJECT, Shop};
use serde_json::json;

#[test]
fn report_gives_the_parts_asked_for() {
    let shop = Shop::imported();
    assert_eq!(shop.json("report"), json!({ "as_of": "2026-12-31", "users": 5 }));
    assert_eq!(
        shop.json("report --measure 'SUM(orders.gmv)' --edges 0,300 --top 2 --by gender"),
        json!({
            "as_of": "2026-12-31",
            "users": 5,
            "measure": { "users": 4, "sum": "1900.50", "mean": "475.125000" },
            "without_uid": { "rows": 1, "sum": "7.25" },
            "histogram": [
                { "above": null, "up_to": "0", "users": 1 },
                { "above": "0", "up_to": "300", "users": 2 },
                { "above": "300", "up_to": null, "users": 1 },
            ],
            "top": [{ "uid": "bob", "value": "1300.50" }, { "uid": "ann", "value": "300.00" }],
            "top_ties_left_out": 1,
            "by": { "gender": [
                { "value": "Female", "users": 2, "sum": "300.00" },
                { "value": "Male", "users": 2, "sum": "1600.50" },
                { "value": null, "users": 1, "sum": "0.00" },
            ] },
        })
    );
}

#[test]
fn an_empty_crowd_has_a_sum_of_zero_and_no_mean() {
    let report = Shop::imported().json("report --crowd 'age > 99' --quantiles 0.5 --top 3 --edges -5");
    assert_eq!(
        report["measure"],
        json!({ "users": 0, "sum": "0.00", "mean": null, "quantiles": { "0.5": null } })
    );
    assert_eq!((&report["top"], &report["histogram"][0]["up_to"]), (&json!([]), &json!("-5")));
}

#[test]
fn the_as_of_date_moves_ranges_and_leaves_out_later_rows() {
    let shop = Shop::imported();
    let crowd = "report --crowd 'SUM(orders.gmv) FILTER (WHERE days_since(ds) < 30) > 350'";
    assert_eq!(shop.json(&format!("{crowd} --top 1"))["top"][0]["value"], "1300.50");
    assert_eq!(shop.json(&format!("{crowd} --top 1 --as-of 2026-12-01"))["top"][0]["value"], "900.50");
    assert_eq!(shop.json(&format!("{crowd} --as-of 2027-01-01"))["users"], 0);
}

#[test]
fn activity_counts_each_user_once() {
    let shop = Shop::imported();
    assert_eq!(
        shop.json(
            "activity --table orders --where \"ds >= '2026-12-01'\" --by month --by category --sum gmv"
        ),
        json!({ "as_of": "2026-12-31", "groups": [
            { "key": ["2026-12-01", "3C"], "users": 2, "rows": 2, "sum": "600.00" },
            { "key": ["2026-12-01", "Books"], "users": 2, "rows": 3, "sum": "300.00" },
        ] })
    );
    assert_eq!(shop.json("activity --table orders")["groups"], json!([{ "key": [], "users": 4, "rows": 7 }]));
    assert!(shop.failure("activity --table orders --by '\"week\"'").contains("week"));
}

#[test]
fn the_analyses_answer_in_json() {
    let shop = Shop::imported();
    let orders = &shop.json("orders")["periods"][0];
    assert_eq!(
        [&orders["orders"], &orders["repeat_buyers"], &orders["order_value"]],
        [&json!(6), &json!(2), &json!("316.750000")]
    );
    let december = &shop.json("trend --sum gmv")["periods"][2];
    assert_eq!(
        [&december["new"], &december["returning"], &december["gmv"]],
        [&json!(2), &json!(2), &json!("900.00")]
    );
    let october =
        Vec::from_iter((0..3).map(|later| shop.json("retention")["cohorts"][later]["users"].clone()));
    assert_eq!(october, [1, 0, 1]);
    assert_eq!(shop.json("rfm")["unscored"], 1);
    let shares = shop.json("profile --crowd 'age > 30' --field province");
    assert_eq!(
        (&shares["shares"][0]["value"], &shares["shares"][0]["index"]),
        (&json!("Beijing"), &json!("125.00"))
    );
    let overlaps = shop.json("compare --crowd 'age > 30' --crowd \"gender = 'Male'\"");
    assert_eq!(
        overlaps["overlaps"][2],
        json!({ "in": "age > 30; gender = 'Male'", "not_in": "", "users": 1 })
    );
    let moved = shop.json("movement --crowd 'days_since(MAX(orders.ds)) < 10' --since 2026-12-02");
    assert_eq!([&moved["entered"], &moved["stayed"], &moved["left"]], [1, 0, 2]);
    assert_eq!(
        shop.json("members --sort age --descending --column age --skip 3")["members"],
        json!([{ "uid": "eve", "age": "19" }, { "uid": "dee", "age": null }])
    );
    assert_eq!(
        shop.json("user dee --crowd 'age > 30'")["rules"],
        json!([{ "rule": "age > 30", "passes": "no", "value": null }])
    );
    assert_eq!(shop.json("cross --rows province --columns gender")["cells"].as_array().unwrap().len(), 4);
}

#[test]
fn info_and_report_read_well() {
    let shop = Shop::imported();
    let info = shop.text("info");
    assert!(
        info.contains("Table orders (activity): 8 rows, amount 1,907.75")
            && info.contains("Without a uid: 1 row, amount 7.25"),
        "{info}"
    );
    let report = shop.text("report --top 1");
    assert!(report.contains("Sum: 1,900.50") && report.contains("bob  1,300.50"), "{report}");
}

#[test]
fn batch_answers_each_line_and_goes_on_after_an_error() {
    let lines = "import orders.csv\nreport --crowd 'SUM(orders.gvm) > 1'\n\nreport --crowd \"unclosed\nnonsense\nreport\r\n";
    let replies = Shop::empty().batch(lines).unwrap();
    assert_eq!(
        Vec::from_iter(replies.iter().map(|reply| reply["error"].is_string())),
        [false, true, true, true, true, false]
    );
    assert!(replies[1]["error"].as_str().unwrap().contains("gmv"));
    assert_eq!(replies[5]["users"], 4);
}

#[test]
fn mistakes_name_their_cause_and_change_nothing() {
    let shop = Shop::imported();
    let before = shop.read(PROJECT);
    for (line, cause) in [
        ("report --crowd 'agee > 3'", "age"),
        ("report --measure gender", "text"),
        ("report --edges 1,x", "\"x\" is not a number"),
        ("report --as-of 31/12/2026", "not a date"),
        ("report --top 99999999999", "limit of 1000000"),
        ("report --quantiles 1.5", "between 0 and 1"),
        ("activity --table order", "orders"),
        ("activity --table orders --sum category", "only numbers"),
        ("user ANN", "did you mean \"ann\""),
    ] {
        let message = shop.failure(line);
        assert!(message.contains(cause), "{line}: {message}");
    }
    assert!(before == shop.read(PROJECT));
}

#[test]
fn a_file_that_is_no_project_is_left_alone() {
    let shop = Shop::empty();
    assert!(shop.failure("info").contains("no such project") && !shop.path(PROJECT).exists());
    rusqlite::Connection::open(shop.path("other.db"))
        .unwrap()
        .execute_batch("CREATE TABLE notes (text)")
        .unwrap();
    for bytes in [b"x".to_vec(), shop.read("orders.csv"), shop.read("other.db")] {
        shop.write(PROJECT, &bytes);
        for line in ["info", "import orders.csv"] {
            assert!(shop.failure(line).contains("is not a Crowdlens project"), "{line}");
        }
        assert!(bytes == shop.read(PROJECT));
    }
}

#[test]
fn a_range_means_the_same_however_it_is_spelled() {
    let shop = Shop::imported();
    for command in ["trend", "orders"] {
        let ask = |rows: &str| shop.json(&format!("{command} --where \"{rows}\""));
        let expected = ask("days_since(ds) < 31");
        for rows in ["days_since(ds) <= 30", "ds >= '2026-12-01'", "ds > '2026-11-30' AND ds < '2027-05-01'"]
        {
            assert_eq!(ask(rows), expected, "{command} {rows}");
        }
    }
}

#[test]
fn a_year_needs_four_digits() {
    assert!(Shop::imported().failure("report --as-of 31-12-26").contains("2026-12-31"));
}

#[test]
fn tags_formulas_and_awkward_names_come_out_right() {
    let shop = Shop::empty();
    shop.write(
        "visits.csv",
        "uid,day,labels,rows\na,2026-01-01,VIP,1\nb,2026-01-01,vip,2\nc,2026-01-02,vip,4\n",
    );
    shop.json("import visits.csv --kind activity --type labels=tags --compute 'x = (rows / 3) * (rows / 7) * (rows / 11)'");
    assert_eq!(shop.json("activity --table visits --by labels")["groups"][0]["key"][0], "vip");
    assert_eq!(shop.json("report --measure 'SUM(visits.x)'")["measure"]["sum"], "0.316017");
    let month = &shop.json("trend --sum rows")["periods"][0];
    assert_eq!((&month["rows"], &month["rows_"]), (&json!(3), &json!("7")));
}
