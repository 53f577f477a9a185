//! Each tab shows the figures that the tiny shop gives on paper, or says what it needs.

use crate::projects::{CUSTOMERS, open, tiny};

#[test]
fn orders_leave_out_returns_and_change_from_the_period_before() {
    let mut window = tiny();
    for tile in [
        "Buyers 5",
        "Orders 8",
        "Net spend 555.00",
        "Average order 69.38",
        "Bought again 2",
        "Repeat rate 40.0%; of the buyers",
    ] {
        window.expect(tile);
    }
    window.expect("Top 20% hold 36.0%");
    window.clicks(&["Dates: *", "Last 30 days"]);
    window.expect("Net spend 305.00; ↑ 154.2%");
    window.expect("the change from 15 Jan – 13 Feb 2026");
}

#[test]
fn profile_goes_by_the_chosen_baseline() {
    let mut window = tiny();
    window.set_crowd("city = 'Leeds'");
    window.click("Profile");
    window.expect("gender Female: 2 users; Share of the crowd 66.7%; Everyone 66.7% (4); Index 100");
    window.clicks(&["Against: *", "Readers"]);
    window.expect("category Books: 2 users; Share of the crowd 66.7%; Readers 100% (3); Index 67");
    window.clicks(&["Cross-table", "Showing: *", "the measure’s total"]);
    window.expect("gender Female, city Leeds: 2 users; Share of the row 100%; Total 190.00; ");
}

#[test]
fn activity_counts_each_user_once_and_marks_incomplete_periods() {
    let mut window = tiny();
    window.clicks(&["Activity", "Trend: *", "by month"]);
    window.expect("Users (UV) 5");
    window.expect("Feb 2026: 2 users; New 1; Returning 1; Rows (PV) 3; Sum of gmv 290.00");
    window.expect("Mar 2026 (only 1 – 15 Mar 2026): 3 users; New 1");
    window.expect("Books: 3 users; Rows (PV) 6; Sum of gmv 235.00");
    window.clicks(&["PV: *", "quantity"]);
    window.expect("quantity (PV) 17");
    window.expect("Books: 3 users; quantity (PV) 10; Sum of gmv 235.00");
    window.clicks(&["Journeys", "Cohorts: *", "by first month"]);
    window.expect("Began in Jan 2026, active in Feb 2026: 1 user; Share of those who began 33.3%");
}

#[test]
fn cut_points_must_rise_and_can_be_reset() {
    let mut window = tiny();
    window.click("Value");
    window.expect("No order: 1 user");
    let at_first = window.labels();
    window.type_in("Days cut point 1", "1000");
    window.expect("Each cut point must be above the one before");
    for (cut, days) in [(2, "2000"), (3, "3000"), (4, "4000")] {
        window.type_in(&format!("Days cut point {cut}"), days);
    }
    window.enter();
    assert!(!window.shows("Each cut point must be above"));
    window.expect("R5 F1, New: 3 users");
    window.click("Cut days at the fifths");
    let cells = |labels: Vec<String>| {
        Vec::from_iter(labels.into_iter().filter(|label| label.contains("Share of buyers")))
    };
    assert_eq!(cells(window.labels()), cells(at_first));
}

#[test]
fn saved_crowds_are_compared() {
    let mut window = tiny();
    window.click("Compare");
    window.expect("Women 4 users; With a value 3; Total 280.00; Mean 93.33; Median 90.00");
    for region in ["Both: 2 users", "Women only: 2 users", "Readers only: 1 user"] {
        window.expect(region);
    }
    window.expect("Readers: 3 users; Sum of gmv 285.00; Number of orders 6");
    window.clicks(&["Crowd to follow: *", "Readers"]);
    window.expect("Entered: 1 user");
}

#[test]
fn money_shows_two_decimals_and_a_copy_has_them_all() {
    let orders = "customer_id,order_date,gmv\nann,2026-01-05,10.5\nbob,2026-01-06,0.125\nbob,2026-01-07,4\n";
    let mut window = open(&[("orders.csv", orders)], &[]);
    window.expect("Total gmv: 14.63 (from 2 users)");
    window.set_crowd("uid = 'ann'");
    window.expect("Total gmv: 10.50 (");
    window.click("Copy or save Top");
    assert_eq!(window.copied_by("Copy the figures").lines().nth(1), Some("ann\t10.500"));
}

#[test]
fn a_card_out_of_view_catches_up_once_it_is_scrolled_to() {
    let mut window = tiny();
    window.harness.set_size([1440.0, 600.0].into());
    window.set_crowd("city = 'Leeds'");
    assert!(!window.shows("Net spend"));
    window.find("Copy or save Orders").scroll_to_me();
    window.settle();
    window.expect("Buyers 3; everyone 5");
}

#[test]
fn without_orders_each_tab_says_what_it_needs() {
    let mut window = open(&[("customers.csv", CUSTOMERS)], &[]);
    window.expect("Order figures need a table of orders");
    for (tab, text) in [
        ("Profile", "gender Female: 4 users"),
        ("Activity", "Activity needs orders or events"),
        ("Value", "RFM needs dated orders"),
        ("Compare", "This needs dated rows"),
        ("Members", "fay, Female"),
    ] {
        window.click(tab);
        window.expect(text);
    }
}

#[test]
fn without_dates_or_amounts_activity_still_counts() {
    let visits = "user_id,shop\nann,A\nann,A\nann,B\nbob,A\nbob,A\n";
    let mut window = open(&[("visits.csv", visits)], &[]);
    window.click("Activity");
    window.expect("A: 2 users; Rows (PV) 4");
    window.expect("The trend needs dates");
}
