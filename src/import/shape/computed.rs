//! Computed columns, the amount and the rows that count.

use super::Cast;
use crate::import::guess::{self, names};
use crate::import::{Choices, Role, lookups};
use crate::model::text::{self, find_column, parse_computed, parse_filter, quote_name};
use crate::model::{Column, ColumnId, Error, Manifest, Origin, Result, Table, TableId, TableKind, ValueType};

fn pointing_at(text: &str) -> impl Fn(Error) -> Error {
    move |error| Error::Invalid(text::point_at(&error, text))
}

/// Adds the column that a text like `gmv = Quantity * UnitPrice` defines, or changes its formula.
pub fn add_computed(manifest: &mut Manifest, id: TableId, definition: &str) -> Result<ColumnId> {
    let table = manifest.table(id)?;
    let (name, formula) = parse_computed(definition, table).map_err(pointing_at(definition))?;
    let known = table
        .column_named(&name)
        .filter(|column| matches!(column.origin, Origin::Computed(_)))
        .map(|column| column.id);
    if known.is_none() && lookups::is_taken(table, &name) {
        return Err(Error::invalid(format!(
            "{} has a column {name} already; give the computed one another name",
            table.name
        )));
    }
    if known.is_some_and(|known| formula.columns().iter().any(|input| is_made_from(table, *input, known))) {
        return Err(Error::invalid(format!("{name} cannot be computed from itself")));
    }
    let column = known.unwrap_or_else(|| manifest.new_column_id());
    let columns = &mut manifest.table_mut(id)?.columns;
    match columns.iter_mut().find(|own| own.id == column) {
        Some(own) => own.origin = Origin::Computed(formula),
        None => columns.push(Column::new(column, name, ValueType::COUNT, Origin::Computed(formula))),
    }
    let amount = manifest.table(id)?.roles.amount;
    lookups::attach(manifest);
    amount.map(|amount| manifest.table(id)?.check_amount(amount)).transpose()?;
    Ok(column)
}

fn is_made_from(table: &Table, column: ColumnId, input: ColumnId) -> bool {
    column == input
        || matches!(table.column(column), Ok(Column { origin: Origin::Computed(formula), .. })
            if formula.columns().iter().any(|inner| is_made_from(table, *inner, input)))
}

pub fn set_up(
    manifest: &mut Manifest,
    id: TableId,
    cast: &Cast,
    choices: &Choices,
    is_known: bool,
) -> Result<()> {
    let mut computed = Vec::new();
    for definition in &choices.compute {
        computed.push(add_computed(manifest, id, definition)?);
    }
    let table = manifest.table(id)?;
    computed.retain(|id| table.check_amount(*id).is_ok());
    let is_named_amount = |id: &&ColumnId| {
        table.column(**id).is_ok_and(|column| names::rank(Role::Amount, &column.name).is_some())
    };
    let mut amount = match cast.amount.as_deref() {
        Some("") => None,
        Some(name) => {
            let in_files = table
                .recipe
                .columns
                .iter()
                .find(|(own, _)| crate::model::same_name(own, name))
                .map(|(_, id)| Ok(*id));
            Some(in_files.unwrap_or_else(|| find_column(name, table)))
        }
        None => {
            table.roles.amount.or(computed.iter().find(is_named_amount).or(computed.first()).copied()).map(Ok)
        }
    };
    let product =
        guess::product(table.columns.iter().map(|column| (column.name.as_str(), column.value_type)));
    if let Some((quantity, price)) = product.filter(|_| !is_known && cast.kind == TableKind::Activity) {
        let mut formula = format!("{} * {}", quote_name(quantity), quote_name(price));
        let discount = table.column_named("Lineitem discount").filter(|column| column.value_type.is_number());
        formula.extend(discount.map(|column| format!(" - {}", quote_name(&column.name))));
        let is_asked_for = matches!(amount, Some(Err(_))) && cast.amount.as_deref() == Some("gmv");
        if (amount.is_none() && cast.amount.is_none()) || is_asked_for {
            let definition = format!("{} = {formula}", lookups::free_name(table, "gmv".to_owned()));
            amount = Some(add_computed(manifest, id, &definition));
        } else if names::has(price, "lineitem item")
            && cast.amount.as_deref() != Some(price)
            && !lookups::is_taken(table, "line_revenue")
        {
            // The amount is the whole order's, so a filter on products needs one for each line.
            add_computed(manifest, id, &format!("line_revenue = {formula}"))?;
        }
    }
    let table = manifest.table_mut(id)?;
    table.roles.amount = amount.transpose()?.filter(|_| cast.kind != TableKind::Lookup);
    table.roles.amount.map(|amount| table.check_amount(amount)).transpose()?;
    if let Some(filter) = &choices.count_only {
        table.counted = parse_filter(filter, table).map_err(pointing_at(filter))?;
    }
    Ok(())
}
