//! Removes a column or changes its type, where nothing rests on it.

use super::lookups;
use crate::import::cell;
use crate::import::guess::{Evidence, Spellings};
use crate::import::load::Interner;
use crate::import::terms::{Choices, Question, quoted};
use crate::model::{
    Column, ColumnId, Decimal, Dictionary, Error, Origin, Progress, Result, Table, TableId, Value, ValueType,
};
use crate::table::{BLANK, Cells, Draft};

pub fn column_mut(draft: &mut Draft, id: ColumnId) -> Result<&mut Column> {
    draft.manifest.column(id)?;
    let mut columns = draft.manifest.tables.iter_mut().flat_map(|table| &mut table.columns);
    columns.find(|column| column.id == id).ok_or(Error::Outdated)
}

/// Why a column must stay as it is, if it must.
pub fn duty(draft: &Draft, table: &Table, id: ColumnId) -> Option<String> {
    let roles = &table.roles;
    let held = [(roles.date, "date"), (roles.order, "order id"), (roles.key, "key")];
    let role = held
        .into_iter()
        .find(|(column, _)| *column == Some(id))
        .map(|(_, role)| format!("it is the {role} of {}", table.name));
    let is_counted = |other: &Table| [other.counted.columns(), other.sales.columns()].concat().contains(&id);
    let needs = |other: &Table| {
        let copies = [other.recipe.uid_from, other.recipe.date_from]
            .into_iter()
            .flatten()
            .any(|role| [role.key, role.column].contains(&id));
        let computed = other.columns.iter().find(
            |column| matches!(&column.origin, Origin::Computed(formula) if formula.columns().contains(&id)),
        );
        let mut looked_up = other
            .columns
            .iter()
            .filter(|column| matches!(column.origin, Origin::LookedUp { column, .. } if column == id));
        copies
            .then(|| format!("{} takes its uid or date through it", other.name))
            .or(computed.map(|column| format!("{} is computed from it", column.name)))
            .or(is_counted(other)
                .then(|| format!("the rows that count, or are sales, in {} go by it", other.name)))
            .or_else(|| looked_up.find_map(|column| duty(draft, other, column.id)))
    };
    role.or_else(|| draft.manifest.tables.iter().find_map(needs))
}

/// Later files' columns of that name are left out too.
pub fn remove_column(draft: &mut Draft, id: ColumnId) -> Result<()> {
    let (table, column) = draft.manifest.column(id)?;
    let through = table
        .columns
        .iter()
        .filter(|column| matches!(column.origin, Origin::LookedUp { key, .. } if key == id));
    let from_lookup = matches!(column.origin, Origin::LookedUp { .. })
        .then(|| "it comes from a lookup table; hide it instead".to_owned());
    if let Some(reason) =
        from_lookup.or_else(|| through.chain([column]).find_map(|column| duty(draft, table, column.id)))
    {
        return Err(Error::invalid(format!("{} cannot be removed: {reason}", column.name)));
    }
    let table = draft.manifest.table_mut(table.id)?;
    table.recipe.left_out.extend(table.recipe.name_of(id).map(str::to_owned));
    table.recipe.columns.retain(|(_, column)| *column != id);
    table.columns.retain(|column| column.id != id);
    table.roles.tag_and_value =
        table.roles.tag_and_value.filter(|(tag, value)| ![*tag, *value].contains(&id));
    lookups::attach(&mut draft.manifest);
    Ok(())
}

pub fn why_type_is_fixed(draft: &Draft, id: ColumnId) -> Result<Option<String>> {
    let (table, column) = draft.manifest.column(id)?;
    Ok(match column.origin {
        Origin::Stored if table.roles.amount == Some(id) => {
            Some(format!("it is the amount of {}", table.name))
        }
        Origin::Stored => duty(draft, table, id),
        _ => Some("its type comes from other columns".to_owned()),
    })
}

