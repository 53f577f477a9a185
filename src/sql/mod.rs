//! Turns a crowd into one query that gives the same uids on a warehouse.
//!
//! Each table becomes a named subquery that cleans its cells as an import does, and each
//! condition a set of uids. A rule stacks its sets and groups them by uid, which every engine
//! spreads over a cluster, where `IN` under `OR` can cost a scan per user.

mod crowd;
mod dialect;
mod gate;
mod predicate;
mod source;

pub use dialect::Dialect;

use std::collections::BTreeMap;

use crate::analysis::Scope;
use crate::model::{CrowdId, Day, Error, Result, Rule, TableId, fold_case};
use source::Source;

/// One `SELECT` of the crowd's uids, less those who are barred or forgotten.
pub fn query(scope: &Scope, crowd: &Rule, dialect: Dialect) -> Result<String> {
    let (manifest, mut prefix) = (&scope.snapshot.manifest, "crowd_".to_owned());
    while manifest.tables.iter().any(|table| fold_case(&table.name).starts_with(&prefix)) {
        prefix.push('_');
    }
    let mut writer = Writer {
        scope,
        dialect,
        prefix,
        sources: BTreeMap::new(),
        saved: BTreeMap::new(),
        steps: Vec::new(),
    };
    let members =
        writer.members(crowd, When { as_of: scope.as_of, cuts_off: true, all_rows: false, depth: 0 })?;
    let select = writer.admitted(&members)?;
    let steps = writer.source_steps()?.into_iter().chain(writer.steps);
    let steps = Vec::from_iter(steps.map(|(name, select)| format!("{name} AS (\n  {select}\n)")));
    let query = format!("WITH {}\n{select}", steps.join(",\n"));
    if query.contains('\0') {
        return Err(Error::invalid("a name or a value holds a zero byte, which SQL cannot"));
    }
    Ok(query)
}

/// The date that a part of a crowd is worked out for.
#[derive(Clone, Copy, PartialEq)]
struct When {
    as_of: Option<Day>,
    /// Whether later rows are left out.
    cuts_off: bool,
    /// Whether the rows that do not count are in.
    all_rows: bool,
    /// See [`Rule::nested_in`].
    depth: usize,
}

struct Writer<'a> {
    scope: &'a Scope,
    dialect: Dialect,
    /// Starts the name of every step, and that of no table.
    prefix: String,
    sources: BTreeMap<TableId, Source>,
    /// The step of each saved crowd, by its date and whether later rows are left out.
    saved: BTreeMap<(CrowdId, Option<Day>, bool, bool), String>,
    /// Each step's name and `SELECT`, after the steps that it reads.
    steps: Vec<(String, String)>,
}

impl Writer<'_> {
    /// The name of a step with this `SELECT`, which is added unless it is there.
    fn step(&mut self, what: &str, select: String) -> String {
        if let Some((name, _)) = self.steps.iter().find(|(_, known)| *known == select) {
            return name.clone();
        }
        let name = format!("{}{what}_{}", self.prefix, self.steps.len() + 1);
        self.steps.push((name.clone(), select));
        name
    }
}
