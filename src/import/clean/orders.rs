//! Orders of several lines: cells written on the first line only, and totals repeated on each.

use crate::import::load::incoming::{Batch, Incoming, cell_of};
use crate::import::names;
use crate::import::terms::{Choices, Need, Question, Step, Summary};
use crate::model::recipe::OrderTotal;
use crate::model::{Column, ColumnId, Decimal, Origin, Table, UserId, ValueType};
use crate::table::{BLANK, Cells, Rows};
use crate::words;

/// A batch, and a row in it.
type Place = (u32, u32);

/// Each line that is not its order's first in its file, with that first line.
fn later_lines(incoming: &Incoming, order: ColumnId) -> impl Iterator<Item = (Place, Place)> {
    let count = incoming.texts_of(order).map_or(0, |orders| orders.len());
    let batches = incoming.batches.iter().zip(0..).filter(move |_| count as u64 != incoming.rows());
    let lines = batches.flat_map(move |(batch, index)| {
        let orders = batch.rows.column(order);
        (0..batch.rows.len()).map(move |row| ((index, row as u32), cell_of(orders, row) as usize))
    });
    let (mut firsts, file) =
        (Vec::<Option<Place>>::new(), |line: Place| incoming.batches[line.0 as usize].file);
    lines.filter(move |(_, order)| *order < count).filter_map(move |(line, order)| {
        firsts.resize(firsts.len().max(order + 1), None);
        let first = firsts[order].filter(|first| file(*first) == file(line));
        firsts[order] = first.or(Some(line));
        Some((line, first?))
    })
}

/// Whether these few show that lines have their own amounts and details, whatever the rest hold.
fn stand_alone(table: &Table, incoming: &Incoming, later: &[(Place, Place)]) -> bool {
    let stored = || table.columns.iter().filter(|column| column.origin == Origin::Stored);
    let is_filled = |slot: Slot| {
        let has_cells = |batch: &Batch| slot.cells(&batch.rows).and_then(Cells::bounds).is_some();
        let read = slot.reader(incoming);
        later.iter().any(|(line, _)| read(*line) != BLANK)
            || (slot != Slot::Uid && !incoming.batches.iter().any(has_cells))
    };
    let differs = |column: &Column| {
        let read = Slot::Column(column.id).reader(incoming);
        later.iter().any(|(line, first)| read(*line) != read(*first) && ![0, BLANK].contains(&read(*line)))
    };
    let details =
        stored().filter(|column| !column.value_type.is_number()).map(|column| Slot::Column(column.id));
    [Slot::Uid, Slot::Time].into_iter().chain(details).all(is_filled)
        && stored()
            .find(|column| Some(column.id) == table.roles.amount)
            .map_or_else(|| stored().any(differs), differs)
}

/// What a line holds: its uid, the time of its date, or a column.
#[derive(Clone, Copy, PartialEq)]
enum Slot {
    Uid,
    Time,
    Column(ColumnId),
}

impl Slot {
    fn cells(self, rows: &Rows) -> Option<&Cells> {
        match self {
            Self::Uid => None,
            Self::Time => rows.times.as_ref(),
            Self::Column(id) => rows.column(id),
        }
    }

    fn reader(self, incoming: &Incoming) -> impl Fn(Place) -> i64 {
        let columns: Vec<_> =
            incoming.batches.iter().map(|batch| (&batch.rows.users, self.cells(&batch.rows))).collect();
        move |(batch, row)| match (self, columns[batch as usize]) {
            (Self::Uid, (users, _)) if users[row as usize] != UserId::NONE => users[row as usize].0.into(),
            (_, (_, cells)) => cell_of(cells, row as usize),
        }
    }

    /// Sets the later lines to their first line's value, or else to a blank.
    fn overwrite(self, incoming: &mut Incoming, later: &[(Place, Place)], from_first: bool) {
        let read = self.reader(incoming);
        let changes: Vec<_> = later
            .iter()
            .map(|(line, first)| (*line, if from_first { read(*first) } else { BLANK }))
            .collect();
        drop(read);
        for changes in changes.chunk_by(|a, b| a.0.0 == b.0.0) {
            let batch = &mut incoming.batches[changes[0].0.0 as usize];
            let mut values =
                self.cells(&batch.rows).map_or_else(|| vec![BLANK; batch.rows.len()], Cells::to_values);
            changes.iter().for_each(|((_, row), value)| values[*row as usize] = *value);
            match self {
                Self::Time => batch.rows.times = Some(Cells::from_values(&values)),
                Self::Column(id) => batch.set_column(id, Cells::from_values(&values)),
                Self::Uid => {
                    let filled = batch.rows.users.iter_mut().zip(values).filter(|(_, value)| *value != BLANK);
                    filled.for_each(|(user, value)| *user = UserId(value as u32));
                }
            }
        }
    }
}

