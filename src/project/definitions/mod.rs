//! Crowds, measures and labels as a text file, to hand on to another project.

mod loading;
mod writing;

use std::collections::BTreeMap;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::Project;
use crate::model::{Error, Result, TableKind, limits};
use crate::words::counted;
pub use loading::{Change, Fate, Loading, Missing, StandIns};
pub use writing::{Fitness, Offer, offers};

const FORMAT: u32 = 1;
const MAX_DEFINITIONS: usize = 1_000;
const MAX_BYTES: usize = 16_000_000;
const HEADING: &str = "# Crowdlens definitions. Load them with “Load definitions…” in the project's menu.\n";

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Definitions {
    format: u32,
    /// Each after those that it uses.
    #[serde(default, rename = "measure", skip_serializing_if = "Vec::is_empty")]
    measures: Vec<MeasureEntry>,
    #[serde(default, rename = "crowd", skip_serializing_if = "Vec::is_empty")]
    crowds: Vec<CrowdEntry>,
    #[serde(default, rename = "table", skip_serializing_if = "Vec::is_empty")]
    tables: Vec<TableEntry>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct MeasureEntry {
    name: String,
    /// `None` where it is needed, and was withheld.
    formula: Option<String>,
}

/// With neither a rule nor entries, it is needed and was withheld.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct CrowdEntry {
    name: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    notes: String,
    rule: Option<String>,
    /// The table and column that a list's entries are values of, unless they are uids.
    matched_on: Option<(String, String)>,
    entries: Option<Vec<String>>,
    /// How many more it has, who are never contacted.
    #[serde(skip)]
    left_out: usize,
}

/// As much of a table as the definitions use.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct TableEntry {
    name: String,
    kind: TableKind,
    /// `name = formula`, each after those that it uses.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    computed: Vec<String>,
    #[serde(default)]
    columns: BTreeMap<String, Holds>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Holds {
    Text,
    Number,
    Date,
}

impl From<crate::model::ValueType> for Holds {
    fn from(value_type: crate::model::ValueType) -> Self {
        match (value_type.is_text(), value_type.is_number()) {
            (true, _) => Self::Text,
            (_, true) => Self::Number,
            _ => Self::Date,
        }
    }
}

impl Definitions {
    pub fn read(path: &Path) -> Result<Self> {
        let failed = |error| Error::file(path, error);
        check_size(path.metadata().map_err(failed)?.len().try_into().unwrap_or(usize::MAX))?;
        Self::parse(&std::fs::read_to_string(path).map_err(failed)?, path)
    }

    /// Errors name `path`.
    pub fn parse(text: &str, path: &Path) -> Result<Self> {
        #[derive(Deserialize)]
        struct Start {
            format: u32,
        }
        let unreadable = |error: toml::de::Error| {
            let line = error
                .span()
                .and_then(|span| text.get(..span.start))
                .map_or(0, |start| start.matches('\n').count());
            Error::file(
                path,
                format!("this does not read as definitions (line {}: {})", line + 1, error.message()),
            )
        };
        if toml::from_str::<Start>(text).map_err(unreadable)?.format > FORMAT {
            return Err(Error::TooNew(path.to_owned()));
        }
        let file: Self = toml::from_str(text).map_err(unreadable)?;
        file.check_count().map(|()| file)
    }

    fn check_count(&self) -> Result<()> {
        let of_tables = self.tables.iter().map(|table| 1 + table.computed.len()).sum::<usize>();
        let count = self.crowds.len() + self.measures.len() + of_tables;
        limits::check("the number of definitions in a file", count, MAX_DEFINITIONS)
    }

    /// A sentence on the entries of lists that have been kept back, if any.
    pub fn left_out(&self) -> Option<String> {
        let count = self.crowds.iter().map(|entry| entry.left_out as u64).sum();
        (count > 0).then(|| format!("Never contact leaves {} out of the lists", counted(count, "row")))
    }

    /// The names of the crowds and measures that it holds, and of those that it needs and withholds.
    pub fn names(&self) -> (Vec<String>, Vec<String>) {
        let measures = self.measures.iter().map(|entry| (&entry.name, entry.formula.is_some()));
        let crowds =
            self.crowds.iter().map(|entry| (&entry.name, entry.rule.is_some() || entry.entries.is_some()));
        let (held, withheld): (Vec<_>, Vec<_>) = measures.chain(crowds).partition(|(_, is_held)| *is_held);
        [held, withheld].map(|names| names.into_iter().map(|(name, _)| name.clone()).collect()).into()
    }
}

fn check_size(bytes: usize) -> Result<()> {
    limits::check("the size of a definitions file in bytes", bytes, MAX_BYTES)
}

impl Project {
    pub fn save_definitions(&self, definitions: &Definitions, path: &Path) -> Result<()> {
        let text = toml::to_string_pretty(definitions).map_err(|error| Error::file(path, error))?;
        check_size(HEADING.len() + text.len())?;
        self.save_bytes(path, format!("{HEADING}{text}").as_bytes())
    }
}
