//! A table as the first steps of a query. The first layer reads the warehouse's table, and each later one adds
//! columns that are made from those before: formulas, lookups and windows.

use std::collections::BTreeMap;

use super::{Dialect, made};
use crate::model::{Manifest, Result, TableId};

/// An expression on a table's rows, and how many layers come before it can be read.
#[derive(Clone, PartialEq)]
pub struct Cell {
    pub text: String,
    pub level: usize,
}

impl Cell {
    /// Reads the warehouse's table, as `source`.
    pub fn of_source(text: String) -> Self {
        Self { text, level: 0 }
    }

    pub fn map(self, change: impl FnOnce(&str) -> String) -> Self {
        Self { text: change(&self.text), ..self }
    }
}

pub struct Layers {
    prefix: String,
    /// Levels run across tables, so in this order each layer comes after all that it reads.
    layers: BTreeMap<(usize, TableId), Layer>,
    names: usize,
}

#[derive(Default)]
struct Layer {
    /// Each new column's name and expression.
    outputs: BTreeMap<String, String>,
    lookups: Vec<Lookup>,
}

struct Lookup {
    table: TableId,
    key: String,
    own_key: String,
    level: usize,
    /// Each column of the lookup table, under its new name.
    found: Vec<String>,
}

const PLACE: &str = "place";

impl Layers {
    pub fn new(prefix: String) -> Self {
        Self { prefix, layers: BTreeMap::new(), names: 0 }
    }

    /// The step in which a table's expressions of this level can be read.
    pub fn step(&self, table: TableId, level: usize) -> String {
        let layer = if level > 1 { format!("_{level}") } else { String::new() };
        format!("{}table_{}{layer}", self.prefix, table.0)
    }

    pub fn new_name(&mut self, what: &str) -> String {
        self.names += 1;
        format!("{what}_{}", self.names)
    }

    /// Makes a column of an expression.
    pub fn output(&mut self, table: TableId, name: &str, cell: Cell) -> Cell {
        self.layers.entry((cell.level, table)).or_default().outputs.insert(name.to_owned(), cell.text);
        Cell { text: name.to_owned(), level: cell.level + 1 }
    }

    /// Each row's place in the warehouse's table.
    pub fn place(&mut self, table: TableId) -> Cell {
        self.output(table, PLACE, Cell::of_source(format!("source.{}{PLACE}", self.prefix)))
    }

    /// `found`, on the row of `lookup` whose `own_key` equals the `key` of `table`.
    pub fn look_up(
        &mut self,
        (table, key): (TableId, Cell),
        (lookup, own_key): (TableId, Cell),
        found: Cell,
    ) -> Cell {
        let (name, own_level) = (self.new_name("found"), own_key.level.max(found.level));
        let level = own_level.max(key.level);
        let lookups = &mut self.layers.entry((level, table)).or_default().lookups;
        let is_same =
            |known: &Lookup| (known.table, &known.key, &known.own_key) == (lookup, &key.text, &own_key.text);
        let at = lookups.iter().position(is_same).unwrap_or(lookups.len());
        if at == lookups.len() {
            lookups.push(Lookup {
                table: lookup,
                key: key.text,
                own_key: own_key.text,
                level: 0,
                found: Vec::new(),
            });
        }
        lookups[at].level = lookups[at].level.max(own_level);
        lookups[at].found.push(format!("{} AS {name}", found.text));
        Cell { text: name, level: level + 1 }
    }

    /// Each layer's name and `SELECT`.
    pub fn steps(&self, manifest: &Manifest, dialect: Dialect) -> Result<Vec<(String, String)>> {
        let (mut steps, mut latest, join) = (Vec::new(), BTreeMap::new(), dialect.left_join());
        for (&(level, table), layer) in &self.layers {
            let mut outputs =
                Vec::from_iter(layer.outputs.iter().map(|(name, cell)| format!("{cell} AS {name}")));
            let name = self.step(table, level + 1);
            let mut from = match latest.insert(table, name.clone()) {
                Some(before) => {
                    outputs.insert(0, "*".to_owned());
                    format!("{before} AS earlier")
                }
                None => {
                    let own = made::relation(manifest, manifest.table(table)?, dialect)?;
                    match layer.outputs.contains_key(PLACE) {
                        true => format!(
                            "(SELECT *, row_number() OVER () AS {}{PLACE} FROM {own} AS own) AS source",
                            self.prefix
                        ),
                        false => format!("{own} AS source"),
                    }
                }
            };
            for (index, Lookup { table: lookup, key, own_key, level: own_level, found }) in
                layer.lookups.iter().enumerate()
            {
                let (alias, rows) =
                    (format!("lookup_{}_{level}_{index}", table.0), self.step(*lookup, *own_level));
                let found = format!("SELECT {own_key} AS {alias}_key, {} FROM {rows}", found.join(", "));
                from += &format!("\n  {join} ({found}) AS {alias} ON {key} = {alias}_key");
            }
            steps.push((name, format!("SELECT {}\n  FROM {from}", outputs.join(",\n    "))));
        }
        Ok(steps)
    }
}
