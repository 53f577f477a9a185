//! Crowds, measures and labels go to a text file, and load into another project.

use serde_json::{Value, json};

use crate::program::{PROJECT, Shop};

const CROWDS: [&str; 4] = ["Big", "Reachable", "O'Neil's \"best\"", "Gadget fans"];

/// Its definitions lean on one another, on a computed column and on a list.
fn first_shop() -> Shop {
    let shop = Shop::imported();
    shop.write("out.csv", "uid\ncy\n");
    for line in [
        r#"table orders --compute "line = CASE WHEN category = '3C' THEN 'Gadgets' ELSE 'Rest' END""#,
        "save Tier --measure 1",
        "save Spend --measure 'SUM(orders.gmv)'",
        "save Out --list out.csv",
        r#"save Big --crowd "measure('Spend') >= 300""#,
        r#"save Tier --measure "CASE WHEN crowd('Big') AND measure('Spend') > 1000 THEN 'Gold' WHEN age < 30 THEN 'Young' ELSE 'Rest' END""#,
        r#"save Reachable --crowd "crowd('Big') AND NOT crowd('Out')""#,
        r#"save "O'Neil's \"best\"" --crowd "measure('Tier') = 'Gold' OR province = 'Hainan'""#,
        r#"save 'Gadget fans' --crowd "COUNT(orders.*) FILTER (WHERE line = 'Gadgets') > 0""#,
    ] {
        shop.json(line);
    }
    shop
}

fn sizes(shop: &Shop) -> Vec<Value> {
    let size = |name: &str| {
        let crowd = format!("crowd('{}')", name.replace('\'', "''"));
        shop.json(&format!("report --crowd {}", shlex::try_quote(&crowd).unwrap()))["users"].clone()
    };
    CROWDS.map(size).into()
}

fn hand_on(from: &Shop, flags: &str, to: &Shop) -> String {
    from.json(&format!("definitions -o crowds.toml {flags}"));
    to.write("crowds.toml", from.read("crowds.toml"));
    String::from_utf8(from.read("crowds.toml")).unwrap()
}

#[test]
fn definitions_survive_a_round_trip() {
    let (first, second, third) = (first_shop(), Shop::imported(), Shop::empty());
    let text = hand_on(&first, "--include Out", &second);
    let loaded = second.json("definitions --load crowds.toml");
    assert_eq!(loaded["loaded"][0], json!({ "kind": "column", "name": "orders.line", "change": "added" }));
    assert_eq!(sizes(&second), [3, 2, 2, 2]);
    assert_eq!(sizes(&second), sizes(&first));
    assert_eq!(second.json("report --by Tier"), first.json("report --by Tier"));
    assert_eq!(hand_on(&second, "--include Out", &third), text);
    let again = second.json("definitions --load crowds.toml");
    assert!(
        again["loaded"].as_array().unwrap().iter().all(|change| change["change"] == "the same"),
        "{again}"
    );
}

