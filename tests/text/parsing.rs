//! What texts mean, and what their mistakes say.

use crowdlens::model::text::*;
use crowdlens::model::*;

use crate::{PROJECT, catalog, orders, rule};

#[test]
fn the_manuals_examples_parse() {
    let mut manifest = PROJECT.0.clone();
    manifest.tables.truncate(2);
    let manual = include_str!("../../docs/crowd-text.md");
    let blocks = manual.split("```sql").skip(1).map(|block| block.split_once("```").unwrap().0.trim());
    let examples = Vec::from_iter(blocks.flat_map(str::lines));
    assert!(examples.len() > 10);
    for example in examples {
        let parsed = parse_rule(example, Catalog { manifest: &manifest, ..catalog() });
        assert!(parsed.is_ok(), "{example}: {parsed:?}");
    }
}

#[test]
fn other_spellings_print_as_the_usual_one() {
    for (written, usual) in [
        ("age=1 or age=2 xor age=3 and not age=4", "age = 1 OR (age = 2 XOR (age = 3 AND age <> 4))"),
        ("age between 1 and 2 and AGE != '3'", "age BETWEEN 1 AND 2 AND age <> 3"),
        ("((customers.gender == 'a')) -- why\n", "gender = 'a'"),
        ("customer_id in (007, -1.50, 4e135)", "uid IN ('007', '-1.50', '4e135')"),
        ("orders.customer_id = 'a' OR customers.uid = 'b'", "uid = 'a' OR uid = 'b'"),
        ("sum(GMV) > 1.5e3", "SUM(orders.gmv) > 1500.0"),
        ("count(orders.uid) > -.5", "COUNT(orders.*) > -0.5"),
        ("joined > DATE '2026-01-02'", "joined > '2026-01-02'"),
        ("\"net spend\" > 1", "measure('Net spend') > 1"),
        ("sample(10%, 's', age > 1)", "age > 1 AND split('s', 0%, 10%)"),
        ("crowd('unsubscribed')", "list('Unsubscribed')"),
        ("NOT NOT NOT channel = true", "channel <> 'true'"),
    ] {
        assert_eq!(print_rule(&rule(written), catalog()), usual);
    }
}

#[test]
fn a_mistake_has_a_place_and_a_cure() {
    for (source, place, cure) in [
        ("provence = 'x'", "provence", "did you mean \"province\"?"),
        ("SUM(order.gmv) > 1", "order", "did you mean \"orders\"?"),
        ("SUM(orders.gvm) > 1", "gvm", "did you mean \"gmv\"?"),
        ("SUMM(orders.gmv) > 1", "SUMM", "did you mean \"SUM\"?"),
        ("crowd('VIPs')", "'VIPs'", "did you mean \"VIP\"?"),
        ("city = 'x'", "city", "write customers.city or"),
        ("category = '3C'", "category", "LATEST(orders.category)"),
        ("gender = Male", "Male", "single quotes: 'Male'"),
        ("gender = \"Male\"", "\"Male\"", "single quotes: 'Male'"),
        ("gender = ‘Male’", "‘", "straight quotes"),
        ("gender = 'Male", "'", "never closed"),
        ("gender = NULL", "NULL", "IS NULL"),
        ("age > 1,000", ",", "write 1000"),
        ("age > 'old'", "'old'", "not a number"),
        ("age LIKE '1%'", "LIKE", "for text"),
        ("joined > 2026-01-01", "2026", "single quotes"),
        ("joined > '01-02-03'", "'01-02-03'", "like '2026-12-31'"),
        ("joined > '2026-02-30'", "'2026-02-30'", "like '2026-12-31'"),
        ("SUM(orders.category) > 1", "SUM", "only numbers"),
        ("days_since(age) > 1", "days_since", "since a date"),
        ("top(101%, age)", "101", "0% to 100%"),
        ("top(1.5, age)", "1.5", "a number of users"),
        ("(age > 1", "", "the text ends here"),
        ("age > 1 AND", "", "the text ends here"),
        ("age > 1)", ")", "never opened"),
    ] {
        let Err(Error::Text { message, span }) = parse_rule(source, catalog()) else { panic!("{source}") };
        assert_eq!(&source[span], place, "{source}");
        assert!(message.contains(cure), "{source}: {message}");
    }
}

#[test]
fn carets_stand_under_the_mistake() {
    let source = "age > 1\nAND 省份 = 'x' AND agee < 3";
    let shown = point_at(&parse_rule(source, catalog()).unwrap_err(), source);
    let lines = Vec::from_iter(shown.lines());
    assert!(lines[0].ends_with("(line 2, column 18)"), "{shown}");
    assert_eq!(lines[1..], ["  AND 省份 = 'x' AND agee < 3", "                     ^^^^"]);
}

#[test]
fn depth_and_size_have_limits() {
    let nested = |depth| format!("{}age > 1{}", "age = 1 AND NOT (".repeat(depth), ")".repeat(depth));
    assert_eq!(rule(&nested(64)).leaves().len(), 65);
    let openings = ["(", "off(", "any(", "top(1, age, ", "days_since("];
    for source in openings.map(|opening| opening.repeat(100_000)).into_iter().chain([nested(65)]) {
        assert!(parse_rule(&source, catalog()).unwrap_err().to_string().contains("limit of 64"));
    }
    for source in ["(".repeat(100_000), "- ".repeat(100_000), "gmv + ".repeat(100_000)] {
        assert!(parse_formula(&source, orders()).unwrap_err().to_string().contains("limit of 64"));
    }
    let chain = |rules| vec!["age = 1"; rules].join(" OR ");
    assert!(matches!(rule(&chain(10_000)), Logic::Group(Join::Any, parts) if parts.len() == 10_000));
    assert!(parse_rule(&chain(10_001), catalog()).unwrap_err().to_string().contains("limit of 10000"));
    assert_eq!(rule(&format!("{}TRUE", "NOT ".repeat(100_000))), Rule::TRUE);
    assert_eq!(rule(&format!("uid IN ({}1)", "1, ".repeat(100_000))).leaves().len(), 1);
}

#[test]
fn a_computed_column_has_a_name_and_arithmetic() {
    let (name, formula) = parse_computed("unit price = -gmv / (quantity - -1) + 2", orders()).unwrap();
    assert_eq!([name, print_formula(&formula, orders())], ["unit price", "-1 * gmv / (quantity - -1) + 2"]);
    assert!(parse_computed("gmv * 2", orders()).is_err());
    assert!(parse_formula("category * 2", orders()).unwrap_err().to_string().contains("takes numbers"));
}

#[test]
fn a_name_alone_needs_no_quotes() {
    for name in ["GMV", "\"gmv\"", "orders.gmv"] {
        assert_eq!(find_column(name, orders()), Ok(orders().columns[3].id));
    }
    assert!(find_table("order", catalog().manifest).unwrap_err().to_string().contains("\"orders\"?"));
    assert_eq!(parse_measure("E-mail", catalog()).unwrap(), parse_measure("\"E-mail\"", catalog()).unwrap());
}

#[test]
fn a_rule_on_a_removed_column_does_not_read_back() {
    let printed = print_rule(&Rule::test(Measure::Attribute(ColumnId(999)), Test::Blank), catalog());
    assert!(parse_rule(&printed, catalog()).unwrap_err().to_string().contains("(removed)"));
}
