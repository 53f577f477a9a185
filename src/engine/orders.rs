//! What each row is to its user's orders: a return, the nth, or so many days from the first.

use std::ops::Range;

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
        let runs = order.map(|order| self.order_runs(purchases.stored, order)).transpose()?;
        let (orders, picker) =
            (order.map(|order| self.cells(order)).transpose()?, self.row_picker(purchases)?);
        self.for_owned_rows(purchases, |bucket, users| {
            let marked = || picker.marked(bucket, None);
            let firsts = runs.as_ref().map_or_else(|| Some(marked()), |runs| runs.firsts(bucket, marked));
            Cells::from_values(&match (firsts, &orders) {
                (None, Some(orders)) => nth_orders(users, &picker.select(bucket), orders.bucket(bucket)),
                (firsts, _) => nth_of_runs(users, marked(), &firsts.unwrap_or_default().1),
            })
        })
    }

    pub(super) fn first_order_days(&self, purchases: &Rows, date: &plan::Cells) -> Result<ByBucket> {
        let (dates, picker) = (self.cells(date)?, self.row_picker(purchases)?);
        self.for_owned_rows(purchases, |bucket, users| {
            let (purchases, mut first) = (picker.select(bucket), vec![BLANK; BUCKET_SIZE]);
            let (buyers, days) = (purchases.users(), purchases.values(dates.bucket(bucket)));
            // Rows lie in date order, so going backwards leaves each user with their earliest.
            buyers
                .iter()
                .zip(days)
                .rev()
                .filter(|(_, day)| *day != BLANK)
                .for_each(|(user, day)| first[*user] = day);
            Cells::from_values(&first).gather(&Vec::from_iter(users.iter().map(|user| u32::from(user.0))))
        })
    }

    /// Rows without a uid are nobody's orders, and stay blank.
    fn for_owned_rows(
        &self,
        rows: &Rows,
        cells_of: impl Fn(Bucket, &[Place]) -> Cells + Sync,
    ) -> Result<ByBucket> {
        self.row_users(rows.stored)?.map(|bucket, users| {
            self.progress.check()?;
            Ok(if bucket == Bucket::NO_UID {
                Cells::blank(users.len())
            } else {
                cells_of(bucket, users.places())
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

/// Where each order's lines lie side by side. `firsts` marks those of the purchases that begin one.
fn nth_of_runs(users: &[Place], (rows, purchases): (Range<usize>, Vec<u64>), firsts: &[u64]) -> Vec<i64> {
    let (mut places, mut so_far) = (vec![BLANK; users.len()], vec![0_u32; BUCKET_SIZE]);
    words::for_each(&purchases, |at| {
        let so_far = &mut so_far[users[rows.start + at]];
        *so_far += u32::from(words::contains(firsts, at));
        places[rows.start + at] = (*so_far).into();
    });
    places
}

/// Rows lie in the order of date, time and row, so an order's place is settled by its first.
fn nth_orders(users: &[Place], purchases: &Selection, orders: &Cells) -> Vec<i64> {
    let (mut places, mut known) = (vec![BLANK; users.len()], HashMap::default());
    let by_user =
        Grouped::of(purchases.rows().map(|row| row as u32), &purchases.users(), BUCKET_SIZE, Place::index);
    for rows in by_user.runs() {
        let mut so_far = 0;
        known.clear();
        known.shrink_to(rows.len().max(64));
        for row in rows.iter().map(|row| *row as usize) {
            let next = so_far + 1;
            places[row] = orders.value(row).map_or(next, |order| *known.entry(order).or_insert(next));
            so_far = so_far.max(places[row]);
        }
    }
    places
}
