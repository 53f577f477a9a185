//! Adds up one bucket's rows into one value per user.

use std::sync::Arc;

use super::Scope;
use super::axis::Axis;
use super::favourite::Favourite;
use super::order_runs::OrderRuns;
use super::rows::RowPicker;
use super::selection::Taken;
use super::text_order::TextOrder;
use crate::bits::{BUCKET_SIZE, Bucket, Grouped, Lane, Lanes, Place, for_each_pair, words};
use crate::model::{Function, Result, ValueType, divide_rounded, limits, power_of_ten};
use crate::plan::{Rows, Summary};
use crate::table::{Code, ColumnData, with_codes};

pub struct Aggregator {
    rows: RowPicker,
    kernel: Kernel,
}

enum Kernel {
    Rows,
    /// Distinct ids, and one more for each row without.
    Orders(ColumnData, Arc<OrderRuns>),
    Of(Function, ColumnData),
    DistinctTags(ColumnData, Arc<Axis>),
    /// The lowest or highest text.
    Alphabetical(Function, ColumnData, Arc<TextOrder>),
    Favourite(Favourite),
}

impl Aggregator {
    pub fn new(scope: &Scope, rows: &Rows, summary: &Summary) -> Result<Self> {
        let kernel = match summary {
            Summary::Rows => Kernel::Rows,
            Summary::Orders(ids) => {
                Kernel::Orders(scope.column_data(ids)?, scope.order_runs(rows.stored, ids)?)
            }
            Summary::Favourite { cells, amount } => {
                Kernel::Favourite(Favourite::new(scope, cells, amount.as_ref())?)
            }
            Summary::Of(function, cells) => {
                let data = scope.column_data(cells)?;
                match function {
                    Function::Distinct if data.value_type == ValueType::Tags => {
                        Kernel::DistinctTags(data, scope.cells_axis(cells)?)
                    }
                    Function::Min | Function::Max if data.value_type.is_text() => {
                        let order = scope.text_order(data.value_type, &data.spellings)?;
                        Kernel::Alphabetical(*function, data, order)
                    }
                    _ => Kernel::Of(*function, data),
                }
            }
        };
        Ok(Self { rows: scope.row_picker(rows)?, kernel })
    }

    pub fn bucket(&self, bucket: Bucket) -> Lanes {
        if let Kernel::Orders(_, runs) = &self.kernel
            && let Some((rows, firsts)) = runs.firsts(bucket, || self.rows.marked(bucket, None))
        {
            let (users, mut lanes) = (&self.rows.users(bucket)[rows], Lanes::blank::<i32>());
            words::for_each(&firsts, |row| lanes[users[row]] = lanes[users[row]].plus(1).0);
            return Lanes::Narrow(lanes);
        }
        let mut selection = self.rows.select(bucket);
        match &self.kernel {
            Kernel::Rows => count(selection.users().iter().copied()),
            Kernel::Orders(ids, _) => {
                distinct(&selection.users(), &selection.take(ids.cells.bucket(bucket)), true)
            }
            Kernel::Of(function, data) => apply(
                *function,
                &selection.users(),
                &selection.take(data.cells.bucket(bucket)),
                data.value_type.scale(),
            ),
            Kernel::DistinctTags(data, axis) => {
                let (slots, _) = axis.row_slots(&mut selection, data.cells.bucket(bucket));
                let tags = slots.iter().map(|slot| slot.held().map_or(crate::table::BLANK, |tag| tag as i64));
                distinct(&selection.users(), &owned(&Vec::from_iter(tags)), false)
            }
            Kernel::Favourite(favourite) => favourite.bucket(bucket, selection),
            Kernel::Alphabetical(function, data, order) => {
                let mut ranks = selection.values(data.cells.bucket(bucket));
                ranks
                    .iter_mut()
                    .filter(|cell| **cell >= 0)
                    .for_each(|cell| *cell = order.ranks[*cell as usize].into());
                let best = apply(*function, &selection.users(), &owned(&ranks), 0);
                Lanes::from_fn(|place| best.get(place).map(|rank| order.places[rank as usize].into()))
            }
        }
    }
}

fn owned(cells: &[i64]) -> Taken<'static> {
    crate::table::Cells::from_values(cells).into()
}

fn apply(function: Function, users: &[Place], taken: &Taken, scale: u8) -> Lanes {
    match function {
        Function::Count => with_codes!(taken.cells.codes(), |codes| {
            let rows = users.iter().zip(&codes[taken.rows.clone()]);
            count(rows.filter(|(_, code)| **code != 0).map(|(user, _)| *user))
        }),
        Function::Distinct => distinct(users, taken, false),
        Function::Mean => {
            let (sums, counts) =
                (apply(Function::Sum, users, taken, scale), apply(Function::Count, users, taken, scale));
            let factor = power_of_ten(limits::MAX_SCALE - scale);
            Lanes::from_fn(|place| Some(divide_rounded(sums.get(place)? * factor, counts.get(place)?)))
        }
        // An overflow is caught as it happens, so nearly every bucket gets by with narrow lanes.
        _ => fold::<i32>(function, users, taken)
            .or_else(|| fold::<i64>(function, users, taken))
            .or_else(|| fold::<i128>(function, users, taken))
            .expect("2^32 rows of 64 bits stay below 2^126"),
    }
}

