//! The values that have come into a column since they were put in groups.

use super::{Facet, Field, Question, Scope};
use crate::model::{ColumnId, Grouping, Manifest, Origin, Result, Rule};

/// How many values a computed column of groups has never seen.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct NewValues(pub ColumnId);

impl Question for NewValues {
    type Answer = usize;

    fn answer(&self, scope: &Scope) -> Result<usize> {
        let manifest = &scope.snapshot.manifest;
        let Origin::Computed(formula) = &manifest.column(self.0)?.1.origin else { return Ok(0) };
        let Some(grouping) = Grouping::read(formula) else { return Ok(0) };
        let column = on_users_rows(manifest, grouping.column);
        let Some(filter) = Grouping { column, ..grouping }.new_values() else { return Ok(0) };
        let facet = Facet {
            crowd: Rule::TRUE,
            field: Field::OnRows(column, filter),
            search: String::new(),
            limit: 0,
        };
        Ok(scope.ask(&facet)?.matching)
    }
}

/// A lookup table has no users to count, so its column stands for the one that another table reads it as.
pub fn on_users_rows(manifest: &Manifest, mut id: ColumnId) -> ColumnId {
    let columns = || manifest.tables.iter().flat_map(|table| &table.columns);
    for _ in &manifest.tables {
        let reader =
            columns().find(|own| matches!(own.origin, Origin::LookedUp { column, .. } if column == id));
        id = reader.map_or(id, |reader| reader.id);
    }
    id
}
