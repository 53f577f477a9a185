//! The sample: two years of a made-up shop, with patterns to find in it.

use rand::{RngExt, SeedableRng};

use super::{LAST_DAY, Random, pick, spread};
use crate::model::{Day, Decimal};

const SEED: u64 = 2026;
const CUSTOMERS: usize = 3_000;
const DAYS: i32 = 730;
const REFUND_RATE: f64 = 0.025;

struct Province {
    name: &'static str,
    weight: u32,
    cities: [&'static str; 3],
    /// The category that sells best here.
    taste: &'static str,
}

const PROVINCES: [Province; 12] = [
    Province { name: "Guangdong", weight: 22, cities: ["Shenzhen", "Guangzhou", "Foshan"], taste: "3C" },
    Province { name: "Zhejiang", weight: 13, cities: ["Hangzhou", "Ningbo", "Wenzhou"], taste: "Clothing" },
    Province { name: "Beijing", weight: 12, cities: ["Beijing"; 3], taste: "Books" },
    Province { name: "Jiangsu", weight: 11, cities: ["Nanjing", "Suzhou", "Wuxi"], taste: "Home" },
    Province { name: "Shanghai", weight: 10, cities: ["Shanghai"; 3], taste: "Beauty" },
    Province { name: "Sichuan", weight: 8, cities: ["Chengdu", "Mianyang", "Leshan"], taste: "Food" },
    Province { name: "Shandong", weight: 6, cities: ["Qingdao", "Jinan", "Yantai"], taste: "Sports" },
    Province { name: "Hubei", weight: 5, cities: ["Wuhan", "Yichang", "Xiangyang"], taste: "Books" },
    Province { name: "Fujian", weight: 4, cities: ["Xiamen", "Fuzhou", "Quanzhou"], taste: "Sports" },
    Province { name: "Henan", weight: 4, cities: ["Zhengzhou", "Luoyang", "Kaifeng"], taste: "Baby" },
    Province { name: "Hunan", weight: 3, cities: ["Changsha", "Zhuzhou", "Yueyang"], taste: "Food" },
    Province { name: "Yunnan", weight: 2, cities: ["Kunming", "Dali", "Lijiang"], taste: "Home" },
];

struct Category {
    name: &'static str,
    /// Its weight among women and among men.
    weights: [u32; 2],
    typical_price: f64,
    shops: [&'static str; 2],
}

const CATEGORIES: [Category; 8] = [
    Category { name: "3C", weights: [8, 24], typical_price: 520.0, shops: ["A", "B"] },
    Category { name: "Clothing", weights: [22, 14], typical_price: 140.0, shops: ["C", "A"] },
    Category { name: "Food", weights: [20, 20], typical_price: 38.0, shops: ["D", "A"] },
    Category { name: "Beauty", weights: [22, 3], typical_price: 120.0, shops: ["C", "E"] },
    Category { name: "Home", weights: [12, 11], typical_price: 95.0, shops: ["F", "A"] },
    Category { name: "Sports", weights: [5, 14], typical_price: 170.0, shops: ["B", "C"] },
    Category { name: "Books", weights: [6, 9], typical_price: 32.0, shops: ["E", "A"] },
    Category { name: "Baby", weights: [7, 4], typical_price: 85.0, shops: ["F", "D"] },
];

struct Habit {
    weight: u32,
    orders_a_year: f64,
    price_factor: f64,
    /// Stops buying some months before the data ends.
    lapses: bool,
}

/// Whales, lapsed whales, regulars, lapsed regulars, occasional buyers, and those who only look.
const HABITS: [Habit; 6] = [
    Habit { weight: 2, orders_a_year: 30.0, price_factor: 2.2, lapses: false },
    Habit { weight: 1, orders_a_year: 26.0, price_factor: 2.0, lapses: true },
    Habit { weight: 27, orders_a_year: 9.0, price_factor: 1.1, lapses: false },
    Habit { weight: 14, orders_a_year: 8.0, price_factor: 1.0, lapses: true },
    Habit { weight: 49, orders_a_year: 1.8, price_factor: 0.8, lapses: false },
    Habit { weight: 7, orders_a_year: 0.0, price_factor: 0.0, lapses: false },
];

const CHANNELS: [(&str, u32); 5] =
    [("Search", 30), ("Social", 26), ("App", 22), ("Referral", 12), ("Store", 10)];
/// Each level, from the spend in cents that earns it.
const LEVELS: [(&str, i64); 3] = [("Platinum", 1_000_000), ("Gold", 300_000), ("Silver", 80_000)];

struct Customer {
    number: usize,
    gender: &'static str,
    province: &'static Province,
    habit: &'static Habit,
    joined: Day,
}

#[derive(Clone, Copy)]
struct Order {
    day: Day,
    customer: usize,
    category: &'static str,
    shop: &'static str,
    quantity: i64,
    cents: i64,
}

/// The text of `customers.csv` and of `orders.csv`.
pub fn shop() -> [String; 2] {
    let random = &mut Random::seed_from_u64(SEED);
    let mut joined = Vec::from_iter((0..CUSTOMERS).map(|_| LAST_DAY.plus(-random.random_range(0..DAYS))));
    joined.sort();
    let mut customers = "customer_id,email,gender,age,province,city,member_level,channel,joined\n".to_owned();
    let mut orders = Vec::new();
    for (index, joined) in joined.into_iter().enumerate() {
        let customer = Customer {
            number: index + 1,
            gender: pick(random, &[("Female", 50), ("Male", 46), ("", 4)], |choice| choice.1).0,
            province: pick(random, &PROVINCES, |province| province.weight),
            habit: pick(random, &HABITS, |habit| habit.weight),
            joined,
        };
        let bought = customer.orders(random);
        customers += &customer.line(random, bought.iter().map(|order| order.cents).sum());
        orders.extend(bought);
    }
    orders.sort_by_key(|order| order.day);
    let lines = orders.iter().enumerate().map(|(index, order)| order.line(index));
    let header = "order_id,customer_id,order_date,category,shop_id,quantity,gmv\n".to_owned();
    [customers, std::iter::once(header).chain(lines).collect()]
}

impl Customer {
    fn line(&self, random: &mut Random, cents_spent: i64) -> String {
        let Self { number, gender, province, joined, .. } = self;
        let email =
            if random.random_bool(0.94) { format!("c{number:04}@example.com") } else { String::new() };
        let age = (17.0 + 15.0 * spread(random, 0.55)).min(75.0) as u32;
        let city = province.cities[pick(random, &[(0, 5), (1, 3), (2, 2)], |choice| choice.1).0];
        let level = LEVELS.iter().find(|(_, least)| cents_spent >= *least).map_or("Basic", |level| level.0);
        let channel = pick(random, &CHANNELS, |(name, weight)| match *name {
            "Social" if age < 28 => weight * 2,
            "Store" if age > 45 => weight * 4,
            _ => *weight,
        });
        let (province, channel) = (province.name, channel.0);
        format!("C{number:04},{email},{gender},{age},{province},{city},{level},{channel},{joined}\n")
    }

