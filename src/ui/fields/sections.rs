//! The fields of a project, by table.

use crate::analysis::{Field, NamedField};
use crate::model::{Column, Function, Measure, Origin, Table, TableKind, ValueType};
use crate::ui::view::View;
use crate::words::told_apart;

/// Every field under its heading: the users' attributes, then each activity table's columns.
pub fn sections<'a>(view: &View<'a>, attributes: &[NamedField]) -> Vec<(&'a str, Vec<NamedField>)> {
    let tables = view.snapshot.manifest.tables_of(TableKind::Activity);
    let activity = tables.filter(|table| table.roles.tag_and_value.is_none()).map(|table| {
        let mut columns = Vec::from_iter(table.columns.iter().filter(|column| !column.hidden));
        columns.sort_by_key(|column| {
            let is = |role| role == Some(column.id);
            let is_empty =
                column.origin == Origin::Stored && column.value_type.is_text() && column.spellings.len == 0;
            (!is(table.roles.amount), !is(table.roles.date), is_empty, is(table.roles.order))
        });
        (table.name.as_str(), columns.into_iter().map(|column| activity_field(table, column)).collect())
    });
    [("Users", told_apart(attributes.to_vec(), &view.snapshot.manifest))]
        .into_iter()
        .chain(activity)
        .collect()
}

/// An activity column as a field: text by any row that has it, numbers by their sum, dates by how long ago.
pub fn activity_field(table: &Table, column: &Column) -> NamedField {
    let of = |function| Measure::of(table.id, function, column.id);
    let field = match column.value_type {
        ValueType::Number { .. } => Field::PerUser(of(Function::Sum)),
        ValueType::Date => Field::PerUser(Measure::DaysSince(Box::new(of(Function::Max)))),
        _ => Field::of_rows(table, column),
    };
    NamedField::new(column, field)
}
