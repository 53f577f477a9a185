//! Leaves cancelled, failed, test and fully refunded rows out of a table's figures, so that each refund lowers
//! spend once.

use std::sync::Arc;

use foldhash::HashSet;

use crate::bits::{Bucket, Place};
use crate::import::load::incoming::cell_of;
use crate::import::names;
use crate::import::names::{Export, Undoing};
use crate::model::text::{parse_filter, quote_name, quote_text};
use crate::model::{Column, ColumnId, Origin, Result, Table, TableId, TableKind, ValueType, same_name};
use crate::table::{BLANK, Cells, Draft, Snapshot};

/// A column with more values than this is no status.
const MOST_STATUSES: u32 = 40;

/// Cells that say that their rows brought no money.
struct Sign {
    column: ColumnId,
    undoing: Undoing,
    /// `None` for any that is filled.
    cells: Option<Vec<i64>>,
    test: RowsOut,
}

/// A test in crowd text: its start, the values that it lists if any, and what it spares.
#[derive(Default)]
struct RowsOut {
    start: String,
    values: Vec<String>,
    spared: String,
}

/// A row that is undone, or negative.
struct Entry {
    /// Its bucket and its place there.
    user: (Bucket, Place),
    order: i64,
    amount: i64,
    undoing: Option<Undoing>,
    has_refunded_sum: bool,
    /// It is of its order's first day, and has the sign that it was written with.
    is_sale: bool,
}

fn name_in_files<'a>(table: &'a Table, column: &'a Column) -> &'a str {
    table.recipe.name_of(column.id).unwrap_or(&column.name)
}

/// A looked-up status is the row's only where it is its order's, and not its product's or its customer's.
fn own_or_the_orders(table: &Table) -> impl Iterator<Item = &Column> {
    table.columns.iter().filter(|column| match column.origin {
        Origin::Stored => table.kind == TableKind::Activity,
        Origin::LookedUp { key, .. } => table.roles.order == Some(key),
        _ => false,
    })
}

/// The likeliest first.
pub fn status_columns<'a>(snapshot: &Arc<Snapshot>, table: &'a Table) -> Vec<&'a Column> {
    let rank = |column: &Column| {
        let source = match column.origin {
            Origin::LookedUp { column, .. } => &snapshot.manifest.column(column).ok()?.1.name,
            _ => name_in_files(table, column),
        };
        let is_short = (1..=MOST_STATUSES).contains(&snapshot.spellings(column.id).ok()?.len);
        names::status_rank(source).filter(|_| column.value_type == ValueType::TEXT && is_short)
    };
    let mut columns = Vec::from_iter(own_or_the_orders(table).filter(|column| rank(column).is_some()));
    columns.sort_by_key(|column| rank(column));
    columns
}

pub fn undoing(table: &Table, column: &Column, status: &str) -> Option<Undoing> {
    let is_unpaid = || Export::of_table(table).is_some_and(|export| export.is_unpaid(status));
    let name = name_in_files(table, column);
    let read = names::undoing(status, name)
        .or_else(|| (names::is_of_payment(name) && is_unpaid()).then_some(Undoing::Failed));
    match table.recipe.money.statuses.iter().find(|(said, _)| same_name(said, status)) {
        Some((_, counts)) => read.or(Some(Undoing::Failed)).filter(|_| !counts),
        None => read,
    }
}

/// Works out the rows that count in each table that the import has touched, unless the analyst has chosen them.
pub fn settle(draft: &mut Draft) -> Result<()> {
    let snapshot = draft.snapshot();
    let is_open = |table: &&Table| {
        let is_as_it_was = |table: &Table| draft.base.manifest.table(table.id).is_ok_and(|old| old == table);
        let mut lookups = snapshot.manifest.tables_of(TableKind::Lookup);
        let is_unchanged = is_as_it_was(table) && lookups.all(is_as_it_was);
        let holds_orders = table.roles.amount.or(table.roles.order).is_some();
        table.recipe.money.counted.as_ref() == Some(&table.counted) && holds_orders && !is_unchanged
    };
    for id in Vec::<TableId>::from_iter(snapshot.manifest.tables.iter().filter(is_open).map(|table| table.id))
    {
        let table = snapshot.manifest.table(id)?;
        let left_out = left_out(&snapshot, table)?;
        let text = if left_out.is_empty() {
            "TRUE".to_owned()
        } else {
            format!("NOT ({})", left_out.join(") AND NOT ("))
        };
        let (counted, table) = (parse_filter(&text, table)?, draft.manifest.table_mut(id)?);
        (table.recipe.money.counted, table.counted) = (Some(counted.clone()), counted);
    }
    Ok(())
}

