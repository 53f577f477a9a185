//! A table's uid and stored columns, cleaned as an import does.

use super::layers::Cell;
use super::predicate::one_of;
use super::upstream::named;
use super::{Dialect, Writer};
use crate::model::database::ServerType;
use crate::model::limits::{self, MAX_DEPTH};
use crate::model::{ColumnId, Error, Origin, Result, Table, TableId, ValueType, Zone, fold_case};

/// The zone whose clocks an import has read a column by, where its cells were instants.
fn zone_of(table: &Table, id: ColumnId) -> Option<Zone> {
    let recipe = &table.recipe;
    let of_file = recipe.instants.iter().find(|(heading, _)| Some(heading.as_str()) == recipe.name_of(id));
    let of_cells =
        recipe.zone.clone().filter(|zone| matches!(zone, Zone::Written(_)) && table.roles.date == Some(id));
    of_file.map(|(_, zone)| Zone::Named(zone.clone())).or(of_cells)
}

impl Dialect {
    /// A uid, or NULL where the table takes it for a placeholder.
    pub(super) fn own_uid(self, table: &Table, uid: String) -> String {
        let placeholders = &table.recipe.answers.no_uid;
        if placeholders.is_empty() {
            return uid;
        }
        let is_none = one_of(&self.lower(&uid), placeholders.iter().map(|uid| self.literal(&fold_case(uid))));
        format!("CASE WHEN {is_none} THEN NULL ELSE {uid} END")
    }
}

impl Writer<'_> {
    pub(super) fn uid(&mut self, table: TableId) -> Result<Cell> {
        let (dialect, table) = (self.dialect, self.scope.snapshot.manifest.table(table)?);
        let uid = self.own_cell(("uid", table.id), |writer| {
            let (cell, server_type) = match table.recipe.uid_from {
                Some(from) => (writer.through_lookup(from.key, from.column)?, None),
                None => {
                    let (name, server_type) = named(table, None, dialect)?;
                    (Cell::of_source(format!("source.{name}")), server_type)
                }
            };
            Ok(cell.map(|cell| dialect.own_uid(table, dialect.uid(cell, server_type))))
        })?;
        Ok(self.layers.output(table.id, "uid", uid))
    }

    pub(super) fn stored(&mut self, id: ColumnId) -> Result<Cell> {
        let (dialect, (table, column)) = (self.dialect, self.scope.snapshot.manifest.column(id)?);
        let from =
            table.recipe.date_from.filter(|_| table.roles.date == Some(id)).map_or(id, |from| from.column);
        let server_type = named(self.scope.snapshot.manifest.column(from)?.0, Some(from), dialect)?.1;
        let cleaned = self.raw(id)?.map(|cell| match column.value_type {
            ValueType::Number { .. } => dialect.number(cell, server_type),
            ValueType::Date if server_type.is_some_and(|own| own != ServerType::Date) => {
                dialect.day(&format!("substr({cell}, 1, 10)"))
            }
            ValueType::Date => dialect.day(cell),
            ValueType::Tags => dialect.tag_list(&dialect.text(cell)),
            ValueType::Text { .. } if table.roles.order == Some(id) || table.recipe.ids.contains(&id) => {
                dialect.uid(cell, server_type)
            }
            ValueType::Text { .. } => dialect.text(cell),
        });
        let name = fold_case(&column.name);
        let hint =
            String::from_iter(name.chars().filter(|c| c.is_ascii_alphanumeric() || *c == '_').take(20));
        Ok(self.layers.output(table.id, &format!("c{}_{hint}", id.0), cleaned))
    }

    /// The date and time of a dated table's rows, in whatever type the warehouse gives them.
    pub(super) fn moment(&mut self, table: TableId) -> Result<Option<Cell>> {
        let date = self.scope.snapshot.manifest.table(table)?.roles.date;
        date.map(|date| self.raw(date).map(|moment| self.layers.output(table, "moment", moment))).transpose()
    }

    /// A cell in whatever type the warehouse gives it.
    fn raw(&mut self, id: ColumnId) -> Result<Cell> {
        let (table, column) = self.scope.snapshot.manifest.column(id)?;
        match (&column.origin, table.recipe.date_from.filter(|_| table.roles.date == Some(id))) {
            (Origin::Stored, Some(from)) => {
                self.own_cell(id, |writer| writer.through_lookup(from.key, from.column))
            }
            (Origin::Stored, None) => {
                let (name, server_type) = named(table, Some(id), self.dialect)?;
                let is_spelled = column.value_type == ValueType::Date
                    && server_type.is_some_and(|own| own != ServerType::Date);
                let cell = format!("source.{name}");
                Ok(Cell::of_source(
                    match zone_of(table, id)
                        .filter(|_| server_type.is_none() && column.value_type == ValueType::Date)
                    {
                        _ if is_spelled => self.dialect.iso_moment(&cell),
                        Some(zone) => self.dialect.on_clocks_of(&cell, &zone)?,
                        None => cell,
                    },
                ))
            }
            (Origin::LookedUp { .. } | Origin::Computed(_), _) => {
                self.cell(&self.scope.planner().written_column(id)?)
            }
        }
    }

    /// A uid or a date that an import takes from a lookup table.
    fn through_lookup(&mut self, key: ColumnId, column: ColumnId) -> Result<Cell> {
        self.lookups_open += 1;
        limits::check("a chain of lookups", self.lookups_open, MAX_DEPTH)?;
        let (manifest, mut planner) = (&self.scope.snapshot.manifest, self.scope.planner());
        let (table, lookup) = (manifest.column(key)?.0, manifest.column(column)?.0);
        let own_key =
            lookup.roles.key.ok_or_else(|| Error::invalid(format!("{} has no key", lookup.name)))?;
        let found = self.raw(column)?;
        let found = self.layers.output(lookup.id, &format!("raw_{}", column.0), found);
        let (key, own_key) = (planner.written_column(key)?, planner.written_column(own_key)?);
        let found = self.looked_up((table.id, &key), (lookup.id, &own_key), found);
        self.lookups_open -= 1;
        found
    }
}
