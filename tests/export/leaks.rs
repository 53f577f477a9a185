//! After random imports, edits, lists and forgets, every way out holds exactly those who may be contacted.
//! `scripts/warehouse.sh` does the same for SQL.
//!
//! `SEED=7 cargo test --test export leaks` tries other cases.

use std::collections::{BTreeMap, BTreeSet};

use crowdlens::model::{Progress, sha256_hex};
use crowdlens::project::Project;
use crowdlens::project::exporting::{Destination, Export};
use rand::rngs::Xoshiro256PlusPlus as Random;
use rand::seq::IteratorRandom;
use rand::{RngExt, SeedableRng};

use crate::Shop;

const CASES: u64 = 6;
const STEPS: usize = 12;
const ADDRESSES: u32 = 30;

type Uid = u32;
type Address = u32;

#[derive(Clone, Copy)]
struct Account {
    address: Address,
    agrees: bool,
}

/// The rules of the manual, on plain sets.
#[derive(Default)]
struct Reference {
    accounts: BTreeMap<Uid, Account>,
    list: BTreeSet<Address>,
    /// Whom each entry of the list has ever matched.
    matched: BTreeSet<(Address, Uid)>,
    /// Barred when their row was removed.
    departed: BTreeMap<Uid, Address>,
    forgotten: BTreeSet<Uid>,
    /// Given to `forget`, so that no account with one comes in.
    erased: BTreeSet<Address>,
    /// Those that have come with one since.
    later_accounts: BTreeSet<Uid>,
    /// Of those who were barred and then forgotten.
    shut: BTreeSet<Address>,
}

fn normal(address: Address) -> String {
    format!("shopper{address}x@gmail.com")
}

fn as_typed(address: Address, random: &mut Random) -> String {
    match random.random_range(0..3) {
        0 => format!("Shopper.{address}x+shop@Gmail.com"),
        _ => normal(address),
    }
}

impl Reference {
    fn is_barred(&self, uid: Uid) -> bool {
        self.accounts.get(&uid).is_some_and(|account| !account.agrees)
            || self.matched.iter().any(|(_, matched)| *matched == uid)
            || self.later_accounts.contains(&uid)
    }

    fn note_matches(&mut self) {
        let matches = self.accounts.iter().map(|(uid, account)| (account.address, *uid));
        self.matched.extend(matches.filter(|(address, _)| self.list.contains(address)));
    }

    fn barred_addresses(&self) -> BTreeSet<Address> {
        let barred =
            self.accounts.iter().filter(|(uid, _)| self.is_barred(**uid)).map(|(_, own)| &own.address);
        barred.chain(&self.list).chain(&self.shut).chain(self.departed.values()).copied().collect()
    }

    fn contactable(&self) -> BTreeMap<Uid, Address> {
        let barred = self.barred_addresses();
        let all = self.accounts.iter().map(|(uid, account)| (*uid, account.address));
        all.filter(|(_, address)| !barred.contains(address)).collect()
    }

    fn forget(&mut self, uid: Uid) {
        let is_later = self.later_accounts.contains(&uid);
        let listed = self.matched.iter().any(|(address, own)| {
            *own == uid && self.accounts.get(&uid).is_some_and(|account| account.address != *address)
        });
        if let Some(account) =
            self.accounts.remove(&uid).filter(|account| listed || is_later || !account.agrees)
        {
            self.shut.insert(account.address);
        }
        self.shut.extend(self.departed.remove(&uid));
        self.forgotten.insert(uid);
    }
}

struct Game {
    shop: Shop,
    reference: Reference,
    random: Random,
    log: Vec<String>,
}

impl Game {
    fn run(&mut self, line: &str) {
        self.log.push(line.to_owned());
        self.shop.run(line);
    }

    fn import(&mut self, uids: &[Uid], mode: &str) {
        let Self { reference, random, .. } = self;
        let mut csv = "uid,email,agrees\n".to_owned();
        let before = reference.accounts.clone();
        let was_barred = Vec::from_iter(before.iter().filter(|(uid, _)| reference.is_barred(**uid)));
        if mode == "replace" {
            reference.accounts.clear();
        }
        for &uid in uids {
            let kept = before.get(&uid).map(|account| account.address).filter(|_| random.random_bool(0.6));
            let address = kept.unwrap_or_else(|| random.random_range(0..ADDRESSES));
            let agrees = random.random_bool(0.85);
            csv += &format!("{uid},{},{}\n", as_typed(address, random), if agrees { "yes" } else { "no" });
            reference.later_accounts.extend(reference.erased.contains(&address).then_some(uid));
            if !reference.forgotten.contains(&uid) && !reference.later_accounts.contains(&uid) {
                reference.accounts.insert(uid, Account { address, agrees });
            }
        }
        reference.departed.extend(was_barred.into_iter().map(|(uid, account)| (*uid, account.address)));
        reference.departed.retain(|uid, _| !reference.accounts.contains_key(uid));
        reference.note_matches();
        self.shop.write("users.csv", &csv);
        self.log.push(csv);
        self.run(&format!("import users.csv --table users --kind users --uid uid --mode {mode}"));
    }

