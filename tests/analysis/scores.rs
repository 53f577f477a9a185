//! Predictions and look-alikes on the Value tab.

use eframe::egui::{Key, Modifiers, pos2};

use crate::projects::sample;

#[test]
fn a_prediction_shows_its_proof_and_its_curve_makes_the_crowd() {
    let mut window = sample();
    window.set_crowd("ORDERS(orders.*) > 0");
    let buyers = window.crowd_size();
    window.set_crowd("TRUE");
    window.clicks(&["Value", "Predict…", "Learn"]);
    window.wait_for("Tried on the 90 days to 31 Dec 2026: the top 10% by this score held");
    window.expect("Predicted, as learnt from rows up to 31 Dec 2026");
    window.expect("a longer wait since the last orders, lowers it");

    let curve = window.find("Gains curve: *").rect().shrink(6.0);
    let at = |share: f32| pos2(curve.left() + share * curve.width(), curve.center().y);
    window.drag(at(0.1), at(0.25));
    window.expect("the top 25% by this score held");
    assert_eq!(window.crowd_size(), buyers.div_ceil(4));
    window.press(Modifiers::COMMAND, Key::Z);
    assert!(window.crowd().is_true(), "a drag is one step");

    window.send(crowdlens::ui::Command::change(|workspace| workspace.work.as_of = "2026-09-30".parse().ok()));
    window.expect("It has seen rows up to 31 Dec 2026");
    window.click("Learn again");
    window.wait_for("Tried on the 90 days to 30 Sep 2026");
    assert_eq!(window.project().snapshot().library.measures.len(), 1);

    window.set_crowd("uid = 'C0002'");
    window.clicks(&["Members", "1, C0002*"]);
    window.expect("Chance of an order, 90 days (predicted)");
    window.expect("days since the last order: ");
    window.clicks(&["Chance of an order, 90 days", "See its proof"]);
    window.expect("Tried on the 90 days");
}

#[test]
fn a_goal_that_cannot_be_learnt_says_why_and_saves_nothing() {
    let mut window = sample();
    window.clicks(&["Value", "Predict…"]);
    window.type_in("Days ahead", "500");
    window.enter();
    window.click("Learn");
    window.wait_for("too little history");
    assert!(window.project().snapshot().library.measures.is_empty());
}

#[test]
fn lookalikes_are_found_outside_their_crowd_and_an_attribute_can_be_switched_off() {
    const SEED: &str = "ORDERS(orders.*) FILTER (WHERE category = 'Beauty') > 0";
    let mut window = sample();
    window.set_crowd(SEED);
    window.clicks(&["Value", "Find look-alikes…", "Learn"]);
    window.wait_for("Tried on users that it had not learnt from");
    window.expect("columns about people: gender");
    window.clicks(&["Change…", "gender", "Learn"]);
    assert!(window.shows("Tried on users") && !window.shows("people: gender"));

    window.type_in("Top users", "200");
    window.enter();
    assert_eq!(window.crowd_size(), 200);
    let text = crowdlens::model::text::print_rule(&window.crowd(), window.project().snapshot().catalog());
    window.set_crowd(&format!("{text} AND {SEED}"));
    assert_eq!(window.crowd_size(), 0);
}
