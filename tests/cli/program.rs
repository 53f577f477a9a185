//! Runs the real command line in a folder of its own.

use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Output, Stdio};

use serde_json::Value;

pub const PROJECT: &str = "shop.crowdlens";

const CUSTOMERS: &str = "\
uid,gender,province,age
ann,Female,Beijing,34
bob,Male,Guangdong,28
cy,male,Guangdong,41
dee,,Beijing,
eve,Female,Hainan,19
";

const ORDERS: &str = "\
uid,ds,category,gmv
ann,2026-10-05,Books,100.00
bob,2026-11-30,3C,900.50
ann,2026-12-01,3C,200.00
bob,2026-12-02,3C,400.00
cy,2026-12-15,Books,300.00
,2026-12-20,Books,7.25
dee,2026-12-28,Books,50.00
dee,2026-12-31,Books,-50.00
";

pub struct Shop(tempfile::TempDir);

impl Shop {
    /// The two files, and no project yet.
    pub fn empty() -> Self {
        let shop = Self(tempfile::tempdir().unwrap());
        shop.write("customers.csv", CUSTOMERS);
        shop.write("orders.csv", ORDERS);
        shop
    }

    pub fn imported() -> Self {
        let shop = Self::empty();
        shop.json("import customers.csv --kind users");
        shop.json("import orders.csv");
        shop
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        std::fs::write(self.path(name), bytes).unwrap();
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap()
    }

    /// A line as `batch` takes it, with the project put in.
    pub fn arguments(line: &str) -> Vec<String> {
        let mut words = shlex::split(line).unwrap();
        words.insert(1, PROJECT.to_owned());
        words
    }

    pub fn command(&self, line: &str) -> Command {
        let mut command = crate::start::command_line();
        command.current_dir(self.0.path()).args(Self::arguments(line));
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    pub fn text(&self, line: &str) -> String {
        let output = self.command(line).output().unwrap();
        assert!(output.status.success(), "{line}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    pub fn json(&self, line: &str) -> Value {
        serde_json::from_str(&self.text(&format!("{line} --json"))).unwrap()
    }

    pub fn failure(&self, line: &str) -> String {
        refusal(&self.command(line).output().unwrap())
    }

    /// The replies, or why the batch did not start.
    pub fn batch(&self, lines: &str) -> Result<Vec<Value>, String> {
        let mut child = self.command("batch").spawn().unwrap();
        // A batch that cannot open its project has closed the pipe.
        let _ = child.stdin.take().unwrap().write_all(lines.as_bytes());
        let output = child.wait_with_output().unwrap();
        if !output.status.success() {
            return Err(refusal(&output));
        }
        Ok(String::from_utf8(output.stdout)
            .unwrap()
            .lines()
            .map(|line| serde_json::from_str(line).unwrap())
            .collect())
    }
}

/// The message of a failure that is no crash.
pub fn refusal(output: &Output) -> String {
    let message = String::from_utf8_lossy(&output.stderr).into_owned();
    assert!(matches!(output.status.code(), Some(1 | 2)), "{}: {message}", output.status);
    assert!(output.stdout.is_empty());
    message
}
