//! Prints a crowd's plan as one query that gives the same uids on a warehouse.
//!
//! Each table becomes a named subquery that cleans its cells as an import does, and each
//! condition a set of uids. A rule stacks its sets and groups them by uid, which every engine
//! spreads over a cluster, where `IN` under `OR` can cost a scan per user.

mod chains;
mod dates;
mod dialect;
mod formula;
mod gate;
mod layers;
pub mod linked;
mod made;
mod predicate;
mod rows;
mod source;
mod upstream;
mod users;
mod values;

pub use dialect::Dialect;
pub use upstream::{Along, Wanted, census};

use foldhash::HashMap;

use crate::engine::Scope;
use crate::model::{Error, Result, Rule, fold_case, limits};
use crate::plan::LaterRows;
use crate::table::Key;
use layers::{Cell, Layers};

/// One `SELECT` of the crowd's uids, less those who are barred or forgotten.
pub fn query(scope: &Scope, crowd: &Rule, dialect: Dialect) -> Result<String> {
    let mut writer = Writer::new(scope, dialect);
    let members = writer.members(&scope.planner().expecting(LaterRows::Unknown).users(crowd)?)?;
    let select = writer.admitted(&members)?;
    writer.finish(&select)
}

struct Writer<'a> {
    scope: &'a Scope,
    dialect: Dialect,
    /// Starts the name of every step, and that of no table.
    prefix: String,
    layers: Layers,
    /// The column of each node on rows.
    cells: HashMap<Key, Cell>,
    /// The step of each node on users.
    printed: HashMap<Key, String>,
    /// Each step's name and `SELECT`, after the steps that it reads.
    steps: Vec<(String, String)>,
    /// How many uids and dates are being traced through lookup tables, one within the other.
    lookups_open: usize,
    /// Whether everyone is without those who have been forgotten, as in the project itself.
    lacks_forgotten: bool,
}

impl<'a> Writer<'a> {
    fn new(scope: &'a Scope, dialect: Dialect) -> Self {
        let (tables, mut prefix) = (&scope.snapshot.manifest.tables, "crowd_".to_owned());
        while tables.iter().any(|table| fold_case(&table.name).starts_with(&prefix)) {
            prefix.push('_');
        }
        let (cells, printed, steps, layers) =
            (HashMap::default(), HashMap::default(), Vec::new(), Layers::new(prefix.clone()));
        Self {
            scope,
            dialect,
            prefix,
            layers,
            cells,
            printed,
            steps,
            lookups_open: 0,
            lacks_forgotten: false,
        }
    }

    /// The whole query: all the steps, and then `select`.
    fn finish(self, select: &str) -> Result<String> {
        let steps =
            self.layers.steps(&self.scope.snapshot.manifest, self.dialect)?.into_iter().chain(self.steps);
        let steps = Vec::from_iter(steps.map(|(name, select)| format!("{name} AS (\n  {select}\n)")));
        let query = format!("WITH {}\n{select}", steps.join(",\n"));
        if query.contains('\0') {
            return Err(Error::invalid("a name or a value holds a zero byte, which SQL cannot"));
        }
        Ok(query)
    }

    /// The name of a step with this `SELECT`, which is added unless it is there.
    fn step(&mut self, what: &str, select: String) -> String {
        if let Some((name, _)) = self.steps.iter().find(|(_, known)| *known == select) {
            return name.clone();
        }
        let name = format!("{}{what}_{}", self.prefix, self.steps.len() + 1);
        self.steps.push((name.clone(), select));
        name
    }

    /// The step of a node, which is printed once however many others read it.
    fn once(&mut self, node: Key, print: impl FnOnce(&mut Self) -> Result<String>) -> Result<String> {
        if let Some(step) = self.printed.get(&node) {
            return Ok(step.clone());
        }
        let step = limits::with_stack(|| print(self))?;
        self.printed.insert(node, step.clone());
        Ok(step)
    }
}