    fn orders(&self, random: &mut Random) -> Vec<Order> {
        let daily = self.habit.orders_a_year * spread(random, 0.4) / 365.0;
        let last = if self.habit.lapses { LAST_DAY.plus(-random.random_range(95..400)) } else { LAST_DAY };
        let mut orders = Vec::new();
        for day in (self.joined.0..=last.max(self.joined).0).map(Day) {
            // Most people join in order to buy something.
            let chance = if day == self.joined && daily > 0.0 { 0.7 } else { daily * busyness(day) };
            if !random.random_bool(chance.min(1.0)) {
                continue;
            }
            let order = self.order(random, day);
            orders.push(order);
            let refunded = day.plus(random.random_range(2..15));
            if random.random_bool(REFUND_RATE) && refunded <= LAST_DAY {
                orders.push(Order { day: refunded, quantity: -order.quantity, cents: -order.cents, ..order });
            }
        }
        orders
    }

    fn order(&self, random: &mut Random, day: Day) -> Order {
        let category = pick(random, &CATEGORIES, |category| {
            let weight = category.weights[usize::from(self.gender == "Male")];
            if category.name == self.province.taste { weight * 3 } else { weight }
        });
        let bulk = if category.typical_price < 100.0 { 30 } else { 5 };
        let quantity = pick(random, &[(1, 70), (2, bulk), (3, bulk / 3)], |choice| choice.1).0;
        // Prices end in .90, as they do on shelves.
        let price =
            (category.typical_price * self.habit.price_factor * spread(random, 0.65)) as i64 * 100 + 90;
        let shop = category.shops[usize::from(random.random_bool(0.3))];
        Order { day, customer: self.number, category: category.name, shop, quantity, cents: price * quantity }
    }
}

/// The big sales of June, November and December, and weekends.
fn busyness(day: Day) -> f64 {
    let date = day.date();
    match (date.month(), date.day()) {
        (11, 11) => 8.0,
        (6, 18) | (12, 12) => 4.0,
        (2, _) => 0.7,
        _ if date.weekday().to_monday_one_offset() >= 6 => 1.25,
        _ => 0.9,
    }
}

impl Order {
    fn line(&self, index: usize) -> String {
        let Self { day, customer, category, shop, quantity, cents } = self;
        let (prefix, gmv) = (if *cents < 0 { 'R' } else { 'S' }, Decimal::new((*cents).into(), 2));
        format!("{prefix}{},C{customer:04},{day},{category},{shop},{quantity},{gmv}\n", 100_001 + index)
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_built_in_files_are_what_the_generator_makes() {
        for ((name, bytes), (_, made)) in crate::sample::all_files().zip(crate::sample::generate()) {
            assert!(bytes == made.as_bytes(), "{name} is stale: cargo run --example generate -- sample");
        }
    }
}