fn signs(snapshot: &Arc<Snapshot>, table: &Table) -> Result<Vec<Sign>> {
    let (statuses, mut signs) = (status_columns(snapshot, table), Vec::new());
    for column in own_or_the_orders(table) {
        let (name, mark) = (quote_name(&column.name), names::undoing_mark(name_in_files(table, column)));
        let is_success = names::is_success_mark(name_in_files(table, column));
        let of_text = |text: &str| match statuses.contains(&column) {
            true => undoing(table, column, text),
            false if is_success => names::is_no(text).then_some(Undoing::Failed),
            false => mark.filter(|_| names::is_yes(text)),
        };
        if !statuses.contains(&column) && mark.is_none() && !is_success {
            continue;
        }
        let span = snapshot.written_column(column.id)?.cells.span();
        let mut add = |undoing, cells, start, values| {
            signs.push(Sign {
                column: column.id,
                undoing,
                cells,
                test: RowsOut { start, values, spared: String::new() },
            })
        };
        match (column.value_type, mark) {
            (ValueType::Date, Some(mark)) if span.is_some() => {
                add(mark, None, format!("{name} IS NOT NULL"), Vec::new())
            }
            (ValueType::COUNT, Some(mark)) if matches!(span, Some((0.., 1))) => {
                add(mark, Some(vec![1]), format!("{name} = 1"), Vec::new())
            }
            (ValueType::COUNT, None) if span == Some((0, 1)) => {
                add(Undoing::Failed, Some(vec![0]), format!("{name} = 0"), Vec::new())
            }
            (ValueType::TEXT, _) if snapshot.spellings(column.id)?.len <= MOST_STATUSES => {
                let texts = snapshot.texts(snapshot.spellings(column.id)?)?;
                for undoing in [Undoing::Failed, Undoing::Cancelled, Undoing::Refunded] {
                    let found = texts.iter().zip(0..).filter(|(text, _)| of_text(text) == Some(undoing));
                    let (mut values, places): (Vec<&str>, Vec<i64>) = found.unzip();
                    values.sort_by_key(|value| value.to_lowercase());
                    values.dedup_by(|a, b| same_name(a, b));
                    if !values.is_empty() {
                        add(
                            undoing,
                            Some(places),
                            name.clone(),
                            values.into_iter().map(quote_text).collect(),
                        );
                    }
                }
            }
            _ => {}
        }
    }
    Ok(signs)
}

/// Tests that the rows which do not count pass, with no more in them than the table's rows call for.
fn left_out(snapshot: &Arc<Snapshot>, table: &Table) -> Result<Vec<String>> {
    let signs = signs(snapshot, table)?;
    let refunded = table
        .recipe
        .money
        .refunded
        .filter(|_| table.recipe.money.spend.is_some() && table.has_guessed_amount());
    let Some(amount) = table.roles.amount.filter(|_| !signs.is_empty() || refunded.is_some()) else {
        return Ok(joined(signs.into_iter().map(|sign| sign.test)));
    };
    let entries = entries(snapshot, table, amount, refunded, &signs)?;
    let name = |id| table.column(id).map(|column| quote_name(&column.name));
    let (amount, refunded) = (name(amount)?, refunded.map(name).transpose()?);
    let (refunds, mut tests) = (own_rows_of_refunds(&entries), Vec::new());
    for sign in signs {
        let own = || entries.iter().filter(|entry| entry.undoing == Some(sign.undoing));
        let mut test = sign.test;
        if sign.undoing != Undoing::Failed {
            if are_offset(own().filter(|entry| entry.amount > 0), &refunds) {
                continue;
            }
            let spared = refunds.iter().filter(|refund| refund.undoing == Some(sign.undoing)).count();
            let are_mostly_lines = own().filter(|entry| entry.amount < 0).count() > spared * 2;
            test.spared += &match spared {
                0 => String::new(),
                _ if are_mostly_lines => " AND NOT is_return()".to_owned(),
                _ => format!(" AND NOT ({amount} < 0)"),
            };
        }
        let is_partial =
            |entry: &Entry| sign.undoing == Undoing::Refunded && entry.has_refunded_sum && entry.amount > 0;
        if let Some(refunded) = refunded.as_ref().filter(|_| own().any(is_partial)) {
            test.spared += &format!(" AND NOT ({refunded} <> 0 AND {amount} > 0)");
        }
        tests.push(test);
    }
    let is_refunded_in_full =
        |entry: &Entry| entry.has_refunded_sum && entry.amount == 0 && entry.undoing.is_none();
    let in_full = refunded.filter(|_| entries.iter().any(is_refunded_in_full));
    tests.extend(in_full.map(|refunded| RowsOut {
        start: format!("{refunded} <> 0 AND {amount} = 0"),
        ..RowsOut::default()
    }));
    Ok(joined(tests.into_iter()))
}