    /// The list of unsubscribers only grows.
    fn unsubscribe(&mut self) {
        self.reference.list.insert(self.random.random_range(0..ADDRESSES));
        self.reference.note_matches();
        let csv = String::from_iter(self.reference.list.iter().map(|address| normal(*address) + "\n"));
        self.shop.write("list.csv", &csv);
        self.log.push(csv);
        self.run("save Unsubscribed --list list.csv --match email");
    }

    fn step(&mut self) {
        let some_uids = (1001..1025).sample(&mut self.random, 16);
        let Some((&uid, &Account { address, .. })) = self.reference.accounts.iter().choose(&mut self.random)
        else {
            return self.import(&some_uids, "update");
        };
        match self.random.random_range(0..8) {
            0 | 1 => self.import(&some_uids[..5], "update"),
            2 => self.import(&some_uids, "replace"),
            3 | 4 => self.unsubscribe(),
            5 => {
                self.reference.forget(uid);
                self.run(&format!("forget --uid {uid}"));
            }
            6 => {
                let Reference { accounts, departed, matched, .. } = &self.reference;
                let all = accounts.iter().map(|(uid, own)| (*uid, own.address)).chain(departed.clone());
                let all = all.chain(matched.iter().map(|(entry, uid)| (*uid, *entry)));
                for (uid, _) in Vec::from_iter(all.filter(|(_, own)| *own == address)) {
                    self.reference.forget(uid);
                }
                self.reference.erased.insert(address);
                self.run(&format!("forget --uid {}", normal(address)));
            }
            _ => {
                self.run("table users --rename-column email=mail");
                self.run("table users --rename-column mail=email");
            }
        }
    }

    fn check(&self, way: usize) {
        let (shop, expected) = (&self.shop, self.reference.contactable());
        let export = |flags: &str| shop.run(&format!("export --no-record -o {flags}"));
        let uids = |lines: &mut dyn Iterator<Item = &str>| {
            BTreeSet::from_iter(lines.map(|line| line[..4].parse::<Uid>().unwrap()))
        };
        let found = match way % 6 {
            0 => {
                export("out.csv --column email");
                uids(&mut shop.read("out.csv").lines().skip(1))
            }
            1 => {
                export("out.txt");
                uids(&mut shop.read("out.txt").lines())
            }
            2 => {
                export("out.xlsx");
                shop.cells("out.xlsx")[1..].iter().map(|row| row[0].to_string().parse().unwrap()).collect()
            }
            3 => {
                export("out.roaring");
                let file = std::fs::File::open(shop.path("out.roaring")).unwrap();
                roaring::RoaringBitmap::deserialize_from(file).unwrap().into_iter().collect()
            }
            4 => {
                let (request, destination) = (Default::default(), Destination::Text);
                let copy = Export::new(request, destination);
                let project = Project::open(&shop.path("shop.crowdlens")).unwrap();
                uids(&mut project.export(&copy, &Progress::default()).unwrap().text.lines().skip(1))
            }
            _ => {
                export("ads.csv --format google --email email");
                let hashes = BTreeSet::from_iter(shop.lines("ads.csv"));
                let wanted = expected.values().map(|address| sha256_hex(&normal(*address)));
                return assert_eq!(hashes, wanted.collect(), "{}", self.log.join("\n"));
            }
        };
        assert_eq!(found, expected.into_keys().collect(), "{}", self.log.join("\n"));
    }
}

#[test]
fn nobody_barred_leaves_by_any_way() {
    let first = std::env::var("SEED").map_or(2026, |seed| seed.parse::<u64>().unwrap()) * CASES;
    for seed in first..first + CASES {
        let (shop, random) = (Shop::empty(), Random::seed_from_u64(seed));
        let mut game = Game { shop, reference: Reference::default(), random, log: Vec::new() };
        game.import(&Vec::from_iter(1001..1021), "update");
        game.unsubscribe();
        game.run("save Never --crowd \"agrees = 'no' OR list('Unsubscribed')\"");
        game.run("never-contact Never");
        for step in 0..STEPS {
            game.step();
            game.check(seed as usize + step);
        }
    }
}