/// Reads a stored column's cells again as another type. A number keeps the decimals that it needs.
pub fn convert(draft: &mut Draft, table: TableId, id: ColumnId, mut to: ValueType) -> Result<()> {
    let column = draft.manifest.table(table)?.column(id)?.clone();
    let from = column.value_type;
    if from == to || (from.is_number() && to.is_number()) {
        return Ok(());
    }
    let mut segments = draft.manifest.table(table)?.runs.iter().flat_map(|run| &run.segments);
    if (from.is_text() && to.is_text() && to != ValueType::Tags)
        || segments.all(|segment| segment.block(id).is_none())
    {
        return column_mut(draft, id).map(|column| column.value_type = to);
    }
    let mut batches = draft.take_rows(table, None)?;
    let mut old: Vec<i64> = batches
        .iter()
        .filter_map(|rows| rows.column(id))
        .flat_map(Cells::to_values)
        .filter(|cell| *cell != BLANK)
        .collect();
    old.sort_unstable();
    old.dedup();
    let values = draft.snapshot().values(
        from,
        &column.spellings,
        &Vec::from_iter(old.iter().map(|cell| Some(i128::from(*cell)))),
    )?;
    let written =
        |value: Value| value.as_number().map_or(value, |number| Value::Number(number.trimmed(0))).to_string();
    let texts: Vec<String> = values.into_iter().flatten().map(written).collect();

    let mut spellings = Dictionary::default();
    let new = if to.is_text() {
        let mut interner = Interner::default();
        let cell = |text: &String| match if to == ValueType::Tags { cell::tags(text) } else { text.into() } {
            text if text.is_empty() => BLANK,
            text => interner.intern(&text).into(),
        };
        let new = texts.iter().map(cell).collect();
        interner.settle(draft, &mut spellings, None)?;
        new
    } else {
        parse_all(draft.manifest.table(table)?, &column.name, &texts, &mut to)?
    };
    for (_, cells) in
        batches.iter_mut().flat_map(|rows| &mut rows.columns).filter(|(column, _)| *column == id)
    {
        *cells = cells.map(|cell| old.binary_search(&cell).map_or(BLANK, |at| new[at]));
    }
    *column_mut(draft, id)? = Column { value_type: to, spellings, ..column };
    draft.add_rows(table, batches, &Progress::default())
}

/// The cells of texts as numbers or dates. A number's type gets its decimals.
fn parse_all(table: &Table, name: &str, texts: &[String], to: &mut ValueType) -> Result<Vec<i64>> {
    let mut cells = Evidence::default();
    texts.iter().for_each(|text| cells.see(text));
    let spellings = Spellings {
        choices: &Choices::default(),
        recipe: &table.recipe,
        numbers: Vec::new(),
        dates: Vec::new(),
        delimiter: table.recipe.decimal_mark_with.or(Some(',')),
    };
    let unclear = |question: Question| {
        Error::invalid(format!("{} Import the file again with this type, and say which.", question.text))
    };
    let (mark, order) = match *to {
        ValueType::Date => (None, Some(spellings.order(name, &cells).map_err(unclear)?)),
        _ => (Some(spellings.mark(name, &cells).map_err(unclear)?), None),
    };
    if mark.is_some() && !cells.by_percent.contains(&0) {
        return Err(Error::invalid(format!(
            "{name} holds both percentages and plain numbers. Import the file again with this type, and say how to read them."
        )));
    }
    let misfit = |text: &str| {
        Error::invalid(format!(
            "{name} holds {}, which is not a {}",
            quoted(text),
            if mark.is_some() { "number" } else { "date" }
        ))
    };
    let parse = |text: &String| {
        let number = mark.and_then(|mark| cell::number(text, mark)).map(|number| number.value);
        let parsed =
            number.or(order.and_then(|order| cell::date(text, order)).map(|moment| moment.day.0.into()));
        if parsed.is_none() && !cell::is_null(text) { Err(misfit(text)) } else { Ok(parsed) }
    };
    let parsed: Vec<Option<Decimal>> = texts.iter().map(parse).collect::<Result<_>>()?;
    if to.is_number() {
        *to = ValueType::Number {
            scale: parsed.iter().flatten().map(|number| number.scale()).max().unwrap_or(0),
        };
    }
    let units = |number: Decimal| i64::try_from(number.rounded(to.scale())?.units()).ok();
    parsed
        .into_iter()
        .zip(texts)
        .map(|(number, text)| number.map_or(Some(BLANK), units).ok_or_else(|| misfit(text)))
        .collect()
}
