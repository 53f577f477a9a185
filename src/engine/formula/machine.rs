//! Runs a program over one bucket.

use std::ops::{Range, RangeInclusive};

use super::number::Number;
use super::{Operation, Program, Register};
use crate::bits::{BUCKET_SIZE, Lane, Lanes, Place, Words, kernel, with_lanes, words};
use crate::engine::accept::Accept;
use crate::model::{Comparison, DateFunction, Day, Join, NumberFunction, limits::MAX_SCALE};
use crate::table::{BLANK, Cells, Code, with_codes};

/// The numbers in all of a short program's registers: about what the nearest cache holds.
const CACHED_NUMBERS: usize = 4096;

/// A bucket's values of one input.
#[derive(Clone, Copy)]
pub enum Feed<'a> {
    Lanes(&'a Lanes),
    Cells(&'a Cells),
    Users(&'a Words),
    /// Each row's user, and the users whose rows are 1.
    RowsOf(&'a [Place], &'a Words),
    Every(bool),
}

/// A result has too many digits.
pub struct TooLarge;

/// Takes each tile's results, in order.
trait Sink {
    fn take<N: Number>(&mut self, start: usize, results: &[N]);
}

impl Sink for Words {
    fn take<N: Number>(&mut self, start: usize, results: &[N]) {
        words::mark(&mut self[start / 64..], results, |result: N| result == N::ONE);
    }
}

/// Results as cells, and apart from them those that no cell can hold.
#[derive(Default)]
struct Results {
    cells: Vec<i64>,
    huge: Vec<(usize, i128)>,
}

impl Sink for Results {
    fn take<N: Number>(&mut self, start: usize, results: &[N]) {
        let cell = |(at, result): (usize, &N)| match i64::try_from(result.units()) {
            _ if result.is_blank() => BLANK,
            Ok(cell) if cell != BLANK => cell,
            _ => {
                self.huge.push((start + at, result.units()));
                BLANK
            }
        };
        self.cells.extend(results.iter().enumerate().map(cell));
    }
}

impl Program {
    /// Adds the users for whom a check holds.
    pub fn mark(&self, feeds: &[Feed], words: &mut Words) -> Result<(), TooLarge> {
        self.run(feeds, BUCKET_SIZE, words)
    }

    /// No value may lie outside `allowed`.
    pub fn lanes(&self, feeds: &[Feed], allowed: &RangeInclusive<i128>) -> Result<Lanes, TooLarge> {
        let Results { cells, huge } = self.results(feeds, BUCKET_SIZE)?;
        let lanes = Lanes::from_fn(|place| match cells[place] {
            BLANK => huge.binary_search_by_key(&place.index(), |(at, _)| *at).ok().map(|found| huge[found].1),
            cell => Some(cell.into()),
        });
        let fits = lanes.span().is_none_or(|(low, high)| allowed.contains(&low) && allowed.contains(&high));
        if fits { Ok(lanes) } else { Err(TooLarge) }
    }

    pub fn cells(
        &self,
        feeds: &[Feed],
        rows: usize,
        allowed: &RangeInclusive<i128>,
    ) -> Result<Cells, TooLarge> {
        let Results { cells, huge } = self.results(feeds, rows)?;
        let (cells, is_allowed) = (Cells::from_values(&cells), |cell: i64| allowed.contains(&cell.into()));
        let fits =
            huge.is_empty() && cells.bounds().is_none_or(|(low, high)| is_allowed(low) && is_allowed(high));
        if fits { Ok(cells) } else { Err(TooLarge) }
    }

    fn results(&self, feeds: &[Feed], len: usize) -> Result<Results, TooLarge> {
        let mut results = Results { cells: Vec::with_capacity(len), huge: Vec::new() };
        self.run(feeds, len, &mut results).map(|()| results)
    }

    fn run(&self, feeds: &[Feed], len: usize, sink: &mut impl Sink) -> Result<(), TooLarge> {
        let width = (CACHED_NUMBERS / self.operations.len()).next_multiple_of(64).max(64);
        let (mut quick, mut exact) = (self.registers::<f64>(width), None);
        for start in (0..len).step_by(width) {
            let tile = start..len.min(start + width);
            let result = self.result.0 * width..self.result.0 * width + tile.len();
            if let Some(registers) = &mut quick
                && run_tile(&self.operations, feeds, tile.clone(), registers)
            {
                sink.take(start, &registers[result]);
                continue;
            }
            let registers =
                exact.get_or_insert_with(|| self.registers::<i128>(width)).as_mut().ok_or(TooLarge)?;
            if !run_tile(&self.operations, feeds, tile, registers) {
                return Err(TooLarge);
            }
            sink.take(start, &registers[result]);
        }
        Ok(())
    }

    /// With the constants filled in, where they fit.
    fn registers<N: Number>(&self, width: usize) -> Option<Vec<N>> {
        let mut registers = Vec::with_capacity(self.operations.len() * width);
        for operation in &self.operations {
            let value =
                if let Operation::Constant(Some(units)) = operation { N::of(*units)? } else { N::BLANK };
            registers.extend(std::iter::repeat_n(value, width));
        }
        Some(registers)
    }
}

kernel! {
    /// Whether every number fitted.
    fn run_tile<N: Number>(operations: &[Operation], feeds: &[Feed], tile: Range<usize>, registers: &mut [N]) -> bool {
        let width = registers.len() / operations.len();
        for (at, operation) in operations.iter().enumerate() {
            let (earlier, own) = registers.split_at_mut(at * width);
            if !operate(operation, feeds, &tile, (earlier, width), &mut own[..tile.len()]) {
                return false;
            }
        }
        true
    }
}

#[inline(always)]
fn operate<N: Number>(
    operation: &Operation,
    feeds: &[Feed],
    tile: &Range<usize>,
    (earlier, width): (&[N], usize),
    results: &mut [N],
) -> bool {
    let read = |register: &Register| &earlier[register.0 * width..][..tile.len()];
    match operation {
        Operation::Load { feed, blank_is_zero } => {
            return load(
                feeds[*feed],
                tile.clone(),
                if *blank_is_zero { N::ZERO } else { N::BLANK },
                results,
            );
        }
        Operation::Calculate(left, calculation, right) => {
            return N::calculate(*calculation, read(left), read(right), results);
        }
        Operation::Rescale { values, from, to } => return N::rescale(read(values), *from, *to, results),
        Operation::OfNumber(function, scale, numbers) => {
            return of_numbers(*function, *scale, read(numbers), results);
        }
        Operation::Constant(_) => {}
        Operation::OrZero(values) => {
            map(read(values), results, |value| if value.is_blank() { N::ZERO } else { value })
        }
        Operation::Translate(values, places) => map(read(values), results, |value| match value.is_blank() {
            true => value,
            false => N::small(places[value.units() as usize] as i32),
        }),
        Operation::OfDate(function, as_of, dates) => of_dates(*function, *as_of, read(dates), results),
        Operation::Passes(values, accept) => passes(accept, read(values), results),
        Operation::Compare(left, comparison, right) => {
            let (left, right) = (read(left), read(right));
            match comparison {
                Comparison::Equal => both(left, right, results, |a, b| a == b),
                Comparison::Less => both(left, right, results, |a, b| a < b),
                Comparison::AtMost => both(left, right, results, |a, b| a <= b),
                Comparison::Greater => both(right, left, results, |a, b| a < b),
                Comparison::AtLeast => both(right, left, results, |a, b| a <= b),
            }
        }
        Operation::Join(left, join, right) => match join {
            Join::All => both(read(left), read(right), results, |a, b| (a == N::ONE) & (b == N::ONE)),
            Join::Any => both(read(left), read(right), results, |a, b| (a == N::ONE) | (b == N::ONE)),
            Join::Odd => both(read(left), read(right), results, |a, b| a != b),
        },
        Operation::Not(holds) => map(read(holds), results, |holds| truth(holds == N::ZERO)),
        Operation::Choose(holds, yes, no) => {
            for (((result, holds), yes), no) in
                results.iter_mut().zip(read(holds)).zip(read(yes)).zip(read(no))
            {
                *result = if *holds == N::ONE { *yes } else { *no };
            }
        }
    }
    true
}

#[inline(always)]
fn truth<N: Number>(holds: bool) -> N {
    if holds { N::ONE } else { N::ZERO }
}

#[inline(always)]
fn map<T: Copy, N>(values: &[T], results: &mut [N], mut convert: impl FnMut(T) -> N) {
    for (result, value) in results.iter_mut().zip(values) {
        *result = convert(*value);
    }
}

/// False where either is blank.
#[inline(always)]
fn both<N: Number>(left: &[N], right: &[N], results: &mut [N], holds: impl Fn(N, N) -> bool) {
    for ((result, left), right) in results.iter_mut().zip(left).zip(right) {
        *result = truth(!left.is_blank() & !right.is_blank() & holds(*left, *right));
    }
}

#[inline(always)]
fn load<N: Number>(feed: Feed, tile: Range<usize>, blank: N, results: &mut [N]) -> bool {
    let mut fits = true;
    let mut checked = |units: i128| {
        N::of(units).unwrap_or_else(|| {
            fits = false;
            blank
        })
    };
    match feed {
        Feed::Lanes(Lanes::Narrow(lanes)) => {
            map(
                &lanes[tile],
                results,
                |lane| if lane.has_value() { N::small(lane.value() as i32) } else { blank },
            );
        }
        Feed::Lanes(lanes) => with_lanes!(lanes, |lanes| {
            map(&lanes[tile], results, |lane| if lane.has_value() { checked(lane.value()) } else { blank });
        }),
        Feed::Cells(cells) => with_codes!(cells.codes(), |codes| {
            let base = cells.base();
            let is_small = |cell: i64| i32::try_from(cell).is_ok();
            if cells.bounds().is_none_or(|(low, high)| is_small(low) && is_small(high)) {
                let small = |code: u64| N::small((base as i32).wrapping_add(code as i32));
                map(&codes[tile], results, |code| if code == 0 { blank } else { small(code.index() as u64) });
            } else {
                map(
                    &codes[tile],
                    results,
                    |code| if code == 0 { blank } else { checked(code.cell(base).into()) },
                );
            }
        }),
        Feed::Users(users) => {
            results
                .iter_mut()
                .zip(tile)
                .for_each(|(result, place)| *result = truth(words::contains(users, place)));
        }
        Feed::RowsOf(places, users) => {
            map(&places[tile], results, |place| truth(words::contains(users, place)))
        }
        Feed::Every(holds) => results.fill(truth(holds)),
    }
    fits
}

#[inline(always)]
fn passes<N: Number>(accept: &Accept, values: &[N], results: &mut [N]) {
    let Some(ranges) = accept.few_ranges() else {
        return map(values, results, |value| {
            truth(if value.is_blank() { accept.blank } else { accept.contains(value.units()) })
        });
    };
    map(values, results, |value| truth(accept.blank & value.is_blank()));
    for range in ranges {
        let (low, high) = (N::nearest(*range.start()), N::nearest(*range.end()));
        for (result, value) in results.iter_mut().zip(values) {
            *result = if (low <= *value) & (*value <= high) { N::ONE } else { *result };
        }
    }
}

/// Whether every result fitted.
#[inline(always)]
fn of_numbers<N: Number>(function: NumberFunction, scale: u8, numbers: &[N], results: &mut [N]) -> bool {
    let ([one, one_after], mut fits) = ([scale, MAX_SCALE].map(|scale| 10_f64.powi(scale.into())), true);
    map(numbers, results, |number| {
        let result = if number.is_blank() { None } else { function.of(number.units() as f64 / one) };
        let units =
            result.map_or(Some(N::BLANK), |result| N::of(((result * one_after).round() as i64).into()));
        fits &= units.is_some();
        units.unwrap_or(N::BLANK)
    });
    fits
}

fn of_dates<N: Number>(function: DateFunction, as_of: Day, dates: &[N], results: &mut [N]) {
    // Rows lie in date order, so most have the date of the one before.
    let mut last = (N::BLANK, N::BLANK);
    map(dates, results, |date| {
        if !date.is_blank() && date != last.0 {
            let day = Day(date.units().clamp(i32::MIN.into(), i32::MAX.into()) as i32);
            last = (date, N::small(function.of(day, as_of)));
        }
        if date.is_blank() { date } else { last.1 }
    });
}
