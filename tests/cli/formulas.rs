//! Formulas wherever a command takes a measure or a column.

use serde_json::json;

use crate::program::{PROJECT, Shop};

const TIER: &str = "CASE WHEN SUM(orders.gmv) > 1000 THEN 'VIP' WHEN age < 35 THEN 'Young' ELSE 'Rest' END";

#[test]
fn a_label_works_wherever_an_attribute_does_and_keeps_its_order() {
    let shop = Shop::imported();
    shop.json(&format!("save Tier --measure \"{TIER}\""));
    assert_eq!(
        shop.json("report --by Tier")["by"]["Tier"],
        json!([{ "value": "VIP", "users": 1 }, { "value": "Young", "users": 2 }, { "value": "Rest", "users": 2 }])
    );
    assert_eq!(shop.json("report --crowd \"Tier = 'young'\"")["users"], 2);
    assert_eq!(
        shop.json("members --column Tier --sort Tier --limit 1")["members"],
        json!([{ "uid": "bob", "Tier": "VIP" }])
    );
    assert!(shop.text("cross --rows Tier --columns province").contains("Young"));
    shop.json("export -o out.csv --column Tier --crowd 'age > 30'");
    assert_eq!(
        Vec::from_iter(String::from_utf8_lossy(&shop.read("out.csv")).lines().skip(1)),
        ["ann,Young", "cy,Rest"]
    );
}

#[test]
fn a_share_leaves_out_those_with_nothing_to_divide_by() {
    let shop = Shop::imported();
    let share = "SUM(orders.gmv) FILTER (WHERE category = '3C') / SUM(orders.gmv)";
    assert_eq!(shop.json(&format!("report --crowd \"{share} > 30%\""))["users"], 2);
    assert_eq!(shop.json(&format!("report --crowd \"{share} <= 30%\""))["users"], 1);
    assert_eq!(shop.json(&format!("report --measure \"{share}\" --top 2"))["top"][1]["value"], "0.666667");
}

#[test]
fn activity_goes_by_a_formula() {
    let groups = Shop::imported().json("activity --by 'weekday(ds)' --where 'nth_order() = 1'");
    assert_eq!(
        groups["groups"],
        json!([{ "key": ["1"], "users": 3, "rows": 3 }, { "key": ["2"], "users": 1, "rows": 1 }])
    );
}

#[test]
fn a_computed_column_may_be_text_and_is_then_no_amount() {
    let shop = Shop::empty();
    shop.json(
        "import orders.csv --compute \"aisle = CASE WHEN category IN ('3c') THEN 'Tech' ELSE category END\"",
    );
    let groups = shop.json("activity --by aisle");
    assert_eq!([0, 1].map(|at| groups["groups"][at]["key"][0].clone()), ["Books", "Tech"]);
    assert_eq!(shop.json("report --top 1")["top"][0]["value"], "1300.50");
    let refusal =
        shop.failure("import orders.csv --table again --compute 'n = gmv * nth_order()' --amount n");
    assert!(refusal.contains("cannot be the amount"), "{refusal}");
}

#[test]
fn forgetting_a_user_takes_their_values_out_of_formulas_too() {
    let shop = Shop::empty();
    shop.write(
        "people.csv",
        "uid,email,street\nann-17,ann@example.com,Quince Row 4\nbob-22,bob@example.com,Elm Way 9\n",
    );
    shop.json("import people.csv --kind users --uid uid");
    let label = "CASE WHEN email IN ('ann@example.com', 'bob@example.com') OR street = 'Quince Row 4' OR uid = 'ann-17' THEN 'Staff' END";
    shop.json(&format!("table people --compute \"staff = {label}\""));
    shop.json(&format!("save Staffed --measure \"{label}\""));
    shop.json("forget --uid ann-17");
    let file = String::from_utf8_lossy(&shop.read(PROJECT)).into_owned();
    assert_eq!(
        ["ann@example.com", "Quince Row", "ann-17", "bob@example.com"].map(|text| file.contains(text)),
        [false, false, false, true]
    );
    assert_eq!(shop.json("report --crowd \"staff = 'Staff' AND Staffed = 'Staff'\"")["users"], 1);
}
