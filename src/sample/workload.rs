//! The benchmark workload: any number of users and a year of their orders, the same on every run.

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;

use rand::{RngExt, SeedableRng};
use rayon::prelude::*;

use super::{LAST_DAY, Random, pick, spread};

const PROVINCES: &str = "Guangdong,Jiangsu,Zhejiang,Shandong,Beijing,Shanghai,Henan,Sichuan,Hubei,Hunan,Hebei,\
    Fujian,Anhui,Liaoning,Shaanxi,Jiangxi,Chongqing,Guangxi,Yunnan,Tianjin,Shanxi,Heilongjiang,Jilin,Guizhou,\
    Inner Mongolia,Xinjiang,Gansu,Hainan,Ningxia,Qinghai,Tibet,Hong Kong,Macau,Taiwan";
const CATEGORIES: &str = "3C,Clothing,Food,Beauty,Home,Sports,Books,Baby,Shoes,Toys,Health,Pets,Bags,Drinks,\
    Garden,Office,Auto,Jewellery,Music,Travel";
const GENDERS: [(&str, u32); 3] = [("Female", 49), ("Male", 47), ("", 4)];
const LEVELS: [(&str, u32); 5] =
    [("Basic", 45), ("Silver", 28), ("Gold", 16), ("Platinum", 8), ("Diamond", 3)];
pub(super) const CHANNELS: [&str; 8] =
    ["App", "Search", "Social", "Web", "Referral", "Store", "Email", "Live"];
const CITIES_PER_PROVINCE: u64 = 10;
const SHOPS: u64 = 2_000;
pub(super) const DAYS: u64 = 365;
const REFUND_RATE: f64 = 0.02;
/// A prime, so that multiplying by it shuffles any smaller range, and one of a power of ten.
pub(super) const SCATTER: u64 = 2_654_435_761;
/// Rows that share one stream of random numbers, so that threads change nothing.
const CHUNK_ROWS: u64 = 50_000;
const CHUNKS_AT_ONCE: usize = 32;

pub struct Workload {
    pub users: u64,
    pub orders: u64,
    /// Orders come in no date order.
    pub shuffled: bool,
}

impl Workload {
    /// Writes `users.csv`, `orders.csv` (the year 2026) and `next_day.csv` (1 January 2027).
    pub fn write(&self, folder: &Path) -> io::Result<()> {
        const ORDERS: &str = "uid,ds,category,shop_id,gmv,quantity";
        let (provinces, categories) =
            (Vec::from_iter(PROVINCES.split(',')), Vec::from_iter(CATEGORIES.split(',')));
        let dates =
            Vec::from_iter((1..=DAYS + 1).map(|day| LAST_DAY.plus(day as i32 - DAYS as i32).to_string()));
        std::fs::create_dir_all(folder)?;
        let header = "uid,gender,province,city,age,level,channel";
        write_rows(&folder.join("users.csv"), header, self.users, 1, |out, random, row| {
            write_user(out, random, row, &provinces)
        })?;
        write_rows(&folder.join("orders.csv"), ORDERS, self.orders, 2, |out, random, row| {
            let day = if self.shuffled { random.random_range(0..DAYS) } else { row * DAYS / self.orders };
            self.write_order(out, random, &dates[day as usize], &categories)
        })?;
        write_rows(&folder.join("next_day.csv"), ORDERS, self.orders.div_ceil(DAYS), 3, |out, random, _| {
            self.write_order(out, random, &dates[DAYS as usize], &categories)
        })
    }

    fn write_order(
        &self,
        out: &mut Vec<u8>,
        random: &mut Random,
        date: &str,
        categories: &[&str],
    ) -> io::Result<()> {
        // Frequent buyers lie all over the users file, as they would in a real one.
        let uid = uid(skewed(random, self.users) * SCATTER % self.users);
        let category = categories[skewed(random, categories.len() as u64) as usize];
        let shop = skewed(random, SHOPS) + 1;
        let cents = (6_000.0 * spread(random, 1.1)) as u64 + 1;
        let sign = if random.random_bool(REFUND_RATE) { "-" } else { "" };
        let quantity = skewed(random, 5) + 1;
        writeln!(
            out,
            "u{uid:010},{date},{category},s{shop},{sign}{}.{:02},{quantity}",
            cents / 100,
            cents % 100
        )
    }
}

fn write_user(out: &mut Vec<u8>, random: &mut Random, row: u64, provinces: &[&str]) -> io::Result<()> {
    let gender = pick(random, &GENDERS, |choice| choice.1).0;
    let province = provinces[skewed(random, provinces.len() as u64) as usize];
    let city = skewed(random, CITIES_PER_PROVINCE) + 1;
    let age = 18 + random.random_range(0..55_u32).min(random.random_range(0..55));
    let level = pick(random, &LEVELS, |choice| choice.1).0;
    let channel = CHANNELS[skewed(random, CHANNELS.len() as u64) as usize];
    writeln!(out, "u{:010},{gender},{province},{province}-{city},{age},{level},{channel}", uid(row))
}

/// Ten digits, different for each user and in no order.
fn uid(user: u64) -> u64 {
    (user + 1) * SCATTER % 10_000_000_000
}

/// Below `count`; the first quarter comes up half of the time.
pub(super) fn skewed(random: &mut Random, count: u64) -> u64 {
    (random.random::<f64>().powi(2) * count as f64) as u64
}

pub(super) fn write_rows(
    path: &Path,
    header: &str,
    rows: u64,
    seed: u64,
    write_row: impl Fn(&mut Vec<u8>, &mut Random, u64) -> io::Result<()> + Sync,
) -> io::Result<()> {
    let mut file = File::create(path)?;
    writeln!(file, "{header}")?;
    let chunk = |first: &u64| {
        let (mut out, mut random) = (Vec::new(), Random::seed_from_u64(seed << 56 | first));
        (*first..rows.min(first + CHUNK_ROWS)).try_for_each(|row| write_row(&mut out, &mut random, row))?;
        Ok(out)
    };
    for firsts in Vec::from_iter((0..rows).step_by(CHUNK_ROWS as usize)).chunks(CHUNKS_AT_ONCE) {
        let chunks: Vec<Vec<u8>> = firsts.par_iter().map(chunk).collect::<io::Result<_>>()?;
        chunks.iter().try_for_each(|bytes| file.write_all(bytes))?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn a_year_of_orders_by_known_users() {
        let folder = tempfile::tempdir().unwrap();
        Workload { users: 2_000, orders: 10_000, shuffled: false }.write(folder.path()).unwrap();
        let column = |file: &str, index: usize| -> Vec<String> {
            let text = std::fs::read_to_string(folder.path().join(file)).unwrap();
            text.lines().skip(1).map(|line| line.split(',').nth(index).unwrap().to_owned()).collect()
        };
        let (uids, days) = (column("users.csv", 0), column("orders.csv", 1));
        let known = BTreeSet::from_iter(&uids);
        assert!(known.len() == 2_000 && !uids.is_sorted() && uids.iter().all(|uid| uid.len() == 11));
        assert!(column("orders.csv", 0).iter().all(|uid| known.contains(uid)));
        assert!(days.is_sorted());
        assert_eq!(
            [&days[0], &days[9_999], &column("next_day.csv", 1)[0]],
            ["2026-01-01", "2026-12-31", "2027-01-01"]
        );
        assert_eq!(BTreeSet::from_iter(column("users.csv", 2)).len(), 34);
        assert_eq!(BTreeSet::from_iter(column("orders.csv", 2)).len(), 20);
    }
}
