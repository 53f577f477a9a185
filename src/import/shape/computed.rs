//! Computed columns, the amount and the rows that count.

use super::{Cast, lookups};
use crate::import::names;
use crate::import::terms::Choices;
use crate::model::text::{self, find_column, parse_computed, parse_filter};
use crate::model::{
    Column, ColumnId, Error, Filter, Manifest, Origin, Result, Table, TableId, TableKind, ValueType,
};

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
    let table = manifest.table_mut(id)?;
    // Spend is worked out again once the rows are read.
    let follows_the_guess = !is_known || table.has_guessed_amount();
    if follows_the_guess {
        table.roles.amount = table.recipe.money.paid;
    }
    let mut computed = Vec::new();
    for definition in &choices.compute {
        computed.push(add_computed(manifest, id, definition)?);
    }
    let table = manifest.table(id)?;
    computed.retain(|id| table.check_amount(*id).is_ok());
    let is_named_amount =
        |id: &&ColumnId| table.column(**id).is_ok_and(|column| names::is_amount(&column.name));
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
    let is_asked_for = matches!(amount, Some(Err(_))) && cast.amount.as_deref() == Some("gmv");
    let guessed = cast.formula.as_ref().filter(|_| amount.is_none());
    if let Some(formula) =
        guessed.or(cast.line_amount.as_ref().map(|(formula, _)| formula).filter(|_| is_asked_for))
    {
        let definition = format!("{} = {formula}", lookups::free_name(table, "gmv".to_owned()));
        amount = Some(add_computed(manifest, id, &definition));
    } else if let Some((formula, true)) =
        cast.line_amount.as_ref().filter(|_| !lookups::is_taken(table, "line_revenue"))
    {
        // The amount is the whole order's, so a filter on products needs one for each line.
        add_computed(manifest, id, &format!("line_revenue = {formula}"))?;
    }
    let table = manifest.table_mut(id)?;
    table.roles.amount = amount.transpose()?.filter(|_| cast.kind != TableKind::Lookup);
    table.roles.amount.map(|amount| table.check_amount(amount)).transpose()?;
    let refunded = cast.refunded.as_ref().and_then(|name| Some(table.column_named(name)?.id));
    let money = &mut table.recipe.money;
    let is_spend = money.spend.as_ref().is_some_and(|(spend, _)| table.roles.amount == Some(*spend));
    if choices.plain_amount || cast.kind != TableKind::Activity || !follows_the_guess {
        money.paid = None;
    } else if !is_spend {
        (money.paid, money.refunded) = (table.roles.amount, money.refunded.or(refunded));
    }
    if !is_known && cast.kind == TableKind::Activity {
        (money.sales, money.counted) = (Some(Filter::TRUE), Some(Filter::TRUE));
    }
    money.statuses.retain(|(status, _)| choices.statuses.iter().all(|(chosen, _)| chosen != status));
    money.statuses.extend_from_slice(&choices.statuses);
    if let Some(filter) = &choices.count_only {
        table.counted = parse_filter(filter, table).map_err(pointing_at(filter))?;
        table.recipe.money.counted = None;
    }
    if let Some(filter) = &choices.sales {
        table.sales = parse_filter(filter, table).map_err(pointing_at(filter))?;
        table.recipe.money.sales = None;
    }
    Ok(())
}

/// The stored columns that the amount is, or is computed from.
pub fn amount_inputs(table: &Table) -> Vec<ColumnId> {
    match table.roles.amount.and_then(|amount| table.column(amount).ok()) {
        Some(Column { origin: Origin::Computed(formula), .. }) => formula.columns(),
        amount => amount.map(|column| column.id).into_iter().collect(),
    }
}
