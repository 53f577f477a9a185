//! Amounts in several currencies are converted or left blank, and never added as they are.

use crate::import::load::incoming::{Incoming, cell_of};
use crate::import::load::widen_column;
use crate::import::names;
use crate::import::names::Export;
use crate::import::shape::{amount_inputs, lookups};
use crate::import::terms::{Choices, Question, Step, Summary, flag, refuse};
use crate::model::limits::MAX_SCALE;
use crate::model::{Column, ColumnId, Decimal, Error, Manifest, Origin, Table, TableId};
use crate::table::{BLANK, Cells};
use crate::words;

/// Settles the rate of each currency that the rows have. `None` is no rate.
fn rates(table: &mut Table, currencies: &[String], choices: &Choices) -> Step<Vec<Option<Decimal>>> {
    let has_rows = table.rows() > 0;
    let recipe = &mut table.recipe;
    let chosen = choices.currency.iter().map(|currency| (currency.clone(), Decimal::from(1)));
    for (currency, rate) in chosen.chain(choices.answers.rates.iter().cloned()) {
        let currency = currency.to_uppercase();
        if let Some((base, _)) = recipe.answers.rates.iter().find(|(_, rate)| has_rows && *rate == 1.into()) {
            let is_chosen = choices.currency.as_ref().is_some_and(|chosen| chosen.to_uppercase() == currency);
            if if *base == currency { rate != 1.into() } else { is_chosen } {
                let name = &table.name;
                return refuse(format!(
                    "the amounts of {name} are in {base}; to change that, replace the table"
                ));
            }
            if *base == currency {
                continue;
            }
        }
        recipe.answers.rates.retain(|(other, _)| *other != currency);
        recipe.answers.rates.push((currency, rate));
    }
    recipe.only_rated |= choices.currency.is_some() && choices.answers.rates.is_empty();
    let mut unrated: Vec<&String> = currencies
        .iter()
        .filter(|currency| recipe.answers.rates.iter().all(|(rated, _)| rated != *currency))
        .collect();
    unrated.sort();
    unrated.dedup();
    let base = recipe.answers.rates.iter().find(|(_, rate)| *rate == 1.into()).map(|(base, _)| base.clone());
    match (&base, &unrated[..]) {
        (None, [only]) => recipe.answers.rates.push(((*only).clone(), 1.into())),
        (_, []) => {}
        (Some(base), _) if recipe.only_rated && (has_rows || currencies.contains(base)) => {}
        _ => {
            let all: Vec<String> = base.iter().chain(unrated).cloned().collect();
            let text = format!(
                "The amounts are in {}, which cannot be added up as they are.",
                words::listed(&all, "and")
            );
            let mut question = Question { currencies: all.clone(), ..Question::new(text) };
            for currency in all.into_iter().take(if base.is_some() && has_rows { 1 } else { usize::MAX }) {
                let (label, flag) =
                    (format!("Count only amounts in {currency}"), flag("currency", &currency));
                question = question.answer(label, flag, move |choices| {
                    (choices.currency, choices.answers.rates) = (Some(currency.clone()), Vec::new())
                });
            }
            return Err(question.into());
        }
    }
    Ok(currencies
        .iter()
        .map(|currency| {
            recipe.answers.rates.iter().find(|(rated, _)| rated == currency).map(|(_, rate)| *rate)
        })
        .collect())
}

