//! Exports, campaigns and forgetting, through the real command line and the window.
#![allow(clippy::unwrap_used)]

mod campaigns;
mod files;
mod forgetting;
mod gate;
mod leaks;
mod saved;
#[path = "../cli/start.rs"]
mod start;
#[cfg(feature = "gui")]
#[path = "../window/support.rs"]
mod support;
#[cfg(feature = "gui")]
mod window;

use std::path::PathBuf;
use std::process::Output;

use calamine::Reader;
use serde_json::Value as Json;

/// A folder with `shop.crowdlens` in it.
struct Shop(tempfile::TempDir);

impl Shop {
    fn empty() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn sample() -> Self {
        let shop = Self::empty();
        for (name, bytes) in crowdlens::sample::FILES {
            shop.write(name, bytes);
            shop.run(&format!("import {name}"));
        }
        shop
    }

    fn of_users(csv: &str) -> Self {
        let shop = Self::empty();
        shop.write("users.csv", csv);
        shop.run("import users.csv --kind users --uid uid");
        shop
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        std::fs::write(self.path(name), bytes).unwrap();
    }

    fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    /// A CSV file's lines after its header.
    fn lines(&self, name: &str) -> Vec<String> {
        self.read(name).lines().skip(1).map(str::to_owned).collect()
    }

    fn cells(&self, name: &str) -> Vec<Vec<calamine::Data>> {
        let sheets = calamine::open_workbook_auto(self.path(name)).unwrap().worksheets();
        sheets.iter().flat_map(|(_, sheet)| sheet.rows().map(<[_]>::to_vec)).collect()
    }

    fn files(&self) -> Vec<String> {
        let files =
            self.0.path().read_dir().unwrap().map(|file| file.unwrap().file_name().into_string().unwrap());
        Vec::from_iter(std::collections::BTreeSet::from_iter(files))
    }

    /// A command as in a batch: without the program's name and the project.
    fn output(&self, line: &str) -> Output {
        let words = shlex::split(line).unwrap();
        let mut program = start::command_line();
        program
            .current_dir(self.0.path())
            .args([&words[0], "shop.crowdlens"])
            .args(&words[1..])
            .output()
            .unwrap()
    }

    #[track_caller]
    fn run(&self, line: &str) -> Json {
        let output = self.output(&format!("{line} --json"));
        assert!(output.status.success(), "{line}: {}", String::from_utf8_lossy(&output.stderr));
        serde_json::from_slice(&output.stdout).unwrap()
    }

    #[track_caller]
    fn refuses(&self, line: &str, why: &str) {
        let (before, output) = (self.files(), self.output(line));
        let message = String::from_utf8_lossy(&output.stderr);
        assert!(!output.status.success() && message.contains(why), "{line}: {message}");
        assert_eq!(self.files(), before);
    }

    fn count(&self, crowd: &str) -> u64 {
        self.run(&format!("report --crowd {}", shlex::try_quote(crowd).unwrap()))["users"].as_u64().unwrap()
    }
}

#[test]
fn the_manuals_commands_run() {
    let shop = Shop::sample();
    let pages = [
        include_str!("../../docs/exports.md"),
        include_str!("../../docs/saved-exports.md"),
        include_str!("../../docs/never-contact.md"),
    ];
    let commands =
        pages.into_iter().flat_map(str::lines).filter_map(|line| line.strip_prefix("crowdlens-cli "));
    let answers = Vec::from_iter(commands.map(|command| shop.run(&command.replace(" shop.crowdlens", ""))));
    assert!(answers.len() > 10 && answers.iter().all(Json::is_object));
}