/// Makes one of the plain lists of each column.
fn joined(tests: impl Iterator<Item = RowsOut>) -> Vec<String> {
    let mut all: Vec<RowsOut> = Vec::new();
    for test in tests {
        match all.iter_mut().find(|other| (&other.start, &other.spared) == (&test.start, &test.spared)) {
            Some(other) => other.values.extend(test.values),
            None => all.push(test),
        }
    }
    let text = |RowsOut { start, values, spared }| match values.is_empty() {
        true => format!("{start}{spared}"),
        false => format!("{start} IN ({}){spared}", values.join(", ")),
    };
    all.into_iter().map(text).collect()
}

/// The negative rows, but for the discounts within orders that are undone as a whole.
fn own_rows_of_refunds(entries: &[Entry]) -> Vec<&Entry> {
    let undone =
        entries.iter().filter(|entry| entry.undoing.is_some() && entry.amount > 0 && entry.order != BLANK);
    let undone = HashSet::from_iter(undone.map(|entry| (entry.user, entry.order)));
    let is_a_line = |entry: &Entry| {
        entry.is_sale && entry.undoing.is_some() && undone.contains(&(entry.user, entry.order))
    };
    entries
        .iter()
        .filter(|entry| entry.amount < 0 && entry.undoing != Some(Undoing::Failed) && !is_a_line(entry))
        .collect()
}

/// Whether most of these sales have a refund's own row to take them back.
fn are_offset<'a>(sales: impl Iterator<Item = &'a Entry>, refunds: &[&Entry]) -> bool {
    let by_order = HashSet::from_iter(
        refunds.iter().filter(|refund| refund.order != BLANK).map(|refund| (refund.user, refund.order)),
    );
    let by_amount = HashSet::from_iter(refunds.iter().map(|refund| (refund.user, -refund.amount)));
    let is_offset = |sale: &Entry| {
        by_order.contains(&(sale.user, sale.order)) || by_amount.contains(&(sale.user, sale.amount))
    };
    let (all, offset) =
        sales.fold((0, 0), |(all, offset), sale| (all + 1, offset + usize::from(is_offset(sale))));
    offset > 0 && offset * 2 >= all
}

fn entries(
    snapshot: &Arc<Snapshot>,
    table: &Table,
    amount: ColumnId,
    refunded: Option<ColumnId>,
    signs: &[Sign],
) -> Result<Vec<Entry>> {
    let load =
        |id: Option<ColumnId>| id.map(|id| snapshot.written_column(id).map(|data| data.cells)).transpose();
    let (users, amounts) = (snapshot.row_users(table)?, snapshot.written_column(amount)?.cells);
    let (orders, refunded, paid) =
        (load(table.roles.order)?, load(refunded)?, load(table.recipe.money.paid)?);
    let (dates, marks) = (load(table.roles.date)?, signs.iter().map(|sign| load(Some(sign.column))));
    let marks = marks.collect::<Result<Vec<_>>>()?;
    let mut entries = Vec::new();
    for bucket in Bucket::all(snapshot.buckets()).chain([Bucket::NO_UID]) {
        let (users, amounts) = (users.bucket(bucket).places(), amounts.bucket(bucket));
        let [orders, refunded, paid, dates] = [&orders, &refunded, &paid, &dates]
            .map(|column| column.as_ref().map(|cells| cells.bucket(bucket)));
        let marks: Vec<&Cells> = marks.iter().flatten().map(|cells| cells.bucket(bucket)).collect();
        let mut first_days = foldhash::HashMap::default();
        for (row, user) in users.iter().enumerate() {
            let is_shown = |(sign, cells): &(&Sign, &&Cells)| {
                cells
                    .value(row)
                    .is_some_and(|cell| sign.cells.as_ref().is_none_or(|shown| shown.contains(&cell)))
            };
            let undoing = signs.iter().zip(&marks).find(is_shown).map(|(sign, _)| sign.undoing);
            let (amount, has_refunded_sum) =
                (amounts.value(row).unwrap_or(0), ![0, BLANK].contains(&cell_of(refunded, row)));
            if undoing.is_none() && amount >= 0 && !has_refunded_sum {
                continue;
            }
            let (order, day) = (cell_of(orders, row), cell_of(dates, row));
            let has_changed_sign = amount < 0 && paid.is_some() && cell_of(paid, row).max(-1) >= 0;
            let is_sale = !has_changed_sign && *first_days.entry((*user, order)).or_insert(day) == day;
            entries.push(Entry { user: (bucket, *user), order, amount, undoing, has_refunded_sum, is_sale });
        }
    }
    Ok(entries)
}
