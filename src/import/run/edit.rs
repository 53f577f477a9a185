//! Changes to tables that need no new import.

use crate::import::clean::spend;
use crate::import::load::incoming::Incoming;
pub use crate::import::shape::add_computed;
pub use crate::import::shape::columns::remove_column;
use crate::import::shape::columns::{column_mut, convert, duty, why_type_is_fixed};
use crate::import::shape::lookups;
use crate::model::text::{parse_filter, point_at};
use crate::model::{ColumnId, Error, Filter, Result, Table, TableId, ValueType};
use crate::table::Draft;

fn checked_name(name: &str, is_taken: impl Fn(&str) -> bool) -> Result<String> {
    match name.trim() {
        "" => Err(Error::invalid("a name cannot be empty")),
        name if is_taken(name) => Err(Error::invalid(format!("the name {name} is in use"))),
        name => Ok(name.to_owned()),
    }
}

pub fn rename_table(draft: &mut Draft, id: TableId, name: &str) -> Result<()> {
    let name =
        checked_name(name, |name| draft.manifest.table_named(name).is_some_and(|other| other.id != id))?;
    draft.manifest.table_mut(id).map(|table| table.name = name)
}

pub fn rename_column(draft: &mut Draft, id: ColumnId, name: &str) -> Result<()> {
    let (table, column) = draft.manifest.column(id)?;
    let name = checked_name(name, |name| {
        lookups::is_taken(table, name) && !crate::model::same_name(name, &column.name)
    })?;
    column_mut(draft, id)?.name = name;
    lookups::attach(&mut draft.manifest);
    Ok(())
}

pub fn hide_column(draft: &mut Draft, id: ColumnId, hidden: bool) -> Result<()> {
    column_mut(draft, id).map(|column| column.hidden = hidden)
}

pub fn set_amount(draft: &mut Draft, id: ColumnId) -> Result<()> {
    let (table, column) = draft.manifest.column(id)?;
    table.check_amount(column.id)?;
    draft.manifest.table_mut(table.id).map(|table| table.roles.amount = Some(id))
}

/// `filter` is crowd text; an empty one counts every row.
pub fn set_counted(draft: &mut Draft, id: TableId, filter: &str) -> Result<()> {
    let table = draft.manifest.table_mut(id)?;
    let filter = Some(filter).filter(|filter| !filter.trim().is_empty()).unwrap_or("TRUE");
    table.counted = parse_filter(filter, table).map_err(|error| Error::Invalid(point_at(&error, filter)))?;
    Ok(())
}

/// Where spend is a formula of the import's, it follows.
pub fn set_sales(draft: &mut Draft, id: TableId, filter: Filter) -> Result<()> {
    let table = draft.manifest.table_mut(id)?;
    (table.sales, table.recipe.money.sales) = (filter, None);
    if table.has_guessed_amount() {
        table.roles.amount = table.recipe.money.paid;
        spend::settle(draft, id, &Incoming::default())?;
    }
    Ok(())
}

/// The folder that a refresh looks in.
pub fn set_folder(draft: &mut Draft, id: TableId, folder: Option<&std::path::Path>) -> Result<()> {
    let checked = |folder: &std::path::Path| {
        let absolute = std::path::absolute(folder).ok().filter(|folder| folder.is_dir());
        absolute.ok_or_else(|| Error::file(folder, "there is no such folder"))
    };
    let recipe = &mut draft.manifest.table_mut(id)?.recipe;
    recipe.folder = folder.map(checked).transpose()?;
    recipe.auto_refresh &= recipe.folder.is_some();
    Ok(())
}

pub fn remove_table(draft: &mut Draft, id: TableId) -> Result<()> {
    let table = draft.manifest.table(id)?.clone();
    draft.manifest.tables.retain(|other| other.id != id);
    let made = draft.manifest.tables.iter().filter(|other| other.recipe.made_from == Some(id));
    for made in Vec::from_iter(made.map(|made| made.id)) {
        remove_table(draft, made)?;
    }
    let bare = Table::new(id, "", table.kind);
    if let Some((column, reason)) =
        table.columns.iter().find_map(|column| Some((column, duty(draft, &bare, column.id)?)))
    {
        return Err(Error::invalid(format!(
            "{} cannot be removed, for its column {}: {reason}",
            table.name, column.name
        )));
    }
    lookups::attach(&mut draft.manifest);
    Ok(())
}

pub fn retype(draft: &mut Draft, id: ColumnId, value_type: ValueType) -> Result<()> {
    let (table, column) = draft.manifest.column(id)?;
    if let Some(reason) = why_type_is_fixed(draft, id)? {
        return Err(Error::invalid(format!("the type of {} cannot change: {reason}", column.name)));
    }
    let table = table.id;
    convert(draft, table, id, value_type)?;
    let typed = &mut draft.manifest.table_mut(table)?.recipe.typed;
    typed.extend((!typed.contains(&id)).then_some(id));
    lookups::attach(&mut draft.manifest);
    Ok(())
}
