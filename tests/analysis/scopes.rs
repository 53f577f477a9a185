//! Under any crowd, dates and row filter, each card has the command line's figures for the scope that it states.

use std::process::Command;

use crowdlens::model::text::parse_measure;
use crowdlens::ui::Command::Measure;
use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::IndexedRandom;
use serde_json::Value;

use crate::projects::{Opened, sample};

const CROWDS: [&str; 3] =
    ["gender = 'Female'", "age < 35 AND province <> 'Beijing'", "crowd('Big spenders')"];
const DATES: [&str; 3] = ["days_since(order_date) < 90", "in_period(order_date, 'quarter', -1)", "TRUE"];
const FILTERS: [&str; 3] = ["quantity >= 2", "category IN ('Books', 'Food')", "TRUE"];

/// A card's title, the columns of its copy that the command gives too, and that command. `ROWS` stands for the
/// card's dates and filter, and `SPEND` for the measure on them.
type Card = (&'static str, std::ops::Range<usize>, &'static [&'static str]);

const BIG: &str = "--crowd=crowd('Big spenders')";
const LATELY: &str = "--crowd=crowd('Lately')";
const NEXT_ORDER: &str = "LATER orders WHERE NOT is_return()";

const TABS: &[(&[&str], &[Card])] = &[
    (
        &["Overview", "By: *", "category"],
        &[
            ("Top", 2..3, &["report", "--measure", "SPEND", "--top", "10"]),
            ("Distribution", 1..2, &["report", "--measure", "SPEND", "--edges", "EDGES"]),
            ("By", 1..3, &["activity", "--where", "ROWS", "--by", "category", "--sum", "gmv"]),
            ("Orders", 1..9, &["orders", "--where", "ROWS"]),
            ("Concentration", 1..4, &["orders", "--where", "ROWS"]),
        ],
    ),
    (&["By: *", "gender"], &[("By", 1..2, &["report", "--measure", "SPEND", "--by", "gender"])]),
    (
        &["Activity", "Trend: *", "by month"],
        &[
            ("Totals", 1..4, &["activity", "--where", "ROWS", "--sum", "gmv"]),
            ("Trend", 1..6, &["trend", "--where", "ROWS", "--sum", "gmv"]),
            ("Breakdown", 1..4, &["activity", "--where", "ROWS", "--by", "category", "--sum", "gmv"]),
        ],
    ),
    (
        &["Journeys", "Cohorts: *", "by first month"],
        &[
            ("Retention", 1..9, &["retention", "--where", "ROWS"]),
            (
                "Funnel",
                1..2,
                &[
                    "funnel",
                    "--step",
                    "orders WHERE ROWS AND NOT is_return()",
                    "--step",
                    NEXT_ORDER,
                    "--step",
                    NEXT_ORDER,
                    "--within",
                    "90 days",
                ],
            ),
            ("Order ladder", 1..3, &["ladder"]),
            ("Order ladder", 4..9, &["ladder"]),
            ("Cohort value", 1..9, &["cohorts"]),
        ],
    ),
    (
        &["Profile", "Attributes"],
        &[
            ("gender", 1..9, &["profile", "--field", "gender"]),
            ("category", 1..3, &["products", "--where", "ROWS", "--sort", "users"]),
        ],
    ),
    (
        &["Cross-table", "Rows: *", "gender", "Columns: *", "channel", "Showing: *", "the measure’s total"],
        &[(
            "Cross-table",
            1..6,
            &["cross", "--rows", "gender", "--columns", "channel", "--measure", "SPEND"],
        )],
    ),
    (
        &["Products", "Product: *", "Books"],
        &[
            ("What they buy more", 1..9, &["products", "--where", "ROWS"]),
            ("Bought with", 1..3, &["bought-with", "Books", "--where", "ROWS"]),
            ("Bought with", 4..9, &["bought-with", "Books", "--where", "ROWS"]),
            ("First products", 1..9, &["first-products", "--where", "ROWS"]),
        ],
    ),
    (&["Value"], &[("Scores", 2..4, &["rfm"]), ("Segments", 1..3, &["rfm"])]),
    (
        &["Compare"],
        &[
            ("Saved crowds", 1..3, &["crowds", "--measure", "SPEND"]),
            ("Side by side", 1..5, &["compare", "--measure", "SPEND", BIG, LATELY]),
            ("Overlaps", 1..2, &["compare", BIG, LATELY]),
        ],
    ),
];

fn numbers(json: &Value, found: &mut Vec<f64>) {
    match json {
        Value::Array(all) => all.iter().for_each(|part| numbers(part, found)),
        Value::Object(all) => all.values().for_each(|part| numbers(part, found)),
        other => found.extend(other.as_f64().or(other.as_str().and_then(|text| text.parse().ok()))),
    }
}

/// What the card's heading says that it leaves out of account.
fn remark(window: &Opened, title: &str) -> String {
    let menu = format!("Copy or save {title}");
    let after = window.labels().into_iter().skip_while(|label| *label != menu).skip(1);
    let mut own = after.take_while(|label| !label.starts_with("Copy or save"));
    own.find(|label| label.starts_with("Ignores the")).unwrap_or_default()
}

/// Gives what is wrong, if anything.
fn check(
    window: &mut Opened,
    (title, columns, command): &Card,
    [crowd, dates, filter]: [&str; 3],
) -> Option<String> {
    window.click(&format!("Copy or save {title}"));
    let copied = window.copied_by("Copy the figures");
    window.settle();
    // The baseline's row is of another scope, and the command gives no margins.
    let lines =
        copied.lines().skip(1).filter(|line| !line.starts_with("Everyone\t") && !line.starts_with("All\t"));
    let rows = Vec::from_iter(lines.map(|line| Vec::from_iter(line.split('\t'))));
    let remark = remark(window, title);
    let stated = [(dates, "dates"), (filter, "filter")]
        .map(|(part, word)| if remark.contains(word) { "TRUE" } else { part });
    let stated = stated.join(" AND ");
    let edges =
        Vec::from_iter(rows.iter().filter_map(|row| row.last().copied()).filter(|edge| !edge.is_empty()));
    let arguments = command[1..].iter().map(|argument| match *argument {
        "SPEND" => format!("SUM(orders.gmv) FILTER (WHERE {stated})"),
        "EDGES" => format!(" {}", edges.join(",")),
        other => other.replace("ROWS", &stated),
    });
    let mut cli = Command::new(env!("CARGO_BIN_EXE_crowdlens-cli"));
    cli.arg(command[0]).arg(window.path("shop.crowdlens")).args(arguments).arg("--json");
    if command[0] != "crowds" {
        cli.args(["--crowd", crowd]);
    }
    let output = cli.output().unwrap();
    let mut given = Vec::new();
    numbers(&serde_json::from_slice(&output.stdout).unwrap_or_default(), &mut given);
    let cells = rows.iter().flat_map(|row| row.iter().take(columns.end).skip(columns.start));
    let shown =
        Vec::from_iter(cells.filter_map(|cell| cell.parse::<f64>().ok()).filter(|figure| *figure != 0.0));
    let mut take = |figure: &f64| given.iter().position(|own| own == figure).map(|at| given.swap_remove(at));
    let missing = Vec::from_iter(shown.iter().filter(|figure| take(figure).is_none()));
    (shown.is_empty() || !missing.is_empty()).then(|| {
        let said = String::from_utf8_lossy(&output.stderr);
        format!("{title} of {crowd} where {stated}: {missing:?} are not the command's {said}\n{copied}")
    })
}

#[test]
fn every_card_has_the_figures_of_the_scope_that_it_states() {
    let (mut window, random) = (sample(), &mut Xoshiro256PlusPlus::seed_from_u64(15));
    let mut faults = Vec::new();
    // The first scope narrows both ways, so that no card passes by ignoring one.
    for choices in [2, 3] {
        let scope =
            [&CROWDS[..], &DATES[..choices], &FILTERS[..choices]].map(|all| *all.choose(random).unwrap());
        window.set_crowd(scope[0]);
        let spend = format!("SUM(orders.gmv) FILTER (WHERE {} AND {})", scope[1], scope[2]);
        let spend = parse_measure(&spend, window.project().snapshot().catalog()).unwrap();
        window.send(Measure(spend));
        for (clicks, cards) in TABS {
            window.clicks(clicks);
            faults.extend(cards.iter().filter_map(|card| check(&mut window, card, scope)));
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}
