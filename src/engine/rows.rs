//! Selects a table's rows: a date range by binary search, and the rest of a filter by masks.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use foldhash::HashMap;

use super::Scope;
use super::accept::Accept;
use super::selection::Selection;
use crate::bits::{UserSet, words};
use crate::model::{Dictionary, Error, Filter, Join, Logic, Result, RowTest, Rule, Table, Test, ValueType};
use crate::table::{BLANK, ByBucket, Cells, Key};

/// A crowd's and its baseline's, with and without a range of dates.
const RECENT_CROWD_ROWS: usize = 4;

enum Leaf {
    Cells(Arc<ByBucket>, Accept),
    /// The users who pass, and whether a row without one does.
    Users(UserSet, bool),
}

pub struct RowPlan {
    users: Arc<ByBucket>,
    /// The date column, the first day if undated rows are out too, and the last day.
    days: Option<(Arc<ByBucket>, Option<i128>, i128)>,
    rest: Logic<Leaf>,
    crowd: Option<Arc<CrowdRows>>,
}

/// Which of the rows that pass a filter are a crowd's. The first question to reach a bucket works it out.
struct CrowdRows {
    members: Arc<UserSet>,
    masks: Vec<OnceLock<Vec<u64>>>,
}

impl Scope {
    /// The rows that count and pass `filter`.
    pub(crate) fn rows(&self, table: &Table, filter: &Filter) -> Result<RowPlan> {
        self.plan_rows(table, &table.counted.clone().and(filter.clone()), self.cut_off(table))
    }

    /// Those of them that are a crowd's.
    pub(crate) fn rows_of(&self, crowd: &Rule, table: &Table, filter: &Filter) -> Result<RowPlan> {
        let make = || {
            let masks = vec![OnceLock::new(); self.snapshot.buckets()];
            Ok(CrowdRows { members: self.members(crowd)?, masks })
        };
        let key = self.rule_key((crowd, table.id, filter));
        let crowd = (!crowd.is_true())
            .then(|| self.snapshot.cache().get_or_make_briefly(key, RECENT_CROWD_ROWS, make));
        Ok(RowPlan { crowd: crowd.transpose()?, ..self.rows(table, filter)? })
    }

    /// The as-of date, where the table has later rows.
    fn cut_off(&self, table: &Table) -> Option<i128> {
        self.as_of.filter(|as_of| table.days().is_some_and(|(_, last)| last > *as_of)).map(|day| day.0.into())
    }

    /// The rows that pass `filter`, whether they count or not.
    pub(crate) fn any_rows(&self, table: &Table, filter: &Filter) -> Result<RowPlan> {
        self.plan_rows(table, filter, None)
    }

    fn plan_rows(&self, table: &Table, filter: &Filter, mut last: Option<i128>) -> Result<RowPlan> {
        let (mut first, mut rest) = (None, Vec::new());
        let mut pending = vec![filter.try_map(&mut |test| Ok::<_, Error>(Logic::Leaf(test.clone())))?];
        while let Some(part) = pending.pop() {
            if let Logic::Group(Join::All, parts) = part {
                pending.extend(parts);
            } else if let Some(days) = table.roles.date.and_then(|date| part.days(date, self.as_of)) {
                first = first.max(Some(*days.start()));
                last = Some(last.map_or(*days.end(), |last| last.min(*days.end())));
            } else {
                rest.push(part.try_map(&mut |test| self.row_leaf(table, test).map(Logic::Leaf))?);
            }
        }
        let days = table
            .roles
            .date
            .zip(last)
            .map(|(date, last)| Ok((self.snapshot.column(date)?.cells, first, last)));
        Ok(RowPlan {
            users: self.snapshot.row_users(table)?,
            days: days.transpose()?,
            rest: Logic::join(Join::All, rest),
            crowd: None,
        })
    }

    fn row_leaf(&self, table: &Table, test: &RowTest) -> Result<Leaf> {
        self.progress.check()?;
        Ok(match test {
            RowTest::Cell(column, test) => {
                let data = self.snapshot.column(table.column(*column)?.id)?;
                Leaf::Cells(data.cells, self.accept(test, data.value_type, &data.spellings)?)
            }
            RowTest::DaysSince(column, test) => {
                let column = table.column(*column)?;
                if column.value_type != ValueType::Date {
                    return Err(Error::invalid(format!(
                        "{} is no date, so no days have passed since it",
                        column.name
                    )));
                }
                let accept = self.accept(test, ValueType::COUNT, &Dictionary::default())?;
                Leaf::Cells(
                    self.snapshot.column(column.id)?.cells,
                    accept.counted_back_from(self.needed_as_of()?),
                )
            }
            RowTest::Uid(test) => Leaf::Users(self.uids_passing(test)?, *test == Test::Blank),
            RowTest::Return => match self.order_signs(table)? {
                Some(signs) => Leaf::Cells(signs, Accept::within(i64::MIN.into()..=-1)),
                None => Leaf::Users(UserSet::empty(0), false),
            },
        })
    }

