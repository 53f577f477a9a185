//! A small generated business, as files and as plain rows to check the window against.

use std::fmt::Write;
use std::path::Path;
use std::process::Command;

use crowdlens::model::{Day, Progress};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use tempfile::TempDir;

use crate::support::Window;

pub const USERS: usize = 400;
pub const STEPS: [&str; 5] = ["watched", "handed in", "quiz", "forum", "survey"];

pub struct User {
    pub uid: String,
    pub city: &'static str,
    pub age: u32,
    /// Shop and customer type.
    pub known_at: Vec<(&'static str, &'static str)>,
    /// Days ago, shop and what was paid.
    pub visits: Vec<(i32, &'static str, u32)>,
    /// Week and step.
    pub course: Vec<(u32, &'static str)>,
    /// Days ago, category and gmv.
    pub orders: Vec<(i32, &'static str, u32)>,
}

impl User {
    pub fn spend(&self) -> u32 {
        self.orders.iter().map(|(.., gmv)| gmv).sum()
    }
}

pub struct Shop {
    pub users: Vec<User>,
    pub home: TempDir,
    pub window: Window,
}

fn generate() -> Vec<User> {
    let random = &mut Xoshiro256PlusPlus::seed_from_u64(7);
    let mut below = |limit: u32| random.random_range(0..limit);
    let user = |number| User {
        uid: format!("u{number:03}"),
        city: ["Beijing", "Shanghai", "深圳", ""][below(4) as usize],
        age: 18 + below(50),
        known_at: ["A", "B"]
            .into_iter()
            .filter_map(|shop| Some((shop, *["Fresh", "Loyal"].get(below(3) as usize)?)))
            .collect(),
        visits: (0..below(5))
            .map(|_| (below(14) as i32, ["A", "B"][below(2) as usize], below(2) * 25))
            .collect(),
        course: (0..below(16)).map(|_| (1 + below(2), STEPS[below(5) as usize])).collect(),
        orders: (0..below(7))
            .map(|_| (below(60) as i32, ["3C", "Books"][below(2) as usize], 5 + below(40).pow(2)))
            .collect(),
    };
    (0..USERS).map(user).collect()
}

pub fn import(project: &Path, file: &Path, options: &[&str]) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_crowdlens-cli"));
    let output = command.arg("import").args([project, file]).args(options).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}

impl Shop {
    pub fn open() -> Self {
        let (users, home) = (generate(), tempfile::tempdir().unwrap());
        let date = |days_ago: &i32| Day::from_ymd(2026, 6, 30).unwrap().plus(-days_ago);
        let headers = [
            "uid,city,age,email",
            "uid,ds,category,gmv",
            "uid,shop,type",
            "uid,day,shop,paid",
            "uid,week,step",
        ];
        let mut texts = headers.map(|header| format!("{header}\n"));
        let [people, orders, known, visits, course] = &mut texts;
        for user @ User { uid, .. } in &users {
            writeln!(people, "{uid},{},{},{uid}@example.com", user.city, user.age).unwrap();
            user.orders.iter().for_each(|(ago, category, gmv)| {
                writeln!(orders, "{uid},{},{category},{gmv}.00", date(ago)).unwrap()
            });
            user.known_at.iter().for_each(|(shop, kind)| writeln!(known, "{uid},{shop},{kind}").unwrap());
            user.visits
                .iter()
                .for_each(|(ago, shop, paid)| writeln!(visits, "{uid},{},{shop},{paid}", date(ago)).unwrap());
            user.course.iter().for_each(|(week, step)| writeln!(course, "{uid},week {week},{step}").unwrap());
        }
        let project = home.path().join("Shop.crowdlens");
        for (name, text) in ["people", "orders", "known_at", "visits", "course"].into_iter().zip(texts) {
            let file = home.path().join(format!("{name}.csv"));
            std::fs::write(&file, text).unwrap();
            import(
                &project,
                &file,
                &[
                    "--table",
                    name,
                    "--uid",
                    "uid",
                    "--kind",
                    if name == "people" { "users" } else { "activity" },
                ],
            );
        }
        Self { window: Window { pane: "Crowd pane", ..Window::open(home.path(), &[project]) }, users, home }
    }

    pub fn count(&self, passes: impl Fn(&User) -> bool) -> usize {
        self.users.iter().filter(|user| passes(user)).count()
    }

    /// The crowd on show has exactly the users who pass, and the window says so.
    #[track_caller]
    pub fn expect_crowd(&self, passes: impl Fn(&User) -> bool) {
        let expected =
            Vec::from_iter(self.users.iter().filter(|user| passes(user)).map(|user| user.uid.clone()));
        assert!((2..USERS).contains(&expected.len()), "a crowd of {} proves little", expected.len());
        let crowd = self.window.crowd();
        let members = self.window.project().ask(None, &Progress::default(), |scope| {
            scope.uids(&Vec::from_iter(scope.members(&crowd)?.iter()))
        });
        assert_eq!(members.unwrap(), expected, "{crowd:?}");
        self.window.expect(&format!("Export {} users…", expected.len()));
    }
}
