//! The benchmark's second workload, shaped as a shop's exports are: long ids, free text, times, returns and a lookup.

use std::io::{self, Write};
use std::path::Path;

use rand::RngExt;

use super::workload::{CHANNELS, DAYS, SCATTER, skewed, write_rows};
use super::{LAST_DAY, Random, pick, spread};

const PRODUCTS: u64 = 50_000;
const CATEGORIES: u64 = 40;
const BRANDS: u64 = 800;
const CITIES: u64 = 300;
const RETURN_RATE: f64 = 0.03;
/// Each with its weight; an order has 2.25 lines on average.
const LINES: [(u32, u32); 5] = [(1, 38), (2, 26), (3, 17), (4, 11), (5, 8)];
/// What follows one to three views, with its weight; a visit has 2.33 events on average.
const ENDINGS: [(&[&str], u32); 3] = [(&[], 75), (&["cart"], 17), (&["cart", "buy"], 8)];
const SYLLABLES: [&str; 16] =
    ["an", "bel", "cor", "da", "el", "fin", "go", "har", "is", "jo", "ka", "li", "mar", "no", "ra", "sen"];
const DOMAINS: [&str; 4] = ["example.com", "example.org", "mail.example.net", "shop.example"];
const REMARKS: [&str; 6] = [
    "Leave with the neighbour",
    "Ring twice, then wait",
    "Asked for an invoice",
    "Prefers \"\"plain\"\" wrapping",
    "Called about a late parcel",
    "Büro, second floor",
];
const DAY_SECONDS: u64 = 86_400;

pub struct Exports {
    pub customers: u64,
    pub orders: u64,
    /// About this many.
    pub events: u64,
}

impl Exports {
    /// Writes `customers.csv`, `products.csv`, and for the year 2026 `lines.csv` and `events.csv`.
    pub fn write(&self, folder: &Path) -> io::Result<()> {
        std::fs::create_dir_all(folder)?;
        let dates = Vec::from_iter((1..=DAYS).map(|day| LAST_DAY.plus(day as i32 - DAYS as i32).to_string()));
        let time = |second: u64| {
            let second = second.min(DAYS * DAY_SECONDS - 1);
            let (day, second) = (&dates[(second / DAY_SECONDS) as usize], second % DAY_SECONDS);
            format!("{day} {:02}:{:02}:{:02}", second / 3600, second / 60 % 60, second % 60)
        };
        let customer = |random: &mut Random| uuid(skewed(random, self.customers) * SCATTER % self.customers);

        write_rows(
            &folder.join("customers.csv"),
            "uid,email,city,channel,note",
            self.customers,
            6,
            write_customer,
        )?;
        write_rows(
            &folder.join("products.csv"),
            "product,category,brand",
            PRODUCTS,
            7,
            |out, random, row| {
                writeln!(
                    out,
                    "p{row},Category {},Brand {}",
                    skewed(random, CATEGORIES),
                    skewed(random, BRANDS)
                )
            },
        )?;
        let header = "order_id,uid,ts,product,quantity,gmv";
        write_rows(&folder.join("lines.csv"), header, self.orders, 5, |out, random, row| {
            let (uid, time) = (customer(random), time(row * DAYS * DAY_SECONDS / self.orders));
            let sign = if random.random_bool(RETURN_RATE) { "-" } else { "" };
            (0..pick(random, &LINES, |choice| choice.1).0).try_for_each(|_| {
                let (product, quantity) = (skewed(random, PRODUCTS), skewed(random, 3) + 1);
                let cents = (3_000.0 * spread(random, 0.9)) as u64 + 1;
                let (whole, cents) = (cents / 100, cents % 100);
                writeln!(out, "o{row},{uid},{time},p{product},{sign}{quantity},{sign}{whole}.{cents:02}")
            })
        })?;
        let visits = self.events * 100 / 233;
        write_rows(&folder.join("events.csv"), "uid,ts,type", visits, 4, |out, random, row| {
            let (uid, mut second) = (customer(random), row * DAYS * DAY_SECONDS / visits);
            let ending = pick(random, &ENDINGS, |choice| choice.1).0;
            for event in std::iter::repeat_n(&"view", random.random_range(1..=3)).chain(ending) {
                second += random.random_range(0..600);
                writeln!(out, "{uid},{},{event}", time(second))?;
            }
            Ok(())
        })
    }
}

fn write_customer(out: &mut Vec<u8>, random: &mut Random, row: u64) -> io::Result<()> {
    let mut name =
        |len| String::from_iter((0..len).map(|_| SYLLABLES[random.random_range(0..SYLLABLES.len())]));
    let mut email = format!("{}.{}{row}@{}", name(2), name(3), DOMAINS[skewed(random, 4) as usize]);
    if random.random_bool(0.1) {
        email[..1].make_ascii_uppercase();
    }
    let (city, channel) = (skewed(random, CITIES), CHANNELS[skewed(random, CHANNELS.len() as u64) as usize]);
    write!(out, "{},{email},City {city},{channel},", uuid(row))?;
    if random.random_bool(0.3) {
        let remark = REMARKS[random.random_range(0..REMARKS.len())];
        write!(out, "\"{remark} (ticket {})\"", random.random_range(0..1_000_000))?;
    }
    writeln!(out)
}

fn uuid(customer: u64) -> String {
    let hex = format!("{:032x}", xxhash_rust::xxh3::xxh3_128(&customer.to_le_bytes()));
    [&hex[..8], &hex[8..12], &hex[12..16], &hex[16..20], &hex[20..]].join("-")
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn lines_and_events_belong_to_known_customers_and_products() {
        let folder = tempfile::tempdir().unwrap();
        Exports { customers: 500, orders: 2_000, events: 2_000 }.write(folder.path()).unwrap();
        let values = |file: &str, index: usize| -> BTreeSet<String> {
            let mut rows = csv::Reader::from_path(folder.path().join(file)).unwrap();
            rows.records().map(|row| row.unwrap()[index].to_owned()).collect()
        };
        let customers = values("customers.csv", 0);
        assert_eq!([customers.len(), values("customers.csv", 1).len()], [500, 500]);
        assert_eq!(values("lines.csv", 0).len(), 2_000);
        assert!(
            values("lines.csv", 1).is_subset(&customers) && values("events.csv", 0).is_subset(&customers)
        );
        assert!(values("lines.csv", 3).is_subset(&values("products.csv", 0)));
        assert!(values("lines.csv", 5).iter().any(|amount| amount.starts_with('-')));
    }
}
