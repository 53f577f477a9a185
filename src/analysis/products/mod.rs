//! Analyses of any column of the orders, such as product, category or brand. Here is what they share.

mod first;
mod pairing;
mod shares;
mod together;

pub use first::*;
pub use shares::*;
pub use together::*;

use std::sync::Arc;

use super::{Group, Scope};
use crate::bits::Slot;
use crate::engine::lines::Lines;
use crate::model::{
    Aggregate, Catalog, ColumnId, Filter, Measure, Result, Rule, Table, Test, Value, ValueType, fold_case,
    limits,
};
use crate::plan::{Cells, Rows};
use crate::table::{self, Weigh};

/// The products of a column, on the rows of orders that pass a filter. Returns are left out.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Products {
    pub column: ColumnId,
    pub filter: Filter,
}

/// Which products an answer lists.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Listing {
    /// The fewest users of a listed product. By default 1, or for a ratio a twentieth of those in question, from 5 to 100.
    pub least: Option<u64>,
    pub most: usize,
    /// Keeps the products whose names hold this text.
    pub search: String,
    pub direction: Direction,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Direction {
    #[default]
    HighestFirst,
    LowestFirst,
    FromA,
    FromZ,
}

/// The first products by some figure.
#[derive(Clone, Debug, PartialEq)]
pub struct Listed<T> {
    pub products: Vec<T>,
    /// How many there would be without the limit.
    pub matching: usize,
    pub least: u64,
}

impl Products {
    pub fn table<'a>(&self, catalog: Catalog<'a>) -> Result<&'a Table> {
        catalog.manifest.column(self.column).map(|(table, _)| table)
    }

    /// The rows on which any of them is bought.
    fn rows(&self, catalog: Catalog) -> Result<Filter> {
        let table = self.table(catalog)?;
        let kept = catalog.library.left_out.filter(table, self.column);
        Ok(self.filter.clone().and(table.purchases()).and(kept))
    }

    fn rows_of(&self, product: &Value, catalog: Catalog) -> Result<Filter> {
        Ok(Filter::cell(self.column, Test::is(Some(product.clone()))).and(self.rows(catalog)?))
    }

    pub fn bought(&self, product: &Value, catalog: Catalog) -> Result<Rule> {
        let rows = Measure::aggregate(self.table(catalog)?.id, Aggregate::Rows);
        Ok(Rule::has_rows(rows.filtered(self.rows_of(product, catalog)?)))
    }
}

/// The same, planned.
struct Shelf<'a> {
    table: &'a Table,
    rows: Rows,
    cells: Cells,
    names: Arc<Names>,
    left_out: Vec<Slot>,
}

/// The product in each slot, and its text in the form that it is matched in.
struct Names(Vec<(Group, String)>);

impl Weigh for Names {
    fn bytes(&self) -> usize {
        self.0.iter().map(|(_, text)| size_of::<(Group, String)>() + 3 * text.len()).sum()
    }
}

fn form(product: &Value, value_type: ValueType) -> String {
    match product {
        Value::Number(number) => number.trimmed(0).to_string(),
        other => value_type.form_of(other.to_string().trim()).into_owned(),
    }
}

impl<'a> Shelf<'a> {
    fn new(scope: &'a Scope, products: &Products) -> Result<Self> {
        let (catalog, mut planner) = (scope.snapshot.catalog(), scope.planner());
        let (table, column) = catalog.manifest.column(products.column)?;
        let (rows, cells) = (planner.rows(table, &products.rows(catalog)?)?, planner.column(column.id)?);
        let names = scope.cached(&cells, || {
            let axis = scope.cells_axis(&cells)?;
            limits::check(
                &format!("the number of values of {}", column.name),
                axis.len() - 1,
                limits::MAX_PRODUCTS,
            )?;
            let named = |group: Group| {
                let text =
                    group.value.as_ref().map(|product| form(product, column.value_type)).unwrap_or_default();
                (group, text)
            };
            Ok(Names(
                axis.groups(scope, &Vec::from_iter(Slot::all(axis.len())))?.into_iter().map(named).collect(),
            ))
        })?;
        let mut shelf = Self { table, rows, cells, names, left_out: Vec::new() };
        shelf.left_out = shelf.slots_of(&catalog.library.left_out.of(column));
        Ok(shelf)
    }

    fn len(&self) -> usize {
        self.names.0.len()
    }

    fn lines(&self, scope: &Scope) -> Result<Arc<Vec<Lines>>> {
        scope.lines(&self.rows, &self.cells)
    }

    fn beside_lines(&self, scope: &Scope, other: Option<&Cells>) -> Result<Option<Arc<Vec<table::Cells>>>> {
        other.map(|other| scope.beside_lines(&self.rows, &self.cells, other)).transpose()
    }

    /// In order. A product has one for each way that it has been spelled.
    fn slots_of(&self, products: &[Value]) -> Vec<Slot> {
        let wanted =
            foldhash::HashSet::from_iter(products.iter().map(|product| form(product, self.cells.value_type)));
        Slot::filled(self.len())
            .filter(|slot| !wanted.is_empty() && wanted.contains(&self.names.0[*slot].1))
            .collect()
    }

    /// The highest by `rank`, then by `users`, then by name. `among` is how many users are in question, where
    /// `rank` is a ratio. Only there can a small product lead by chance.
    fn list<T>(
        &self,
        listing: &Listing,
        among: Option<u64>,
        users: impl Fn(Slot) -> u64,
        rank: impl Fn(Slot) -> f64,
        describe: impl Fn(Slot, Value) -> T,
    ) -> Listed<T> {
        let (least, search) = (
            listing.least.or(among.map(|among| (among / 20).clamp(5, 100))).unwrap_or(1).max(1),
            fold_case(listing.search.trim()),
        );
        let is_listed = |slot: &Slot| {
            users(*slot) >= least
                && self.left_out.binary_search(slot).is_err()
                && (search.is_empty() || fold_case(&self.names.0[*slot].1).contains(&*search))
        };
        let mut ranked = Vec::from_iter(
            Slot::filled(self.len()).filter(is_listed).map(|slot| (rank(slot), users(slot), slot)),
        );
        let order = |a: &(f64, u64, Slot), b: &(f64, u64, Slot)| {
            let by_name = || self.names.0[a.2].1.cmp(&self.names.0[b.2].1);
            let rising = a.0.total_cmp(&b.0).then(a.1.cmp(&b.1));
            match listing.direction {
                Direction::HighestFirst => rising.reverse().then_with(by_name),
                Direction::LowestFirst => (a.0 == f64::NEG_INFINITY)
                    .cmp(&(b.0 == f64::NEG_INFINITY))
                    .then(rising)
                    .then_with(by_name),
                Direction::FromA => by_name(),
                Direction::FromZ => by_name().reverse(),
            }
        };
        let matching = ranked.len();
        if listing.most < matching {
            ranked.select_nth_unstable_by(listing.most, order);
            ranked.truncate(listing.most);
        }
        ranked.sort_unstable_by(order);
        let product =
            |(.., slot): (f64, u64, Slot)| Some(describe(slot, self.names.0[slot].0.value.clone()?));
        Listed { products: ranked.into_iter().filter_map(product).collect(), matching, least }
    }
}

/// For ranking only; what has no ratio comes last.
fn ratio(above: f64, below: u64) -> f64 {
    if below == 0 { f64::NEG_INFINITY } else { above / below as f64 }
}
