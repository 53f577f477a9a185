//! Tries a list on the project before it is saved.

use super::{ListSource, add_list};
use crate::analysis::{ListMatch, ListMatchAnswer, Scope};
use crate::model::{Column, ColumnId, Manifest, Result, TableKind};
use crate::table::Draft;

/// So many entries, spread over a list, tell what it is of.
const ENTRIES_TRIED: usize = 200;

/// What a list can be matched on, besides the uid.
pub fn list_columns(manifest: &Manifest) -> impl Iterator<Item = &Column> {
    let of_users = manifest.tables_of(TableKind::Users).flat_map(|table| &table.columns);
    let of_activity = manifest.tables_of(TableKind::Activity).flat_map(|table| &table.columns);
    of_users.chain(of_activity.filter(|column| column.value_type.is_text()))
}

pub fn try_list(
    scope: &Scope,
    entries: &[String],
    column: Option<ColumnId>,
    examples: usize,
) -> Result<ListMatchAnswer> {
    let draft = Draft::new(scope.snapshot.clone());
    let list = add_list(&draft, &ListSource::Texts(entries, column))?;
    Scope::new(draft.snapshot(), scope.as_of, scope.progress.clone()).ask(&ListMatch { list, examples })
}

/// The column that holds the most of the entries; `None` where none holds more than the uids do.
pub fn best_column(scope: &Scope, entries: &[String]) -> Result<Option<ColumnId>> {
    let tried = Vec::from_iter(entries.iter().step_by(entries.len() / ENTRIES_TRIED + 1).cloned());
    let mut best = (0, None);
    for column in [None].into_iter().chain(list_columns(&scope.snapshot.manifest).map(|own| Some(own.id))) {
        let found = try_list(scope, &tried, column, 0)?;
        let matched = found.entries - found.unmatched;
        if matched > best.0 {
            best = (matched, column);
        }
        if matched * 10 > found.entries * 9 {
            break;
        }
    }
    Ok(best.1)
}
