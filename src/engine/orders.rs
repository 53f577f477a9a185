//! What each row is to its user's orders: a return, the nth, or so many days from the first.

use foldhash::HashMap;

use super::Scope;
use super::selection::Selection;
use crate::bits::{BUCKET_SIZE, Bucket, Grouped, Place, words};
use crate::model::Result;
use crate::plan::{self, Rows};
use crate::table::{BLANK, ByBucket, Cells};

const SIEVE_BITS: usize = 1 << 20;

impl Scope {
    pub(super) fn returns(
        &self,
        rows: &Rows,
        order: &plan::Cells,
        amount: &plan::Cells,
        date: Option<&plan::Cells>,
    ) -> Result<ByBucket> {
        let dates = date.map(|date| self.cells(date)).transpose()?;
        let (counted, orders, amounts) = (self.row_picker(rows)?, self.cells(order)?, self.cells(amount)?);
        self.row_users(rows.stored)?.map(|bucket, users| {
            Ok(returns(
                users.places(),
                &counted.select(bucket),
                orders.bucket(bucket),
                amounts.bucket(bucket),
                dates.as_ref().map(|dates| dates.bucket(bucket)),
            ))
        })
    }

    pub(super) fn nth_orders(&self, purchases: &Rows, order: Option<&plan::Cells>) -> Result<ByBucket> {
        let orders = order.map(|order| self.cells(order)).transpose()?;
        self.for_owned_rows(purchases, |bucket, users, purchases| {
            nth_orders(users, purchases, orders.as_ref().map(|orders| orders.bucket(bucket)))
        })
    }

    pub(super) fn first_order_days(&self, purchases: &Rows, date: &plan::Cells) -> Result<ByBucket> {
        let dates = self.cells(date)?;
        self.for_owned_rows(purchases, |bucket, users, purchases| {
            let (dates, mut first) = (dates.bucket(bucket), vec![BLANK; BUCKET_SIZE]);
            for row in purchases.rows() {
                let first = &mut first[users[row]];
                if *first == BLANK {
                    *first = dates.get(row);
                }
            }
            users.iter().map(|user| first[*user]).collect()
        })
    }

    /// Rows without a uid are nobody's orders, and stay blank.
    fn for_owned_rows(
        &self,
        purchases: &Rows,
        cells_of: impl Fn(Bucket, &[Place], &Selection) -> Vec<i64> + Sync,
    ) -> Result<ByBucket> {
        let picker = self.row_picker(purchases)?;
        self.row_users(purchases.stored)?.map(|bucket, users| {
            self.progress.check()?;
            Ok(match bucket {
                Bucket::NO_UID => Cells::blank(users.len()),
                _ => Cells::from_values(&cells_of(bucket, users.places(), &picker.select(bucket))),
            })
        })
    }
}

/// An order that has a negative line, by its rows that count.
#[derive(Default)]
struct Suspect {
    first_day: Option<i64>,
    /// Less its later refunds.
    total: i128,
}

/// A refund that is dated after its order is a return of its own, as it would be under an id of its own.
fn returns(
    users: &[Place],
    counted: &Selection,
    orders: &Cells,
    amounts: &Cells,
    dates: Option<&Cells>,
) -> Cells {
    let order_at = |row: usize| orders.value(row).map(|order| (users[row], order));
    let day_at = |row: usize| dates.and_then(|dates| dates.value(row));
    let is_negative = |row: &usize| amounts.value(*row).is_some_and(|amount| amount < 0);
    let is_later_refund = |row: usize, order: &Suspect| {
        is_negative(&row) && order.first_day.is_some() && day_at(row) > order.first_day
    };
    let mut negative = vec![0; users.len().div_ceil(64)];
    amounts.mark(0..users.len(), &(i128::MIN..=-1), &mut negative);
    // Only an order with a negative line can be a return, and those are few. A sieve spares most rows a look-up.
    let (mut suspects, mut sieve) = (HashMap::<(Place, i64), Suspect>::default(), vec![0; SIEVE_BITS / 64]);
    let mesh = |order: i64| order as usize % SIEVE_BITS;
    let mut marks = vec![BLANK; users.len()];
    words::for_each(&negative, |row| match order_at(row) {
        Some(order) => {
            suspects.insert(order, Suspect::default());
            words::insert(&mut sieve, mesh(order.1));
        }
        None => marks[row] = 1,
    });
    let mut caught = vec![0; negative.len()];
    orders.mark_where(0..users.len(), |order| words::contains(&sieve, mesh(order)), &mut caught);
    for row in counted.rows().filter(|row| words::contains(&caught, *row)) {
        if let Some(order) = order_at(row).and_then(|order| suspects.get_mut(&order)) {
            order.first_day = order.first_day.or(day_at(row));
            order.total +=
                if is_later_refund(row, order) { 0 } else { i128::from(amounts.value(row).unwrap_or(0)) };
        }
    }
    words::for_each(&caught, |row| {
        let order = order_at(row).and_then(|order| suspects.get(&order));
        if order.is_some_and(|order| order.total < 0 || is_later_refund(row, order)) {
            marks[row] = 1;
        }
    });
    Cells::from_values(&marks)
}

/// Rows lie in the order of date, time and row, so an order's place is settled by its first.
fn nth_orders(users: &[Place], purchases: &Selection, orders: Option<&Cells>) -> Vec<i64> {
    let (mut places, mut known) = (vec![BLANK; users.len()], HashMap::default());
    let by_user =
        Grouped::of(purchases.rows().map(|row| row as u32), &purchases.users(), BUCKET_SIZE, Place::index);
    for rows in by_user.runs() {
        let mut so_far = 0;
        known.clear();
        known.shrink_to(rows.len().max(64));
        for row in rows.iter().map(|row| *row as usize) {
            let next = so_far + 1;
            places[row] = orders
                .and_then(|orders| orders.value(row))
                .map_or(next, |order| *known.entry(order).or_insert(next));
            so_far = so_far.max(places[row]);
        }
    }
    places
}