/// `None` where the lanes are too narrow.
fn fold<L: Lane>(function: Function, users: &[Place], taken: &Taken) -> Option<Lanes> {
    let (low, high) = taken.cells.bounds().unwrap_or_default();
    if !L::VALUES.contains(&low.into()) || !L::VALUES.contains(&high.into()) {
        return None;
    }
    let of = |value: i64| L::of(value.into());
    let either = |lane: L, value: i64| if lane.has_value() { lane } else { of(value) };
    with_codes!(taken.cells.codes(), |codes| {
        let rows = (users, &codes[taken.rows.clone()], taken.cells.base());
        match function {
            Function::Min => scatter(rows, |lane, value| (either(lane, value).min(of(value)), false)),
            Function::Max => scatter(rows, |lane, value| (either(lane, value).max(of(value)), false)),
            Function::First => scatter(rows, |lane, value| (either(lane, value), false)),
            Function::Latest => scatter(rows, |_, value| (of(value), false)),
            _ => scatter(rows, L::plus),
        }
    })
}

#[inline(never)]
fn scatter<L: Lane, C: Code>(
    (users, codes, base): (&[Place], &[C], i64),
    update: impl Fn(L, i64) -> (L, bool),
) -> Option<Lanes> {
    let (mut lanes, mut fits) = (Lanes::blank::<L>(), true);
    for_each_pair(users, codes, |user, code| {
        if code.into() != 0 {
            let (updated, overflowed) = update(lanes[user], base.wrapping_add_unsigned(code.into()));
            lanes[user] = updated;
            if overflowed {
                std::hint::cold_path();
                fits = false;
            }
        }
    });
    fits.then(|| L::into_lanes(lanes))
}

/// A bucket that fits in memory has far fewer than the 2^30 rows that a narrow lane can count.
fn count(users: impl Iterator<Item = Place>) -> Lanes {
    let mut lanes = Lanes::blank::<i32>();
    users.for_each(|user| lanes[user] = lanes[user].plus(1).0);
    Lanes::Narrow(lanes)
}

fn distinct(users: &[Place], taken: &Taken, count_blanks: bool) -> Lanes {
    with_codes!(taken.cells.codes(), |codes| {
        let codes = &codes[taken.rows.clone()];
        match taken.cells.top() {
            ..32 if !count_blanks => distinct_of_few(users, codes),
            top => distinct_of_many(users, codes, top, count_blanks),
        }
    })
}

/// Each user gets a bit per code.
fn distinct_of_few<C: Code>(users: &[Place], codes: &[C]) -> Lanes {
    let mut lanes = Lanes::blank::<i32>();
    users.iter().zip(codes).for_each(|(user, code)| lanes[*user] |= 1 << code.index());
    count_codes(&mut lanes);
    Lanes::Narrow(lanes)
}

crate::bits::kernel! {
    fn count_codes(lanes: &mut [i32; BUCKET_SIZE]) {
        for lane in lanes {
            let count = (*lane & !1).count_ones();
            *lane = if count == 0 { 0 } else { i32::of(count.into()) };
        }
    }
}

/// Takes the rows code by code, so that a user's last code tells whether this one is new.
fn distinct_of_many<C: Code>(users: &[Place], codes: &[C], top: u64, count_blanks: bool) -> Lanes {
    let rows = codes.iter().copied().zip(users.iter().copied());
    let rows = if top < 4 * codes.len().max(BUCKET_SIZE) as u64 {
        Grouped::of(rows, codes, top as usize + 1, Code::index).items
    } else {
        let mut rows = Vec::from_iter(rows);
        rows.sort_unstable_by_key(|(code, _)| *code);
        rows
    };
    let (blanks, rows) = rows.split_at(rows.partition_point(|(code, _)| code.index() == 0));
    let mut counts = Lanes::blank::<i32>();
    let mut last_code: Box<[C; BUCKET_SIZE]> = bytemuck::zeroed_box();
    for &(code, user) in rows {
        counts[user] += i32::from(std::mem::replace(&mut last_code[user], code) != code);
    }
    blanks.iter().filter(|_| count_blanks).for_each(|(_, user)| counts[*user] += 1);
    counts.iter_mut().for_each(|count| *count = *count * 2 + i32::from(*count != 0));
    Lanes::Narrow(counts)
}
