//! A scratch folder with files and one project, and the command line run in it.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, SystemTime};

use crowdlens::bits::{Bucket, Place};
use crowdlens::project::Project;
use serde_json::Value;

/// What most tests' files say in some spelling, and how [`Desk::rows`] gives it back.
pub const CLEAN: &str = "uid,date,amount\nu1,2026-12-30,1234.50\nu2,2026-12-31,-12.00\nu1,2026-01-02,7\n";
pub const CLEAN_ROWS: [&str; 3] = ["u1|2026-01-02|7", "u1|2026-12-30|1234.5", "u2|2026-12-31|-12"];

pub struct Desk(tempfile::TempDir);

impl Desk {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// With one file, orders.csv.
    pub fn with(orders: impl AsRef<[u8]>) -> Self {
        let desk = Self::new();
        desk.write("orders.csv", orders);
        desk
    }

    pub fn root(&self) -> &Path {
        self.0.path()
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> PathBuf {
        let path = self.root().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, contents).unwrap();
        path
    }

    /// A file that was last saved so many days ago.
    pub fn write_aged(&self, name: &str, contents: impl AsRef<[u8]>, days: u64) {
        let file = std::fs::File::options().write(true).open(self.write(name, contents)).unwrap();
        file.set_modified(SystemTime::now() - Duration::from_secs(days * 86_400)).unwrap();
    }

    pub fn project_path(&self) -> PathBuf {
        self.root().join("shop.crowdlens")
    }

    /// A command line without the program and the project.
    pub fn try_run(&self, line: &str) -> Result<Value, String> {
        let words = shlex::split(line).unwrap();
        let mut command = Command::new(env!("CARGO_BIN_EXE_crowdlens-cli"));
        command.current_dir(self.root()).args([&words[0], "shop.crowdlens", "--json"]).args(&words[1..]);
        let output = command.output().unwrap();
        match output.status.success() {
            true => Ok(serde_json::from_slice(&output.stdout).unwrap()),
            false => Err(String::from_utf8(output.stderr).unwrap()),
        }
    }

    #[track_caller]
    pub fn run(&self, line: &str) -> Value {
        match self.try_run(line) {
            Ok(answer) => answer,
            Err(error) => panic!("{line}: {error}"),
        }
    }

    /// The summary of the first table.
    #[track_caller]
    pub fn import(&self, arguments: &str) -> Value {
        self.run(&format!("import {arguments}"))["tables"][0].clone()
    }

    /// The command fails, says all of `parts`, and leaves the project as it was.
    #[track_caller]
    pub fn refuses(&self, line: &str, parts: &[&str]) {
        let before = std::fs::read(self.project_path()).ok();
        let error = self.try_run(line).unwrap_err();
        assert!(
            parts.iter().all(|part| error.contains(part)) && !error.contains("panicked"),
            "{parts:?} in {error}"
        );
        assert!(std::fs::read(self.project_path()).ok() == before, "the project has changed");
    }

    pub fn users(&self, crowd: &str) -> u64 {
        self.run(&format!("report --crowd {}", shlex::try_quote(crowd).unwrap()))["users"].as_u64().unwrap()
    }

    /// The sum of a measure over everyone.
    #[track_caller]
    pub fn sum(&self, measure: &str) -> String {
        let report = self.run(&format!("report --measure {}", shlex::try_quote(measure).unwrap()));
        report["measure"]["sum"].as_str().unwrap().to_owned()
    }

    /// The sum of a table's amount over the rows that count.
    #[track_caller]
    pub fn spend(&self, table: &str) -> String {
        let tables = self.run("info")["tables"].as_array().unwrap().clone();
        let own = tables.iter().find(|own| own["name"] == table).unwrap();
        self.sum(&format!("SUM({table}.{})", own["roles"]["amount"]))
    }

    /// Each row's uid and cells with bars between them, sorted.
    pub fn rows(&self, table: &str) -> Vec<String> {
        rows_of(&Project::open(&self.project_path()).unwrap(), table)
    }
}

pub fn rows_of(project: &Project, table: &str) -> Vec<String> {
    let snapshot = project.snapshot();
    let table = snapshot.manifest.table_named(table).unwrap();
    let (uids, users) =
        (snapshot.texts(&snapshot.manifest.uids).unwrap(), snapshot.row_users(table).unwrap());
    let mut all = Vec::new();
    for bucket in Bucket::all(snapshot.buckets()).chain([Bucket::NO_UID]) {
        let uid = |place: &Place| {
            if bucket == Bucket::NO_UID { "" } else { uids.get(bucket.user(*place).0 as usize) }
        };
        let mut rows: Vec<String> =
            users.bucket(bucket).places().iter().map(|place| uid(place).to_owned()).collect();
        for column in &table.columns {
            let data = snapshot.written_column(column.id).unwrap();
            let cells = Vec::from_iter(
                (0..rows.len()).map(|row| data.cells.bucket(bucket).value(row).map(i128::from)),
            );
            for (row, value) in
                rows.iter_mut().zip(snapshot.values(data.value_type, &data.spellings, &cells).unwrap())
            {
                let plain = |value: crowdlens::model::Value| {
                    value.as_number().map_or(value.to_string(), |number| number.trimmed(0).to_string())
                };
                *row += &format!("|{}", value.map(plain).unwrap_or_default());
            }
        }
        all.append(&mut rows);
    }
    all.sort();
    all
}

/// The rows that a file of orders gives.
#[track_caller]
pub fn read(contents: impl AsRef<[u8]>, flags: &str) -> Vec<String> {
    let desk = Desk::with(contents);
    desk.import(&format!("orders.csv {flags}"));
    desk.rows("orders")
}

/// Rows enough to fill several pieces, and far more than the sample that guesses start from.
pub fn many(count: usize, row: impl Fn(usize) -> String) -> String {
    (0..count).map(|index| row(index) + "\n").collect()
}