pub fn convert(
    manifest: &mut Manifest,
    id: TableId,
    incoming: &mut Incoming,
    choices: &Choices,
    summary: &mut Summary,
) -> Step<()> {
    let table = manifest.table_mut(id)?;
    let inputs = amount_inputs(table);
    let in_files = |id: ColumnId| table.recipe.name_of(id).unwrap_or_default();
    let amount = inputs.last().map_or("", |input| in_files(*input));
    let is_one_currency = Export::of_table(table).is_some_and(|export| export.is_one_currency);
    let is_currency = |column: &&Column| {
        !is_one_currency
            && names::is_currency_of(table.recipe.name_of(column.id).unwrap_or(&column.name), amount)
            || (table.recipe.name_of(column.id).is_none() && names::is_currency(&column.name))
    };
    let found = table
        .columns
        .iter()
        .filter(is_currency)
        .find_map(|column| Some((column.id, incoming.texts_of(column.id)?)));
    let Some((column, texts)) = found.filter(|_| !inputs.is_empty()) else { return Ok(()) };
    let currencies: Vec<String> = (0..texts.len()).map(|number| texts.get(number).to_uppercase()).collect();
    let rates = rates(table, &currencies, choices)?;
    if rates.iter().all(|rate| *rate == Some(1.into())) {
        return Ok(());
    }

    summary.mended = Some("converts amounts from other currencies");
    let numbers = table
        .columns
        .iter()
        .filter(|column| column.origin == Origin::Stored && column.value_type.is_number());
    let mut money: Vec<Column> = numbers
        .clone()
        .filter(|column| names::is_money(&column.name) && !column.name.ends_with(AS_WRITTEN))
        .cloned()
        .collect();
    if !money.iter().any(|column| inputs.contains(&column.id)) {
        money.extend(numbers.filter(|column| inputs.last() == Some(&column.id)).cloned());
    }
    let decimals = rates.iter().flatten().map(|rate| rate.trimmed(0).scale()).max().unwrap_or(0);
    for money in money {
        if inputs.contains(&money.id) {
            keep_as_written(manifest, id, &money, incoming)?;
        }
        let old_scale = money.value_type.scale();
        let scale = widen_column(manifest.table_mut(id)?, money.id, (old_scale + decimals).min(MAX_SCALE))?;
        for batch in &mut incoming.batches {
            let (Some(cells), currencies) = (batch.rows.column(money.id), batch.rows.column(column)) else {
                continue;
            };
            let converted = (0..cells.len()).map(|row| {
                let rate = rates.get(cell_of(currencies, row) as usize).copied().unwrap_or(Some(1.into()));
                let (Some(units), Some(rate)) = (cells.value(row), rate) else { return Some(BLANK) };
                i64::try_from(
                    Decimal::new(units.into(), old_scale).checked_mul(rate)?.rounded(scale)?.units(),
                )
                .ok()
            });
            let converted: Option<Vec<i64>> = converted.collect();
            let converted = converted
                .ok_or_else(|| Error::invalid(format!("a converted {} has over 18 digits", money.name)))?;
            batch.set_column(money.id, Cells::from_values(&converted));
        }
    }
    for (currency, rate) in currencies.iter().zip(rates).filter(|(_, rate)| *rate != Some(1.into())) {
        summary.notes.push(match rate {
            Some(rate) => format!("Amounts in {currency} were converted at {rate}."),
            None => format!("Amounts in {currency} were left blank; their rows are kept."),
        });
    }
    Ok(())
}

const AS_WRITTEN: &str = "_as_written";

fn keep_as_written(
    manifest: &mut Manifest,
    id: TableId,
    money: &Column,
    incoming: &mut Incoming,
) -> Step<()> {
    let name = format!("{}{AS_WRITTEN}", money.name);
    let known = manifest
        .table(id)?
        .column_named(&name)
        .filter(|column| column.value_type.is_number())
        .map(|column| column.id);
    let copy = known.unwrap_or_else(|| manifest.new_column_id());
    let table = manifest.table_mut(id)?;
    if known.is_none() {
        table.columns.push(Column::new(
            copy,
            lookups::free_name(table, name),
            money.value_type,
            Origin::Stored,
        ));
    }
    widen_column(table, copy, money.value_type.scale())?;
    for batch in &mut incoming.batches {
        if let Some(cells) = batch.rows.column(money.id).cloned() {
            batch.set_column(copy, cells);
        }
    }
    Ok(())
}
