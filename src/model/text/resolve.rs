//! Works out which table and column a name in crowd text means.

use super::names::{no_column, no_such, no_table, quote_name, unquoted};
use super::parser::Path;
use super::tokens::Token;
use crate::model::{Catalog, Column, Manifest, Measure, Result, Table, TableKind, same_name};

pub fn names_uid(name: &str, table: &Table) -> bool {
    table.kind != TableKind::Lookup && (same_name(name, "uid") || same_name(name, &table.roles.uid))
}

impl Catalog<'_> {
    /// Whether a name that was given for a column means the uid, and no attribute.
    pub fn names_uid(self, name: &str) -> bool {
        let is_uid = self.manifest.tables.iter().any(|table| names_uid(&unquoted(name), table));
        is_uid && super::parse_measure(name, self).is_err()
    }
}

pub fn column_names<'t>(tables: impl Iterator<Item = &'t Table>) -> impl Iterator<Item = &'t str> {
    tables.flat_map(|table| &table.columns).map(|column| column.name.as_str())
}

pub fn column_in<'t>(path: Path, table: &'t Table) -> Result<&'t Column> {
    if let Some(owner) = path.table.filter(|owner| !same_name(&owner.content(), &table.name)) {
        return Err(owner.error(format!("only the columns of {} can be used here", table.name)));
    }
    let name = path.name.content();
    table.column_named(&name).ok_or_else(|| path.name.error(no_column(&name, table)))
}

pub fn table_of_users<'m>(name: Token, manifest: &'m Manifest) -> Result<&'m Table> {
    match manifest.table_named(&name.content()) {
        None => Err(name.error(no_table(&name.content(), manifest))),
        Some(table) if table.kind == TableKind::Lookup => Err(name.error(format!(
            "{} is a lookup table; its columns read as columns of each table that holds its key",
            table.name
        ))),
        Some(table) => Ok(table),
    }
}

/// The one of `tables` that has a column of this name.
pub fn holder<'t>(name: Token, tables: impl Iterator<Item = &'t Table>) -> Result<Option<&'t Table>> {
    let column = name.content();
    let mut holders = tables.filter(|table| table.column_named(&column).is_some());
    match (holders.next(), holders.next()) {
        (Some(one), Some(other)) => {
            let [one, other, column] = [&one.name, &other.name, &column].map(|name| quote_name(name));
            Err(name.error(format!("two tables have this column; write {one}.{column} or {other}.{column}")))
        }
        (only, _) => Ok(only),
    }
}

/// A users column, or else a named measure.
pub fn attribute(path: Path, Catalog { manifest, library }: Catalog) -> Result<Measure> {
    let name = path.name.content();
    let holds_it = |table: &&Table| table.column_named(&name).is_some();
    let table = match path.table {
        Some(table) => table_of_users(table, manifest)?,
        None => {
            match (holder(path.name, manifest.tables_of(TableKind::Users))?, library.measure_named(&name)) {
                (Some(table), _) => table,
                (None, Some(named)) => return Ok(Measure::Named(named.id)),
                (None, None) => manifest.tables_of(TableKind::Activity).find(holds_it).ok_or_else(|| {
                    let tables =
                        manifest.tables_of(TableKind::Users).chain(manifest.tables_of(TableKind::Activity));
                    let measures = library.measures.iter().map(|named| named.name.as_str());
                    path.name.error(no_such(
                        "column",
                        &name,
                        column_names(tables).chain(measures).chain(["uid"]),
                    ))
                })?,
            }
        }
    };
    let column = column_in(path, table)?;
    if table.kind == TableKind::Users {
        return Ok(Measure::Attribute(column.id));
    }
    let function = if column.value_type.is_number() { "SUM" } else { "LATEST" };
    let (table, column) = (quote_name(&table.name), quote_name(&column.name));
    Err(path.name.error(format!(
        "a user can have many rows in {table}; write {function}({table}.{column}), \
         or COUNT({table}.*) FILTER (WHERE {column} …) > 0"
    )))
}
