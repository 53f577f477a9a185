//! Spend is what was paid, less what was refunded. Works out the formula for that, and the rows that are sales.

use crate::import::load::incoming::Incoming;
use crate::import::names;
use crate::import::names::{Event, Export};
use crate::import::shape::{add_computed, derived, lookups};
use crate::import::terms::Spend;
use crate::model::text::{parse_filter, print_filter, quote_name, quote_text};
use crate::model::{Column, ColumnId, Filter, Origin, Result, Table, TableId, ValueType, same_name};
use crate::table::Draft;
use crate::words;

/// A column with more values than this says no kinds of row.
const MOST_KINDS: u32 = 300;

/// Each as crowd text.
#[derive(Default)]
struct Kinds {
    sales: Option<String>,
    refunds: Option<String>,
    /// Some rows are neither.
    has_others: bool,
}

/// A formula on the way from what was paid to spend.
struct Step {
    formula: String,
    /// What it adds to the sentence, and its name in the reckoning.
    words: String,
    label: &'static str,
}

/// The rows are settled, and the table's amount is still what was paid.
pub fn settle(draft: &mut Draft, id: TableId, incoming: &Incoming) -> Result<Option<Spend>> {
    let table = draft.manifest.table(id)?;
    let mut kinds = kinds(draft, table)?;
    if table.recipe.money.sales.as_ref() == Some(&table.sales) {
        let sales = kinds.sales.as_ref().map_or(Ok(Filter::TRUE), |sales| parse_filter(sales, table))?;
        let table = draft.manifest.table_mut(id)?;
        (table.recipe.money.sales, table.sales) = (Some(sales.clone()), sales);
    } else {
        kinds.has_others = !table.sales.is_true();
        kinds.sales = kinds.has_others.then(|| print_filter(&table.sales, table));
    }
    let table = draft.manifest.table(id)?;
    let money = &table.recipe.money;
    let Some(paid) = money.paid.filter(|paid| table.roles.amount == Some(*paid)) else { return Ok(None) };
    let paid = table.column(paid)?.clone();
    let steps = steps(draft, table, &paid, &kinds, incoming)?;
    let earlier = money.spend.as_ref().and_then(|(spend, _)| table.column(*spend).ok());
    if steps.is_empty() && earlier.is_none() {
        return Ok(None);
    }
    let name =
        earlier.map_or_else(|| lookups::free_name(table, "spend".to_owned()), |spend| spend.name.clone());
    let formula = steps.last().map_or(quote_name(&paid.name), |step| step.formula.clone());
    let spend = add_computed(&mut draft.manifest, id, &format!("{} = {formula}", quote_name(&name)))?;
    let table = draft.manifest.table_mut(id)?;
    if let Origin::Computed(formula) = table.column(spend)?.origin.clone() {
        (table.roles.amount, table.recipe.money.spend) = (Some(spend), Some((spend, formula)));
    }

    let total = |formula: &str| derived::total(draft, id, formula, &incoming.all());
    let mut so_far = total(&quote_name(&paid.name))?;
    let mut reckoning = vec![(format!("{} as written", paid.name), so_far)];
    for step in &steps {
        let before = std::mem::replace(&mut so_far, total(&step.formula)?);
        reckoning.extend(so_far.checked_add(-before).map(|change| (step.label.to_owned(), change)));
    }
    let clauses = String::from_iter(steps.iter().map(|step| step.words.as_str()));
    Ok(Some(Spend { words: format!("{name} is {}{clauses}.", paid.name), steps: reckoning }))
}

