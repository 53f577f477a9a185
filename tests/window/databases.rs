//! Importing from a database and linking to one. `scripts/warehouse.sh` runs these, with the sample shop on its servers.

use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use crowdlens::analysis::Steps;
use crowdlens::model::text::parse_rule;
use crowdlens::model::{Progress, Rule};
use crowdlens::project::Project;
use crowdlens::project::databases::{Server, Taking};
use crowdlens::project::importing::Choices;
use crowdlens::ui::Command;

use crate::support::Window;

const BIG: &str = "SUM(orders.gmv) > 1000";

fn given(name: &str) -> String {
    std::env::var(name).expect("scripts/warehouse.sh sets this")
}

/// PostgreSQL first.
fn servers() -> Vec<Server> {
    given("TEST_DATABASES")
        .split(' ')
        .map(|url| Server::new(url.parse().unwrap(), given("TEST_PASSWORD")))
        .collect()
}

fn as_owner(statement: &str) -> String {
    let done = std::process::Command::new("psql")
        .args([&given("TEST_OWNER"), "-XAtqc", statement])
        .output()
        .unwrap();
    assert!(done.status.success(), "{}", String::from_utf8_lossy(&done.stderr));
    String::from_utf8(done.stdout).unwrap().trim().to_owned()
}

fn taken(path: &Path, server: &Server, links: bool) -> Project {
    let (progress, server) = (Progress::default(), server.clone());
    let relations = server.find(&["customers", "orders"].map(str::to_owned), &progress).unwrap();
    let taking =
        Taking { server: server.clone(), relations, links, percent: Some(10.into()), refresh_by: None };
    let (project, _) = Project::take_at(path, &taking, &Choices::default(), &progress).unwrap();
    project.log_in_with(Arc::new(move |_| Ok(server.clone())));
    project
}

/// On a linked project that the window has not made, and so not yet connected.
fn on_linked(home: &Path) -> Window {
    let path = home.join("linked.crowdlens");
    taken(&path, &servers()[0], true);
    Window::open(home, &[path])
}

fn log_in(window: &mut Window) {
    window.type_in("Password", &given("TEST_PASSWORD"));
    window.click("Connect");
}

fn choose_tables(window: &mut Window) {
    window.clicks(&["Open data…", "From a database…"]);
    window.type_in("Server", &servers()[0].url.to_string());
    window.type_in("Password", "wrong");
    window.click("Connect");
    window.expect("the user name or the password is wrong");
    log_in(window);
    window.clicks(&["public.customers", "public.orders"]);
}

fn headlines(window: &Window) -> Vec<String> {
    let is_headline = |label: &String| {
        ["Users: ", "Total ", "Mean per", "Median per"].iter().any(|start| label.starts_with(start))
    };
    window.labels().into_iter().filter(is_headline).collect()
}

#[test]
#[ignore = "needs servers"]
fn tables_are_imported_or_linked_and_give_the_same_figures() {
    let homes = [(); 2].map(|()| tempfile::tempdir().unwrap());
    let [mut whole, mut linked] = homes.each_ref().map(|home| Window::open(home.path(), &[]));
    choose_tables(&mut whole);
    whole.clicks(&["Open", "Import"]);
    choose_tables(&mut linked);
    linked.clicks(&[
        "Link, for data that is too large for this computer",
        "Sample: *",
        "10% of the users",
        "Open",
    ]);
    linked.expect("orders, in the sample");
    linked.click("Import");
    for crowd in [BIG, "top(100, SUM(orders.gmv))"] {
        whole.set_crowd(crowd);
        linked.set_crowd(crowd);
        assert!(headlines(&whole).len() >= 3);
        assert_eq!(headlines(&linked), headlines(&whole));
        assert!(!linked.shows("Estimated") && linked.shows("Exact, from the server"));
    }
    whole.clicks(&["Data", "Refresh"]);
    whole.expect("Import data");

    linked.clicks(&["Export…", "Copy to clipboard"]);
    linked.expect("100 users");
    linked.escape();
    linked.clicks(&["Bring this crowd here…", "Bring it"]);
    assert!(!linked.shows("sample"));
    assert_eq!(linked.crowd_size(), 100);
}