    /// Cells that are negative on the rows of returns. An order's amount is that of its rows that count.
    fn order_signs(&self, table: &Table) -> Result<Option<Arc<ByBucket>>> {
        let Some(amount) = table.roles.amount else { return Ok(None) };
        let amounts = self.snapshot.column(amount)?.cells;
        let Some(order) = table.roles.order else { return Ok(Some(amounts)) };
        let signs = || {
            let (users, orders) = (self.snapshot.row_users(table)?, self.snapshot.column(order)?.cells);
            let counted = self.plan_rows(table, &table.rows_that_make_orders(), self.cut_off(table))?;
            amounts.map(|bucket, amounts| {
                Ok(order_signs(
                    users.bucket(bucket).places(),
                    &counted.select(bucket),
                    orders.bucket(bucket),
                    amounts,
                ))
            })
        };
        self.cached(Key::of(("signs", self.snapshot.revision(table), self.as_of)), signs).map(Some)
    }
}

fn order_signs(users: &[u16], counted: &Selection, orders: &Cells, amounts: &Cells) -> Cells {
    let order_at = |row: usize| orders.value(row).map(|order| (users[row], order));
    let is_negative = |row: &usize| amounts.value(*row).is_some_and(|amount| amount < 0);
    // Only an order with a negative line can be a return, and those are few.
    let suspects = (0..users.len()).filter(is_negative).filter_map(order_at);
    let mut totals: HashMap<(u16, i64), i128> = suspects.map(|order| (order, 0)).collect();
    for row in 0..users.len() {
        if let Some(total) =
            order_at(row).and_then(|order| totals.get_mut(&order)).filter(|_| counted.contains(row))
        {
            *total += i128::from(amounts.value(row).unwrap_or(0));
        }
    }
    let is_return = |row| {
        order_at(row).map_or(is_negative(&row), |order| totals.get(&order).is_some_and(|total| *total < 0))
    };
    Cells::from_values(&Vec::from_iter((0..users.len()).map(|row| if is_return(row) { -1 } else { BLANK })))
}

impl RowPlan {
    pub fn select(&self, bucket: usize) -> Selection<'_> {
        let users = self.users.bucket(bucket).places();
        let range = self.days.as_ref().map_or(0..users.len(), |(days, first, last)| {
            let days = days.bucket(bucket);
            let start = first.map_or(0, |first| days.count_below(first));
            start..days.count_below(last + 1).max(start)
        });
        let mut selection = Selection::new(users, range.clone());
        if !self.rest.is_true() {
            let mut mask = self.mask(&self.rest, bucket, &range);
            words::truncate(&mut mask, range.len());
            selection.keep(&mask);
        }
        if let Some(crowd) = &self.crowd {
            let mask = crowd.masks[bucket].get_or_init(|| {
                let mut mask = vec![0; selection.len().div_ceil(64)];
                words::mark_members(&mut mask, &selection.users(), &crowd.members.buckets()[bucket]);
                mask
            });
            selection.keep(mask);
        }
        selection
    }

    fn mask(&self, filter: &Logic<Leaf>, bucket: usize, rows: &Range<usize>) -> Vec<u64> {
        let mut mask = vec![0; rows.len().div_ceil(64)];
        match filter {
            Logic::Leaf(Leaf::Cells(cells, accept)) => {
                accept.mark(cells.bucket(bucket), rows.clone(), &mut mask)
            }
            Logic::Leaf(Leaf::Users(passing, blank)) => match passing.buckets().get(bucket) {
                Some(passing) => {
                    words::mark_members(&mut mask, &self.users.bucket(bucket).places()[rows.clone()], passing)
                }
                None => mask.fill(if *blank { u64::MAX } else { 0 }),
            },
            Logic::Not(inner) => {
                mask = self.mask(inner, bucket, rows).into_iter().map(|word| !word).collect()
            }
            Logic::Off(_) => mask.fill(u64::MAX),
            Logic::Group(join, parts) => {
                mask.fill(if *join == Join::All { u64::MAX } else { 0 });
                parts
                    .iter()
                    .for_each(|part| words::combine(&mut mask, *join, &self.mask(part, bucket, rows)));
            }
        }
        mask
    }
}