#[test]
fn customers_stay_out_of_the_file_unless_they_are_included() {
    let (first, second) = (first_shop(), Shop::imported());
    first.json(r#"save Picked --crowd "uid IN ('ann', 'bob')""#);
    first.json(r#"save Mailed --crowd "province = 'eve@example.com'""#);
    first.json(r#"save Theirs --measure "SUM(orders.gmv) FILTER (WHERE uid = 'dee')""#);
    first.json(r#"save Firm --crowd "province LIKE '%@example.org'""#);
    let text = hand_on(&first, "", &second);
    assert!(["ann", "bob", "cy", "dee", "eve@"].iter().all(|uid| !text.contains(uid)), "{text}");
    assert!(text.contains("%@example.org"));

    assert!(second.failure("definitions --load crowds.toml").contains("the crowd Out"));
    second.json(r#"save Opposed --crowd "province = 'Guangdong'""#);
    second.json("definitions --load crowds.toml --use Out=Opposed");
    assert_eq!(sizes(&second), [3, 1, 2, 2]);
    assert!(hand_on(&first, "--include Picked", &second).contains("'ann'"));
}

#[test]
fn only_what_is_asked_for_and_what_it_depends_on_is_written() {
    let written = first_shop().json("definitions -o crowds.toml --only Tier");
    assert_eq!(written["definitions"], json!(["Spend", "Tier", "Big"]));
}

#[test]
fn other_columns_stand_in_for_missing_ones() {
    let (first, second) = (first_shop(), Shop::empty());
    let renamed = |file, from, to| String::from_utf8(second.read(file)).unwrap().replacen(from, to, 1);
    second.write("people.csv", renamed("customers.csv", "province", "area"));
    second.write("sales.csv", renamed("orders.csv", "category,gmv", "department,amount"));
    second.json("import people.csv --kind users");
    second.json("import sales.csv");
    hand_on(&first, "--include Out", &second);
    let before = second.read(PROJECT);
    let refusal = second.failure("definitions --load crowds.toml");
    for missing in ["customers.province", "orders.gmv", "orders.category", "takes amount"] {
        assert!(refusal.contains(missing), "{refusal}");
    }
    let load = "definitions --load crowds.toml --use customers.province=area --use orders.gmv=amount";
    assert!(second.failure(&format!("{load} --use orders.category=amount")).contains("takes department"));
    let load = format!("{load} --use orders.category=department");
    assert_eq!(second.json(&format!("{load} --dry-run"))["would_load"].as_array().unwrap().len(), 8);
    assert!(second.read(PROJECT) == before);
    second.json(&load);
    assert_eq!(sizes(&second), sizes(&first));
}

#[test]
fn a_failure_changes_nothing() {
    let shop = first_shop();
    let before = shop.read(PROJECT);
    let good = "format = 1\n[[crowd]]\nname = 'New'\nrule = 'TRUE'\n";
    for (text, told) in [
        (format!("{good}[[crowd]]\nname = 'Bad'\nrule = 'TRUE AND'"), "in \"Bad\""),
        (format!("{good}[[crowd]]\nname = 'Loop'\nrule = \"crowd('Loop')\""), "made from itself"),
        (format!("{good}[[measure]]\nname = 'Spend'\nformula = \"'text'\""), "would not work here"),
        (format!("{good}[[crowd]]\nname = 'Typo'\nrulle = 'TRUE'"), "line 7"),
        ("format = 2\nnovelty = true".to_owned(), "newer Crowdlens"),
        ("uid,gender\nann,Female".to_owned(), "does not read as definitions"),
    ] {
        shop.write("crowds.toml", text);
        let refusal = shop.failure("definitions --load crowds.toml");
        assert!(refusal.contains(told) && shop.read(PROJECT) == before, "{refusal}");
    }
}

#[test]
fn a_file_replaces_crowds_but_never_who_is_barred() {
    let shop = first_shop();
    shop.json("never-contact Out");
    shop.write("crowds.toml", "\u{feff}format = 1\r\n[[crowd]]\r\nname = 'Out'\r\nentries = []\r\n[[crowd]]\r\nname = 'big'\r\nrule = 'TRUE'\r\n");
    let loaded = shop.json("definitions --load crowds.toml");
    assert_eq!([0, 1].map(|at| loaded["loaded"][at]["change"].clone()), ["kept as it is", "replaced"]);
    assert_eq!(sizes(&shop)[..2], [5, 4]);
}

#[test]
fn only_the_never_contact_list_itself_names_the_barred() {
    let shop = Shop::empty();
    shop.write(
        "users.csv",
        "uid,email,card,city\nann,a@x.com,K1,Bath\nbob,b@x.com,K2,Bath\ncy,a@x.com,K3,Hull\n",
    );
    shop.json("import users.csv --kind users --uid uid");
    let lists = [
        ("Stop", "uid", "ann"),
        ("Ids", "uid", "ann bob cy later"),
        ("Mails", "email", "A@x.com b@x.com"),
        ("Cards", "card", "k1 K2"),
        ("Cities", "city", "Bath Hull"),
    ];
    for (name, column, entries) in lists {
        shop.write("list.csv", entries.replace(' ', "\n"));
        shop.json(&format!("save {name} --list list.csv --match {column}"));
    }
    shop.json("never-contact Stop");
    let flags = String::from_iter(lists.map(|(name, ..)| format!(" --include {name}")));
    let file: Value = toml::from_str(&hand_on(&shop, &flags, &shop)).unwrap();
    let entries =
        Value::from_iter(file["crowd"].as_array().unwrap().iter().map(|list| list["entries"].clone()));
    assert_eq!(entries, json!([["ann"], ["bob", "later"], ["b@x.com"], ["K2"], ["Bath"]]));
}
