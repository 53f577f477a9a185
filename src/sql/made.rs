//! What a table is in the warehouse. One that an import makes from another is a query on that.

use super::Dialect;
use super::upstream::{linked_in, named, whole};
use crate::model::{Column, Manifest, Result, Table, ValueType, fold_case};

pub fn relation(manifest: &Manifest, table: &Table, dialect: Dialect) -> Result<String> {
    let own = |table: &Table| match linked_in(table, dialect) {
        Some(upstream) => format!("({})", whole(upstream)),
        None => dialect.identifier(&table.name),
    };
    let Some(source) = table.recipe.made_from else { return Ok(own(table)) };
    let source = manifest.table(source)?;
    let from = format!("{} AS long_rows", own(source));
    let name = |table: &Table, id| named(table, Some(id), dialect).map(|(name, _)| name);
    let Some((tag, value)) = source.roles.tag_and_value else {
        let key = table.roles.key.map(|key| name(table, key)).transpose()?.unwrap_or_default();
        let numbered = format!("SELECT *, row_number() OVER (PARTITION BY {key}) AS made_place FROM {from}");
        return Ok(format!("(SELECT * FROM ({numbered}) AS made WHERE made_place = 1)"));
    };
    let uid = named(source, None, dialect).map(|(cell, server_type)| dialect.uid(&cell, server_type))?;
    let (tag, value) =
        (dialect.lower(&dialect.text(&name(source, tag)?)), dialect.text(&name(source, value)?));
    let place = match source.roles.date {
        Some(date) => format!(
            "rank() OVER (PARTITION BY {uid}, {tag} ORDER BY {} DESC NULLS LAST)",
            dialect.day(&name(source, date)?)
        ),
        None => "1".to_owned(),
    };
    let rows = format!(
        "SELECT {uid} AS made_uid, {tag} AS made_tag, {value} AS made_value, {place} AS made_place FROM {from}"
    );
    let of_tag = |column: &Column| {
        let tag = dialect.literal(&fold_case(table.recipe.name_of(column.id)?));
        let own = format!("CASE WHEN made_tag = {tag} THEN made_value END");
        let all = match (column.value_type, dialect) {
            (ValueType::Tags, Dialect::Clickhouse) => {
                format!("arrayStringConcat(groupUniqArray({own}), ', ')")
            }
            (ValueType::Tags, _) => format!("string_agg(DISTINCT {own}, ', ')"),
            _ => format!("MAX({own})"),
        };
        Some(format!(", {all} AS {}", dialect.identifier(&column.name)))
    };
    let (uid, columns) =
        (dialect.identifier(&table.roles.uid), String::from_iter(table.columns.iter().filter_map(of_tag)));
    Ok(format!(
        "(SELECT made_uid AS {uid}{columns} FROM ({rows}) AS made WHERE made_place = 1 GROUP BY made_uid)"
    ))
}
