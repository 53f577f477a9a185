//! Takes an import back, and keeps what the analyst has set since.

use crate::import::shape::lookups;
use crate::model::{Manifest, Origin, RowTest, Table};

pub fn undo(manifest: &mut Manifest, before: Manifest) {
    let now = std::mem::replace(manifest, before);
    manifest.last_id = now.last_id;
    for later in &now.tables {
        let is_name_free = manifest.table_named(&later.name).is_none();
        if let Ok(table) = manifest.table_mut(later.id) {
            if is_name_free {
                table.name = later.name.clone();
            }
            keep_settings(table, later);
        }
    }
    // Or else the files would come straight back.
    manifest.tables.iter_mut().for_each(|table| table.recipe.auto_refresh = false);
    lookups::attach(manifest);
}

fn keep_settings(table: &mut Table, later: &Table) {
    let is_alike = |table: &Table, id| {
        let types = table.column(id).ok().zip(later.column(id).ok());
        types.is_some_and(|(old, new)| old.value_type.name() == new.value_type.name())
    };
    let guessed = &later.recipe.money;
    let is_guessed =
        |id| later.has_guessed_amount() && guessed.spend.as_ref().is_some_and(|(spend, _)| *spend == id);
    for column in &later.columns {
        let is_name_free = !lookups::is_taken(table, &column.name);
        let can_be_computed = matches!(&column.origin, Origin::Computed(formula) if formula.columns().iter().all(|input| is_alike(table, *input)));
        match table.columns.iter_mut().find(|own| own.id == column.id) {
            Some(own) if is_name_free => (own.name, own.hidden) = (column.name.clone(), column.hidden),
            Some(own) => own.hidden = column.hidden,
            None if is_name_free && can_be_computed && !is_guessed(column.id) => {
                table.columns.push(column.clone())
            }
            None => {}
        }
    }
    table.roles.amount = later.roles.amount.filter(|amount| is_alike(table, *amount)).or(table.roles.amount);
    table.recipe.folder = later.recipe.folder.clone();
    let mut undone = later.recipe.imports.iter().skip(table.recipe.imports.len());
    let came_with_it = undone.any(|import| import.counted.as_ref() == Some(&later.counted))
        || guessed.counted.as_ref() == Some(&later.counted);
    let still_applies = later.counted.leaves().into_iter().all(|test| match test {
        RowTest::Cell(column, _) | RowTest::DaysSince(column, _) => is_alike(table, *column),
        _ => true,
    });
    if still_applies && !came_with_it {
        table.counted = later.counted.clone();
    }
}
