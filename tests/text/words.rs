//! The plain words of the window.

use crowdlens::model::text::parse_measure;
use crowdlens::words;

use crate::{catalog, rule};

#[test]
fn figures_and_days_read_as_in_a_report() {
    let numbers =
        ["-100", "-1000", "13092417.60", "0.123456"].map(|text| words::number(text.parse().unwrap()));
    assert_eq!(numbers, ["-100", "-1,000", "13,092,417.60", "0.123456"]);
    let until_new_year = |first: &str| words::days(first.parse().unwrap(), "2026-12-31".parse().unwrap());
    assert_eq!(
        ["2026-12-31", "2026-12-02", "2026-01-01", "2025-12-02"].map(until_new_year),
        ["31 Dec 2026", "2 – 31 Dec 2026", "1 Jan – 31 Dec 2026", "2 Dec 2025 – 31 Dec 2026"]
    );
}

#[test]
fn a_measure_says_its_rows() {
    let source = "SUM(orders.gmv) FILTER (WHERE category = '3C' AND days_since(order_date) < 30)";
    let measure = parse_measure(source, catalog()).unwrap();
    assert_eq!(words::measure_name(&measure, catalog()), "Sum of gmv");
    assert_eq!(words::measure_label(&measure, catalog()), "Sum of gmv, last 30 days, category is 3C");
}

#[test]
fn a_sentence_says_the_crowd_with_real_dates() {
    for (source, said) in [
        ("off(age > 1)", "Everyone."),
        ("NOT list('Unsubscribed')", "Everyone, except those in Unsubscribed."),
        (
            "province IN ('Guangdong', 'Beijing') AND off(age > 1) AND NOT any(list('Unsubscribed')) AND \
             SUM(orders.gmv) FILTER (WHERE category = '3C' AND days_since(order_date) < 30) > 1000",
            "Users whose province is Guangdong or Beijing and whose sum of gmv from 2 to 31 Dec 2026 \
             (where category is 3C) is over 1,000, except those in Unsubscribed.",
        ),
        (
            "ORDERS(orders.*) FILTER (WHERE in_period(order_date, 'month', -2)) = 0 OR email NOT LIKE '%\\_x'",
            "Users who did not order from 1 to 30 Nov 2026 or whose email does not end with “_x”.",
        ),
        (
            "age < 20 OR NOT (gender = 'Male' OR top(10%, age))",
            "Users whose age is under 20 or (whose gender is not Male and who are not in the top 10% by age).",
        ),
    ] {
        assert_eq!(words::sentence(&rule(source), catalog(), "2026-12-31".parse().ok()), said);
    }
}
