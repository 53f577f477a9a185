//! The sample's order lines and event log. They are made from its orders, and change none of their figures.

use std::collections::BTreeMap;

use rand::{RngExt, SeedableRng};

use super::{LAST_DAY, Random, pick};
use crate::model::{Day, Decimal};

const SEED: u64 = 2027;
const DAYS_LOGGED: i32 = 60;
/// Orders under the first, in cents, pay the second.
const POSTAGE: (i64, i64) = (1_800, 400);
/// Customers with this many orders mostly began with a category's staple, and the others with its gift.
const LOYAL: usize = 4;

struct Range {
    category: &'static str,
    staple: &'static str,
    /// Often in the staple's order.
    companion: &'static str,
    /// Often in the next order after it.
    successor: &'static str,
    gift: &'static str,
    other: &'static str,
}

const fn range(
    category: &'static str,
    [staple, companion, successor, gift, other]: [&'static str; 5],
) -> Range {
    Range { category, staple, companion, successor, gift, other }
}

const RANGES: [Range; 8] = [
    range("3C", ["Phone", "Phone case", "Earbuds", "Party speaker", "Tablet"]),
    range("Clothing", ["Jeans", "Belt", "Jacket", "Silk scarf", "T-shirt"]),
    range("Food", ["Coffee beans", "Paper filters", "Oat milk", "Gift hamper", "Green tea"]),
    range("Beauty", ["Cleanser", "Toner", "Serum", "Perfume set", "Lipstick"]),
    range("Home", ["Duvet", "Pillow", "Bed linen", "Scented candle", "Desk lamp"]),
    range("Sports", ["Running shoes", "Sports socks", "Fitness watch", "Picnic set", "Yoga mat"]),
    range("Books", ["Crime novel", "Bookmark", "Crime sequel", "Photo book", "Cookbook"]),
    range("Baby", ["Formula", "Nappies", "Baby food", "Plush toy", "Baby wipes"]),
];

const EVENTS: [&str; 4] = ["view", "cart", "checkout", "purchase"];

struct Order<'a> {
    id: &'a str,
    customer: &'a str,
    day: Day,
    range: &'static Range,
    cents: i64,
}

impl<'a> Order<'a> {
    fn read(line: &'a str) -> Option<Self> {
        let [id, customer, day, category, _, _, gmv] = Vec::from_iter(line.split(','))[..] else {
            return None;
        };
        let range = RANGES.iter().find(|range| range.category == category)?;
        Some(Self {
            id,
            customer,
            day: day.parse().ok()?,
            range,
            cents: gmv.parse::<Decimal>().ok()?.units() as i64,
        })
    }
}

/// Each product of an order, with its cents.
type Lines = Vec<(&'static str, i64)>;

/// The text of `items.csv` and of `events.csv`, from that of the customers and the orders.
pub fn journeys([customers, orders]: &[String; 2]) -> [String; 2] {
    let random = &mut Random::seed_from_u64(SEED);
    let orders = Vec::from_iter(orders.lines().filter_map(Order::read));
    let mut totals = BTreeMap::new();
    orders
        .iter()
        .for_each(|order| *totals.entry(order.customer).or_insert(0) += usize::from(order.cents > 0));
    let mut bought: BTreeMap<&str, Vec<(&Order, Lines)>> = BTreeMap::new();
    let (mut items, mut events) = ("order_id,customer_id,sold_on,product,amount\n".to_owned(), Vec::new());
    for order in &orders {
        let earlier = bought.entry(order.customer).or_default();
        let lines = match earlier.iter().rfind(|(sale, _)| sale.cents == -order.cents) {
            Some((_, lines)) if order.cents < 0 => {
                lines.iter().map(|(product, cents)| (*product, -cents)).collect()
            }
            _ => lines(random, order, earlier, totals[order.customer] >= LOYAL),
        };
        for (product, cents) in &lines {
            let amount = Decimal::new((*cents).into(), 2);
            items += &format!("{},{},{},{product},{amount}\n", order.id, order.customer, order.day);
        }
        if order.cents > 0 && LAST_DAY.0 - order.day.0 < DAYS_LOGGED {
            events.extend(visit(random, order.customer, order.day, lines[0].0, EVENTS.len()));
        }
        earlier.push((order, lines));
    }
    for cells in customers.lines().skip(1).map(|line| Vec::from_iter(line.split(','))) {
        if let [customer, .., channel, joined] = cells[..] {
            events.extend(idle_visits(random, customer, channel, joined.parse().unwrap_or(LAST_DAY)));
        }
    }
    events.sort();
    [items, std::iter::once("time,customer_id,event,item\n".to_owned()).chain(events).collect()]
}

fn lines(random: &mut Random, order: &Order, earlier: &[(&Order, Lines)], is_loyal: bool) -> Lines {
    let Range { category, staple, companion, successor, gift, other } = *order.range;
    let last = earlier.iter().rfind(|(sale, _)| sale.range.category == category).map(|(_, lines)| lines[0].0);
    let weights = match (earlier.is_empty(), is_loyal) {
        (true, true) => [55, 5, 8, 32],
        (true, false) => [22, 5, 43, 30],
        (false, _) if last == Some(staple) => [15, 65, 5, 15],
        (false, _) => [40, 8, 14, 38],
    };
    let choices = Vec::from_iter([staple, successor, gift, other].into_iter().zip(weights));
    let product = pick(random, &choices, |choice| choice.1).0;
    let mut extras = Vec::new();
    extras.extend(
        random
            .random_bool(if product == staple { 0.45 } else { 0.04 })
            .then_some((companion, order.cents / 500 * 100)),
    );
    extras.extend((order.cents < POSTAGE.0).then_some(("Postage", POSTAGE.1.min(order.cents / 3))));
    extras.retain(|(_, cents)| *cents > 0);
    let rest = order.cents - extras.iter().map(|(_, cents)| cents).sum::<i64>();
    std::iter::once((product, rest)).chain(extras).collect()
}

/// Visits that end in no order. Those who came through social media make the most, and the app's users the fewest.
fn idle_visits(random: &mut Random, customer: &str, channel: &str, joined: Day) -> Vec<String> {
    let (most, carts) = match channel {
        "Social" => (6, 10),
        "App" => (2, 40),
        _ => (3, 25),
    };
    let one = |random: &mut Random| {
        let day = LAST_DAY.plus(-random.random_range(0..DAYS_LOGGED.min(LAST_DAY.0 - joined.0 + 1)));
        let range = &RANGES[random.random_range(0..RANGES.len())];
        let product = [range.staple, range.successor, range.gift, range.other][random.random_range(0..4)];
        let steps = pick(random, &[(1, 100 - carts), (2, carts), (3, carts / 3)], |choice| choice.1).0;
        visit(random, customer, day, product, steps)
    };
    (0..random.random_range(0..=most)).flat_map(|_| one(random)).collect()
}

/// The lines of its first `steps` events.
fn visit(random: &mut Random, customer: &str, day: Day, product: &str, steps: usize) -> Vec<String> {
    let mut second = random.random_range(7 * 3600..22 * 3600);
    let line = |(event, longest_wait): (&str, u32)| {
        second += random.random_range(20..longest_wait);
        let (hour, minute) = (second / 3600, second / 60 % 60);
        format!("{day} {hour:02}:{minute:02}:{:02},{customer},{event},{product}\n", second % 60)
    };
    EVENTS.into_iter().zip([60, 600, 3000, 240]).take(steps).map(line).collect()
}