pub fn tidy(
    table: &mut Table,
    incoming: &mut Incoming,
    choices: &Choices,
    summary: &mut Summary,
) -> Step<()> {
    const LINES_TRIED: usize = 1000;
    let mut lines = table.roles.order.map(|order| later_lines(incoming, order)).into_iter().flatten();
    let mut later = Vec::from_iter(lines.by_ref().take(LINES_TRIED));
    later.extend((!stand_alone(table, incoming, &later)).then_some(lines).into_iter().flatten());
    table.recipe.answers.order_total = choices.answers.order_total.or(table.recipe.answers.order_total);
    if later.is_empty() {
        return Ok(());
    }
    if table.recipe.answers.order_total.is_none() && drop_copies(table, incoming, &later, summary) {
        return Ok(());
    }
    fill_down(table, incoming, &later, summary);
    count_totals_once(table, incoming, &later, summary)
}

/// Where each order is one row, but for a few that are there twice to the letter, those are no second lines.
fn drop_copies(
    table: &Table,
    incoming: &mut Incoming,
    later: &[(Place, Place)],
    summary: &mut Summary,
) -> bool {
    const FEWEST_ROWS: u64 = 50;
    let columns = table.columns.iter().map(|column| Slot::Column(column.id));
    let is_copied = |slot: Slot| {
        let read = slot.reader(incoming);
        later.iter().all(|(line, first)| read(*line) == read(*first))
    };
    let are_few = incoming.rows() >= FEWEST_ROWS.max(later.len() as u64 * 10);
    if !are_few || ![Slot::Uid, Slot::Time].into_iter().chain(columns).all(is_copied) {
        return false;
    }
    for copies in later.chunk_by(|a, b| a.0.0 == b.0.0) {
        let rows = &mut incoming.batches[copies[0].0.0 as usize].rows;
        *rows = rows.filtered(|row| copies.binary_search_by_key(&(row as u32), |(line, _)| line.1).is_err());
    }
    incoming.batches.retain(|batch| !batch.rows.is_empty());
    summary.mended = Some("leaves out rows that repeat another");
    summary.warnings.push(format!(
        "Left out {} that only repeated another, order id and all; no order has different lines. To keep them, import with --order-total each-line.",
        words::counted(later.len() as u64, "row")
    ));
    true
}

fn fill_down(table: &Table, incoming: &mut Incoming, later: &[(Place, Place)], summary: &mut Summary) {
    let columns = table
        .columns
        .iter()
        .filter(|column| column.origin == Origin::Stored && !column.value_type.is_number());
    let columns = columns.filter(|column| !names::has(&column.name, "lineitem item line product sku"));
    let mut is_such_an_export = false;
    let mut slots: Vec<Slot> =
        [Slot::Uid, Slot::Time].into_iter().chain(columns.map(|column| Slot::Column(column.id))).collect();
    slots.retain(|slot| {
        let read = slot.reader(incoming);
        let is_on_first = |(_, first): &(Place, Place)| read(*first) != BLANK;
        let is_first_only =
            later.iter().all(|(line, _)| read(*line) == BLANK) && later.iter().any(is_on_first);
        // One remark on one first line does not make such an export.
        let is_of_the_order = |id| {
            table.roles.date == Some(id)
                || table.column(id).is_ok_and(|column| names::status_rank(&column.name).is_some())
        };
        is_such_an_export |= is_first_only
            && match *slot {
                Slot::Column(id) => {
                    is_of_the_order(id)
                        || (later.iter().all(is_on_first) && later.iter().any(|line| line.1 != later[0].1))
                }
                _ => true,
            };
        is_first_only
    });
    if is_such_an_export {
        slots.into_iter().for_each(|slot| slot.overwrite(incoming, later, true));
        summary.mended = Some("copies an order's details from its first line to the others");
        let lines = words::counted(later.len() as u64, "line");
        summary
            .notes
            .push(format!("The customer and other details stand only on each order's first line, so they were copied to {lines} below it. Amounts were not."));
    }
}

