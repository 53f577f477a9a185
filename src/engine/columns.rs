//! A table's cells. Stored, computed and looked-up ones all come out alike.

use std::ops::RangeInclusive;
use std::sync::Arc;

use super::Scope;
use super::formula::{Feed, Program, TooLarge, Wanted};
use crate::bits::UserSet;
use crate::model::{CALENDAR, Error, MILLIS_PER_DAY, Offsets, Result, ValueType};
use crate::plan::{self, Clock, OfRow, Step, Stored};
use crate::table::{BLANK, ByBucket, Cells, Code, ColumnData, Spellings, Twins, derived, with_codes};

const MILLIS_PER_HOUR: i64 = 3_600_000;

/// An input of a formula, for all buckets.
enum Loaded {
    Cells(Arc<ByBucket>),
    Users(Arc<UserSet>, bool),
}

impl Scope {
    pub(crate) fn column_data(&self, cells: &plan::Cells) -> Result<ColumnData> {
        Ok(ColumnData {
            value_type: cells.value_type,
            cells: self.cells(cells)?,
            spellings: self.spellings(cells)?,
        })
    }

    pub(crate) fn cells(&self, cells: &plan::Cells) -> Result<Arc<ByBucket>> {
        self.progress.check()?;
        match &cells.step {
            Step::Input(OfRow::Time { date, clock: Clock::Days, .. }) => self.cells(date),
            _ => self.snapshot.cache().get_or_make(cells.key(), || self.make_cells(cells)),
        }
    }

    pub(crate) fn twins(&self, spellings: &Spellings) -> Result<Arc<Twins>> {
        self.cached(spellings, || Ok(Twins::among(&self.snapshot.texts(spellings)?)))
    }

    /// Each row's user: see [`Cells::places`].
    pub(super) fn row_users(&self, rows: Stored) -> Result<Arc<ByBucket>> {
        self.snapshot.row_users(self.snapshot.manifest.table(rows.table)?)
    }

    fn make_cells(&self, cells: &plan::Cells) -> Result<ByBucket> {
        let Step::Input(input) = &cells.step else {
            unreachable!("a whole formula on rows is planned as an input")
        };
        let snapshot = &self.snapshot;
        match input {
            OfRow::Column(_, column, _) => snapshot.read_column(*column),
            OfRow::Merged(written) => {
                let spellings = self.spellings(written)?;
                self.twins(&spellings)?.merge(self.make_cells(written)?, spellings.len)
            }
            OfRow::LookedUp { key, own_key, found, .. } => derived::look_up(
                snapshot,
                &self.column_data(key)?,
                &self.column_data(own_key)?,
                &*self.cells(found)?,
            ),
            OfRow::Computed { rows, name, formula } => self.compute(*rows, name.as_deref(), formula),
            OfRow::Hour(rows) => {
                let times = snapshot.read_times(snapshot.manifest.table(rows.table)?)?;
                times.map(|_, times| Ok(times.map(|millis| millis / MILLIS_PER_HOUR)))
            }
            OfRow::Time { rows, date, offsets, .. } => self.instants(*rows, date, offsets),
            OfRow::Spelled { cells, keeps_case, .. } => {
                derived::hash_spellings(snapshot, &self.column_data(cells)?, *keeps_case)
            }
            OfRow::Return { rows, order, amount, date } => self.returns(rows, order, amount, date.as_ref()),
            OfRow::NthOrder { purchases, order } => self.nth_orders(purchases, order.as_ref()),
            OfRow::FirstOrderDay { purchases, date } => self.first_order_days(purchases, date),
        }
    }

    fn instants(&self, rows: Stored, date: &plan::Cells, offsets: &Offsets) -> Result<ByBucket> {
        let times = self.snapshot.read_times(self.snapshot.manifest.table(rows.table)?)?;
        self.cells(date)?.map(|bucket, days| {
            let (mut instants, times) = (days.to_values(), times.bucket(bucket).to_values());
            for (day, time) in instants.iter_mut().zip(times).filter(|(day, _)| **day != BLANK) {
                *day = offsets.instant(*day * MILLIS_PER_DAY + time.max(0));
            }
            Ok(Cells::from_values(&instants))
        })
    }

    /// The spellings that a column's cells have once they are merged.
    pub(super) fn shown_spellings(&self, written: &plan::Cells) -> Result<Spellings> {
        let merged =
            self.column_data(&Step::Input(OfRow::Merged(written.clone())).typed(written.value_type))?;
        let (texts, uses) =
            (self.snapshot.texts(&merged.spellings)?, merged.cells.uses(merged.spellings.len));
        let held = texts.iter().zip(uses).filter(|(_, uses)| *uses > 0);
        Spellings::made(&Vec::from_iter(held.map(|(text, _)| text)), merged.spellings.are_labels())
    }

    fn compute(&self, rows: Stored, name: Option<&str>, formula: &plan::Cells) -> Result<ByBucket> {
        let (program, wanted) = Program::of(self, formula)?;
        let load = |wanted| match wanted {
            Wanted::Values(cells) => self.cells(&cells).map(Loaded::Cells),
            Wanted::Users(users, blank) => Ok(Loaded::Users(users, blank)),
        };
        let inputs = wanted.into_iter().map(load).collect::<Result<Vec<_>>>()?;
        let allowed = allowed(formula.value_type, i64::MAX.into());
        self.row_users(rows)?.map(|bucket, users| {
            self.progress.check()?;
            let feeds = Vec::from_iter(inputs.iter().map(|input| match input {
                Loaded::Cells(cells) => Feed::Cells(cells.bucket(bucket)),
                Loaded::Users(set, blank) => {
                    set.bucket(bucket).map_or(Feed::Every(*blank), |set| Feed::RowsOf(users.places(), set))
                }
            }));
            let cells = by_value(&program, &feeds, &allowed)
                .map_or_else(|| program.cells(&feeds, users.len(), &allowed), Ok);
            cells.map_err(|TooLarge| too_large(name.unwrap_or("a formula"), formula.value_type, 18))
        })
    }
}

/// A formula of one column is worked out for each value, where those are fewer than the rows.
fn by_value(program: &Program, feeds: &[Feed], allowed: &RangeInclusive<i128>) -> Option<Cells> {
    let [Feed::Cells(cells)] = feeds else { return None };
    let (low, high) = cells.bounds().filter(|_| cells.top() < cells.len() as u64 / 2)?;
    let values = Cells::from_values(&Vec::from_iter(std::iter::once(BLANK).chain(low..=high)));
    let by_code = program.cells(&[Feed::Cells(&values)], values.len(), allowed).ok()?;
    Some(by_code.gather(&with_codes!(cells.codes(), |codes| Vec::from_iter(
        codes.iter().map(|code| code.index() as u32)
    ))))
}

/// The units that a result may have, where a number's reach `largest`.
pub(super) fn allowed(value_type: ValueType, largest: i128) -> RangeInclusive<i128> {
    if value_type == ValueType::Date {
        CALENDAR.start().0.into()..=CALENDAR.end().0.into()
    } else {
        -largest..=largest
    }
}

pub(super) fn too_large(what: &str, value_type: ValueType, digits: u8) -> Error {
    match value_type {
        ValueType::Date => Error::invalid(format!("a date of {what} lies outside the years 1 to 9999")),
        _ => Error::TooLarge { what: what.to_owned(), digits },
    }
}
