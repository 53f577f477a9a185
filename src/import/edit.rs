//! Changes to tables that need no new import.

use super::guess::{Evidence, Spellings};
use super::incoming::Incoming;
use super::load::Interner;
use super::question::quoted;
use super::{Choices, cell, lookups, spend};
use crate::model::text::{parse_filter, point_at};
use crate::model::{
    Column, ColumnId, Decimal, Dictionary, Error, Filter, Origin, Progress, Result, Table, TableId, Value,
    ValueType,
};
use crate::table::{BLANK, Cells, Draft};

pub use super::shape::add_computed;

fn column_mut(draft: &mut Draft, id: ColumnId) -> Result<&mut Column> {
    draft.manifest.column(id)?;
    let mut columns = draft.manifest.tables.iter_mut().flat_map(|table| &mut table.columns);
    columns.find(|column| column.id == id).ok_or(Error::Outdated)
}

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

/// Why a column must stay as it is, if it must.
fn duty(draft: &Draft, table: &Table, id: ColumnId) -> Option<String> {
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

pub(super) fn why_type_is_fixed(draft: &Draft, id: ColumnId) -> Result<Option<String>> {
    let (table, column) = draft.manifest.column(id)?;
    Ok(match column.origin {
        Origin::Stored if table.roles.amount == Some(id) => {
            Some(format!("it is the amount of {}", table.name))
        }
        Origin::Stored => duty(draft, table, id),
        _ => Some("its type comes from other columns".to_owned()),
    })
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

/// Reads a stored column's cells again as another type. A number keeps the decimals that it needs.
pub(super) fn convert(draft: &mut Draft, table: TableId, id: ColumnId, mut to: ValueType) -> Result<()> {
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
    let unclear = |question: super::Question| {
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