#[test]
#[ignore = "needs servers"]
fn nothing_connects_before_the_address_is_seen_and_estimates_are_marked() {
    let home = tempfile::tempdir().unwrap();
    let sessions =
        || as_owner("SELECT pg_sleep(1); SELECT COUNT(*) FROM pg_stat_activity WHERE usename = 'reader'");
    let mut window = on_linked(home.path());
    window.expect(&servers()[0].url.to_string());
    window.click("Not now");
    window.set_crowd(BIG);
    assert_eq!(sessions(), "0");
    assert!(headlines(&window).iter().all(|headline| headline.contains('≈')) && !window.shows("Exact,"));

    window.clicks(&["When to ask the server*", "Ask the server on a click", "Connect…"]);
    log_in(&mut window);
    assert!(!window.shows("Exact,"));
    window.click("Get exact figures");
    assert!(!window.shows("≈"));
    window.set_crowd("gender = 'Male'");
    window.expect("Estimated from a sample of 10% of the users");
    window.clicks(&["Activity", "Copy or save *"]);
    assert!(window.copied_by("Copy the figures").contains("\tFrom a sample of 10% of the users"));
}

#[test]
#[ignore = "needs servers"]
fn the_window_goes_on_while_the_server_works_and_cancels_what_is_superseded() {
    let home = tempfile::tempdir().unwrap();
    let mut window = on_linked(home.path());
    log_in(&mut window);
    as_owner(
        "ALTER TABLE orders RENAME TO kept; CREATE VIEW orders AS SELECT * FROM kept WHERE (SELECT pg_sleep(600)) IS NOT NULL",
    );
    let sleeping = || as_owner("SELECT pid FROM pg_stat_activity WHERE wait_event = 'PgSleep'");
    let draw_until = |window: &mut Window, has_happened: &dyn Fn(&Window) -> bool| {
        let start = Instant::now();
        while !has_happened(window) {
            window.harness.step();
            assert!(start.elapsed() < Duration::from_secs(60), "{:#?}", window.labels());
        }
    };
    let mut last = String::new();
    for crowd in [BIG, "gender = 'Male'"] {
        let rule = parse_rule(crowd, window.project().snapshot().catalog()).unwrap();
        window.harness.state().send(Command::SetCrowd(rule));
        draw_until(&mut window, &|window| window.shows("Estimated") && !["", &last].contains(&&*sleeping()));
        last = sleeping();
        assert_eq!(last.lines().count(), 1);
    }
    window.click("Stop");
    draw_until(&mut window, &|_| sleeping().is_empty());
    as_owner("DROP VIEW orders; ALTER TABLE kept RENAME TO orders");
    window.click("Get exact figures");
    assert!(!window.shows("≈"));
}

#[test]
#[ignore = "needs servers"]
fn card_counts_from_the_server_are_those_of_all_the_rows() {
    let parts = [
        "gender = 'Male'",
        "age < 35",
        BIG,
        "top(500, COUNT(orders.*))",
        "off(age > 20)",
        "channel = 'Store'",
    ];
    let shapes = [
        "0",
        "NOT 2 AND 3",
        "(0 OR 1) AND NOT (2 XOR 3 XOR 5) AND 4",
        "0 OR NOT (1 AND (4 OR 4)) OR (2 AND (3 OR 5))",
    ];
    for server in servers() {
        let home = tempfile::tempdir().unwrap();
        let projects =
            [false, true].map(|links| taken(&home.path().join(format!("{links}.crowdlens")), &server, links));
        for shape in shapes {
            let part = |letter: char| {
                letter.to_digit(10).map_or(letter.to_string(), |at| parts[at as usize].to_owned())
            };
            let crowd = String::from_iter(shape.chars().map(part));
            let [whole, linked] = projects.each_ref().map(|project| {
                let rule: Rule = parse_rule(&crowd, project.snapshot().catalog()).unwrap();
                project
                    .ask(None, &Progress::default(), |scope| scope.exact().ask(&Steps(rule.clone())))
                    .unwrap()
            });
            assert_eq!(linked, whole, "{crowd}");
        }
    }
}
