//! The figures on Overview, and the rules that come from clicking them.

use crowdlens::model::Decimal;
use crowdlens::ui::format;

use crate::shop::{Shop, User};

fn money(whole: u32) -> String {
    format::number(Decimal::new(i128::from(whole) * 100, 2))
}

#[test]
fn figures_follow_the_crowd_and_the_as_of_date() {
    let mut shop = Shop::open();
    shop.window.click("Beijing");
    let members = Vec::from_iter(shop.users.iter().filter(|user| user.city == "Beijing"));
    shop.window.expect(&format!("Total gmv: {} (", money(members.iter().map(|user| user.spend()).sum())));
    let best = members.iter().max_by_key(|user| user.spend()).unwrap();
    shop.window.expect(&format!("1. {}: {}", best.uid, money(best.spend())));
    shop.window.expect(&format!(
        "{} users have nothing in orders",
        members.iter().filter(|user| user.orders.is_empty()).count()
    ));

    shop.window.clicks(&["As of: 30 Jun 2026 (latest)", "20 Jun 2026"]);
    let earlier = members.iter().flat_map(|user| &user.orders).filter(|order| order.0 >= 10);
    shop.window.expect(&format!("Total gmv: {} (", money(earlier.map(|order| order.2).sum())));
    shop.window.expect("Users tables and lists have no history");
}

#[test]
fn a_click_or_a_drag_on_bars_gives_the_users_that_they_counted() {
    let mut shop = Shop::open();
    shop.window.click("Bins");
    shop.window.type_in("Edges", "300, 1000, 2000");
    shop.window.escape();
    let is_small = |user: &User| !user.orders.is_empty() && user.spend() <= 300;
    shop.window.click(&format!("≤ 300: {} users", shop.count(is_small)));
    shop.expect_crowd(is_small);
    shop.window.click("Undo");
    let [from, to] = ["1k–2k: *", "> 2k: *"].map(|bar| shop.window.find(bar).rect().center());
    shop.window.drag(from, to);
    shop.expect_crowd(|user| user.spend() > 1_000);
    shop.window.expect("Spent test: over");
}

#[test]
fn a_row_of_the_breakdown_can_be_left_out() {
    let mut shop = Shop::open();
    let users = shop.count(|user| user.city == "Shanghai");
    shop.window.clicks(&[&format!("Shanghai: {users} users*"), &format!("Leave out these {users} users")]);
    shop.expect_crowd(|user| user.city != "Shanghai");
}

#[test]
fn a_copied_top_list_leaves_out_users_never_to_contact() {
    let mut shop = Shop::open();
    shop.users.sort_by_key(|user| std::cmp::Reverse(user.spend()));
    let (first, second) = (shop.users[0].uid.clone(), shop.users[1].uid.clone());
    shop.window.set_crowd(&format!("uid = '{first}'"));
    let (project, barred) = (shop.window.project(), shop.window.crowd());
    let id = project.save_crowd("Barred", &barred).unwrap();
    project.edit(|draft| Ok(draft.library.campaigns.never_contact.replace(id))).unwrap();
    shop.window.set_crowd("TRUE");
    shop.window.click("Copy or save Top");
    let copied = shop.window.copied_by("Copy the figures");
    assert!(!copied.contains(&first) && copied.contains(&second), "{copied}");
}
