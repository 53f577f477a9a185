//! The manifest: one whole state of a project's data, naming the blobs that hold it.

use serde::{Deserialize, Serialize};

use super::database::DatabaseUrl;
use super::{BlobId, Column, ColumnId, Day, Dictionary, Error, Result, Table, TableId, TableKind, same_name};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Manifest {
    pub uids: Dictionary,
    pub tables: Vec<Table>,
    /// Never goes back, so a rule on a removed column cannot come to mean a new one.
    pub last_id: u32,
    /// The folder that the project was in when this was saved, which tells where its files are after a move.
    #[serde(default)]
    pub home: Option<std::path::PathBuf>,
}

impl Manifest {
    pub fn new_table_id(&mut self) -> TableId {
        self.last_id += 1;
        TableId(self.last_id)
    }

    pub fn new_column_id(&mut self) -> ColumnId {
        self.last_id += 1;
        ColumnId(self.last_id)
    }

    pub fn table(&self, id: TableId) -> Result<&Table> {
        self.tables.iter().find(|table| table.id == id).ok_or_else(table_is_gone)
    }

    pub fn table_mut(&mut self, id: TableId) -> Result<&mut Table> {
        self.tables.iter_mut().find(|table| table.id == id).ok_or_else(table_is_gone)
    }

    pub fn table_named(&self, name: &str) -> Option<&Table> {
        self.tables.iter().find(|table| same_name(&table.name, name))
    }

    pub fn tables_of(&self, kind: TableKind) -> impl Iterator<Item = &Table> {
        self.tables.iter().filter(move |table| table.kind == kind)
    }

    pub fn column(&self, id: ColumnId) -> Result<(&Table, &Column)> {
        let mut columns = self.tables.iter().flat_map(|table| table.columns.iter().map(move |c| (table, c)));
        let found = columns.find(|(_, column)| column.id == id);
        found.ok_or_else(|| Error::invalid("this uses a column that is no longer in the project"))
    }

    /// The as-of date unless another is chosen.
    pub fn default_as_of(&self) -> Option<Day> {
        let in_step = self.tables.iter().filter(|table| !table.recipe.ends_late);
        in_step.filter_map(Table::last_day).max().or_else(|| self.latest_day())
    }

    /// The latest date in any activity table, counted or not.
    pub fn latest_day(&self) -> Option<Day> {
        self.tables.iter().filter_map(Table::last_day).max()
    }

    /// The database of a linked project.
    pub fn linked_to(&self) -> Option<&DatabaseUrl> {
        self.tables.iter().find_map(Table::linked).map(|upstream| &upstream.url)
    }

    /// The percentage of the users that a linked project holds.
    pub fn sample(&self) -> Option<super::Decimal> {
        self.tables.iter().find_map(|table| Some(table.linked()?.sampled.as_ref()?.percent))
    }

    /// The activity table that figures are about unless another is chosen.
    pub fn main_activity(&self) -> Option<&Table> {
        self.tables_of(TableKind::Activity)
            .min_by_key(|table| (table.roles.amount.is_none(), table.roles.date.is_none()))
    }

    pub fn blobs(&self) -> Vec<BlobId> {
        let mut blobs = self.uids.chunks.clone();
        for table in &self.tables {
            blobs.extend(table.recipe.blobs());
            blobs.extend(table.columns.iter().flat_map(|column| &column.spellings.chunks));
            for segment in table.runs.iter().flat_map(|run| &run.segments) {
                blobs.push(segment.users);
                blobs.extend(segment.times);
                blobs.extend(segment.blocks.iter().map(|block| block.blob));
            }
        }
        blobs
    }
}

fn table_is_gone() -> Error {
    Error::invalid("this uses a table that is no longer in the project")
}