fn steps(
    draft: &Draft,
    table: &Table,
    paid: &Column,
    kinds: &Kinds,
    incoming: &Incoming,
) -> Result<Vec<Step>> {
    let inputs = match &paid.origin {
        Origin::Computed(formula) => formula.columns(),
        _ => Vec::new(),
    };
    // A formula that tells the rows apart itself is the analyst's whole answer.
    if inputs.iter().any(|input| table.column(*input).is_ok_and(|column| column.value_type.is_text())) {
        return Ok(Vec::new());
    }
    let in_words =
        |filter: &str| parse_filter(filter, table).map(|filter| words::filter_label(&filter, table));
    let refunded =
        table.recipe.money.refunded.filter(|id| !inputs.contains(id)).and_then(|id| table.column(id).ok());
    let (amount, mut steps) = (quote_name(&paid.name), Vec::new());
    let sales = kinds.sales.as_ref().filter(|_| kinds.has_others);
    let of_sales = |formula: &str| {
        sales.map_or(formula.to_owned(), |sales| format!("CASE WHEN {sales} THEN {formula} END"))
    };
    if let Some(sales) = sales {
        let or_refunds = kinds.refunds.iter().map(|refunds| format!(" OR {refunds}"));
        let formula = format!("CASE WHEN {sales}{} THEN {amount} END", String::from_iter(or_refunds));
        steps.push(Step {
            formula,
            words: format!(" where {}", in_words(sales)?),
            label: "rows that are no sales",
        });
    }
    match (&kinds.refunds, refunded) {
        // A refund's own row lowers spend, so the same sum beside its sale does not.
        (Some(refunds), _) => {
            let sums = refunded.into_iter().chain([paid]).map(|column| quote_name(&column.name));
            let signed = sums.map(|sum| {
                format!(
                    "WHEN ({refunds}) AND {sum} > 0 THEN -{sum} WHEN ({refunds}) AND {sum} < 0 THEN {sum} "
                )
            });
            let rest = sales.map_or(format!("ELSE {amount}"), |sales| format!("WHEN {sales} THEN {amount}"));
            let formula = format!("CASE {}{rest} END", String::from_iter(signed));
            steps.push(Step {
                formula,
                words: format!(", less the rows where {}", in_words(refunds)?),
                label: "refunds",
            });
        }
        (None, Some(refunded)) => {
            let name = quote_name(&refunded.name);
            let formula = match has_negatives(table, refunded.id, incoming) {
                true => format!("{amount} - CASE WHEN {name} < 0 THEN -{name} ELSE {name} END"),
                false => format!("{amount} - {name}"),
            };
            steps.push(Step {
                formula: of_sales(&formula),
                words: format!(", less {}", refunded.name),
                label: "refunds",
            });
        }
        (None, None) => {}
    }
    let occurs = |column: &str, value: &str| {
        let texts =
            table.column_named(column).and_then(|column| draft.snapshot().texts(&column.spellings).ok());
        texts.is_some_and(|texts| texts.iter().any(|text| same_name(text, value)))
    };
    let in_cents = || names::is_in_cents(table.recipe.name_of(paid.id)?).then(|| "0.01".to_owned());
    let factor = Export::of_table(table).and_then(|export| export.factor(occurs)).or_else(in_cents);
    if let Some(factor) = factor.filter(|_| paid.origin == Origin::Stored) {
        let formula = format!("({}) * {factor}", steps.last().map_or(&amount, |step| &step.formula));
        steps.push(Step {
            formula,
            words: ", turned from cents or the like into whole units".to_owned(),
            label: "into whole units",
        });
    }
    Ok(steps)
}

fn has_negatives(table: &Table, column: ColumnId, incoming: &Incoming) -> bool {
    let stored = table
        .runs
        .iter()
        .flat_map(|run| &run.segments)
        .filter_map(|segment| Some(segment.block(column)?.min));
    let coming = incoming.batches.iter().filter_map(|batch| Some(batch.rows.column(column)?.span()?.0));
    stored.chain(coming).any(|least| least < 0)
}

/// As a known export has them, or else as the values of a column say.
fn kinds(draft: &Draft, table: &Table) -> Result<Kinds> {
    if let Some(export) = Export::of_table(table).filter(|export| !export.sales.is_empty()) {
        let fitting = |texts: &[String]| texts.iter().find(|text| parse_filter(text, table).is_ok()).cloned();
        let sales = fitting(&export.sales);
        return Ok(Kinds { has_others: sales.is_some(), sales, refunds: fitting(&export.refunds) });
    }
    let name = |column: &Column| table.recipe.name_of(column.id).unwrap_or_default();
    let could_tell = |column: &&Column| {
        column.value_type == ValueType::TEXT
            && (1..=MOST_KINDS).contains(&column.spellings.len)
            && names::status_rank(name(column)).is_none()
            && table.roles.tag_and_value.is_none()
    };
    let mut columns = Vec::from_iter(table.columns.iter().filter(could_tell));
    columns.sort_by_key(|column| !names::is_event_type(name(column)));
    for column in columns {
        let texts = draft.snapshot().texts(&column.spellings)?;
        if let Some(kinds) = kinds_by(column, name(column), texts.iter()) {
            return Ok(kinds);
        }
    }
    Ok(Kinds::default())
}

fn kinds_by<'a>(column: &Column, name: &str, texts: impl Iterator<Item = &'a str>) -> Option<Kinds> {
    let mut values: Vec<(&str, Option<Event>)> = texts.map(|text| (text, names::event(text))).collect();
    values.sort_by_key(|(text, _)| text.to_lowercase());
    values.dedup_by(|a, b| same_name(a.0, b.0));
    let is_in = |event: Event| {
        let own = Vec::from_iter(
            values.iter().filter(|value| value.1 == Some(event)).map(|value| quote_text(value.0)),
        );
        (!own.is_empty()).then(|| format!("{} IN ({})", quote_name(&column.name), own.join(", ")))
    };
    let [sales, refunds, others] = [Event::Sale, Event::Refund, Event::Other].map(is_in);
    let unknown = values.iter().filter(|(_, event)| event.is_none()).count();
    let is_telling = match names::is_event_type(name) {
        true => names::has(name, "event action") || unknown * 2 <= values.len(),
        false => {
            unknown == 0
                && sales.is_some()
                && values.iter().all(|(text, _)| !text.contains(' '))
                && !names::has(name, "reason message")
        }
    };
    let (sales, has_others) = match (sales, others, &refunds) {
        (Some(sales), Some(_), _) => (sales, true),
        (None, Some(others), _) if unknown == 0 => (
            format!(
                "NOT ({others}{})",
                String::from_iter(refunds.iter().map(|refunds| format!(" OR {refunds}")))
            ),
            true,
        ),
        (_, _, Some(refunds)) => (format!("NOT ({refunds})"), false),
        _ => return None,
    };
    is_telling.then_some(Kinds { sales: Some(sales), refunds, has_others })
}
