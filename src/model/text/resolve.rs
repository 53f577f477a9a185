//! Works out which table and column a name in crowd text means.

use super::names::{no_column, no_such, no_table, quote_name};
use super::parser::{Parser, Path};
use super::tokens::{Kind, Token};
use crate::model::{Catalog, Column, Manifest, Measure, Result, Table, TableKind, same_name};

pub fn names_uid(name: &str, table: &Table) -> bool {
    table.kind != TableKind::Lookup && (same_name(name, "uid") || same_name(name, &table.roles.uid))
}

impl Parser<'_> {
    /// Takes `uid`, or what one of `tables` calls it, unless that names a column of one of `rivals`.
    pub fn eat_uid<'t>(
        &mut self,
        mut tables: impl Iterator<Item = &'t Table>,
        mut rivals: impl Iterator<Item = &'t Table>,
    ) -> bool {
        let length = if self.ahead(1).is(".") { 3 } else { 1 };
        let (first, last) = (self.peek(), self.ahead(length - 1));
        if !matches!(last.kind, Kind::Word | Kind::Name) || self.ahead(length).is("(") {
            return false;
        }
        let name = last.content();
        let is_meant = |table: &Table| length == 1 || same_name(&table.name, &first.content());
        let found = (length == 1 && last.is("uid"))
            || (tables.any(|table| is_meant(table) && names_uid(&name, table))
                && !rivals.any(|table| is_meant(table) && table.column_named(&name).is_some()));
        for _ in 0..length * usize::from(found) {
            self.advance();
        }
        found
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