/// Whose an amount is that every order repeats on all its lines, where that is plain.
fn what_the_lines_show(
    table: &Table,
    amount: &Column,
    incoming: &Incoming,
    later: &[(Place, Place)],
) -> Option<OrderTotal> {
    const FEWEST_ORDERS: usize = 5;
    let stored =
        || table.columns.iter().filter(|column| column.origin == Origin::Stored && column.id != amount.id);
    let numbers = |column: &Column| {
        let (read, scale) = (Slot::Column(column.id).reader(incoming), column.value_type.scale());
        move |place| Decimal::new(read(place).into(), scale).to_f64()
    };
    let of_numbers = |is: fn(&str) -> bool| {
        stored().find(|column| column.value_type.is_number() && is(&column.name)).map(numbers)
    };
    let (own, quantity) = (numbers(amount), of_numbers(|name| names::quantity_rank(name).is_some()));
    if let Some(price) = of_numbers(names::is_price) {
        let is_the_lines = |line| {
            (price(line) * quantity.as_ref().map_or(1.0, |quantity| quantity(line)) - own(line)).abs() < 0.011
        };
        if later.iter().all(|(line, _)| is_the_lines(*line)) {
            return Some(OrderTotal::EachLine);
        }
    }
    // Different products that cost the same in order after order are no chance.
    let is_of_products = |column: &&Column| {
        names::has(&column.name, "product sku description") || names::is_price(&column.name)
    };
    let mixed = |column: &Column| {
        let read = Slot::Column(column.id).reader(incoming);
        let firsts = later
            .iter()
            .filter(|(line, first)| read(*line) != read(*first))
            .map(|(_, first)| own(*first).to_bits());
        foldhash::HashSet::from_iter(firsts).len()
    };
    let is_named_so = names::has(&amount.name, "total") && names::has(&amount.name, "order grand invoice");
    (is_named_so || stored().filter(is_of_products).any(|column| mixed(column) >= FEWEST_ORDERS))
        .then_some(OrderTotal::Once)
}

fn count_totals_once(
    table: &mut Table,
    incoming: &mut Incoming,
    later: &[(Place, Place)],
    summary: &mut Summary,
) -> Step<()> {
    let repeated = |id: ColumnId| {
        let read = Slot::Column(id).reader(incoming);
        let example = later.iter().map(|(line, _)| read(*line)).find(|cell| ![0, BLANK].contains(cell));
        example.filter(|_| later.iter().all(|(line, first)| read(*line) == read(*first)))
    };
    let stored = || table.columns.iter().filter(|column| column.origin == Origin::Stored);
    let Some(amount) = stored().find(|column| Some(column.id) == table.roles.amount) else { return Ok(()) };
    let has_later_amounts = later
        .iter()
        .map(|(line, _)| *line)
        .map(Slot::Column(amount.id).reader(incoming))
        .any(|cell| ![0, BLANK].contains(&cell));
    let shown = || repeated(amount.id).and_then(|_| what_the_lines_show(table, amount, incoming, later));
    let order_total = table.recipe.answers.order_total.or_else(shown);
    table.recipe.answers.order_total = order_total;
    match (order_total, repeated(amount.id)) {
        (Some(OrderTotal::EachLine), _) => {}
        (_, None) if !has_later_amounts => {}
        (None, None) => table.recipe.answers.order_total = Some(OrderTotal::EachLine),
        (Some(OrderTotal::Once), None) => {
            let text = format!(
                "{} is taken for each order's total, but here the lines of an order differ in it.",
                amount.name
            );
            return Err(Question::new(text)
                .answer("Count every line", "--order-total each-line", |c| {
                    c.answers.order_total = Some(OrderTotal::EachLine)
                })
                .into());
        }
        (None, Some(example)) => {
            let example = words::number(Decimal::new(example.into(), amount.value_type.scale()));
            let text = format!(
                "Every order has the same {} on all its lines, such as {example}. Is that the order's total?",
                amount.name
            );
            let question = Question::new(text)
                .with(Need::Likely)
                .answer("Yes, count it once per order", "--order-total once", |c| {
                    c.answers.order_total = Some(OrderTotal::Once)
                })
                .answer("No, count every line", "--order-total each-line", |c| {
                    c.answers.order_total = Some(OrderTotal::EachLine)
                });
            return Err(question.into());
        }
        (Some(OrderTotal::Once), Some(_)) => {
            let is_total = |name: &str| {
                names::is_money(name)
                    && !names::is_price(name)
                    && !names::has(name, "item line lineitem unit")
            };
            let totals = stored().filter(|column| matches!(column.value_type, ValueType::Number { .. }));
            let totals: Vec<_> = totals
                .filter(|column| {
                    column.id == amount.id || (is_total(&column.name) && repeated(column.id).is_some())
                })
                .collect();
            totals.iter().for_each(|column| Slot::Column(column.id).overwrite(incoming, later, false));
            let names = Vec::from_iter(totals.iter().map(|column| column.name.clone()));
            summary.mended = Some("counts a total once that stands on every line of its order");
            summary.notes.push(format!("Counted once per order: {}.", words::listed(&names, "and")));
        }
    }
    Ok(())
}
